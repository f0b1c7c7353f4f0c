//! How long things take in a fabric.

use crate::elaborate::Fabric;
use crate::elaborate::hardware::Hardware;
use crate::elaborate::latency::least_latencies;
use flitsmith_net::{Network, RouterId};

impl Hardware {
    /// The depth and the credit loop of the buffer that falls furthest short of its loop, if any does.
    pub(crate) fn worst_credit_loop(&self, network: &Network) -> Option<(usize, usize)> {
        // Banks add a cycle to a credit's way.
        let banked = usize::from(self.kinds.iter().any(|node| self.fabric.banks(node) > 1));

        let ends = |router| network.links(router).zip(&self.node(router).links);
        let links = network.routers().flat_map(ends).filter(|(_, near)| near.board.is_none()).map(
            |((_, link), near)| {
                let far = self.link(link.peer, link.peer_port);
                (
                    near.buffer_flits,
                    1 + banked
                        + self.fabric.router.pipeline.transit_cycles()
                        + near.latency
                        + far.latency
                        + near.added_round_trip(),
                )
            },
        );
        let endpoints = self
            .kinds
            .iter()
            .map(|node| (node.endpoint_buffer_flits, self.fabric.ingress_loop(node)));
        let pooled = if self.fabric.is_pooled() { self.fabric.vcs + 1 } else { 2 };
        let usable = links.chain(endpoints).map(|(flits, cycles)| (flits * pooled / 2, cycles));
        let short = usable.filter(|(flits, cycles)| flits < cycles);
        short.max_by_key(|&(flits, cycles)| cycles * 1024 / flits)
    }
}

impl Fabric {
    /// The most cycles that a packet takes through the idle fabric, or a bound on that.
    pub fn crossing_cycles(&self) -> usize {
        let links = self.hardware().kinds.iter().flat_map(|node| &node.links);
        let own = self.hardware().fabric.router_cycles();
        let hop = links.map(|link| own + link.crossing_cycles(&self.hardware().fabric)[1]).max();
        4 + own + self.longest_route * hop.unwrap_or(0)
    }

    /// By router: the latency of one flit from an endpoint at `from` to one there, by the quickest
    /// path through the idle fabric.
    pub fn least_latencies(&self, from: RouterId) -> Vec<u32> {
        let hardware = self.hardware();
        least_latencies(self.network(), &hardware.fabric, |at, port| hardware.link(at, port), from)
    }

    /// More cycles than a working fabric can hold a flit without delivering any.
    pub fn longest_silence(&self) -> usize {
        let (hardware, params) = (self.hardware(), &self.hardware().fabric);
        let links = hardware.kinds.iter().flat_map(|node| &node.links);
        let timeout = links.filter_map(|link| link.layer(params)).map(|retry| retry.timeout).max();
        // A reroute may lengthen routes several times over.
        let stretch = if params.has_writable_tables() { 16 } else { 6 };
        1_000 + stretch * self.crossing_cycles() + 3 * timeout.unwrap_or(0)
    }

    /// The most cycles for which congestion control can hold a frame at its source: the longest delay
    /// of a grant, and a notice that is lost.
    pub fn longest_hold(&self) -> usize {
        self.hardware().fabric.congestion.map_or(0, |it| (1 << it.delay_bits()) + 2 * it.timeout())
    }
}
