use crate::rtl::prelude::*;

const ABOUT: &str = "Chooses an option by its number. Each sixteen options of a bit fill one ECP5 \
    tile and take no wiring between its LUTs, which Yosys does not find by itself.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct MuxTree {
    about: About,
    pub(crate) select: Wire<In>,
    pub(crate) option: Vec<Wire<In>>,
    pub(crate) chosen: Wire<Out>,
    mux: Vec<Ecp5Mux>,
    /// The options, then what each multiplexer gives.
    node: Vec<Wire<Local>>,
    /// By multiplexer: its two nodes, and its bit of `select`.
    low: Vec<Const>,
    high: Vec<Const>,
    level: Vec<Const>,
    options: Const,
}

impl MuxTree {
    pub(crate) fn new(options: usize, width: usize) -> Self {
        let mut tree = Self {
            about: About::new(format!("mux_tree_{options}x{width}"), ABOUT),
            select: Wire::new(index_bits(options)),
            option: many(options, || Wire::new(width)),
            chosen: Wire::new(width),
            mux: Vec::new(),
            node: many(2 * options - 1, || Wire::new(width)),
            low: Vec::new(),
            high: Vec::new(),
            level: Vec::new(),
            options: Const::new(options),
        };
        tree.grow(0, options, width);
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
        self.option.len() + self.mux.len() - 1
    }
}

impl Logic for MuxTree {
    #[hdl_gen]
    fn update(&mut self) {
        for i in 0..self.option.len() {
            self.node[i].next = self.option[i].val();
        }
        self.chosen.next = self.option[0].val();
        for k in 0..self.mux.len() {
            self.mux[k].select.next = self.select.val().get_bit(self.level[k].val().index());
            self.mux[k].low.next = self.node[self.low[k].val().index()].val();
            self.mux[k].high.next = self.node[self.high[k].val().index()].val();
            self.node[k + self.options.val().index()].next = self.mux[k].chosen.val();
            self.chosen.next = self.mux[k].chosen.val();
        }
    }
}
