//! The rate and the latency of each link between boards.

use crate::placement::board_of;
use flitsmith_gen::Fabric;
use serde::Serialize;
use std::fmt;

/// One cable between two parts. Serialised, it is an item of `board_links`.
#[derive(Clone, Debug, Serialize)]
pub struct BoardLink {
    routers: [u32; 2],
    /// In one direction, with the strobe.
    wires: usize,
    /// In one direction, for long frames.
    payload_bits_per_cycle: f64,
    /// At the boards' clock, if the spec gives that or the boards.
    payload_mbps: Option<f64>,
    /// What it adds to a frame's first beat, if that need not wait for the next link word.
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
        let link = Some(hardware.link(router, port)).filter(|it| it.lanes > 0)?;
        let bits =
            hardware.fabric.router.data_bits as f64 / link.layer(&hardware.fabric)?.period as f64;
        Some(BoardLink {
            routers: [router, far.peer].map(|it| names.number(it)),
            wires: link.lanes + 1,
            payload_bits_per_cycle: bits,
            payload_mbps: mhz.map(|mhz| mhz * bits),
            latency_cycles: link.latency + link.added_round_trip() / 2,
        })
    };
    network.cables().filter_map(describe).collect()
}

impl fmt::Display for BoardLink {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            routers: [a, b],
            wires,
            payload_bits_per_cycle: bits,
            latency_cycles: cycles,
            ..
        } = self;
        let rate = self
            .payload_mbps
            .map_or(format!("{bits:.2} bits a cycle"), |it| format!("{it:.1} Mbit/s"));
        write!(out, "board link     {a}:{b}, {wires} wires each way, {rate}, {cycles} cycles")
    }
}
