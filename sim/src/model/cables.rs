//! Carries link words between link layers, and what they deliver to their routers.

use super::link::{Delivery, Link, Sideband};
use super::link_word::{Arrival, Completes, LinkWord};
use super::wiring::{FarEnd, Place};
use super::{Flit, Model};
use crate::engine::injector::LinkFault;
use crate::engine::monitor::FlitSummary;
use flitsmith_formats::link_state::UP;
use flitsmith_formats::registers::{
    ALARM, CRC_ERRORS, DROPS, FRAMES_IN, FRAMES_OUT, LINK, RETRIES,
};
use flitsmith_formats::{FabricParams, RetryParams};
use std::sync::Arc;

/// More cycles than lie between a grant and its flit.
const CYCLES: usize = 4;

/// A state, a sequence number and an epoch, and a flit.
type Watched = ((u8, u16, bool), Option<FlitSummary>);

fn watched(leaving: &Arrival) -> Option<Watched> {
    let summary = |flit: &Option<Flit>| flit.as_ref().map(Flit::summary);
    let of_word = |word: &LinkWord| ((word.state, word.seq, word.epoch), summary(&word.flit));
    match leaving {
        Arrival::Word(word) => Some(of_word(word)),
        Arrival::Symbol(symbol) => match &symbol.completes {
            Completes::Flit(it) => Some(((UP, it.seq, it.epoch), summary(&it.flit))),
            Completes::Packet(status) => status.as_ref().map(of_word),
            Completes::Nothing => None,
        },
        Arrival::Nothing | Arrival::Damaged => None,
    }
}

/// A link layer with its wires.
pub(super) struct Cable {
    pub place: Place,
    pub link: Link,
    /// The flit and the credit that its router shows it, by cycle.
    from_router: [(Option<Flit>, Option<u8>); CYCLES],
    /// The far end's place, its shard, and the cycles to there.
    pub far: (Place, u32, u16),
    /// What reaches it in this cycle.
    arriving: Arrival,
    /// What the monitor is to see of what leaves next.
    launched: Option<Watched>,
    /// The CRC misses an error in the word that leaves next, and whether the model can follow that.
    missed: Option<bool>,
    heard: Option<Arc<[u8]>>,
    /// What was on the cable in the last step, kept only for lockstep.
    pub shown: Arrival,
}

impl Cable {
    pub fn new(
        place: Place,
        far: (Place, u32, u16),
        params: &FabricParams,
        sizes: RetryParams,
    ) -> Self {
        let (from_router, arriving, launched, missed, heard, shown) = Default::default();
        Self {
            place,
            link: Link::new(params, sizes),
            from_router,
            far,
            arriving,
            launched,
            missed,
            heard,
            shown,
        }
    }

    pub fn shown_by_router(&mut self, cycle: u64) -> &mut (Option<Flit>, Option<u8>) {
        &mut self.from_router[cycle as usize % CYCLES]
    }
}

impl Model<'_> {
    /// Sends off the words that will be on the cables in `cycle`, which is the next. They are known that
    /// early, so that even a link of one cycle can join two shards.
    pub(super) fn launch_words(&mut self, cycle: u64) {
        for index in 0..self.cables.len() {
            let cable = &mut self.cables[index];
            let word = if self.wires.is_some() {
                cable.link.leaving.clone()
            } else {
                std::mem::take(&mut cable.link.leaving)
            };
            cable.launched = watched(&word);
            if matches!(word, Arrival::Nothing) && cable.link.has_symbols() {
                continue;
            }
            let port = cable.place.at as usize;
            let fault = self.injector.as_mut().map(|it| it.fault_at(self.first_port + port, cycle));
            let arrival = match (fault.unwrap_or(LinkFault::Nothing), word) {
                (
                    LinkFault::Missed { payload: Some(bits), is_noticed, .. },
                    Arrival::Word(mut word),
                ) if word.state == UP => {
                    word.flit.iter_mut().for_each(|flit| flit.flip(&bits, self.payload));
                    (cable.missed, word.was_wrong) = (Some(true), is_noticed);
                    Arrival::Word(word)
                }
                (LinkFault::Missed { .. }, word) => {
                    cable.missed = Some(matches!(word, Arrival::Nothing));
                    Arrival::Damaged
                }
                (LinkFault::Flips(_), _) => Arrival::Damaged,
                (LinkFault::Silence, _) | (_, Arrival::Nothing) => continue,
                (LinkFault::Corrected(_), Arrival::Word(word)) => {
                    Arrival::Word(LinkWord { was_wrong: true, ..word })
                }
                (LinkFault::Corrected(_), Arrival::Symbol(mut symbol)) => {
                    symbol.was_wrong = true;
                    Arrival::Symbol(symbol)
                }
                (LinkFault::Spoilt { left, .. }, Arrival::Symbol(mut symbol)) => {
                    symbol.spoil(&left);
                    Arrival::Symbol(symbol)
                }
                (_, unchanged) => unchanged,
            };
            let (place, shard, latency) = cable.far;
            if (shard, latency) == (self.shard, 1) {
                self.land(place, cycle, arrival);
            } else {
                self.words.post(shard, cycle + u64::from(latency) - 1, (place, cycle, arrival));
            }
        }
    }

    /// Gives a link layer its next word, unless a reset has cleared the pipeline stages since that was sent.
    #[inline(always)]
    fn land(&mut self, Place { router, at, .. }: Place, sent_in: u64, arrival: Arrival) {
        let node = &self.nodes[router as usize];
        if let FarEnd::Layer { cable } = self.far_ends[at as usize]
            && sent_in >= node.first_cycle
        {
            self.cables[cable as usize].arriving = arrival;
        }
    }

    /// Shows the monitor what is on the cables, and takes what has come to their ends.
    fn carry_words(&mut self, now: u64) {
        let mut words = std::mem::take(self.words.day(now));
        words.drain(..).for_each(|(place, sent_in, arrival)| self.land(place, sent_in, arrival));
        *self.words.day(now) = words;
        for cable in &mut self.cables {
            if self.wires.is_some() {
                cable.shown = std::mem::take(&mut cable.link.leaving);
            }
            if cable.launched.is_some() || !cable.link.has_symbols() {
                let port = cable.place.at as usize;
                let (header, flit) = cable.launched.take().unwrap_or_default();
                self.monitor.link_word(port, now, header, cable.link.seq_bits(), flit);
            }
            if let Some(can_follow) = cable.missed.take() {
                let counts = &mut self.monitor.counts;
                counts.unseen += 1;
                counts.unfollowed = counts.unfollowed.or((!can_follow).then_some(now));
            }
        }
    }

    pub(super) fn step_cables(&mut self, now: u64) {
        self.carry_words(now);
        for index in 0..self.cables.len() {
            let cable = &mut self.cables[index];
            let (node, was_dead) = (&mut self.nodes[cable.place.router as usize], cable.link.dead);
            let from_router = std::mem::take(cable.shown_by_router(now));

            let frame_out = from_router.0.as_ref().is_some_and(Flit::ends_frame);
            let freed = self.freed.get(cable.place.at as usize).copied();
            let delivery = cable.link.step(
                now,
                from_router,
                Sideband {
                    hints: node.hints.clone(),
                    freed: freed.unwrap_or_default(),
                    tables: node.registers.tables,
                },
                std::mem::take(&mut cable.arriving),
            );
            self.routers.block(cable.place.at as usize, cable.link.blocked);
            let (place, dead) = (cable.place, cable.link.dead);
            if dead != was_dead {
                self.deaths.add(now + 3, (place, dead));
                self.count(now + 2, place.router, ALARM.index);
            }
            self.deliver(now, index, delivery, frame_out);
        }
    }

    fn deliver(&mut self, now: u64, index: usize, delivery: Delivery, frame_out: bool) {
        let Cable { place, heard, .. } = &mut self.cables[index];
        let place = *place;
        delivery.flit.into_iter().for_each(|flit| self.flits.add(now + 2, (place.at, flit)));
        delivery.credit.into_iter().for_each(|vc| self.credits.add(now + 1, (place.at, vc)));
        let freed = delivery.freed.filter(|_| !self.engines.is_empty());
        freed.into_iter().for_each(|totals| self.totals.add(now + 1, (place, totals)));
        if let Some(hints) =
            delivery.hints.filter(|new| heard.as_ref().is_none_or(|old| !Arc::ptr_eq(old, new)))
        {
            for (far_port, &level) in heard.insert(hints).iter().enumerate() {
                self.hints.add(now + 3, (place, far_port as u8, level));
            }
        }
        for (register, happened) in [
            (CRC_ERRORS, delivery.crc_error),
            (RETRIES, delivery.retry),
            (LINK, delivery.corrected),
            (DROPS, delivery.dropped),
            (FRAMES_OUT, frame_out),
            (FRAMES_IN, delivery.frame_in),
        ] {
            if happened {
                self.count(now + 1, place.router, register.at(place.port.index()));
            }
        }
    }
}
