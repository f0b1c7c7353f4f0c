use super::bidder::Bidder;
use super::buffer::Buffer;
use super::free_list::FreeList;
use super::picker::Picker;
use super::queue::Queue;
use super::records::{Cargo, Offer, Report, Step};
use crate::bundles::{Congestion, Credit, Flit, InputEvents, Rx, Upsets, route_tables};
use crate::parts::Precedence;
use crate::registers::UPSET_PLACE_BITS;
use crate::routing::{Exit, Route};
use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams, Pipeline, SEED_BITS};

const ABOUT: &str = "One input of a router. A flit is routed and stored in the cycle that it \
    arrives, and can ask for its output in the next. One cycle after it leaves its queue, its \
    credit is on the link. It has a queue for each VC or, if its buffer is \
    pooled, for each VC and output.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Input {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) rx: Rx,
    pub(crate) routes: Vec<Wire<In>>,
    pub(crate) seed: Wire<In>,
    pub(crate) salt: Wire<In>,
    pub(crate) congestion: Congestion,
    /// One-hot: the output for which a flit was stored a cycle ago.
    pub(crate) stored: Wire<Out>,
    /// By output: some route turns there from this input.
    pub(crate) turns: Wire<In>,
    pub(crate) may_start: Wire<In>,
    pub(crate) may_continue: Wire<In>,
    pub(crate) held: Wire<In>,
    /// One-hot: the output that this input asks for, with the flit that the next three describe.
    pub(crate) request: Wire<Out>,
    pub(crate) last: Bit<Out>,
    pub(crate) continues: Bit<Out>,
    pub(crate) vc: Wire<Out>,
    /// One-hot, as is the next: the message class that asks, and the one whose turn it is.
    pub(crate) asks_in: Vec<Bit<Out>>,
    pub(crate) turn: Wire<In>,
    pub(crate) granted: Bit<In>,
    pub(crate) cargo: Wire<Out>,
    /// The queue that the watchdog looks at, which this input may lack, and what it sees.
    pub(crate) watched: Wire<In>,
    pub(crate) report: Wire<Out, Report>,
    /// The watchdog has a claim for that queue; the claimed output VC is now its own.
    pub(crate) urgent: Bit<In>,
    pub(crate) admit: Bit<In>,
    pub(crate) events: Wire<Out, InputEvents>,
    /// See [`Buffer::upset`].
    pub(crate) upset: Wire<In>,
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
    free_list: Vec<FreeList>,
    /// One of these two.
    picker: Vec<Picker>,
    bidder: Vec<Bidder>,
    /// One-hot: the queue that has the flit of `offer`.
    pick: Wire<Local>,
    offer: Wire<Local, Offer>,
    /// By output: its VCs, if some route turns there. Synthesis then drops the state of the others.
    reached: Vec<Wire<Local>>,
    /// By queue: it is eligible; no other message class goes before it; it is the one that asks.
    contends: Vec<Bit<Local>>,
    rivals: Wire<Local>,
    asking: Wire<Local>,
    precedence: Vec<Precedence>,
    /// By message class: its queues.
    of_class: Vec<Const>,
    arrives: Vec<Bit<Local>>,
    favour: Vec<Bit<Local>>,
    credit: Reg<Credit>,
    stored_for: Reg,
    arriving: Wire<Local, Step>,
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
        let (rings, per_vc) = if fabric.voq { (1, radix) } else { (slots.vcs, 1) };
        let (slot_bits, queues) = (index_bits(slots.total() / rings), slots.vcs * per_vc);
        let (exit, step) = (Exit::shape(fabric, node), Step::shape(fabric, node, slot_bits));
        let Pipeline { has_bypass, is_staged, .. } = fabric.pipeline;
        let offer = Offer::shape(&exit, slots.vcs, slot_bits, has_bypass && is_link);
        let cargo = Cargo::shape(fabric, node, !node.links.is_empty());
        let of_class = |class| {
            Const::new(Word::concat(
                (0..queues).map(|queue| (queue * fabric.message_classes / queues == class).into()),
            ))
        };
        let memory = fabric.memory.for_words(rings << slot_bits);
        Self {
            about: About::new(format!("input_{radix}"), ABOUT),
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
            cargo: Wire::new(cargo.bits()),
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
            queue: many(queues, || Queue::new(&step, &offer, memory, is_staged)),
            buffer: Buffer::new(&step, &cargo, (rings, slot_bits), radix, memory, fabric),
            free_list: optional(fabric.voq, || FreeList::new(slot_bits, memory, fabric.ecc)),
            picker: optional(!is_staged, || Picker::new(&offer, queues)),
            bidder: optional(is_staged, || Bidder::new(&offer, queues, radix)),
            pick: Wire::new(queues),
            asks_in: many(fabric.rival_classes(), Bit::default),
            turn: Wire::new(fabric.class_weights.len()),
            contends: many(queues, Bit::default),
            rivals: Wire::new(queues),
            asking: Wire::new(queues),
            precedence: optional(fabric.message_classes > 1, || Precedence::new(fabric, queues)),
            of_class: (0..fabric.rival_classes()).map(of_class).collect(),
            reached: many(radix, || Wire::new(1 << exit.vc.bits())),
            every_vc: Const::new(!Word::zero(1 << exit.vc.bits())),
            offer: Wire::like(&offer),
            arrives: many(queues, Bit::default),
            favour: many(queues, Bit::default),
            credit: Reg::qualified(&Credit::shape(slots.vcs)),
            stored_for: Reg::new(radix),
            arriving: Wire::like(&step),
            input_vc: Wire::like(&offer.input_vc),
            into: Wire::new(index_bits(queues)),
            reported: Wire::new(index_bits(queues)),
            queue_vc: (0..queues).map(|queue| Const::new(queue / per_vc)).collect(),
            queue_port: (0..queues).map(|queue| Const::new(queue % per_vc)).collect(),
            queues_per_vc: Const::new(bits(per_vc, index_bits(queues))),
            last_queue: Const::new(queues - 1),
            is_pooled: Const::new(fabric.voq),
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
        self.buffer.write_step.next = self.flit.val().valid;
        self.buffer.step_to.next.vc = self.input_vc.val();
        self.buffer.step_to.next.slot = self.queue[self.into.val().index()].write_slot.val();
        self.buffer.step_in.next = self.arriving.val();
        self.buffer.cargo_to.next.vc = self.input_vc.val();
        self.buffer.cargo_to.next.slot = self.queue[self.into.val().index()].cargo_slot.val();
        for _f in 0..self.free_list.len() {
            clock!(self, clock, free_list[0]);
            self.into.next =
                self.queues_per_vc.val() * self.input_vc.val() + self.route.exit.val().port;
            self.arriving.next.slot = self.free_list[0].slot.val();
            self.buffer.cargo_to.next.slot = self.free_list[0].slot.val();
            self.buffer.write_step.next =
                self.flit.val().valid && self.queue[self.into.val().index()].has_flit.val();
            self.free_list[0].take.next = self.flit.val().valid;
            self.free_list[0].free.next = self.taken.val();
            self.list_upsets.next = self.free_list[0].upsets.val();
            self.free_list[0].freed_slot.next = self.offer.val().slot;
        }
        self.buffer.cargo_in.next.data = self.flit.val().data;
        self.buffer.cargo_in.next.keep = self.flit.val().keep;
        self.buffer.cargo_in.next.user = self.flit.val().user;
        self.buffer.cargo_in.next.src = self.flit.val().src.get_bits::<FIT>(0);
        self.buffer.cargo_in.next.check = self.flit.val().check;
        self.buffer.cargo_in.next.error = self.flit.val().error;
        self.buffer.cargo_in.next.dest = self.flit.val().dest;
        self.buffer.cargo_in.next.ordered = self.flit.val().ordered;
        self.buffer.cargo_in.next.leg = self.flit.val().leg;
        self.buffer.cargo_in.next.via = self.flit.val().via;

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
            self.queue[q].stored.next = self.buffer.step.val();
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
        for _c in 0..self.precedence.len() {
            self.precedence[0].request.next = self.contends.val();
            self.precedence[0].turn.next = self.turn.val();
            self.rivals.next = self.precedence[0].kept.val();
            for c in 0..self.asks_in.len() {
                self.precedence[0].of_class[c].next = self.of_class[c].val();
                self.asks_in[c].next = (self.asking.val() & self.of_class[c].val()).any();
            }
        }
        for _p in 0..self.picker.len() {
            clock!(self, clock, picker[0]);
            for q in 0..self.queue.len() {
                self.picker[0].eligible[q].next = self.rivals.val().get_bit(q);
                self.picker[0].offers[q].next = self.queue[q].offer.val();
                self.picker[0].favour[q].next = self.favour[q].val();
            }
            self.picker[0].held.next = self.held.val();
            self.picker[0].granted.next = self.granted.val();
            self.picker[0].taken.next = self.taken.val();
            self.pick.next = self.picker[0].pick.val();
            self.asking.next = self.pick.val();
            self.offer.next = self.picker[0].offer.val();
            self.taken.next =
                self.granted.val() || (self.pick.val().any() && self.offer.val().discards.any());
            self.request.next = 0.into();
            if self.pick.val().any() && !self.offer.val().discards.any() {
                self.request.next =
                    self.turns.val() & (bits(1, self._radix) << self.offer.val().port);
            }
        }
        for _b in 0..self.bidder.len() {
            clock!(self, clock, bidder[0]);
            for q in 0..self.queue.len() {
                self.contends[q].next = self.queue[q].eligible.val()
                    && !(self.taken.val() && self.pick.val().get_bit(q));
                self.bidder[0].rivals[q].next = self.rivals.val().get_bit(q);
                self.bidder[0].offers[q].next = self.queue[q].offer.val();
                self.bidder[0].occupied[q].next = self.queue[q].has_flit.val();
                self.bidder[0].started[q].next = self.queue[q].is_started.val();
                self.bidder[0].arrives[q].next = self.arrives[q].val();
                self.bidder[0].favour[q].next = self.favour[q].val();
            }
            self.bidder[0].may_start.next = self.may_start.val();
            self.bidder[0].may_continue.next = self.may_continue.val();
            self.bidder[0].granted.next = self.granted.val();
            self.pick.next = self.bidder[0].pick.val();
            self.asking.next = self.bidder[0].asking.val();
            self.offer.next = self.bidder[0].offer.val();
            self.taken.next = self.bidder[0].taken.val();
            self.request.next = self.turns.val() & self.bidder[0].request.val();
        }
        self.last.next = self.offer.val().last;
        self.continues.next = self.offer.val().continues;
        self.vc.next = self.offer.val().vc;

        self.buffer.read_from.next.vc = self.offer.val().input_vc;
        self.buffer.read_from.next.slot = self.offer.val().slot;
        self.buffer.bypass.next = self.offer.val().bypasses.any();
        self.cargo.next = self.buffer.cargo.val();
        self.credit.d.next.valid = self.taken.val();
        self.credit.d.next.vc = self.offer.val().input_vc;
        self.rx.credit.next.valid = self.credit.q.val().valid;
        self.rx.credit.next.vc = self.credit.q.val().vc;

        self.buffer.upset.next = self.upset.val();
        self.buffer.take.next = self.taken.val();
        self.buffer.take_step.next =
            self.taken.val() && (self.pick.val() & self.has_second.val()).any();
        self.happened.d.next = self.route.events.val();
        self.happened.d.next.buffer_corrected =
            self.buffer.upsets.val().corrected || self.list_upsets.val().corrected;
        self.happened.d.next.buffer_failed =
            self.buffer.upsets.val().failed || self.list_upsets.val().failed;
        self.events.next = self.happened.q.val();
    }
}
