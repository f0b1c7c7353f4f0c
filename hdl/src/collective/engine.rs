use super::link_mux::LinkMux;
use super::member::{Contribution, Member, Outcome};
use super::records::UpTag;
use super::reducer::Reducer;
use super::scheduler::Scheduler;
use super::slot::Slot;
use crate::bundles::Upsets;
use crate::parts::Delay;
use crate::rtl::prelude::*;
use flitsmith_formats::registers::UPSET_PLACE_BITS;
use flitsmith_formats::trees::{CollectiveParams, FALL_CYCLES};
use flitsmith_formats::{FabricParams, Flit, NodeParams, Term};

/// The collective engine of one router. Each tree has its own queues and streams. In each cycle one
/// tree can combine its children's words, and one can copy a result to them.
///
/// The cost grows with the trees times the radix times the width.
#[derive(LogicBlock, Documented)]
pub(crate) struct Engine {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The router's number. Tie it to a constant.
    pub(crate) number: Wire<In>,
    /// The number of one of the router's endpoints.
    pub(crate) id: Vec<Wire<In>>,
    /// The router's children, parent and patience in one tree.
    pub(crate) branch: Vec<Wire<In>>,
    /// By tree: its words are thrown away.
    pub(crate) flush: Wire<In>,
    /// By tree: it has words on their way to a queue.
    pub(crate) busy: Vec<Bit<Out>>,
    /// Endpoints begin no operation.
    pub(crate) paused: Bit<In>,
    /// An endpoint's contributions to one tree.
    pub(crate) s_coll: Vec<Contribution>,
    /// That tree's results for the endpoint.
    pub(crate) m_coll: Vec<Outcome>,
    /// What arrives by one link.
    pub(crate) from_link: Vec<Wire<In, Flit>>,
    /// The same, unless it is for the engine.
    pub(crate) to_router: Vec<Wire<Out, Flit>>,
    /// What the router sends by one link.
    pub(crate) from_router: Vec<Wire<In, Flit>>,
    /// The same, or the engine's own word.
    pub(crate) to_link: Vec<Wire<Out, Flit>>,
    /// By link: it has failed.
    pub(crate) dead: Vec<Bit<In>>,
    /// By link: it can take only the flits that are already granted.
    pub(crate) blocked: Vec<Bit<In>>,
    /// By link: the engine is about to send, so the router may grant nothing.
    pub(crate) reserved: Vec<Bit<Out>>,
    /// For one link: the running total of each tree's queue at this end.
    pub(crate) freed: Vec<Wire<Out>>,
    /// The same from the far end.
    pub(crate) heard: Vec<Wire<In>>,
    /// By port: a word is stored at this edge.
    pub(crate) stores: Vec<Bit<Out>>,
    /// Two places in the next word stored at one port, each plus one, to be written wrong.
    pub(crate) upset: Vec<Wire<In>>,
    /// The ECC errors that were found in this cycle.
    pub(crate) upsets: Wire<Out, Upsets>,
    /// Those of the slots below each, and then of the members.
    found: Vec<Wire<Local>>,
    last_found: Const,
    slot: Vec<Slot>,
    member: Vec<Member>,
    link_mux: Vec<LinkMux>,
    scheduler: Scheduler,
    reducer: Reducer,
    falling: Delay<Term>,
    /// By port.
    is_dead: Vec<Bit<Local>>,
    is_blocked: Vec<Bit<Local>>,
    totals: Vec<Vec<Wire<Local>>>,
    chosen_up_tag: Wire<Local, UpTag>,
    chosen_term: Wire<Local, Term>,
    leaving: Wire<Local, Term>,
    /// The words at the ends of the two pipelines, as queues take them.
    risen: Wire<Local, Term>,
    fallen: Wire<Local, Term>,
    trees: Const,
    first_link: Const,
    the_loop: Const,
    total_bits: Const,
}

impl Engine {
    pub(crate) fn new(fabric: &FabricParams, sizes: &CollectiveParams, node: &NodeParams) -> Self {
        let (trees, links, radix) = (sizes.trees, node.links.len(), node.radix());
        let (flit, term, queued) =
            (Flit::shape(fabric), Term::shape(fabric, sizes), Term::queued(fabric, sizes));
        Self {
            about: About::of::<Self>(format!("collective_engine_{radix}")).noted(format!(
                "Words take {} cycles on the way up, and {FALL_CYCLES} on the way down.",
                sizes.depth(radix)
            )),
            clock: Wire::default(),
            number: Wire::new(index_bits(sizes.routers + 1)),
            id: many(node.endpoints, || Wire::new(fabric.id_bits())),
            branch: many(trees, || Wire::new(sizes.branch_bits(node))),
            flush: Wire::new(trees),
            busy: many(trees, Bit::default),
            paused: Bit::default(),
            s_coll: many(node.endpoints * trees, || Contribution::new(sizes)),
            m_coll: many(node.endpoints * trees, || Outcome::new(fabric, sizes)),
            from_link: many(links, || Wire::like(&flit)),
            to_router: many(links, || Wire::like(&flit)),
            from_router: many(links, || Wire::like(&flit)),
            to_link: many(links, || Wire::like(&flit)),
            dead: many(links, Bit::default),
            blocked: many(links, Bit::default),
            reserved: many(links, Bit::default),
            freed: many(links, || Wire::new(fabric.freed_bits())),
            heard: many(links, || Wire::new(fabric.freed_bits())),
            stores: many(radix, Bit::default),
            upset: many(radix, || Wire::new(2 * UPSET_PLACE_BITS)),
            upsets: Wire::like(&Upsets::NONE),
            found: many((node.endpoints + 1) * trees + 1, || Wire::new(Upsets::NONE.bits())),
            last_found: Const::new((node.endpoints + 1) * trees),
            slot: many(trees, || Slot::new(fabric, sizes, node)),
            member: many(node.endpoints * trees, || Member::new(fabric, sizes)),
            link_mux: many(links, || LinkMux::new(fabric, sizes)),
            scheduler: Scheduler::new(sizes, radix),
            reducer: Reducer::new(fabric, sizes, node),
            falling: Delay::of_flagged("term", &term, FALL_CYCLES),
            is_dead: many(radix, Bit::default),
            is_blocked: many(radix, Bit::default),
            totals: many(links, || many(trees, || Wire::new(sizes.total_bits()))),
            chosen_up_tag: Wire::like(&UpTag::shape(1)),
            chosen_term: Wire::like(&queued),
            leaving: Wire::like(&term),
            risen: Wire::like(&queued),
            fallen: Wire::like(&queued),
            trees: Const::new(trees),
            first_link: Const::new(node.endpoints),
            the_loop: Const::new(radix),
            total_bits: Const::new(sizes.total_bits()),
        }
    }
}

impl Logic for Engine {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, scheduler, reducer, falling);
        self.scheduler.dead.next = self.is_dead.val();
        self.reducer.router.next = self.number.val();
        self.reducer.is_final.next = self.scheduler.nears_loop.val();
        self.chosen_up_tag.next = self.slot[self.scheduler.up_tree.val().index()].up_tag.val();
        self.reducer.up_tag.next = bits_as(self.chosen_up_tag.val(), &self.reducer.up_tag);
        self.reducer.up_tag.next.tree = self.scheduler.up_tree.val();
        for p in 0..self.is_dead.len() {
            self.is_dead[p].next = false;
            self.stores[p].next = false;
            self.is_blocked[p].next = false;
            self.reducer.operand[p].next =
                self.slot[self.scheduler.up_tree.val().index()].operand[p].val();
        }
        self.chosen_term.next = self.slot[self.scheduler.down_tree.val().index()].falling.val();
        self.leaving.next = bits_as(self.chosen_term.val(), &self.leaving);
        self.leaving.next.tree = self.scheduler.down_tree.val();
        self.falling.entering.next = self.leaving.val().into();
        self.risen.next = bits_as(self.reducer.term.val(), &self.risen);
        self.fallen.next = bits_as(self.falling.leaving.val(), &self.fallen);

        self.found[0].next = 0.into();
        self.upsets.next = bits_as(self.found[self.last_found.val().index()].val(), &self.upsets);
        for t in 0..self.slot.len() {
            clock!(self, clock, slot[t]);
            self.found[t + 1].next = self.found[t].val() | self.slot[t].upsets.val();
            for p in 0..self.upset.len() {
                self.slot[t].upset[p].next = self.upset[p].val();
                if self.slot[t].stores[p].val() {
                    self.stores[p].next = true;
                }
            }
            self.slot[t].place.next = self.branch[t].val();
            self.slot[t].flush.next = self.flush.val().get_bit(t);
            self.slot[t].dead.next = self.is_dead.val();
            self.slot[t].blocked.next = self.is_blocked.val();
            self.slot[t].tick.next = self.scheduler.tick.val();
            self.slot[t].quick_tick.next = self.scheduler.quick_tick.val();
            self.slot[t].goes_up.next = self.scheduler.goes_up.val().get_bit(t);
            self.slot[t].goes_down.next = self.scheduler.goes_down.val().get_bit(t);
            self.slot[t].arriving[self.the_loop.val().index()].next = self.risen.val();
            self.slot[t].accepts[self.the_loop.val().index()].next =
                self.scheduler.rises_to.val().get_bit(self.the_loop.val().index())
                    && self.reducer.term.val().tree == t;
            self.scheduler.wants_up[t].next = self.slot[t].wants_up.val();
            self.scheduler.wants_down[t].next = self.slot[t].wants_down.val();
            self.scheduler.up_to[t].next = self.slot[t].up_to.val();
            self.scheduler.down_to[t].next = self.slot[t].down_to.val();
            self.busy[t].next = self.slot[t].busy.val();

            for e in 0..self.id.len() {
                self.slot[t].arriving[e].next =
                    self.member[e * self.trees.val().index() + t].sent.val();
                self.slot[t].accepts[e].next =
                    self.member[e * self.trees.val().index() + t].sends.val();
                self.slot[t].heard[e].next =
                    self.member[e * self.trees.val().index() + t].freed.val();
                self.member[e * self.trees.val().index() + t].id.next = self.id[e].val();
                self.member[e * self.trees.val().index() + t].flush.next =
                    self.flush.val().get_bit(t);
                self.member[e * self.trees.val().index() + t].may_send.next =
                    self.slot[t].may_send[e].val();
                self.member[e * self.trees.val().index() + t].accepts.next =
                    self.scheduler.falls_to.val().get_bit(e)
                        && self.falling.leaving.val().tree == t;
            }
            for l in 0..self.link_mux.len() {
                self.slot[t].arriving[l + self.first_link.val().index()].next =
                    self.link_mux[l].received.val();
                self.slot[t].accepts[l + self.first_link.val().index()].next =
                    self.link_mux[l].is_received.val() && self.link_mux[l].tree.val() == t;
                self.slot[t].heard[l + self.first_link.val().index()].next =
                    self.heard[l].val().get_bits::<FIT>(t * self.total_bits.val().index());
                self.totals[l][t].next =
                    self.slot[t].freed[l + self.first_link.val().index()].val();
            }
        }

        for k in 0..self.member.len() {
            clock!(self, clock, member[k]);
            self.found[k + self.trees.val().index() + 1].next =
                self.found[k + self.trees.val().index()].val() | self.member[k].upsets.val();
            Contribution::link(&mut self.s_coll[k], &mut self.member[k].s_coll);
            Outcome::link(&mut self.m_coll[k], &mut self.member[k].m_coll);
            self.member[k].paused.next = self.paused.val();
            self.member[k].arriving.next = self.fallen.val();
        }

        for l in 0..self.link_mux.len() {
            self.is_dead[l + self.first_link.val().index()].next = self.dead[l].val();
            self.is_blocked[l + self.first_link.val().index()].next = self.blocked[l].val();
            self.reserved[l].next =
                self.scheduler.reserved.val().get_bit(l + self.first_link.val().index());
            self.freed[l].next = self.totals[l].val();
            self.link_mux[l].from_link.next = self.from_link[l].val();
            self.link_mux[l].from_router.next = self.from_router[l].val();
            self.to_router[l].next = self.link_mux[l].to_router.val();
            self.to_link[l].next = self.link_mux[l].to_link.val();
            self.link_mux[l].sent.next = self.falling.leaving.val();
            self.link_mux[l].is_sent.next =
                self.scheduler.falls_to.val().get_bit(l + self.first_link.val().index());
            if self.scheduler.rises_to.val().get_bit(l + self.first_link.val().index()) {
                self.link_mux[l].sent.next = self.reducer.term.val();
                self.link_mux[l].is_sent.next = true;
            }
        }
    }
}
