use crate::registers::tables;
use crate::rtl::prelude::*;
use crate::{FabricParams, RetryParams};

const ABOUT: &str = "Brings a link up: down (0), hello (1), ready (2), up (3). It leaves hello only \
    for a far end with the same signature and the same tables. It falls to down if the far end has, or after a timeout \
    without progress, and then starts again by itself.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Control {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The arriving frame: its CRC holds, its state, and whether it has our signature.
    pub(super) good: Bit<In>,
    pub(super) far_state: Wire<In>,
    pub(super) agrees: Bit<In>,
    /// Something arrives whose CRC fails.
    pub(super) garbled: Bit<In>,
    /// The state of the tables here, and at the far end.
    pub(super) tables: Wire<In>,
    pub(super) far_tables: Wire<In>,
    pub(super) progress: Bit<In>,
    /// Nothing is left of the time that it was up.
    pub(super) clean: Bit<In>,
    pub(super) state: Wire<Out>,
    /// It has failed, or never came up in time. Until then, flits wait for it.
    pub(super) dead: Bit<Out>,
    /// The far end has another signature. If its words have another layout too, all that shows is
    /// that none of them can be read.
    pub(super) mismatched: Bit<Out>,
    pub(super) other_tables: Bit<Out>,
    phase: Reg,
    timer: Reg,
    given_up: Reg<bool>,
    differs: Reg<bool>,
    tables_differ: Reg<bool>,
    /// Garbled words in a row.
    unreadable: Reg,
    /// Anything has arrived since the timer last ran out.
    has_heard: Reg<bool>,
    loading: Const,
    hold: Const,
}

impl Control {
    pub(super) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        Self {
            about: About::new("link_control", ABOUT),
            clock: Wire::default(),
            good: Bit::default(),
            far_state: Wire::new(2),
            agrees: Bit::default(),
            progress: Bit::default(),
            clean: Bit::default(),
            state: Wire::new(2),
            dead: Bit::default(),
            mismatched: Bit::default(),
            phase: Reg::new(2),
            timer: Reg::new(index_bits(retry.timeout)),
            given_up: Reg::default(),
            differs: Reg::default(),
            garbled: Bit::default(),
            tables: Wire::new(fabric.table_state_bits()),
            far_tables: Wire::new(fabric.table_state_bits()),
            other_tables: Bit::default(),
            tables_differ: Reg::default(),
            unreadable: Reg::new(2),
            has_heard: Reg::default(),
            loading: Const::new(usize::from(tables::LOADING)),
            hold: Const::new(retry.hold_cycles),
        }
    }
}

impl Logic for Control {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            phase,
            timer,
            given_up,
            differs,
            tables_differ,
            unreadable,
            has_heard
        );
        self.state.next = self.phase.q.val();
        self.dead.next = self.given_up.q.val();
        self.mismatched.next = self.differs.q.val() || self.unreadable.q.val().all();
        self.other_tables.next = self.tables_differ.q.val();
        self.has_heard.d.next = self.good.val()
            || self.garbled.val()
            || (self.has_heard.q.val() && !self.timer.q.val().all());
        if self.timer.q.val().all() && !self.has_heard.q.val() {
            self.differs.d.next = false;
            self.tables_differ.d.next = false;
            self.unreadable.d.next = 0.into();
        }
        if self.good.val() {
            self.unreadable.d.next = 0.into();
        } else if self.garbled.val() && !self.phase.q.val().all() {
            self.unreadable.d.next = self.unreadable.q.val() + !self.unreadable.q.val().all();
        }
        self.timer.d.next = self.timer.q.val() + 1;
        if self.timer.q.val().all() {
            self.given_up.d.next = true;
        }
        match self.phase.q.val().index() {
            0 => {
                if self.timer.q.val() >= self.hold.val() && self.clean.val() {
                    self.phase.d.next = 1.into();
                }
            }
            1 => {
                if self.good.val() && self.far_state.val().xor() {
                    self.differs.d.next = !self.agrees.val();
                    self.tables_differ.d.next =
                        self.agrees.val() && self.far_tables.val() != self.tables.val();
                    if self.agrees.val()
                        && self.far_tables.val() == self.tables.val()
                        && self.tables.val() != self.loading.val()
                    {
                        self.phase.d.next = 2.into();
                    }
                }
            }
            2 => {
                if self.good.val() && self.far_state.val() >= 2 {
                    self.phase.d.next = 3.into();
                    self.given_up.d.next = false;
                    self.timer.d.next = 0.into();
                } else if self.good.val() && self.far_state.val() == 0 {
                    self.phase.d.next = 1.into();
                } else if self.timer.q.val().all() {
                    self.phase.d.next = 0.into();
                }
            }
            _ => {
                if self.timer.q.val().all() || (self.good.val() && self.far_state.val() < 2) {
                    self.phase.d.next = 0.into();
                    self.given_up.d.next = true;
                    self.timer.d.next = 0.into();
                } else if self.progress.val() {
                    self.timer.d.next = 0.into();
                }
            }
        }
    }
}
