//! What nextpnr reports of a routed design.

use serde::Serialize;
use serde_json::Value;

/// Its report leaves these out, so they are known by its warning.
const HOLD_VIOLATION: &str = "Hold/min time violation";

#[derive(Clone, Debug, Default, Serialize)]
pub struct CriticalPath {
    pub from: String,
    pub to: String,
    pub logic_ns: f64,
    pub routing_ns: f64,
}

#[derive(Clone, Debug)]
pub(crate) struct Routed {
    /// The fastest that the fabric's clock could be. One at twice its rate counts half.
    pub fmax_mhz: f64,
    /// As nextpnr counts them, on a family where that can be compared with synthesis.
    pub luts: Option<usize>,
    pub path: CriticalPath,
    /// No path is too short. A slower clock does not help one that is.
    pub meets_hold: bool,
}

impl Routed {
    /// The fabric's clock has `mhz`.
    pub fn new(report: &Value, warnings: &str, mhz: f64) -> Self {
        let clocks =
            report["fmax"].as_object().into_iter().flatten().filter_map(|(name, clock)| {
                let multiple = (clock["constraint"].as_f64()? / mhz).round().max(1.0);
                Some((name.as_str(), clock["achieved"].as_f64()? / multiple))
            });
        let (slowest, fmax_mhz) = clocks.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
        let mut paths = report["critical_paths"].as_array().into_iter().flatten();
        let is_slowest = |edge: &Value| {
            edge.as_str().and_then(|it| it.split_once(' ')).is_some_and(|it| it.1 == slowest)
        };
        let path = paths.find(|path| is_slowest(&path["from"]) && is_slowest(&path["to"]));
        let steps = path.and_then(|path| path["path"].as_array()).map_or(&[][..], Vec::as_slice);
        let delay = |is_routing: bool| {
            let steps = steps.iter().filter(|step| (step["type"] == "routing") == is_routing);
            (steps.filter_map(|step| step["delay"].as_f64()).sum::<f64>() * 100.0).round() / 100.0
        };
        // Yosys names a cell after a net and the cells between them.
        let cell = |step: Option<&Value>| {
            let name = step.and_then(|step| step["to"]["cell"].as_str()).unwrap_or_default();
            name[..name.find(|c: char| c.is_ascii_uppercase() || c == '$').unwrap_or(name.len())]
                .trim_end_matches('_')
                .into()
        };
        Self {
            fmax_mhz: (fmax_mhz * 100.0).floor() / 100.0,
            luts: report["utilization"]["TRELLIS_COMB"]["used"].as_u64().map(|used| used as usize),
            meets_hold: !warnings.contains(HOLD_VIOLATION),
            path: CriticalPath {
                from: cell(steps.first()),
                to: cell(steps.last()),
                logic_ns: delay(false),
                routing_ns: delay(true),
            },
        }
    }
}

impl std::fmt::Display for CriticalPath {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            out,
            "{} to {}: {} ns of logic, {} of wiring",
            self.from, self.to, self.logic_ns, self.routing_ns
        )
    }
}
