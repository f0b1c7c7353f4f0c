//! The faults that a run injects.

use flitsmith_base::Error;
use flitsmith_base::within;
use flitsmith_gen::Fabric;
use flitsmith_net::{Port, RouterId};
use serde::Serialize;
use std::collections::BTreeSet;
use std::ops::Range;

/// What goes wrong in a run. Start from [`Faults::default`], which is nothing.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Faults {
    /// The chance that an error starts at a bit on a link.
    pub ber: f64,
    /// The bits that an error spans. Its first and last are wrong, and half of the others.
    pub error_burst: usize,
    /// The chance that a link word vanishes.
    pub drop_rate: f64,
    /// Cables that are cut, as `A:B@CYCLE`, or `A:B@CYCLE-CYCLE` for one that comes back.
    pub fail_links: Vec<String>,
    /// Routers that are reset alone, as `ROUTER@CYCLE`.
    pub reset_routers: Vec<String>,
    /// Sources that stop in mid-frame, as `ENDPOINT@CYCLE`, or `ENDPOINT@CYCLE-CYCLE` for one that goes on.
    pub stop_sources: Vec<String>,
    /// The same for sinks, which stop being ready.
    pub stop_sinks: Vec<String>,
    /// The chance in each cycle that one bit of a buffer or a table is flipped.
    pub upsets: f64,
    /// The same for two bits of a word.
    pub double_upsets: f64,
}

impl Default for Faults {
    fn default() -> Self {
        let (fail_links, reset_routers, stop_sources, stop_sinks) = Default::default();
        Self {
            ber: 0.0,
            error_burst: 1,
            drop_rate: 0.0,
            fail_links,
            reset_routers,
            stop_sources,
            stop_sinks,
            upsets: 0.0,
            double_upsets: 0.0,
        }
    }
}

/// The two ends of a cable.
pub(crate) type Ends = [(RouterId, Port); 2];

/// The faults that have a place and a time, fitted to a fabric.
#[derive(Clone, Default)]
pub(crate) struct Schedule {
    /// Both ends of a cable, and the cycles in which it is cut.
    pub cuts: Vec<(Ends, Range<u64>)>,
    pub resets: Vec<(u64, RouterId)>,
    pub stops: Vec<Stop>,
}

/// An endpoint's sources or sinks, and the cycles in which they stand still.
#[derive(Clone)]
pub(crate) struct Stop {
    pub endpoint: u32,
    pub is_sink: bool,
    pub cycles: Range<u64>,
}

impl Faults {
    pub(crate) fn check(&self) -> Result<(), Error> {
        within("ber", self.ber, 0.0..=0.1)?;
        within("error_burst", self.error_burst, 1..=4_096)?;
        within("drop_rate", self.drop_rate, 0.0..=0.5)?;
        within("upsets", self.upsets, 0.0..=1.0)?;
        within("double_upsets", self.double_upsets, 0.0..=1.0)
    }

    pub(crate) fn has_upsets(&self) -> bool {
        self.upsets + self.double_upsets > 0.0
    }

    /// Whether anything happens to a link or a whole router.
    pub(crate) fn touches_wires(&self) -> bool {
        self.ber + self.drop_rate > 0.0
            || !self.fail_links.is_empty()
            || !self.reset_routers.is_empty()
    }

    /// Whether a working fabric may lose packets to them.
    pub(crate) fn may_lose(&self) -> bool {
        self.double_upsets > 0.0 || self.are_timed()
    }

    /// Whether any comes in a given cycle.
    pub fn are_timed(&self) -> bool {
        let timed = [&self.fail_links, &self.reset_routers, &self.stop_sources, &self.stop_sinks];
        timed.iter().any(|faults| !faults.is_empty())
    }

    /// Everything must begin before the cycle `end`.
    pub(crate) fn schedule(&self, fabric: &Fabric, end: u64) -> Result<Schedule, Error> {
        let (network, hardware) = (fabric.network(), fabric.hardware());
        let needs = |flag: &str, key: &str, has: bool| match has {
            true => Ok(()),
            false => {
                Err(Error::input(format!("‹{flag}› needs `{key}`"), format!("set `{key} = true`")))
            }
        };
        let has_retry = |(router, port)| hardware.link(router, port).retry.is_some();
        needs("upsets", "router.ecc", hardware.fabric.router.ecc || !self.has_upsets())?;
        needs("drop_rate", "link.retry", hardware.fabric.has_retry || self.drop_rate == 0.0)?;
        let mut schedule = Schedule::default();
        for text in &self.fail_links {
            let refuse = |fix: String| Error::input(format!("‹fail_link› cannot be {text:?}"), fix);
            let (name, cycles) =
                timed(text, end, "`0:1@2000`, or `0:1@2000-3000`").map_err(refuse)?;
            let ends =
                fabric.cable(name).map_err(|fault| refuse(format!("{fault}; {}", fault.fix())))?;
            needs("fail_link", "link.retry", has_retry(ends[0]))?;
            schedule.cuts.push((ends, cycles));
        }
        for text in &self.reset_routers {
            let refuse =
                |fix: String| Error::input(format!("‹reset_router› cannot be {text:?}"), fix);
            let (number, cycles) = timed(text, end, "`3@2000`").map_err(refuse)?;
            let router = fabric
                .router(number)
                .map_err(|fault| refuse(format!("{fault}; {}", fault.fix())))?;
            if cycles.end != u64::MAX {
                return Err(refuse("give one cycle, as in `0@2000`".into()));
            }
            needs(
                "reset_router",
                "link.retry",
                network.links(router).all(|(port, _)| has_retry((router, port))),
            )?;
            schedule.resets.push((cycles.start, router));
        }
        for (flag, texts, is_sink) in
            [("stop_source", &self.stop_sources, false), ("stop_sink", &self.stop_sinks, true)]
        {
            for text in texts {
                let refuse =
                    |fix: String| Error::input(format!("‹{flag}› cannot be {text:?}"), fix);
                let (number, cycles) =
                    timed(text, end, "`3@2000`, or `3@2000-3000`").map_err(refuse)?;
                let last = network.endpoint_count() as u32 - 1;
                let endpoint = number.trim().parse().ok().filter(|&endpoint| endpoint <= last);
                let endpoint =
                    endpoint.ok_or_else(|| refuse(format!("give an endpoint from 0 to {last}")))?;
                needs(flag, "management.enabled", hardware.fabric.management.is_some())?;
                schedule.stops.push(Stop { endpoint, is_sink, cycles });
            }
        }
        Ok(schedule)
    }
}

/// Splits `WHAT@CYCLE` or `WHAT@CYCLE-CYCLE`. A failure gives the fix.
fn timed<'a>(text: &'a str, end: u64, form: &str) -> Result<(&'a str, Range<u64>), String> {
    let parse = || {
        let (what, when) = text.split_once('@')?;
        let (from, to) = when.split_once('-').map_or((when, None), |(from, to)| (from, Some(to)));
        let to = to.map_or(Some(u64::MAX), |to| to.trim().parse().ok())?;
        Some((what, from.trim().parse().ok()?..to)).filter(|(_, cycles)| !cycles.is_empty())
    };
    let (what, cycles) = parse().ok_or_else(|| format!("write it like {form}"))?;
    match cycles.start < end && (cycles.end < end || cycles.end == u64::MAX) {
        true => Ok((what, cycles)),
        false => {
            Err(format!("the run has only {end} cycles; give an earlier one, or raise ‹cycles›"))
        }
    }
}

impl Schedule {
    /// Whether an endpoint's sources, and its sinks, stand still in a cycle.
    pub fn stopped(&self, endpoint: u32, cycle: u64) -> [bool; 2] {
        let own = || {
            self.stops
                .iter()
                .filter(|stop| stop.endpoint == endpoint && stop.cycles.contains(&cycle))
        };
        [false, true].map(|is_sink| own().any(|stop| stop.is_sink == is_sink))
    }

    /// The lower end of each cable that is cut for good.
    pub fn lost_cables(&self) -> BTreeSet<(RouterId, Port)> {
        let lost = self.cuts.iter().filter(|(_, cycles)| cycles.end == u64::MAX);
        lost.map(|([a, b], _)| *a.min(b)).collect()
    }

    /// Whether the link at a port is cut for good.
    pub fn is_lost(&self, end: (RouterId, Port)) -> bool {
        self.cuts.iter().any(|(ends, cycles)| ends.contains(&end) && cycles.end == u64::MAX)
    }
}
