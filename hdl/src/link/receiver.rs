use crate::bundles::Tx;
use crate::parts::Incrementer;
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, Flit, RetryParams};

/// The receiving half of link retry. It passes on the flit that is next in sequence, and asks once
/// for a replay when it sees a gap. When the link goes down it ends each open frame with a flagged
/// flit, as soon as that VC has room.
///
/// A flit passes in one cycle. It has a register for a flit, and a counter for each VC.
#[derive(LogicBlock, Documented)]
pub(crate) struct Receiver {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// To the router's input.
    pub(super) tx: Tx,
    /// The link is down.
    pub(super) is_down: Bit<In>,
    /// A good link word arrives.
    pub(super) live: Bit<In>,
    /// The flit in that word.
    pub(super) offered: Wire<In, Flit>,
    /// Its sequence number.
    pub(super) seq: Wire<In>,
    /// The last `nak` that the far end has acted on.
    pub(super) epoch: Bit<In>,

    /// The sequence number that is expected next.
    pub(super) ack: Wire<Out>,
    /// Toggles to ask for a replay from there.
    pub(super) nak: Bit<Out>,

    /// The last flit of a frame is accepted.
    pub(super) frame_ends: Bit<Out>,
    /// Flits that it has delivered are still in the router, or a frame has yet to be ended.
    pub(super) busy: Bit<Out>,
    flit: Reg<Flit>,
    expected: Reg,
    asked: Reg<bool>,
    /// By VC: a frame has begun; the flits in the router.
    open: Vec<Reg<bool>>,
    held: Vec<Reg>,

    takes: Bit<Local>,
    passed: Wire<Local, Flit>,
    /// That flit takes a slot of its VC.
    fills: Bit<Local>,
    in_use: Vec<Bit<Local>>,
    credited: Vec<Bit<Local>>,
    filled: Vec<Bit<Local>>,
    next_held: Vec<Incrementer>,
    next_expected: Incrementer,
}

impl Receiver {
    pub(crate) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        let (flit, vcs) = (Flit::on_link(fabric), fabric.link_vcs());
        Self {
            about: About::of::<Self>("link_receiver"),
            clock: Wire::default(),
            tx: Tx::new(&flit),
            is_down: Bit::default(),
            live: Bit::default(),
            offered: Wire::like(&flit),
            seq: Wire::new(retry.seq_bits()),
            epoch: Bit::default(),

            ack: Wire::new(retry.seq_bits()),
            nak: Bit::default(),

            frame_ends: Bit::default(),
            busy: Bit::default(),
            flit: Reg::qualified(&flit),
            expected: Reg::new(retry.seq_bits()),
            asked: Reg::default(),
            open: many(vcs, Reg::default),
            held: many(vcs, || Reg::new(retry.total_bits)),

            takes: Bit::default(),
            passed: Wire::like(&flit),
            fills: Bit::default(),
            in_use: many(vcs, Bit::default),
            credited: many(vcs, Bit::default),
            filled: many(vcs, Bit::default),
            next_held: many(vcs, || Incrementer::new(retry.total_bits)),
            next_expected: Incrementer::new(retry.seq_bits()),
        }
    }
}

impl Logic for Receiver {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, flit, expected, asked);
        self.takes.next =
            self.live.val() && self.offered.val().valid && self.seq.val() == self.expected.q.val();
        self.frame_ends.next = self.takes.val()
            && self.offered.val().last
            && !self.offered.val().reduction.collective.any();
        self.next_expected.value.next = self.expected.q.val();
        self.next_expected.down.next = false;
        if self.takes.val() {
            self.expected.d.next = self.next_expected.result.val();
        }
        if self.live.val()
            && self.seq.val() != self.expected.q.val()
            && self.epoch.val() == self.asked.q.val()
        {
            self.asked.d.next = !self.asked.q.val();
        }
        self.ack.next = self.expected.q.val();
        self.nak.next = self.asked.q.val();

        self.passed.next = self.offered.val();
        self.passed.next.valid = self.takes.val();
        if self.is_down.val() {
            self.expected.d.next = 0.into();
            self.asked.d.next = false;
            self.passed.next = bits_as(0, &self.passed);
            self.passed.next.last = true;
            self.passed.next.header.error = 1.into();
            for v in 0..self.open.len() {
                if self.open[v].q.val() && !self.held[v].q.val().any() {
                    self.passed.next.valid = true;
                    self.passed.next.vc = v.into();
                }
            }
        }
        self.flit.d.next = self.passed.val();
        self.fills.next = self.passed.val().valid && !self.passed.val().reduction.collective.any();
        self.tx.flit.next = self.flit.q.val();

        for v in 0..self.open.len() {
            dff_setup!(self, clock, open[v], held[v]);
            self.credited[v].next = self.tx.credit.val().valid && self.tx.credit.val().vc == v;
            self.filled[v].next = self.fills.val() && self.passed.val().vc == v;
            self.next_held[v].value.next = self.held[v].q.val();
            self.next_held[v].down.next = self.credited[v].val();
            // `filled` waits for the CRC, so it only enables the register.
            if self.filled[v].val() != self.credited[v].val() {
                self.held[v].d.next = self.next_held[v].result.val();
            }
            if self.filled[v].val() {
                self.open[v].d.next = !self.passed.val().last;
            }
            self.in_use[v].next = self.open[v].q.val() || self.held[v].q.val().any();
        }
        self.busy.next = self.in_use.val().any();
    }
}
