//! Chooses when a lane is sampled, from how its frames arrive at each of the points that it has.

use super::lane::{HIT_BITS, Lane};
use crate::rtl::prelude::*;
use flitsmith_formats::PhyParams;

symbols! {
    /// What the receiving half of a PHY does. The first four are the steps of a scan.
    Steps {
        middle = 0,
        early = 1,
        late = 2,
        chosen = 3,
        align = 4,
        listen = 5,
        run = 6,
    }
}

/// The width of those.
pub(super) const STEP_BITS: usize = 3;

#[derive(SharedPorts, Documented)]
pub(super) struct TunerPorts {
    pub(super) clock: Wire<In, Clock>,
    /// The step of the scan.
    pub(super) step: Wire<In>,
    /// Where the lane's last frame began.
    pub(super) stamp: Wire<In>,
    /// How many have begun where the one before did.
    pub(super) hits: Wire<In>,
    /// Those are enough.
    pub(super) works: Bit<In>,
    /// The lane is not to be sampled at its middle point.
    pub(super) is_shifted: Bit<Out>,
    /// Of the other two, it is to have the shorter delay.
    pub(super) is_early: Bit<Out>,
}

pub(super) type Tuner = Variant<TunerPorts>;

impl Tuner {
    pub(super) fn new(sizes: PhyParams) -> Self {
        let io = TunerPorts {
            clock: Wire::default(),
            step: Wire::new(STEP_BITS),
            stamp: Wire::new(Lane::stamp_bits(sizes)),
            hits: Wire::new(HIT_BITS),
            works: Bit::default(),
            is_shifted: Bit::default(),
            is_early: Bit::default(),
        };
        let steps = Steps::new(STEP_BITS);
        match sizes.kind.has_delays() {
            true => Self::of(DelayTuner {
                about: About::of::<DelayTuner>("delay_tuner"),
                middle: Reg::data(&io.stamp.val()),
                io,
                middle_works: Reg::data(&false),
                agrees: Bit::default(),
                early_agrees: Reg::data(&false),
                late_agrees: Reg::data(&false),
                steps,
            }),
            false => Self::of(EdgeTuner {
                about: About::of::<EdgeTuner>("edge_tuner"),
                io,
                rising_hits: Reg::data(&Word::zero(HIT_BITS)),
                is_better: Reg::data(&false),
                steps,
            }),
        }
    }
}

/// Tries the middle of a lane's delay line, and both of its ends. If frames begin at the same bit at two points, no edge lies
/// between those. It takes the point that is furthest from an edge, which is then half the line away or more.
///
/// It takes three steps of a scan. It has a register for one stamp.
#[derive(LogicBlock, Documented)]
struct DelayTuner {
    about: About,
    io: TunerPorts,
    middle: Reg,
    middle_works: Reg<bool>,
    agrees: Bit<Local>,
    early_agrees: Reg<bool>,
    late_agrees: Reg<bool>,
    steps: Steps,
}

impl Logic for DelayTuner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, middle, middle_works, early_agrees, late_agrees);
        self.agrees.next = self.works.val()
            && self.middle_works.q.val()
            && self.stamp.val() == self.middle.q.val();
        self.is_shifted.next = true;
        self.is_early.next = !self.late_agrees.q.val();
        if self.step.val() == self.steps.middle.val() {
            self.is_shifted.next = false;
            self.middle.d.next = self.stamp.val();
            self.middle_works.d.next = self.works.val();
        } else if self.step.val() == self.steps.early.val() {
            self.is_early.next = true;
            self.early_agrees.d.next = self.agrees.val();
        } else if self.step.val() == self.steps.late.val() {
            self.is_early.next = false;
            self.late_agrees.d.next = self.agrees.val();
        } else if self.middle_works.q.val() && self.early_agrees.q.val() == self.late_agrees.q.val()
        {
            self.is_shifted.next = false;
        }
    }
}

/// Tries a lane at the rising edges of the forwarded clock, and at the falling ones. It takes the second only if fewer frames
/// are damaged there.
///
/// It takes two steps of a scan. It has a register for one count.
#[derive(LogicBlock, Documented)]
struct EdgeTuner {
    about: About,
    io: TunerPorts,
    rising_hits: Reg,
    is_better: Reg<bool>,
    steps: Steps,
}

impl Logic for EdgeTuner {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, rising_hits, is_better);
        self.is_early.next = false;
        self.is_shifted.next = self.is_better.q.val();
        if self.step.val() == self.steps.early.val() {
            self.is_shifted.next = false;
            self.rising_hits.d.next = self.hits.val();
        } else if self.step.val() == self.steps.late.val() {
            self.is_shifted.next = true;
            self.is_better.d.next = self.hits.val() > self.rising_hits.q.val();
        }
    }
}
