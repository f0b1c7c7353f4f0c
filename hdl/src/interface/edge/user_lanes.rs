//! Between a beat with one `tuser` and a beat with one for each lane.

use super::Beat;
use crate::rtl::prelude::*;
use flitsmith_formats::{BeatShape, Stage};

/// Gives each lane of a beat the beat's user bits, so that they stay with their bytes when beats
/// are joined and cut. The null lanes at a frame's end get none.
///
/// It is combinational, and grows with the lanes times the user bits.
#[derive(LogicBlock, Documented)]
pub(crate) struct UserSpreader {
    about: About,
    /// The beat that is offered. It is taken at an edge at which `from_ready` is high.
    from: Wire<In, Beat>,
    /// The stage takes a beat at this edge. It does not depend on `from`.
    from_ready: Bit<Out>,
    /// The beat that the stage offers. It stays until it is taken.
    to: Wire<Out, Beat>,
    /// The next stage takes that beat at this edge.
    to_ready: Bit<In>,
    lane: Vec<Wire<Local>>,
    first_byte: Vec<Const>,
}

impl UserSpreader {
    pub(crate) fn new(shape: BeatShape, lane_bytes: usize) -> Self {
        let spread = Stage::Spread(lane_bytes).after(shape);
        Self {
            about: About::of::<Self>(format!("spread_user_{}", spread.lanes())),
            from: Wire::like(&Beat::shape(shape)),
            from_ready: Bit::default(),
            to: Wire::like(&Beat::shape(spread)),
            to_ready: Bit::default(),
            lane: many(spread.lanes(), || Wire::new(shape.user)),
            first_byte: (0..shape.bytes).step_by(lane_bytes).map(Const::new).collect(),
        }
    }
}

impl Logic for UserSpreader {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.lane.len() {
            self.lane[k].next = self.from.val().user;
            if self.from.val().last && !(self.from.val().keep >> self.first_byte[k].val()).any() {
                self.lane[k].next = 0.into();
            }
        }
        self.lane[0].next = self.from.val().user;
        self.from_ready.next = self.to_ready.val();
        self.to.next.valid = self.from.val().valid;
        self.to.next.last = self.from.val().last;
        self.to.next.ordered = self.from.val().ordered;
        self.to.next.error = self.from.val().error;
        self.to.next.peer = self.from.val().peer;
        self.to.next.user = self.lane.val();
        self.to.next.keep = self.from.val().keep;
        self.to.next.data = self.from.val().data;
    }
}

/// Gives a beat the OR of the user bits of its lanes.
///
/// It is combinational, and grows with the lanes times the user bits.
#[derive(LogicBlock, Documented)]
pub(crate) struct UserMerger {
    about: About,
    /// The beat that is offered. It is taken at an edge at which `from_ready` is high.
    from: Wire<In, Beat>,
    /// The stage takes a beat at this edge. It does not depend on `from`.
    from_ready: Bit<Out>,
    /// The beat that the stage offers. It stays until it is taken.
    to: Wire<Out, Beat>,
    /// The next stage takes that beat at this edge.
    to_ready: Bit<In>,
    merged: Vec<Bit<Local>>,
    /// By user bit: its place in every lane.
    places: Vec<Const>,
}

impl UserMerger {
    pub(crate) fn new(shape: BeatShape) -> Self {
        let all = 0..shape.user * shape.lanes();
        let places = |bit| Word::concat(all.clone().map(|at| (at % shape.user == bit).into()));
        Self {
            about: About::of::<Self>(format!("merge_user_{}", shape.lanes())),
            from: Wire::like(&Beat::shape(shape)),
            from_ready: Bit::default(),
            to: Wire::like(&Beat::shape(Stage::Merge.after(shape))),
            to_ready: Bit::default(),
            merged: many(shape.user, Bit::default),
            places: (0..shape.user).map(places).map(Const::new).collect(),
        }
    }
}

impl Logic for UserMerger {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.merged.len() {
            self.merged[k].next = (self.from.val().user & self.places[k].val()).any();
        }
        self.from_ready.next = self.to_ready.val();
        self.to.next.valid = self.from.val().valid;
        self.to.next.last = self.from.val().last;
        self.to.next.ordered = self.from.val().ordered;
        self.to.next.error = self.from.val().error;
        self.to.next.peer = self.from.val().peer;
        self.to.next.user = self.merged.val();
        self.to.next.keep = self.from.val().keep;
        self.to.next.data = self.from.val().data;
    }
}
