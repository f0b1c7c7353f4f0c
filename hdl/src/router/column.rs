use super::bank::Bank;
use super::crossbar::Crossbar;
use super::output::Output;
use super::records::{Claim, Vacancy};
use super::tap::Tap;
use super::watchdog::Watchdog;
use crate::bundles::{Tx, Upsets};
use crate::routing::Exit;
use crate::rtl::prelude::*;
use flitsmith_formats::registers::UPSET_PLACE_BITS;
use flitsmith_formats::{Contents, Credit, FabricParams, Flit, NodeParams};
use std::ops::Range;

/// Some of a router's outputs, with a switch and an allocator of their own, and a bank of queues at each
/// input. Columns never wait for each other, so an input can send to several at once, and only an input's
/// flit and its credits pass from one column to the next.
///
/// It adds no cycle to those of its parts. Its switch grows with the radix times its outputs.
#[derive(LogicBlock, Documented)]
pub(crate) struct Column {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The flit that one input stores at this edge, in this column or another.
    pub(crate) flit: Vec<Wire<In, Flit>>,
    /// Where that flit leaves the router.
    pub(crate) exit: Vec<Wire<In, Exit>>,
    /// For one input, a bit for each of the router's outputs that some route takes.
    pub(crate) turns: Vec<Wire<In>>,
    /// Two places in the next flit stored at one input, each plus one, to be written wrong.
    pub(crate) upset: Vec<Wire<In>>,
    /// The credit for a flit that leaves one input's bank at this edge.
    pub(crate) credit: Vec<Wire<Out, Credit>>,
    /// The ECC errors that one input's bank finds in this cycle.
    pub(crate) upsets: Vec<Wire<Out, Upsets>>,
    /// One output.
    pub(crate) tx: Vec<Tx>,
    /// For one output to an endpoint, a bit for each message class that returns a credit.
    pub(crate) freed: Vec<Wire<In>>,
    /// One-hot: the message class that goes first in this cycle.
    pub(crate) turn: Wire<In>,
    /// By output: its link can take only the flits that are already granted.
    pub(crate) blocked: Vec<Bit<In>>,
    /// By output: some VC has no credit.
    pub(crate) stalled: Vec<Bit<Out>>,
    /// By output: no credit is out.
    pub(crate) settled: Vec<Bit<Out>>,
    taps: Vec<Tap>,
    banks: Vec<Bank>,
    outputs: Vec<Output>,
    crossbar: Crossbar,
    /// With one queue an input has no other work, and round robin is enough.
    watchdog: Optional<Watchdog>,
    claim: Wire<Local, Claim>,
    /// The outputs' state, gathered for the inputs.
    may_start: Vec<Wire<Local>>,
    may_continue: Vec<Wire<Local>>,
    vacancy: Vec<Wire<Local, Vacancy>>,
    held: Vec<Bit<Local>>,
    /// The inputs' offers, gathered for the outputs.
    last: Vec<Bit<Local>>,
    continues: Vec<Bit<Local>>,
    lingers: Vec<Bit<Local>>,
    vc_bit: Vec<Vec<Bit<Local>>>,
    /// By input, then output.
    grant_to: Vec<Vec<Bit<Local>>>,
    /// By output, then input.
    is_turn: Vec<Vec<Bit<Local>>>,
    /// By message class, then input.
    of_class: Vec<Vec<Bit<Local>>>,
}

impl Column {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams, ports: Range<usize>) -> Self {
        let (radix, count) = (node.radix(), ports.len());
        let is_link = |port| port >= node.endpoints;
        let sent = |port| if is_link(port) { Flit::shape(fabric) } else { Flit::ejected(fabric) };
        let stored = |travels_on| Contents::shape(fabric, node, travels_on);
        let switched: Vec<_> = ports.clone().map(|port| stored(is_link(port))).collect();
        let exit = Exit::shape(fabric, node);
        let own_exit = Exit { port: Word::zero(index_bits(count)), ..exit.clone() };

        let credit = |port| Wire::like(&Credit::shape(fabric.input_vcs(is_link(port))));
        let by_vc = || many(count, || Wire::new(1 << exit.vc.bits()));
        let [by_input, by_output] = [radix, count].map(|ports| move || many(ports, Bit::default));
        Self {
            about: About::of::<Self>(format!("column_{radix}_from_{}", ports.start))
                .qualified(format!("with_{}_endpoints", node.endpoints))
                .inline_if(count == radix),
            clock: Wire::default(),
            flit: many(radix, || Wire::like(&Flit::shape(fabric))),
            exit: many(radix, || Wire::like(&exit)),
            turns: many(radix, || Wire::new(radix)),
            upset: many(radix, || Wire::new(2 * UPSET_PLACE_BITS)),
            credit: (0..radix).map(credit).collect(),
            upsets: many(radix, || Wire::like(&Upsets::NONE)),
            tx: ports.clone().map(|port| Tx::new(&sent(port))).collect(),
            freed: many(count, || Wire::new(fabric.rival_classes())),
            turn: Wire::new(fabric.router.turn_bits()),
            blocked: many(count, Bit::default),
            stalled: many(count, Bit::default),
            settled: many(count, Bit::default),
            taps: many(radix, || Tap::new(fabric, node, &ports, &own_exit)),
            banks: (0..radix)
                .map(|port| Bank::new(fabric, node, port, (&own_exit, count)))
                .collect(),
            outputs: ports.clone().map(|port| Output::new(fabric, node, port, count)).collect(),
            crossbar: Crossbar::new((&stored(!node.links.is_empty()), radix), &switched, fabric),
            watchdog: optional(fabric.queues(node, count) > 1, || {
                Watchdog::new(fabric, node, (&own_exit, count))
            }),
            claim: Wire::like(&Claim::shape(&own_exit)),
            may_start: by_vc(),
            may_continue: by_vc(),
            vacancy: many(count, || Wire::like(&Vacancy::shape(fabric.output_vcs(node)))),
            held: by_output(),
            last: by_input(),
            continues: by_input(),
            lingers: by_input(),
            vc_bit: many(fabric.vc_bits(), by_input),
            grant_to: many(radix, by_output),
            is_turn: many(count, by_input),
            of_class: many(fabric.rival_classes(), by_input),
        }
    }
}

impl Logic for Column {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, crossbar);
        self.claim.next = bits_as(0, &self.claim);
        for i in 0..self.banks.len() {
            clock!(self, clock, banks[i]);
            self.taps[i].flit.next = self.flit[i].val();
            self.taps[i].exit.next = self.exit[i].val();
            self.taps[i].turns.next = self.turns[i].val();
            self.banks[i].flit.next = self.taps[i].own_flit.val();
            self.banks[i].exit.next = self.taps[i].own_exit.val();
            self.banks[i].upset.next = self.upset[i].val();
            self.credit[i].next = self.banks[i].vacated.val();
            self.upsets[i].next = self.banks[i].upsets.val();
            self.banks[i].turns.next = self.taps[i].own_turns.val();
            self.banks[i].may_start.next = self.may_start.val();
            self.banks[i].may_continue.next = self.may_continue.val();
            self.banks[i].held.next = self.held.val();
            self.banks[i].turn.next = self.turn.val();
            for c in 0..self.of_class.len() {
                self.of_class[c][i].next = self.banks[i].asks_in[c].val();
            }
            self.last[i].next = self.banks[i].last.val();
            self.continues[i].next = self.banks[i].continues.val();
            self.lingers[i].next = self.banks[i].lingers.val();
            for k in 0..self.vc_bit.len() {
                self.vc_bit[k][i].next = self.banks[i].vc.val().get_bit(k);
            }
            for o in 0..self.outputs.len() {
                self.outputs[o].request[i].next = self.banks[i].request.val().get_bit(o);
                self.banks[i].vacancy[o].next = self.vacancy[o].val();
                self.is_turn[o][i].next = self.taps[i].own_turns.val().get_bit(o);
                self.grant_to[i][o].next = self.outputs[o].grant.val().get_bit(i);
            }
            self.banks[i].granted.next = self.grant_to[i].val().any();
            self.crossbar.from[i].next = self.banks[i].contents.val();

            self.banks[i].watched.next = 0.into();
            self.banks[i].urgent.next = false;
            self.banks[i].admit.next = false;
        }

        for o in 0..self.outputs.len() {
            clock!(self, clock, outputs[o]);
            Tx::link(&mut self.tx[o], &mut self.outputs[o].tx);
            self.may_start[o].next = self.outputs[o].may_start.val();
            self.may_continue[o].next = self.outputs[o].may_continue.val();
            self.vacancy[o].next = self.outputs[o].vacancy.val();
            self.held[o].next = self.outputs[o].held.val();
            self.outputs[o].last.next = self.last.val();
            self.outputs[o].continues.next = self.continues.val();
            self.outputs[o].lingers.next = self.lingers.val();
            self.outputs[o].turn.next = self.turn.val();
            self.outputs[o].freed.next = self.freed[o].val().get_bits::<FIT>(0);
            for c in 0..self.of_class.len() {
                self.outputs[o].of_class[c].next = self.of_class[c].val();
            }
            for k in 0..self.vc_bit.len() {
                self.outputs[o].vc_bit[k].next = self.vc_bit[k].val();
            }
            self.crossbar.turns[o].next = self.is_turn[o].val();
            self.crossbar.grant[o].next = self.outputs[o].grant.val();
            self.outputs[o].switched.next = self.crossbar.to[o].val();

            self.stalled[o].next = self.outputs[o].stalled.val();
            self.settled[o].next = self.outputs[o].settled.val();
            self.outputs[o].blocked.next = self.blocked[o].val().into();
            self.outputs[o].claimed.next = self.claim.val().valid && self.claim.val().port == o;
            self.outputs[o].claimed_vc.next = self.claim.val().vc.get_bits::<FIT>(0);
        }

        if self.watchdog.present.val() {
            clock!(self, clock, watchdog);
            self.claim.next = self.watchdog.claim.val();
            for i in 0..self.banks.len() {
                self.banks[i].watched.next = self.watchdog.watched.val();
                self.watchdog.report[i].next = self.banks[i].report.val();
                if self.watchdog.port.val() == i {
                    self.banks[i].urgent.next = self.claim.val().valid;
                    self.banks[i].admit.next = self.watchdog.admit.val();
                }
            }
            for o in 0..self.outputs.len() {
                self.watchdog.claim_is_free[o].next = self.outputs[o].claim_is_free.val();
            }
        }
    }
}
