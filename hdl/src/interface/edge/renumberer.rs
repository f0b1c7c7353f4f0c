use super::Beat;
use crate::rtl::prelude::*;
use flitsmith_formats::{BeatShape, Renumbering};

/// Turns the number that a user knows an endpoint by into its place in the network, or back. Any other
/// number becomes one that no endpoint has.
///
/// It is combinational. The cost grows with the endpoints.
#[derive(LogicBlock, Documented)]
pub(crate) struct Renumberer {
    about: About,
    /// The beat that is offered. It is taken at an edge at which `from_ready` is high.
    from: Wire<In, Beat>,
    /// The stage takes a beat at this edge. It does not depend on `from`.
    from_ready: Bit<Out>,
    /// The beat that the stage offers. It stays until it is taken.
    to: Wire<Out, Beat>,
    /// The next stage takes that beat at this edge.
    to_ready: Bit<In>,
    given: Vec<Const>,
    meant: Vec<Const>,
    nobody: Const,
}

impl Renumberer {
    pub(crate) fn new(shape: BeatShape, numbers: &Renumbering) -> Self {
        Self {
            about: About::of::<Self>("renumber"),
            from: Wire::like(&Beat::shape(shape)),
            from_ready: Bit::default(),
            to: Wire::like(&Beat::shape(BeatShape { peer: numbers.bits, ..shape })),
            to_ready: Bit::default(),
            given: numbers.pairs.iter().map(|pair| Const::new(pair[0])).collect(),
            meant: numbers.pairs.iter().map(|pair| Const::new(pair[1])).collect(),
            nobody: Const::new(!Word::zero(numbers.bits)),
        }
    }
}

impl Logic for Renumberer {
    #[hdl_gen]
    fn update(&mut self) {
        self.from_ready.next = self.to_ready.val();
        self.to.next.valid = self.from.val().valid;
        self.to.next.last = self.from.val().last;
        self.to.next.ordered = self.from.val().ordered;
        self.to.next.error = self.from.val().error;
        self.to.next.user = self.from.val().user;
        self.to.next.keep = self.from.val().keep;
        self.to.next.data = self.from.val().data;
        self.to.next.peer = self.nobody.val();
        for k in 0..self.given.len() {
            if self.from.val().peer == self.given[k].val() {
                self.to.next.peer = self.meant[k].val();
            }
        }
    }
}
