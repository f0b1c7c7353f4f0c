//! A flit, and what a router works out for it.

use crate::monitor::Glimpse;
use flitsmith_net::Port;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Flit {
    /// See [`Payload`](crate::payload::Payload).
    pub word: u64,
    /// The destination's address.
    pub dest: u32,
    pub src: u32,
    /// Zero unless `leg` is outbound.
    pub via: u32,
    /// Zero in all but a frame's first flit.
    pub leg: u8,
    pub ordered: bool,
    pub vc: u8,
    pub last: bool,
    pub error: bool,
    /// It holds a [`Term`](super::Term).
    pub collective: bool,
    pub check: u16,
    /// Wrong bits among the lowest of the data.
    pub damage: u32,
}

impl Flit {
    pub fn glimpse(&self) -> Glimpse {
        Glimpse { last: self.last && !self.collective, leg: self.leg, dest: self.dest }
    }
}

/// The output and the VC that a flit leaves a router by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(4))]
pub(super) struct Step {
    pub port: Port,
    pub vc: u8,
    /// It leaves by no output.
    pub discards: bool,
    /// The bits of its stored word that are wrong.
    pub upsets: u8,
}

impl Step {
    pub fn has_exit_of(self, other: Self) -> bool {
        (self.port, self.vc) == (other.port, other.vc)
    }
}
