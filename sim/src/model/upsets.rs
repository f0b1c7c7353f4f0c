//! Wrong bits that a host plants in the routers' memories. One is put right. Two spoil a payload, and
//! nothing else, as the rest of a word is kept twice.

use super::Model;
use super::wiring::Place;
use crate::engine::bits::low_bits;
use flitsmith_formats::Stored;
use flitsmith_formats::registers::{ALARM, CORRECTED, UNCORRECTED, UPSET_PLACE_BITS};

/// The places of up to two bits.
pub(super) type Flips = [Option<usize>; 2];

/// The register `UPSET`.
#[derive(Clone, Copy, Default)]
pub(super) struct UpsetRegister(pub u32);

impl UpsetRegister {
    /// The bits to flip in a word that is stored at `target`, if it is aimed there.
    #[inline(always)]
    pub fn at(self, target: usize) -> Option<Flips> {
        let place = |index: usize| {
            let field =
                low_bits((self.0 >> (8 + index * UPSET_PLACE_BITS)).into(), UPSET_PLACE_BITS);
            (field as usize).checked_sub(1)
        };
        (self.0 != 0 && usize::from(self.0 as u8) == target).then(|| [0, 1].map(place))
    }

    /// The same, and it is then spent.
    #[inline(always)]
    pub fn take(&mut self, target: usize) -> Option<Flips> {
        self.at(target).inspect(|_| self.0 = 0)
    }
}

/// How many of `flips` a check sees that covers the lowest `coded` bits.
pub(super) fn wrong_bits(flips: Option<Flips>, coded: usize) -> u8 {
    flips.into_iter().flatten().flatten().filter(|&place| place < coded).count() as u8
}

impl Model<'_> {
    /// Does to the flit in `cell` what the buffer of `input` will, and gives the wrong bits that will be found.
    #[inline(never)]
    pub(super) fn upset(&mut self, input: u32, cell: u32) -> u8 {
        let Place { router, port, .. } = self.places[input as usize];
        let Some(flips) = self.nodes[router as usize].registers.upset.take(port.index()) else {
            return 0;
        };
        let word =
            Stored::flit(self.params, self.fabric.hardware().node(self.router_id(router as usize)));
        let upsets = wrong_bits(Some(flips), word.coded);
        if upsets == 2 {
            let payload = self.params.beat_bits() + self.params.check_bits();
            let bits: Vec<_> = flips.into_iter().flatten().filter(|&bit| bit < payload).collect();
            let flit = &mut self.cells[cell].flit;
            flit.flip(&bits, self.payload);
            flit.header.error = true;
        }
        upsets
    }

    pub(super) fn count_upsets(&mut self, cycle: u64, router: u32, upsets: u8) {
        let registers: &[_] = match upsets {
            0 => &[],
            1 => &[CORRECTED],
            _ => &[UNCORRECTED, ALARM],
        };
        registers.iter().for_each(|register| self.count(cycle, router, register.index));
    }
}
