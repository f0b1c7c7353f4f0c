//! The traffic of each class, and the length of the run.

use super::settings::{Settings, list, nth};
use crate::classes::MOST_CLASSES;
use flitsmith_base::{Error, items};
use serde::Serialize;

const PATTERNS: &str = "uniform, bitcomp, bitrev, transpose, shuffle, tornado, neighbor, diagonal, \
    asymmetric, randperm, hotspot({{NODES},{WEIGHTS}}), and bad_dragon on dragonflynew";
const LENGTHS: std::ops::RangeInclusive<u32> = 1..=65_536;

/// The settings of a run, with BookSim's defaults, each as the flag of its name takes it. The
/// pattern and the lengths are those of class 0.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub struct BookSimRun {
    pub traffic: String,
    pub load: f64,
    pub packet_flits: Vec<u32>,
    pub warmup: u64,
    pub cycles: u64,
    pub seed: u64,
    /// The run goes on until its figures settle.
    pub extends: bool,
    pub classes: Vec<BookSimClass>,
}

/// The traffic of one class.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BookSimClass {
    /// A pattern over BookSim's terminals; without one, the run's.
    pub traffic: Option<String>,
    /// Its share of the load, replies included.
    pub share: f64,
    /// Each packet takes one of these lengths at random.
    pub packet_flits: Vec<u32>,
    /// It replaces those lengths.
    pub read_write: Option<ReadWrite>,
    /// Without it, a source may make a packet in any cycle.
    pub on_off: Option<OnOff>,
}

/// Requests, each of which its receiver answers in the same class. Lengths are of a read and of a write.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct ReadWrite {
    pub request_flits: [u32; 2],
    pub reply_flits: [u32; 2],
    pub write_fraction: f64,
}

/// A source that is on or off. In each cycle it turns on with the chance `alpha` and off with `beta`,
/// and if on it makes a packet with `r1`. The rate gives the one that is missing.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct OnOff {
    pub alpha: Option<f64>,
    pub beta: Option<f64>,
    pub r1: Option<f64>,
}

impl BookSimClass {
    /// The mean flits that one packet of a source puts on the network, with any reply.
    pub fn mean_flits(&self) -> f64 {
        let Some(ReadWrite { request_flits, reply_flits, write_fraction }) = self.read_write else {
            let total: f64 = self.packet_flits.iter().copied().map(f64::from).sum();
            return total / self.packet_flits.len() as f64;
        };
        let [read, write] = [0, 1].map(|kind| f64::from(request_flits[kind] + reply_flits[kind]));
        read + write_fraction * (write - read)
    }
}

pub(super) fn translate(settings: &mut Settings) -> Result<BookSimRun, Error> {
    let count = settings.number("classes", 1..=MOST_CLASSES, 1)?;
    if count > 1 {
        settings.set("router.message_classes", "classes", count);
        settings.set("router.class_weights", "classes", vec![1; count]);
    }
    let mut classes =
        (0..count).map(|index| class(settings, index)).collect::<Result<Vec<_>, _>>()?;
    let load: f64 = classes.iter().map(|class| class.share).sum();
    for class in &mut classes {
        class.share = if load > 0.0 { class.share / load } else { 1.0 / count as f64 };
    }
    if load > 1.0 + 1e-9 {
        let how = format!(
            "it offers {load:.2} flits a cycle, and 1 is run, which is all that an endpoint can send"
        );
        settings.differ(&["injection_rate"], how);
    }
    let period = settings.number("sample_period", 1..=100_000_000, 1_000)?;
    let warmups = settings.number("warmup_periods", 0..=1_000, 3u64)?;
    let samples = settings.number("max_samples", 1..=1_000, 10u64)?;
    // Without periods of warm-up, BookSim warms up until two periods agree.
    let (extends, warmups) = (warmups == 0, if warmups == 0 { 2 } else { warmups });
    Ok(BookSimRun {
        traffic: classes[0].traffic.clone().unwrap_or_default(),
        load: load.min(1.0),
        packet_flits: classes[0].packet_flits.clone(),
        warmup: warmups * period,
        cycles: samples.saturating_sub(warmups).max(1) * period,
        seed: seed(settings, "seed")?,
        extends,
        classes,
    })
}

fn seed(settings: &mut Settings, key: &str) -> Result<u64, Error> {
    if settings.peek(key) != Some("time") {
        return settings.number(key, 0..=u64::MAX, 0);
    }
    settings.differ(&[key], format!("`{key} = time` is run as 0, so that the run can be repeated"));
    Ok(0)
}

/// Its `share` is its load in flits.
fn class(settings: &mut Settings, index: usize) -> Result<BookSimClass, Error> {
    let mut class =
        BookSimClass { traffic: Some(pattern(settings, index)?), ..BookSimClass::default() };
    let nominal_flits = if settings.class_number(("use_read_write", index), 0..=1, 0)? == 1 {
        let mut size = |key| settings.class_number((key, index), LENGTHS, 1);
        let request_flits = [size("read_request_size")?, size("write_request_size")?];
        let reply_flits = [size("read_reply_size")?, size("write_reply_size")?];
        let write_fraction = settings.class_number(("write_fraction", index), 0.0..=1.0, 0.5)?;
        class.packet_flits = request_flits.into();
        class.read_write = Some(ReadWrite { request_flits, reply_flits, write_fraction });
        // BookSim reckons with as many reads as writes, and rounds down.
        f64::from(request_flits.iter().chain(&reply_flits).sum::<u32>() / 2)
    } else {
        class.packet_flits = lengths(settings, index)?;
        class.mean_flits()
    };
    let rate = settings.class_number(("injection_rate", index), 0.0..=65_536.0, 0.1)?;
    let is_in_flits = settings.number("injection_rate_uses_flits", 0..=1, 0)? == 1;
    class.share = rate * (class.mean_flits() / if is_in_flits { nominal_flits } else { 1.0 });
    class.on_off = process(settings, index)?;
    Ok(class)
}

/// Each length, as many times as its share.
fn lengths(settings: &mut Settings, class: usize) -> Result<Vec<u32>, Error> {
    let sizes = list(settings.of_class("packet_size", class).unwrap_or("1"));
    let shares = list(settings.of_class("packet_size_rate", class).unwrap_or("1"));
    let mut lengths = Vec::new();
    for (index, size) in sizes.iter().enumerate() {
        let share = settings.parsed("packet_size_rate", nth(&shares, index), &(0..=1_000))?;
        lengths.extend(vec![settings.parsed("packet_size", size, &LENGTHS)?; share]);
    }
    match lengths.is_empty() {
        true => Err(settings.refuse("packet_size_rate", "at least one share above 0")),
        false => Ok(lengths),
    }
}

/// A class's value of `key`: a name, and the arguments in brackets after it. Several arguments are a
/// list in braces. BookSim ignores those that follow without braces, or beyond `most`.
fn call<'a>(
    settings: &mut Settings<'a>,
    (key, class): (&str, usize),
    default: &'static str,
    most: impl Fn(&str) -> usize,
) -> Result<(String, Vec<&'a str>), Error> {
    let text = settings.of_class(key, class).unwrap_or(default);
    let (name, rest) = text.split_once('(').unwrap_or((text, ""));
    let (name, rest) = (name.trim().to_lowercase(), rest.strip_suffix(')').unwrap_or(rest));
    let arguments: Vec<_> = list(rest).into_iter().filter(|it| !it.is_empty()).collect();
    if items(rest).len() > 1 || arguments.len() > most(&name) {
        let form = format!(
            "up to {} arguments as one list in braces, as in hotspot({{{{1,6}},{{2,3}}}}) or \
             on_off({{0.1,0.5,-1}}); BookSim would ignore some of these",
            most(&name)
        );
        return Err(settings.refuse(key, &form));
    }
    Ok((name, arguments))
}

fn process(settings: &mut Settings, class: usize) -> Result<Option<OnOff>, Error> {
    const KEY: &str = "injection_process";
    let (name, arguments) = call(settings, (KEY, class), "bernoulli", |_| 3)?;
    if name == "bernoulli" {
        return Ok(None);
    } else if name != "on_off" {
        return Err(settings.refuse(KEY, "bernoulli, on_off or on_off({ALPHA,BETA,R1})"));
    }
    let mut chance = |index: usize, key, default: f64| {
        let given = match arguments.get(index) {
            Some(text) => settings.parsed(KEY, text, &(-1.0..=1.0)),
            None => settings.number(key, -1.0..=1.0, default),
        };
        given.map(|chance| (chance >= 0.0).then_some(chance))
    };
    let (alpha, beta, r1) = (
        chance(0, "burst_alpha", 0.5)?,
        chance(1, "burst_beta", 0.5)?,
        chance(2, "burst_r1", -1.0)?,
    );
    if [alpha, beta, r1].iter().flatten().count() != 2 {
        return Err(settings
            .refuse(KEY, "-1 for exactly one of `burst_alpha`, `burst_beta` and `burst_r1`"));
    }
    Ok(Some(OnOff { alpha, beta, r1 }))
}

/// The pattern as `--traffic` writes it.
fn pattern(settings: &mut Settings, class: usize) -> Result<String, Error> {
    let most = |name: &str| if name == "hotspot" { 2 } else { 3 };
    let (name, arguments) = call(settings, ("traffic", class), "uniform", most)?;
    let mut argument = |index: usize, key, default: u64| match arguments.get(index) {
        Some(text) => settings.parsed("traffic", text, &(0..=1 << 30)),
        None => settings.number(key, 0..=1 << 30, default),
    };
    Ok(match name.as_str() {
        "uniform" | "bitcomp" | "bitrev" | "transpose" | "shuffle" | "diagonal" | "asymmetric" => {
            name
        }
        "tornado" | "neighbor" => {
            let radix = argument(0, "k", 8)? * argument(2, "xr", 1)?;
            format!("{name}:{radix}:{}", argument(1, "n", 2)?)
        }
        "randperm" if arguments.is_empty() => format!("randperm:{}", seed(settings, "perm_seed")?),
        "randperm" => format!("randperm:{}", argument(0, "perm_seed", 0)?),
        "hotspot" if !arguments.is_empty() => {
            let weights = list(arguments.get(1).unwrap_or(&"1"));
            let nodes = list(arguments[0]).into_iter().enumerate();
            nodes.fold("hotspots".into(), |text, (k, node)| {
                format!("{text}:{node}={}", nth(&weights, k))
            })
        }
        "bad_dragon"
            if arguments.is_empty() && settings.peek("topology") == Some("dragonflynew") =>
        {
            "group-shift".into()
        }
        _ => return Err(settings.refuse("traffic", &format!("one of: {PATTERNS}"))),
    })
}
