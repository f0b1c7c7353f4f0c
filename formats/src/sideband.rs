//! What travels against or beside the flits. Links carry it without knowing what is in it.
//!
//! A link with retry repeats it in every link word and never replays it. So each field must be a state
//! or a running total, of which a later value makes up for one that was lost.

use crate::flit::Credit;
use crate::params::{FabricParams, RetryParams};
use crate::record::Value;
use crate::word::{Word, index_bits};

crate::record! {
    /// What one end of a link tells the other in each cycle.
    Sideband {
        /// The credits that it returns, packed.
        credit: Word,
        /// The load of each of the router's outputs.
        hints: Word,
        /// By tree: the running total of the words that have left its queue.
        freed: Word,
    }
}

impl Sideband {
    /// The widths of its fields. `credit` is a [`Credit`] without `retry`, and with it a [`CreditTotal`]. Between boards it
    /// is the total of every VC.
    pub fn shape(fabric: &FabricParams, retry: Option<&RetryParams>) -> Self {
        let credit = match retry {
            Some(retry) if retry.has_every_total => {
                Word::zero(fabric.link_vcs() * retry.total_bits)
            }
            Some(retry) => CreditTotal::shape(fabric, retry).word(),
            None => Credit::shape(fabric.link_vcs()).word(),
        };
        Self {
            credit,
            hints: Word::zero(fabric.hint_bits()),
            freed: Word::zero(fabric.freed_bits()),
        }
    }

    /// The shape on a link that has no wires for it.
    pub fn without_bits(&self) -> Self {
        let [credit, hints, freed] = [0; 3].map(Word::zero);
        Self { credit, hints, freed }
    }

    /// What a router without endpoints needs of it. Such a router begins no detours.
    pub fn for_transit_router(&self) -> Self {
        Self { hints: Word::zero(0), ..self.clone() }
    }

    /// The bits that keep their last value while a link is down. The others start again from zero.
    pub fn lasting_bits(&self) -> Word {
        let zero = self.unpack(0.into());
        Self { hints: !zero.hints.clone(), ..zero }.word()
    }
}

crate::record! {
    /// The credits of one VC since its link came up.
    CreditTotal {
        /// The VC.
        vc: Word,
        /// Its running total of credits, which wraps.
        total: Word,
    }
}

impl CreditTotal {
    /// The widths of its fields.
    pub fn shape(fabric: &FabricParams, retry: &RetryParams) -> Self {
        Self { vc: Word::zero(index_bits(fabric.link_vcs())), total: Word::zero(retry.total_bits) }
    }
}
