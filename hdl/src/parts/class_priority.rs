use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;
use std::collections::BTreeSet;

/// Keeps the requests of the message classes that go first: those of the lowest priority that has any.
///
/// With turns, the class whose turn it is goes before those.
///
/// It is combinational, and grows with the classes times the requesters.
#[derive(LogicBlock, Documented)]
pub(crate) struct ClassPriority {
    about: About,
    /// A bit for each requester that asks.
    pub(crate) request: Wire<In>,
    /// A bit for each requester that is in this class.
    pub(crate) of_class: Vec<Wire<In>>,
    /// A bit for the message class that goes first in this cycle, if one does.
    pub(crate) turn: Wire<In>,
    /// The requests that remain.
    pub(crate) kept: Wire<Out>,
    /// For each priority but the last, and each class: the requesters of that priority among the classes before.
    gathered: Vec<Vec<Wire<Local>>>,
    /// For each of those priorities, a bit for each class that has it.
    members: Vec<Const>,
    /// The choice among the priorities from each one on.
    from: Vec<Wire<Local>>,
    priorities: Const,
    classes: Const,
}

impl ClassPriority {
    pub(crate) fn new(fabric: &FabricParams, requesters: usize) -> Self {
        let (router, each) = (&fabric.router, || Wire::new(requesters));
        let mut priorities = BTreeSet::from_iter(router.classes().map(|class| class.priority));
        priorities.pop_last();
        let members = |&priority: &usize| {
            Const::new(Word::concat(router.classes().map(|it| (it.priority == priority).into())))
        };
        Self {
            about: About::of::<Self>(format!("class_priority_{requesters}"))
                .with("turns", router.turn_bits() > 0),
            request: Wire::new(requesters),
            of_class: many(router.message_classes, || Wire::new(requesters)),
            turn: Wire::new(router.turn_bits()),
            kept: Wire::new(requesters),
            gathered: many(priorities.len(), || many(router.message_classes + 1, each)),
            members: priorities.iter().map(members).collect(),
            from: many(priorities.len() + 1, each),
            priorities: Const::new(priorities.len()),
            classes: Const::new(router.message_classes),
        }
    }
}

impl Logic for ClassPriority {
    #[hdl_gen]
    fn update(&mut self) {
        self.from[self.priorities.val().index()].next = self.request.val();
        for p in 0..self.members.len() {
            self.gathered[p][0].next = 0.into();
            for c in 0..self.of_class.len() {
                self.gathered[p][c + 1].next = self.gathered[p][c].val();
                if self.members[p].val().get_bit(c) {
                    self.gathered[p][c + 1].next =
                        self.gathered[p][c].val() | self.of_class[c].val();
                }
            }
            self.from[p].next = self.from[p + 1].val();
            if (self.request.val() & self.gathered[p][self.classes.val().index()].val()).any() {
                self.from[p].next =
                    self.request.val() & self.gathered[p][self.classes.val().index()].val();
            }
        }
        self.kept.next = self.from[0].val();
        for c in 0..self.of_class.len() {
            if self.turn.val().get_bit(c) && (self.request.val() & self.of_class[c].val()).any() {
                self.kept.next = self.request.val() & self.of_class[c].val();
            }
        }
    }
}
