use super::Beat;
use crate::rtl::prelude::*;
use flitsmith_formats::BeatShape;

/// Joins narrow beats into wide ones, the first in the lowest bytes. A frame's last beat is filled
/// with null bytes. The error bit is the OR of its pieces', as are the user bits unless each lane
/// has its own.
///
/// A wide beat is on offer a cycle after its last piece is taken. It has a register for one wide
/// beat.
#[derive(LogicBlock, Documented)]
pub(crate) struct Widener {
    about: About,
    clock: Wire<In, Clock>,
    /// The beat that is offered. It is taken at an edge at which `from_ready` is high.
    from: Wire<In, Beat>,
    /// The stage takes a beat at this edge. It does not depend on `from`.
    from_ready: Bit<Out>,
    /// The beat that the stage offers. It stays until it is taken.
    to: Wire<Out, Beat>,
    /// The next stage takes that beat at this edge.
    to_ready: Bit<In>,
    /// All of the wide beat but its bytes.
    common: Reg<Beat>,
    /// The piece that comes next.
    lane: Reg,
    /// By piece.
    data: Vec<Reg>,
    keep: Vec<Reg>,
    user: Vec<Reg>,
    all_user: Vec<Wire<Local>>,
    all_data: Vec<Wire<Local>>,
    all_keep: Vec<Wire<Local>>,
    takes: Bit<Local>,
    last_lane: Const,
}

impl Widener {
    pub(crate) fn new(shape: BeatShape, ratio: usize) -> Self {
        let (narrow, of_bytes) =
            (Beat::shape(shape), |bytes| Beat::shape(BeatShape { bytes, ..shape }));
        let own_user = Word::zero(shape.lane_bytes.map_or(0, |_| narrow.user.bits()));
        Self {
            about: About::of::<Self>(format!(
                "widen_{}_to_{}",
                8 * shape.bytes,
                8 * shape.bytes * ratio
            )),
            clock: Wire::default(),
            from: Wire::like(&narrow),
            from_ready: Bit::default(),
            to: Wire::like(&of_bytes(shape.bytes * ratio)),
            to_ready: Bit::default(),
            common: Reg::qualified(&of_bytes(0)),
            lane: Reg::new(index_bits(ratio)),
            data: many(ratio, || Reg::data(&narrow.data)),
            keep: many(ratio, || Reg::data(&narrow.keep)),
            all_data: many(ratio, || Wire::like(&narrow.data)),
            all_keep: many(ratio, || Wire::like(&narrow.keep)),
            takes: Bit::default(),
            user: many(ratio, || Reg::data(&own_user)),
            all_user: many(ratio, || Wire::like(&own_user)),
            last_lane: Const::new(ratio - 1),
        }
    }
}

impl Logic for Widener {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, common, lane);
        self.from_ready.next = self.to_ready.val() || !self.common.q.val().valid;
        self.takes.next = self.from.val().valid && self.from_ready.val();
        if self.to_ready.val() {
            self.common.d.next.valid = false;
        }
        if self.takes.val() {
            self.common.d.next.last = self.from.val().last;
            self.common.d.next.user =
                (self.common.q.val().user | self.from.val().user).get_bits::<FIT>(0);
            self.common.d.next.error = self.common.q.val().error | self.from.val().error;
            if !self.lane.q.val().any() {
                self.common.d.next.user = self.from.val().user.get_bits::<FIT>(0);
                self.common.d.next.error = self.from.val().error;
                self.common.d.next.peer = self.from.val().peer;
                self.common.d.next.ordered = self.from.val().ordered;
            }
            self.lane.d.next = self.lane.q.val() + 1;
            if self.from.val().last || self.lane.q.val() == self.last_lane.val() {
                self.lane.d.next = 0.into();
                self.common.d.next.valid = true;
            }
        }
        for k in 0..self.data.len() {
            dff_setup!(self, clock, data[k], keep[k], user[k]);
            if self.takes.val() && self.lane.q.val() == k {
                self.data[k].d.next = self.from.val().data;
                self.keep[k].d.next = self.from.val().keep;
                self.user[k].d.next = self.from.val().user.get_bits::<FIT>(0);
            } else if self.takes.val() && !self.lane.q.val().any() {
                self.data[k].d.next = 0.into();
                self.keep[k].d.next = 0.into();
                self.user[k].d.next = 0.into();
            }
            self.all_data[k].next = self.data[k].q.val();
            self.all_keep[k].next = self.keep[k].q.val();
            self.all_user[k].next = self.user[k].q.val();
        }
        self.to.next.valid = self.common.q.val().valid;
        self.to.next.last = self.common.q.val().last;
        self.to.next.ordered = self.common.q.val().ordered;
        self.to.next.error = self.common.q.val().error;
        self.to.next.peer = self.common.q.val().peer;
        self.to.next.user = self.common.q.val().user | self.all_user.val();
        self.to.next.keep = self.all_keep.val();
        self.to.next.data = self.all_data.val();
    }
}
