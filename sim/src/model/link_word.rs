//! What is on the cable of a link with retry. A symbol holds what it completes, and no bits.

use super::{Flit, Totals};
use flitsmith_formats::link_state::UP;
use flitsmith_formats::symbol_kind::BITS;
use std::sync::Arc;

/// What crosses the link in one cycle.
#[derive(Clone, Debug, Default)]
pub(crate) struct LinkWord {
    /// It stands for a packet without a status.
    pub is_bare: bool,
    /// It has arrived with wrong bits, which FEC has noticed.
    pub was_wrong: bool,
    pub state: u8,
    pub seq: u16,
    pub epoch: bool,
    pub ack: u16,
    pub nak: bool,
    /// One VC's total of credits; or between boards, by VC, all of them.
    pub credit_vc: u8,
    pub credit_total: u16,
    pub every_total: Option<Arc<Vec<u16>>>,
    /// By port of the sending router.
    pub hints: Option<Arc<[u8]>>,
    pub freed: Totals,
    pub flit: Option<Flit>,
    /// The state of the sending router's tables, which counts before the link is up.
    pub tables: u8,
}

impl LinkWord {
    /// Only a link that is up sends a packet without a status.
    pub(super) fn bare() -> Self {
        Self { is_bare: true, state: UP, ..Self::default() }
    }
}

/// A flit with its sequence number and its epoch, or those two alone.
#[derive(Clone, Debug)]
pub(crate) struct Numbered {
    pub seq: u16,
    pub epoch: bool,
    pub flit: Option<Flit>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Completes {
    #[default]
    Nothing,
    Flit(Numbered),
    /// With its status, if it has one.
    Packet(Option<LinkWord>),
}

#[derive(Clone, Debug)]
pub(crate) struct Symbol {
    pub kind: u8,
    pub completes: Completes,
    /// Its place in its packet.
    pub(super) place: usize,
    pub(super) is_damaged: bool,
    pub was_wrong: bool,
}

impl Symbol {
    /// Inverts bits that no FEC puts right.
    pub(super) fn spoil(&mut self, bits: &[usize]) {
        self.kind =
            bits.iter().filter(|&&bit| bit < BITS).fold(self.kind, |kind, bit| kind ^ 1 << bit);
        self.is_damaged = true;
    }
}

#[derive(Clone, Default)]
pub(crate) enum Arrival {
    #[default]
    Nothing,
    Damaged,
    Word(LinkWord),
    Symbol(Box<Symbol>),
}

impl Arrival {
    pub fn has_flit(&self) -> bool {
        match self {
            Self::Word(word) => word.flit.is_some(),
            Self::Symbol(symbol) => matches!(symbol.completes, Completes::Flit(_)),
            Self::Nothing | Self::Damaged => false,
        }
    }
}
