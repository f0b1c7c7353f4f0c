//! The input-queued router.

mod bidder;
mod buffer;
mod credits;
mod crossbar;
mod free_list;
mod input;
mod output;
mod picker;
mod queue;
mod records;
mod transit_first;
mod watchdog;

use crate::bundles::{Congestion, Flit, InputEvents, Rx, Tx, route_tables};
use crate::registers::UPSET_PLACE_BITS;
use crate::routing::{Exit, Sensor};
use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams, SEED_BITS, input_salt};
use crossbar::Crossbar;
use input::Input;
use num_bigint::BigUint;
use output::Output;
pub(crate) use records::Cargo;
use records::Claim;
use watchdog::Watchdog;

const ABOUT: &str = "Input-queued wormhole router with virtual channels and credit flow control. \
    A flit is routed and stored, wins its output, and crosses the switch. Every output comes from \
    a register. Tie the routes and turns to constants, and synthesis folds them away.";

/// See [`ABOUT`]. Endpoint ports come first, then links.
#[derive(LogicBlock)]
pub(crate) struct Router {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) routes: Vec<Wire<In>>,
    /// By input, then output: some route takes this turn.
    pub(crate) turns: Vec<Wire<In>>,
    pub(crate) seed: Wire<In>,
    pub(crate) rx: Vec<Rx>,
    pub(crate) tx: Vec<Tx>,
    /// By endpoint, if it has several message classes: a bit for each that returns a credit.
    pub(crate) freed: Vec<Wire<In>>,
    /// One-hot: the message class that goes first, if they have weights.
    pub(crate) turn: Wire<In>,
    /// By link: the neighbour's loads. The router's own go to them all.
    pub(crate) hints_in: Vec<Wire<In>>,
    pub(crate) hints_out: Wire<Out>,
    /// By link, from its link layer.
    pub(crate) blocked: Vec<Bit<In>>,
    pub(crate) dead: Vec<Bit<In>>,
    /// To and from the management registers; all but the bias are by port.
    pub(crate) bias: Wire<In>,
    pub(crate) upset: Vec<Wire<In>>,
    pub(crate) events: Vec<Wire<Out, InputEvents>>,
    pub(crate) stores: Vec<Bit<Out>>,
    pub(crate) stalled: Vec<Bit<Out>>,
    pub(crate) settled: Vec<Bit<Out>>,
    known_dead: Reg,
    sensor: Vec<Sensor>,
    salt: Vec<Const>,
    first_link: Const,
    inputs: Vec<Input>,
    outputs: Vec<Output>,
    crossbar: Crossbar,
    /// With one queue an input has no other work, and round robin is enough.
    watchdog: Vec<Watchdog>,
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
        let cargo_bits = |travels_on| Cargo::shape(fabric, node, travels_on).bits();
        let switched: Vec<_> = (0..radix).map(|port| cargo_bits(is_link(port))).collect();
        let vc_bits = Exit::shape(fabric, node).vc.bits();
        Self {
            about: About::new(format!("router_{radix}"), ABOUT),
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
            sensor: optional(fabric.routing.counts_loads(), || Sensor::new(fabric, node)),
            salt: (0..radix).map(|port| Const::new(BigUint::from(input_salt(port)))).collect(),
            first_link: Const::new(node.endpoints),
            rx: many(radix, || Rx::new(&Flit::shape(fabric))),
            tx: (0..radix).map(|port| Tx::new(&sent(port))).collect(),
            inputs: (0..radix).map(|port| Input::new(fabric, node, port)).collect(),
            outputs: (0..radix).map(|port| Output::new(fabric, node, port)).collect(),
            crossbar: Crossbar::new(cargo_bits(!node.links.is_empty()), &switched, fabric),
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
            turn: Wire::new(fabric.class_weights.len()),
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
            self.crossbar.from[i].next = self.inputs[i].cargo.val();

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
        for _s in 0..self.sensor.len() {
            clock!(self, clock, sensor[0]);
            self.sensor[0].dead.next = self.known_dead.q.val();
            self.hints_out.next = self.sensor[0].hints_out.val();
            for i in 0..self._radix {
                self.inputs[i].congestion.loads.next = self.sensor[0].loads.val();
                self.inputs[i].congestion.heard.next = self.sensor[0].heard.val();
                self.sensor[0].stored[i].next = self.inputs[i].stored.val();
            }
            for l in 0..self.hints_in.len() {
                self.sensor[0].hints_in[l].next = self.hints_in[l].val();
                self.sensor[0].returned[l].next =
                    self.tx[l + self.first_link.val().index()].credit.val().to_bits().get_bit(0);
            }
        }

        for _w in 0..self.watchdog.len() {
            clock!(self, clock, watchdog[0]);
            self.claim.next = self.watchdog[0].claim.val();
            for p in 0..self._radix {
                self.inputs[p].watched.next = self.watchdog[0].queue.val();
                self.watchdog[0].report[p].next = self.inputs[p].report.val();
                if self.watchdog[0].port.val() == p {
                    self.inputs[p].urgent.next = self.claim.val().valid;
                    self.inputs[p].admit.next = self.watchdog[0].admit.val();
                }
                self.outputs[p].claimed.next = self.claim.val().valid && self.claim.val().port == p;
                self.outputs[p].claimed_vc.next = self.claim.val().vc.get_bits::<FIT>(0);
                self.watchdog[0].claim_is_free[p].next = self.outputs[p].claim_is_free.val();
            }
        }
    }
}
