use super::buffer::Buffer;
use super::picker::Picker;
use super::queue::Queue;
use super::records::{Cargo, Offer, Report, Step};
use super::route::Route;
use crate::bundles::{Credit, Flit, Rx, route_tables};
use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams};

const ABOUT: &str = "One input of a router. A flit is routed and stored in the cycle that it \
    arrives, and can ask for its output in the next. One cycle after the grant its cargo is at \
    the crossbar and its credit is on the link.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Input {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) rx: Rx,
    pub(crate) routes: Vec<Wire<In>>,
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
    pub(crate) granted: Bit<In>,
    pub(crate) cargo: Wire<Out>,
    /// The VC that the watchdog looks at, and what it sees.
    pub(crate) watched_vc: Wire<In>,
    pub(crate) report: Wire<Out, Report>,
    /// The watchdog has a claim for that VC; the claimed output VC is now its own.
    pub(crate) urgent: Bit<In>,
    pub(crate) admit: Bit<In>,
    route: Route,
    queue: Vec<Queue>,
    buffer: Buffer,
    picker: Picker,
    credit: Reg<Credit>,
    arriving: Wire<Local, Step>,
    input_vc: Wire<Local>,
    dest: Wire<Local>,
    digit_low: Vec<Const>,
    _radix: usize,
}

impl Input {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams, port: usize) -> Self {
        let step = Step::shape(fabric, node);
        let cargo = Cargo::shape(fabric, !node.links.is_empty());
        let slot_bits = index_bits(node.buffer_flits(port));
        let memory = fabric.memory.for_words(fabric.vcs << slot_bits);
        let digit_low = |&digit: &usize| Const::new(fabric.digit_field(digit).start);
        Self {
            about: About::new(format!("input_{}", node.radix()), ABOUT),
            clock: Wire::default(),
            rx: Rx::new(&Flit::shape(fabric)),
            routes: route_tables(fabric, node),
            turns: Wire::new(node.radix()),
            may_start: Wire::new(step.targets()),
            may_continue: Wire::new(step.targets()),
            held: Wire::new(1 << node.port_bits()),
            request: Wire::new(node.radix()),
            last: Bit::default(),
            continues: Bit::default(),
            vc: Wire::like(&step.vc),
            granted: Bit::default(),
            cargo: Wire::new(cargo.bits()),
            watched_vc: Wire::new(fabric.vc_bits()),
            report: Wire::like(&Report::shape(&step)),
            urgent: Bit::default(),
            admit: Bit::default(),
            route: Route::new(fabric, node),
            queue: many(fabric.vcs, || Queue::new(&step, slot_bits, memory)),
            buffer: Buffer::new(&step, &cargo, fabric.vcs, slot_bits, memory),
            picker: Picker::new(&Offer::shape(&step, slot_bits), fabric.vcs),
            credit: Reg::qualified(&Credit::shape(fabric.vcs)),
            arriving: Wire::like(&step),
            input_vc: Wire::new(fabric.vc_bits()),
            dest: Wire::new(fabric.address_bits()),
            digit_low: fabric.levels.iter().map(digit_low).collect(),
            _radix: node.radix(),
        }
    }
}

impl Logic for Input {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, buffer, picker, credit);
        self.input_vc.next = self.rx.flit.val().vc;
        self.dest.next = self.rx.flit.val().dest;
        self.route.src.next = self.rx.flit.val().src;
        self.route.dest.next = self.dest.val();
        self.route.endpoint_port.next = self.dest.val().get_bits::<FIT>(0);
        for k in 0..self.routes.len() {
            self.route.routes[k].next = self.routes[k].val();
            self.route.digit[k].next =
                self.dest.val().get_bits::<FIT>(self.digit_low[k].val().index());
        }
        self.arriving.next.last = self.rx.flit.val().last;
        self.arriving.next.vc = self.route.vc.val();
        self.arriving.next.port = self.route.port.val();

        self.buffer.write.next = self.rx.flit.val().valid;
        self.buffer.step_to.next.vc = self.input_vc.val();
        self.buffer.step_to.next.slot = self.queue[self.input_vc.val().index()].write_slot.val();
        self.buffer.step_in.next = self.arriving.val();
        self.buffer.cargo_to.next.vc = self.input_vc.val();
        self.buffer.cargo_to.next.slot = self.queue[self.input_vc.val().index()].cargo_slot.val();
        self.buffer.cargo_in.next.data = self.rx.flit.val().data;
        self.buffer.cargo_in.next.keep = self.rx.flit.val().keep;
        self.buffer.cargo_in.next.src = self.rx.flit.val().src;
        self.buffer.cargo_in.next.dest = self.dest.val();

        for v in 0..self.queue.len() {
            clock!(self, clock, queue[v]);
            self.queue[v].push.next = self.rx.flit.val().valid && self.input_vc.val() == v;
            self.queue[v].arriving.next = self.arriving.val();
            self.queue[v].pop.next = self.granted.val() && self.picker.pick.val().get_bit(v);
            self.queue[v].stored.next = self.buffer.step.val();
            self.queue[v].may_start.next = self.may_start.val();
            self.queue[v].may_continue.next = self.may_continue.val();
            self.queue[v].admit.next = self.admit.val() && self.watched_vc.val() == v;
            self.picker.eligible[v].next = self.queue[v].eligible.val();
            self.picker.offers[v].next = self.queue[v].offer.val();
            self.picker.favour[v].next = self.urgent.val() && self.watched_vc.val() == v;
        }
        self.report.next = self.queue[self.watched_vc.val().index()].report.val();

        self.picker.held.next = self.held.val();
        self.picker.granted.next = self.granted.val();
        self.request.next = 0.into();
        if self.picker.pick.val().any() {
            self.request.next =
                self.turns.val() & (bits(1, self._radix) << self.picker.offer.val().port);
        }
        self.last.next = self.picker.offer.val().last;
        self.continues.next = self.picker.offer.val().continues;
        self.vc.next = self.picker.offer.val().vc;

        self.buffer.read_from.next.vc = self.picker.pick_vc.val();
        self.buffer.read_from.next.slot = self.picker.offer.val().slot;
        self.cargo.next = self.buffer.cargo.val();
        self.credit.d.next.valid = self.granted.val();
        self.credit.d.next.vc = self.picker.pick_vc.val();
        self.rx.credit.next = self.credit.q.val();
    }
}
