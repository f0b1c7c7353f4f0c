use crate::parts::CreditCounter;
use crate::rtl::prelude::*;
use flitsmith_formats::{Credit, Slots};

/// The credits of one output. Each VC has slots of its own, and spends those first. A pooled buffer
/// also has slots that any VC may take. A credit refills its VC's own slots first, so a frame that
/// is under way always has one coming.
///
/// A change shows in the next cycle. It has a counter for each VC.
#[derive(LogicBlock, Documented)]
pub(crate) struct Credits {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// One-hot: the VC that sends a flit, which must be `available`.
    pub(crate) spent: Vec<Bit<In>>,
    /// A credit that comes back.
    pub(crate) returned: Wire<In, Credit>,
    /// A bit for each VC, in place of `returned`, where several can come at once.
    pub(crate) freed: Wire<In>,
    comes: Vec<Bit<Local>>,
    /// By VC: it has a credit.
    pub(crate) available: Vec<Bit<Out>>,
    /// By VC: it has at least two.
    pub(crate) several: Vec<Bit<Out>>,
    /// No credit is out.
    pub(crate) settled: Bit<Out>,
    full: Vec<Bit<Local>>,
    own: Vec<CreditCounter>,
    shared: Optional<CreditCounter>,
    borrows: Vec<Bit<Local>>,
    overflows: Vec<Bit<Local>>,
    has_freed: Const<bool>,
}

impl Credits {
    pub(crate) fn new(Slots { vcs, own, shared }: Slots, has_freed: bool) -> Self {
        let each = || many(vcs, Bit::default);
        Self {
            about: About::of::<Self>(
                format!("credits_{vcs}x{own}_and_{shared}").replace("_and_0", ""),
            )
            .inline(),
            clock: Wire::default(),
            spent: many(vcs, Bit::default),
            returned: Wire::like(&Credit::shape(vcs)),
            available: many(vcs, Bit::default),
            several: many(vcs, Bit::default),
            own: many(vcs, || CreditCounter::new(own)),
            shared: optional(shared > 0, || CreditCounter::new(shared)),
            settled: Bit::default(),
            full: each(),
            comes: each(),
            freed: Wire::new(if has_freed { vcs } else { 0 }),
            has_freed: Const::new(has_freed),
            borrows: each(),
            overflows: each(),
        }
    }
}

impl Logic for Credits {
    #[hdl_gen]
    fn update(&mut self) {
        for v in 0..self.own.len() {
            clock!(self, clock, own[v]);
            self.own[v].spent.next = self.spent[v].val();
            self.comes[v].next = self.returned.val().valid && self.returned.val().vc == v;
            if self.has_freed.val() {
                self.comes[v].next = self.freed.val().get_bit(v);
            }
            self.own[v].returned.next = self.comes[v].val();
            self.available[v].next = self.own[v].available.val();
            self.several[v].next = self.own[v].several.val();
            self.full[v].next = self.own[v].full.val();
            self.borrows[v].next = self.spent[v].val() && !self.own[v].available.val();
            self.overflows[v].next =
                self.comes[v].val() && self.own[v].full.val() && !self.spent[v].val();
            if self.shared.present.val() {
                self.own[v].spent.next = self.spent[v].val() && !self.borrows[v].val();
                if self.overflows[v].val() {
                    self.own[v].returned.next = false;
                }
                self.available[v].next = self.own[v].available.val() || self.shared.available.val();
                self.several[v].next = self.own[v].several.val()
                    || self.shared.several.val()
                    || (self.own[v].available.val() && self.shared.available.val());
            }
        }
        self.settled.next = self.full.val().all();
        if self.shared.present.val() {
            self.settled.next = self.full.val().all() && self.shared.full.val();
            clock!(self, clock, shared);
            self.shared.spent.next = self.borrows.val().any();
            self.shared.returned.next = self.overflows.val().any();
        }
    }
}
