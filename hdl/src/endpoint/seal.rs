use crate::parts::Parities;
use crate::rtl::prelude::*;
use crate::{Crc, FabricParams};

const ABOUT: &str = "The end-to-end check of a frame so far. It covers both endpoints' numbers, so \
    a frame that reaches the wrong one fails too. The check of a beat is ready in its cycle.";

record! {
    /// What the check covers.
    Sealed {
        data: Word,
        keep: Word,
        user: Word,
        last: bool,
        dest: Word,
        src: Word,
        earlier: Word,
    }
}

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Seal {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The beat that the rest describe is passing.
    pub(super) passes: Bit<In>,
    pub(super) data: Wire<In>,
    pub(super) keep: Wire<In>,
    pub(super) user: Wire<In>,
    pub(super) last: Bit<In>,
    pub(super) dest: Wire<In>,
    pub(super) src: Wire<In>,
    pub(super) check: Wire<Out>,
    earlier: Reg,
    sealed: Wire<Local, Sealed>,
    crc: Parities,
}

impl Seal {
    pub(super) fn new(fabric: &FabricParams, crc: Crc) -> Self {
        let widths = [
            fabric.data_bits,
            fabric.keep_bits(),
            fabric.flit_user_bits(),
            fabric.id_bits(),
            crc.bits,
        ];
        let [data, keep, user, id, earlier] = widths.map(Word::zero);
        let sealed = Sealed { data, keep, user, last: false, dest: id.clone(), src: id, earlier };
        Self {
            about: About::new("seal", ABOUT),
            clock: Wire::default(),
            passes: Bit::default(),
            data: Wire::new(fabric.data_bits),
            keep: Wire::new(fabric.keep_bits()),
            user: Wire::new(fabric.flit_user_bits()),
            last: Bit::default(),
            dest: Wire::new(fabric.id_bits()),
            src: Wire::new(fabric.id_bits()),
            check: Wire::new(crc.bits),
            earlier: Reg::new(crc.bits),
            crc: Parities::crc(crc, sealed.bits()),
            sealed: Wire::like(&sealed),
        }
    }
}

impl Logic for Seal {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, earlier);
        self.sealed.next.data = self.data.val();
        self.sealed.next.keep = self.keep.val();
        self.sealed.next.user = self.user.val();
        self.sealed.next.last = self.last.val();
        self.sealed.next.dest = self.dest.val();
        self.sealed.next.src = self.src.val();
        self.sealed.next.earlier = self.earlier.q.val();
        self.crc.word.next = self.sealed.val().into();
        self.check.next = self.crc.check.val();
        if self.passes.val() {
            self.earlier.d.next = self.check.val();
            if self.last.val() {
                self.earlier.d.next = 0.into();
            }
        }
    }
}
