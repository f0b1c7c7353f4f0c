use super::Store;
use crate::rtl::prelude::*;
use flitsmith_formats::registers::UPSET_PLACE_BITS;

/// Decodes the bits of a stored word that a test has asked to be wrong.
///
/// It is combinational, and grows with the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct UpsetMask {
    about: About,
    /// Two places in the word, each plus one, or 0.
    pub(crate) places: Wire<In>,
    /// A bit for each place of the stored word that is to be wrong.
    pub(crate) flips: Wire<Out>,
    place: Vec<Wire<Local>>,
    place_bits: Const,
    _flip_bits: usize,
}

impl UpsetMask {
    pub(crate) fn new(store: &Store) -> Self {
        let width = store.flips.val().bits();
        Self {
            about: About::of::<Self>(format!("upset_mask_{width}")),
            places: Wire::new(2 * UPSET_PLACE_BITS),
            flips: Wire::new(width),
            place: many(2, || Wire::new(UPSET_PLACE_BITS)),
            place_bits: Const::new(UPSET_PLACE_BITS),
            _flip_bits: width + 1,
        }
    }
}

impl Logic for UpsetMask {
    #[hdl_gen]
    fn update(&mut self) {
        for k in 0..self.place.len() {
            self.place[k].next =
                self.places.val().get_bits::<FIT>(k * self.place_bits.val().index());
        }
        self.flips.next = ((bits(1, self._flip_bits) << self.place[0].val())
            ^ (bits(1, self._flip_bits) << self.place[1].val()))
        .get_bits::<FIT>(1);
    }
}
