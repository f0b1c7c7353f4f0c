use crate::rtl::prelude::*;
use flitsmith_formats::FabricParams;
use std::ops::Range;

/// Chooses a VC within a class from a hash of source and destination, so that the frames of one
/// flow share a queue and stay in order. A frame that needs no order gets one at random.
///
/// It is combinational, and grows with the width of an address and with the classes.
#[derive(LogicBlock, Documented)]
pub(crate) struct VcHash {
    about: About,
    /// The source's endpoint number.
    pub(crate) src: Wire<In>,
    /// The destination's address.
    pub(crate) dest: Wire<In>,
    /// The frame needs no order.
    pub(crate) takes_any: Bit<In>,
    /// Random bits for such a frame.
    pub(crate) random: Wire<In>,
    /// The leg that the frame will be on.
    pub(crate) leg: Wire<In>,
    /// The VC class that its table entry gives.
    pub(crate) vc_class: Wire<In>,
    /// The VC.
    pub(crate) vc: Wire<Out>,
    hash: Wire<Local>,
    parity: Vec<Bit<Local>>,
    vc_in_class: Vec<Vec<Wire<Local>>>,
    vc_on_leg: Vec<Wire<Local>>,
    src_mask: Vec<Const>,
    dest_mask: Vec<Const>,
    /// By leg, class and hash.
    vcs: Vec<Vec<Vec<Const>>>,
    is_adaptive: Const<bool>,
}

impl VcHash {
    pub(crate) fn new(fabric: &FabricParams, legs: &[Vec<Range<usize>>]) -> Self {
        let (masks, hash_bits) = (fabric.hash_masks(), fabric.hash_bits());
        let spread = |class: &Range<usize>| {
            let vc = |hash: usize| class.start + ((hash * class.len()) >> hash_bits);
            (0..1 << hash_bits).map(|hash| Const::new(bits(vc(hash), fabric.vc_bits()))).collect()
        };
        Self {
            about: About::of::<Self>("vc_hash").inline(),
            src: Wire::new(fabric.id_bits()),
            dest: Wire::new(fabric.address_bits()),
            takes_any: Bit::default(),
            random: Wire::new(hash_bits),
            leg: Wire::new(index_bits(legs.len())),
            vc_class: Wire::new(index_bits(legs[0].len())),
            vc: Wire::new(fabric.vc_bits()),
            hash: Wire::new(hash_bits),
            parity: many(hash_bits, Bit::default),
            vc_in_class: many(legs.len(), || many(legs[0].len(), || Wire::new(fabric.vc_bits()))),
            vc_on_leg: many(legs.len(), || Wire::new(fabric.vc_bits())),
            src_mask: masks.iter().map(|&(mask, _)| Const::new(mask as usize)).collect(),
            dest_mask: masks.iter().map(|&(_, mask)| Const::new(mask as usize)).collect(),
            vcs: legs.iter().map(|classes| classes.iter().map(spread).collect()).collect(),
            is_adaptive: Const::new(fabric.routing.is_adaptive),
        }
    }
}

impl Logic for VcHash {
    #[hdl_gen]
    fn update(&mut self) {
        self.hash.next = 0.into();
        for k in 0..self.src_mask.len() {
            self.hash.next = self.parity.val();
            self.parity[k].next = (self.src.val() & self.src_mask[k].val()).xor()
                ^ (self.dest.val() & self.dest_mask[k].val()).xor();
        }
        if self.is_adaptive.val() && self.takes_any.val() {
            self.hash.next = self.random.val();
        }
        for l in 0..self.vcs.len() {
            for c in 0..self.vcs[0].len() {
                self.vc_in_class[l][c].next = self.vcs[l][c][self.hash.val().index()].val();
            }
            self.vc_on_leg[l].next = self.vc_in_class[l][self.vc_class.val().index()].val();
        }
        self.vc.next = self.vc_on_leg[self.leg.val().index()].val();
    }
}
