//! The records that pass between the parts of a router.

use crate::bundles::Flit;
use crate::routing::Exit;
use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams};

record! {
    /// What a queue keeps of a flit beside its cargo. It is worked out as the flit arrives.
    Step {
        last: bool,
        /// The output VC.
        vc: Word,
        /// The output, unless the queue is for one output.
        port: Word,
        /// Where its cargo is, if the buffer is pooled.
        slot: Word,
        discards: Word,
    }
}

impl Step {
    pub(crate) fn shape(fabric: &FabricParams, node: &NodeParams, slot_bits: usize) -> Self {
        let Exit { vc, port, discards } = Exit::shape(fabric, node);
        let [port, slot] =
            if fabric.voq { [0, slot_bits] } else { [port.bits(), 0] }.map(Word::zero);
        Self { last: false, vc, port, slot, discards }
    }
}

record! {
    /// The rest of a flit, which waits in RAM. An ejection port takes the fields below `dest`.
    Cargo {
        data: Word,
        keep: Word,
        user: Word,
        check: Word,
        src: Word,
        error: Word,
        dest: Word,
        ordered: Word,
        leg: Word,
        via: Word,
    }
}

impl Cargo {
    /// For an output, or for all inputs if `travels_on` says that the router has links. Without
    /// links a flit's source is the input that it came by, and is not stored.
    pub(crate) fn shape(fabric: &FabricParams, node: &NodeParams, travels_on: bool) -> Self {
        let flit = if travels_on { Flit::shape(fabric) } else { Flit::ejected(fabric) };
        let Flit { data, keep, user, src, check, error, dest, ordered, leg, via, .. } = flit;
        let src = if node.links.is_empty() { Word::zero(0) } else { src };
        Self { data, keep, user, src, check, error, dest, ordered, leg, via }
    }
}

record! {
    /// The flit at the head of a queue, as its input offers it to the switch.
    Offer {
        last: bool,
        /// The frame's next flit is here too.
        continues: bool,
        vc: Word,
        port: Word,
        /// The VC that it came by, and its place in the RAM.
        input_vc: Word,
        slot: Word,
        /// It needs no output.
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
        Self { last: false, continues: false, vc, port, input_vc, slot, discards, bypasses }
    }
}

record! {
    /// What the watchdog sees of a queue.
    Report {
        /// It has a head flit, and the same one as a cycle ago if it had one then.
        waiting: bool,
        /// That flit could go now.
        eligible: bool,
        vc: Word,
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
        valid: bool,
        vc: Word,
        port: Word,
    }
}

impl Claim {
    pub(crate) fn shape(exit: &Exit) -> Self {
        Self { valid: false, vc: exit.vc.clone(), port: exit.port.clone() }
    }
}
