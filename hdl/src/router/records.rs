//! The records that pass between the parts of a router.

use crate::routing::Exit;
use crate::rtl::prelude::*;

record! {
    /// What a queue keeps of a flit beside its contents. It is worked out as the flit arrives.
    Descriptor {
        /// The flit ends its frame.
        last: bool,
        /// Its output VC.
        vc: Word,
        /// Its output.
        port: Word,
        /// Where its contents are in the pool.
        slot: Word,
        /// It is discarded, and needs no output.
        discards: Word,
    }
}

impl Descriptor {
    pub(crate) fn shape(exit: &Exit, slot_bits: usize, is_pooled: bool) -> Self {
        let Exit { vc, port, discards } = exit.clone();
        let [port, slot] =
            if is_pooled { [0, slot_bits] } else { [port.bits(), 0] }.map(Word::zero);
        Self { last: false, vc, port, slot, discards }
    }
}

record! {
    /// The flit at the head of a queue, as its input offers it to the switch.
    Offer {
        /// The flit ends its frame.
        last: bool,
        /// The frame's next flit is here too.
        continues: bool,

        /// Its output VC.
        vc: Word,
        /// Its output.
        port: Word,
        /// The VC that it came by.
        input_vc: Word,
        /// Its place in the RAM.
        slot: Word,
        /// The place of the next descriptor that its queue needs.
        link: Word,
        /// It is discarded, and needs no output.
        discards: Word,
        /// It is arriving, and so not in the RAM.
        bypasses: Word,
    }
}

impl Offer {
    pub(crate) fn shape(exit: &Exit, vcs: usize, slot_bits: usize, has_bypass: bool) -> Self {
        let Exit { vc, port, discards } = exit.clone();
        let [input_vc, slot, bypasses] =
            [index_bits(vcs), slot_bits, has_bypass.into()].map(Word::zero);
        let link = slot.clone();
        Self { last: false, continues: false, vc, port, input_vc, slot, link, discards, bypasses }
    }
}

record! {
    /// What a flit asks of the switch.
    Ask {
        /// There is a flit.
        valid: bool,
        /// Its frame has its output VC.
        is_started: bool,
        /// That VC.
        vc: Word,
        /// Its output.
        port: Word,
        /// It is discarded, and needs no output.
        discards: Word,
    }
}

impl Ask {
    pub(crate) fn shape(offer: &Offer) -> Self {
        let Offer { vc, port, discards, .. } = offer.clone();
        Self { valid: false, is_started: false, vc, port, discards }
    }
}

record! {
    /// What an output can take.
    Vacancy {
        /// By VC: a new frame may take it, or may once the frame that holds the switch has ended.
        may_follow: Word,
        /// By VC: the frame that has it may send a flit.
        may_continue: Word,
        /// It is no use asking for the output in the next cycle. This comes later than the others.
        is_engaged: bool,
    }
}

impl Vacancy {
    pub(crate) fn shape(vcs: usize) -> Self {
        Self { may_follow: Word::zero(vcs), may_continue: Word::zero(vcs), is_engaged: false }
    }
}

record! {
    /// What the watchdog sees of a queue.
    Report {
        /// The queue has a head flit, and the same one as a cycle ago if it had one then.
        waiting: bool,
        /// That flit could go now.
        eligible: bool,
        /// The output VC that it wants.
        vc: Word,
        /// The output that it wants.
        port: Word,
    }
}

impl Report {
    pub(crate) fn shape(vc: &Word, port: &Word) -> Self {
        Self { waiting: false, eligible: false, vc: vc.clone(), port: port.clone() }
    }
}

record! {
    /// The watchdog's claim on an output VC.
    Claim {
        /// There is a claim.
        valid: bool,
        /// The VC that is claimed.
        vc: Word,
        /// The output that has it.
        port: Word,
    }
}

impl Claim {
    pub(crate) fn shape(exit: &Exit) -> Self {
        Self { valid: false, vc: exit.vc.clone(), port: exit.port.clone() }
    }
}
