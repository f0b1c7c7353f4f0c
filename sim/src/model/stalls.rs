//! What the management registers see of the endpoints' streams.

use super::Model;
use crate::engine::StreamPins;
use flitsmith_formats::registers::{ALARM, DROPS, NAMED, SINK, STALLED_CLASS_BIT};

/// A stream is stalled once the fabric has waited for it over this many ticks.
const TICKS: usize = 2;

impl Model<'_> {
    /// Takes the streams as they were in this cycle: times their waits, and counts their drops.
    pub(super) fn watch_streams(&mut self, now: u64, pins: &[StreamPins]) {
        let Some(sizes) = self.params.management else { return };
        let classes = self.params.router.message_classes;
        for (router, node) in (0..).zip(&mut self.nodes) {
            let ticks = (now + 1 - node.first_cycle).is_multiple_of(sizes.stall_timeout as u64);
            let streams = self.adapters[node.adapters.clone()].iter().flat_map(|it| {
                (0..classes).map(move |class| (&it.streams()[class].0, it.egresses(class)))
            });
            let pins = &pins[node.adapters.start * classes..];
            for (stream, ((ingress, mut egresses), pins)) in streams.zip(pins).enumerate() {
                let awaited = [
                    ingress.is_mid_frame() && ingress.is_unfed,
                    pins.shown.is_some() && !pins.sink_ready,
                ];
                for (waited, is_awaited) in node.registers.waits[stream].iter_mut().zip(awaited) {
                    let waits = is_awaited && !ingress.isolated;
                    *waited = if waits { *waited + usize::from(ticks) } else { 0 };
                    if ticks && *waited >= TICKS {
                        self.events.add(now + 1, (router, ALARM.index));
                    }
                }
                let has_discarded = egresses.any(|egress| egress.dropped_in == Some(now));
                for _ in [pins.dropped, has_discarded].iter().filter(|it| **it) {
                    self.events.add(now + 1, (router, DROPS.at(stream / classes)));
                }
            }
        }
    }

    /// The value of a router's `STALLED`.
    pub(super) fn worst_stall(&self, router: usize) -> u32 {
        let (node, classes) = (&self.nodes[router], self.params.router.message_classes);
        let names = node.registers.waits.iter().enumerate().flat_map(|(stream, waits)| {
            let endpoint = self.first_endpoint + node.adapters.start + stream / classes;
            let name = NAMED | ((stream % classes) << STALLED_CLASS_BIT | endpoint) as u32;
            [name, name | SINK].into_iter().zip(waits).filter(|(_, waited)| **waited >= TICKS)
        });
        names.map(|(name, _)| name).min().unwrap_or(0)
    }

    /// The value of its `WAITING`.
    pub(super) fn waiting_classes(&self, router: usize, pins: &[StreamPins]) -> u32 {
        let classes = self.params.router.message_classes;
        let endpoints = self.nodes[router].adapters.clone();
        let waits = |&(at, class): &(usize, usize)| {
            let pins = &pins[at * classes + class];
            !self.adapters[at].is_isolated()
                && !pins.sink_ready
                && self.adapters[at].is_showing(class)
        };
        let streams = endpoints.flat_map(|at| (0..classes).map(move |class| (at, class)));
        streams.filter(waits).fold(0, |mask, (_, class)| mask | 1 << class)
    }
}
