//! A router with all that belongs to it, so that a fabric is only nodes and wires.

use crate::bundles::{Flit, Rx, StreamIn, StreamOut, Upsets, route_tables};
use crate::collective::{Contribution, Engine, Outcome};
use crate::endpoint::Adapters;
use crate::link::{Cable, LinkEnd, LinkStatus};
use crate::management::{Message, Registers};
use crate::parts::Rota;
use crate::router::Router;
use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams, SEED_BITS};

const ABOUT: &str = "A router, the adapters of its endpoints, and its ends of its links. Wire each \
    link's outputs to the inputs at the far end, and tie the ids, routes, turns and seed to \
    constants.";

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
    /// Its part of each tree.
    branch: Vec<Wire<In>>,
    /// The router's number, on the management chain and in timeouts.
    number: Wire<In>,
    chain_in: Wire<In>,
    chain_out: Wire<Out>,
    /// By endpoint, then message class.
    s_axis: Vec<StreamIn>,
    m_axis: Vec<StreamOut>,
    /// By endpoint, then tree.
    s_coll: Vec<Contribution>,
    m_coll: Vec<Outcome>,
    link: Vec<Cable>,
    engine: Vec<Engine>,
    router: Router,
    endpoint: Vec<Adapters>,
    rota: Vec<Rota>,
    turn: Wire<Local>,
    classes: Const,
    link_end: Vec<LinkEnd>,
    registers: Vec<Registers>,
    /// By port, for the registers.
    status: Vec<Wire<Local, LinkStatus>>,
    /// By link: the flit for the router.
    arriving: Vec<Wire<Local, Flit>>,
    /// By link: see [`LinkEnd::is_pending`].
    pending: Vec<Bit<Local>>,
    tables: Wire<Local>,
    first_link: Const,
    bias: Const,
    is_writable: Const<bool>,
    writable_trees: Const,
    no_upsets: Const<Upsets>,
}

impl Node {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams) -> Self {
        let management = fabric.management.as_ref();
        let chain_bits = management.map_or(0, |management| Message::shape(management).bits());
        let routers = management.map(|it| it.routers).or(fabric.collective.map(|it| it.routers));
        let trees = || fabric.collective.iter().cycle().take(fabric.trees());
        let members = || trees().cycle().take(node.endpoints * fabric.trees());
        Self {
            about: About::new(format!("node_{}", node.radix()), ABOUT),
            clock: Wire::default(),
            id: many(node.endpoints, || Wire::new(fabric.id_bits())),
            routes: route_tables(fabric, node),
            turns: many(node.radix(), || Wire::new(node.radix())),
            seed: Wire::new(SEED_BITS),
            branch: trees().map(|sizes| Wire::new(sizes.branch_bits(node))).collect(),
            number: Wire::new(index_bits(routers.unwrap_or(0) + 1)),
            s_coll: members().map(Contribution::new).collect(),
            m_coll: members().map(|sizes| Outcome::new(fabric, sizes)).collect(),
            engine: fabric
                .collective
                .iter()
                .map(|sizes| Engine::new(fabric, sizes, node))
                .collect(),
            chain_in: Wire::new(chain_bits),
            chain_out: Wire::new(chain_bits),
            s_axis: many(node.endpoints * fabric.message_classes, || StreamIn::new(fabric)),
            m_axis: many(node.endpoints * fabric.message_classes, || StreamOut::new(fabric)),
            link: node.links.iter().map(|&link| Cable::new(fabric, link)).collect(),
            router: Router::new(fabric, node),
            endpoint: many(node.endpoints, || Adapters::new(fabric, node.endpoint_buffer_flits)),
            rota: optional(!fabric.class_weights.is_empty(), || Rota::new(&fabric.class_weights)),
            turn: Wire::new(fabric.class_weights.len()),
            classes: Const::new(fabric.message_classes),
            link_end: node.links.iter().map(|&link| LinkEnd::new(fabric, link)).collect(),
            registers: management.iter().map(|sizes| Registers::new(fabric, node, sizes)).collect(),
            status: many(node.radix(), || Wire::like(&LinkStatus::shape())),
            arriving: many(node.links.len(), || Wire::like(&Flit::shape(fabric))),
            pending: many(node.links.len(), Bit::default),
            tables: Wire::new(fabric.table_state_bits()),
            first_link: Const::new(node.endpoints),
            bias: Const::new(fabric.routing.weighing().map_or(0, |weighing| weighing.bias)),
            writable_trees: Const::new(trees().filter(|sizes| sizes.is_writable).count()),
            is_writable: Const::new(fabric.has_writable_tables()),
            no_upsets: Const::new(Upsets::NONE),
        }
    }
}

impl Logic for Node {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, router);
        self.router.seed.next = self.seed.val();
        self.router.bias.next = self.bias.val();
        self.chain_out.next = 0.into();
        self.tables.next = 0.into();
        self.turn.next = 0.into();
        for _r in 0..self.rota.len() {
            clock!(self, clock, rota[0]);
            self.turn.next = self.rota[0].turn.val();
        }
        self.router.turn.next = self.turn.val();
        for k in 0..self.routes.len() {
            self.router.routes[k].next = self.routes[k].val();
        }
        for p in 0..self.turns.len() {
            self.router.turns[p].next = self.turns[p].val();
            self.router.upset[p].next = 0.into();
        }
        for e in 0..self.id.len() {
            clock!(self, clock, endpoint[e]);
            self.endpoint[e].id.next = self.id[e].val();
            self.endpoint[e].paused.next = 0.into();
            self.endpoint[e].isolated.next = 0.into();
            self.endpoint[e].turn.next = self.turn.val();
            self.router.freed[e].next = self.endpoint[e].freed.val();
            Rx::join(&mut self.router.rx[e], &mut self.endpoint[e].tx);
            Rx::join(&mut self.endpoint[e].rx, &mut self.router.tx[e]);
            for c in 0..self.classes.val().index() {
                StreamIn::link(
                    &mut self.s_axis[e * self.classes.val().index() + c],
                    &mut self.endpoint[e].s_axis[c],
                );
                StreamOut::link(
                    &mut self.m_axis[e * self.classes.val().index() + c],
                    &mut self.endpoint[e].m_axis[c],
                );
            }
            self.status[e].next = bits_as(0, &self.status[0]);
        }
        for l in 0..self.link.len() {
            clock!(self, clock, link_end[l]);
            Cable::link(&mut self.link[l], &mut self.link_end[l].cable);
            Rx::join(
                &mut self.router.rx[l + self.first_link.val().index()],
                &mut self.link_end[l].tx,
            );
            Rx::join(
                &mut self.link_end[l].rx,
                &mut self.router.tx[l + self.first_link.val().index()],
            );
            self.link_end[l].own_hints.next = self.router.hints_out.val();
            self.router.hints_in[l].next = self.link_end[l].far_hints.val();
            self.arriving[l].next = self.link_end[l].tx.flit.val();
            self.router.rx[l + self.first_link.val().index()].flit.next = self.arriving[l].val();
            self.link_end[l].own_freed.next = 0.into();
            self.link_end[l].tables.next = self.tables.val();
            self.pending[l].next = self.link_end[l].is_pending.val();
            self.router.blocked[l].next = self.link_end[l].blocked.val();
            self.status[l + self.first_link.val().index()].next = self.link_end[l].status.val();
            self.router.dead[l].next = self.link_end[l].dead.val();
        }

        for _c in 0..self.engine.len() {
            clock!(self, clock, engine[0]);
            self.engine[0].number.next = self.number.val();
            self.engine[0].flush.next = 0.into();
            self.engine[0].paused.next = false;
            for p in 0..self.turns.len() {
                self.engine[0].upset[p].next = 0.into();
            }
            for t in 0..self.branch.len() {
                self.engine[0].branch[t].next = self.branch[t].val();
            }
            for e in 0..self.id.len() {
                self.engine[0].id[e].next = self.id[e].val();
            }
            for k in 0..self.s_coll.len() {
                Contribution::link(&mut self.s_coll[k], &mut self.engine[0].s_coll[k]);
                Outcome::link(&mut self.m_coll[k], &mut self.engine[0].m_coll[k]);
            }
            for l in 0..self.link.len() {
                self.engine[0].from_link[l].next = self.link_end[l].tx.flit.val();
                self.arriving[l].next = self.engine[0].to_router[l].val();
                self.engine[0].from_router[l].next =
                    self.router.tx[l + self.first_link.val().index()].flit.val();
                self.link_end[l].rx.flit.next = self.engine[0].to_link[l].val();
                self.engine[0].dead[l].next = self.link_end[l].dead.val();
                self.engine[0].blocked[l].next = self.link_end[l].blocked.val();
                self.router.blocked[l].next =
                    self.link_end[l].blocked.val() || self.engine[0].reserved[l].val();
                self.engine[0].heard[l].next = self.link_end[l].far_freed.val();
                self.link_end[l].own_freed.next = self.engine[0].freed[l].val();
            }
        }

        for _r in 0..self.registers.len() {
            clock!(self, clock, registers[0]);
            self.registers[0].number.next = self.number.val();
            self.registers[0].chain_in.next = self.chain_in.val();
            self.chain_out.next = self.registers[0].chain_out.val();
            self.router.bias.next = self.registers[0].bias.val();
            self.registers[0].built.next = 0.into();
            self.tables.next = self.registers[0].tables.val();
            self.registers[0].trees_busy.next = 0.into();
            self.registers[0].term_upsets.next = self.no_upsets.val();
            for _c in 0..self.engine.len() {
                self.registers[0].trees_busy.next = self.engine[0].busy.val();
                self.registers[0].term_upsets.next = self.engine[0].upsets.val();
                for p in 0..self.turns.len() {
                    self.registers[0].term_arrives[p].next = self.engine[0].stores[p].val();
                    self.engine[0].upset[p].next = self.registers[0].term_upset[p].val();
                }
                self.engine[0].paused.next = self.registers[0].paused.val();
                self.engine[0].flush.next = self.registers[0].flush.val();
                // After a reset, its trees may be out of date. Its neighbours will tell.
                for l in 0..self.pending.len() {
                    if self.is_writable.val() && !self.tables.val().any() && self.pending[l].val() {
                        self.engine[0].paused.next = true;
                    }
                }
            }
            for t in 0..self.writable_trees.val().index() {
                self.registers[0].built_branch[t].next = self.branch[t].val();
                self.engine[0].branch[t].next = self.registers[0].branch[t].val();
            }
            if self.is_writable.val() {
                self.registers[0].built.next = self.routes[0].val();
                self.router.routes[0].next = self.registers[0].routes.val();
            }
            for p in 0..self.turns.len() {
                self.registers[0].sent[p].next = self.router.tx[p].flit.val().to_bits().get_bit(0);
                self.registers[0].arrives[p].next = self.router.stores[p].val();
                self.registers[0].stalled[p].next = self.router.stalled[p].val();
                self.registers[0].events[p].next = self.router.events[p].val();
                self.registers[0].link[p].next = self.status[p].val();
                self.router.upset[p].next = self.registers[0].upset[p].val();
            }
            for e in 0..self.id.len() {
                self.endpoint[e].paused.next = self.registers[0].paused_classes.val();
                self.endpoint[e].isolated.next = self.registers[0].isolated[e].val().into();
                self.registers[0].streams[e].next = self.endpoint[e].status.val();
                self.registers[0].id[e].next = self.id[e].val();
                self.registers[0].mid_frame[e].next = self.endpoint[e].mid_frame.val();
                self.registers[0].upsets[e].next = self.endpoint[e].upsets.val();

                self.registers[0].settled[e].next = self.router.settled[e].val()
                    && self.endpoint[e].settled.val()
                    && !self.endpoint[e].mid_frame.val();
            }
            for l in 0..self.link.len() {
                self.registers[0].upsets[l + self.first_link.val().index()].next =
                    self.link_end[l].upsets.val();

                self.registers[0].settled[l + self.first_link.val().index()].next =
                    self.router.settled[l + self.first_link.val().index()].val();
            }
        }
    }
}
