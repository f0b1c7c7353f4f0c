use super::fetch::Fetch;
use super::lookahead::Lookahead;
use super::records::{Ask, Descriptor, Offer, Report, Vacancy};
use crate::rtl::prelude::*;

/// The state of one queue: its pointers into the bank's RAM, and the descriptors of its first flits,
/// which stay in registers so that it can ask for the switch in every cycle.
///
/// With a ring, the queue has slots of its own.
///
/// With a linked list, it takes slots from the bank's pool.
///
/// A flit is at the head one cycle after it arrives in an empty queue. The cost grows with the
/// width of a descriptor.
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
    /// That descriptor has to go into the RAM.
    pub(crate) spills: Bit<Out>,
    /// Where it goes: at the `link` that is offered when the queue needs it.
    pub(crate) write_slot: Wire<Out>,
    /// Where the contents of an arriving flit go.
    pub(crate) contents_slot: Wire<Out>,
    /// The head flit leaves at this edge.
    pub(crate) pop: Bit<In>,
    /// The descriptor at the offered `link`: in this cycle from LUT RAM, one or two later from block RAM.
    pub(crate) stored: Wire<In, Descriptor>,
    /// The output that the head flit is for.
    pub(crate) wanted: Wire<Out>,
    /// What that output can take.
    pub(crate) vacancy: Wire<In, Vacancy>,
    /// The watchdog gives the head flit its output VC.
    pub(crate) admit: Bit<In>,
    /// The RAM has descriptors of this queue.
    pub(crate) has_stored: Bit<Out>,
    /// What the head flit would ask for.
    pub(crate) first: Wire<Out, Ask>,
    /// What the flit behind it would ask for.
    pub(crate) second: Wire<Out, Ask>,
    /// In the next cycle, the head flit has the next of its frame behind it.
    pub(crate) will_continue: Bit<Out>,
    /// That one does not end the frame.
    pub(crate) will_linger: Bit<Out>,
    /// Where the contents of the head flit of the next cycle are.
    pub(crate) next_slot: Wire<Out>,
    /// A third flit is behind those two.
    pub(crate) has_third: Bit<Out>,
    /// The head flit could go now.
    pub(crate) eligible: Bit<Out>,
    /// The head flit.
    pub(crate) offer: Wire<Out, Offer>,
    /// For the watchdog.
    pub(crate) report: Wire<Out, Report>,
    lookahead: Optional<Lookahead>,
    /// There is a descriptor behind the lookahead's, or at all if there is no lookahead.
    occupied: Reg<bool>,
    /// That descriptor, and whether the arriving one has to queue behind the lookahead.
    foremost: Wire<Local, Descriptor>,
    overflows: Bit<Local>,
    behind_head: Wire<Local, Descriptor>,
    has_second: Bit<Local>,
    /// What `occupied` and `kept` will be; and the head and the flit behind it.
    will_be_occupied: Bit<Local>,
    will_keep: Wire<Local, Descriptor>,
    next_head: Wire<Local, Descriptor>,
    next_second: Wire<Local, Descriptor>,
    /// The frame at the head has its output VC.
    started: Reg<bool>,
    just_popped: Reg<bool>,
    was_eligible: Reg<bool>,
    has_head: Bit<Local>,
    has_bypass: Const<bool>,
    /// The descriptors that are in registers when the RAM has any.
    in_registers: Const,
    outgrows_registers: Const<bool>,
    /// The foremost descriptor is at the block RAM's output, not yet in `kept`.
    fetched: Reg<bool>,
    kept: Reg<Descriptor>,
    /// The last flit's slot, in a ring less those of the lookahead; and in a ring, the head's.
    tail: Reg,
    front: Reg,

    head: Wire<Local, Descriptor>,
    /// By VC of that output: the head flit could take it.
    open: Wire<Local>,
    wanted_vc: Wire<Local>,
    block_ram: Const<bool>,
    /// A descriptor comes two cycles after its fetch, when its flit may have moved up into the lookahead.
    is_registered: Const<bool>,
    was_fetched: Reg<bool>,
    is_list: Const<bool>,
    /// Only a flit that is there leaves the queue.
    never_underflows: Assertion,
}

impl Queue {
    /// The registers of its lookahead: one for the head, and one for each cycle of a fetch.
    fn lookahead(fetch: Fetch, is_pipelined: bool) -> usize {
        usize::from(is_pipelined) * (1 + fetch as usize)
    }

    /// Whether a queue can have more descriptors than its registers hold.
    pub(crate) fn needs_ram(slot_bits: usize, fetch: Fetch, is_pipelined: bool) -> bool {
        1 << slot_bits > Self::lookahead(fetch, is_pipelined) + 1
    }

    pub(crate) fn new(
        descriptor: &Descriptor,
        (offer, vacancy): (&Offer, &Vacancy),
        fetch: Fetch,
        is_pipelined: bool,
    ) -> Self {
        let slot_bits = offer.slot.bits();
        let places = Self::lookahead(fetch, is_pipelined);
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
            spills: Bit::default(),
            has_third: Bit::default(),
            next_slot: Wire::new(slot_bits),
            will_continue: Bit::default(),
            will_linger: Bit::default(),
            will_be_occupied: Bit::default(),
            will_keep: Wire::like(descriptor),
            next_head: Wire::like(descriptor),
            next_second: Wire::like(descriptor),
            has_stored: Bit::default(),
            first: Wire::like(&Ask::shape(offer)),
            second: Wire::like(&Ask::shape(offer)),
            lookahead: optional(is_pipelined, || Lookahead::new(descriptor, places)),
            foremost: Wire::like(descriptor),
            overflows: Bit::default(),
            behind_head: Wire::like(descriptor),
            push: Bit::default(),
            arriving: Wire::like(descriptor),
            write_slot: Wire::new(slot_bits),
            contents_slot: Wire::new(slot_bits),
            pop: Bit::default(),
            stored: Wire::like(descriptor),
            wanted: Wire::like(&offer.port),
            vacancy: Wire::like(vacancy),
            admit: Bit::default(),
            eligible: Bit::default(),
            offer: Wire::like(offer),
            report: Wire::like(&Report::shape(&offer.vc, &offer.port)),
            occupied: Reg::default(),
            started: Reg::default(),
            just_popped: Reg::default(),
            was_eligible: Reg::default(),
            has_head: Bit::default(),

            has_bypass: Const::new(offer.bypasses.bits() > 0),
            outgrows_registers: Const::new(Self::needs_ram(slot_bits, fetch, is_pipelined)),
            in_registers: Const::new(bits(places + 1, slot_bits)),
            fetched: Reg::default(),
            kept: Reg::data(descriptor),
            tail: Reg::new(slot_bits),
            front: Reg::reset_to(&bits(places + 1, slot_bits)),
            head: Wire::like(descriptor),
            has_second: Bit::default(),
            open: Wire::new(1 << offer.vc.bits()),
            wanted_vc: Wire::like(&offer.vc),
            block_ram: Const::new(fetch != Fetch::AtOnce),
            is_registered: Const::new(fetch == Fetch::Registered),
            was_fetched: Reg::default(),
            is_list: Const::new(descriptor.slot.bits() > 0),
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
        self.spills.next = self.occupied.q.val();
        self.contents_slot.next = self.tail.q.val() + self.in_registers.val();
        self.offer.next.slot = self.front.q.val();
        self.offer.next.link = self.front.q.val();
        if self.push.val() {
            self.tail.d.next = self.tail.q.val() + 1;
        }
        if self.is_list.val() {
            self.contents_slot.next = self.arriving.val().slot;
            self.offer.next.slot = self.head.val().slot;
            self.offer.next.link = self.foremost.val().slot;
            if self.push.val() {
                self.tail.d.next = self.arriving.val().slot;
            }
        }
        self.has_stored.next = self.outgrows_registers.val()
            && self.occupied.q.val()
            && self.offer.val().link != self.tail.q.val();

        self.foremost.next = self.kept.q.val();
        clock!(self, clock, was_fetched);
        self.was_fetched.d.next = self.fetched.q.val();
        if self.is_registered.val() {
            if self.was_fetched.q.val() && !self.just_popped.q.val() {
                self.foremost.next = self.stored.val();
            }
        } else if self.block_ram.val() && self.fetched.q.val() {
            self.foremost.next = self.stored.val();
        }
        self.occupied.d.next = self.will_be_occupied.val();
        self.kept.d.next = self.will_keep.val();
        self.will_be_occupied.next = self.occupied.q.val();
        self.will_keep.next = self.foremost.val();
        self.fetched.d.next = self.pop.val() && self.has_stored.val();
        if self.pop.val() || !self.occupied.q.val() {
            self.will_be_occupied.next = self.has_stored.val() || self.overflows.val();
            self.will_keep.next = self.arriving.val();
            if !self.block_ram.val() && self.has_stored.val() {
                self.will_keep.next = self.stored.val();
            }
        }

        self.overflows.next = self.push.val();
        self.has_head.next = self.occupied.q.val();
        self.head.next = self.foremost.val();
        self.has_second.next = self.has_stored.val();
        self.behind_head.next = bits_as(0, &self.head);
        self.next_head.next = self.head.val();
        self.next_second.next = self.will_keep.val();
        self.will_continue.next = false;
        self.has_third.next = self.has_stored.val();
        if self.has_bypass.val() && !self.occupied.q.val() {
            self.has_head.next = self.push.val();
            self.head.next = self.arriving.val();
            self.overflows.next = self.push.val() && !self.pop.val();
        }
        if self.lookahead.present.val() {
            clock!(self, clock, lookahead);
            self.lookahead.push.next = self.push.val();
            self.lookahead.arriving.next = self.arriving.val();
            self.lookahead.pop.next = self.pop.val();
            self.lookahead.has_next.next = self.occupied.q.val();
            self.lookahead.next_in_line.next = self.foremost.val();
            self.lookahead.late.next = self.stored.val();
            self.lookahead.is_late.next =
                self.is_registered.val() && self.was_fetched.q.val() && self.just_popped.q.val();
            self.overflows.next = self.lookahead.overflows.val();
            self.has_head.next = self.lookahead.has[0].val();
            self.head.next = self.lookahead.at[0].val();
            self.has_second.next = self.lookahead.has[1].val();
            self.behind_head.next = self.lookahead.at[1].val();
            self.next_head.next = self.lookahead.will_keep[0].val();
            self.will_continue.next = self.will_be_occupied.val() && !self.next_head.val().last;
            if self.block_ram.val() {
                self.has_third.next = self.lookahead.has[2].val();
                self.next_second.next = self.lookahead.will_keep[1].val();
                self.will_continue.next =
                    self.lookahead.will_have[1].val() && !self.next_head.val().last;
            }
        }
        self.will_linger.next = !self.next_second.val().last;
        self.never_underflows.holds.next = self.has_head.val() || !self.pop.val();
        self.just_popped.d.next = self.pop.val();
        self.next_slot.next = self.front.q.val();
        if self.pop.val() {
            self.next_slot.next = self.front.q.val() + 1;
        }
        self.front.d.next = self.next_slot.val();
        if self.is_list.val() {
            self.next_slot.next = self.next_head.val().slot;
        }
        if self.pop.val() {
            self.started.d.next = !self.head.val().last;
        } else if self.admit.val() {
            self.started.d.next = true;
        }

        self.wanted.next = self.offer.val().port;
        self.wanted_vc.next = self.head.val().vc;
        self.open.next = self.vacancy.val().may_follow;
        if self.started.q.val() {
            self.open.next = self.vacancy.val().may_continue;
        }
        self.eligible.next =
            self.has_head.val() && self.open.val().get_bit(self.wanted_vc.val().index());
        if self.lookahead.present.val() && self.vacancy.val().is_engaged {
            self.eligible.next = false;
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
        self.second.next.port = self.behind_head.val().port;
        if self.is_list.val() {
            self.offer.next.port = self.port.val();
            self.second.next.port = self.port.val();
        }
        self.offer.next.input_vc = self.input_vc.val();

        self.first.next.valid = self.has_head.val();
        self.first.next.is_started = self.started.q.val();
        self.first.next.vc = self.head.val().vc;
        self.first.next.port = self.offer.val().port;
        self.first.next.discards = self.head.val().discards;
        self.second.next.valid = self.has_second.val();
        self.second.next.is_started = !self.head.val().last;
        self.second.next.vc = self.behind_head.val().vc;
        self.second.next.discards = self.behind_head.val().discards;

        self.report.next.waiting = self.has_head.val() && !self.just_popped.q.val();
        self.was_eligible.d.next = self.eligible.val() && !self.head.val().discards.any();
        self.report.next.eligible = self.eligible.val() && !self.head.val().discards.any();
        if self.lookahead.present.val() {
            self.report.next.eligible = self.was_eligible.q.val();
        }
        self.report.next.vc = self.head.val().vc;
        self.report.next.port = self.offer.val().port;
    }
}
