//! The credits that banked inputs have yet to return. Several flits can leave an input at once, and
//! its link takes one credit in a cycle.

use super::Exits;
use super::column::for_each;
use flitsmith_net::Port;

#[derive(Clone, Copy, Default)]
struct Turns {
    /// A bit for each VC that is owed a credit, and for each that comes before the others.
    owed: u32,
    ahead: u32,
}

pub(super) struct Owed {
    vcs: usize,
    /// By input, then VC.
    counts: Vec<u16>,
    turns: Vec<Turns>,
    /// The inputs that owe any.
    inputs: [u64; 2],
}

impl Owed {
    pub fn new(radix: usize, vcs: usize) -> Self {
        let (counts, turns) = (vec![0; radix * vcs], vec![Turns::default(); radix]);
        Self { vcs, counts, turns, inputs: [0; 2] }
    }

    #[inline(always)]
    pub fn add(&mut self, input: Port, vc: u8) {
        self.counts[input.index() * self.vcs + usize::from(vc)] += 1;
        self.turns[input.index()].owed |= 1 << vc;
        self.inputs[input.index() / 64 % 2] |= 1 << (input.0 % 64);
    }

    /// Returns one credit at each input that owes any. Its VCs take turns.
    #[inline(always)]
    pub fn pay(&mut self, exits: &mut impl Exits) {
        for_each(self.inputs, |input| {
            let Turns { owed, ahead } = &mut self.turns[input];
            let vc = if *owed & *ahead != 0 { *owed & *ahead } else { *owed }.trailing_zeros();
            let count = &mut self.counts[input * self.vcs + vc as usize];
            *count -= 1;
            (*owed, *ahead) = (*owed ^ u32::from(*count == 0) << vc, !1 << vc);
            self.inputs[input / 64 % 2] ^= u64::from(*owed == 0) << (input % 64);
            exits.credit(Port(input as u8), vc as u8);
        });
    }
}
