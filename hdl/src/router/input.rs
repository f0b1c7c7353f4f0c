use super::buffer::Buffer;
use super::free_list::FreeList;
use super::queue::Queue;
use super::queue_arbiter::QueueArbiter;
use super::records::{Descriptor, Offer, Report};
use super::staged_requester::StagedRequester;
use crate::bundles::{Congestion, InputEvents, Rx, Upsets, route_tables};
use crate::parts::ClassPriority;
use crate::routing::{Exit, Route};
use crate::rtl::prelude::*;
use flitsmith_formats::registers::UPSET_PLACE_BITS;
use flitsmith_formats::{Contents, Credit, FabricParams, Flit, NodeParams, Pipeline, SEED_BITS};

/// One input of a router: route computation, the buffer, its queues, and the input's half of switch
/// allocation.
///
/// With a ring for each VC, a flit waits behind all earlier flits of its VC.
///
/// With a pooled buffer, there is a queue for each VC and output, as a linked list.
///
/// A flit can ask for its output in the cycle after it is stored. One cycle after it leaves its
/// queue, its credit is on the link. The cost grows with the slots times the width, and with the
/// queues times the radix.
///
/// With a bypass, a flit that finds its queue empty can ask in the cycle that it arrives.
#[derive(LogicBlock, Documented)]
pub(crate) struct Input {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// From the link or the endpoint at this port.
    pub(crate) rx: Rx,
    /// A routing table, with an entry for each value of one digit of an address.
    pub(crate) routes: Vec<Wire<In>>,
    /// Keys the flow hash and starts the random numbers. Tie it to a constant.
    pub(crate) seed: Wire<In>,
    /// Sets this input's random numbers apart from the other inputs'. A constant.
    pub(crate) salt: Wire<In>,
    /// What the router knows of congestion.
    pub(crate) congestion: Congestion,
    /// One-hot: the output for which a flit was stored a cycle ago.
    pub(crate) stored: Wire<Out>,
    /// A bit for each output that some route takes from this input.
    pub(crate) turns: Wire<In>,
    /// By output and VC: a new frame may take that VC.
    pub(crate) may_start: Wire<In>,
    /// By output and VC: the frame that has that VC may send a flit.
    pub(crate) may_continue: Wire<In>,
    /// By output: it keeps the switch for the input that it granted last.
    pub(crate) held: Wire<In>,
    /// One-hot: the output that this input asks for.
    pub(crate) request: Wire<Out>,
    /// The flit that it offers ends its frame.
    pub(crate) last: Bit<Out>,
    /// That frame's next flit is here too.
    pub(crate) continues: Bit<Out>,
    /// The output VC of that flit.
    pub(crate) vc: Wire<Out>,
    /// One-hot: the message class of that flit.
    pub(crate) asks_in: Vec<Bit<Out>>,
    /// One-hot: the message class that goes first in this cycle.
    pub(crate) turn: Wire<In>,
    /// An output takes the flit at this edge.
    pub(crate) granted: Bit<In>,
    /// To the switch: the flit that was granted.
    pub(crate) contents: Wire<Out, Contents>,
    /// The queue that the watchdog looks at.
    pub(crate) watched: Wire<In>,
    /// What the watchdog sees of that queue.
    pub(crate) report: Wire<Out, Report>,
    /// The watchdog has a claim for that queue.
    pub(crate) urgent: Bit<In>,
    /// The claimed output VC is now that queue's own.
    pub(crate) admit: Bit<In>,
    /// For the management registers, a cycle late.
    pub(crate) events: Wire<Out, InputEvents>,
    /// Two places in the next stored flit, each plus one, that are to be written wrong.
    pub(crate) upset: Wire<In>,
    /// A flit is stored at this edge.
    pub(crate) stores: Bit<Out>,
    happened: Reg<InputEvents>,
    list_upsets: Wire<Local, Upsets>,
    /// The offered flit leaves, by the switch or by being discarded.
    taken: Bit<Local>,
    has_second: Vec<Bit<Local>>,
    route: Route,
    flit: Wire<Local, Flit>,
    queue: Vec<Queue>,
    buffer: Buffer,
    free_list: Optional<FreeList>,
    /// One of these two.
    queue_arbiter: Optional<QueueArbiter>,
    staged_requester: Optional<StagedRequester>,
    /// One-hot: the queue that has the flit of `offer`.
    pick: Wire<Local>,
    offer: Wire<Local, Offer>,
    /// By output: its VCs, if some route turns there. Synthesis then drops the state of the others.
    reached: Vec<Wire<Local>>,
    /// By queue: it is eligible; no other message class goes before it; it is the one that asks.
    contends: Vec<Bit<Local>>,
    rivals: Wire<Local>,
    asking: Wire<Local>,
    class_priority: Optional<ClassPriority>,
    /// By message class: its queues.
    of_class: Vec<Const>,
    arrives: Vec<Bit<Local>>,
    favour: Vec<Bit<Local>>,
    credit: Reg<Credit>,
    stored_for: Reg,
    arriving: Wire<Local, Descriptor>,
    input_vc: Wire<Local>,
    /// The queue of the arriving flit, and the watched one among those that exist.
    into: Wire<Local>,
    reported: Wire<Local>,
    queue_vc: Vec<Const>,
    queue_port: Vec<Const>,
    /// As wide as `into`.
    queues_per_vc: Const,
    last_queue: Const,
    every_vc: Const,
    is_pooled: Const<bool>,
    lacks_queues: Const<bool>,
    _radix: usize,
}

impl Input {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams, port: usize) -> Self {
        let (is_link, radix) = (port >= node.endpoints, node.radix());
        let slots = fabric.slots(node.buffer_flits(port), is_link);
        let (rings, per_vc) = if fabric.router.voq { (1, radix) } else { (slots.vcs, 1) };
        let (slot_bits, queues) = (index_bits(slots.total() / rings), slots.vcs * per_vc);
        let (exit, descriptor) =
            (Exit::shape(fabric, node), Descriptor::shape(fabric, node, slot_bits));
        let Pipeline { has_bypass, is_staged, .. } = fabric.router.pipeline;
        let offer = Offer::shape(&exit, slots.vcs, slot_bits, has_bypass && is_link);
        let contents = Contents::shape(fabric, node, !node.links.is_empty());
        let of_class = |class| {
            Const::new(Word::concat(
                (0..queues)
                    .map(|queue| (queue * fabric.router.message_classes / queues == class).into()),
            ))
        };
        let memory = fabric.router.memory.for_words(rings << slot_bits);
        Self {
            about: About::of::<Self>(format!("input_{radix}"))
                .with("a ring", !fabric.router.voq)
                .with("a pooled", fabric.router.voq)
                .with("a bypass", has_bypass && is_link)
                .qualified(if is_link { "from_link" } else { "from_endpoint" })
                .qualified(format!("of_{}_flits", slots.total())),
            clock: Wire::default(),
            rx: Rx::new(&Flit::shape(fabric)),
            routes: route_tables(fabric, node),
            seed: Wire::new(SEED_BITS),
            salt: Wire::new(SEED_BITS),
            congestion: Congestion::new(fabric, node),
            stored: Wire::new(radix),
            turns: Wire::new(radix),
            may_start: Wire::new(1 << (exit.port.bits() + exit.vc.bits())),
            may_continue: Wire::new(1 << (exit.port.bits() + exit.vc.bits())),
            held: Wire::new(1 << node.port_bits()),
            request: Wire::new(radix),
            last: Bit::default(),
            continues: Bit::default(),
            vc: Wire::like(&exit.vc),
            granted: Bit::default(),
            contents: Wire::like(&contents),
            watched: Wire::new(index_bits(fabric.queues(node))),
            report: Wire::like(&Report::shape(&exit.vc, &exit.port)),
            urgent: Bit::default(),
            admit: Bit::default(),
            events: Wire::like(&InputEvents::NONE),
            upset: Wire::new(2 * UPSET_PLACE_BITS),
            happened: Reg::reset_to(&InputEvents::NONE),
            list_upsets: Wire::like(&Upsets::NONE),
            taken: Bit::default(),
            has_second: many(queues, Bit::default),
            flit: Wire::like(&Flit::shape(fabric)),
            stores: Bit::default(),
            route: Route::new(fabric, node, is_link),
            queue: many(queues, || Queue::new(&descriptor, &offer, memory, is_staged)),
            buffer: Buffer::new(&descriptor, &contents, (rings, slot_bits), radix, memory, fabric),
            free_list: optional(fabric.router.voq, || {
                FreeList::new(slot_bits, memory, fabric.router.ecc)
            }),
            queue_arbiter: optional(!is_staged, || QueueArbiter::new(&offer, queues)),
            staged_requester: optional(is_staged, || StagedRequester::new(&offer, queues, radix)),
            pick: Wire::new(queues),
            asks_in: many(fabric.rival_classes(), Bit::default),
            turn: Wire::new(fabric.router.class_weights.len()),
            contends: many(queues, Bit::default),
            rivals: Wire::new(queues),
            asking: Wire::new(queues),
            class_priority: optional(fabric.router.message_classes > 1, || {
                ClassPriority::new(fabric, queues)
            }),
            of_class: (0..fabric.rival_classes()).map(of_class).collect(),
            reached: many(radix, || Wire::new(1 << exit.vc.bits())),
            every_vc: Const::new(!Word::zero(1 << exit.vc.bits())),
            offer: Wire::like(&offer),
            arrives: many(queues, Bit::default),
            favour: many(queues, Bit::default),
            credit: Reg::qualified(&Credit::shape(slots.vcs)),
            stored_for: Reg::new(radix),
            arriving: Wire::like(&descriptor),
            input_vc: Wire::like(&offer.input_vc),
            into: Wire::new(index_bits(queues)),
            reported: Wire::new(index_bits(queues)),
            queue_vc: (0..queues).map(|queue| Const::new(queue / per_vc)).collect(),
            queue_port: (0..queues).map(|queue| Const::new(queue % per_vc)).collect(),
            queues_per_vc: Const::new(bits(per_vc, index_bits(queues))),
            last_queue: Const::new(queues - 1),
            is_pooled: Const::new(fabric.router.voq),
            lacks_queues: Const::new(queues < fabric.queues(node)),
            _radix: radix,
        }
    }
}

impl Logic for Input {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, route, buffer, credit, stored_for, happened);
        for k in 0..self.routes.len() {
            self.route.routes[k].next = self.routes[k].val();
        }
        self.route.seed.next = self.seed.val();
        self.route.salt.next = self.salt.val();
        Congestion::link(&mut self.congestion, &mut self.route.congestion);
        self.route.flit.next = self.rx.flit.val();
        self.flit.next = self.route.routed.val();
        self.stores.next = self.flit.val().valid;
        self.stored.next = self.stored_for.q.val();
        self.stored_for.d.next = 0.into();
        if self.flit.val().valid && !self.route.exit.val().discards.any() {
            self.stored_for.d.next = bits(1, self._radix) << self.route.exit.val().port;
        }

        self.input_vc.next = self.flit.val().vc.get_bits::<FIT>(0);
        self.into.next = self.input_vc.val();
        self.arriving.next.last = self.flit.val().last;
        self.arriving.next.vc = self.route.exit.val().vc;
        self.arriving.next.port = self.route.exit.val().port;
        self.arriving.next.slot = 0.into();
        self.arriving.next.discards = self.route.exit.val().discards;
        self.list_upsets.next = bits_as(0, &self.list_upsets);
        self.buffer.write.next = self.flit.val().valid;
        self.buffer.write_descriptor.next = self.flit.val().valid;
        self.buffer.descriptor_to.next.vc = self.input_vc.val();
        self.buffer.descriptor_to.next.slot = self.queue[self.into.val().index()].write_slot.val();
        self.buffer.descriptor_in.next = self.arriving.val();
        self.buffer.contents_to.next.vc = self.input_vc.val();
        self.buffer.contents_to.next.slot = self.queue[self.into.val().index()].contents_slot.val();
        if self.free_list.present.val() {
            clock!(self, clock, free_list);
            self.into.next =
                self.queues_per_vc.val() * self.input_vc.val() + self.route.exit.val().port;
            self.arriving.next.slot = self.free_list.slot.val();
            self.buffer.contents_to.next.slot = self.free_list.slot.val();
            self.buffer.write_descriptor.next =
                self.flit.val().valid && self.queue[self.into.val().index()].has_flit.val();
            self.free_list.take.next = self.flit.val().valid;
            self.free_list.free.next = self.taken.val();
            self.list_upsets.next = self.free_list.upsets.val();
            self.free_list.freed_slot.next = self.offer.val().slot;
        }
        self.buffer.contents_in.next.data = self.flit.val().data;
        self.buffer.contents_in.next.keep = self.flit.val().keep;
        self.buffer.contents_in.next.user = self.flit.val().user;

        self.buffer.contents_in.next.check = self.flit.val().check;
        self.buffer.contents_in.next.header = self.flit.val().header;

        for o in 0..self._radix {
            self.reached[o].next = 0.into();
            if self.turns.val().get_bit(o) {
                self.reached[o].next = self.every_vc.val();
            }
        }
        for q in 0..self.queue.len() {
            clock!(self, clock, queue[q]);
            self.queue[q].input_vc.next = self.queue_vc[q].val();
            self.queue[q].port.next = self.queue_port[q].val();
            self.arrives[q].next = self.flit.val().valid && self.into.val() == q;
            self.queue[q].push.next = self.arrives[q].val();
            if self.is_pooled.val() && !self.turns.val().get_bit(self.queue_port[q].val().index()) {
                self.queue[q].push.next = false;
            }
            self.queue[q].arriving.next = self.arriving.val();
            self.queue[q].pop.next = self.taken.val() && self.pick.val().get_bit(q);
            self.contends[q].next = self.queue[q].eligible.val();
            self.has_second[q].next = self.queue[q].has_second.val();
            self.queue[q].stored.next = self.buffer.descriptor.val();
            self.queue[q].may_start.next = self.may_start.val() & self.reached.val();
            self.queue[q].may_continue.next = self.may_continue.val() & self.reached.val();
            self.queue[q].admit.next = self.admit.val() && self.watched.val() == q;

            self.favour[q].next = self.urgent.val() && self.watched.val() == q;
        }
        self.reported.next = self.watched.val().get_bits::<FIT>(0);
        self.report.next = self.queue[self.reported.val().index()].report.val();
        if self.lacks_queues.val() && self.watched.val() > self.last_queue.val() {
            self.report.next.waiting = false;
        }

        self.rivals.next = self.contends.val();
        if self.class_priority.present.val() {
            self.class_priority.request.next = self.contends.val();
            self.class_priority.turn.next = self.turn.val();
            self.rivals.next = self.class_priority.kept.val();
            for c in 0..self.asks_in.len() {
                self.class_priority.of_class[c].next = self.of_class[c].val();
                self.asks_in[c].next = (self.asking.val() & self.of_class[c].val()).any();
            }
        }
        if self.queue_arbiter.present.val() {
            clock!(self, clock, queue_arbiter);
            for q in 0..self.queue.len() {
                self.queue_arbiter.eligible[q].next = self.rivals.val().get_bit(q);
                self.queue_arbiter.offers[q].next = self.queue[q].offer.val();
                self.queue_arbiter.favour[q].next = self.favour[q].val();
            }
            self.queue_arbiter.held.next = self.held.val();
            self.queue_arbiter.granted.next = self.granted.val();
            self.queue_arbiter.taken.next = self.taken.val();
            self.pick.next = self.queue_arbiter.pick.val();
            self.asking.next = self.pick.val();
            self.offer.next = self.queue_arbiter.offer.val();
            self.taken.next =
                self.granted.val() || (self.pick.val().any() && self.offer.val().discards.any());
            self.request.next = 0.into();
            if self.pick.val().any() && !self.offer.val().discards.any() {
                self.request.next =
                    self.turns.val() & (bits(1, self._radix) << self.offer.val().port);
            }
        }
        if self.staged_requester.present.val() {
            clock!(self, clock, staged_requester);
            for q in 0..self.queue.len() {
                self.contends[q].next = self.queue[q].eligible.val()
                    && !(self.taken.val() && self.pick.val().get_bit(q));
                self.staged_requester.rivals[q].next = self.rivals.val().get_bit(q);
                self.staged_requester.offers[q].next = self.queue[q].offer.val();
                self.staged_requester.occupied[q].next = self.queue[q].has_flit.val();
                self.staged_requester.started[q].next = self.queue[q].is_started.val();
                self.staged_requester.arrives[q].next = self.arrives[q].val();
                self.staged_requester.favour[q].next = self.favour[q].val();
            }
            self.staged_requester.may_start.next = self.may_start.val();
            self.staged_requester.may_continue.next = self.may_continue.val();
            self.staged_requester.granted.next = self.granted.val();
            self.pick.next = self.staged_requester.pick.val();
            self.asking.next = self.staged_requester.asking.val();
            self.offer.next = self.staged_requester.offer.val();
            self.taken.next = self.staged_requester.taken.val();
            self.request.next = self.turns.val() & self.staged_requester.request.val();
        }
        self.last.next = self.offer.val().last;
        self.continues.next = self.offer.val().continues;
        self.vc.next = self.offer.val().vc;

        self.buffer.read_from.next.vc = self.offer.val().input_vc;
        self.buffer.read_from.next.slot = self.offer.val().slot;
        self.buffer.bypass.next = self.offer.val().bypasses.any();
        self.contents.next = self.buffer.contents.val();
        self.credit.d.next.valid = self.taken.val();
        self.credit.d.next.vc = self.offer.val().input_vc;
        self.rx.credit.next.valid = self.credit.q.val().valid;
        self.rx.credit.next.vc = self.credit.q.val().vc;

        self.buffer.upset.next = self.upset.val();
        self.buffer.take.next = self.taken.val();
        self.buffer.take_descriptor.next =
            self.taken.val() && (self.pick.val() & self.has_second.val()).any();
        self.happened.d.next = self.route.events.val();
        self.happened.d.next.buffer_corrected =
            self.buffer.upsets.val().corrected || self.list_upsets.val().corrected;
        self.happened.d.next.buffer_failed =
            self.buffer.upsets.val().failed || self.list_upsets.val().failed;
        self.events.next = self.happened.q.val();
    }
}
