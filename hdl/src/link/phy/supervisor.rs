use crate::rtl::prelude::*;
use flitsmith_formats::PhyParams;

/// Training starts again if it has taken this many scans, in case a cell has to be reset.
const MOST_SCANS: usize = 16;

/// Starts a PHY's training again when its link has made no progress for a while. The far end then makes none, and does the same.
///
/// A start takes 16 cycles or more. It has one counter.
#[derive(LogicBlock, Documented)]
pub(super) struct Supervisor {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The link has made progress.
    pub(super) progress: Bit<In>,
    /// Either direction has ended its training.
    pub(super) is_trained: Bit<In>,
    /// Both directions have been reset.
    pub(super) has_acted: Bit<In>,
    /// Low while they are to be reset.
    pub(super) runs: Bit<Out>,
    /// Stops the edge clocks of gearing cells.
    pub(super) stops_gears: Bit<Out>,
    /// Resets those cells, well inside that stop.
    pub(super) resets_gears: Bit<Out>,
    is_running: Reg<bool>,
    was_trained: Reg<bool>,
    timer: Reg,
    stop: Reg<bool>,
    reset: Reg<bool>,
    last_wait: Const,
}

impl Supervisor {
    pub(super) fn new(sizes: PhyParams) -> Self {
        Self {
            about: About::of::<Self>("phy_supervisor"),
            clock: Wire::default(),
            progress: Bit::default(),
            is_trained: Bit::default(),
            has_acted: Bit::default(),
            runs: Bit::default(),
            stops_gears: Bit::default(),
            resets_gears: Bit::default(),
            is_running: Reg::default().starting_at_zero(),
            was_trained: Reg::default(),
            timer: Reg::new(index_bits((MOST_SCANS * sizes.scan_cycles()).max(4 * sizes.patience))),
            stop: Reg::default(),
            reset: Reg::default(),
            last_wait: Const::new(sizes.patience - 1),
        }
    }
}

impl Logic for Supervisor {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, is_running, was_trained, timer, stop, reset);
        self.runs.next = self.is_running.q.val();
        self.was_trained.d.next = self.is_trained.val();
        self.timer.d.next = self.timer.q.val() + 1;
        if !self.is_running.q.val() {
            if self.timer.q.val().get_bit(4) {
                self.is_running.d.next = self.has_acted.val();
                self.timer.d.next = self.timer.q.val();
            }
        } else if self.progress.val() || self.is_trained.val() != self.was_trained.q.val() {
            self.timer.d.next = 0.into();
        } else if self.timer.q.val().all()
            || (self.is_trained.val() && self.timer.q.val() == self.last_wait.val())
        {
            self.is_running.d.next = false;
            self.timer.d.next = 0.into();
        }

        self.stop.d.next = !self.is_running.q.val() && self.timer.q.val().get_bits::<3>(2) < 3;
        self.reset.d.next = !self.is_running.q.val() && self.timer.q.val().get_bits::<3>(2) == 1;
        self.stops_gears.next = self.stop.q.val();
        self.resets_gears.next = self.reset.q.val();
    }
}
