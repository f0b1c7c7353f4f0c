//! The records that pass between the parts of a router.

use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams};

record! {
    /// What allocation needs to know of a flit. It is worked out as the flit arrives.
    Step {
        last: bool,
        /// The output VC.
        vc: Word,
        /// The output.
        port: Word,
    }
}

impl Step {
    pub(crate) fn shape(fabric: &FabricParams, node: &NodeParams) -> Self {
        let vc = Word::zero(if node.links.is_empty() { 0 } else { fabric.vc_bits() });
        Self { last: false, vc, port: Word::zero(node.port_bits()) }
    }

    /// The width of a vector with a bit for each output VC, indexed by port and then VC.
    pub(crate) fn targets(&self) -> usize {
        1 << (self.port.bits() + self.vc.bits())
    }
}

record! {
    /// The rest of a flit, which waits in RAM. An ejection port takes all but the top field.
    Cargo {
        data: Word,
        keep: Word,
        src: Word,
        dest: Word,
    }
}

impl Cargo {
    pub(crate) fn shape(fabric: &FabricParams, travels_on: bool) -> Self {
        Self {
            data: Word::zero(fabric.data_bits),
            keep: Word::zero(fabric.keep_bits()),
            src: Word::zero(fabric.id_bits()),
            dest: Word::zero(if travels_on { fabric.address_bits() } else { 0 }),
        }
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
        /// Its place in the queue's part of the RAM.
        slot: Word,
    }
}

impl Offer {
    pub(crate) fn shape(step: &Step, slot_bits: usize) -> Self {
        let Step { vc, port, .. } = step.clone();
        Self { last: false, continues: false, vc, port, slot: Word::zero(slot_bits) }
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
    pub(crate) fn shape(step: &Step) -> Self {
        Self { waiting: false, eligible: false, vc: step.vc.clone(), port: step.port.clone() }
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
    pub(crate) fn shape(step: &Step) -> Self {
        Self { valid: false, vc: step.vc.clone(), port: step.port.clone() }
    }
}
