use crate::rtl::prelude::*;
use flitsmith_formats::{CongestionParams, FabricParams, RESERVE_FLITS};

/// What a source knows of one destination: how much more it may send there, and when.
///
/// A flow that hears nothing for a timeout is forgotten, so a lost notice holds nobody for good.
///
/// A change shows in the next cycle. It has two counters.
#[derive(LogicBlock, Documented)]
pub(super) struct Flow {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A flit for this destination leaves at this edge.
    pub(super) sends: Bit<In>,
    /// That flit begins its frame.
    pub(super) is_first: Bit<In>,
    /// That flit ends its frame.
    pub(super) is_last: Bit<In>,
    /// That flit asks for a notice.
    pub(super) asks: Bit<Out>,
    /// The source's window, in flits.
    pub(super) window: Wire<In>,
    /// It becomes the flow of a frame whose first flit leaves at this edge.
    pub(super) opens: Bit<In>,
    /// That frame's destination.
    pub(super) opened_dest: Wire<In>,
    /// It was passed over for such a frame, and will not be again unless it sends.
    pub(super) is_spared: Bit<In>,
    /// It takes a notice at this edge.
    pub(super) hears: Bit<In>,
    /// The sender of that notice.
    pub(super) heard_from: Wire<In>,
    /// That notice is a grant.
    pub(super) is_granted: Bit<In>,
    /// The flits that the notice allows.
    pub(super) allowed: Wire<In>,
    /// The cycles until a grant may be used.
    pub(super) delay: Wire<In>,
    /// It is in use.
    pub(super) valid: Bit<Out>,
    /// Its destination.
    pub(super) dest: Wire<Out>,
    /// No frame may begin.
    pub(super) is_held: Bit<Out>,
    /// Its destination schedules it.
    pub(super) is_paced: Bit<Out>,
    /// Another flow may take its place.
    pub(super) is_spare: Bit<Out>,
    /// What is left of a round trip since it asked.
    pub(super) early: Wire<Out>,
    in_use: Reg<bool>,
    number: Reg,
    quota: Reg,
    timer: Reg,
    paced: Reg<bool>,
    waiting: Reg<bool>,
    asked: Reg<bool>,
    referenced: Reg<bool>,
    /// The quota after this cycle's flit, and the bits that it lacks when it is time to ask.
    left: Wire<Local>,
    ample: Wire<Local>,
    above_reserve: Const,
    timeout: Const,
    trip_bits: Const,
    within_trip: Const,
}

impl Flow {
    pub(super) fn new(fabric: &FabricParams, sizes: &CongestionParams) -> Self {
        let (flits, cycles) = (index_bits(sizes.most_window() + 1), sizes.delay_bits() + 1);
        let (id, trip_bits) = (fabric.id_bits(), index_bits(sizes.round_trip));
        let flag = || Reg::data(&false);
        Self {
            about: About::of::<Self>("flow"),
            clock: Wire::default(),
            sends: Bit::default(),
            is_first: Bit::default(),
            is_last: Bit::default(),
            asks: Bit::default(),
            window: Wire::new(flits),
            opens: Bit::default(),
            opened_dest: Wire::new(id),
            is_spared: Bit::default(),
            hears: Bit::default(),
            heard_from: Wire::new(id),
            is_granted: Bit::default(),
            allowed: Wire::new(flits),
            delay: Wire::new(cycles),
            valid: Bit::default(),
            dest: Wire::new(id),
            is_held: Bit::default(),
            is_paced: Bit::default(),
            is_spare: Bit::default(),
            early: Wire::new(trip_bits),
            in_use: Reg::default(),
            number: Reg::data(&Word::zero(id)),
            quota: Reg::data(&Word::zero(flits)),
            timer: Reg::data(&Word::zero(cycles)),
            paced: flag(),
            waiting: flag(),
            asked: flag(),
            referenced: flag(),
            left: Wire::new(flits),
            ample: Wire::new(flits),
            above_reserve: Const::new(!bits(RESERVE_FLITS - 1, flits)),
            timeout: Const::new(sizes.timeout() - 1),
            trip_bits: Const::new(trip_bits),
            within_trip: Const::new((sizes.timeout() - 1) >> trip_bits),
        }
    }
}

impl Logic for Flow {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, in_use, number, quota, timer, paced, waiting, asked, referenced);
        self.valid.next = self.in_use.q.val();
        self.dest.next = self.number.q.val();
        self.is_paced.next = self.in_use.q.val() && self.paced.q.val();
        self.is_held.next = self.in_use.q.val()
            && (self.waiting.q.val() || !(self.quota.q.val() & self.above_reserve.val()).any());
        self.is_spare.next = !self.in_use.q.val()
            || !(self.paced.q.val() || self.asked.q.val() || self.referenced.q.val());
        self.early.next = 0.into();
        if self.asked.q.val()
            && self.timer.q.val() >> self.trip_bits.val() == self.within_trip.val()
        {
            self.early.next = self.timer.q.val().get_bits::<FIT>(0);
        }

        self.timer.d.next = self.timer.q.val() - 1;
        if !self.timer.q.val().any() {
            self.in_use.d.next = self.in_use.q.val() && self.waiting.q.val();
            self.waiting.d.next = false;
            self.timer.d.next = self.timeout.val();
        }

        self.left.next = self.quota.q.val() - self.quota.q.val().any();
        self.ample.next = !((self.window.val() >> 1) - 1);
        if self.paced.q.val() {
            self.ample.next = self.above_reserve.val();
        }
        self.asks.next = self.sends.val()
            && self.is_last.val()
            && !self.asked.q.val()
            && !self.waiting.q.val()
            && !(self.left.val() & self.ample.val()).any();
        if self.sends.val() && !self.waiting.q.val() {
            self.quota.d.next = self.left.val();
        }
        if self.sends.val() && self.is_first.val() {
            self.referenced.d.next = true;
        } else if self.is_spared.val() {
            self.referenced.d.next = false;
        }
        if self.asks.val() {
            self.asked.d.next = true;
            self.timer.d.next = self.timeout.val();
        }

        if self.hears.val() || self.opens.val() {
            self.in_use.d.next = true;
            self.asked.d.next = false;
            self.paced.d.next = self.hears.val() && self.is_granted.val();
            self.waiting.d.next = self.hears.val() && self.is_granted.val();
            self.referenced.d.next = self.hears.val();
            self.timer.d.next = self.timeout.val();
        }
        if self.hears.val() {
            self.number.d.next = self.heard_from.val();
            self.quota.d.next = self.allowed.val();
            if self.is_granted.val() {
                self.timer.d.next = self.delay.val();
            }
        } else if self.opens.val() {
            self.number.d.next = self.opened_dest.val();
            self.quota.d.next = self.window.val() - 1;
        }
    }
}
