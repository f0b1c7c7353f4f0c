//! The collective engine of one router: its slots, its members, and the words in its pipelines.

use super::Term;
use super::member::{Host, Member};
use super::slot::{Ports, Requests, Slot};
use super::term::Arithmetic;
use crate::engine::MemberPins;
use crate::engine::bits::low_bits;
use crate::model::upsets::{UpsetRegister, wrong_bits};
use flitsmith_formats::registers::UPSET_TREES;
use flitsmith_formats::trees::{FALL_CYCLES, MOST_TREES, REST_PERIOD};
use flitsmith_formats::{CollectiveParams, Stored};
use flitsmith_gen::Fabric;
use flitsmith_net::{PortSet, RouterId};
use std::collections::VecDeque;
use std::ops::Range;

/// A word in a pipeline.
struct Launch {
    /// The cycle in which it is on its ports, or enters the loop.
    due: u64,
    ports: u128,
    loops: bool,
    term: Term,
}

pub(in crate::model) struct Engine {
    sizes: CollectiveParams,
    math: Arithmetic,
    router: usize,
    endpoints: Range<usize>,
    depth: u64,
    /// The bits of a stored word that its check covers.
    coded_bits: usize,
    pub(super) slots: Vec<Slot>,
    /// By endpoint, then tree.
    members: Vec<Member>,
    rising: VecDeque<Launch>,
    falling: VecDeque<Launch>,
    /// A result has had to wait, so nothing starts up.
    yields: bool,
    /// The tree that comes first on the way up, and on the way down.
    turns: [usize; 2],
    /// In the cycle before.
    pub(super) state: Ports,
}

impl Engine {
    pub fn new(fabric: &Fabric, sizes: CollectiveParams, router: RouterId) -> Self {
        let (radix, endpoints) =
            (fabric.network().radix(router), fabric.network().endpoints(router));
        let slot = |tree| Slot::new(radix, sizes.buffer_flits, fabric.branch(tree, router));
        Self {
            sizes,
            math: Arithmetic::new(&fabric.hardware().fabric, sizes),
            router: router.index(),
            coded_bits: Stored::term(&fabric.hardware().fabric, &sizes).coded,
            depth: sizes.depth(radix) as u64,
            slots: (0..sizes.trees).map(slot).collect(),
            members: vec![Member::default(); endpoints.len() * sizes.trees],
            endpoints,
            rising: VecDeque::new(),
            falling: VecDeque::new(),
            yields: false,
            turns: [0; 2],
            state: Ports::default(),
        }
    }

    pub fn store(&mut self, port: usize, term: Term, upset: &mut UpsetRegister) {
        let upsets = wrong_bits(upset.take(UPSET_TREES + port), self.coded_bits);
        let term = Term { data: low_bits(term.data, self.sizes.value_bits()), upsets, ..term };
        self.slots[usize::from(term.tree)].queues[port].waiting.push_back(term);
    }

    /// Empties the queues of the links that were dead in the cycle before.
    pub(super) fn forget_the_dead(&mut self) {
        for port in PortSet(self.state.dead).iter() {
            self.slots.iter_mut().for_each(|slot| slot.queues[port.index()] = Default::default());
        }
    }

    /// The ports that the router may not grant now.
    pub(super) fn reserved(&self, now: u64) -> u128 {
        let near = self
            .rising
            .iter()
            .chain(&self.falling)
            .filter(|launch| (now + 2..=now + 3).contains(&launch.due));
        near.fold(0, |mask, launch| mask | launch.ports)
    }

    /// `age` counts from the router's reset. `pins` begin with its own. `send` takes each word for a link. `upset` is the register
    /// `UPSET`. Gives what [`Slot::advance`] does, for all the slots.
    pub(super) fn step(
        &mut self,
        (now, age): (u64, u64),
        (paused, upset): (bool, &mut UpsetRegister),
        pins: &mut [MemberPins],
        mut send: impl FnMut(usize, Term),
    ) -> u8 {
        let (aimed, mut found) = (*upset, 0);
        let (trees, state) = (self.sizes.trees, self.state);
        let mut requests = [Requests::default(); MOST_TREES];
        self.slots
            .iter()
            .zip(&mut requests)
            .for_each(|(slot, request)| *request = slot.requests(state));
        let phase = age as usize % REST_PERIOD;
        let (up, down) = self.schedule(now, &requests, phase >= REST_PERIOD - 2);
        if let Some((tree, slot)) = up.map(|tree| (tree, &self.slots[tree])) {
            let term =
                slot.rising(requests[tree], state, &self.math, self.router, self.endpoints.len());
            let (ports, loops) = slot.way_up().map_or((0, true), |port| (1 << port, false));
            self.rising.push_back(Launch {
                due: now + self.depth,
                ports,
                loops,
                term: Term { tree: tree as u8, ..term },
            });
        }
        if let Some((tree, slot)) = down.map(|tree| (tree, &self.slots[tree])) {
            let term = Term { tree: tree as u8, ..slot.falling(state) };
            self.falling.push_back(Launch {
                due: now + FALL_CYCLES as u64,
                ports: slot.children,
                loops: false,
                term,
            });
        }

        let ticks = ((age + 1).is_multiple_of(self.sizes.timeout as u64), phase == REST_PERIOD - 1);
        let all_ones = low_bits(u64::MAX, self.sizes.value_bits());
        for (tree, slot) in self.slots.iter_mut().enumerate() {
            let mut sent = Vec::new();
            for (port, id) in self.endpoints.clone().enumerate() {
                let has_room = slot.queues[port].waiting.len() < self.sizes.buffer_flits;
                let may_send = has_room && slot.children >> port & 1 == 1;
                let host = Host { id: id as u32, may_send, paused, flush: slot.flush, all_ones };
                let member = &mut self.members[port * trees + tree];
                sent.extend(
                    member.step(&mut pins[port * trees + tree], host).map(|term| (port, term)),
                );
                slot.heard[port] = member.results.freed;
            }
            found |=
                slot.advance(requests[tree], (up == Some(tree), down == Some(tree)), state, ticks);
            for (port, term) in sent {
                let flips =
                    aimed.at(UPSET_TREES + port).inspect(|_| *upset = UpsetRegister::default());
                slot.queues[port]
                    .waiting
                    .push_back(Term { upsets: wrong_bits(flips, self.coded_bits), ..term });
            }
        }

        let due = [&mut self.rising, &mut self.falling].map(|pipeline| {
            pipeline
                .front()
                .is_some_and(|launch| launch.due == now)
                .then(|| pipeline.pop_front())?
        });
        for Launch { ports, loops, term, .. } in due.into_iter().flatten() {
            let tree = usize::from(term.tree);
            self.slots[tree]
                .queues
                .last_mut()
                .into_iter()
                .filter(|_| loops)
                .for_each(|it| it.waiting.push_back(term));
            for port in PortSet(ports).iter().map(|port| port.index()) {
                match self.members.get_mut(port * trees + tree) {
                    Some(member) => member.results.waiting.push_back(term),
                    None => send(port, term),
                }
            }
        }
        self.rising
            .iter_mut()
            .chain(&mut self.falling)
            .for_each(|launch| launch.ports &= !state.dead);
        found
    }

    /// The tree that sends up, and the one that sends down.
    fn schedule(
        &mut self,
        now: u64,
        requests: &[Requests],
        rests: bool,
    ) -> (Option<usize>, Option<usize>) {
        let trees = self.sizes.trees;
        let next = |turn: usize, wants: fn(&Requests) -> bool| {
            (turn..trees).chain(0..turn).find(|&tree| wants(&requests[tree]))
        };
        let up = next(self.turns[0], |it| it.up).filter(|_| !self.yields && !rests);
        let down = next(self.turns[1], |it| it.down);
        let taken = self
            .rising
            .iter()
            .find(|it| it.due == now + FALL_CYCLES as u64)
            .map_or(0, |it| it.ports);
        self.yields = trees > 1 && down.is_some_and(|tree| self.slots[tree].children & taken != 0);
        let down = down.filter(|_| !self.yields && !rests);
        self.turns = [(up, self.turns[0]), (down, self.turns[1])]
            .map(|(tree, old)| tree.map_or(old, |tree| tree + 1));
        (up, down)
    }
}
