use crate::rtl::prelude::*;
use crate::{DRAW_BITS, FabricParams, SEED_BITS, Selection};

const ABOUT: &str = "An input's random numbers, from a xorshift generator that steps once a \
    frame, and the hash of a flow. Both are keyed by the router's seed, unless the hash is of the destination alone.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Dice {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    pub(super) seed: Wire<In>,
    /// Sets this input's numbers apart from the others'.
    pub(super) salt: Wire<In>,
    pub(super) used: Bit<In>,
    /// Separate bits for the choice of a port, of a VC, and of two vias. Those of the vias
    /// come a cycle early.
    pub(super) port_draw: Wire<Out>,
    pub(super) vc_draw: Wire<Out>,
    pub(super) fractions: Wire<Out>,
    pub(super) src: Wire<In>,
    pub(super) dest: Wire<In>,
    pub(super) flow_hash: Vec<Bit<Out>>,
    state: Reg,
    following: Wire<Local>,
    /// After the first shift, and the second.
    mixed: Vec<Wire<Local>>,
    flow: Wire<Local>,
    key: Vec<Wire<Local>>,
    /// In place of the seed: the rows of Pascal's triangle, modulo 2.
    fixed_key: Vec<Const>,
    shift: Vec<Const>,
    draw_bits: Const,
    dest_bits: Const,
    _flow_bits: usize,
}

impl Dice {
    pub(super) fn new(fabric: &FabricParams, is_link: bool) -> Self {
        let (width, shifts) = fabric.xorshift(is_link);
        let flow_bits = fabric.id_bits() + fabric.address_bits();
        let by_destination = fabric.routing.selection == Some(Selection::Destination);
        let row = |row: usize| {
            Const::new(Word::concat(
                (0..fabric.address_bits()).map(|bit| (bit & row == row).into()),
            ))
        };
        Self {
            about: About::new(format!("dice_{width}"), ABOUT),
            clock: Wire::default(),
            seed: Wire::new(SEED_BITS),
            salt: Wire::new(SEED_BITS),
            used: Bit::default(),
            port_draw: Wire::new(DRAW_BITS),
            vc_draw: Wire::new(fabric.hash_bits()),
            fractions: Wire::new(2 * fabric.via_draw_bits()),
            draw_bits: Const::new(DRAW_BITS),
            src: Wire::new(fabric.id_bits()),
            dest: Wire::new(fabric.address_bits()),
            flow_hash: many(DRAW_BITS, Bit::default),
            state: Reg::data(&Word::zero(width)),
            following: Wire::new(width),
            mixed: many(2, || Wire::new(width)),
            flow: Wire::new(flow_bits),
            key: many(DRAW_BITS, || Wire::new(flow_bits)),
            fixed_key: (0..DRAW_BITS).rev().filter(|_| by_destination).map(row).collect(),
            shift: shifts.map(Const::new).into(),
            dest_bits: Const::new(fabric.address_bits()),
            _flow_bits: flow_bits,
        }
    }
}

impl Logic for Dice {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, state);
        self.port_draw.next = self.state.q.val().get_bits::<FIT>(0);
        self.vc_draw.next = self.state.q.val().get_bits::<FIT>(self.draw_bits.val().index());
        self.fractions.next =
            self.following.val().get_bits::<FIT>(2 * self.draw_bits.val().index());
        self.mixed[0].next = self.state.q.val() ^ (self.state.q.val() << self.shift[0].val());
        self.mixed[1].next = self.mixed[0].val() ^ (self.mixed[0].val() >> self.shift[1].val());
        self.state.d.next = self.following.val();
        self.following.next = self.state.q.val();
        if self.clock.val().rst {
            self.following.next = ((self.seed.val() ^ self.salt.val()) | 1).get_bits::<FIT>(0);
        } else if self.used.val() {
            self.following.next =
                self.mixed[1].val() ^ (self.mixed[1].val() << self.shift[2].val());
        }

        self.flow.next =
            (bits(self.src.val(), self._flow_bits) << self.dest_bits.val()) | self.dest.val();
        for k in 0..self.flow_hash.len() {
            self.key[k].next = self.seed.val().get_bits::<FIT>(k);
            self.flow_hash[k].next = (self.flow.val() & self.key[k].val()).xor();
        }
        for k in 0..self.fixed_key.len() {
            self.key[k].next = self.fixed_key[k].val();
        }
    }
}
