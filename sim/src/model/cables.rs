//! Carries link words between link layers, and what they deliver to their routers.

use super::link::{Arrival, Delivery, Link, LinkWord, Sideband};
use super::wiring::{FarEnd, Place};
use super::{Flit, Model};
use crate::engine::injector::LinkFault;
use flitsmith_formats::RetryParams;
use flitsmith_formats::link_state::UP;
use flitsmith_formats::registers::{ALARM, CRC_ERRORS, DROPS, FRAMES_IN, FRAMES_OUT, RETRIES};
use std::sync::Arc;

/// More cycles than lie between a grant and its flit.
const CYCLES: usize = 4;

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
    /// The CRC misses an error in the word that leaves next, and whether the model can follow that.
    missed: Option<bool>,
    heard: Option<Arc<[u8]>>,
    /// The word that was on the cable in the last step.
    pub shown: Option<LinkWord>,
}

impl Cable {
    pub fn new(place: Place, far: (Place, u32, u16), sizes: RetryParams, vcs: usize) -> Self {
        let (from_router, arriving, missed, heard, shown) = Default::default();
        Self {
            place,
            link: Link::new(sizes, vcs),
            from_router,
            far,
            arriving,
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
        for cable in &mut self.cables {
            let word = cable.link.leaving.as_ref();
            if word.is_none() && cable.link.is_serial() {
                continue;
            }
            let port =
                self.sites[cable.place.router as usize].ports.start + cable.place.port.index();
            let fault = self.injector.as_mut().map(|it| it.fault_at(self.first_port + port, cycle));
            let arrival = match (fault.unwrap_or(LinkFault::Nothing), word) {
                (LinkFault::Missed { payload: Some(bits), .. }, Some(word)) if word.state == UP => {
                    let mut word = word.clone();
                    word.flit.iter_mut().for_each(|flit| flit.flip(&bits, self.payload));
                    cable.missed = Some(true);
                    Arrival::Word(word)
                }
                (LinkFault::Missed { .. }, _) => {
                    cable.missed = Some(word.is_none());
                    Arrival::Damaged
                }
                (LinkFault::Flips(_), _) => Arrival::Damaged,
                (LinkFault::Nothing, Some(word)) => Arrival::Word(word.clone()),
                (LinkFault::Nothing | LinkFault::Silence, _) => continue,
            };
            let (place, shard, latency) = cable.far;
            self.words.post(shard, cycle + u64::from(latency) - 1, (place, cycle, arrival));
        }
    }

    /// Shows the monitor what is on the cables, and takes what has come to their ends.
    fn carry_words(&mut self, now: u64) {
        for (Place { router, port }, sent_in, arrival) in self.words.take(now) {
            let node = &self.sites[router as usize];
            // A reset clears the pipeline stages before a port.
            if let FarEnd::Layer { cable } = self.far_ends[node.ports.start + port.index()]
                && sent_in >= node.first_cycle
            {
                self.cables[cable as usize].arriving = arrival;
            }
        }
        for cable in &mut self.cables {
            cable.shown = cable.link.leaving.take();
            let word = cable.shown.as_ref();
            if word.is_some() || !cable.link.is_serial() {
                let port =
                    self.sites[cable.place.router as usize].ports.start + cable.place.port.index();
                let header = word.map_or((0, 0, false), |word| (word.state, word.seq, word.epoch));
                let flit = word.and_then(|word| word.flit.as_ref()).map(Flit::summary);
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
            let (site, was_dead) = (&mut self.sites[cable.place.router as usize], cable.link.dead);
            let from_router = std::mem::take(cable.shown_by_router(now));
            let arriving = std::mem::take(&mut cable.arriving);
            let frame_out = from_router.0.as_ref().is_some_and(|flit| flit.summary().last);
            let freed = self.freed.get(site.ports.start + cable.place.port.index()).copied();
            let delivery = cable.link.step(
                now,
                from_router,
                Sideband {
                    hints: site.hints.clone(),
                    freed: freed.unwrap_or_default(),
                    tables: site.registers.tables,
                },
                arriving,
            );
            site.router.block(cable.place.port, cable.link.blocked);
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
        delivery.flit.into_iter().for_each(|flit| self.flits.add(now + 2, (place, flit)));
        delivery.credit.into_iter().for_each(|vc| self.credits.add(now + 1, (place, vc)));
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
