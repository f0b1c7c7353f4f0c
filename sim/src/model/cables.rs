//! Carries frames between link layers, and what they deliver to their routers.

use super::link::{Arrival, Delivery, Frame, Link, Notices};
use super::wiring::{FarEnd, Place};
use super::{Flit, Model};
use crate::faults::Strike;
use flitsmith_formats::link_state::UP;
use flitsmith_formats::registers::{ALARM, CRC_ERRORS, DROPS, FRAMES_IN, FRAMES_OUT, RETRIES};
use flitsmith_formats::{LinkParams, RetryParams};
use std::collections::VecDeque;
use std::sync::Arc;

/// More cycles than lie between a grant and its flit.
const CYCLES: usize = 4;

/// A link layer with its wires.
pub(super) struct Cable {
    pub place: Place,
    pub link: Link,
    /// The flit and the credit that its router shows it, by cycle.
    from_router: [(Option<Flit>, Option<u8>); CYCLES],
    /// Frames in the pipeline stages, and during a step the one that has just been sent.
    arriving: VecDeque<Arrival>,
    heard: Option<Arc<[u8]>>,
    /// The frame that was on the cable in the last step.
    pub shown: Option<Frame>,
}

impl Cable {
    pub fn new(place: Place, link: LinkParams, sizes: RetryParams, vcs: usize) -> Self {
        let (from_router, arriving) =
            (Default::default(), vec![Arrival::Nothing; link.latency - 1].into());
        Self { place, link: Link::new(sizes, vcs), from_router, arriving, heard: None, shown: None }
    }

    pub fn shown_by_router(&mut self, cycle: u64) -> &mut (Option<Flit>, Option<u8>) {
        &mut self.from_router[cycle as usize % CYCLES]
    }
}

impl Model<'_> {
    /// A fabric with link layers is never cut into shards.
    pub(super) fn step_cables(&mut self, now: u64) {
        for index in 0..self.cables.len() {
            let cable = &mut self.cables[index];
            let port =
                self.sites[cable.place.router as usize].ports.start + cable.place.port.index();
            let FarEnd::Layer { far_cable, .. } = self.far_ends[port] else { continue };
            cable.shown = cable.link.leaving.take();
            let frame = cable.shown.as_ref();
            if frame.is_none() && cable.link.is_serial() {
                self.cables[far_cable as usize].arriving.push_back(Arrival::Nothing);
                continue;
            }
            let header = frame.map_or((0, 0, false), |frame| (frame.state, frame.seq, frame.epoch));
            let flit = frame.and_then(|frame| frame.flit.as_ref()).map(Flit::glimpse);
            self.monitor.frame(port, now, header, cable.link.seq_bits(), flit);
            let strike = self.injector.as_mut().map_or(Strike::Nothing, |it| it.strike(port, now));
            self.monitor.counts.unseen += u64::from(matches!(strike, Strike::Missed { .. }));
            let frame = match strike {
                Strike::Missed { payload: Some(bits), .. }
                    if frame.is_some_and(|it| it.state == UP) =>
                {
                    let mut frame = frame.cloned();
                    frame
                        .iter_mut()
                        .flat_map(|it| &mut it.flit)
                        .for_each(|it| it.flip(&bits, &mut self.damages));
                    frame.map_or(Arrival::Nothing, Arrival::Frame)
                }
                Strike::Missed { .. } if frame.is_some() => {
                    self.monitor.counts.unfollowed.get_or_insert(now);
                    Arrival::Damaged
                }
                Strike::Flips(_) | Strike::Missed { .. } => Arrival::Damaged,
                Strike::Silence => Arrival::Nothing,
                _ => frame.cloned().map_or(Arrival::Nothing, Arrival::Frame),
            };
            self.cables[far_cable as usize].arriving.push_back(frame);
        }
        for index in 0..self.cables.len() {
            let cable = &mut self.cables[index];
            let (site, was_dead) = (&mut self.sites[cable.place.router as usize], cable.link.dead);
            let from_router = std::mem::take(cable.shown_by_router(now));
            let arriving = cable.arriving.pop_front().unwrap_or_default();
            let freed = self.freed.get(site.ports.start + cable.place.port.index()).copied();
            let delivery = cable.link.step(
                now,
                from_router,
                Notices {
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
            self.deliver(
                now,
                index,
                delivery,
                from_router.0.is_some_and(|flit| flit.glimpse().last),
            );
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
