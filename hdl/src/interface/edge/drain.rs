use super::Beat;
use crate::parts::Timeout;
use crate::rtl::prelude::*;
use flitsmith_formats::BeatShape;

/// Discards the frames for a sink that has taken nothing for a whole timeout, as when its clock has
/// stopped, so that they hold nothing in the fabric. Once the sink is ready again, one more beat closes
/// the frame that was cut, with the error bit.
///
/// It adds no cycle. The cost grows with the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct Drain {
    about: About,
    clock: Wire<In, Clock>,
    /// The beat that is offered. It is taken at an edge at which `from_ready` is high.
    from: Wire<In, Beat>,
    /// The stage takes a beat at this edge. It does not depend on `from`.
    from_ready: Bit<Out>,
    /// The beat that the stage offers.
    to: Wire<Out, Beat>,
    /// The next stage takes that beat at this edge.
    to_ready: Bit<In>,
    timeout: Timeout,
    discards: Reg<bool>,
    /// A frame has begun at `from`; one has at `to`.
    is_arriving: Reg<bool>,
    is_leaving: Reg<bool>,
    /// Between frames, once this cycle's beat is taken.
    is_between: Bit<Local>,
}

impl Drain {
    pub(crate) fn new(shape: BeatShape, timeout: usize) -> Self {
        Self {
            about: About::of::<Self>("drain"),
            clock: Wire::default(),
            from: Wire::like(&Beat::shape(shape)),
            from_ready: Bit::default(),
            to: Wire::like(&Beat::shape(shape)),
            to_ready: Bit::default(),
            timeout: Timeout::new(1, timeout),
            discards: Reg::default(),
            is_arriving: Reg::default(),
            is_leaving: Reg::default(),
            is_between: Bit::default(),
        }
    }
}

impl Logic for Drain {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, discards, is_arriving, is_leaving);
        clock!(self, clock, timeout);
        self.from_ready.next = self.to_ready.val() || self.discards.q.val();
        self.to.next = self.from.val();
        if self.discards.q.val() {
            self.to.next = bits_as(0, &self.to);
            self.to.next.valid = self.is_leaving.q.val();
            self.to.next.last = true;
            self.to.next.error = 1.into();
        }
        self.is_between.next = !self.is_arriving.q.val();
        if self.from.val().valid && self.from_ready.val() {
            self.is_between.next = self.from.val().last;
        }
        self.is_arriving.d.next = !self.is_between.val();
        if self.to.val().valid && self.to_ready.val() {
            self.is_leaving.d.next = !self.to.val().last;
        }
        self.timeout.moves.next = self.to_ready.val().into();
        if self.to_ready.val() && self.is_between.val() {
            self.discards.d.next = false;
        } else if self.timeout.ends.val() && self.timeout.still.val().any() {
            self.discards.d.next = true;
        }
    }
}
