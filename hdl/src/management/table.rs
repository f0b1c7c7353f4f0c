use crate::rtl::prelude::*;

/// A routing table or a tree in registers, written a word at a time. Reset loads what the fabric
/// was built with.
///
/// A write shows in the next cycle. It has a register for each bit in its name.
#[derive(LogicBlock, Documented)]
pub(super) struct Table {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// What reset loads.
    pub(super) built: Wire<In>,
    /// A word of the router's registers is written.
    pub(super) write: Bit<In>,
    /// Which one.
    pub(super) word: Wire<In>,
    /// Its value.
    pub(super) data: Wire<In>,
    /// The contents.
    pub(super) routes: Wire<Out>,
    stored: Vec<Reg>,
    words: Vec<Wire<Local>>,
    first_word: Const,
}

impl Table {
    /// Of the `width` bits that routing can address, the lowest `used` hold entries.
    pub(super) fn new(
        management: &flitsmith_formats::ManagementParams,
        first_word: usize,
        width: usize,
        used: usize,
    ) -> Self {
        let widths = || (0..used).step_by(32).map(|low| (used - low).min(32));
        Self {
            about: About::of::<Self>(format!("table_{used}"))
                .qualified(format!("from_word_{first_word}")),
            clock: Wire::default(),
            built: Wire::new(width),
            write: Bit::default(),
            word: Wire::new(management.word_bits()),
            data: Wire::new(32),
            routes: Wire::new(width),
            stored: widths().map(|width| Reg::data(&Word::zero(width))).collect(),
            words: widths().map(Wire::new).collect(),
            first_word: Const::new(first_word),
        }
    }
}

impl Logic for Table {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.stored.len() {
            dff_setup!(self, clock, stored[k]);
            if self.clock.val().rst {
                self.stored[k].d.next = self.built.val().get_bits::<FIT>(32 * k);
            } else if self.write.val() && self.word.val() == self.first_word.val() + k {
                self.stored[k].d.next = self.data.val().get_bits::<FIT>(0);
            }
            self.words[k].next = self.stored[k].q.val();
        }
        self.routes.next = self.words.val();
    }
}
