use super::loads::Load;
use crate::bundles::Congestion;
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, HINT_BITS, HINT_PERIOD, NodeParams};

/// Keeps the load of each link of a router, reports those to the neighbours every 16 cycles, and
/// holds what the neighbours report.
///
/// A flit or a credit shows in a load three cycles later. Its cost grows with the square of the
/// radix.
#[derive(LogicBlock, Documented)]
pub(crate) struct LoadMonitor {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// One-hot: the output for which one input stored a flit a cycle ago.
    pub(crate) stored: Vec<Wire<In>>,
    /// By link: a credit comes back.
    pub(crate) returned: Vec<Bit<In>>,
    /// By link: it has failed.
    pub(crate) dead: Wire<In>,
    /// The report of the router beyond one link.
    pub(crate) hints_in: Vec<Wire<In>>,
    /// This router's report: the order of magnitude of each output's load.
    pub(crate) hints_out: Wire<Out>,
    /// The load of each link.
    pub(crate) loads: Wire<Out>,
    /// The last report from beyond each link.
    pub(crate) heard: Wire<Out>,
    load: Vec<Load>,
    report: Vec<Reg>,
    phase: Reg,
    by_link: Vec<Wire<Local>>,
    reports: Vec<Wire<Local>>,
    /// By port.
    levels: Vec<Wire<Local>>,
    endpoints: Const,
    /// The bits of `levels` that are not reported.
    unreported: Const,
}

impl LoadMonitor {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams) -> Self {
        let (links, Congestion { loads, heard, .. }) =
            (node.links.len(), Congestion::new(fabric, node));
        Self {
            about: About::of::<Self>(format!("load_monitor_{}", node.radix())),
            clock: Wire::default(),
            stored: many(node.radix(), || Wire::new(node.radix())),
            returned: many(links, Bit::default),
            dead: Wire::new(links),
            hints_in: many(links, || Wire::new(fabric.hint_bits())),
            hints_out: Wire::new(fabric.hint_bits()),
            loads: Wire::like(&loads.val()),
            heard: Wire::like(&heard.val()),
            load: node.links.iter().map(|&link| Load::new(fabric, node, link)).collect(),
            report: many(links, || Reg::new(fabric.hint_bits())),
            phase: Reg::new(index_bits(HINT_PERIOD)),
            by_link: many(links, || Wire::new(fabric.routing.load_bits)),
            reports: many(links, || Wire::new(fabric.hint_bits())),
            levels: many(node.radix(), || Wire::new(HINT_BITS)),
            endpoints: Const::new(node.endpoints),
            unreported: Const::new(fabric.routing.reported_ports().start * HINT_BITS),
        }
    }
}

impl Logic for LoadMonitor {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, phase);
        self.phase.d.next = self.phase.q.val() + 1;
        for p in 0..self.endpoints.val().index() {
            self.levels[p].next = 0.into();
        }
        for l in 0..self.load.len() {
            clock!(self, clock, load[l], report[l]);
            for i in 0..self.stored.len() {
                self.load[l].stored[i].next =
                    self.stored[i].val().get_bit(l + self.endpoints.val().index());
            }
            self.load[l].returned.next = self.returned[l].val();
            self.load[l].dead.next = self.dead.val().get_bit(l).into();
            self.load[l].sample.next = !self.phase.q.val().any();
            self.by_link[l].next = self.load[l].load.val();
            self.levels[l + self.endpoints.val().index()].next = self.load[l].level.val();
            self.report[l].d.next = self.hints_in[l].val();
            self.reports[l].next = self.report[l].q.val();
        }
        self.loads.next = self.by_link.val();
        self.heard.next = self.reports.val();
        self.hints_out.next = (self.levels.val() >> self.unreported.val()).get_bits::<FIT>(0);
    }
}
