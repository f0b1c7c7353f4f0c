use super::counter::Counter;
use crate::bundles::StreamStatus;
use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;
use flitsmith_formats::registers::{DROPS, ISOLATE, NAMED, PORT_WORDS, SINK, STALLED_CLASS_BIT};

/// The registers that only an endpoint's port has, and its stall timers. A stream is stalled once
/// the fabric has waited for it in every cycle from one tick to the next. It raises the alarm at
/// each tick until it moves or is isolated.
///
/// A read is answered in its cycle. The cost grows with the message classes.
#[derive(LogicBlock, Documented)]
pub(super) struct EndpointRegisters {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The endpoint's number. Tie it to a constant.
    pub(super) id: Wire<In>,
    /// From the endpoint's interface.
    pub(super) streams: Wire<In, StreamStatus>,
    /// Pulses once in each stall timeout.
    pub(super) tick: Bit<In>,
    /// The word within this port that is accessed.
    pub(super) word: Wire<In>,
    /// That word is written.
    pub(super) write: Bit<In>,
    /// Bit 0 of the value.
    pub(super) data: Bit<In>,
    /// What that word reads as.
    pub(super) value: Wire<Out>,
    /// The endpoint is cut off.
    pub(super) isolated: Bit<Out>,
    /// Pulses at a tick while a stream is stalled.
    pub(super) alarm: Bit<Out>,
    /// By class: its sink does not take its beat.
    pub(super) waiting: Wire<Out>,
    /// The value of `STALLED` for the router's lower endpoints.
    pub(super) worst_before: Wire<In>,
    /// The same with this endpoint.
    pub(super) worst: Wire<Out>,
    is_isolated: Reg<bool>,
    drops: Counter,
    awaited: Wire<Local>,
    /// It has been awaited ever since the last tick, and since the one before.
    armed: Reg,
    stalled: Reg,
    own: Wire<Local>,
    /// What names each stream, from the last to the first.
    name: Vec<Const>,
    place: Vec<Const>,
    classes: Const,
    rank_low: Const,
    isolate_word: Const,
    drops_word: Const,
    _streams: usize,
}

impl EndpointRegisters {
    pub(super) fn new(fabric: &FabricParams) -> Self {
        let (classes, streams) = (fabric.router.message_classes, 2 * fabric.router.message_classes);
        let name = |stream: usize| {
            let side = if stream < classes { NAMED } else { NAMED | SINK };
            Const::new(bits(side as usize | (stream % classes) << STALLED_CLASS_BIT, 32))
        };
        Self {
            about: About::of::<Self>("endpoint_registers"),
            clock: Wire::default(),
            id: Wire::new(fabric.id_bits()),
            streams: Wire::like(&StreamStatus::shape(fabric)),
            tick: Bit::default(),
            word: Wire::new(index_bits(PORT_WORDS)),
            write: Bit::default(),
            data: Bit::default(),
            value: Wire::new(32),
            isolated: Bit::default(),
            alarm: Bit::default(),
            waiting: Wire::new(classes),
            worst_before: Wire::new(32),
            worst: Wire::new(32),
            is_isolated: Reg::default(),
            drops: Counter::new(streams, 32),
            awaited: Wire::new(streams),
            armed: Reg::new(streams),
            stalled: Reg::new(streams),
            own: Wire::new(32),
            name: (0..streams).rev().map(name).collect(),
            place: (0..streams).rev().map(Const::new).collect(),
            classes: Const::new(classes),
            rank_low: Const::new(STALLED_CLASS_BIT),
            isolate_word: Const::new(ISOLATE.index),
            drops_word: Const::new(DROPS.index),
            _streams: streams,
        }
    }
}

impl Logic for EndpointRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, drops, armed, stalled);
        dff_setup!(self, clock, is_isolated);
        self.isolated.next = self.is_isolated.q.val();
        self.drops.events.next = (bits(self.streams.val().dropped_out, self._streams)
            << self.classes.val())
            | self.streams.val().dropped_in;
        self.value.next = 0.into();
        if self.word.val() == self.isolate_word.val() {
            self.value.next = self.is_isolated.q.val().into();
            if self.write.val() {
                self.is_isolated.d.next = self.data.val();
            }
        } else if self.word.val() == self.drops_word.val() {
            self.value.next = self.drops.value.val();
        }

        self.waiting.next = 0.into();
        self.awaited.next = 0.into();
        if !self.is_isolated.q.val() {
            self.waiting.next = self.streams.val().refused;
            self.awaited.next = (bits(self.streams.val().refused, self._streams)
                << self.classes.val())
                | self.streams.val().starved;
        }
        self.armed.d.next = self.awaited.val() & self.armed.q.val();
        self.stalled.d.next = self.awaited.val() & self.stalled.q.val();
        if self.tick.val() {
            self.armed.d.next = self.awaited.val();
            self.stalled.d.next = self.awaited.val() & self.armed.q.val();
        }
        self.alarm.next = self.tick.val() && (self.awaited.val() & self.armed.q.val()).any();

        self.own.next = 0.into();
        for k in 0..self.name.len() {
            if self.stalled.q.val().get_bit(self.place[k].val().index()) {
                self.own.next = self.name[k].val() | self.id.val();
            }
        }
        self.worst.next = self.worst_before.val();
        if !self.worst_before.val().get_bit(31)
            || (self.stalled.q.val().any()
                && self.own.val() >> self.rank_low.val()
                    < self.worst_before.val() >> self.rank_low.val())
        {
            self.worst.next = self.own.val();
        }
    }
}
