//! A router with all that belongs to it, so that a fabric is only nodes and wires.

use crate::bundles::{CopyPort, Rx, StreamIn, StreamOut, Upsets, route_tables};
use crate::collective::{Contribution, Engine, Outcome};
use crate::interface::Adapters;
use crate::link::{Cable, LinkEnd, LinkStatus, SidebandPort};
use crate::management::{Message, Registers};
use crate::multicast::Multicast;
use crate::parts::WeightedRoundRobin;
use crate::router::Router;
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, Flit, NodeParams, SEED_BITS};

flitsmith_formats::field_names! {
    /// The ports of a node.
    NodePort: clock, id, routes, turns, seed, branch, groups, spanned, number, chain_in, chain_out,
        s_axis, m_axis, s_coll, m_coll, link
}

/// A router with the network interfaces of its endpoints and its ends of its links. Wire each
/// link's outputs to the inputs at the far end, and tie the constant ports.
///
/// Every output comes from a register. Most of its cost is the router's.
///
/// With trees, a collective engine shares the router's links.
///
/// With multicast, an engine copies the frames of groups, on the router's links.
///
/// With management, it has one stage of the chain of registers.
#[derive(LogicBlock, Documented)]
pub(crate) struct Node {
    about: About,
    clock: Wire<In, Clock>,
    /// The number of one of its endpoints. Tie it to a constant.
    id: Vec<Wire<In>>,
    /// A routing table, with an entry for each value of one digit of an address.
    routes: Vec<Wire<In>>,
    /// For one input, a bit for each output that some route takes. Tie it to a constant.
    turns: Vec<Wire<In>>,
    /// Keys the flow hash and starts the random numbers. Tie it to a constant.
    seed: Wire<In>,
    /// Its children, its parent and its patience in one tree. Tie it to a constant.
    branch: Vec<Wire<In>>,
    /// For each multicast group, a bit for each port that has a member beyond it. Tie it to a constant.
    groups: Wire<In>,
    /// A bit for each link that multicast can use. Tie it to a constant.
    spanned: Wire<In>,
    /// The router's number. Tie it to a constant.
    number: Wire<In>,
    /// The management chain, from the stage before.
    chain_in: Wire<In>,
    /// The management chain, to the next stage, a cycle later.
    chain_out: Wire<Out>,
    /// An AXI4-Stream into the fabric.
    s_axis: Vec<StreamIn>,
    /// An AXI4-Stream out of the fabric.
    m_axis: Vec<StreamOut>,
    /// An endpoint's contributions to one tree.
    s_coll: Vec<Contribution>,
    /// That tree's results for the endpoint.
    m_coll: Vec<Outcome>,
    /// A link to another node.
    link: Vec<Cable>,
    engine: Optional<Engine>,
    multicast: Optional<Multicast>,
    router: Router,
    endpoint: Vec<Adapters>,
    weighted_round_robin: Optional<WeightedRoundRobin>,
    turn: Wire<Local>,
    classes: Const,
    controlled_classes: Const,
    link_end: Vec<LinkEnd>,
    sideband: Vec<SidebandPort>,
    registers: Optional<Registers>,
    /// By port, for the registers.
    status: Vec<Wire<Local, LinkStatus>>,
    /// By link: the flit that comes for the router or the collective engine, and the one that they send.
    arriving: Vec<Wire<Local, Flit>>,
    leaving: Vec<Wire<Local, Flit>>,
    /// By link: the multicast engine keeps the router off it, and sends on it.
    is_reserved: Vec<Bit<Local>>,
    sends_copy: Vec<Bit<Local>>,
    /// By port: the multicast engine has no credit out.
    has_copied: Vec<Bit<Local>>,
    has_writable_groups: Const<bool>,
    /// By link: it is about to come up, or the far end has other tables.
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
            about: About::of::<Self>(format!("node_{}", node.radix()))
                .with("trees", fabric.trees() > 0)
                .with("multicast", fabric.groups() > 0)
                .with("management", management.is_some())
                .qualified(format!("with_{}_endpoints", node.endpoints)),
            clock: Wire::default(),
            id: many(node.endpoints, || Wire::new(fabric.id_bits())),
            routes: route_tables(fabric, node),
            turns: many(node.radix(), || Wire::new(node.radix())),
            seed: Wire::new(SEED_BITS),
            branch: trees().map(|sizes| Wire::new(sizes.branch_bits(node))).collect(),
            number: Wire::new(index_bits(routers.unwrap_or(0) + 1)),
            s_coll: members().map(Contribution::new).collect(),
            m_coll: members().map(|sizes| Outcome::new(fabric, sizes)).collect(),
            engine: fabric.collective.map(|sizes| Engine::new(fabric, &sizes, node)).into(),
            chain_in: Wire::new(chain_bits),
            chain_out: Wire::new(chain_bits),
            s_axis: many(node.endpoints * fabric.router.message_classes, || StreamIn::new(fabric)),
            m_axis: many(node.endpoints * fabric.router.message_classes, || StreamOut::new(fabric)),
            link: node.links.iter().map(|&link| Cable::new(fabric, link)).collect(),
            router: Router::new(fabric, node),
            endpoint: (0..node.endpoints).map(|port| Adapters::new(fabric, node, port)).collect(),
            weighted_round_robin: optional(fabric.router.turn_bits() > 0, || {
                WeightedRoundRobin::new(&fabric.router)
            }),
            turn: Wire::new(fabric.router.turn_bits()),
            classes: Const::new(fabric.router.message_classes),
            controlled_classes: Const::new(fabric.controlled_classes()),
            link_end: node.links.iter().map(|&link| LinkEnd::new(fabric, link)).collect(),
            sideband: node.links.iter().map(|&link| SidebandPort::new(fabric, link)).collect(),
            registers: management.map(|sizes| Registers::new(fabric, node, sizes)).into(),
            status: many(node.radix(), || Wire::like(&LinkStatus::shape())),
            arriving: many(node.links.len(), || Wire::like(&Flit::shape(fabric))),
            leaving: many(node.links.len(), || Wire::like(&Flit::shape(fabric))),
            is_reserved: many(node.links.len(), Bit::default),
            sends_copy: many(node.links.len(), Bit::default),
            has_copied: many(node.radix(), Bit::default),
            has_writable_groups: Const::new(management.is_some_and(|it| it.group_words > 0)),
            groups: Wire::new(fabric.multicast.map_or(0, |sizes| sizes.table_bits())),
            spanned: Wire::new(fabric.multicast.map_or(0, |_| node.links.len())),
            multicast: fabric.multicast.map(|sizes| Multicast::new(fabric, &sizes, node)).into(),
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
        if self.weighted_round_robin.present.val() {
            clock!(self, clock, weighted_round_robin);
            self.turn.next = self.weighted_round_robin.turn.val();
        }
        self.router.turn.next = self.turn.val();
        for k in 0..self.routes.len() {
            self.router.routes[k].next = self.routes[k].val();
        }
        for p in 0..self.turns.len() {
            self.router.turns[p].next = self.turns[p].val();
            self.router.upset[p].next = 0.into();
            self.has_copied[p].next = true;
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
            for c in 0..self.controlled_classes.val().index() {
                self.endpoint[e].stored[c].next =
                    self.router.stored_for[e * self.classes.val().index() + c].val();
            }
            self.status[e].next = bits_as(0, &self.status[0]);
        }
        for l in 0..self.link.len() {
            clock!(self, clock, link_end[l], sideband[l]);
            Cable::link(&mut self.link[l], &mut self.link_end[l].cable);
            self.link_end[l].own.next = self.sideband[l].told.val();
            self.sideband[l].heard.next = self.link_end[l].far_sideband.val();
            self.sideband[l].own_hints.next = self.router.hints_out.val();
            self.sideband[l].own_freed.next = 0.into();
            self.router.hints_in[l].next = self.sideband[l].far_hints.val();
            self.leaving[l].next = self.router.tx[l + self.first_link.val().index()].flit.val();
            self.router.rx[l + self.first_link.val().index()].flit.next = self.arriving[l].val();

            self.link_end[l].tables.next = self.tables.val();
            self.pending[l].next = self.link_end[l].is_pending.val();
            self.router.blocked[l].next =
                self.link_end[l].blocked.val() || self.is_reserved[l].val();
            self.status[l + self.first_link.val().index()].next = self.link_end[l].status.val();
            self.router.dead[l].next = self.link_end[l].dead.val();
        }
        if self.multicast.present.val() {
            clock!(self, clock, multicast);
            self.multicast.groups.next = self.groups.val();
            self.multicast.spanned.next = self.spanned.val();
            self.multicast.turn.next = self.turn.val();
            for p in 0..self.turns.len() {
                self.has_copied[p].next = self.multicast.settled[p].val();
            }
            for e in 0..self.id.len() {
                for c in 0..self.classes.val().index() {
                    CopyPort::join(
                        &mut self.endpoint[e].copies[c],
                        &mut self.multicast.endpoint[e * self.classes.val().index() + c],
                    );
                }
            }
            for l in 0..self.link.len() {
                Rx::join(&mut self.multicast.from_link[l], &mut self.link_end[l].tx);
                Rx::join(&mut self.link_end[l].rx, &mut self.multicast.to_link[l]);
                self.arriving[l].next = self.multicast.to_router[l].flit.val();
                self.multicast.to_router[l].credit.next =
                    self.router.rx[l + self.first_link.val().index()].credit.val();
                self.multicast.from_router[l].flit.next = self.leaving[l].val();
                self.router.tx[l + self.first_link.val().index()].credit.next =
                    self.multicast.from_router[l].credit.val();
                self.multicast.blocked[l].next = self.link_end[l].blocked.val();
                self.is_reserved[l].next = self.multicast.reserved[l].val();
                self.sends_copy[l].next = self.multicast.sent[l].val();
            }
        } else {
            for l in 0..self.link.len() {
                self.arriving[l].next = self.link_end[l].tx.flit.val();
                self.link_end[l].tx.credit.next =
                    self.router.rx[l + self.first_link.val().index()].credit.val();
                self.link_end[l].rx.flit.next = self.leaving[l].val();
                self.router.tx[l + self.first_link.val().index()].credit.next =
                    self.link_end[l].rx.credit.val();
                self.is_reserved[l].next = false;
                self.sends_copy[l].next = false;
            }
        }

        if self.engine.present.val() {
            clock!(self, clock, engine);
            self.engine.number.next = self.number.val();
            self.engine.flush.next = 0.into();
            self.engine.paused.next = false;

            for p in 0..self.turns.len() {
                self.engine.upset[p].next = 0.into();
            }
            for t in 0..self.branch.len() {
                self.engine.branch[t].next = self.branch[t].val();
            }
            for e in 0..self.id.len() {
                self.engine.id[e].next = self.id[e].val();
            }
            for k in 0..self.s_coll.len() {
                Contribution::link(&mut self.s_coll[k], &mut self.engine.s_coll[k]);
                Outcome::link(&mut self.m_coll[k], &mut self.engine.m_coll[k]);
            }
            for l in 0..self.link.len() {
                self.engine.from_link[l].next = self.arriving[l].val();
                self.router.rx[l + self.first_link.val().index()].flit.next =
                    self.engine.to_router[l].val();
                self.engine.from_router[l].next =
                    self.router.tx[l + self.first_link.val().index()].flit.val();
                self.leaving[l].next = self.engine.to_link[l].val();
                self.engine.dead[l].next = self.link_end[l].dead.val();
                self.engine.blocked[l].next = self.link_end[l].blocked.val();
                self.router.blocked[l].next = self.link_end[l].blocked.val()
                    || self.engine.reserved[l].val()
                    || self.is_reserved[l].val();
                self.engine.heard[l].next = self.sideband[l].far_freed.val();
                self.sideband[l].own_freed.next = self.engine.freed[l].val();
            }
        }

        if self.registers.present.val() {
            clock!(self, clock, registers);
            self.registers.number.next = self.number.val();
            self.registers.chain_in.next = self.chain_in.val();
            self.chain_out.next = self.registers.chain_out.val();
            self.router.bias.next = self.registers.bias.val();
            self.registers.built.next = 0.into();
            self.registers.built_groups.next = self.groups.val();
            if self.has_writable_groups.val() {
                self.multicast.groups.next = self.registers.groups.val();
            }
            self.tables.next = self.registers.tables.val();
            self.registers.trees_busy.next = 0.into();
            self.registers.term_upsets.next = self.no_upsets.val();
            if self.engine.present.val() {
                self.registers.trees_busy.next = self.engine.busy.val();
                self.registers.term_upsets.next = self.engine.upsets.val();
                for p in 0..self.turns.len() {
                    self.registers.term_arrives[p].next = self.engine.stores[p].val();
                    self.engine.upset[p].next = self.registers.term_upset[p].val();
                }
                self.engine.paused.next = self.registers.paused.val();
                self.engine.flush.next = self.registers.flush.val();
                // After a reset, its trees may be out of date. Its neighbours will tell.
                for l in 0..self.pending.len() {
                    if self.is_writable.val() && !self.tables.val().any() && self.pending[l].val() {
                        self.engine.paused.next = true;
                    }
                }
            }
            for t in 0..self.writable_trees.val().index() {
                self.registers.built_branch[t].next = self.branch[t].val();
                self.engine.branch[t].next = self.registers.branch[t].val();
            }
            if self.is_writable.val() {
                self.registers.built.next = self.routes[0].val();
                self.router.routes[0].next = self.registers.routes.val();
            }
            for p in 0..self.turns.len() {
                self.registers.sent[p].next = self.router.tx[p].flit.val().to_bits().get_bit(0);
                self.registers.arrives[p].next = self.router.stores[p].val();
                self.registers.stalled[p].next = self.router.stalled[p].val();
                self.registers.events[p].next = self.router.events[p].val();
                self.registers.link[p].next = self.status[p].val();
                self.router.upset[p].next = self.registers.upset[p].val();
            }
            for e in 0..self.id.len() {
                self.endpoint[e].paused.next = self.registers.paused_classes.val();
                self.endpoint[e].isolated.next = self.registers.isolated[e].val().into();
                self.registers.streams[e].next = self.endpoint[e].status.val();
                self.registers.id[e].next = self.id[e].val();
                self.registers.mid_frame[e].next = self.endpoint[e].mid_frame.val();
                self.registers.upsets[e].next = self.endpoint[e].upsets.val();

                self.registers.settled[e].next = self.router.settled[e].val()
                    && self.endpoint[e].settled.val()
                    && self.has_copied[e].val()
                    && !self.endpoint[e].mid_frame.val();
            }
            for l in 0..self.link.len() {
                self.registers.upsets[l + self.first_link.val().index()].next =
                    self.link_end[l].upsets.val();

                self.registers.settled[l + self.first_link.val().index()].next =
                    self.router.settled[l + self.first_link.val().index()].val()
                        && self.has_copied[l + self.first_link.val().index()].val();
                if self.sends_copy[l].val() {
                    self.registers.sent[l + self.first_link.val().index()].next = true;
                }
            }
        }
    }
}
