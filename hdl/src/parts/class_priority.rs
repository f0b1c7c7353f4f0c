use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;

/// Keeps the requests of the one message class that goes first.
///
/// With strict priority, that is the lowest class that has any.
///
/// With weights, that is the class whose turn it is. If it has none, all requests are kept.
///
/// It is combinational, and grows with the classes times the requesters.
#[derive(LogicBlock, Documented)]
pub(crate) struct ClassPriority {
    about: About,
    /// A bit for each requester that asks.
    pub(crate) request: Wire<In>,
    /// A bit for each requester that is in this class.
    pub(crate) of_class: Vec<Wire<In>>,
    /// One-hot: the message class that goes first in this cycle.
    pub(crate) turn: Wire<In>,
    /// The requests that remain.
    pub(crate) kept: Wire<Out>,
    /// The choice among the classes from each one on.
    from: Vec<Wire<Local>>,
    classes: Const,
    is_strict: Const<bool>,
}

impl ClassPriority {
    pub(crate) fn new(fabric: &FabricParams, requesters: usize) -> Self {
        let each = || Wire::new(requesters);
        Self {
            about: About::of::<Self>(format!("class_priority_{requesters}"))
                .with("strict", fabric.router.class_weights.is_empty())
                .with("weights", !fabric.router.class_weights.is_empty()),
            request: each(),
            of_class: many(fabric.router.message_classes, each),
            turn: Wire::new(fabric.router.class_weights.len()),
            kept: Wire::new(requesters),
            from: many(fabric.router.message_classes + 1, || Wire::new(requesters)),
            classes: Const::new(fabric.router.message_classes),
            is_strict: Const::new(fabric.router.class_weights.is_empty()),
        }
    }
}

impl Logic for ClassPriority {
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
