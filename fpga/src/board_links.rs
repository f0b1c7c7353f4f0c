//! The rate and the latency of each link between boards.

use crate::placement::board_of;
use flitsmith_gen::Fabric;
use serde::Serialize;
use std::fmt;

/// One cable between two parts. Serialised, it is an item of `board_links`.
#[derive(Clone, Debug, Serialize)]
pub struct BoardLink {
    routers: [u32; 2],
    /// As `link.board.kind` has it.
    kind: &'static str,
    /// In one direction, with the clock. A pair counts as one.
    wires: usize,
    /// In one direction, for long frames.
    payload_bits_per_cycle: f64,
    /// At the boards' clock, if the spec gives that or the boards.
    payload_mbps: Option<f64>,
    /// The most that a frame's first beat takes to cross it, if it is idle.
    latency_cycles: usize,
}

/// Each of them, once.
pub fn board_links(fabric: &Fabric) -> Vec<BoardLink> {
    let (network, hardware) = (fabric.network(), fabric.hardware());
    let default = |part| Some(board_of(fabric, part, None).ok()?.clock.fabric_mhz);
    let slowest = || {
        (0..fabric.parts().len()).try_fold(f64::MAX, |least, part| Some(least.min(default(part)?)))
    };
    let (mhz, names) = (fabric.spec().clock_mhz().or_else(slowest), network.router_names());
    let describe = |(router, port, far): (_, _, &flitsmith_net::Link)| {
        let (link, params) = (hardware.link(router, port), &hardware.fabric);
        let (board, bits) =
            (link.board?, params.router.data_bits as f64 * link.flits_per_cycle(params)?);
        Some(BoardLink {
            routers: [router, far.peer].map(|it| names.number(it)),
            kind: board.kind.name(),
            wires: board.wires(),
            payload_bits_per_cycle: bits,
            payload_mbps: mhz.map(|mhz| mhz * bits),
            latency_cycles: link.crossing_cycles(params)[1],
        })
    };
    network.cables().filter_map(describe).collect()
}

impl fmt::Display for BoardLink {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            routers: [a, b],
            kind,
            wires,
            payload_bits_per_cycle: bits,
            latency_cycles: cycles,
            ..
        } = self;
        let rate = self
            .payload_mbps
            .map_or(format!("{bits:.2} bits a cycle"), |it| format!("{it:.1} Mbit/s"));
        let wires = if *wires == 1 { "one pair".into() } else { format!("{wires} wires") };
        write!(out, "board link     {a}:{b}, {kind} on {wires} each way, {rate}, {cycles} cycles")
    }
}
