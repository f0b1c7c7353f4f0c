use super::records::{Claim, Report};
use crate::routing::Exit;
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, NodeParams};

/// Keeps any flit from starving. Round robin alone does not, as an input can be busy on another
/// queue each time that its output comes free. The watchdog visits every queue in turn and stays
/// until its head flit has left. If that flit is passed over too often, it claims the flit's output
/// VC, and hands it over once it is free.
///
/// It visits a queue a cycle, and grows with the radix.
#[derive(LogicBlock, Documented)]
pub(crate) struct Watchdog {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The input that it is visiting.
    pub(crate) port: Wire<Out>,
    /// The queue that it is visiting.
    pub(crate) watched: Wire<Out>,
    /// What one input reports of that queue.
    pub(crate) report: Vec<Wire<In, Report>>,
    /// To the outputs.
    pub(crate) claim: Wire<Out, Claim>,
    /// By output: no frame has the claimed VC.
    pub(crate) claim_is_free: Vec<Bit<In>>,
    /// The visited queue now has the claimed VC.
    pub(crate) admit: Bit<Out>,
    at_port: Reg,
    at_queue: Reg,
    passed_over: Reg,
    claimed: Reg<Claim>,
    /// With pipelined allocation a grant from before the claim can still take the VC, so its being free
    /// counts only from the claim's second cycle.
    was_claimed: Reg<bool>,
    was_free: Reg<bool>,
    is_pipelined: Const<bool>,
    seen: Wire<Local, Report>,
    last_port: Const,
    last_queue: Const,
}

impl Watchdog {
    /// `exit` is for a column of `outputs`.
    pub(crate) fn new(
        fabric: &FabricParams,
        node: &NodeParams,
        (exit, outputs): (&Exit, usize),
    ) -> Self {
        let queues = fabric.queues(node, outputs);
        let (report, claim) = (Report::shape(&exit.vc, &exit.port), Claim::shape(exit));
        Self {
            about: About::of::<Self>(format!("watchdog_{}", node.radix()))
                .qualified(format!("for_{outputs}_outputs")),
            clock: Wire::default(),
            port: Wire::new(node.port_bits()),
            watched: Wire::new(index_bits(queues)),
            report: many(node.radix(), || Wire::like(&report)),
            claim: Wire::like(&claim),
            claim_is_free: many(outputs, Bit::default),
            admit: Bit::default(),
            at_port: Reg::new(node.port_bits()),
            at_queue: Reg::new(index_bits(queues)),
            passed_over: Reg::new(index_bits(node.patience(fabric) + 1)),
            claimed: Reg::qualified(&claim),
            was_claimed: Reg::default(),
            was_free: Reg::default(),
            is_pipelined: Const::new(fabric.router.pipeline.is_pipelined),
            seen: Wire::like(&report),
            last_port: Const::new(node.radix() - 1),
            last_queue: Const::new(queues - 1),
        }
    }
}

impl Logic for Watchdog {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, at_port, at_queue, passed_over, claimed, was_claimed, was_free);
        self.port.next = self.at_port.q.val();
        self.watched.next = self.at_queue.q.val();
        self.seen.next = self.report[self.at_port.q.val().index()].val();

        if !self.seen.val().waiting {
            self.passed_over.d.next = 0.into();
            self.at_queue.d.next = self.at_queue.q.val() + 1;
            if self.at_queue.q.val() == self.last_queue.val() {
                self.at_queue.d.next = 0.into();
                self.at_port.d.next = self.at_port.q.val() + 1;
                if self.at_port.q.val() == self.last_port.val() {
                    self.at_port.d.next = 0.into();
                }
            }
        } else if self.seen.val().eligible && !self.passed_over.q.val().all() {
            self.passed_over.d.next = self.passed_over.q.val() + 1;
        }

        self.claimed.d.next.valid = self.seen.val().waiting && self.passed_over.q.val().all();
        self.claimed.d.next.vc = self.seen.val().vc;
        self.claimed.d.next.port = self.seen.val().port;
        self.claim.next = self.claimed.q.val();
        self.admit.next = self.seen.val().waiting && self.claim_is_free.val().any();
        self.was_claimed.d.next = self.claimed.q.val().valid;
        self.was_free.d.next = self.was_claimed.q.val() && self.claim_is_free.val().any();
        if self.is_pipelined.val() {
            self.admit.next =
                self.seen.val().waiting && self.claimed.q.val().valid && self.was_free.q.val();
        }
    }
}
