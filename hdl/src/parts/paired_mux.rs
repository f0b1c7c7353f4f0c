use super::OneHotMux;
use crate::rtl::prelude::*;

/// A multiplexer that takes two LUTs of four inputs for each four options, where a one-hot one takes
/// nearly three. The first LUT gives one of two options, or a constant. The second passes that on, or
/// uses the constant to choose between its own two options.
///
/// It shows the option that was selected a cycle ago, and grows with the options times the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct PairedMux<T: Value> {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// One-hot: the option to pass in the next cycle.
    pub(crate) select: Wire<In>,
    /// A bit for each option that is ever selected. A constant, so that the others cost nothing.
    pub(crate) used: Wire<In>,
    /// One of the options.
    pub(crate) option: Vec<Wire<In, T>>,
    /// Zero if nothing was selected.
    pub(crate) chosen: Wire<Out, T>,
    /// By option, filled up to a multiple of four: it is selected; its value.
    is_selected: Vec<Bit<Local>>,
    value: Vec<Wire<Local>>,
    /// By group of four: the selected option is in its first pair; in its second; is the second of a pair.
    in_first: Vec<Reg<bool>>,
    in_second: Vec<Reg<bool>>,
    is_odd: Vec<Reg<bool>>,
    /// By group: what each of its LUTs gives.
    first: Vec<Wire<Local>>,
    second: Vec<Wire<Local>>,
    merge: OneHotMux<Word>,
    ones: Const,
    every_group: Const,
}

impl<T: Value> PairedMux<T> {
    pub(crate) fn new(shape: &T, options: usize) -> Self {
        let (groups, word) = (options.div_ceil(4), Word::zero(shape.bits()));
        let flags = || many(groups, || Reg::data(&false));
        Self {
            about: About::of::<Self>("paired_mux").inline(),
            clock: Wire::default(),
            select: Wire::new(options),
            used: Wire::new(options),
            option: many(options, || Wire::like(shape)),
            chosen: Wire::like(shape),
            is_selected: many(4 * groups, Bit::default),
            value: many(4 * groups, || Wire::like(&word)),
            in_first: flags(),
            in_second: flags(),
            is_odd: flags(),
            first: many(groups, || Wire::like(&word)),
            second: many(groups, || Wire::like(&word)),
            merge: OneHotMux::new(&word, groups),
            ones: Const::new(!word),
            every_group: Const::new(!Word::zero(groups)),
        }
    }
}

impl<T: Value> Logic for PairedMux<T> {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.value.len() {
            self.is_selected[k].next = false;
            self.value[k].next = 0.into();
        }
        for k in 0..self.option.len() {
            if self.used.val().get_bit(k) {
                self.is_selected[k].next = self.select.val().get_bit(k);
                self.value[k].next = self.option[k].val().into();
            }
        }
        for g in 0..self.first.len() {
            clock!(self, clock, in_first[g], in_second[g], is_odd[g]);
            self.in_first[g].d.next =
                self.is_selected[4 * g].val() || self.is_selected[4 * g + 1].val();
            self.in_second[g].d.next =
                self.is_selected[4 * g + 2].val() || self.is_selected[4 * g + 3].val();
            self.is_odd[g].d.next =
                self.is_selected[4 * g + 1].val() || self.is_selected[4 * g + 3].val();

            self.first[g].next = 0.into();
            if self.in_first[g].q.val() {
                self.first[g].next = self.value[4 * g].val();
                if self.is_odd[g].q.val() {
                    self.first[g].next = self.value[4 * g + 1].val();
                }
            } else if self.is_odd[g].q.val() {
                self.first[g].next = self.ones.val();
            }
            self.second[g].next = self.first[g].val();
            if self.in_second[g].q.val() {
                self.second[g].next = (self.first[g].val() & self.value[4 * g + 3].val())
                    | (!self.first[g].val() & self.value[4 * g + 2].val());
            }
            self.merge.option[g].next = self.second[g].val();
        }
        self.merge.select.next = self.every_group.val();
        self.chosen.next = bits_as(self.merge.chosen.val(), &self.chosen);
    }
}
