use crate::rtl::prelude::*;

/// A pipeline of registers, which unpacks what enters it. Its name gives its latency in cycles, and it
/// has that many registers for each bit.
///
/// With a valid bit, reset clears only that.
#[derive(LogicBlock, Documented)]
pub(crate) struct Delay<T: Value> {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// What leaves the pipeline.
    pub(crate) leaving: Wire<Out, T>,
    /// What enters it, packed.
    pub(crate) entering: Wire<In>,
    stage: Vec<Reg<T>>,
    tap: Vec<Wire<Local, T>>,
    cycles: Const,
}

impl<T: Value> Delay<T> {
    pub(crate) fn new(name: &str, shape: &T, cycles: usize) -> Self {
        Self {
            about: About::of::<Self>(format!("{name}_delay_{cycles}")).inline_if(cycles == 0),
            clock: Wire::default(),
            leaving: Wire::like(shape),
            entering: Wire::new(shape.bits()),
            stage: many(cycles, || Reg::reset_to(shape)),
            tap: many(cycles + 1, || Wire::like(shape)),
            cycles: Const::new(cycles),
        }
    }

    /// For a record whose first field says whether the others mean anything.
    pub(crate) fn of_flagged(name: &str, shape: &T, cycles: usize) -> Self {
        let plain = Self::new(name, shape, cycles);
        let (about, stage) =
            (plain.about.with("a valid bit", true), many(cycles, || Reg::qualified(shape)));
        Self { about, stage, ..plain }
    }
}

impl<T: Value> Logic for Delay<T> {
    #[hdl_gen]
    fn update(&mut self) {
        self.tap[0].next = bits_as(self.entering.val(), &self.leaving);
        for k in 0..self.stage.len() {
            clock!(self, clock, stage[k]);
            self.stage[k].d.next = self.tap[k].val();
            self.tap[k + 1].next = self.stage[k].q.val();
        }
        self.leaving.next = self.tap[self.cycles.val().index()].val();
    }
}
