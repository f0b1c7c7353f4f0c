use crate::FabricParams;
use crate::rtl::prelude::*;

const ABOUT: &str = "The beats of a test frame. All follow from its source, its destination and \
a stamp, which is the time at which it began, so a checker keeps no record of what was sent. \
Combinational.";

pub(super) fn stamp_bits(fabric: &FabricParams) -> usize {
    fabric.data_bits.min(16)
}

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Pattern {
    about: About,
    /// The stamp in a first beat, and `following` in each after it.
    pub(super) state: Wire<In>,
    pub(super) src: Wire<In>,
    pub(super) dest: Wire<In>,
    pub(super) data: Wire<Out>,
    pub(super) keep: Wire<Out>,
    pub(super) following: Wire<Out>,
    /// What turns the lowest bits of the data back into the state.
    pub(super) key: Wire<Out>,
    lane: Vec<Wire<Local>>,
    top: Const,
    _width: usize,
}

impl Pattern {
    pub(super) fn new(fabric: &FabricParams) -> Self {
        let width = stamp_bits(fabric);
        Self {
            about: About::new("test_pattern", ABOUT),
            state: Wire::new(width),
            src: Wire::new(fabric.id_bits()),
            dest: Wire::new(fabric.id_bits()),
            data: Wire::new(fabric.data_bits),
            keep: Wire::new(fabric.keep_bits()),
            following: Wire::new(width),
            key: Wire::new(width),
            lane: many(fabric.data_bits.div_ceil(width), || Wire::new(width)),
            top: Const::new(width - 1),
            _width: width,
        }
    }
}

impl Logic for Pattern {
    #[hdl_gen]
    fn update(&mut self) {
        self.key.next =
            (bits(self.src.val(), self._width) << 5) ^ bits(self.dest.val(), self._width);
        for k in 0..self.lane.len() {
            self.lane[k].next = self.state.val() ^ self.key.val() ^ (self.state.val() >> k);
        }
        self.lane[0].next = self.state.val() ^ self.key.val();
        self.data.next = self.lane.val().get_bits::<FIT>(0);
        self.keep.next = self.lane.val().get_bits::<FIT>(2);
        self.following.next = !((self.state.val() << 1) | (self.state.val() >> self.top.val()));
    }
}
