//! Joins the routers' collective engines to their links and registers.

mod engine;
mod member;
mod queue;
mod slot;
mod term;

pub(super) use engine::Engine;
pub(crate) use term::Term;

use super::Model;
use super::multicast::Slot;
use super::wiring::{FarEnd, Place};
use crate::engine::MemberPins;
use flitsmith_formats::ManagementParams;
use flitsmith_formats::registers::FLUSH;
use flitsmith_formats::registers::tables::BUILT;
use flitsmith_formats::trees::MOST_TREES;
use flitsmith_net::{Port, RouterId};
use slot::Ports;

/// By tree: how many words have left its queue at one port.
pub(crate) type Totals = [u16; MOST_TREES];

impl Engine {
    fn totals(&self, port: usize) -> Totals {
        std::array::from_fn(|tree| self.slots.get(tree).map_or(0, |slot| slot.queues[port].freed))
    }

    /// The values of the registers `FLUSH` and `TREES_BUSY`.
    pub(super) fn flags(&self) -> [u32; 2] {
        let slots = || self.slots.iter().enumerate();
        let flushing = slots().map(|(tree, slot)| u32::from(slot.flush) << tree).sum();
        [flushing, slots().map(|(tree, slot)| u32::from(slot.is_busy(self.state)) << tree).sum()]
    }

    /// A write to a register. Each tree has `width` bits.
    pub(super) fn write(
        &mut self,
        sizes: &ManagementParams,
        width: usize,
        word: usize,
        value: u32,
        takes_trees: bool,
    ) {
        let words = sizes.tree_words / self.slots.len();
        for (tree, slot) in self.slots.iter_mut().enumerate().filter(|_| words > 0) {
            if word == FLUSH.index {
                slot.flush = value >> tree & 1 == 1;
            } else if let Some(own) =
                word.checked_sub(sizes.first_tree_word() + tree * words).filter(|_| takes_trees)
            {
                slot.write(own, value, width);
            }
        }
    }
}

impl Model<'_> {
    /// The totals that left a port in the cycle of the last step.
    pub fn freed(&self, router: RouterId, port: Port) -> Totals {
        self.freed[self.nodes[router.index()].ports.start + port.index()]
    }

    /// Brings the engines' views of their links up to this cycle.
    pub(super) fn hear_totals(&mut self, now: u64) {
        for (Place { router, port, .. }, totals) in self.totals.take(now) {
            let slots = self.engines[router as usize].slots.iter_mut();
            slots.zip(totals).for_each(|(slot, total)| slot.heard[port.index()] = total);
        }
        for (engine, node) in self.engines.iter_mut().zip(&self.nodes) {
            engine.forget_the_dead();
            engine.state = Ports::default();
            for (port, far_end) in self.far_ends[node.ports.clone()].iter().enumerate() {
                let FarEnd::Layer { cable } = *far_end else { continue };
                let link = &self.cables[cable as usize].link;
                engine.state.dead |= u128::from(link.dead) << port;
                engine.state.blocked |= u128::from(link.blocked) << port;
                engine.state.is_pending |= link.is_pending();
            }
        }
    }

    pub(super) fn step_collectives(&mut self, now: u64, pins: &mut [MemberPins]) {
        let (mut leaving, mut upsets) = (Vec::new(), Vec::new());
        for (index, (engine, node)) in self.engines.iter_mut().zip(&mut self.nodes).enumerate() {
            let blocked = engine.reserved(now) | engine.state.blocked;
            for (port, at) in node.ports.clone().enumerate().skip(node.adapters.len()) {
                self.routers.block(at, blocked >> port & 1 == 1);
                let totals = engine.totals(port);
                match self.far_ends[at] {
                    FarEnd::Router { place, latency, shard } if totals != self.freed[at] => {
                        self.totals.post(shard, now + u64::from(latency), (place, totals));
                    }
                    _ => {}
                }
                self.freed[at] = totals;
            }
            let send = |port: usize, term: Term| leaving.push((node.ports.start + port, term));
            let is_unsure =
                node.table.is_some() && node.registers.tables == BUILT && engine.state.is_pending;
            let found = engine.step(
                (now, now - node.first_cycle),
                (node.registers.pause & 1 == 1 || is_unsure, &mut node.registers.upset),
                &mut pins[node.adapters.start * self.params.trees()..],
                send,
            );
            upsets.extend(
                [1, 2]
                    .into_iter()
                    .filter(|bits| found >> bits & 1 == 1)
                    .map(|bits| (index as u32, bits)),
            );
        }
        upsets.into_iter().for_each(|(router, bits)| self.count_upsets(now + 2, router, bits));
        for (output, term) in leaving {
            let (cell, flit) = self.cells.take();
            *flit = term.flit();
            let vc = flit.vc;
            self.send::<false>(now, output, cell, vc);
            self.book(output, now, Slot::Flit);
        }
    }
}
