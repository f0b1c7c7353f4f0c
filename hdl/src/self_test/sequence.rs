use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;

pub(super) const SEQUENCE_BITS: usize = 3;
const MOST_FLOWS: usize = 16;

/// The next sequence number of each flow at one endpoint. A flow's index is the XOR of its two
/// ends, and only the first 16 have numbers. A lost frame makes one jump in them, and a frame that
/// is overtaken makes two in a row.
///
/// A number moves on in the next cycle. It has a counter for each flow.
#[derive(LogicBlock, Documented)]
pub(super) struct Sequences {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// Forgets the jumps so far.
    pub(super) clear: Bit<In>,
    /// The index of a flow.
    pub(super) flow: Wire<In>,
    /// The number that its next frame should have.
    pub(super) expected: Wire<Out>,
    /// A frame of that flow passes.
    pub(super) counts: Bit<In>,
    /// That frame's number.
    pub(super) seen: Wire<In>,
    /// A cycle later: that was the flow's second jump in a row.
    pub(super) misordered: Bit<Out>,
    following: Vec<Reg>,
    has_jumped: Vec<Reg<bool>>,
    jumps: Bit<Local>,
    twice: Reg<bool>,
}

impl Sequences {
    /// Only one that `checks` looks for jumps.
    pub(super) fn new(fabric: &FabricParams, checks: bool) -> Self {
        let flows = (1 << fabric.id_bits()).min(MOST_FLOWS);
        Self {
            about: About::of::<Self>(if checks { "sequence_checker" } else { "sequence_counter" }),
            clock: Wire::default(),
            flow: Wire::new(fabric.id_bits()),
            expected: Wire::new(SEQUENCE_BITS),
            counts: Bit::default(),
            clear: Bit::default(),
            seen: Wire::new(SEQUENCE_BITS),
            misordered: Bit::default(),
            following: many(flows, || Reg::new(SEQUENCE_BITS)),
            has_jumped: many(if checks { flows } else { 0 }, Reg::default),
            jumps: Bit::default(),
            twice: Reg::default(),
        }
    }
}

impl Logic for Sequences {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, twice);
        self.expected.next = 0.into();
        for f in 0..self.following.len() {
            dff_setup!(self, clock, following[f]);
            if self.flow.val() == f {
                self.expected.next = self.following[f].q.val();
                if self.counts.val() {
                    self.following[f].d.next = self.seen.val() + 1;
                }
            }
        }
        self.jumps.next = self.seen.val() != self.expected.val();
        self.twice.d.next = false;
        for f in 0..self.has_jumped.len() {
            dff_setup!(self, clock, has_jumped[f]);
            if self.flow.val() == f && self.counts.val() && !self.clear.val() {
                self.has_jumped[f].d.next = self.jumps.val();
                self.twice.d.next = self.jumps.val() && self.has_jumped[f].q.val();
            }
            if self.clear.val() {
                self.has_jumped[f].d.next = false;
            }
        }
        self.misordered.next = self.twice.q.val();
    }
}
