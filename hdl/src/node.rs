//! A router with all that belongs to it, so that a fabric is only nodes and wires.

use crate::bundles::{Credit, Flit, Rx, StreamIn, StreamOut, route_tables};
use crate::endpoint::{Egress, Ingress};
use crate::parts::Delay;
use crate::router::Router;
use crate::rtl::prelude::*;
use crate::{FabricParams, LinkParams, NodeParams, SEED_BITS};

const ABOUT: &str = "A router, the adapters of its endpoints, and the pipeline stages of the links \
    that arrive at it. Wire each link's outputs to the inputs at the far end, and tie the \
    ids, routes, turns and seed to constants.";

/// One end of a link, with its records packed.
#[derive(LogicInterface)]
struct LinkPort {
    flit_in: Wire<In>,
    credit_in: Wire<In>,
    hints_in: Wire<In>,
    flit_out: Wire<Out>,
    credit_out: Wire<Out>,
    hints_out: Wire<Out>,
}

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Node {
    about: About,
    clock: Wire<In, Clock>,
    /// Each endpoint's number.
    id: Vec<Wire<In>>,
    routes: Vec<Wire<In>>,
    turns: Vec<Wire<In>>,
    seed: Wire<In>,
    s_axis: Vec<StreamIn>,
    m_axis: Vec<StreamOut>,
    link: Vec<LinkPort>,
    router: Router,
    ingress: Vec<Ingress>,
    egress: Vec<Egress>,
    /// The arriving flits and credits, unpacked and delayed.
    flits: Vec<Delay<Flit>>,
    credits: Vec<Delay<Credit>>,
    hints: Vec<Delay<Word>>,
    first_link: Const,
}

impl Node {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams) -> Self {
        let (flit, credit) = (Flit::shape(fabric), Credit::shape(fabric.vcs));
        let hints = Word::zero(fabric.hint_bits());
        let stages = || node.links.iter().map(|link| link.latency - 1);
        let port = |link: &LinkParams| LinkPort {
            hints_in: Wire::new(fabric.hint_bits()),
            hints_out: Wire::new(if link.reports { fabric.hint_bits() } else { 0 }),
            flit_in: Wire::new(flit.bits()),
            credit_in: Wire::new(credit.bits()),
            flit_out: Wire::new(flit.bits()),
            credit_out: Wire::new(credit.bits()),
        };
        Self {
            about: About::new(format!("node_{}", node.radix()), ABOUT),
            clock: Wire::default(),
            id: many(node.endpoints, || Wire::new(fabric.id_bits())),
            routes: route_tables(fabric, node),
            turns: many(node.radix(), || Wire::new(node.radix())),
            seed: Wire::new(SEED_BITS),
            s_axis: many(node.endpoints, || StreamIn::new(fabric)),
            m_axis: many(node.endpoints, || StreamOut::new(fabric)),
            link: node.links.iter().map(port).collect(),
            router: Router::new(fabric, node),
            ingress: many(node.endpoints, || Ingress::new(fabric, node.endpoint_buffer_flits)),
            egress: many(node.endpoints, || Egress::new(fabric)),
            flits: stages().map(|cycles| Delay::new("flit", &flit, cycles)).collect(),
            credits: stages().map(|cycles| Delay::new("credit", &credit, cycles)).collect(),
            hints: stages().map(|cycles| Delay::new("hint", &hints, cycles)).collect(),
            first_link: Const::new(node.endpoints),
        }
    }
}

impl Logic for Node {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, router);
        self.router.seed.next = self.seed.val();
        for k in 0..self.routes.len() {
            self.router.routes[k].next = self.routes[k].val();
        }
        for p in 0..self.turns.len() {
            self.router.turns[p].next = self.turns[p].val();
        }
        for e in 0..self.id.len() {
            clock!(self, clock, ingress[e], egress[e]);
            self.ingress[e].id.next = self.id[e].val();
            StreamIn::link(&mut self.s_axis[e], &mut self.ingress[e].s_axis);
            Rx::join(&mut self.router.rx[e], &mut self.ingress[e].tx);
            Rx::join(&mut self.egress[e].rx, &mut self.router.tx[e]);
            StreamOut::link(&mut self.m_axis[e], &mut self.egress[e].m_axis);
        }
        for l in 0..self.link.len() {
            clock!(self, clock, flits[l], credits[l], hints[l]);
            self.hints[l].far.next = self.link[l].hints_in.val();
            self.router.hints_in[l].next = self.hints[l].near.val();
            self.link[l].hints_out.next = self.router.hints_out.val();
            self.flits[l].far.next = self.link[l].flit_in.val();
            self.credits[l].far.next = self.link[l].credit_in.val();
            self.router.rx[l + self.first_link.val().index()].flit.next = self.flits[l].near.val();
            self.router.tx[l + self.first_link.val().index()].credit.next =
                self.credits[l].near.val();
            self.link[l].flit_out.next =
                self.router.tx[l + self.first_link.val().index()].flit.val().into();
            self.link[l].credit_out.next =
                self.router.rx[l + self.first_link.val().index()].credit.val().into();
        }
    }
}
