use crate::parts::Parities;
use crate::rtl::prelude::*;
use flitsmith_formats::{Crc, FabricParams};

record! {
    /// What the check covers.
    Covered {
        /// The beat's `tdata`.
        data: Word,
        /// Its `tkeep`.
        keep: Word,
        /// Its `tuser`.
        user: Word,
        /// It ends its frame.
        last: bool,
        /// The number of the destination.
        dest: Word,
        /// The number of the source.
        src: Word,
        /// The CRC of the beat before it.
        earlier: Word,
    }
}

/// The end-to-end CRC of a frame so far. It covers both endpoints' numbers, so a frame that reaches
/// the wrong one fails too.
///
/// The CRC of a beat is ready in its cycle. The cost grows with the width.
#[derive(LogicBlock, Documented)]
pub(super) struct FrameCrc {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The beat that the other inputs describe moves on at this edge.
    pub(super) passes: Bit<In>,
    /// Its `tdata`.
    pub(super) data: Wire<In>,
    /// Its `tkeep`.
    pub(super) keep: Wire<In>,
    /// Its `tuser`.
    pub(super) user: Wire<In>,
    /// It ends its frame.
    pub(super) last: Bit<In>,
    /// The number of its destination.
    pub(super) dest: Wire<In>,
    /// The number of its source.
    pub(super) src: Wire<In>,
    /// The CRC up to and with that beat.
    pub(super) check: Wire<Out>,
    earlier: Reg,
    covered: Wire<Local, Covered>,
    crc: Parities,
}

impl FrameCrc {
    pub(super) fn new(fabric: &FabricParams, crc: Crc) -> Self {
        let widths = [
            fabric.router.data_bits,
            fabric.keep_bits(),
            fabric.flit_user_bits(),
            fabric.id_bits(),
            crc.bits,
        ];
        let [data, keep, user, id, earlier] = widths.map(Word::zero);
        let covered = Covered { data, keep, user, last: false, dest: id.clone(), src: id, earlier };
        Self {
            about: About::of::<Self>("frame_crc"),
            clock: Wire::default(),
            passes: Bit::default(),
            data: Wire::new(fabric.router.data_bits),
            keep: Wire::new(fabric.keep_bits()),
            user: Wire::new(fabric.flit_user_bits()),
            last: Bit::default(),
            dest: Wire::new(fabric.id_bits()),
            src: Wire::new(fabric.id_bits()),
            check: Wire::new(crc.bits),
            earlier: Reg::new(crc.bits),
            crc: Parities::crc(crc, covered.bits()),
            covered: Wire::like(&covered),
        }
    }
}

impl Logic for FrameCrc {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, earlier);
        self.covered.next.data = self.data.val();
        self.covered.next.keep = self.keep.val();
        self.covered.next.user = self.user.val();
        self.covered.next.last = self.last.val();
        self.covered.next.dest = self.dest.val();
        self.covered.next.src = self.src.val();
        self.covered.next.earlier = self.earlier.q.val();
        self.crc.word.next = self.covered.val().into();
        self.check.next = self.crc.check.val();
        if self.passes.val() {
            self.earlier.d.next = self.check.val();
            if self.last.val() {
                self.earlier.d.next = 0.into();
            }
        }
    }
}
