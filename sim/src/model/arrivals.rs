//! The first part of a cycle: routers take the flits, credits and hints that have reached them.

use super::flit::{Flit, Step};
use super::loads::Hint;
use super::routing::Arrival;
use super::wiring::{FarEnd, Place};
use super::{Model, Node, Term};
use crate::engine::bits::low_bits;
use flitsmith_formats::registers::{DETOURS, UNROUTABLE};
use flitsmith_formats::{HINT_PERIOD, leg};
use flitsmith_net::RouterId;

impl Model<'_> {
    /// Brings loads up to date, and passes on those that have changed since they were last sampled.
    pub(super) fn update_loads(&mut self, now: u64) {
        let port_of =
            |nodes: &[Node], at: Place| nodes[at.router as usize].ports.start + at.port.index();
        self.loads.settle(now);
        for (place, dead) in self.deaths.take(now) {
            self.loads.dead[port_of(&self.nodes, place)] = dead;
        }
        for (place, far_port, level) in self.hints.take(now) {
            self.loads.hear(Hint { port: port_of(&self.nodes, place) as u32, far_port, level });
        }
        if self.params.routing.hint_ports() == 0 {
            return;
        }
        for node in
            self.nodes.iter_mut().filter(|node| (now - node.first_cycle) % HINT_PERIOD as u64 == 1)
        {
            let mut has_changed = false;
            for (index, port) in node.ports.clone().enumerate().skip(node.adapters.len()) {
                let Some(level) = self.loads.report(port) else { continue };
                has_changed = true;
                for far_end in &self.far_ends[node.ports.clone()] {
                    let FarEnd::Router { place, latency, shard } = *far_end else { continue };
                    self.hints.post(
                        shard,
                        now + u64::from(latency) + 1,
                        (place, index as u8, level),
                    );
                }
            }
            if has_changed && self.params.has_retry {
                node.hints =
                    Some(node.ports.clone().map(|port| self.loads.reported(port)).collect());
            }
        }
    }

    /// Routes and stores the flits that were on the input links a cycle ago, and counts the credits.
    #[inline(never)]
    pub(super) fn receive(&mut self, now: u64) {
        let (counts_loads, vcs) = (self.counts_loads, self.params.vcs);
        let cuts = [false, true].map(|is_link| self.params.route_cuts(is_link));
        let mut flits = std::mem::take(self.flits.day(now));
        for &mut (place, ref mut flit) in &mut flits {
            if flit.collective {
                let upset = &mut self.nodes[place.router as usize].registers.upset;
                self.engines[place.router as usize].store(
                    place.port.index(),
                    Term::of(flit),
                    upset,
                );
                continue;
            }
            let node = &self.nodes[place.router as usize];
            let (first, is_link) = (node.ports.start, place.port.index() >= node.adapters.len());
            let frame = (first + place.port.index()) * vcs + usize::from(flit.vc);
            let step = self.frames[frame].unwrap_or_else(|| self.route(now, place, flit));
            self.frames[frame] = (!flit.last).then_some(step);
            match cuts[usize::from(is_link)] {
                0 => self.store(now, place, flit, step),
                cuts => self.routed.add(now + cuts as u64, (place, flit.clone(), step)),
            }
        }
        flits.clear();
        *self.flits.day(now) = flits;
        let mut routed = std::mem::take(self.routed.day(now));
        routed
            .drain(..)
            .for_each(|(place, mut flit, step)| self.store(now, place, &mut flit, step));
        *self.routed.day(now) = routed;

        for (Place { router, port }, vc) in self.credits.take(now) {
            let node = &mut self.nodes[router as usize];
            node.router.refund(port, vc);
            if counts_loads && port.index() >= node.adapters.len() {
                self.loads.change(now, node.ports.start + port.index(), -1);
            }
        }
        for (endpoint, vc) in self.ingress_credits.take(now) {
            self.adapters[endpoint as usize].refund(vc);
        }
    }

    #[inline(always)]
    fn store(&mut self, now: u64, place: Place, flit: &mut Flit, mut step: Step) {
        let node = &mut self.nodes[place.router as usize];
        if self.counts_loads && step.port.index() >= node.adapters.len() && !step.discards {
            self.loads.change(now, node.ports.start + step.port.index(), 1);
        }
        if let Some(flips) = node.registers.upset.take(place.port.index()) {
            step.upsets = self.upset(place.router, flips, flit);
        }
        self.nodes[place.router as usize].router.store(place.port, flit, step);
    }

    #[inline(never)]
    fn route(&mut self, now: u64, Place { router, port }: Place, flit: &mut Flit) -> Step {
        let node = &self.nodes[router as usize];
        let (is_link, was_direct) =
            (port.index() >= node.adapters.len(), flit.header.leg == leg::DIRECT);
        let random = &mut self.randoms[node.ports.start + port.index()];
        let at = Arrival {
            router: RouterId::at(self.first_router + router as usize),
            seed: node.seed,
            is_from_endpoint: !is_link,
            random: if self.routing.draws() {
                next_random(random, self.params.xorshift(is_link))
            } else {
                0
            },
            bias: node.bias,
            table: node.table.as_deref(),
            loads: &self.loads,
            first_port: node.ports.start,
        };
        let mut step = self.routing.step(&at, flit);
        if self.params.router.message_classes > 1 {
            let class = flit.vc
                / (self.params.input_vcs(is_link) / self.params.router.message_classes) as u8;
            let leaves = step.port.index() >= node.adapters.len() && !step.discards;
            step.vc += class * if leaves { self.params.class_vcs() as u8 } else { 1 };
        }
        if self.params.management.is_some() {
            let upsets =
                at.table.map_or(0, |table| table.cells[self.routing.router_digit(flit)].upsets);
            let shown = now + 1 + self.params.route_cuts(is_link) as u64;
            self.count_upsets(shown, router, upsets);
            for (register, happened) in [
                (DETOURS, was_direct && flit.header.leg != leg::DIRECT),
                (UNROUTABLE, step.discards),
            ] {
                if happened {
                    self.count(shown, router, register.index);
                }
            }
        }
        step
    }
}

/// Gives the state of one of Marsaglia's xorshift generators, and steps it.
fn next_random(state: &mut u64, (bits, [a, b, c]): (usize, [usize; 3])) -> u64 {
    let random = low_bits(*state, bits);
    let mixed = low_bits(random ^ random << a, bits);
    *state = (mixed ^ mixed >> b) ^ (mixed ^ mixed >> b) << c;
    random
}
