use super::records::UpTag;
use super::tree_queue::TreeQueue;
use crate::bundles::Upsets;
use crate::parts::OneHotMux;
use crate::rtl::prelude::*;
use flitsmith_formats::registers::UPSET_PLACE_BITS;
use flitsmith_formats::trees::{CollectiveParams, ERA_BITS};
use flitsmith_formats::{Branch, FabricParams, NodeParams, Term};

/// One tree in one router. It has a queue for each port, and one more, the loop, by which the
/// root's result turns downwards. It asks to send up when every child has a word or its patience
/// has run out, and down when every child has room. A fault starts a new era as it passes down, and
/// words of other eras are thrown away.
///
/// A word can go on two cycles after it arrives. The cost grows with the radix times the depth of a
/// queue.
#[derive(LogicBlock, Documented)]
pub(super) struct Slot {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The router's children, parent and patience in this tree.
    pub(super) place: Wire<In>,
    /// The tree's words are thrown away.
    pub(super) flush: Bit<In>,
    /// By port: its link has failed.
    pub(super) dead: Wire<In>,
    /// By port: its link can take nothing more.
    pub(super) blocked: Wire<In>,
    /// The clock of timeouts.
    pub(super) tick: Bit<In>,
    /// A faster one, for a tree that is broken.
    pub(super) quick_tick: Bit<In>,
    /// A word at one port, or at the loop.
    pub(super) arriving: Vec<Wire<In, Term>>,
    /// By port: that word is for this tree.
    pub(super) accepts: Vec<Bit<In>>,
    /// By port: a word is stored at this edge.
    pub(super) stores: Vec<Bit<Out>>,
    /// The running total of the queue at one port.
    pub(super) freed: Vec<Wire<Out>>,
    /// The running total of the queue that one port sends to.
    pub(super) heard: Vec<Wire<In>>,
    /// By endpoint: it is a member, and its queue has room.
    pub(super) may_send: Vec<Bit<Out>>,
    /// It has words to send up.
    pub(super) wants_up: Bit<Out>,
    /// One-hot: the port of its parent, or the loop.
    pub(super) up_to: Wire<Out>,
    /// What goes with those words.
    pub(super) up_tag: Wire<Out, UpTag>,
    /// The word from one port.
    pub(super) operand: Vec<Wire<Out, Term>>,
    /// They go at this edge.
    pub(super) goes_up: Bit<In>,
    /// It has a result to send down.
    pub(super) wants_down: Bit<Out>,
    /// A bit for each port of a child.
    pub(super) down_to: Wire<Out>,
    /// That result.
    pub(super) falling: Wire<Out, Term>,
    /// It goes at this edge.
    pub(super) goes_down: Bit<In>,
    /// Words that it has sent are still on their way.
    pub(super) busy: Bit<Out>,
    /// Two places in the next word stored at one port, each plus one, to be written wrong.
    pub(super) upset: Vec<Wire<In>>,
    /// The ECC errors that were found in this cycle.
    pub(super) upsets: Wire<Out, Upsets>,
    /// Those of the queues below each.
    found: Vec<Wire<Local>>,
    queue: Vec<TreeQueue>,
    sent: Vec<Reg>,
    era: Reg,
    /// A link of the tree has failed here, and no fault has passed down since.
    broken: Reg<bool>,
    /// That was the link to the parent, so it stands in for the root until a fault has passed down.
    orphan: Reg<bool>,
    waited: Reg,
    branch: Wire<Local, Branch>,
    /// The queue that results come from, which is also where partial results go.
    source: Wire<Local>,
    is_root: Bit<Local>,
    heads: OneHotMux<Term>,
    total: Vec<Wire<Local>>,
    current: Vec<Bit<Local>>,
    faulty: Vec<Bit<Local>>,
    full: Vec<Bit<Local>>,
    unpaid: Vec<Bit<Local>>,
    present: Wire<Local>,
    /// The queues whose heads can be trusted, those whose heads may go down, and those that are kept.
    sound: Wire<Local>,
    ripe: Wire<Local>,
    wanted: Wire<Local>,
    taken: Wire<Local>,
    targets: Wire<Local>,
    lost: Wire<Local>,
    suspects: Wire<Local>,
    first_suspect: Wire<Local>,
    is_complete: Bit<Local>,
    is_waiting: Bit<Local>,
    has_expired: Bit<Local>,
    restarts: Bit<Local>,
    the_loop: Const,
    loop_bit: Const,
    depth: Const,
    is_fixed: Const<bool>,
}

impl Slot {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams, node: &NodeParams) -> Self {
        let (radix, ports, term) = (node.radix(), node.radix() + 1, Term::queued(fabric, sizes));
        let (branch, total_bits) = (Branch::shape(sizes, node), sizes.total_bits());
        Self {
            about: About::of::<Self>(format!("collective_slot_{radix}")),
            clock: Wire::default(),
            place: Wire::new(branch.bits()),
            flush: Bit::default(),
            dead: Wire::new(radix),
            blocked: Wire::new(radix),
            tick: Bit::default(),
            quick_tick: Bit::default(),
            arriving: many(ports, || Wire::like(&term)),
            accepts: many(ports, Bit::default),
            stores: many(ports, Bit::default),
            freed: many(ports, || Wire::new(total_bits)),
            heard: many(radix, || Wire::new(total_bits)),
            may_send: many(node.endpoints, Bit::default),
            wants_up: Bit::default(),
            up_to: Wire::new(ports),
            up_tag: Wire::like(&UpTag::shape(1)),
            operand: many(radix, || Wire::like(&Term::operand(fabric, sizes))),
            goes_up: Bit::default(),
            wants_down: Bit::default(),
            down_to: Wire::new(radix),
            falling: Wire::like(&term),
            goes_down: Bit::default(),
            busy: Bit::default(),
            upset: many(radix, || Wire::new(2 * UPSET_PLACE_BITS)),
            upsets: Wire::like(&Upsets::NONE),
            found: many(ports + 1, || Wire::new(Upsets::NONE.bits())),
            queue: many(ports, || TreeQueue::new(fabric, sizes)),
            sent: many(ports, || Reg::new(total_bits)),
            era: Reg::new(ERA_BITS),
            broken: Reg::default(),
            orphan: Reg::default(),
            waited: Reg::new(sizes.patience_bits()),
            branch: Wire::like(&branch),
            source: Wire::new(ports),
            is_root: Bit::default(),
            heads: OneHotMux::new(&term, ports),
            total: many(ports, || Wire::new(total_bits)),
            current: many(ports, Bit::default),
            faulty: many(ports, Bit::default),
            full: many(ports, Bit::default),
            unpaid: many(ports, Bit::default),
            present: Wire::new(ports),
            sound: Wire::new(ports),
            ripe: Wire::new(ports),
            wanted: Wire::new(ports),
            taken: Wire::new(ports),
            targets: Wire::new(ports),
            lost: Wire::new(radix),
            suspects: Wire::new(ports),
            first_suspect: Wire::new(ports),
            is_complete: Bit::default(),
            is_waiting: Bit::default(),
            has_expired: Bit::default(),
            restarts: Bit::default(),
            the_loop: Const::new(radix),
            loop_bit: Const::new(bits(1, ports) << radix),
            depth: Const::new(sizes.buffer_flits),
            is_fixed: Const::new(!sizes.is_writable),
        }
    }
}

impl Logic for Slot {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, era, broken, orphan, waited);
        self.branch.next = bits_as(self.place.val(), &self.branch);
        self.is_root.next = self.orphan.q.val() || !self.branch.val().parent.any();
        self.source.next = self.branch.val().parent;
        if self.is_root.val() {
            self.source.next = self.loop_bit.val();
        }
        self.lost.next = self.dead.val() & (self.branch.val().children | self.branch.val().parent);

        self.found[0].next = 0.into();
        self.upsets.next = bits_as(self.found[self.the_loop.val().index() + 1].val(), &self.upsets);
        for p in 0..self.queue.len() {
            self.queue[p].upset.next = 0.into();
            self.found[p + 1].next = self.found[p].val() | self.queue[p].upsets.val();
            clock!(self, clock, queue[p]);
            dff_setup!(self, clock, sent[p]);
            self.queue[p].arriving.next = self.arriving[p].val();
            self.queue[p].accepts.next = self.accepts[p].val();
            self.stores[p].next = self.accepts[p].val();
            self.queue[p].era.next = self.era.q.val();
            self.queue[p].pop.next =
                self.flush.val() || self.taken.val().get_bit(p) || !self.wanted.val().get_bit(p);
            self.queue[p].clear.next = false;
            self.queue[p].is_child.next = false;
            self.freed[p].next = self.queue[p].freed.val();
            self.current[p].next = self.queue[p].is_current.val();
            self.faulty[p].next = self.queue[p].is_fault.val();
            self.heads.option[p].next = self.queue[p].head.val();
            self.total[p].next = self.queue[p].freed.val();
            self.full[p].next = (self.sent[p].q.val() ^ self.total[p].val()) == self.depth.val();
            self.unpaid[p].next = self.sent[p].q.val() != self.total[p].val();
            if self.targets.val().get_bit(p) {
                self.sent[p].d.next = self.sent[p].q.val() + 1;
            }
        }
        for p in 0..self.heard.len() {
            self.total[p].next = self.heard[p].val();
            self.queue[p].upset.next = self.upset[p].val();
            self.operand[p].next = self.queue[p].operand.val();
            self.queue[p].is_child.next = self.branch.val().children.get_bit(p);
            // With a fixed tree, synthesis so removes what a port outside it would cost.
            if self.dead.val().get_bit(p)
                || (self.is_fixed.val()
                    && !(self.branch.val().children | self.branch.val().parent).get_bit(p))
            {
                self.queue[p].clear.next = true;
                self.sent[p].d.next = 0.into();
                self.full[p].next = false;
                self.unpaid[p].next = false;
            }
        }
        for e in 0..self.may_send.len() {
            self.may_send[e].next =
                self.branch.val().children.get_bit(e) && self.queue[e].has_room.val();
        }
        self.busy.next = self.unpaid.val().any();

        self.present.next = self.current.val() & self.branch.val().children;
        self.is_complete.next =
            !self.broken.q.val() && self.present.val() == self.branch.val().children;
        self.is_waiting.next = (self.present.val().any() || self.broken.q.val())
            && self.branch.val().children.any()
            && !(self.full.val() & self.source.val()).any();
        self.has_expired.next = self.waited.q.val() == self.branch.val().patience;
        self.wants_up.next = self.is_waiting.val()
            && (self.is_complete.val() || self.has_expired.val())
            && !(self.source.val() & self.blocked.val()).any()
            && !self.flush.val();
        self.up_to.next = self.source.val();
        self.up_tag.next.alarm = !self.is_complete.val();
        self.up_tag.next.era = self.era.q.val();
        self.up_tag.next.tree = 0.into();
        self.suspects.next = self.present.val() ^ self.branch.val().children;
        if self.broken.q.val() {
            self.suspects.next = self.lost.val();
        }
        self.first_suspect.next = self.suspects.val() & !(self.suspects.val() - 1);
        self.up_tag.next.missing = 255.into();
        for p in 0..self.heard.len() {
            if self.first_suspect.val().get_bit(p) {
                self.up_tag.next.missing = p.into();
            }
        }
        if !self.is_waiting.val() || self.goes_up.val() || self.restarts.val() {
            self.waited.d.next = 0.into();
        } else if !self.has_expired.val()
            && (self.tick.val() || (self.broken.q.val() && self.quick_tick.val()))
        {
            self.waited.d.next = self.waited.q.val() + 1;
        }

        // A fault from the parent is heeded in any era. While it is an orphan, that queue waits.
        self.sound.next = self.current.val();
        if self.broken.q.val() {
            self.sound.next = self.current.val() & self.faulty.val();
        }
        self.ripe.next = self.sound.val() & self.source.val();
        if !self.is_root.val() {
            self.ripe.next = (self.sound.val() | self.faulty.val()) & self.source.val();
        }
        self.wanted.next = self.present.val() | self.ripe.val();
        if self.orphan.q.val() {
            self.wanted.next = self.present.val() | self.ripe.val() | self.branch.val().parent;
        }
        self.wants_down.next = self.ripe.val().any()
            && !((self.full.val() | self.blocked.val()) & self.branch.val().children).any()
            && !self.flush.val();
        self.down_to.next = self.branch.val().children;
        self.heads.select.next = self.source.val();
        self.falling.next = self.heads.chosen.val();
        self.restarts.next = self.goes_down.val() && (self.faulty.val() & self.source.val()).any();
        if self.is_root.val() && self.faulty[self.the_loop.val().index()].val() {
            // An orphan takes the lowest and the highest era in turn, and the root all the others. Once its
            // link is back it takes the lowest, which a parent that was reset has too.
            self.falling.next.era = self.era.q.val() + 1;
            if self.orphan.q.val() {
                self.falling.next.era = 0.into();
                if !self.era.q.val().any() && (self.dead.val() & self.branch.val().parent).any() {
                    self.falling.next.era = !self.era.q.val();
                }
            } else if (self.era.q.val() | 1).all() {
                self.falling.next.era = 1.into();
            }
        }

        self.taken.next = 0.into();
        self.targets.next = 0.into();
        if self.goes_up.val() && self.goes_down.val() {
            self.targets.next = self.source.val() | self.branch.val().children;
        } else if self.goes_up.val() {
            self.targets.next = self.source.val();
        } else if self.goes_down.val() {
            self.targets.next = self.branch.val().children;
        }
        if self.goes_up.val() && self.is_complete.val() && self.goes_down.val() {
            self.taken.next = self.source.val() | self.branch.val().children;
        } else if self.goes_up.val() && self.is_complete.val() {
            self.taken.next = self.branch.val().children;
        } else if self.goes_down.val() {
            self.taken.next = self.source.val();
        }

        if self.restarts.val() {
            self.era.d.next = self.falling.val().era;
            self.broken.d.next = self.orphan.q.val();
            self.orphan.d.next = false;
        }
        if self.lost.val().any() {
            self.broken.d.next = true;
        }
        if (self.dead.val() & self.branch.val().parent).any() {
            self.orphan.d.next = true;
        }
        if self.flush.val() {
            self.era.d.next = 0.into();
            self.broken.d.next = false;
            self.orphan.d.next = false;
        }
    }
}
