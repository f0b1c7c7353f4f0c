use super::lookup::Lookup;
use super::route_load::RouteLoad;
use super::select::Select;
use crate::bundles::{Congestion, Upsets, route_tables};
use crate::rtl::prelude::*;
use flitsmith_formats::{DRAW_BITS, Entry, FabricParams, NodeParams, Selection};

record! {
    /// A way to go.
    Way {
        /// False if no table leaves: this is the place.
        leaves: bool,
        /// The output.
        port: Word,
        /// Its link is dead.
        dead: Word,
        /// The VC class there.
        class: Word,
        /// About how many hops are left.
        hops: Word,
        /// The load of the output, plus that of the one which the route takes at the next router.
        load: Word,
    }
}

impl Way {
    pub(super) fn shape(fabric: &FabricParams, node: &NodeParams) -> Self {
        let Entry { class, hops, .. } = Entry::shape(fabric, node);
        let load =
            fabric.routing.weighing().map_or(0, |weighing| RouteLoad::bits(fabric, weighing));
        Self {
            leaves: false,
            port: Word::zero(node.port_bits()),
            dead: Word::zero(fabric.has_retry.into()),
            class,
            hops,
            load: Word::zero(load),
        }
    }
}

/// Finds the next hop towards one place. Each table is indexed by one digit, and the first whose
/// entry leaves by a link decides.
///
/// It is combinational, and grows with the tables and with the radix.
#[derive(LogicBlock, Documented)]
pub(super) struct Hop {
    about: About,
    /// A routing table, with an entry for each value of one digit of an address.
    pub(super) routes: Vec<Wire<In>>,
    /// What the router knows of congestion.
    pub(super) congestion: Congestion,
    /// The digits of the place.
    pub(super) place: Wire<In>,
    /// The path layer.
    pub(super) layer: Wire<In>,
    /// A bit for each table that counts.
    pub(super) consulted: Wire<In>,
    /// The last table that leaves decides instead.
    pub(super) reversed: Wire<In>,
    /// A fraction that chooses among an entry's ports.
    pub(super) draw: Wire<In>,
    /// Dead links are avoided, and the port after the drawn one wins if its load is lower.
    pub(super) weighs: Bit<In>,
    /// The next hop.
    pub(super) way: Wire<Out, Way>,
    /// The via that the entry suggests.
    pub(super) guide: Wire<Out>,
    /// The later hops, if the frame carries them.
    pub(super) rest: Wire<Out>,
    /// By table: its entry leaves.
    pub(super) leaving: Vec<Bit<Out>>,
    /// The entry says to discard the frame, or is beyond repair.
    pub(super) discards: Bit<Out>,
    /// The ECC errors that were found in this cycle.
    pub(super) upsets: Wire<Out, Upsets>,
    lookup: Vec<Lookup>,
    /// By table: the digit and the layer.
    index: Vec<Vec<Wire<Local>>>,
    /// By port.
    dead: Wire<Local>,
    living: Wire<Local>,
    avoids_dead: Const<bool>,
    _radix: usize,
    /// The decision of the tables from each one on.
    from: Vec<Wire<Local, Entry>>,
    entry: Wire<Local, Entry>,
    select: Optional<Select>,
    /// By port; zero for an endpoint's.
    loads: Vec<Wire<Local>>,
    route_load: Optional<RouteLoad>,
    port: Wire<Local>,
    first: Wire<Local>,
    second: Wire<Local>,
    digit_low: Vec<Const>,
    tables: Const,
    endpoints: Const,
    links: Const,
    load_bits: Const,
    least_loaded: Const<bool>,
}

impl Hop {
    /// `fields` are the bits of a place that index each table, from the first on.
    pub(super) fn new(
        fabric: &FabricParams,
        node: &NodeParams,
        fields: &[std::ops::Range<usize>],
    ) -> Self {
        let (entry, way, routing) =
            (Entry::shape(fabric, node), Way::shape(fabric, node), &fabric.routing);
        let weighing = routing.weighing().filter(|_| !node.links.is_empty());
        let port = || Wire::new(node.port_bits());
        Self {
            about: About::of::<Self>("hop").inline(),
            routes: route_tables(fabric, node),
            congestion: Congestion::new(fabric, node),
            place: Wire::new(fields.iter().map(|field| field.end).max().unwrap_or(0)),
            consulted: Wire::new(fields.len()),
            reversed: Wire::new(routing.has_both_orders.into()),
            draw: Wire::new(DRAW_BITS),
            weighs: Bit::default(),
            guide: Wire::like(&entry.guide),
            leaving: many(fields.len(), Bit::default),
            discards: Bit::default(),
            upsets: Wire::like(&Upsets::NONE),
            dead: Wire::new(node.radix()),
            living: Wire::new(node.radix()),
            avoids_dead: Const::new(fabric.has_retry && routing.is_adaptive),
            _radix: node.radix(),
            layer: Wire::new(routing.layer_bits()),
            rest: Wire::like(&entry.rest),
            lookup: fields
                .iter()
                .map(|it| Lookup::new(fabric, &entry, it.len() + routing.layer_bits()))
                .collect(),
            index: fields
                .iter()
                .map(|it| [it.len(), routing.layer_bits()].map(Wire::new).into())
                .collect(),
            from: many(fields.len() + 1, || Wire::like(&entry)),
            select: optional(routing.selection.is_some(), || Select::new(node)),
            loads: many(node.radix(), || Wire::new(routing.load_bits)),
            route_load: weighing.map(|weighing| RouteLoad::new(fabric, node, weighing)).into(),
            port: port(),
            first: port(),
            second: port(),
            digit_low: fields.iter().map(|field| Const::new(field.start)).collect(),
            tables: Const::new(fields.len()),
            endpoints: Const::new(node.endpoints),
            links: Const::new(node.links.len()),
            load_bits: Const::new(routing.load_bits),
            least_loaded: Const::new(routing.selection == Some(Selection::LeastLoaded)),
            way: Wire::like(&way),
            entry: Wire::like(&entry),
        }
    }
}

impl Logic for Hop {
    #[hdl_gen]
    fn update(&mut self) {
        self.from[self.tables.val().index()].next = bits_as(0, &self.entry);
        self.discards.next = false;
        self.upsets.next = bits_as(0, &self.upsets);
        for k in 0..self.lookup.len() {
            self.discards.next = self.lookup[k].discards.val();
            self.upsets.next = self.lookup[k].upsets.val();
            self.lookup[k].routes.next = self.routes[k].val();
            self.index[k][1].next = self.layer.val();
            self.lookup[k].digit.next = self.index[k].val();
            self.index[k][0].next =
                self.place.val().get_bits::<FIT>(self.digit_low[k].val().index());
            self.lookup[k].consulted.next = self.consulted.val().get_bit(k);
            self.lookup[k].otherwise.next = self.from[k + 1].val();
            self.from[k].next = self.lookup[k].decision.val();
            self.leaving[k].next = self.lookup[k].leaves.val();
        }
        self.entry.next = self.from[0].val();
        for k in 0..self.lookup.len() {
            if self.reversed.val().any() && self.lookup[k].leaves.val() {
                self.entry.next = self.from[k].val();
            }
        }

        for p in 0..self.endpoints.val().index() {
            self.loads[p].next = 0.into();
        }
        for l in 0..self.links.val().index() {
            self.loads[l + self.endpoints.val().index()].next =
                self.congestion.loads.val().get_bits::<FIT>(l * self.load_bits.val().index());
        }

        self.first.next = self.entry.val().ports.get_bits::<FIT>(0);
        self.second.next = 0.into();
        self.dead.next = bits(self.congestion.dead.val(), self._radix) << self.endpoints.val();
        self.living.next = self.entry.val().ports & !self.dead.val();
        if self.select.present.val() {
            self.select.ports.next = self.entry.val().ports;
            if self.avoids_dead.val() && self.weighs.val() && self.living.val().any() {
                self.select.ports.next = self.living.val();
            }
            self.select.draw.next = self.draw.val();
            self.first.next = self.select.first.val();
            self.second.next = self.select.second.val();
        }
        self.port.next = self.first.val();
        if self.least_loaded.val()
            && self.weighs.val()
            && self.loads[self.second.val().index()].val()
                < self.loads[self.first.val().index()].val()
        {
            self.port.next = self.second.val();
        }

        self.way.next.load = 0.into();
        if self.route_load.present.val() {
            Congestion::link(&mut self.congestion, &mut self.route_load.congestion);
            self.route_load.entry.next = self.entry.val();
            self.route_load.port.next = self.port.val();
            self.way.next.load = self.route_load.load.val();
        }
        self.way.next.leaves = self.entry.val().leaves;
        self.way.next.port = self.port.val();
        self.way.next.dead = self.dead.val().get_bit(self.port.val().index()).into();
        self.way.next.class = self.entry.val().class;
        self.way.next.hops = self.entry.val().hops;
        self.guide.next = self.entry.val().guide;
        self.rest.next = self.entry.val().rest;
    }
}
