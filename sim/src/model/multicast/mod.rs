//! The multicast engines: they copy frames to links and endpoints in the cycles that routers leave idle.

mod copier;
mod merger;

pub(super) use merger::Merger;

use super::classes::Classes;
use super::wiring::{FarEnd, Place};
use super::{Flit, Model};
use copier::Copier;
use flitsmith_formats::registers::FLITS;
use flitsmith_formats::{GAP_PERIOD, MulticastParams, PHASE_CYCLES};
use flitsmith_gen::Fabric;
use flitsmith_net::RouterId;

/// More cycles than lie between a grant and its flit.
const CYCLES: usize = 4;

/// The cycles, of the next few, in which a link has a flit of the router's, and a credit.
#[derive(Clone, Copy, Default)]
struct Bookings([[Option<u64>; 2]; CYCLES]);

/// What of a link a booking is for.
#[derive(Clone, Copy)]
pub(super) enum Slot {
    Flit,
    Credit,
}

impl Bookings {
    fn is_free(&self, cycle: u64, slot: Slot) -> bool {
        self.0[cycle as usize % CYCLES][slot as usize] != Some(cycle)
    }
}

pub(super) struct Engine {
    stride: usize,
    /// By group: a bit for each port that has a member beyond it.
    groups: Vec<u128>,
    /// By message class.
    copiers: Vec<Copier>,
    classes: Option<Classes>,
    /// The class that comes first in the round robin.
    first: usize,
    /// The flit that is being copied, with its class, and the ports that have yet to take it.
    flit: Flit,
    class: usize,
    pending: u128,
    /// By port.
    bookings: Vec<Bookings>,
}

impl Engine {
    pub fn new(
        fabric: &Fabric,
        sizes: &MulticastParams,
        router: RouterId,
        first_cycle: u64,
    ) -> Self {
        let (params, node) = (&fabric.hardware().fabric, fabric.hardware().node(router));
        let groups = fabric.groups().into_iter().flat_map(|groups| &groups.ports);
        Self {
            stride: sizes.stride,
            groups: groups.map(|ports| ports[router.index()].0).collect(),
            copiers: (0..params.router.message_classes).map(|_| Copier::new(sizes, node)).collect(),
            classes: Classes::new(params, first_cycle),
            first: 0,
            flit: Flit::default(),
            class: 0,
            pending: 0,
            bookings: vec![Bookings::default(); node.radix()],
        }
    }

    /// A write to one word of its table.
    pub fn write(&mut self, word: usize, value: u32) {
        for bit in 0..32 {
            let (group, port) = ((32 * word + bit) / self.stride, (32 * word + bit) % self.stride);
            if let Some(ports) = self.groups.get_mut(group).filter(|_| port < self.bookings.len()) {
                *ports = *ports & !(1 << port) | u128::from(value >> bit & 1) << port;
            }
        }
    }

    pub fn store(&mut self, port: usize, class: usize, flit: Flit) {
        self.copiers[class].ports[port].queue.push_back(flit);
    }

    pub fn refund(&mut self, port: usize, class: usize) {
        self.copiers[class].ports[port].credits += 1;
    }

    /// Whether a port has all its credits.
    pub fn is_settled(&self, port: usize) -> bool {
        self.copiers.iter().all(|copier| copier.ports[port].is_settled())
    }
}

impl Model<'_> {
    /// Notes that a link is taken in a cycle, if there is multicast.
    pub(super) fn book(&mut self, port: usize, cycle: u64, slot: Slot) {
        let Place { router, port, .. } = self.places[port];
        if let Some(engine) = self.multicast.get_mut(router as usize) {
            engine.bookings[port.index()].0[cycle as usize % CYCLES][slot as usize] = Some(cycle);
        }
    }

    pub(super) fn step_multicast(&mut self, now: u64) {
        for (at, class) in self.copy_credits.take(now) {
            let Place { router, port, .. } = self.places[at as usize];
            self.multicast[router as usize].refund(port.index(), class.into());
        }
        for router in 0..self.nodes.len() {
            let ports = self.nodes[router].ports.clone();
            ports.for_each(|at| self.serve_port(now, at));
            self.choose_copy(now, router);
        }
    }

    /// Gives a port its copy if it can take it, and a link one of the credits that it is owed.
    fn serve_port(&mut self, now: u64, at: usize) {
        let Place { router, port, .. } = self.places[at];
        let (engine, port) = (&mut self.multicast[router as usize], port.index());
        let (is_pending, bookings) = (engine.pending >> port & 1 == 1, engine.bookings[port]);
        let is_blocked = match self.far_ends[at] {
            FarEnd::Endpoint(adapter) => {
                if is_pending {
                    self.adapters[adapter as usize].mergers[engine.class]
                        .store(now + 1, &engine.flit);
                    engine.pending ^= 1 << port;
                }
                return;
            }
            FarEnd::Layer { cable } => self.cables[cable as usize].link.blocked,
            FarEnd::Router { .. } => false,
        };
        let age = (now - self.nodes[router as usize].first_cycle) as usize;
        let needs_gap = age.is_multiple_of(GAP_PERIOD) && !engine.is_settled(port);
        self.routers.reserve(at, (is_pending && age / PHASE_CYCLES % 2 == 1) || needs_gap);
        let mut owed = engine.copiers.iter_mut().map(|it| &mut it.ports[port].owed).enumerate();
        let paid =
            owed.find(|(_, owed)| **owed > 0).filter(|_| bookings.is_free(now, Slot::Credit));
        let paid = paid.map(|(class, owed)| {
            *owed -= 1;
            (self.params.vcs + class) as u8
        });
        if is_pending && !is_blocked && bookings.is_free(now, Slot::Flit) {
            engine.pending ^= 1 << port;
            let ((cell, flit), vc) = (self.cells.take(), (self.params.vcs + engine.class) as u8);
            *flit = engine.flit.clone();
            self.send::<false>(now, at, cell, vc);
            self.count(now + 1, router, FLITS.at(port));
        }
        paid.into_iter().for_each(|vc| self.return_credit::<false>(now, at, vc));
    }

    /// Takes the next flit, once every port has had the last.
    fn choose_copy(&mut self, now: u64, router: usize) {
        let (engine, endpoints) =
            (&mut self.multicast[router], &mut self.adapters[self.nodes[router].adapters.clone()]);
        let choices = engine.copiers.iter().enumerate().filter(|_| engine.pending == 0);
        let choices = choices.filter_map(|(class, copier)| {
            let offered = |port: usize| endpoints[port].streams()[class].0.offered_group();
            Some((class, copier.choose(offered, &engine.groups)?))
        });
        let rank = |class: usize| engine.classes.as_ref().map(|classes| classes.rank(now, class));
        let best =
            choices.min_by_key(|&(class, _)| (rank(class), class.wrapping_sub(engine.first)));
        if let Some((class, choice)) = best
            && let Some(flit) =
                engine.copiers[class].send(choice, |port| endpoints[port].take_copied(class))
        {
            (engine.flit, engine.class, engine.pending) = (flit, class, choice.targets);
            engine.first = class + 1;
        }
        engine.copiers.iter_mut().for_each(Copier::advance);
    }
}
