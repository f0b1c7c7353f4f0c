use super::crossbar::Crossbar;
use super::input::Input;
use super::output::Output;
use super::records::Claim;
use super::watchdog::Watchdog;
use crate::bundles::{Congestion, InputEvents, Rx, Tx, route_tables};
use crate::routing::{Exit, LoadMonitor};
use crate::rtl::prelude::*;
use flitsmith_formats::Contents;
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
    /// By output: some VC has no credit.
    pub(crate) stalled: Vec<Bit<Out>>,
    /// By output: no credit is out.
    pub(crate) settled: Vec<Bit<Out>>,
    known_dead: Reg,
    load_monitor: Optional<LoadMonitor>,
    salt: Vec<Const>,
    first_link: Const,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
    crossbar: Crossbar,
    /// With one queue an input has no other work, and round robin is enough.
    watchdog: Optional<Watchdog>,
    claim: Wire<Local, Claim>,
    /// The outputs' state, gathered for the inputs.
    may_start: Vec<Wire<Local>>,
    may_continue: Vec<Wire<Local>>,
    held: Vec<Bit<Local>>,
    /// The inputs' offers, gathered for the outputs.
    last: Vec<Bit<Local>>,
    continues: Vec<Bit<Local>>,
    vc_bit: Vec<Vec<Bit<Local>>>,
    /// By input, then output.
    grant_to: Vec<Vec<Bit<Local>>>,
    /// By message class, then input.
    of_class: Vec<Vec<Bit<Local>>>,
    _radix: usize,
}

impl Router {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams) -> Self {
        let radix = node.radix();

        let is_link = |port| port >= node.endpoints;
        let sent = |port| if is_link(port) { Flit::shape(fabric) } else { Flit::ejected(fabric) };
        let stored = |travels_on| Contents::shape(fabric, node, travels_on);
        let switched: Vec<_> = (0..radix).map(|port| stored(is_link(port))).collect();
        let vc_bits = Exit::shape(fabric, node).vc.bits();
        Self {
            about: About::of::<Self>(format!("router_{radix}"))
                .noted(format!(
                    "A flit is on an output {} cycles after it arrives, if nothing is in its way.",
                    fabric.router.pipeline.router_cycles()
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
            events: many(radix, || Wire::like(&InputEvents::NONE)),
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
            outputs: (0..radix).map(|port| Output::new(fabric, node, port)).collect(),
            crossbar: Crossbar::new(&stored(!node.links.is_empty()), &switched, fabric),
            watchdog: optional(fabric.queues(node) > 1, || Watchdog::new(fabric, node)),
            claim: Wire::like(&Claim::shape(&Exit::shape(fabric, node))),
            may_start: many(radix, || Wire::new(1 << vc_bits)),
            may_continue: many(radix, || Wire::new(1 << vc_bits)),
            held: many(radix, Bit::default),
            last: many(radix, Bit::default),
            continues: many(radix, Bit::default),
            vc_bit: many(fabric.vc_bits(), || many(radix, Bit::default)),
            grant_to: many(radix, || many(radix, Bit::default)),
            freed: many(node.endpoints, || Wire::new(fabric.rival_classes())),
            turn: Wire::new(fabric.router.class_weights.len()),
            of_class: many(fabric.rival_classes(), || many(radix, Bit::default)),
            _radix: radix,
        }
    }
}

impl Logic for Router {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, crossbar, known_dead);
        self.known_dead.d.next = 0.into();
        self.claim.next = bits_as(0, &self.claim);
        for i in 0..self._radix {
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
            self.inputs[i].upset.next = self.upset[i].val();
            self.stores[i].next = self.inputs[i].stores.val();
            self.events[i].next = self.inputs[i].events.val();
            self.inputs[i].turns.next = self.turns[i].val();
            self.inputs[i].may_start.next = self.may_start.val();
            self.inputs[i].may_continue.next = self.may_continue.val();
            self.inputs[i].held.next = self.held.val();
            self.inputs[i].turn.next = self.turn.val();
            for c in 0..self.of_class.len() {
                self.of_class[c][i].next = self.inputs[i].asks_in[c].val();
            }
            self.last[i].next = self.inputs[i].last.val();
            self.continues[i].next = self.inputs[i].continues.val();
            for k in 0..self.vc_bit.len() {
                self.vc_bit[k][i].next = self.inputs[i].vc.val().get_bit(k);
            }
            for o in 0..self._radix {
                self.outputs[o].request[i].next = self.inputs[i].request.val().get_bit(o);
                self.grant_to[i][o].next = self.outputs[o].grant.val().get_bit(i);
            }
            self.inputs[i].granted.next = self.grant_to[i].val().any();
            self.crossbar.from[i].next = self.inputs[i].contents.val();

            self.inputs[i].watched.next = 0.into();
            self.inputs[i].urgent.next = false;
            self.inputs[i].admit.next = false;
        }

        for o in 0..self._radix {
            clock!(self, clock, outputs[o]);
            Tx::link(&mut self.tx[o], &mut self.outputs[o].tx);
            self.may_start[o].next = self.outputs[o].may_start.val();
            self.may_continue[o].next = self.outputs[o].may_continue.val();
            self.held[o].next = self.outputs[o].held.val();
            self.outputs[o].last.next = self.last.val();
            self.outputs[o].turn.next = self.turn.val();
            self.outputs[o].freed.next = 0.into();
            for c in 0..self.of_class.len() {
                self.outputs[o].of_class[c].next = self.of_class[c].val();
            }
            self.outputs[o].continues.next = self.continues.val();
            for k in 0..self.vc_bit.len() {
                self.outputs[o].vc_bit[k].next = self.vc_bit[k].val();
            }
            self.crossbar.grant[o].next = self.outputs[o].grant.val();
            self.outputs[o].switched.next = self.crossbar.to[o].val();

            self.stalled[o].next = self.outputs[o].stalled.val();
            self.settled[o].next = self.outputs[o].settled.val();
            self.outputs[o].blocked.next = 0.into();
            self.outputs[o].claimed.next = false;
            self.outputs[o].claimed_vc.next = 0.into();
        }

        for e in 0..self.freed.len() {
            self.outputs[e].freed.next = self.freed[e].val();
        }
        for l in 0..self.blocked.len() {
            self.outputs[l + self.first_link.val().index()].blocked.next =
                self.blocked[l].val().into();
            self.known_dead.d.next = self.dead.val();
        }

        self.hints_out.next = 0.into();
        if self.load_monitor.present.val() {
            clock!(self, clock, load_monitor);
            self.load_monitor.dead.next = self.known_dead.q.val();
            self.hints_out.next = self.load_monitor.hints_out.val();
            for i in 0..self._radix {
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

        if self.watchdog.present.val() {
            clock!(self, clock, watchdog);
            self.claim.next = self.watchdog.claim.val();
            for p in 0..self._radix {
                self.inputs[p].watched.next = self.watchdog.queue.val();
                self.watchdog.report[p].next = self.inputs[p].report.val();
                if self.watchdog.port.val() == p {
                    self.inputs[p].urgent.next = self.claim.val().valid;
                    self.inputs[p].admit.next = self.watchdog.admit.val();
                }
                self.outputs[p].claimed.next = self.claim.val().valid && self.claim.val().port == p;
                self.outputs[p].claimed_vc.next = self.claim.val().vc.get_bits::<FIT>(0);
                self.watchdog.claim_is_free[p].next = self.outputs[p].claim_is_free.val();
            }
        }
    }
}
