//! A flit on a link, and the credit that answers it.

use crate::header::Header;
use crate::params::FabricParams;
use crate::params::trees::ERA_BITS;
use crate::record::Value;
use crate::word::{Word, index_bits};
use std::ops::Range;

crate::record! {
    /// One beat of a frame, with its header.
    Flit {
        /// There is a flit in this cycle.
        valid: bool,
        /// Its virtual channel.
        vc: Word,
        /// It ends its frame.
        last: bool,
        /// Where it comes from and where it goes.
        header: Header,
        /// The end-to-end CRC of its frame so far.
        check: Word,
        /// The beat's `tuser`.
        user: Word,
        /// The beat's `tkeep`.
        keep: Word,
        /// The beat's `tdata`.
        data: Word,
        /// Zero unless it is a word of the collective engine.
        reduction: Reduction,
        /// Its multicast group, if it is on a VC for those.
        group: Word,
    }
}

crate::record! {
    /// What a flit has for the collective engine.
    Reduction {
        /// The flit is a word of the collective engine, and takes no VC.
        collective: Word,
        /// The bits of that word's tag for which `via` and `dest` have no room.
        tag: Word,
    }
}

crate::record! {
    /// What a word of the collective engine has beside its data. Such a word has no route, so its tag
    /// travels in `via` and `dest`.
    Tag {
        /// The tree of that word.
        tree: Word,
        /// The code of its operation.
        op: Word,
        /// The code of its type.
        datatype: Word,
        /// Its faults and arithmetic flags.
        status: Word,
        /// Tells the words after a restart of the tree from those before.
        era: Word,
    }
}

impl Tag {
    /// The widths of its fields; none without trees.
    pub fn shape(fabric: &FabricParams) -> Self {
        let [tree, op, datatype, status, era] =
            [index_bits(fabric.trees()), 4, 3, fabric.status_bits(), ERA_BITS]
                .map(|width| Word::zero(if fabric.trees() > 0 { width } else { 0 }));
        Self { tree, op, datatype, status, era }
    }
}

impl Flit {
    /// The widths of its fields at a router's port.
    pub fn shape(fabric: &FabricParams) -> Self {
        let header = Header::shape(fabric);
        let rest = Tag::shape(fabric).bits().saturating_sub(header.via.bits() + header.dest.bits());
        let [collective, tag] = [fabric.trees().min(1), rest].map(Word::zero);
        Self {
            valid: false,
            vc: Word::zero(fabric.vc_bits()),
            last: false,
            header,
            check: Word::zero(fabric.check_bits()),
            user: Word::zero(fabric.flit_user_bits()),
            keep: Word::zero(fabric.keep_bits()),
            data: Word::zero(fabric.router.data_bits),
            reduction: Reduction { collective, tag },
            group: Word::zero(0),
        }
    }

    /// The same on a link, which multicast may share.
    pub fn on_link(fabric: &FabricParams) -> Self {
        let [vc, group] = [fabric.link_vcs(), fabric.groups()].map(index_bits).map(Word::zero);
        Self { vc, group, ..Self::shape(fabric) }
    }

    /// The same on its way to an endpoint, which has a VC for each message class.
    pub fn ejected(fabric: &FabricParams) -> Self {
        let vc = Word::zero(index_bits(fabric.router.message_classes));
        Self { vc, header: Header::ejected(fabric), ..Self::shape(fabric) }
    }

    /// The bits that two upsets in a RAM can spoil.
    pub fn payload(&self) -> Range<usize> {
        self.place(|it| &mut it.check).start..self.place(|it| &mut it.data).end
    }
}

crate::record! {
    /// Says that one slot of a VC's buffer is free again.
    Credit {
        /// A credit returns in this cycle.
        valid: bool,
        /// The VC that has one more free slot.
        vc: Word,
    }
}

impl Credit {
    /// The widths of its fields, for a buffer with `vcs` VCs.
    pub fn shape(vcs: usize) -> Self {
        Self { valid: false, vc: Word::zero(index_bits(vcs)) }
    }

    /// The shape of the credit that answers `flit`.
    pub fn of(flit: &Flit) -> Self {
        Self { valid: false, vc: flit.vc.clone() }
    }
}
