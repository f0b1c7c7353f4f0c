//! The first part of a cycle: routers take the flits, credits and hints that have reached them.

use super::flit::{Flit, Step};
use super::layers::Frame;
use super::loads::Hint;
use super::router::Slot;
use super::routing::Arrival;
use super::wiring::{FarEnd, Place};
use super::{Model, Term};
use crate::engine::bits::low_bits;
use crate::engine::payload::Part;
use flitsmith_formats::registers::{DETOURS, UNROUTABLE};
use flitsmith_formats::{HINT_PERIOD, leg};
use flitsmith_net::RouterId;

/// What becomes of each flit of a frame at one router.
#[derive(Clone, Copy, Default)]
pub(super) struct Route {
    step: Step,
    slot: Slot,
    /// The cycles that routing adds.
    cuts: u8,
    /// It leaves by a link.
    is_onward: bool,
    /// More flits of the frame are to come.
    is_open: bool,
}

impl Model<'_> {
    /// Brings loads up to date, and passes on those that have changed since they were last sampled.
    pub(super) fn update_loads(&mut self, now: u64) {
        self.loads.settle(now);
        for (place, dead) in self.deaths.take(now) {
            self.loads.dead[place.at as usize] = dead;
        }
        for (place, far_port, level) in self.hints.take(now) {
            self.loads.hear(Hint { port: place.at, far_port, level });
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
        let mut arriving = std::mem::take(self.arriving.day(now));
        for (input, flit) in self.flits.take(now) {
            if flit.collective {
                let Place { router, port, .. } = self.places[input as usize];
                let upset = &mut self.nodes[router as usize].registers.upset;
                self.engines[router as usize].store(port.index(), Term::of(&flit), upset);
            } else if let Some(class) = usize::from(flit.vc).checked_sub(self.params.vcs) {
                let Place { router, port, .. } = self.places[input as usize];
                self.multicast[router as usize].store(port.index(), class, flit);
            } else {
                let (cell, own) = self.cells.take();
                *own = flit;
                arriving.push((input, cell));
            }
        }
        let vcs = self.params.vcs;
        for (input, cell) in arriving.drain(..) {
            let Flit { vc, last, .. } = self.cells[cell].flit;
            let frame = input as usize * vcs + usize::from(vc);
            if !self.frames[frame].is_open {
                self.route(now, (input, frame), cell);
            }
            let route = &mut self.frames[frame];
            route.is_open = !last;
            let Route { step, slot, cuts, is_onward, .. } = *route;
            match cuts {
                0 => self.store(now, (input, cell), (step, slot, is_onward)),
                _ => self.routed.add(now + u64::from(cuts), (input, cell, *route)),
            }
        }
        *self.arriving.day(now) = arriving;
        let mut routed = std::mem::take(self.routed.day(now));
        for (input, cell, Route { step, slot, is_onward, .. }) in routed.drain(..) {
            self.store(now, (input, cell), (step, slot, is_onward));
        }
        *self.routed.day(now) = routed;

        for (output, vc) in self.credits.take(now) {
            if let Some(class) = usize::from(vc).checked_sub(vcs) {
                let Place { router, port, .. } = self.places[output as usize];
                self.multicast[router as usize].refund(port.index(), class);
                continue;
            }
            self.routers.refund(output as usize, vc);
            if self.counts_loads {
                self.loads.change(now, output as usize, -1);
            }
        }
        for (output, class) in self.egress_credits.take(now) {
            self.routers.refund(output as usize, class);
        }
        for (endpoint, vc) in self.ingress_credits.take(now) {
            self.adapters[endpoint as usize].refund(vc);
        }
    }

    #[inline(always)]
    fn store(
        &mut self,
        now: u64,
        (input, cell): (u32, u32),
        (mut step, slot, is_onward): (Step, Slot, bool),
    ) {
        if self.counts_loads {
            self.loads.change(now, step.output(), is_onward.into());
        }
        if self.params.congestion.is_some()
            && !step.discards
            && let FarEnd::Endpoint(at) = self.far_ends[step.output()]
        {
            self.adapters[at as usize].note_stored(step.vc);
        }
        if self.params.router.ecc {
            step.upsets = self.upset(input, cell);
        }
        self.routers.store(&mut self.cells, cell, slot, step);
    }

    #[inline(never)]
    fn route(&mut self, now: u64, (input, frame): (u32, usize), cell: u32) {
        let (Place { router, port, .. }, flit) =
            (self.places[input as usize], &mut self.cells[cell].flit);
        let node = &self.nodes[router as usize];
        let (is_link, was_direct) =
            (port.index() >= node.adapters.len(), flit.header.leg == leg::DIRECT);
        let random = &mut self.randoms[input as usize];
        let class = match self.params.router.message_classes {
            1 => 0,
            classes => flit.vc / (self.params.input_vcs(is_link) / classes) as u8,
        };
        let steers = !is_link && self.routing.is_steered;
        let user = steers.then(|| self.payload.lanes(Part::User, &flit.contents).next()).flatten();
        let at = Arrival {
            user: user.map_or(0, |(.., lane)| lane),
            router: RouterId::at(self.first_router + router as usize),
            seed: node.seed,
            is_from_endpoint: !is_link,
            random: if self.routing.draws() {
                next_random(random, self.params.xorshift(is_link))
            } else {
                0
            },
            bias: node.bias + self.params.router.class(class.into()).bias as u32,
            table: node.table.as_deref(),
            loads: &self.loads,
            first_port: node.ports.start,
        };
        if let Some(layers) = self.params.routing.layers.as_ref().filter(|_| !is_link) {
            let frame = Frame {
                header: &flit.header,
                port: self.routing.last_port(flit),
                is_short: flit.last,
                user: at.user,
                random: at.random,
                age: now - node.first_cycle - 1,
            };
            let picked = self.choosers[node.adapters.start + port.index()].pick(layers, &frame);
            flit.header.layer = self.routing.substitute(&at, flit, picked);
        }
        let index = at.table.map(|_| self.routing.cell(flit));
        let mut step = self.routing.step(&at, flit);
        let is_onward = step.output() >= node.ports.start + node.adapters.len() && !step.discards;
        if class > 0 {
            step.vc += class * if is_onward { self.params.class_vcs() as u8 } else { 1 };
        }
        let (slot, cuts) =
            (self.routers.slot(port.index(), flit.vc, step), self.route_cuts[usize::from(is_link)]);
        if self.params.management.is_some() {
            let upsets = at.table.zip(index).map_or(0, |(table, index)| table.cells[index].upsets);
            let (shown, is_detoured) =
                (now + 1 + u64::from(cuts), was_direct && flit.header.leg != leg::DIRECT);
            self.count_upsets(shown, router, upsets);
            for (register, happened) in [(DETOURS, is_detoured), (UNROUTABLE, step.discards)] {
                if happened {
                    self.count(shown, router, register.index);
                }
            }
        }
        self.frames[frame] = Route { step, slot, cuts, is_onward, is_open: true };
    }
}

/// Gives the state of one of Marsaglia's xorshift generators, and steps it.
fn next_random(state: &mut u64, (bits, [a, b, c]): (usize, [usize; 3])) -> u64 {
    let random = low_bits(*state, bits);
    let mixed = low_bits(random ^ random << a, bits);
    *state = (mixed ^ mixed >> b) ^ (mixed ^ mixed >> b) << c;
    random
}
