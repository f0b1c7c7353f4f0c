use super::Beat;
use crate::rtl::prelude::*;
use flitsmith_formats::BeatShape;

/// Cuts wide beats into narrow ones, the lowest bytes first. A frame ends with the last piece that
/// has a byte kept, or user bits of its own. Each piece repeats the error bit, and any user bits
/// that the beat has in all.
///
/// The first piece is on offer a cycle after the beat is taken. It has a register for one wide
/// beat.
#[derive(LogicBlock, Documented)]
pub(crate) struct Narrower {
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
    /// Its bytes move down as pieces leave.
    held: Reg<Beat>,
    piece: Reg,
    later_keep: Wire<Local>,
    later_user: Wire<Local>,
    piece_user_bits: Const,
    has_lanes: Const<bool>,
    ends_frame: Bit<Local>,
    last_piece: Const,
    piece_bytes: Const,
    piece_bits: Const,
}

impl Narrower {
    pub(crate) fn new(shape: BeatShape, ratio: usize) -> Self {
        let (wide, bytes) = (Beat::shape(shape), shape.bytes / ratio);
        Self {
            about: About::of::<Self>(format!("narrow_{}_to_{}", 8 * shape.bytes, 8 * bytes)),
            clock: Wire::default(),
            from: Wire::like(&wide),
            from_ready: Bit::default(),
            to: Wire::like(&Beat::shape(BeatShape { bytes, ..shape })),
            to_ready: Bit::default(),
            held: Reg::qualified(&wide),
            piece: Reg::data(&Word::zero(index_bits(ratio))),
            later_keep: Wire::like(&wide.keep),
            ends_frame: Bit::default(),
            later_user: Wire::like(&wide.user),
            piece_user_bits: Const::new(wide.user.bits() / ratio),
            has_lanes: Const::new(shape.lane_bytes.is_some()),
            last_piece: Const::new(ratio - 1),
            piece_bytes: Const::new(bytes),
            piece_bits: Const::new(8 * bytes),
        }
    }
}

impl Logic for Narrower {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, held, piece);
        self.later_keep.next = self.held.q.val().keep >> self.piece_bytes.val();
        self.ends_frame.next = self.held.q.val().last && !self.later_keep.val().any();
        self.later_user.next = self.held.q.val().user;
        if self.has_lanes.val() {
            self.later_user.next = self.held.q.val().user >> self.piece_user_bits.val();
            if self.later_user.val().any() {
                self.ends_frame.next = false;
            }
        }
        self.from_ready.next = !self.held.q.val().valid
            || (self.to_ready.val()
                && (self.ends_frame.val() || self.piece.q.val() == self.last_piece.val()));
        if self.from_ready.val() {
            self.held.d.next = self.from.val();
            self.piece.d.next = 0.into();
        } else if self.to_ready.val() {
            self.held.d.next.keep = self.later_keep.val();
            self.held.d.next.user = self.later_user.val();
            self.held.d.next.data = self.held.q.val().data >> self.piece_bits.val();
            self.piece.d.next = self.piece.q.val() + 1;
        }
        self.to.next.valid = self.held.q.val().valid;
        self.to.next.last = self.ends_frame.val();
        self.to.next.ordered = self.held.q.val().ordered;
        self.to.next.error = self.held.q.val().error;
        self.to.next.peer = self.held.q.val().peer;
        self.to.next.user = self.held.q.val().user.get_bits::<FIT>(0);
        self.to.next.keep = self.held.q.val().keep.get_bits::<FIT>(0);
        self.to.next.data = self.held.q.val().data.get_bits::<FIT>(0);
    }
}
