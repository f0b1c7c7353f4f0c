use crate::rtl::prelude::*;

/// Chooses an option by its number. Each sixteen options of a bit fill one ECP5 tile and take no
/// wiring between its LUTs, which Yosys does not find by itself.
///
/// It is combinational, and grows with the options times the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct MuxTree<T: Value> {
    about: About,
    /// The number of the option.
    pub(crate) select: Wire<In>,
    /// One of the options.
    pub(crate) option: Vec<Wire<In, T>>,
    /// The option that is selected.
    pub(crate) chosen: Wire<Out, T>,
    mux: Vec<Ecp5Mux>,
    /// The leaves, then what each multiplexer gives. Leaves beyond the options repeat the last.
    node: Vec<Wire<Local>>,
    /// By multiplexer: its two nodes, and its bit of `select`.
    low: Vec<Const>,
    high: Vec<Const>,
    level: Vec<Const>,
    leaves: Const,
    last_option: Const,
    root: Const,
}

impl<T: Value> MuxTree<T> {
    pub(crate) fn new(shape: &T, options: usize) -> Self {
        let width = shape.bits();
        // Seven options, or thirteen to fifteen, take fewer LUTs as the next power of two.
        let rest = options % (1 << ECP5_MUX_LEVELS);
        let fills_up = rest > 4 && 4 * rest > 3 * rest.next_power_of_two();
        let leaves = options + if fills_up { rest.next_power_of_two() - rest } else { 0 };
        let mut tree = Self {
            about: About::of::<Self>(format!("mux_tree_{options}x{width}")),
            select: Wire::new(index_bits(options)),
            option: many(options, || Wire::like(shape)),
            chosen: Wire::like(shape),
            mux: Vec::new(),
            node: many(2 * leaves - 1, || Wire::new(width)),
            low: Vec::new(),
            high: Vec::new(),
            level: Vec::new(),
            leaves: Const::new(leaves),
            last_option: Const::new(options - 1),
            root: Const::new(2 * leaves - 2),
        };
        tree.grow(0, leaves, width);
        tree
    }

    /// Adds the multiplexers over `count` options from `first` on, and gives the node at their root.
    fn grow(&mut self, first: usize, count: usize, width: usize) -> usize {
        let Some(level) = index_bits(count).checked_sub(1) else { return first };
        let half = 1 << level;
        let (low, high) =
            (self.grow(first, half, width), self.grow(first + half, count - half, width));
        let is_in_tile = count.is_power_of_two() && level < ECP5_MUX_LEVELS;
        self.mux.push(Ecp5Mux::new(if is_in_tile { level } else { 0 }, width));
        self.low.push(Const::new(low));
        self.high.push(Const::new(high));
        self.level.push(Const::new(level));
        self.leaves.val().index() + self.mux.len() - 1
    }
}

impl<T: Value> Logic for MuxTree<T> {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.leaves.val().index() {
            self.node[i].next = self.option[self.last_option.val().index()].val().into();
        }
        for i in 0..self.option.len() {
            self.node[i].next = self.option[i].val().into();
        }
        self.chosen.next = bits_as(self.node[self.root.val().index()].val(), &self.chosen);
        for k in 0..self.mux.len() {
            self.mux[k].select.next = self.select.val().get_bit(self.level[k].val().index());
            self.mux[k].low.next = self.node[self.low[k].val().index()].val();
            self.mux[k].high.next = self.node[self.high[k].val().index()].val();
            self.node[k + self.leaves.val().index()].next = self.mux[k].chosen.val();
        }
    }
}
