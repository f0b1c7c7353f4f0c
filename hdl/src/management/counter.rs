use crate::parts::Population;
use crate::rtl::prelude::*;

const ABOUT: &str = "Counts events, any number of them in a cycle, and wraps.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Counter {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    pub(super) events: Wire<In>,
    pub(super) value: Wire<Out>,
    population: Population,
    total: Reg,
}

impl Counter {
    pub(super) fn new(sources: usize, width: usize) -> Self {
        Self {
            about: About::new(format!("counter_{sources}"), ABOUT),
            clock: Wire::default(),
            events: Wire::new(sources),
            value: Wire::new(width),
            population: Population::new(sources),
            total: Reg::new(width),
        }
    }
}

impl Logic for Counter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, total);
        self.population.members.next = self.events.val();
        self.total.d.next = (self.total.q.val() + self.population.count.val()).get_bits::<FIT>(0);
        self.value.next = self.total.q.val();
    }
}
