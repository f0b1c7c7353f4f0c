use crate::bundles::Congestion;
use crate::parts::OneHotMux;
use crate::rtl::prelude::*;
use flitsmith_formats::{Entry, FabricParams, HINT_BITS, NodeParams, Weighing};

/// The load that a route meets: that of its link, plus what was heard of its output at the next router.
///
/// It is combinational, and grows with the links times the outputs that are reported. Synthesis drops the
/// reports that no entry of a constant table names.
#[derive(LogicBlock, Documented)]
pub(super) struct RouteLoad {
    about: About,
    /// What the router knows of congestion.
    pub(super) congestion: Congestion,
    /// The route's entry.
    pub(super) entry: Wire<In, Entry>,
    /// The port that was chosen from it.
    pub(super) port: Wire<In>,
    /// The load, in flits.
    pub(super) load: Wire<Out>,
    own_load: OneHotMux<Word>,
    /// By link: the route takes it; all that was heard there; and what of that counts.
    takes: Vec<Bit<Local>>,
    report: Vec<Wire<Local>>,
    heard: Vec<Wire<Local>>,
    /// The bits of a report that are of the route's next output.
    of_onward: Wire<Local>,
    /// For each bit of a reported level: its places in `heard`, and its value.
    in_level: Vec<Const>,
    level: Vec<Bit<Local>>,
    /// The load that each level from 1 up stands for, and that of the route's next output.
    reported: Vec<Const>,
    beyond: Wire<Local>,
    whole_level: Const,
    level_bits: Const,
    report_bits: Const,
    load_bits: Const,
    first_link: Const,
}

impl RouteLoad {
    /// The width of a route's load.
    pub(super) fn bits(fabric: &FabricParams, weighing: &Weighing) -> usize {
        1 + fabric.routing.load_bits.max(weighing.hint_shift + (1 << HINT_BITS) - 1)
    }

    pub(super) fn new(fabric: &FabricParams, node: &NodeParams, weighing: &Weighing) -> Self {
        let (links, entry, width) =
            (node.links.len(), Entry::shape(fabric, node), Self::bits(fabric, weighing));
        let reports = || many(links, || Wire::new(fabric.hint_bits()));
        let in_level = |bit| {
            let places = 0..links * fabric.hint_bits();
            Const::new(Word::concat(places.map(|place| (place % HINT_BITS == bit).into())))
        };
        let reported = |level| Const::new(bits(1usize << (weighing.hint_shift + level), width));
        Self {
            about: About::of::<Self>("route_load").inline(),
            congestion: Congestion::new(fabric, node),
            entry: Wire::like(&entry),
            port: Wire::new(node.port_bits()),
            load: Wire::new(width),
            own_load: OneHotMux::new(&Word::zero(fabric.routing.load_bits), links),
            takes: many(links, Bit::default),
            report: reports(),
            heard: reports(),
            of_onward: Wire::new(fabric.hint_bits()),
            in_level: (0..HINT_BITS).map(in_level).collect(),
            level: many(HINT_BITS, Bit::default),
            reported: (0..(1 << HINT_BITS) - 1).map(reported).collect(),
            beyond: Wire::new(width),
            whole_level: Const::new(bits((1usize << HINT_BITS) - 1, fabric.hint_bits())),
            level_bits: Const::new(bits(HINT_BITS, entry.onward.bits() + 2)),
            report_bits: Const::new(fabric.hint_bits()),
            load_bits: Const::new(fabric.routing.load_bits),
            first_link: Const::new(node.endpoints),
        }
    }
}

impl Logic for RouteLoad {
    #[hdl_gen]
    fn update(&mut self) {
        self.of_onward.next = 0.into();
        if self.entry.val().has_onward.any() {
            self.of_onward.next =
                self.whole_level.val() << (self.level_bits.val() * self.entry.val().onward);
        }
        self.own_load.select.next = self.takes.val();
        for l in 0..self.takes.len() {
            self.takes[l].next = self.port.val() == l + self.first_link.val().index();
            self.own_load.option[l].next =
                self.congestion.loads.val().get_bits::<FIT>(l * self.load_bits.val().index());
            self.report[l].next =
                self.congestion.heard.val().get_bits::<FIT>(l * self.report_bits.val().index());
            self.heard[l].next = 0.into();
            if self.takes[l].val() {
                self.heard[l].next = self.of_onward.val() & self.report[l].val();
            }
        }
        for b in 0..self.level.len() {
            self.level[b].next = (self.heard.val() & self.in_level[b].val()).any();
        }
        self.beyond.next = 0.into();
        for k in 0..self.reported.len() {
            if self.level.val() == k + 1 {
                self.beyond.next = self.reported[k].val();
            }
        }
        self.load.next = self.beyond.val() + self.own_load.chosen.val();
    }
}
