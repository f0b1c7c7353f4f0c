use crate::FabricParams;
use crate::rtl::prelude::*;

const ABOUT: &str = "Keeps the requests of one message class: the lowest that has any, or with \
    weights the one whose turn it is. If that has none, all are kept. Combinational.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Precedence {
    about: About,
    pub(crate) request: Wire<In>,
    /// By class: its requesters.
    pub(crate) of_class: Vec<Wire<In>>,
    /// One-hot; absent without weights.
    pub(crate) turn: Wire<In>,
    pub(crate) kept: Wire<Out>,
    /// The choice among the classes from each one on.
    from: Vec<Wire<Local>>,
    classes: Const,
    is_strict: Const<bool>,
}

impl Precedence {
    pub(crate) fn new(fabric: &FabricParams, requesters: usize) -> Self {
        let each = || Wire::new(requesters);
        Self {
            about: About::new(format!("precedence_{requesters}"), ABOUT),
            request: each(),
            of_class: many(fabric.message_classes, each),
            turn: Wire::new(fabric.class_weights.len()),
            kept: Wire::new(requesters),
            from: many(fabric.message_classes + 1, || Wire::new(requesters)),
            classes: Const::new(fabric.message_classes),
            is_strict: Const::new(fabric.class_weights.is_empty()),
        }
    }
}

impl Logic for Precedence {
    #[hdl_gen]
    fn update(&mut self) {
        self.from[self.classes.val().index()].next = self.request.val();
        for c in 0..self.of_class.len() {
            self.from[c].next = self.from[c + 1].val();
            if (self.request.val() & self.of_class[c].val()).any()
                && (self.is_strict.val() || self.turn.val().get_bit(c))
            {
                self.from[c].next = self.request.val() & self.of_class[c].val();
            }
        }
        self.kept.next = self.from[0].val();
    }
}
