use super::bundles::{Bursts, Command};
use super::walker::{Outline, Walker};
use crate::rtl::prelude::*;
use flitsmith_formats::{BusShape, PAGE_BITS};

/// Cuts a burst into INCR bursts of a narrower bus, or into single beats. An exclusive access stays one
/// only if it stays one burst.
///
/// It takes a cycle for each beat of the narrower bus, and has registers for two addresses in a page.
#[derive(LogicBlock, Documented)]
pub(super) struct Runs {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The burst. It stays as it is until `ends`.
    pub(super) whole: Wire<In, Command>,
    /// It may go on.
    pub(super) is_active: Bit<In>,
    /// One of its runs.
    pub(super) run: Wire<Out, Command>,
    /// That run is taken at this edge.
    pub(super) run_ready: Bit<In>,
    /// It is the last.
    pub(super) is_last: Bit<Out>,
    /// It is the last, and is taken at this edge.
    pub(super) ends: Bit<Out>,
    outline: Outline,
    walker: Walker,
    start: Reg,
    is_cut: Reg<bool>,
    /// The run's address in its page, and the page.
    address: Vec<Wire<Local>>,
    is_taken: Bit<Local>,
    kind: Bursts,
    page_bits: Const,
}

impl Runs {
    pub(super) fn new(from: BusShape, to: BusShape) -> Self {
        Self {
            about: About::of::<Self>("burst_runs"),
            clock: Wire::default(),
            whole: Wire::like(&Command::shape(from)),
            is_active: Bit::default(),
            run: Wire::like(&Command::shape(to)),
            run_ready: Bit::default(),
            is_last: Bit::default(),
            ends: Bit::default(),
            outline: Outline::new(from, PAGE_BITS),
            walker: Walker::new(from, to, PAGE_BITS),
            start: Reg::data(&Word::zero(PAGE_BITS)),
            is_cut: Reg::default(),
            address: [PAGE_BITS, to.address_bits - PAGE_BITS].map(Wire::new).into(),
            is_taken: Bit::default(),
            kind: Bursts::new(2),
            page_bits: Const::new(PAGE_BITS),
        }
    }
}

impl Logic for Runs {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, start, is_cut);
        clock!(self, clock, walker);
        self.outline.command.next = self.whole.val();
        self.walker.burst.next = self.outline.burst.val();
        self.walker.steps.next =
            self.is_active.val() && (self.run_ready.val() || !self.walker.ends_run.val());
        self.address[0].next = self.walker.address.val();
        if self.walker.place.val().any() {
            self.address[0].next = self.start.q.val();
        }
        self.address[1].next = self.whole.val().addr.get_bits::<FIT>(self.page_bits.val().index());
        self.start.d.next = self.address[0].val();
        self.is_last.next = self.walker.ends_burst.val();
        self.run.next.valid = self.is_active.val() && self.walker.ends_run.val();
        self.run.next.id = self.whole.val().id;
        self.run.next.addr = self.address.val();
        self.run.next.len = self.walker.place.val();
        self.run.next.size = self.walker.size.val();
        self.run.next.burst = self.kind.incr.val();
        self.run.next.lock = self.whole.val().lock && self.is_last.val() && !self.is_cut.q.val();
        self.run.next.cache = self.whole.val().cache;
        self.run.next.prot = self.whole.val().prot;
        self.is_taken.next = self.run.val().valid && self.run_ready.val();
        self.ends.next = self.is_taken.val() && self.is_last.val();
        if self.is_taken.val() {
            self.is_cut.d.next = !self.is_last.val();
        }
    }
}
