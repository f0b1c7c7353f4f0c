//! Counts what crosses the links. Both engines show it what is on their wires.

use flitsmith_formats::link_state;
use flitsmith_gen::Fabric;
use flitsmith_net::{EndpointId, Network, Port, RouterId};
use std::ops::Range;

/// Every port of these routers, in the order in which ports are numbered throughout.
pub(crate) fn ports(
    network: &Network,
    routers: impl Iterator<Item = RouterId> + Clone,
) -> impl Iterator<Item = (RouterId, Port)> + Clone {
    routers.flat_map(|router| (0..network.radix(router)).map(move |port| (router, Port::at(port))))
}

/// As much of a flit as is counted.
#[derive(Clone, Copy)]
pub(crate) struct FlitSummary {
    /// It ends a frame of a user's.
    pub last: bool,
    pub leg: u8,
    pub dest: u32,
    pub source: u32,
    /// The low bits of its data.
    pub word: u64,
}

/// The last flit of a frame, on a link.
pub(crate) struct Departure {
    pub port: usize,
    pub cycle: u64,
    pub flit: FlitSummary,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Counts {
    /// The last flits of frames.
    pub tails: u64,
    /// Frames that reached their last router after a detour.
    pub detours: u64,
    pub retries: u64,
    /// Errors that a link's CRC missed.
    pub unseen: u64,
    /// The cycle in which one changed more than a payload, which the model cannot follow.
    pub unfollowed: Option<u64>,
    /// By port: flits in the measured cycles, and in all.
    pub flits: Vec<u64>,
    pub all_flits: Vec<u64>,
    /// By port: the last cycle in which its link layer was not up.
    pub last_down: Vec<u64>,
}

pub(crate) struct Monitor {
    pub counts: Counts,
    /// If the paths of packets are kept.
    pub departures: Option<Vec<Departure>>,
    measured: Range<u64>,
    /// By port: the far router's digits of an address, if it has endpoints and there are detours.
    far_address: Vec<Option<u32>>,
    port_bits: usize,
    /// By port: the first sequence number that has not been sent, and the epoch.
    sequences: Vec<(u16, bool)>,
}

impl Monitor {
    pub fn new(fabric: &Fabric, routers: Range<usize>) -> Self {
        let (network, port_bits) =
            (fabric.network(), fabric.hardware().fabric.digit_field(0).len());
        let far_address = |(router, port)| {
            fabric.tables().detours()?;
            let endpoint = network.endpoints(network.link(router, port)?.peer).next()?;
            Some(fabric.hardware().address(network, EndpointId::at(endpoint)) >> port_bits)
        };
        let far_address: Vec<_> =
            ports(network, routers.map(RouterId::at)).map(far_address).collect();
        let sequences = vec![(0, false); far_address.len()];
        Self {
            counts: Counts::default(),
            departures: None,
            measured: 0..0,
            far_address,
            port_bits,
            sequences,
        }
    }

    /// Clears the counts for a run.
    pub fn start(&mut self, measured: Range<u64>) {
        let each = || vec![0; self.sequences.len()];
        self.counts =
            Counts { flits: each(), all_flits: each(), last_down: each(), ..Counts::default() };
        self.measured = measured;
    }

    /// The run has passed over so many cycles, which the engine has not.
    pub fn skip(&mut self, cycles: u64) {
        let Range { start, end } = self.measured;
        self.measured = start.saturating_sub(cycles)..end.saturating_sub(cycles);
    }

    #[inline]
    pub fn flit(&mut self, port: usize, cycle: u64, flit: FlitSummary) {
        self.counts.tails += u64::from(flit.last);
        self.counts.flits[port] += u64::from(self.measured.contains(&cycle));
        self.counts.all_flits[port] += 1;
        if let Some(departures) = &mut self.departures {
            departures.extend(flit.last.then_some(Departure { port, cycle, flit }));
        }
        if flit.leg != 0 && Some(flit.dest >> self.port_bits) == self.far_address[port] {
            self.counts.detours += 1;
        }
    }

    /// A word on a link with retry, whose sequence numbers have `seq_bits`. A replay is no new flit.
    #[inline]
    pub fn link_word(
        &mut self,
        port: usize,
        cycle: u64,
        (state, seq, epoch): (u8, u16, bool),
        seq_bits: usize,
        flit: Option<FlitSummary>,
    ) {
        let (fresh, old_epoch) = &mut self.sequences[port];
        if state != link_state::UP {
            (*fresh, *old_epoch, self.counts.last_down[port]) = (0, false, cycle);
            return;
        }
        self.counts.retries += u64::from(std::mem::replace(old_epoch, epoch) != epoch);
        if let Some(flit) = flit.filter(|_| seq == *fresh) {
            *fresh = (seq + 1) % (1 << seq_bits);
            self.flit(port, cycle, flit);
        }
    }
}
