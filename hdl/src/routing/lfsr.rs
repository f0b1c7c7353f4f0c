use crate::rtl::prelude::*;
use flitsmith_formats::{DRAW_BITS, FabricParams, SEED_BITS};

/// An input's random numbers, from a xorshift LFSR that steps once for each frame.
///
/// The numbers come from its register, whose width is in its name.
#[derive(LogicBlock, Documented)]
pub(super) struct Lfsr {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// Keys the flow hash and starts the random numbers. Tie it to a constant.
    pub(super) seed: Wire<In>,
    /// Sets this input's numbers apart from the others'.
    pub(super) salt: Wire<In>,
    /// A frame has used these numbers, so the next cycle has new ones.
    pub(super) used: Bit<In>,
    /// A fraction that chooses among an entry's ports.
    pub(super) port_draw: Wire<Out>,
    /// Bits that choose a VC.
    pub(super) vc_draw: Wire<Out>,
    /// Two fractions that choose vias, a cycle before their frame.
    pub(super) fractions: Wire<Out>,

    state: Reg,
    following: Wire<Local>,
    /// After the first shift, and the second.
    mixed: Vec<Wire<Local>>,

    shift: Vec<Const>,
    draw_bits: Const,
}

impl Lfsr {
    pub(super) fn new(fabric: &FabricParams, is_link: bool) -> Self {
        let (width, shifts) = fabric.xorshift(is_link);
        Self {
            about: About::of::<Self>(format!("lfsr_{width}")),
            clock: Wire::default(),
            seed: Wire::new(SEED_BITS),
            salt: Wire::new(SEED_BITS),
            used: Bit::default(),
            port_draw: Wire::new(DRAW_BITS),
            vc_draw: Wire::new(fabric.hash_bits()),
            fractions: Wire::new(2 * fabric.via_draw_bits()),
            draw_bits: Const::new(DRAW_BITS),
            state: Reg::data(&Word::zero(width)),
            following: Wire::new(width),
            mixed: many(2, || Wire::new(width)),

            shift: shifts.map(Const::new).into(),
        }
    }
}

impl Logic for Lfsr {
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
    }
}
