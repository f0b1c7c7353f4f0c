//! What RAMs keep of flits and of collective words. The register `UPSET` counts bits in this order.

use crate::flit::Flit;
use crate::header::Header;
use crate::params::{CollectiveParams, FabricParams, NodeParams, secded_bits};
use crate::record::Value;
use crate::term::Term;
use crate::word::Word;
use std::ops::Range;

crate::record! {
    /// The part of a flit that waits in a router's RAM and crosses its switch.
    Contents {
        /// The beat's `tdata`.
        data: Word,
        /// The beat's `tkeep`.
        keep: Word,
        /// The beat's `tuser`.
        user: Word,
        /// The end-to-end CRC of its frame so far.
        check: Word,
        /// The flit's header.
        header: Header,
    }
}

impl Contents {
    /// For an output, or for all inputs if `travels_on` says that the router has links. Without
    /// links a flit's source is the input that it came by, and is not stored.
    pub fn shape(fabric: &FabricParams, node: &NodeParams, travels_on: bool) -> Self {
        let flit = if travels_on { Flit::shape(fabric) } else { Flit::ejected(fabric) };
        let Flit { data, keep, user, check, mut header, .. } = flit;
        if node.links.is_empty() {
            header.src = Word::zero(0);
        }
        Self { data, keep, user, check, header }
    }

    /// The bits that two upsets in a RAM can spoil.
    pub fn payload(&self) -> Range<usize> {
        0..self.place(|it| &mut it.check).end
    }
}

/// The bits of a word in a RAM. With ECC, check bits and then a copy of all but the payload follow it.
#[derive(Clone, Copy, Debug)]
pub struct Stored {
    /// Those of the word and its checks.
    pub coded: usize,
    /// Those of the copy.
    pub copied: usize,
}

impl Stored {
    fn new(fabric: &FabricParams, bits: usize, payload: usize) -> Self {
        match fabric.router.ecc {
            true => Self { coded: bits + secded_bits(bits), copied: bits - payload },
            false => Self { coded: bits, copied: 0 },
        }
    }

    /// What a router's buffer keeps of a flit.
    pub fn flit(fabric: &FabricParams, node: &NodeParams) -> Self {
        let contents = Contents::shape(fabric, node, !node.links.is_empty());
        Self::new(fabric, contents.bits(), contents.payload().len())
    }

    /// What a collective queue keeps of a word.
    pub fn term(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        let term = Term::queued(fabric, sizes);
        Self::new(fabric, term.bits() - 1, term.payload().len())
    }
}
