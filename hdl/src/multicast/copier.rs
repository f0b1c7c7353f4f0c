use crate::parts::{Arbiter, CreditCounter, OneHotMux};
use crate::rtl::prelude::*;
use flitsmith_formats::{EJECTION_FLITS, FabricParams, Flit, MulticastParams, NodeParams};

/// Chooses the next multicast flit of one message class, and the ports that get a copy. It serves one
/// frame at a time. A frame starts only if each of its links has room for the longest frame, so it never
/// waits for a link half way.
///
/// One frame can follow another without a gap. The cost grows with the radix times the width, and with
/// the square of the radix times the groups.
#[derive(LogicBlock, Documented)]
pub(super) struct Copier {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// For each group, a bit for each port that has a member beyond it.
    pub(super) groups: Wire<In>,
    /// The oldest flit from one port.
    pub(super) head: Vec<Wire<In, Flit>>,
    /// By port: a credit comes back.
    pub(super) returned: Vec<Bit<In>>,
    /// The flit that is chosen. It is valid if each of its ports has a credit.
    pub(super) chosen: Wire<Out, Flit>,
    /// A bit for each port that gets a copy of it.
    pub(super) targets: Wire<Out>,
    /// That flit leaves at this edge.
    pub(super) goes: Bit<In>,
    /// One-hot: the port whose flit does.
    pub(super) taken: Wire<Out>,
    /// By port: no credit is out.
    pub(super) settled: Vec<Bit<Out>>,
    credits: Vec<CreditCounter>,
    arbiter: Arbiter,
    flit_mux: OneHotMux<Flit>,
    target_mux: OneHotMux<Word>,
    /// One-hot: the port whose frame has begun; and that frame's targets.
    serving: Reg,
    kept: Reg,
    select: Wire<Local>,
    /// By port, as are the next: the group of its flit, that group's ports, and the targets of a frame that begins there.
    group: Vec<Wire<Local>>,
    index: Vec<Wire<Local>>,
    entry: Vec<Wire<Local>>,
    wanted: Vec<Wire<Local>>,
    has_credit: Vec<Bit<Local>>,
    has_room: Vec<Bit<Local>>,
    can_start: Vec<Bit<Local>>,
    /// A frame does not go back by its link, but does go to its source if that is a member.
    onward: Vec<Const>,
    least_spare: Vec<Const>,
    group_bit: Const,
    stride_bits: Const,
}

impl Copier {
    pub(super) fn new(fabric: &FabricParams, sizes: &MulticastParams, node: &NodeParams) -> Self {
        let (flit, radix) = (Flit::on_link(fabric), node.radix());
        let is_link = || (0..radix).map(|it| it >= node.endpoints);
        let others =
            |port| Word::concat((0..radix).map(|it| (it != port || it < node.endpoints).into()));
        Self {
            about: About::of::<Self>(format!("copier_{radix}"))
                .qualified(format!("with_{}_endpoints", node.endpoints)),
            clock: Wire::default(),
            groups: Wire::new(sizes.table_bits()),
            head: many(radix, || Wire::like(&flit)),
            returned: many(radix, Bit::default),
            chosen: Wire::like(&flit),
            targets: Wire::new(radix),
            goes: Bit::default(),
            taken: Wire::new(radix),
            settled: many(radix, Bit::default),
            credits: is_link()
                .map(|is_link| {
                    CreditCounter::new(if is_link { sizes.slots } else { EJECTION_FLITS })
                })
                .collect(),
            arbiter: Arbiter::new(radix),
            flit_mux: OneHotMux::new(&flit, radix),
            target_mux: OneHotMux::new(&Word::zero(radix), radix),
            serving: Reg::new(radix),
            kept: Reg::data(&Word::zero(radix)),
            select: Wire::new(radix),
            group: many(radix, || Wire::like(&flit.group)),
            index: many(radix, || Wire::new(index_bits(sizes.table_bits()))),
            entry: many(radix, || Wire::new(radix)),
            wanted: many(radix, || Wire::new(radix)),
            has_credit: many(radix, Bit::default),
            has_room: many(radix, Bit::default),
            can_start: many(radix, Bit::default),
            onward: (0..radix).map(|port| Const::new(others(port))).collect(),
            least_spare: is_link()
                .map(|is_link| Const::new(if is_link { sizes.frame_flits - 1 } else { 0 }))
                .collect(),
            group_bit: Const::new(flit.place(|it| &mut it.group).start),
            stride_bits: Const::new(index_bits(sizes.stride)),
        }
    }
}

impl Logic for Copier {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, arbiter);
        dff_setup!(self, clock, serving, kept);
        for p in 0..self.head.len() {
            clock!(self, clock, credits[p]);
            self.credits[p].spent.next = self.goes.val() && self.targets.val().get_bit(p);
            self.credits[p].returned.next = self.returned[p].val();
            self.settled[p].next = self.credits[p].full.val();
            self.has_credit[p].next = self.credits[p].available.val();
            self.has_room[p].next = self.has_credit[p].val()
                && self.credits[p].beyond_one.val() >= self.least_spare[p].val();
            self.group[p].next =
                self.head[p].val().to_bits().get_bits::<FIT>(self.group_bit.val().index());
            self.index[p].next = self.group[p].val();
            self.entry[p].next = (self.groups.val()
                >> (self.index[p].val() << self.stride_bits.val()))
            .get_bits::<FIT>(0);
            self.wanted[p].next = self.entry[p].val() & self.onward[p].val();
            self.can_start[p].next = self.head[p].val().to_bits().get_bit(0)
                && !(self.wanted[p].val() & !self.has_room.val()).any();
            self.flit_mux.option[p].next = self.head[p].val();
            self.target_mux.option[p].next = self.wanted[p].val();
        }
        self.arbiter.request.next = self.can_start.val();
        self.arbiter.favour.next = 0.into();
        self.arbiter.served.next = self.goes.val() && !self.serving.q.val().any();
        self.target_mux.select.next = self.arbiter.grant.val();
        self.select.next = self.arbiter.grant.val();
        self.targets.next = self.target_mux.chosen.val();
        if self.serving.q.val().any() {
            self.select.next = self.serving.q.val();
            self.targets.next = self.kept.q.val();
        }
        self.flit_mux.select.next = self.select.val();
        self.chosen.next = self.flit_mux.chosen.val();
        if self.serving.q.val().any() && (self.kept.q.val() & !self.has_credit.val()).any() {
            self.chosen.next.valid = false;
        }
        self.taken.next = 0.into();
        if self.goes.val() {
            self.taken.next = self.select.val();
            self.kept.d.next = self.targets.val();
            self.serving.d.next = self.select.val();
            if self.chosen.val().last {
                self.serving.d.next = 0.into();
            }
        }
    }
}
