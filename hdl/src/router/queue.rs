use super::records::{Offer, Report, Step};
use crate::Memory;
use crate::rtl::prelude::*;

const ABOUT: &str = "The state of one queue: its pointers into the port's RAM, and its head \
    flit's route, which stays in registers so that it can ask for the switch every cycle. A flit \
    is at the head one cycle after it arrives in an empty queue, or at once with a bypass. The \
    queue of a VC is a ring; in a \
    pooled buffer, a queue is a linked list.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Queue {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// Its VC, and its output if it is for one.
    pub(crate) input_vc: Wire<In>,
    pub(crate) port: Wire<In>,
    /// A flit arrives. Credits see to it that there is room.
    pub(crate) push: Bit<In>,
    pub(crate) arriving: Wire<In, Step>,
    /// An arriving flit's step goes beside the cargo of the flit before it, if there is one.
    pub(crate) has_flit: Bit<Out>,
    pub(crate) write_slot: Wire<Out>,
    pub(crate) cargo_slot: Wire<Out>,
    /// The head flit won the switch.
    pub(crate) pop: Bit<In>,
    /// The step at `offer.slot`: in this cycle from LUT RAM, in the next from block RAM.
    pub(crate) stored: Wire<In, Step>,
    /// By output VC: a new frame may take it; the frame that has it may send.
    pub(crate) may_start: Wire<In>,
    pub(crate) may_continue: Wire<In>,
    /// The watchdog gives the head flit its output VC.
    pub(crate) admit: Bit<In>,
    pub(crate) has_second: Bit<Out>,
    pub(crate) is_started: Bit<Out>,
    pub(crate) eligible: Bit<Out>,
    pub(crate) offer: Wire<Out, Offer>,
    pub(crate) report: Wire<Out, Report>,
    occupied: Reg<bool>,
    /// The frame at the head has its output VC.
    started: Reg<bool>,
    just_popped: Reg<bool>,
    was_eligible: Reg<bool>,
    has_head: Bit<Local>,
    has_bypass: Const<bool>,
    is_staged: Const<bool>,
    /// The head's step is at the block RAM's output, not yet in `kept`.
    fetched: Reg<bool>,
    kept: Reg<Step>,
    /// The slots of the last flit's cargo and, in a ring, of the head's.
    tail: Reg,
    front: Reg,
    first_slot: Wire<Local>,
    head: Wire<Local, Step>,
    target: Wire<Local>,
    block_ram: Const<bool>,
    is_list: Const<bool>,
    vc_bits: Const,
    _target_bits: usize,
}

impl Queue {
    pub(crate) fn new(step: &Step, offer: &Offer, memory: Memory, is_staged: bool) -> Self {
        let (slot_bits, target_bits) = (offer.slot.bits(), offer.port.bits() + offer.vc.bits());
        Self {
            about: About::new(format!("queue_{}", 1 << slot_bits), ABOUT),
            clock: Wire::default(),
            input_vc: Wire::like(&offer.input_vc),
            port: Wire::like(&offer.port),
            has_flit: Bit::default(),
            push: Bit::default(),
            arriving: Wire::like(step),
            write_slot: Wire::new(slot_bits),
            cargo_slot: Wire::new(slot_bits),
            pop: Bit::default(),
            stored: Wire::like(step),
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
            kept: Reg::data(step),
            tail: Reg::new(slot_bits),
            front: Reg::reset_to(&bits(1, slot_bits)),
            first_slot: Wire::new(slot_bits),
            head: Wire::like(step),
            has_second: Bit::default(),
            target: Wire::new(target_bits),
            block_ram: Const::new(memory == Memory::Block),
            is_list: Const::new(step.slot.bits() > 0),
            vc_bits: Const::new(offer.vc.bits()),
            _target_bits: target_bits,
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
        self.cargo_slot.next = self.tail.q.val() + 1;
        self.first_slot.next = self.front.q.val();
        if self.is_list.val() {
            self.cargo_slot.next = self.arriving.val().slot;
            self.first_slot.next = self.head.val().slot;
        }
        if self.push.val() {
            self.tail.d.next = self.cargo_slot.val();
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
