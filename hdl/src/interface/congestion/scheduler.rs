use super::Notice;
use super::monitor::Monitor;
use crate::bundles::{Rx, Tx};
use crate::parts::Fifo;
use crate::rtl::prelude::*;
use flitsmith_formats::{CongestionParams, EJECTION_FLITS, FabricParams, Flit, NodeParams};
use flitsmith_formats::{HEADROOM_BITS, NOTICE_QUEUE, SHALLOW_STRETCH, verdict};

/// The destination's half of congestion control. It answers each source that asks. While the endpoint is
/// congested the answer is a grant for the next free place in its schedule, so the senders take turns.
/// It keeps nothing for any one of them.
///
/// It also takes the notices for this endpoint's own source out of the arriving flits.
///
/// It adds no cycle to a flit. Its cost grows with the logarithm of the endpoints.
#[derive(LogicBlock, Documented)]
pub(crate) struct Scheduler {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// From the router's output.
    pub(crate) rx: Rx,
    /// To the egress.
    pub(crate) tx: Tx,
    /// By input of the router: it stored a flit for this stream a cycle ago.
    pub(crate) stored: Wire<In>,
    /// Another message class has the router's output.
    pub(crate) is_shared: Bit<In>,
    /// The sink is offered a beat.
    pub(crate) is_shown: Bit<In>,
    /// That beat ends its frame.
    pub(crate) shown_last: Bit<In>,
    /// The sink does not take that beat.
    pub(crate) refused: Bit<In>,
    /// A notice that has come for this endpoint's source.
    pub(crate) heard: Wire<Out, Notice>,
    /// The next notice that this endpoint has to send.
    pub(crate) told: Wire<Out, Notice>,
    /// That notice leaves at this edge.
    pub(crate) tells: Bit<In>,
    monitor: Monitor,
    queue: Fifo<Notice>,
    received: Reg<Notice>,
    /// The credits for notices that have yet to go back.
    owed: Reg,
    in_frame: Reg<bool>,

    /// A grant is for 8 flits times two to this power.
    level: Reg,
    /// How far the schedule reaches, in cycles, above a binary fraction.
    horizon: Reg,
    phase: Reg,
    flit: Wire<Local, Flit>,
    payload: Vec<Wire<Local>>,
    is_data: Bit<Local>,
    is_notice: Bit<Local>,
    is_used: Bit<Local>,
    is_open: Bit<Local>,
    repays: Bit<Local>,
    cycles: Wire<Local>,
    open_level: Const,
    shallow_step: Const,
    too_far: Const,
    one_cycle: Const,
    fraction_bits: Const,
    verdict_bits: Const,
    keep: Const,
    grow: Const,
}

impl Scheduler {
    pub(crate) fn new(fabric: &FabricParams, sizes: &CongestionParams, node: &NodeParams) -> Self {
        let (flit, notice) = (Flit::ejected(fabric), Notice::shape(fabric, sizes));
        let in_data = fabric.router.data_bits.min(sizes.notice_bits());
        Self {
            about: About::of::<Self>(format!("scheduler_{}", node.radix())),
            clock: Wire::default(),
            rx: Rx::new(&flit),
            tx: Tx::new(&flit),
            stored: Wire::new(node.radix()),
            is_shared: Bit::default(),
            is_shown: Bit::default(),
            shown_last: Bit::default(),
            refused: Bit::default(),
            heard: Wire::like(&notice),
            told: Wire::like(&notice),
            tells: Bit::default(),
            monitor: Monitor::new(fabric, sizes, node),
            queue: Fifo::new(&notice, NOTICE_QUEUE),
            received: Reg::qualified(&notice),
            owed: Reg::new(index_bits(EJECTION_FLITS + 1)),
            in_frame: Reg::default(),

            level: Reg::reset_to(&bits(sizes.open_level(), verdict::BITS)),
            horizon: Reg::new(sizes.delay_bits() + HEADROOM_BITS),
            phase: Reg::new(index_bits(2 * sizes.round_trip)),
            flit: Wire::like(&flit),
            payload: [in_data, flit.header.spill.bits()].map(Wire::new).into(),
            is_data: Bit::default(),
            is_notice: Bit::default(),
            is_used: Bit::default(),
            is_open: Bit::default(),
            repays: Bit::default(),
            cycles: Wire::like(&notice.delay),
            open_level: Const::new(sizes.open_level()),
            shallow_step: Const::new(1 + SHALLOW_STRETCH),
            too_far: Const::new(index_bits(4 * sizes.round_trip)),
            one_cycle: Const::new(1usize << HEADROOM_BITS),
            fraction_bits: Const::new(HEADROOM_BITS),
            verdict_bits: Const::new(verdict::BITS),
            keep: Const::new(verdict::KEEP),
            grow: Const::new(verdict::GROW),
        }
    }
}

impl Logic for Scheduler {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, monitor, queue, received, owed, phase);
        dff_setup!(self, clock, in_frame, level, horizon);
        self.flit.next = self.rx.flit.val();
        self.is_notice.next = self.flit.val().valid && self.flit.val().header.notice.any();
        self.is_data.next = self.flit.val().valid && !self.flit.val().header.notice.any();
        self.tx.flit.next = self.flit.val();
        self.tx.flit.next.valid = self.is_data.val();
        self.repays.next = self.owed.q.val().any() && !self.tx.credit.val().valid;
        self.owed.d.next = self.owed.q.val() + self.is_notice.val() - self.repays.val();
        self.rx.credit.next.vc = 0.into();
        self.rx.credit.next.valid = self.tx.credit.val().valid || self.repays.val();

        self.payload[0].next = self.flit.val().data.get_bits::<FIT>(0);
        self.payload[1].next = self.flit.val().header.spill;
        self.received.d.next.valid = self.is_notice.val() && !self.flit.val().header.error.any();
        self.received.d.next.peer = self.flit.val().header.src;
        self.received.d.next.verdict = self.payload.val().get_bits::<FIT>(0);
        self.received.d.next.delay =
            self.payload.val().get_bits::<FIT>(self.verdict_bits.val().index());
        self.heard.next = self.received.q.val();

        self.is_used.next = self.is_shown.val() || self.is_shared.val() || self.in_frame.q.val();
        self.monitor.stored.next = self.stored.val();
        self.monitor.arrives.next = self.flit.val().valid;
        self.monitor.is_used.next = self.is_used.val();
        self.monitor.refused.next = self.refused.val();
        self.monitor.is_data.next = self.is_data.val();
        self.monitor.src.next = self.flit.val().header.src;
        if self.is_shown.val() {
            self.in_frame.d.next = !self.shown_last.val();
        }

        // An idle cycle shortens the schedule. A backlog shows that it was too tight.
        self.is_open.next = self.level.q.val() == self.open_level.val();
        self.cycles.next = self.horizon.q.val().get_bits::<FIT>(self.fraction_bits.val().index());
        if self.is_used.val() && !(self.cycles.val() | 1).all() {
            self.horizon.d.next = self.horizon.q.val() + 1;
            if self.monitor.is_deep.val() {
                self.horizon.d.next = self.horizon.q.val() + (self.one_cycle.val() + 1);
            } else if self.monitor.has_backlog.val() {
                self.horizon.d.next = self.horizon.q.val() + self.shallow_step.val();
            }
        } else if !self.is_used.val() && !self.monitor.has_backlog.val() && self.cycles.val().any()
        {
            self.horizon.d.next = self.horizon.q.val() - self.one_cycle.val();
        }
        // Grants grow until a round of the senders covers a round trip.
        self.phase.d.next = self.phase.q.val() + 1;
        if self.is_open.val() {
            self.horizon.d.next = 0.into();
            if self.monitor.is_congested.val() {
                self.level.d.next = 0.into();
            }
        } else if self.phase.q.val().all() && !self.cycles.val().any() {
            self.level.d.next = self.level.q.val() + 1;
        } else if self.phase.q.val().all()
            && self.level.q.val().any()
            && (self.cycles.val() >> self.too_far.val()).any()
        {
            self.level.d.next = self.level.q.val() - 1;
            self.horizon.d.next = self.horizon.q.val() >> 1;
        }

        self.queue.push.next = self.is_data.val()
            && self.queue.has_room.val()
            && (self.flit.val().header.asks.any()
                || (self.flit.val().last
                    && !self.is_open.val()
                    && !self.queue.has_head.val()
                    && !self.flit.val().header.paced.any()
                    && !self.flit.val().header.error.any()));
        self.queue.entering.next.valid = true;
        self.queue.entering.next.peer = self.flit.val().header.src;
        self.queue.entering.next.delay = self.cycles.val();
        self.queue.entering.next.verdict = self.level.q.val();
        if self.is_open.val() {
            self.queue.entering.next.delay = 0.into();
            self.queue.entering.next.verdict = self.grow.val();
            if self.monitor.has_backlog.val() {
                self.queue.entering.next.verdict = self.keep.val();
            }
        }
        self.queue.pop.next = self.tells.val();
        self.told.next = self.queue.head.val();
        self.told.next.valid = self.queue.has_head.val();
    }
}
