//! What `flitsmith analyze` reports.

use super::Prices;
use super::bill::Bill;
use flitsmith_base::{Error, Progress};
use flitsmith_gen::{Fabric, Summary};
use flitsmith_net::analysis;
use flitsmith_net::analysis::{Demand, Paths, Tally};
use serde::Serialize;

/// Serialised, its fields are the JSON keys of `analyze`.
#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    #[serde(flatten)]
    summary: Summary,
    moore_bound: f64,
    moore_fraction: f64,
    bisection_links: usize,
    bisection_exact: bool,
    bisection_at_least: usize,
    relative_bisection: f64,
    paths: Paths,
    layer_paths: Tally,
    throughput_bound: Option<f64>,
    throughput_bound_exact: bool,
    failures_survived: f64,
    #[serde(flatten)]
    bill: Bill,
}

impl Analysis {
    /// Measures `fabric`, with its load bound for `demand`.
    pub fn new(
        fabric: &Fabric,
        prices: &Prices,
        demand: &dyn Demand,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        progress.stage("analysing", 0);
        let (network, summary) = (fabric.network(), fabric.summary());
        let bill = Bill::new(network, fabric.layout(), prices)?;
        let moore_bound = analysis::moore_bound(network, summary.diameter);
        let cut = analysis::bisection(network, fabric.coordinates());
        let hardware = fabric.hardware();
        let ends = network
            .routers()
            .flat_map(|router| network.links(router).map(move |(port, _)| (router, port)));
        let rates =
            ends.map(|(router, port)| hardware.link(router, port).packets(&hardware.fabric));
        let periods: Vec<_> =
            rates.map(|sizes| sizes.map_or(1.0, |it| 1.0 / it.flits_per_cycle())).collect();
        let bound = analysis::load_bound(network, fabric.tables(), demand, &periods);
        Ok(Self {
            moore_bound,
            moore_fraction: summary.routers as f64 / moore_bound,
            bisection_links: cut.at_most,
            bisection_exact: cut.at_least == cut.at_most,
            bisection_at_least: cut.at_least,
            relative_bisection: analysis::relative_bisection(network, cut.at_most),
            paths: analysis::paths(network, summary.diameter),
            layer_paths: analysis::layer_paths(network, fabric.tables()),
            throughput_bound: bound.map(|bound| bound.load),
            throughput_bound_exact: bound.is_some_and(|bound| bound.is_exact),
            failures_survived: analysis::failures_survived(network),
            bill,
            summary,
        })
    }

    fn rows(&self) -> Vec<(String, String)> {
        let Self { summary, paths, bill, .. } = self;
        let percent = |share: f64| format!("{:.1}%", 100.0 * share);
        let counted = |tally: &Tally| {
            format!(
                "{:.1}; {}",
                tally.mean(),
                percent(tally.pairs_with(2) as f64 / paths.pairs.max(1) as f64)
            )
        };
        let bisection = match self.bisection_exact {
            true => format!("{}, exact", self.bisection_links),
            false => format!("{} to {}", self.bisection_at_least, self.bisection_links),
        };
        let routes = if self.throughput_bound_exact { "" } else { " at best" };
        let rows = [
            ("routers", summary.routers.to_string()),
            ("endpoints", summary.endpoints.to_string()),
            ("links", summary.links.to_string()),
            ("radix", summary.max_radix.to_string()),
            ("diameter", summary.diameter.to_string()),
            ("mean distance", format!("{:.3}", summary.mean_distance)),
            ("share of the Moore bound", percent(self.moore_fraction)),
            (
                "VCs",
                format!(
                    "{}{}",
                    summary.vcs,
                    if summary.deadlock_free { "" } else { ", can deadlock" }
                ),
            ),
            ("bisection in links", bisection),
            ("  per half the endpoints", format!("{:.3}", self.relative_bisection)),
            (
                "throughput bound",
                self.throughput_bound
                    .map_or("too large".into(), |load| format!("{load:.3}{routes}")),
            ),
            ("link failures survived", percent(self.failures_survived)),
            (
                "paths: mean; pairs with 2+",
                format!("{} {}pairs", paths.pairs, if paths.sampled { "sampled " } else { "" }),
            ),
            ("  minimal", counted(&paths.minimal)),
            ("  disjoint minimal", counted(&paths.disjoint_minimal)),
            ("  disjoint, up to a hop more", counted(&paths.disjoint_almost_minimal)),
            ("  disjoint, to diameter + 1", counted(&paths.disjoint_within_diameter_plus_one)),
            (
                "  disjoint, in the layers",
                format!(
                    "{:.1}; {}",
                    self.layer_paths.mean(),
                    percent(
                        self.layer_paths.pairs_with(2) as f64
                            / self.layer_paths.pairs_with(0).max(1) as f64
                    )
                ),
            ),
            ("cabinets", bill.cabinets.to_string()),
            ("cost; watts", format!("{:.0}; {:.0}", bill.cost, bill.power_watts)),
            (
                "  per endpoint",
                format!("{:.1}; {:.2}", bill.cost_per_endpoint, bill.watts_per_endpoint),
            ),
        ];
        let tiers = bill.tiers.iter().map(|tier| {
            (format!("  {}", tier.name), format!("{:.0}; {:.0}", tier.cost, tier.power_watts))
        });
        rows.into_iter().map(|(name, value)| (name.into(), value)).chain(tiers).collect()
    }
}

/// A table with a column for each named analysis.
pub fn side_by_side(analyses: &[(String, Analysis)]) -> String {
    let columns: Vec<_> = analyses
        .iter()
        .map(|(name, analysis)| [vec![(String::new(), name.clone())], analysis.rows()].concat())
        .collect();
    let mut names = Vec::new();
    for (name, _) in columns.iter().flatten() {
        names.extend((!names.contains(&name)).then_some(name));
    }
    let line = |name: &String| {
        let cell = |column: &Vec<(String, String)>| {
            let width = column.iter().map(|(_, value)| value.chars().count()).max().unwrap_or(0);
            format!(
                "  {:>width$}",
                column.iter().find(|row| row.0 == *name).map_or("", |row| &row.1)
            )
        };
        format!("{name:28}{}", columns.iter().map(cell).collect::<String>()).trim_end().to_string()
            + "\n"
    };
    names.into_iter().map(line).collect()
}
