//! One endpoint: the adapters of each message class, which share its port.

use super::Flit;
use super::adapter::{Egress, Ingress};
use super::classes::Classes;
use super::congestion::{Pacer, Scheduler};
use super::multicast::Merger;
use super::routing::Routing;
use super::wiring::Place;
use crate::engine::StreamPins;
use crate::engine::payload::Payload;
use flitsmith_formats::{FabricParams, NodeParams};
use smallvec::SmallVec;

pub(super) struct Endpoint {
    pub place: Place,
    /// By class.
    streams: SmallVec<[(Ingress, Egress); 1]>,
    /// By class, with congestion control.
    controls: Vec<(Pacer, Scheduler)>,
    /// By class, with multicast.
    pub mergers: Vec<Merger>,
    /// The VCs of one class.
    vcs: u8,
    classes: Option<Box<Classes>>,
    /// The class that comes first in the round robin.
    first: u8,
}

impl Endpoint {
    pub fn new(
        params: &FabricParams,
        id: u32,
        place: Place,
        node: &NodeParams,
        first_cycle: u64,
    ) -> Self {
        let is_always_ready = |class| params.is_always_ready(node, place.port.index(), class);

        let control = |&sizes| {
            (
                Pacer::new(sizes, Payload::of(params), params.endpoints),
                Scheduler::new(sizes, params.router.data_bits, first_cycle),
            )
        };
        let streams = (0..params.router.message_classes).map(|class| {
            (Ingress::new(params, id, node), Egress::new(params, id, is_always_ready(class)))
        });
        Self {
            place,
            streams: streams.collect(),
            controls: params
                .congestion
                .iter()
                .cycle()
                .take(params.router.message_classes)
                .map(control)
                .collect(),
            mergers: (0..params.multicast_classes()).map(|_| Merger::new(params)).collect(),
            vcs: params.ingress_vcs() as u8,
            classes: Classes::new(params, first_cycle).map(Box::new),
            first: 0,
        }
    }

    pub fn ingresses(&self) -> impl DoubleEndedIterator<Item = &Ingress> {
        self.streams.iter().map(|stream| &stream.0)
    }

    pub fn streams(&self) -> &[(Ingress, Egress)] {
        &self.streams
    }

    /// Those of one class: for its own frames, and for copies.
    pub fn egresses(&self, class: usize) -> impl Iterator<Item = &Egress> {
        [&self.streams[class].1].into_iter().chain(self.mergers.get(class).map(|it| &it.egress))
    }

    /// Whether a stream that comes from registers is about to show a beat.
    pub fn is_showing(&self, class: usize) -> bool {
        let (own, merger) = (&self.streams[class].1, self.mergers.get(class));
        merger.filter(|it| it.shows_copy(own)).map_or(own, |it| &it.egress).is_showing()
    }

    /// Takes a class's flit for a multicast group.
    pub fn take_copied(&mut self, class: usize) -> Option<Flit> {
        self.streams[class].0.take_copied()
    }

    /// `classes` has a bit for each that is paused.
    pub fn pause(&mut self, classes: u32) {
        for (class, (ingress, _)) in self.streams.iter_mut().enumerate() {
            ingress.paused = classes >> class & 1 == 1;
        }
    }

    pub fn isolate(&mut self, isolated: bool) {
        for (ingress, egress) in &mut self.streams {
            (ingress.isolated, egress.isolated) = (isolated, isolated);
        }
        self.mergers.iter_mut().for_each(|merger| merger.egress.isolated = isolated);
    }

    pub fn is_isolated(&self) -> bool {
        self.streams[0].0.isolated
    }

    #[inline(always)]
    pub fn refund(&mut self, vc: u8) {
        let class = if self.classes.is_some() { vc / self.vcs } else { 0 };
        self.streams[usize::from(class)].0.refund(vc - class * self.vcs);
    }

    #[inline(always)]
    pub fn store(&mut self, from_cycle: u64, flit: &Flit, class: u8) {
        if let Some((_, scheduler)) = self.controls.get_mut(usize::from(class)) {
            scheduler.expect(from_cycle - 1, flit);
        }
        if !flit.header.notice {
            self.streams[usize::from(class)].1.store(from_cycle, flit);
        }
    }

    /// Its router has stored a flit for it. That counts only with congestion control.
    pub fn note_stored(&mut self, class: u8) {
        self.controls[usize::from(class)].1.stored += 1;
    }

    /// `send` takes the flit that goes to the router and its VC there, and `free` each class that returns a credit,
    /// with whether that is for a copy.
    #[inline(always)]
    pub fn step(
        &mut self,
        now: u64,
        pins: &mut [StreamPins],
        routing: &Routing,
        mut send: impl FnMut(&Flit, u8),
        mut free: impl FnMut(u8, bool),
    ) {
        if let ([(ingress, egress)], [pins], [], []) =
            (&mut self.streams[..], &mut *pins, &self.controls[..], &self.mergers[..])
        {
            ingress.step(pins, routing, true, |flit| send(flit, flit.vc));
            return egress
                .step(now, pins)
                .then_some(0)
                .into_iter()
                .for_each(|class| free(class, false));
        }
        let mut winner = 0;
        if let Some(classes) = &self.classes {
            let wanting = (0..)
                .zip(self.ingresses())
                .filter(|(_, ingress)| ingress.could_send())
                .map(|(class, _)| class);
            if let Some(class) = wanting.min_by_key(|&class: &u8| {
                (classes.rank(now, class.into()), class.wrapping_sub(self.first))
            }) {
                (winner, self.first) = (class, class + 1);
            }
        }
        let arriving = self.controls.iter().position(|(_, it)| it.has_arrival(now));
        for ((class, (ingress, egress)), pins) in (0..).zip(self.streams.iter_mut()).zip(pins) {
            let mut step = |ingress: &mut Ingress, pins: &mut StreamPins| {
                ingress.step(pins, routing, class == winner, |flit| {
                    send(flit, flit.vc + class * self.vcs)
                });
            };
            let (merger, sink_ready) = (self.mergers.get_mut(usize::from(class)), pins.sink_ready);
            let shows_copy = merger.as_ref().is_some_and(|it| it.shows_copy(egress));
            pins.sink_ready &= !shows_copy;
            let mut frees = egress.step(now, pins);
            if let Some((pacer, scheduler)) = self.controls.get_mut(usize::from(class)) {
                let has_told = pacer.step(now, pins, (ingress, scheduler), step);
                scheduler.step(
                    now,
                    pins,
                    arriving.is_some_and(|it| it != usize::from(class)),
                    has_told,
                );
                frees = frees || scheduler.repay();
            } else {
                step(ingress, pins);
            }
            if frees {
                free(class, false);
            }
            pins.sink_ready = sink_ready;
            if merger.is_some_and(|it| it.step(now, pins, shows_copy)) {
                free(class, true);
            }
        }
    }
}
