use super::coder::Ops;
use super::tree_queue::TreeQueue;
use crate::bundles::Upsets;
use crate::rtl::prelude::*;
use flitsmith_formats::trees::{CollectiveParams, ERA_BITS, WINDOW, status};
use flitsmith_formats::{FabricParams, Term};

flitsmith_formats::field_names! {
    /// The signals of the two streams of a tree.
    CollectiveSignal: tdata, tvalid, tready, tlast, op, datatype, passive, restarted, status, index
}

/// An AXI4-Stream of contributions: a frame is one operation, and a beat one word.
#[derive(LogicInterface, Documented)]
pub(crate) struct Contribution {
    /// One word of the operation.
    tdata: Wire<In>,
    /// A beat is offered. It must stay as it is until it is taken.
    tvalid: Bit<In>,
    /// A beat that is offered is taken at this edge.
    tready: Bit<Out>,
    /// The word ends its operation.
    tlast: Bit<In>,
    /// The code of the operation.
    op: Wire<In>,
    /// The code of the type.
    datatype: Wire<In>,
    /// In a broadcast it only listens; in any other operation it wants no result.
    passive: Bit<In>,
    /// High for one cycle once all that a fault has ended is reported.
    restarted: Bit<Out>,
}

impl Contribution {
    pub(crate) fn new(sizes: &CollectiveParams) -> Self {
        Self {
            tdata: Wire::new(sizes.value_bits()),
            tvalid: Bit::default(),
            tready: Bit::default(),
            tlast: Bit::default(),
            op: Wire::new(4),
            datatype: Wire::new(3),
            passive: Bit::default(),
            restarted: Bit::default(),
        }
    }
}

/// An AXI4-Stream of results.
#[derive(LogicInterface, Documented)]
pub(crate) struct Outcome {
    /// One word of the result.
    tdata: Wire<Out>,
    /// A beat is offered. It must stay as it is until it is taken.
    tvalid: Bit<Out>,
    /// A beat that is offered is taken at this edge.
    tready: Bit<In>,
    /// The word ends its result.
    tlast: Bit<Out>,
    /// The faults and arithmetic flags of the result.
    status: Wire<Out>,
    /// The endpoint that `minloc` or `maxloc` found.
    index: Wire<Out>,
}

impl Outcome {
    pub(crate) fn new(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        Self {
            tdata: Wire::new(sizes.value_bits()),
            tvalid: Bit::default(),
            tready: Bit::default(),
            tlast: Bit::default(),
            status: Wire::new(fabric.status_bits()),
            index: Wire::new(if sizes.locates() { fabric.id_bits() } else { 0 }),
        }
    }
}

/// The collective interface of one endpoint on one tree. It counts the operations in flight, and
/// after a fault ends each of them with one beat.
///
/// A word enters the tree in the cycle that it is taken. A result is on offer three cycles after it
/// arrives, from registers. The cost is a queue of results.
#[derive(LogicBlock, Documented)]
pub(super) struct Member {
    about: About,
    code: Ops,
    pub(super) clock: Wire<In, Clock>,
    /// The endpoint's contributions.
    pub(super) s_coll: Contribution,
    /// The tree's results.
    pub(super) m_coll: Outcome,
    /// The endpoint's number. Tie it to a constant.
    pub(super) id: Wire<In>,
    /// The endpoint is in the tree, and the router's queue can take a word.
    pub(super) may_send: Bit<In>,
    /// It begins no operation.
    pub(super) paused: Bit<In>,
    /// The tree's words are thrown away, and its operations end with a timeout.
    pub(super) flush: Bit<In>,
    /// The endpoint's word.
    pub(super) sent: Wire<Out, Term>,
    /// That word goes to the router's queue at this edge.
    pub(super) sends: Bit<Out>,
    /// A result of some tree.
    pub(super) arriving: Wire<In, Term>,
    /// That result is for this member.
    pub(super) accepts: Bit<In>,
    /// The running total of the results that have left its queue.
    pub(super) freed: Wire<Out>,
    /// The ECC errors that were found in this cycle.
    pub(super) upsets: Wire<Out, Upsets>,
    results: TreeQueue,
    era: Reg,
    in_frame: Reg<bool>,
    /// The rest of a frame whose operation has failed is thrown away.
    swallowing: Reg<bool>,
    in_flight: Reg,
    /// By operation in flight, the oldest first: it wants no result.
    muted: Reg,
    flushed: Reg<bool>,
    restarted: Reg<bool>,
    shown: Reg<Term>,
    fails: Bit<Local>,
    is_free: Bit<Local>,
    takes: Bit<Local>,
    begins: Bit<Local>,
    ends: Bit<Local>,
    with_new: Wire<Local>,
    window: Const,
    timeout: Const,
    all_ones: Const,
    _window: usize,
}

impl Member {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        let term = Term::queued(fabric, sizes);
        Self {
            about: About::of::<Self>("collective_member"),
            clock: Wire::default(),
            code: Ops::new(4),
            s_coll: Contribution::new(sizes),
            m_coll: Outcome::new(fabric, sizes),
            id: Wire::new(fabric.id_bits()),
            may_send: Bit::default(),
            paused: Bit::default(),
            flush: Bit::default(),
            sent: Wire::like(&term),
            sends: Bit::default(),
            arriving: Wire::like(&term),
            accepts: Bit::default(),
            freed: Wire::new(sizes.total_bits()),
            upsets: Wire::like(&Upsets::NONE),
            results: TreeQueue::new(fabric, sizes),
            era: Reg::new(ERA_BITS),
            in_frame: Reg::default(),
            swallowing: Reg::default(),
            in_flight: Reg::new(index_bits(WINDOW + 1)),
            muted: Reg::new(WINDOW),
            flushed: Reg::default(),
            restarted: Reg::default(),
            shown: Reg::qualified(&term),
            fails: Bit::default(),
            is_free: Bit::default(),
            takes: Bit::default(),
            begins: Bit::default(),
            ends: Bit::default(),
            with_new: Wire::new(WINDOW),
            window: Const::new(WINDOW),
            timeout: Const::new(usize::from(status::TIMEOUT)),
            all_ones: Const::new(!term.data),
            _window: WINDOW,
        }
    }
}

impl Logic for Member {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, results, restarted);
        dff_setup!(self, clock, era, in_frame, swallowing, in_flight, muted, flushed, shown);
        self.results.arriving.next = self.arriving.val();
        self.results.accepts.next = self.accepts.val();
        self.results.clear.next = false;
        self.results.upset.next = 0.into();
        self.upsets.next = self.results.upsets.val();
        self.results.is_child.next = false;
        self.results.era.next = self.era.q.val();
        self.freed.next = self.results.freed.val();
        self.fails.next = self.flushed.q.val() || self.results.is_fault.val();

        self.s_coll.tready.next = self.swallowing.q.val()
            || (self.may_send.val()
                && !self.fails.val()
                && (self.in_frame.q.val()
                    || (self.in_flight.q.val() != self.window.val() && !self.paused.val())));
        self.takes.next = self.s_coll.tvalid.val() && self.s_coll.tready.val();
        self.sends.next = self.takes.val() && !self.swallowing.q.val();
        self.begins.next = self.sends.val() && !self.in_frame.q.val();
        if self.takes.val() {
            self.in_frame.d.next = self.sends.val() && !self.s_coll.tlast.val();
            self.swallowing.d.next = self.swallowing.q.val() && !self.s_coll.tlast.val();
        }
        if self.fails.val() && self.in_frame.q.val() {
            self.in_frame.d.next = false;
            self.swallowing.d.next = true;
        }
        self.sent.next = bits_as(0, &self.sent);
        self.sent.next.last = self.s_coll.tlast.val();
        self.sent.next.op = self.s_coll.op.val();
        self.sent.next.datatype = self.s_coll.datatype.val();
        self.sent.next.index = self.id.val().get_bits::<FIT>(0);
        self.sent.next.era = self.era.q.val();
        if self.s_coll.op.val() != self.code.broadcast.val() || !self.s_coll.passive.val() {
            self.sent.next.data = self.s_coll.tdata.val();
        }

        self.is_free.next = !self.shown.q.val().valid || self.m_coll.tready.val();
        self.ends.next = false;
        self.restarted.d.next = false;
        self.results.pop.next = self.flush.val();
        if self.is_free.val() {
            self.shown.d.next = self.results.head.val();
            self.shown.d.next.valid = false;
            if self.flushed.q.val() {
                self.shown.d.next.status = self.timeout.val();
                self.shown.d.next.data = self.all_ones.val();
                self.shown.d.next.index = 0.into();
            }
            if self.fails.val() {
                self.shown.d.next.last = true;
            } else {
                self.results.pop.next = true;
            }
            if self.in_flight.q.val().any() && (self.fails.val() || self.results.head.val().valid) {
                self.shown.d.next.valid = !self.muted.q.val().get_bit(0);
                self.ends.next = self.fails.val() || self.results.head.val().last;
            }
        }
        if self.fails.val() && !self.in_flight.q.val().any() && !self.flush.val() {
            self.restarted.d.next = true;
            self.flushed.d.next = false;
            self.era.d.next = 0.into();
            if !self.flushed.q.val() {
                self.results.pop.next = true;
                self.era.d.next = self.results.head.val().era;
            }
        }
        if self.flush.val() {
            self.flushed.d.next = true;
        }

        self.in_flight.d.next = self.in_flight.q.val() + self.begins.val() - self.ends.val();
        self.with_new.next = self.muted.q.val();
        if self.begins.val()
            && self.s_coll.passive.val()
            && self.s_coll.op.val() != self.code.broadcast.val()
        {
            self.with_new.next =
                self.muted.q.val() | (bits(1, self._window) << self.in_flight.q.val());
        }
        self.muted.d.next = self.with_new.val();
        if self.ends.val() {
            self.muted.d.next = self.with_new.val() >> 1;
        }

        self.s_coll.restarted.next = self.restarted.q.val();
        self.m_coll.tvalid.next = self.shown.q.val().valid;
        self.m_coll.tlast.next = self.shown.q.val().last;
        self.m_coll.tdata.next = self.shown.q.val().data;
        self.m_coll.status.next = self.shown.q.val().status;
        self.m_coll.index.next = self.shown.q.val().index.get_bits::<FIT>(0);
    }
}
