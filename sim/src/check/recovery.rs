//! What the management registers said after a run with faults.

use flitsmith_gen::{Reroute, Stall};
use serde::Serialize;
use std::fmt;

/// What the management registers said after a run with faults.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recovery {
    /// Each change of the tables.
    pub reroutes: Vec<Reroute>,
    /// The stalls for which endpoints were cut off.
    pub isolated: Vec<Stall>,
    /// When the last of those was let back.
    #[serde(skip)]
    pub(crate) let_back_at: u64,
    /// Frames that the routers counted as lost: on a failed link, as unroutable, or at an endpoint that
    /// was cut off.
    pub dropped: u64,
    /// Words read with one wrong bit.
    pub corrected: u64,
    /// Words read with two.
    pub uncorrected: u64,
    /// No router has a credit out.
    pub credits_restored: bool,
}

/// Writes its lines of a report.
pub(super) fn describe(recovery: &Recovery, out: &mut fmt::Formatter) -> fmt::Result {
    for reroute in &recovery.reroutes {
        let links: Vec<_> = reroute.dead_links.iter().map(|[a, b]| format!("{a}:{b}")).collect();
        let links = if links.is_empty() { "none".into() } else { links.join(", ") };
        let (from, to) = (reroute.paused_at, reroute.resumed_at);
        let way = if reroute.updown { ", by up/down routing" } else { "" };
        let what = if reroute.migrated { "migration" } else { "reroute" };
        writeln!(out, "{what:10} cycles {from} to {to}{way}; dead links: {links}")?;
        if !reroute.cut_off.is_empty() {
            writeln!(out, "cut off    endpoints {:?}", reroute.cut_off)?;
        }
    }
    for stall in &recovery.isolated {
        writeln!(out, "isolated   in cycle {}: {stall}", stall.found_at)?;
    }
    let Recovery { dropped, corrected, uncorrected, .. } = recovery;
    writeln!(
        out,
        "counters   {dropped} frames dropped, {corrected} words corrected, {uncorrected} uncorrected"
    )
}
