//! The credits that banked inputs have yet to return. Several flits can leave an input at once, and
//! its link takes one credit in a cycle.

use super::Exits;
use super::output::VCS;
use super::set::Set;

#[derive(Clone, Copy, Default)]
struct Debt {
    /// A bit for each VC that is owed a credit, and for each that comes before the others.
    owed: u32,
    ahead: u32,
    counts: [u16; VCS],
}

#[derive(Default)]
pub(super) struct Owed {
    by_input: Vec<Debt>,
    /// The inputs that owe any.
    inputs: Set,
}

impl Owed {
    pub fn reset(&mut self, input: usize) {
        self.by_input.resize(self.by_input.len().max(input + 1), Debt::default());
        self.inputs.reach(self.by_input.len());
        self.by_input[input] = Debt::default();
        self.inputs.remove_if(input, true);
    }

    #[inline(always)]
    pub fn add(&mut self, input: usize, vc: u8) {
        let debt = &mut self.by_input[input];
        debt.counts[usize::from(vc) % VCS] += 1;
        debt.owed |= 1 << vc;
        self.inputs.insert_if(input, true);
    }

    /// Returns one credit at each input that owes any. Its VCs take turns.
    #[inline(never)]
    pub fn pay(&mut self, exits: &mut impl Exits) {
        self.inputs.retain(|input| {
            let Debt { owed, ahead, counts } = &mut self.by_input[input];
            let vc = if *owed & *ahead != 0 { *owed & *ahead } else { *owed }.trailing_zeros();
            let count = &mut counts[vc as usize % VCS];
            *count -= 1;
            (*owed, *ahead) = (*owed ^ u32::from(*count == 0) << vc, !1 << vc);
            exits.credit(input, vc as u8);
            *owed != 0
        });
    }
}
