//! A BookSim 2 configuration, translated into a spec and the settings of a run.

use super::entries::{Entries, Entry};
use crate::Error;
use crate::source::Source;
use serde::Serialize;
use serde_json::{Value, json};
use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

/// BookSim's routing functions, by how their names start: ours, and whether it is the same.
const ROUTINGS: [(&str, &str, bool); 15] = [
    ("min_adapt", "minimal-adaptive", true),
    ("min", "minimal", true),
    ("dor", "minimal", true),
    ("dim_order", "minimal", true),
    ("dest_tag", "minimal", true),
    ("ran_min", "minimal", true),
    ("nca", "spray", true),
    ("anca", "minimal-adaptive", true),
    ("valiant", "valiant", true),
    ("ugal", "ugal-l", true),
    ("adaptive", "minimal-adaptive", false),
    ("planar_adapt", "minimal-adaptive", false),
    ("xy_yx", "spray", false),
    ("xyyx", "spray", false),
    ("romm", "spray", false),
];

/// What a BookSim configuration says beyond the spec.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BookSim {
    /// The keys that took effect.
    pub honoured: Vec<String>,
    /// The others.
    pub no_equivalent: Vec<String>,
    /// The run that it asks for.
    #[serde(skip)]
    pub run: BookSimRun,
}

/// The settings of a run, with BookSim's defaults, each as the flag of its name takes it.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct BookSimRun {
    pub traffic: String,
    pub load: f64,
    pub packet_flits: Vec<u32>,
    pub warmup: u64,
    pub cycles: u64,
    pub seed: u64,
}

struct Setting<'a> {
    key: String,
    value: &'a str,
    span: Range<usize>,
    is_honoured: bool,
}

struct Translator<'a> {
    source: &'a Arc<Source>,
    settings: Vec<Setting<'a>>,
    entries: Entries,
}

fn code(line: &str) -> &str {
    let end = ["//", "#"].iter().filter_map(|mark| line.find(mark)).min();
    line[..end.unwrap_or(line.len())].trim()
}

/// Whether one of the first lines is `key = value;`.
pub(super) fn is_booksim(text: &str) -> bool {
    let mut lines = text.lines().map(code).filter(|line| !line.is_empty()).take(3);
    lines.any(|line| line.contains('=') && line.ends_with(';') && !line.contains('|'))
}

pub(super) fn translate(source: &Arc<Source>) -> Result<(Entries, BookSim), Error> {
    let mut translator =
        Translator { source, settings: parse(source)?, entries: Entries::default() };
    translator.topology()?;
    translator.router()?;
    let mut book = BookSim { run: translator.run()?, ..BookSim::default() };
    for Setting { key, is_honoured, .. } in translator.settings {
        (if is_honoured { &mut book.honoured } else { &mut book.no_equivalent }).push(key);
    }
    Ok((translator.entries, book))
}

fn parse(source: &Arc<Source>) -> Result<Vec<Setting<'_>>, Error> {
    let start = |part: &str| part.as_ptr() as usize - source.text.as_ptr() as usize;
    let span = |part: &str| start(part)..start(part) + part.len();
    let mut settings: Vec<Setting> = Vec::new();
    let statements = source.text.lines().flat_map(|line| code(line).split(';')).map(str::trim);
    for statement in statements.filter(|statement| !statement.is_empty()) {
        let parts = statement
            .split_once('=')
            .map(|(key, value)| (key.trim(), value.trim().trim_matches('"')));
        let is_word = |text: &str| !text.is_empty() && !text.contains(['=', ' ', '\t']);
        let Some((key, value)) = parts.filter(|(key, value)| is_word(key) && !value.contains('='))
        else {
            let error = Error::input("this is no BookSim setting", "write it as `key = value;`");
            return Err(error.at(source, span(statement)));
        };
        let key = key.to_lowercase();
        settings.retain(|earlier| earlier.key != key);
        settings.push(Setting { key, value, span: span(value), is_honoured: false });
    }
    Ok(settings)
}

impl<'a> Translator<'a> {
    fn find(&mut self, key: &str) -> Option<&mut Setting<'a>> {
        self.settings.iter_mut().find(|setting| setting.key == key)
    }

    /// The value of `key`, which then counts as honoured.
    fn take(&mut self, key: &str) -> Option<&'a str> {
        let setting = self.find(key)?;
        setting.is_honoured = true;
        Some(setting.value)
    }

    fn disown(&mut self, key: &str) {
        self.find(key).into_iter().for_each(|setting| setting.is_honoured = false);
    }

    fn span(&mut self, key: &str) -> Range<usize> {
        self.find(key).map_or(0..0, |setting| setting.span.clone())
    }

    fn refuse(&mut self, key: &str, expected: &str) -> Error {
        let problem = format!("`{key}` cannot be {:?}", self.take(key).unwrap_or_default());
        Error::input(problem, format!("give {expected}")).at(self.source, self.span(key))
    }

    /// One number, or a list in braces.
    fn numbers(
        &mut self,
        key: &str,
        range: RangeInclusive<u64>,
        default: u64,
    ) -> Result<Vec<u64>, Error> {
        let Some(text) = self.take(key) else { return Ok(vec![default]) };
        let number = |word: &str| word.trim().parse().ok().filter(|number| range.contains(number));
        let numbers = text.trim_matches(['{', '}']).split(',').map(number).collect::<Option<_>>();
        let expected = format!("a whole number from {} to {}", range.start(), range.end());
        numbers.ok_or_else(|| self.refuse(key, &expected))
    }

    fn number(
        &mut self,
        key: &str,
        range: RangeInclusive<u64>,
        default: u64,
    ) -> Result<u64, Error> {
        Ok(self.numbers(key, range, default)?[0])
    }

    /// Sets a key of the spec, whose faults will point at BookSim's key `from`.
    fn set(&mut self, key: &str, from: &str, value: impl Into<Value>) {
        let (span, source) = (self.span(from), self.source.clone());
        let (key, value) = (key.into(), value.into());
        self.entries.0.push(Entry { key, value, source, key_span: span.clone(), value_span: span });
    }

    fn topology(&mut self) -> Result<(), Error> {
        let kind = self.take("topology").unwrap_or("torus").to_lowercase();
        if kind == "anynet" {
            let path =
                self.take("network_file").ok_or_else(|| self.refuse("network_file", "a path"))?;
            self.set("topology.kind", "topology", "file");
            self.set("topology.path", "network_file", path);
            return Ok(());
        }
        let (k, n) = (self.number("k", 1..=32_768, 8)?, self.number("n", 1..=15, 2)?);
        let dims = json!(vec![k; n as usize]);
        let (ours, keys) = match kind.as_str() {
            "mesh" => ("mesh", json!({ "topology.dims": dims })),
            "torus" => {
                let latency = 1 + self.number("use_noc_latency", 0..=1, 1)?;
                ("torus", json!({ "topology.dims": dims, "link.latency": latency }))
            }
            "flatfly" => {
                let c = self.number("c", 1..=128, 1)?;
                (
                    "flattened-butterfly",
                    json!({ "topology.dims": dims, "topology.endpoints_per_router": c }),
                )
            }
            "fattree" => ("fat-tree", json!({ "topology.arity": k, "topology.levels": n })),
            "fly" | "dragonflynew" if n != 1 => {
                return Err(self.refuse("n", &format!("`n = 1;` for {kind}")));
            }
            "fly" => ("crossbar", json!({ "topology.ports": k })),
            "single" => {
                ("crossbar", json!({ "topology.ports": self.number("in_ports", 2..=128, 5)? }))
            }
            "dragonflynew" => {
                let sizes = json!({
                    "topology.routers_per_group": 2 * k,
                    "topology.global_links": k,
                    "link.local.latency": 10,
                    "link.global.latency": 100,
                });
                ("dragonfly", sizes)
            }
            _ => {
                let kinds =
                    "one of: mesh, torus, flatfly, fattree, dragonflynew, anynet, fly with n = 1";
                return Err(self.refuse("topology", kinds));
            }
        };
        self.set("topology.kind", "topology", ours);
        for (key, value) in keys.as_object().into_iter().flatten() {
            self.set(key, "k", value.clone());
        }
        Ok(())
    }

    fn router(&mut self) -> Result<(), Error> {
        let (vcs, flits) = (
            self.number("num_vcs", 1..=u64::MAX, 16)?,
            self.number("vc_buf_size", 1..=u64::MAX, 8)?,
        );
        self.set("router.vcs", "num_vcs", vcs);
        self.set("router.buffer_flits", "vc_buf_size", flits);
        let name = self.take("routing_function").unwrap_or("min").to_lowercase();
        let Some((_, ours, is_same)) = ROUTINGS.iter().find(|(start, ..)| name.starts_with(start))
        else {
            let names = ROUTINGS.map(|(start, ..)| start).join(", ");
            return Err(self.refuse("routing_function", &format!("one of: {names}")));
        };
        self.set("routing.algorithm", "routing_function", *ours);
        if !is_same {
            self.disown("routing_function");
        }
        // These describe what the router does anyway, at these values.
        let fixed = [
            ("wait_for_tail_credit", "0"),
            ("input_speedup", "1"),
            ("output_speedup", "1"),
            ("internal_speedup", "1"),
            ("alloc_iters", "1"),
            ("sw_allocator", "separable_input_first"),
            ("hold_switch_for_packet", "1"),
            ("router", "iq"),
            ("subnets", "1"),
            ("classes", "1"),
            ("use_read_write", "0"),
            ("priority", "none"),
            ("injection_process", "bernoulli"),
            ("sim_type", "latency"),
            ("sim_count", "1"),
        ];
        for (key, ours) in fixed {
            if self
                .take(key)
                .is_some_and(|value| !value.trim_end_matches(".0").eq_ignore_ascii_case(ours))
            {
                self.disown(key);
            }
        }
        Ok(())
    }

    fn run(&mut self) -> Result<BookSimRun, Error> {
        let sizes = self.numbers("packet_size", 1..=65_536, 1)?;
        let shares = self.numbers("packet_size_rate", 0..=1_000, 1)?;
        let share = |index: usize| shares[index.min(shares.len() - 1)] as usize;
        let lengths = sizes.iter().enumerate().flat_map(|(k, &size)| vec![size as u32; share(k)]);
        let packet_flits: Vec<_> = lengths.collect();
        if packet_flits.is_empty() {
            return Err(self.refuse("packet_size_rate", "at least one share above 0"));
        }
        let mean =
            packet_flits.iter().map(|&n| f64::from(n)).sum::<f64>() / packet_flits.len() as f64;
        let per_packet =
            if self.number("injection_rate_uses_flits", 0..=1, 0)? == 1 { 1.0 } else { mean };
        let rate = self.take("injection_rate").unwrap_or("0.1").parse().ok();
        let rate: f64 = (rate.filter(|rate| *rate >= 0.0))
            .ok_or_else(|| self.refuse("injection_rate", "one number from 0 up"))?;
        let period = self.number("sample_period", 1..=100_000_000, 1_000)?;
        let warmups = self.number("warmup_periods", 0..=1_000, 3)?;
        let samples = self.number("max_samples", 1..=1_000, 10)?.saturating_sub(warmups).max(1);
        let seed = self.take("seed").map_or(Some(0), |seed| seed.parse().ok());
        if seed.is_none() {
            self.disown("seed");
        }
        let traffic = self.take("traffic").unwrap_or("uniform");
        if rate * per_packet > 1.0 {
            self.disown("injection_rate");
        }
        if traffic.contains(['(', '{'])
            && (!traffic.starts_with("hotspot") || traffic.contains(','))
        {
            return Err(self
                .refuse("traffic", "a pattern without arguments, or `hotspot({N})` for one node"));
        }
        Ok(BookSimRun {
            traffic: match traffic.strip_prefix("hotspot") {
                Some(node) => format!("hotspot:{}:1", node.trim_matches(['(', '{', '}', ')'])),
                None => traffic.into(),
            },
            load: (rate * per_packet).min(1.0),
            packet_flits,
            warmup: warmups * period,
            cycles: samples * period,
            seed: seed.unwrap_or(0),
        })
    }
}
