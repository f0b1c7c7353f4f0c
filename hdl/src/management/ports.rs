use super::counter::Counter;
use crate::bundles::{InputEvents, Upsets};
use crate::link::LinkStatus;
use crate::rtl::prelude::*;
use flitsmith_formats::registers::{
    CORRECTIONS_BIT, CRC_ERRORS, DROPS, FLITS, FRAMES_IN, FRAMES_OUT, LINK, PORT_WORDS, RETRIES,
    STALLS,
};
use flitsmith_formats::{LinkParams, ManagementParams};

/// A port's sources of upsets beside its banks: the table, and its replay buffer or egress queue.
pub(super) const OTHER_MEMORIES: usize = 2;

/// The counters of one port.
///
/// With a link layer, it also has that layer's state and counters.
///
/// A read is answered in its cycle. The cost grows with the width of the counters.
#[derive(LogicBlock, Documented)]
pub(super) struct PortRegisters {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A flit leaves by the port.
    pub(super) sent: Bit<In>,
    /// One of its VCs has no credit.
    pub(super) stalled: Bit<In>,
    /// From its link layer.
    pub(super) link: Wire<In, LinkStatus>,
    /// The word within this port that is read.
    pub(super) word: Wire<In>,
    /// What that word reads as.
    pub(super) value: Wire<Out>,
    /// From its input.
    pub(super) events: Wire<In, InputEvents>,
    /// From its replay buffer or its egress queue.
    pub(super) upsets: Wire<In, Upsets>,
    /// A frame has begun its first detour here.
    pub(super) detoured: Bit<Out>,
    /// A frame was discarded by its table entry.
    pub(super) discarded: Bit<Out>,
    /// Its link is dead.
    pub(super) dead: Bit<Out>,
    /// Its link layer still has flits in the router.
    pub(super) busy: Bit<Out>,
    /// For each of its memories: a word had one wrong bit.
    pub(super) single: Vec<Bit<Out>>,
    /// For each of its memories: a word had two.
    pub(super) uncorrected: Vec<Bit<Out>>,
    counter: Vec<Counter>,
    corrections: Optional<Counter>,
    corrected: Wire<Local>,
    corrections_bit: Const,
    event: Vec<Wire<Local>>,
    /// The word of each counter, in the order of `event`.
    place: Vec<Const>,
    link_place: Const,
    has_link_layer: Const<bool>,
    banks: Const,
}

impl PortRegisters {
    /// `link` is the port's link, if that has a link layer.
    pub(super) fn new(link: Option<LinkParams>, banks: usize, sizes: &ManagementParams) -> Self {
        let (has_link_layer, has_fec) = (link.is_some(), link.is_some_and(|it| it.fec));
        let counted = [FLITS, STALLS, CRC_ERRORS, RETRIES, DROPS, FRAMES_OUT, FRAMES_IN];
        Self {
            about: About::of::<Self>(if has_link_layer {
                "link_registers"
            } else {
                "port_registers"
            })
            .with("a link layer", has_link_layer),
            clock: Wire::default(),
            sent: Bit::default(),
            stalled: Bit::default(),
            link: Wire::like(&LinkStatus::shape()),
            word: Wire::new(index_bits(PORT_WORDS)),
            value: Wire::new(32),
            events: Wire::like(&InputEvents::shape(banks)),
            upsets: Wire::like(&Upsets::NONE),
            detoured: Bit::default(),
            discarded: Bit::default(),
            dead: Bit::default(),
            busy: Bit::default(),
            single: many(OTHER_MEMORIES + banks, Bit::default),
            uncorrected: many(OTHER_MEMORIES + banks, Bit::default),
            counter: counted[..if has_link_layer { counted.len() } else { 2 }]
                .iter()
                .map(|&register| Counter::new(1, sizes.bits_of(register)))
                .collect(),
            corrections: optional(has_fec, || Counter::new(1, 32 - CORRECTIONS_BIT)),
            corrected: Wire::new(32),
            corrections_bit: Const::new(CORRECTIONS_BIT),
            event: many(counted.len(), || Wire::new(1)),
            place: counted.map(|register| Const::new(register.index)).into(),
            link_place: Const::new(LINK.index),
            has_link_layer: Const::new(has_link_layer),
            banks: Const::new(banks),
        }
    }
}

impl Logic for PortRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        self.detoured.next = self.events.val().route.detoured;
        self.discarded.next = self.events.val().route.unroutable;
        self.dead.next = self.link.val().dead;
        self.busy.next = self.link.val().busy;
        self.single[0].next = self.events.val().route.table_corrected;
        self.single[1].next = self.upsets.val().corrected;
        self.uncorrected[0].next = self.events.val().route.table_failed;
        self.uncorrected[1].next = self.upsets.val().failed;
        for b in 0..self.banks.val().index() {
            self.single[b + 2].next = self.events.val().buffer_corrected.get_bit(b);
            self.uncorrected[b + 2].next = self.events.val().buffer_failed.get_bit(b);
        }

        self.event[0].next = self.sent.val().into();
        self.event[1].next = self.stalled.val().into();
        self.event[2].next = self.link.val().crc_error.into();
        self.event[3].next = self.link.val().retry.into();
        self.event[4].next = self.link.val().dropped.into();
        self.event[5].next = self.link.val().frame_out.into();
        self.event[6].next = self.link.val().frame_in.into();
        self.value.next = 0.into();
        for k in 0..self.counter.len() {
            clock!(self, clock, counter[k]);
            self.counter[k].events.next = self.event[k].val();
            if self.word.val() == self.place[k].val() {
                self.value.next = self.counter[k].value.val();
            }
        }
        if self.has_link_layer.val() && self.word.val() == self.link_place.val() {
            self.value.next = bits(self.link.val(), 5);
        }
        self.corrected.next = 0.into();
        if self.corrections.present.val() {
            clock!(self, clock, corrections);
            self.corrected.next = self.corrections.value.val();
            self.corrections.events.next = self.link.val().corrected.into();
            if self.word.val() == self.link_place.val() {
                self.value.next =
                    (self.corrected.val() << self.corrections_bit.val()) | bits(self.link.val(), 5);
            }
        }
    }
}
