//! A flit, and what a router works out for it.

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
    /// The VC hash of `src` and `dest`, which hardware works out again at each hop.
    pub hash: u8,
}

/// The output and the VC that a flit leaves a router by.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Step {
    pub port: Port,
    pub vc: u8,
}
