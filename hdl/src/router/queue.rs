use super::records::{Descriptor, Offer, Report};
use crate::rtl::prelude::*;
use flitsmith_formats::Memory;

/// The state of one queue: its pointers into the input's RAM, and the descriptor of its head flit,
/// which stays in registers so that it can ask for the switch in every cycle.
///
/// With a ring, the queue has slots of its own.
///
/// With a linked list, it takes slots from the input's pool.
///
/// A flit is at the head one cycle after it arrives in an empty queue. The cost grows with the
/// outputs times their VCs, among which it looks up its own.
///
/// With a bypass, such a flit is at the head at once.
#[derive(LogicBlock, Documented)]
pub(crate) struct Queue {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The VC that the queue is for. A constant.
    pub(crate) input_vc: Wire<In>,
    /// The output that the queue is for. A constant.
    pub(crate) port: Wire<In>,
    /// A flit arrives. Credits see to it that there is room.
    pub(crate) push: Bit<In>,
    /// The descriptor of that flit.
    pub(crate) arriving: Wire<In, Descriptor>,
    /// The queue is not empty.
    pub(crate) has_flit: Bit<Out>,
    /// Where an arriving descriptor goes: beside the contents of the flit before it.
    pub(crate) write_slot: Wire<Out>,
    /// Where the contents of an arriving flit go.
    pub(crate) contents_slot: Wire<Out>,
    /// The head flit leaves at this edge.
    pub(crate) pop: Bit<In>,
    /// The descriptor at the offered slot: in this cycle from LUT RAM, in the next from block RAM.
    pub(crate) stored: Wire<In, Descriptor>,
    /// By output and VC: a new frame may take that VC.
    pub(crate) may_start: Wire<In>,
    /// By output and VC: the frame that has that VC may send a flit.
    pub(crate) may_continue: Wire<In>,
    /// The watchdog gives the head flit its output VC.
    pub(crate) admit: Bit<In>,
    /// A second flit is behind the head.
    pub(crate) has_second: Bit<Out>,
    /// The frame at the head has its output VC.
    pub(crate) is_started: Bit<Out>,
    /// The head flit could go now.
    pub(crate) eligible: Bit<Out>,
    /// The head flit.
    pub(crate) offer: Wire<Out, Offer>,
    /// For the watchdog.
    pub(crate) report: Wire<Out, Report>,
    occupied: Reg<bool>,
    /// The frame at the head has its output VC.
    started: Reg<bool>,
    just_popped: Reg<bool>,
    was_eligible: Reg<bool>,
    has_head: Bit<Local>,
    has_bypass: Const<bool>,
    is_staged: Const<bool>,
    /// The head's descriptor is at the block RAM's output, not yet in `kept`.
    fetched: Reg<bool>,
    kept: Reg<Descriptor>,
    /// The slots of the last flit's contents and, in a ring, of the head's.
    tail: Reg,
    front: Reg,
    first_slot: Wire<Local>,
    head: Wire<Local, Descriptor>,
    target: Wire<Local>,
    block_ram: Const<bool>,
    is_list: Const<bool>,
    vc_bits: Const,
    /// Only a flit that is there leaves the queue.
    never_underflows: Assertion,
    _target_bits: usize,
}

impl Queue {
    pub(crate) fn new(
        descriptor: &Descriptor,
        offer: &Offer,
        memory: Memory,
        is_staged: bool,
    ) -> Self {
        let (slot_bits, target_bits) = (offer.slot.bits(), offer.port.bits() + offer.vc.bits());
        Self {
            about: About::of::<Self>(format!("queue_{}", 1 << slot_bits))
                .with("a ring", descriptor.slot.bits() == 0)
                .with("a linked", descriptor.slot.bits() > 0)
                .with("a bypass", offer.bypasses.bits() > 0)
                .qualified(format!("for_{}_ports", 1 << offer.port.bits()))
                .qualified(if offer.bypasses.bits() > 0 {
                    "with_bypass"
                } else {
                    "without_bypass"
                }),
            clock: Wire::default(),
            input_vc: Wire::like(&offer.input_vc),
            port: Wire::like(&offer.port),
            has_flit: Bit::default(),
            push: Bit::default(),
            arriving: Wire::like(descriptor),
            write_slot: Wire::new(slot_bits),
            contents_slot: Wire::new(slot_bits),
            pop: Bit::default(),
            stored: Wire::like(descriptor),
            may_start: Wire::new(1 << target_bits),
            may_continue: Wire::new(1 << target_bits),
            admit: Bit::default(),
            eligible: Bit::default(),
            offer: Wire::like(offer),
            report: Wire::like(&Report::shape(&offer.vc, &offer.port)),
            occupied: Reg::default(),
            started: Reg::default(),
            just_popped: Reg::default(),
            was_eligible: Reg::default(),
            has_head: Bit::default(),
            is_started: Bit::default(),
            has_bypass: Const::new(offer.bypasses.bits() > 0),
            is_staged: Const::new(is_staged),
            fetched: Reg::default(),
            kept: Reg::data(descriptor),
            tail: Reg::new(slot_bits),
            front: Reg::reset_to(&bits(1, slot_bits)),
            first_slot: Wire::new(slot_bits),
            head: Wire::like(descriptor),
            has_second: Bit::default(),
            target: Wire::new(target_bits),
            block_ram: Const::new(memory == Memory::Block),
            is_list: Const::new(descriptor.slot.bits() > 0),
            vc_bits: Const::new(offer.vc.bits()),
            _target_bits: target_bits,
            never_underflows: Assertion::default(),
        }
    }
}

impl Logic for Queue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            occupied,
            started,
            just_popped,
            was_eligible,
            fetched,
            kept,
            tail,
            front
        );
        self.write_slot.next = self.tail.q.val();
        self.has_flit.next = self.occupied.q.val();
        self.contents_slot.next = self.tail.q.val() + 1;
        self.first_slot.next = self.front.q.val();
        if self.is_list.val() {
            self.contents_slot.next = self.arriving.val().slot;
            self.first_slot.next = self.head.val().slot;
        }
        if self.push.val() {
            self.tail.d.next = self.contents_slot.val();
        }
        self.has_second.next = self.occupied.q.val() && self.first_slot.val() != self.tail.q.val();

        self.head.next = self.kept.q.val();
        if self.block_ram.val() && self.fetched.q.val() {
            self.head.next = self.stored.val();
        }
        self.has_head.next = self.occupied.q.val();
        if self.has_bypass.val() && !self.occupied.q.val() {
            self.has_head.next = self.push.val();
            self.head.next = self.arriving.val();
        }
        self.kept.d.next = self.head.val();
        self.fetched.d.next = self.pop.val() && self.has_second.val();
        if self.pop.val() || !self.occupied.q.val() {
            self.occupied.d.next = self.has_second.val() || self.push.val();
            self.kept.d.next = self.arriving.val();
            if !self.block_ram.val() && self.has_second.val() {
                self.kept.d.next = self.stored.val();
            }
        }

        if self.has_bypass.val() && self.pop.val() && !self.occupied.q.val() {
            self.occupied.d.next = false;
        }
        self.never_underflows.holds.next = self.has_head.val() || !self.pop.val();
        self.just_popped.d.next = self.pop.val();
        self.is_started.next = self.started.q.val();
        if self.pop.val() {
            self.front.d.next = self.front.q.val() + 1;
            self.started.d.next = !self.head.val().last;
        } else if self.admit.val() {
            self.started.d.next = true;
        }

        self.target.next = (bits(self.offer.val().port, self._target_bits) << self.vc_bits.val())
            | self.head.val().vc;
        self.eligible.next =
            self.has_head.val() && self.may_start.val().get_bit(self.target.val().index());
        if self.started.q.val() {
            self.eligible.next =
                self.has_head.val() && self.may_continue.val().get_bit(self.target.val().index());
        }
        if self.head.val().discards.any() {
            self.eligible.next = self.has_head.val();
        }
        self.offer.next.discards = self.head.val().discards;
        self.offer.next.last = self.head.val().last;
        self.offer.next.continues = (self.has_second.val()
            || (self.has_bypass.val() && self.occupied.q.val() && self.push.val()))
            && !self.head.val().last;
        self.offer.next.bypasses = 0.into();
        if self.has_bypass.val() {
            self.offer.next.bypasses = (!self.occupied.q.val()).into();
        }
        self.offer.next.vc = self.head.val().vc;
        self.offer.next.port = self.head.val().port;
        if self.is_list.val() {
            self.offer.next.port = self.port.val();
        }
        self.offer.next.input_vc = self.input_vc.val();
        self.offer.next.slot = self.first_slot.val();

        self.report.next.waiting = self.has_head.val() && !self.just_popped.q.val();
        self.was_eligible.d.next = self.eligible.val() && !self.head.val().discards.any();
        self.report.next.eligible = self.eligible.val() && !self.head.val().discards.any();
        if self.is_staged.val() {
            self.report.next.eligible = self.was_eligible.q.val();
        }
        self.report.next.vc = self.head.val().vc;
        self.report.next.port = self.offer.val().port;
    }
}
