use super::buffer::Buffer;
use super::crossbar::is_dense;
use super::fetch::Fetch;
use super::free_list::FreeList;
use super::queue::Queue;
use super::queue_arbiter::QueueArbiter;
use super::records::{Descriptor, Offer, Report, Vacancy};
use super::requester::Requester;
use crate::bundles::Upsets;
use crate::parts::{ClassPriority, MuxTree};
use crate::routing::Exit;
use crate::rtl::prelude::*;
use flitsmith_formats::registers::UPSET_PLACE_BITS;
use flitsmith_formats::{Contents, Credit, FabricParams, Flit, NodeParams, Pipeline};

/// The flits of one input that wait for one column of outputs: their buffer, their queues, and the
/// input's half of switch allocation.
///
/// With a ring for each VC, a flit waits behind all earlier flits of its VC.
///
/// With a pooled buffer, there is a queue for each VC and output, as a linked list.
///
/// A flit can ask for its output in the cycle after it is stored. The cost grows with the slots
/// times the width, and with the queues times the outputs.
///
/// With a bypass, a flit that finds its queue empty can ask in the cycle that it arrives.
#[derive(LogicBlock, Documented)]
pub(crate) struct Bank {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The flit to store at this edge.
    pub(crate) flit: Wire<In, Flit>,
    /// Its output, counted within the column.
    pub(crate) exit: Wire<In, Exit>,
    /// The credit for the flit that leaves at this edge.
    pub(crate) vacated: Wire<Out, Credit>,
    /// A bit for each output that some route takes from this input.
    pub(crate) turns: Wire<In>,
    /// By output and VC: a new frame may take that VC.
    pub(crate) may_start: Wire<In>,
    /// By output and VC: the frame that has that VC may send a flit.
    pub(crate) may_continue: Wire<In>,
    /// What one output can take.
    pub(crate) vacancy: Vec<Wire<In, Vacancy>>,
    /// By output: it keeps the switch for the input that it granted last.
    pub(crate) held: Wire<In>,
    /// One-hot: the output that this input asks for.
    pub(crate) request: Wire<Out>,
    /// The flit that it offers ends its frame.
    pub(crate) last: Bit<Out>,
    /// That frame's next flit is here too.
    pub(crate) continues: Bit<Out>,
    /// That next flit does not end the frame.
    pub(crate) lingers: Bit<Out>,
    /// The output VC of the flit that it offers.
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
    /// The ECC errors that were found in this cycle.
    pub(crate) upsets: Wire<Out, Upsets>,
    /// Two places in the next stored flit, each plus one, that are to be written wrong.
    pub(crate) upset: Wire<In>,

    list_upsets: Wire<Local, Upsets>,
    /// The offered flit leaves, by the switch or by being discarded.
    taken: Bit<Local>,
    has_stored: Vec<Bit<Local>>,
    queue: Vec<Queue>,
    buffer: Buffer,
    free_list: Optional<FreeList>,
    /// One of these two.
    queue_arbiter: Optional<QueueArbiter>,
    requester: Optional<Requester>,
    /// One-hot: the queue that has the flit of `offer`.
    pick: Wire<Local>,
    offer: Wire<Local, Offer>,
    /// By output: its vacancy, if some route turns there. Synthesis then drops the others.
    reached: Vec<Wire<Local, Vacancy>>,
    /// By queue: the output of its head flit. Where few outputs can be dropped, a tree looks that one up.
    wanted: Vec<Wire<Local>>,
    vacancy_mux: Vec<MuxTree<Vacancy>>,
    /// By queue: it is eligible; no other message class goes before it; it is the one that asks.
    contends: Vec<Bit<Local>>,
    rivals: Wire<Local>,
    asking: Wire<Local>,
    class_priority: Optional<ClassPriority>,
    /// By message class: its queues.
    of_class: Vec<Const>,
    arrives: Vec<Bit<Local>>,
    favour: Vec<Bit<Local>>,

    arriving: Wire<Local, Descriptor>,
    input_vc: Wire<Local>,
    /// The queue that may send in the next cycle.
    current: Wire<Local>,
    /// The queue of the arriving flit, and the watched one among those that exist.
    into: Wire<Local>,
    reported: Wire<Local>,
    queue_vc: Vec<Const>,
    queue_port: Vec<Const>,
    /// As wide as `into`.
    queues_per_vc: Const,
    last_queue: Const,
    no_vacancy: Const<Vacancy>,
    is_pooled: Const<bool>,
    lacks_queues: Const<bool>,
    _outputs: usize,
}

impl Bank {
    /// `exit` is for a column of `outputs`.
    pub(crate) fn new(
        fabric: &FabricParams,
        node: &NodeParams,
        port: usize,
        (exit, outputs): (&Exit, usize),
    ) -> Self {
        let is_link = port >= node.endpoints;
        let slots = fabric.slots(node.buffer_flits(port), is_link);
        let ((rings, slot_bits), memory) =
            (fabric.rings(node, port), fabric.descriptor_memory(node, port));
        let per_vc = if fabric.is_pooled() { outputs } else { 1 };
        let queues = slots.vcs * per_vc;
        let descriptor = Descriptor::shape(exit, slot_bits, fabric.is_pooled());
        let Pipeline { has_bypass, is_pipelined, .. } = fabric.router.pipeline;
        let offer = Offer::shape(exit, slots.vcs, slot_bits, has_bypass && is_link);
        let contents = Contents::shape(fabric, node, !node.links.is_empty());
        let of_class = |class| {
            Const::new(Word::concat(
                (0..queues)
                    .map(|queue| (queue * fabric.router.message_classes / queues == class).into()),
            ))
        };

        let (targets, all_queues) =
            (1 << (exit.port.bits() + exit.vc.bits()), fabric.queues(node, outputs));
        let fetch = Fetch::of(fabric, memory);
        let vacancy = Vacancy::shape(fabric.output_vcs(node));
        let trees = if is_dense(fabric, outputs) && !fabric.is_pooled() { queues } else { 0 };
        Self {
            about: About::of::<Self>(format!("bank_{outputs}"))
                .with("a ring", !fabric.is_pooled())
                .with("a pooled", fabric.is_pooled())
                .with("a bypass", has_bypass && is_link)
                .qualified(if is_link { "from_link" } else { "from_endpoint" })
                .qualified(format!("of_{}_flits", slots.total())),
            clock: Wire::default(),
            flit: Wire::like(&Flit::shape(fabric)),
            exit: Wire::like(exit),
            vacated: Wire::like(&Credit::shape(slots.vcs)),
            turns: Wire::new(outputs),
            may_start: Wire::new(targets),
            may_continue: Wire::new(targets),
            vacancy: many(outputs, || Wire::like(&vacancy)),
            held: Wire::new(1 << exit.port.bits()),
            request: Wire::new(outputs),
            lingers: Bit::default(),
            last: Bit::default(),
            continues: Bit::default(),
            vc: Wire::like(&exit.vc),
            granted: Bit::default(),
            contents: Wire::like(&contents),
            watched: Wire::new(index_bits(all_queues)),
            report: Wire::like(&Report::shape(&exit.vc, &exit.port)),
            urgent: Bit::default(),
            admit: Bit::default(),
            upsets: Wire::like(&Upsets::NONE),
            upset: Wire::new(2 * UPSET_PLACE_BITS),

            list_upsets: Wire::like(&Upsets::NONE),
            taken: Bit::default(),
            has_stored: many(queues, Bit::default),
            queue: many(queues, || {
                Queue::new(&descriptor, (&offer, &vacancy), fetch, is_pipelined)
            }),
            buffer: Buffer::new(
                &descriptor,
                &contents,
                (rings, slot_bits),
                node.radix(),
                (fetch, fabric.buffer_memory(node, port)),
                fabric,
            ),
            free_list: optional(fabric.is_pooled(), || {
                FreeList::new(slot_bits, memory, fabric.router.ecc)
            }),
            queue_arbiter: optional(!is_pipelined, || {
                QueueArbiter::new(&offer, queues, all_queues > 1)
            }),
            requester: optional(is_pipelined, || {
                Requester::new(&offer, queues, outputs, all_queues > 1)
            }),
            pick: Wire::new(queues),
            asks_in: many(fabric.rival_classes(), Bit::default),
            turn: Wire::new(fabric.router.turn_bits()),
            contends: many(queues, Bit::default),
            rivals: Wire::new(queues),
            asking: Wire::new(queues),
            class_priority: optional(fabric.router.message_classes > 1, || {
                ClassPriority::new(fabric, queues)
            }),
            of_class: (0..fabric.rival_classes()).map(of_class).collect(),
            reached: many(1 << exit.port.bits(), || Wire::like(&vacancy)),
            wanted: many(queues, || Wire::like(&exit.port)),
            vacancy_mux: many(trees, || MuxTree::new(&vacancy, outputs)),
            no_vacancy: Const::new(vacancy),
            offer: Wire::like(&offer),
            arrives: many(queues, Bit::default),
            favour: many(queues, Bit::default),

            arriving: Wire::like(&descriptor),
            input_vc: Wire::like(&offer.input_vc),
            current: Wire::new(index_bits(queues)),
            into: Wire::new(index_bits(queues)),
            reported: Wire::new(index_bits(queues)),
            queue_vc: (0..queues).map(|queue| Const::new(queue / per_vc)).collect(),
            queue_port: (0..queues).map(|queue| Const::new(queue % per_vc)).collect(),
            queues_per_vc: Const::new(bits(per_vc, index_bits(queues))),
            last_queue: Const::new(queues - 1),
            is_pooled: Const::new(fabric.is_pooled()),
            lacks_queues: Const::new(queues < all_queues),
            _outputs: outputs,
        }
    }
}

impl Logic for Bank {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, buffer);
        self.input_vc.next = self.flit.val().vc.get_bits::<FIT>(0);
        self.into.next = self.input_vc.val();
        self.arriving.next.last = self.flit.val().last;
        self.arriving.next.vc = self.exit.val().vc;
        self.arriving.next.port = self.exit.val().port;
        self.arriving.next.slot = 0.into();
        self.arriving.next.discards = self.exit.val().discards;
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
            self.into.next = self.queues_per_vc.val() * self.input_vc.val() + self.exit.val().port;
            self.arriving.next.slot = self.free_list.slot.val();
            self.buffer.contents_to.next.slot = self.free_list.slot.val();
            self.buffer.write_descriptor.next =
                self.flit.val().valid && self.queue[self.into.val().index()].spills.val();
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

        for o in 0..self.reached.len() {
            self.reached[o].next = self.no_vacancy.val();
        }
        for o in 0..self.vacancy.len() {
            if self.turns.val().get_bit(o) {
                self.reached[o].next = self.vacancy[o].val();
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
            self.has_stored[q].next = self.queue[q].has_stored.val();
            self.queue[q].stored.next = self.buffer.descriptor.val();
            self.wanted[q].next = self.queue[q].wanted.val();
            self.queue[q].vacancy.next = self.reached[self.wanted[q].val().index()].val();
            self.queue[q].admit.next = self.admit.val() && self.watched.val() == q;

            self.favour[q].next = self.urgent.val() && self.watched.val() == q;
        }
        for q in 0..self.vacancy_mux.len() {
            self.vacancy_mux[q].select.next = self.wanted[q].val();
            for o in 0..self.vacancy.len() {
                self.vacancy_mux[q].option[o].next = self.reached[o].val();
            }
            self.queue[q].vacancy.next = self.vacancy_mux[q].chosen.val();
        }
        self.reported.next = self.watched.val().get_bits::<FIT>(0);
        self.report.next = self.queue[self.reported.val().index()].report.val();
        if self.lacks_queues.val() && self.watched.val() > self.last_queue.val() {
            self.report.next.waiting = false;
        }

        self.lingers.next = false;
        self.current.next = 0.into();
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
                    self.turns.val() & (bits(1, self._outputs) << self.offer.val().port);
            }
        }
        if self.requester.present.val() {
            clock!(self, clock, requester);
            for q in 0..self.queue.len() {
                // Too little is known of the flit that a sending queue would ask with, so it contends if it has one.
                if self.taken.val() && self.pick.val().get_bit(q) {
                    self.contends[q].next = self.queue[q].second.val().to_bits().get_bit(0);
                    if self.requester.is_mid_frame.val() {
                        self.contends[q].next = self.queue[q].has_third.val();
                    }
                }
                self.requester.offers[q].next = self.queue[q].offer.val();
                self.requester.will_continue[q].next = self.queue[q].will_continue.val();
                self.requester.will_linger[q].next = self.queue[q].will_linger.val();
                self.requester.first[q].next = self.queue[q].first.val();
                self.requester.second[q].next = self.queue[q].second.val();
            }
            self.requester.rivals.next = self.rivals.val();
            self.requester.arrives.next = self.arrives.val();
            self.requester.favour.next = self.favour.val();
            self.requester.may_start.next = self.may_start.val();
            self.requester.may_continue.next = self.may_continue.val();
            self.requester.granted.next = self.granted.val();
            self.pick.next = self.requester.pick.val();
            self.asking.next = self.requester.asking.val();
            self.offer.next = self.requester.offer.val();
            self.taken.next = self.requester.taken.val();
            self.current.next = self.requester.current.val();
            self.lingers.next = self.requester.lingers.val();
            self.request.next = self.turns.val() & self.requester.request.val();
        }
        self.last.next = self.offer.val().last;
        self.continues.next = self.offer.val().continues;

        self.vc.next = self.offer.val().vc;

        self.buffer.read_from.next.vc = self.offer.val().input_vc;
        self.buffer.read_from.next.slot = self.offer.val().slot;
        self.buffer.will_read_from.next.vc = self.current.val().get_bits::<FIT>(0);
        self.buffer.will_read_from.next.slot =
            self.queue[self.current.val().index()].next_slot.val();
        self.buffer.descriptor_from.next.vc = self.offer.val().input_vc;
        self.buffer.descriptor_from.next.slot = self.offer.val().link;
        self.buffer.bypass.next = self.offer.val().bypasses.any();
        self.contents.next = self.buffer.contents.val();
        self.vacated.next.valid = self.taken.val();
        self.vacated.next.vc = self.offer.val().input_vc;

        self.buffer.upset.next = self.upset.val();
        self.buffer.take.next = self.taken.val();
        self.buffer.take_descriptor.next =
            self.taken.val() && (self.pick.val() & self.has_stored.val()).any();
        self.upsets.next =
            bits_as(self.buffer.upsets.val().to_bits() | self.list_upsets.val(), &self.upsets);
    }
}
