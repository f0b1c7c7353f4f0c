use crate::parts::PopCount;
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, HINT_BITS, LinkParams, NodeParams};

/// The load of one link: the flits that wait for it in this router or have not yet left the next,
/// less those that its round trip holds anyway.
///
/// A flit or a credit shows three cycles later. Its cost grows with the radix.
#[derive(LogicBlock, Documented)]
pub(crate) struct Load {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// By input: it stored a flit for this link a cycle ago.
    pub(crate) stored: Vec<Bit<In>>,
    /// A credit comes back from the link.
    pub(crate) returned: Bit<In>,
    /// The link has failed, which counts as the highest load.
    pub(crate) dead: Wire<In>,
    /// The load, in flits.
    pub(crate) load: Wire<Out>,
    /// Takes the load's order of magnitude to `level` at this edge.
    pub(crate) sample: Bit<In>,
    /// That order of magnitude, for the neighbours.
    pub(crate) level: Wire<Out>,
    arrivals: PopCount,
    was_returned: Reg<bool>,
    /// In two's complement.
    count: Reg,
    clamped: Reg,
    sampled: Reg,
    /// The lowest load of each level from 1 up.
    threshold: Vec<Const>,
    sign: Const,
    most: Const,
    /// The same, as wide as `count`.
    in_load: Const,
}

impl Load {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams, link: LinkParams) -> Self {
        let (radix, load_bits) = (node.radix(), fabric.routing.load_bits);
        let buffered: usize = (0..radix).map(|port| node.buffer_flits(port)).sum();
        let sign = index_bits(2 * fabric.vcs * buffered + 1).max(load_bits + 1);
        let shift = fabric.routing.weighing().map_or(0, |weighing| weighing.hint_shift);
        let thresholds = (0..(1 << HINT_BITS) - 1).map(|level| 1usize << (shift + level));
        Self {
            about: About::of::<Self>(format!("load_{radix}"))
                .qualified(format!("latency_{}", link.latency)),
            clock: Wire::default(),
            stored: many(radix, Bit::default),
            returned: Bit::default(),
            dead: Wire::new(link.retry.is_some().into()),
            load: Wire::new(load_bits),
            sample: Bit::default(),
            level: Wire::new(HINT_BITS),
            arrivals: PopCount::new(radix),
            was_returned: Reg::default(),
            count: Reg::reset_to(&(Word::zero(sign + 1) - link.in_flight())),
            clamped: Reg::new(load_bits),
            sampled: Reg::new(HINT_BITS),
            threshold: thresholds.filter(|low| low >> load_bits == 0).map(Const::new).collect(),
            sign: Const::new(sign),
            most: Const::new((1usize << load_bits) - 1),
            in_load: Const::new(bits((1usize << load_bits) - 1, sign + 1)),
        }
    }
}

impl Logic for Load {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, was_returned, count, clamped, sampled);
        self.arrivals.members.next = self.stored.val();
        self.was_returned.d.next = self.returned.val();
        self.count.d.next =
            self.count.q.val() + self.arrivals.count.val() - self.was_returned.q.val();

        self.clamped.d.next = self.count.q.val().get_bits::<FIT>(0);
        if self.count.q.val().get_bit(self.sign.val().index()) {
            self.clamped.d.next = 0.into();
        } else if (self.count.q.val() & !self.in_load.val()).any() {
            self.clamped.d.next = self.most.val();
        }
        self.load.next = self.clamped.q.val();
        if self.dead.val().any() {
            self.load.next = self.most.val();
        }

        if self.sample.val() {
            self.sampled.d.next = 0.into();
            for k in 0..self.threshold.len() {
                if self.load.val() >= self.threshold[k].val() {
                    self.sampled.d.next = (k + 1).into();
                }
            }
        }
        self.level.next = self.sampled.q.val();
    }
}
