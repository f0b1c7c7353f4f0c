use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;

pub(super) fn stamp_bits(fabric: &FabricParams) -> usize {
    fabric.router.data_bits.min(16)
}

/// The beats of a test frame. All follow from its source, its destination and a stamp, which is the
/// time at which it began, so a checker keeps no record of what was sent.
///
/// It is combinational, and grows with the width.
#[derive(LogicBlock, Documented)]
pub(super) struct Pattern {
    about: About,
    /// The stamp in a first beat, and `following` in each after it.
    pub(super) state: Wire<In>,
    /// The number of the source.
    pub(super) src: Wire<In>,
    /// The number of the destination.
    pub(super) dest: Wire<In>,
    /// The beat's `tdata`.
    pub(super) data: Wire<Out>,
    /// The beat's `tkeep`.
    pub(super) keep: Wire<Out>,
    /// The state of the next beat.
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
            about: About::of::<Self>("test_pattern"),
            state: Wire::new(width),
            src: Wire::new(fabric.id_bits()),
            dest: Wire::new(fabric.id_bits()),
            data: Wire::new(fabric.router.data_bits),
            keep: Wire::new(fabric.keep_bits()),
            following: Wire::new(width),
            key: Wire::new(width),
            lane: many(fabric.router.data_bits.div_ceil(width), || Wire::new(width)),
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
