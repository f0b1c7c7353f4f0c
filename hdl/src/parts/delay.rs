use crate::rtl::prelude::*;

const ABOUT: &str = "Unpacks what arrives on a link, and adds any pipeline stages. Reset clears \
    only the valid bits of a record.";

/// See [`ABOUT`]. A record's first field is its valid bit.
#[derive(LogicBlock)]
pub(crate) struct Delay<T: Value> {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) near: Wire<Out, T>,
    /// Packed.
    pub(crate) far: Wire<In>,
    stage: Vec<Reg<T>>,
    tap: Vec<Wire<Local, T>>,
    cycles: Const,
}

impl<T: Value> Delay<T> {
    pub(crate) fn new(name: &str, shape: &T, cycles: usize) -> Self {
        let is_record = !shape.fields().is_empty();
        Self {
            about: About::new(format!("{name}_delay_{cycles}"), ABOUT),
            clock: Wire::default(),
            near: Wire::like(shape),
            far: Wire::new(shape.bits()),
            stage: many(cycles, || {
                if is_record { Reg::qualified(shape) } else { Reg::reset_to(shape) }
            }),
            tap: many(cycles + 1, || Wire::like(shape)),
            cycles: Const::new(cycles),
        }
    }
}

impl<T: Value> Logic for Delay<T> {
    #[hdl_gen]
    fn update(&mut self) {
        self.tap[0].next = bits_as(self.far.val(), &self.near);
        for k in 0..self.stage.len() {
            clock!(self, clock, stage[k]);
            self.stage[k].d.next = self.tap[k].val();
            self.tap[k + 1].next = self.stage[k].q.val();
        }
        self.near.next = self.tap[self.cycles.val().index()].val();
    }
}
