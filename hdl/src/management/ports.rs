use super::counter::Counter;
use crate::ManagementParams;
use crate::bundles::{InputEvents, Upsets};
use crate::link::LinkStatus;
use crate::registers::{
    CRC_ERRORS, DROPS, FLITS, FRAMES_IN, FRAMES_OUT, LINK, PORT_WORDS, RETRIES, STALLS,
};
use crate::rtl::prelude::*;

const ABOUT: &str = "The registers of one port. All but the first two read 0 without a link layer.";

/// A port's sources of upsets: the table, its buffer, and its replay buffer or egress queue.
pub(super) const MEMORIES: usize = 3;

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct PortRegisters {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    pub(super) sent: Bit<In>,
    pub(super) stalled: Bit<In>,
    pub(super) link: Wire<In, LinkStatus>,
    pub(super) word: Wire<In>,
    pub(super) value: Wire<Out>,
    /// These are passed on to the registers that the router has once.
    pub(super) events: Wire<In, InputEvents>,
    pub(super) upsets: Wire<In, Upsets>,
    pub(super) detoured: Bit<Out>,
    pub(super) discarded: Bit<Out>,
    pub(super) dead: Bit<Out>,
    pub(super) busy: Bit<Out>,
    pub(super) single: Vec<Bit<Out>>,
    pub(super) double: Vec<Bit<Out>>,
    counter: Vec<Counter>,
    event: Vec<Wire<Local>>,
    /// The word of each counter, in the order of `event`.
    place: Vec<Const>,
    link_place: Const,
    has_link_layer: Const<bool>,
}

impl PortRegisters {
    pub(super) fn new(has_link_layer: bool, sizes: &ManagementParams) -> Self {
        let counted = [FLITS, STALLS, CRC_ERRORS, RETRIES, DROPS, FRAMES_OUT, FRAMES_IN];
        Self {
            about: About::new(
                if has_link_layer { "link_registers" } else { "port_registers" },
                ABOUT,
            ),
            clock: Wire::default(),
            sent: Bit::default(),
            stalled: Bit::default(),
            link: Wire::like(&LinkStatus::shape()),
            word: Wire::new(index_bits(PORT_WORDS)),
            value: Wire::new(32),
            events: Wire::like(&InputEvents::NONE),
            upsets: Wire::like(&Upsets::NONE),
            detoured: Bit::default(),
            discarded: Bit::default(),
            dead: Bit::default(),
            busy: Bit::default(),
            single: many(MEMORIES, Bit::default),
            double: many(MEMORIES, Bit::default),
            counter: counted[..if has_link_layer { counted.len() } else { 2 }]
                .iter()
                .map(|&register| Counter::new(1, sizes.bits_of(register)))
                .collect(),
            event: many(counted.len(), || Wire::new(1)),
            place: counted.map(|register| Const::new(register.index)).into(),
            link_place: Const::new(LINK.index),
            has_link_layer: Const::new(has_link_layer),
        }
    }
}

impl Logic for PortRegisters {
    #[hdl_gen]
    fn update(&mut self) {
        self.detoured.next = self.events.val().detoured;
        self.discarded.next = self.events.val().unroutable;
        self.dead.next = self.link.val().dead;
        self.busy.next = self.link.val().busy;
        self.single[0].next = self.events.val().table_corrected;
        self.single[1].next = self.events.val().buffer_corrected;
        self.single[2].next = self.upsets.val().corrected;
        self.double[0].next = self.events.val().table_failed;
        self.double[1].next = self.events.val().buffer_failed;
        self.double[2].next = self.upsets.val().failed;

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
    }
}
