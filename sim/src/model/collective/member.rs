//! One endpoint's streams on one tree.

use super::Term;
use super::queue::TreeQueue;
use crate::engine::{Answer, MemberPins};
use flitsmith_formats::trees::{WINDOW, op, status};
use std::collections::VecDeque;

#[derive(Clone, Copy, Default, PartialEq)]
enum Frame {
    #[default]
    Between,
    Sending,
    /// Its operation has failed.
    Swallowing,
}

#[derive(Clone, Default)]
pub(super) struct Member {
    pub results: TreeQueue,
    era: u8,
    frame: Frame,
    /// By operation in flight: whether it wants its result.
    in_flight: VecDeque<bool>,
    was_flushed: bool,
    restarted: bool,
    shown: Option<Answer>,
}

/// What a member sees of its router in a cycle.
pub(super) struct Host {
    pub id: u32,
    pub may_send: bool,
    pub paused: bool,
    pub flush: bool,
    /// The data of a flushed operation's answer.
    pub all_ones: u64,
}

impl Member {
    /// Gives the word that it sends.
    pub fn step(&mut self, pins: &mut MemberPins, host: Host) -> Option<Term> {
        let flushed = Term { data: host.all_ones, status: status::TIMEOUT, ..Term::default() };
        let fault =
            self.was_flushed.then_some(flushed).or(self.results.head.filter(Term::is_fault));
        pins.fabric_ready = match self.frame {
            Frame::Swallowing => true,
            _ if fault.is_some() || !host.may_send => false,
            Frame::Sending => true,
            Frame::Between => self.in_flight.len() < WINDOW && !host.paused,
        };
        (pins.shown, pins.restarted) = (self.shown, self.restarted);

        let is_free = self.shown.is_none() || pins.sink_ready;
        self.restarted = fault.is_some() && self.in_flight.is_empty() && !host.flush;
        let pops =
            host.flush || (is_free && fault.is_none()) || (self.restarted && !self.was_flushed);
        if is_free {
            self.shown =
                self.answer(fault.map(|term| Term { last: true, ..term }).or(self.results.head));
        }
        self.results.advance(pops);
        self.was_flushed = host.flush || (self.was_flushed && !self.restarted);
        if let Some(fault) = fault {
            self.era = if self.restarted { fault.era } else { self.era };
            self.frame = if self.frame == Frame::Sending { Frame::Swallowing } else { self.frame };
        }

        let offer = pins.offered.filter(|_| pins.fabric_ready)?;
        let (before, listens) = (self.frame, offer.passive && offer.op == op::BROADCAST);
        if before == Frame::Between {
            self.in_flight.push_back(!offer.passive || listens);
            self.frame = Frame::Sending;
        }
        self.frame = if offer.last { Frame::Between } else { self.frame };
        (before != Frame::Swallowing).then_some(Term {
            data: if listens { 0 } else { offer.data },
            index: host.id,
            last: offer.last,
            op: offer.op,
            datatype: offer.datatype,
            era: self.era,
            ..Term::default()
        })
    }

    fn answer(&mut self, term: Option<Term>) -> Option<Answer> {
        let (Term { data, index, last, status, .. }, is_wanted) = (term?, *self.in_flight.front()?);
        if last {
            self.in_flight.pop_front();
        }
        is_wanted.then_some(Answer { data, index, last, status })
    }
}
