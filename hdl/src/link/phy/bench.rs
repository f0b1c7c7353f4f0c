use super::Phy;
use crate::link::LinkEnd;
use crate::rtl::prelude::*;
use flitsmith_formats::{Credit, FabricParams, Flit, LinkParams, PhyParams};

flitsmith_formats::field_names! {
    /// The ports of one end of a link between boards, by itself.
    BenchPort: clock, link_clk, flit_in, credit_out, blocked, flit_out, credit_in, up, dead, lanes, tx, rx
}

/// One end of a link between boards with its PHY, for a bench that takes the router's place.
///
/// It adds no cycle and no logic to those two.
#[derive(LogicBlock, Documented)]
pub(crate) struct BenchEnd {
    about: About,
    clock: Wire<In, Clock>,
    /// At twice the rate of `clk`.
    link_clk: Wire<In>,
    /// A packed flit for the far end.
    flit_in: Wire<In>,
    /// A packed credit for such flits.
    credit_out: Wire<Out>,
    /// It can take only the flits that are already granted.
    blocked: Bit<Out>,
    /// A packed flit from the far end.
    flit_out: Wire<Out>,
    /// A packed credit for such flits.
    credit_in: Wire<In>,
    /// The link is up.
    up: Wire<Out>,
    /// The link has failed, and discards what it is given.
    dead: Bit<Out>,
    /// A bit for each lane that it receives on.
    lanes: Wire<Out>,
    /// To the cable.
    tx: Wire<Out>,
    /// From the cable.
    rx: Wire<In>,
    link_end: LinkEnd,
    phy: Phy,
    flit: Wire<Local, Flit>,
    credit: Wire<Local, Credit>,
}

impl BenchEnd {
    pub(crate) fn new(fabric: &FabricParams, link: LinkParams, sizes: PhyParams) -> Self {
        let flit = Flit::on_link(fabric);
        let credit = Credit::of(&flit);
        Self {
            about: About::of::<Self>("bench_end"),
            clock: Wire::default(),
            link_clk: Wire::new(sizes.kind.has_link_clock().into()),
            flit_in: Wire::new(flit.bits()),
            credit_out: Wire::new(credit.bits()),
            blocked: Bit::default(),
            flit_out: Wire::new(flit.bits()),
            credit_in: Wire::new(credit.bits()),
            up: Wire::new(1),
            dead: Bit::default(),
            lanes: Wire::new(sizes.lanes),
            tx: Wire::new(sizes.port_bits()),
            rx: Wire::new(sizes.port_bits()),
            link_end: LinkEnd::new(fabric, link),
            phy: Phy::new(&[sizes], (0, &[0]), true),
            flit: Wire::like(&flit),
            credit: Wire::like(&credit),
        }
    }
}

impl Logic for BenchEnd {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, link_end, phy);
        self.flit.next = bits_as(self.flit_in.val(), &self.flit);
        self.credit.next = bits_as(self.credit_in.val(), &self.credit);
        self.link_end.rx.flit.next = self.flit.val();
        self.credit_out.next = self.link_end.rx.credit.val().into();
        self.blocked.next = self.link_end.blocked.val();
        self.flit_out.next = self.link_end.tx.flit.val().into();
        self.link_end.tx.credit.next = self.credit.val();
        self.up.next = self.link_end.cable.up.val();
        self.dead.next = self.link_end.dead.val();
        self.link_end.own.next = bits_as(0, &self.link_end.own);
        self.link_end.tables.next = 0.into();
        self.link_end.cable.flip.next = 0.into();

        self.phy.link_clk.next = self.link_clk.val();
        self.phy.leaving[0].next = self.link_end.cable.word_out.val();
        self.link_end.cable.taken.next = self.phy.taken[0].val();
        self.link_end.cable.word_in.next = self.phy.arriving[0].val();
        self.phy.progress[0].next = self.link_end.cable.progress.val();
        self.lanes.next = self.phy.lanes[0].val();
        self.tx.next = self.phy.tx[0].val();
        self.phy.rx[0].next = self.rx.val();
    }
}
