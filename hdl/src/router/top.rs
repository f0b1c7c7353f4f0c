use super::column::Column;
use super::input::Input;
use crate::bundles::{Congestion, InputEvents, Rx, Tx, route_tables};
use crate::routing::LoadMonitor;
use crate::rtl::prelude::*;
use flitsmith_formats::registers::UPSET_PLACE_BITS;
use flitsmith_formats::{FabricParams, Flit, NodeParams, SEED_BITS, input_salt};
use num_bigint::BigUint;

flitsmith_formats::field_names! {
    /// The ports of a router or of a collective engine that only management registers use.
    StatusPort: events, stores, stalled, settled, busy, bias, flush, paused
}

/// Input-queued wormhole router with virtual channels and credit flow control. A flit is routed and
/// stored, wins its output, and crosses the switch. Endpoint ports come first, then links.
///
/// With columns, each group of outputs has a switch of its own, and a bank of queues at each input.
///
/// Every output comes from a register. Buffers grow with the radix, and the switch and its
/// allocator with the square of the radix. Tie the routes and turns to constants, and synthesis
/// folds them away.
#[derive(LogicBlock, Documented)]
pub(crate) struct Router {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// A routing table, with an entry for each value of one digit of an address.
    pub(crate) routes: Vec<Wire<In>>,
    /// For one input, a bit for each output that some route takes.
    pub(crate) turns: Vec<Wire<In>>,
    /// Keys the flow hash and starts the random numbers. Tie it to a constant.
    pub(crate) seed: Wire<In>,
    /// One input.
    pub(crate) rx: Vec<Rx>,
    /// One output.
    pub(crate) tx: Vec<Tx>,
    /// For one endpoint, a bit for each message class that returns a credit.
    pub(crate) freed: Vec<Wire<In>>,
    /// One-hot: the message class that goes first in this cycle.
    pub(crate) turn: Wire<In>,
    /// The loads that the router beyond one link has reported.
    pub(crate) hints_in: Vec<Wire<In>>,
    /// The load of each output, for the neighbours.
    pub(crate) hints_out: Wire<Out>,
    /// By link: it can take only the flits that are already granted.
    pub(crate) blocked: Vec<Bit<In>>,
    /// By link: it has failed.
    pub(crate) dead: Vec<Bit<In>>,
    /// What a detour must save, in flits times hops.
    pub(crate) bias: Wire<In>,
    /// Two places in the next flit stored at one input, each plus one, to be written wrong.
    pub(crate) upset: Vec<Wire<In>>,
    /// What happened at one input a cycle ago.
    pub(crate) events: Vec<Wire<Out, InputEvents>>,
    /// By input: a flit is stored at this edge.
    pub(crate) stores: Vec<Bit<Out>>,
    /// For one message class of one endpoint, a bit for each input that stored a flit for it a cycle ago.
    pub(crate) stored_for: Vec<Wire<Out>>,
    /// By output: some VC has no credit.
    pub(crate) stalled: Vec<Bit<Out>>,
    /// By output: no credit is out.
    pub(crate) settled: Vec<Bit<Out>>,
    known_dead: Reg,
    load_monitor: Optional<LoadMonitor>,
    salt: Vec<Const>,
    first_link: Const,
    inputs: Vec<Input>,
    columns: Vec<Column>,
    /// By output: its column, and its place in that.
    column_of: Vec<Const>,
    place_of: Vec<Const>,
    /// By output: its `freed`, and its `blocked`.
    frees: Vec<Wire<Local>>,
    is_blocked: Vec<Bit<Local>>,
    /// By element of `stored_for`: its bits, its endpoint and its class.
    has_stored: Vec<Vec<Bit<Local>>>,
    endpoint_of: Vec<Const>,
    class_of: Vec<Const>,
}

impl Router {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams) -> Self {
        let radix = node.radix();

        let is_link = |port| port >= node.endpoints;
        let sent = |port| if is_link(port) { Flit::shape(fabric) } else { Flit::ejected(fabric) };
        let columns = fabric.columns(node);
        let classes = fabric.controlled_classes();
        let streams = node.endpoints * classes;

        Self {
            about: About::of::<Self>(format!("router_{radix}"))
                .with("columns", columns.len() > 1)
                .noted(format!(
                    "A flit from an endpoint is on an output {} cycles after it arrives, if nothing is in its way.",
fabric.router_cycles()
                ))
                .qualified(format!("with_{}_endpoints", node.endpoints)),
            clock: Wire::default(),
            routes: route_tables(fabric, node),
            turns: many(radix, || Wire::new(radix)),
            seed: Wire::new(SEED_BITS),
            hints_in: many(node.links.len(), || Wire::new(fabric.hint_bits())),
            hints_out: Wire::new(fabric.hint_bits()),
            blocked: many(node.links.len(), Bit::default),
            dead: many(node.links.len(), Bit::default),
            bias: Wire::new(fabric.bias_bits()),
            upset: many(radix, || Wire::new(2 * UPSET_PLACE_BITS)),
            events: many(radix, || Wire::like(&InputEvents::shape(columns.len()))),
            stores: many(radix, Bit::default),
            stalled: many(radix, Bit::default),
            settled: many(radix, Bit::default),
            known_dead: Reg::new(Congestion::new(fabric, node).dead.val().bits()),
            load_monitor: optional(fabric.routing.counts_loads(), || {
                LoadMonitor::new(fabric, node)
            }),
            salt: (0..radix).map(|port| Const::new(BigUint::from(input_salt(port)))).collect(),
            first_link: Const::new(node.endpoints),
            rx: many(radix, || Rx::new(&Flit::shape(fabric))),
            tx: (0..radix).map(|port| Tx::new(&sent(port))).collect(),
            inputs: (0..radix).map(|port| Input::new(fabric, node, port)).collect(),
            columns: columns.iter().map(|ports| Column::new(fabric, node, ports.clone())).collect(),
            column_of: (0..columns.len())
                .flat_map(|k| many(columns[k].len(), || Const::new(k)))
                .collect(),
            place_of: columns.iter().flat_map(|ports| (0..ports.len()).map(Const::new)).collect(),
            frees: many(radix, || Wire::new(fabric.rival_classes())),
            is_blocked: many(radix, Bit::default), stored_for: many(streams, || Wire::new(radix)), has_stored: many(streams, || many(radix, Bit::default)),
endpoint_of: (0..streams).map(|stream| Const::new(stream / classes)).collect(),
class_of: (0..streams).map(|stream| Const::new(stream % classes)).collect(),
            freed: many(node.endpoints, || Wire::new(fabric.rival_classes())),
            turn: Wire::new(fabric.router.turn_bits()),
        }
    }
}

impl Logic for Router {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, known_dead);
        self.known_dead.d.next = 0.into();

        for i in 0..self.inputs.len() {
            clock!(self, clock, inputs[i]);
            Rx::link(&mut self.rx[i], &mut self.inputs[i].rx);
            for k in 0..self.routes.len() {
                self.inputs[i].routes[k].next = self.routes[k].val();
            }
            self.inputs[i].seed.next = self.seed.val();
            self.inputs[i].salt.next = self.salt[i].val();
            self.inputs[i].congestion.loads.next = 0.into();
            self.inputs[i].congestion.heard.next = 0.into();
            self.inputs[i].congestion.dead.next = self.known_dead.q.val();
            self.inputs[i].congestion.bias.next = self.bias.val();
            self.stores[i].next = self.inputs[i].flit.val().to_bits().get_bit(0);
            self.events[i].next = self.inputs[i].events.val();
            self.frees[i].next = 0.into();
            self.is_blocked[i].next = false;
        }
        for e in 0..self.freed.len() {
            self.frees[e].next = self.freed[e].val();
        }
        for l in 0..self.blocked.len() {
            self.is_blocked[l + self.first_link.val().index()].next = self.blocked[l].val();
            self.known_dead.d.next = self.dead.val();
        }

        for k in 0..self.columns.len() {
            clock!(self, clock, columns[k]);
            self.columns[k].turn.next = self.turn.val();
            for i in 0..self.inputs.len() {
                self.columns[k].flit[i].next = self.inputs[i].flit.val();
                self.columns[k].exit[i].next = self.inputs[i].exit.val();
                self.columns[k].turns[i].next = self.turns[i].val();
                self.columns[k].upset[i].next = self.upset[i].val();
                self.inputs[i].vacated[k].next = self.columns[k].credit[i].val();
                self.inputs[i].upsets[k].next = self.columns[k].upsets[i].val();
            }
        }
        for o in 0..self.tx.len() {
            Tx::link(
                &mut self.tx[o],
                &mut self.columns[self.column_of[o].val().index()].tx
                    [self.place_of[o].val().index()],
            );
            self.columns[self.column_of[o].val().index()].freed[self.place_of[o].val().index()]
                .next = self.frees[o].val();
            self.columns[self.column_of[o].val().index()].blocked[self.place_of[o].val().index()]
                .next = self.is_blocked[o].val();
            self.stalled[o].next = self.columns[self.column_of[o].val().index()].stalled
                [self.place_of[o].val().index()]
            .val();
            self.settled[o].next = self.columns[self.column_of[o].val().index()].settled
                [self.place_of[o].val().index()]
            .val();
        }

        for s in 0..self.stored_for.len() {
            self.stored_for[s].next = self.has_stored[s].val();
            for i in 0..self.inputs.len() {
                self.has_stored[s][i].next =
                    self.inputs[i].stored.val().get_bit(self.endpoint_of[s].val().index())
                        && self.inputs[i].stored_vc.val() == self.class_of[s].val();
            }
        }

        self.hints_out.next = 0.into();
        if self.load_monitor.present.val() {
            clock!(self, clock, load_monitor);
            self.load_monitor.dead.next = self.known_dead.q.val();
            self.hints_out.next = self.load_monitor.hints_out.val();
            for i in 0..self.inputs.len() {
                self.inputs[i].congestion.loads.next = self.load_monitor.loads.val();
                self.inputs[i].congestion.heard.next = self.load_monitor.heard.val();
                self.load_monitor.stored[i].next = self.inputs[i].stored.val();
            }
            for l in 0..self.hints_in.len() {
                self.load_monitor.hints_in[l].next = self.hints_in[l].val();
                self.load_monitor.returned[l].next =
                    self.tx[l + self.first_link.val().index()].credit.val().to_bits().get_bit(0);
            }
        }
    }
}
