use crate::rtl::prelude::*;
use flitsmith_formats::link_state;
use flitsmith_formats::registers::tables;
use flitsmith_formats::{FabricParams, RetryParams};

symbols! {
    /// The states of a link.
    LinkStates {
        down = link_state::DOWN,
        hello = link_state::HELLO,
        ready = link_state::READY,
        up = link_state::UP,
    }
}

/// Brings a link up, through the states down, hello, ready and up. It leaves hello only for a far
/// end with the same signature and the same tables. It falls to down if the far end has, or after a
/// timeout without progress, and then starts again by itself.
///
/// It takes a step a cycle. Its size grows with the logarithm of the timeout.
#[derive(LogicBlock, Documented)]
pub(super) struct Control {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A link word arrives whose CRC holds.
    pub(super) good: Bit<In>,
    /// The state in that word.
    pub(super) far_state: Wire<In>,
    /// That word has this end's signature.
    pub(super) agrees: Bit<In>,
    /// Something arrives whose CRC fails.
    pub(super) garbled: Bit<In>,
    /// The state of the tables here.
    pub(super) tables: Wire<In>,
    /// The state of the tables at the far end.
    pub(super) far_tables: Wire<In>,
    /// The far end has acknowledged a flit, or has all of them.
    pub(super) progress: Bit<In>,
    /// No flit or open frame is left from the time that the link was up.
    pub(super) clean: Bit<In>,
    /// The state of this end.
    pub(super) state: Wire<Out>,
    /// The link has failed, or never came up in time. Until then, flits wait for it.
    pub(super) dead: Bit<Out>,
    /// The far end has another signature, or none of its words can be read.
    pub(super) mismatched: Bit<Out>,
    /// The far end's tables are in another state.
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
    link: LinkStates,
}

impl Control {
    pub(super) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        Self {
            about: About::of::<Self>("link_control"),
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
            link: LinkStates::new(2),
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
        } else if self.garbled.val() && self.phase.q.val() != self.link.up.val() {
            self.unreadable.d.next = self.unreadable.q.val() + !self.unreadable.q.val().all();
        }
        self.timer.d.next = self.timer.q.val() + 1;
        if self.timer.q.val().all() {
            self.given_up.d.next = true;
        }
        if self.phase.q.val() == self.link.down.val() {
            if self.timer.q.val() >= self.hold.val() && self.clean.val() {
                self.phase.d.next = self.link.hello.val();
            }
        } else if self.phase.q.val() == self.link.hello.val() {
            if self.good.val()
                && (self.far_state.val() == self.link.hello.val()
                    || self.far_state.val() == self.link.ready.val())
            {
                self.differs.d.next = !self.agrees.val();
                self.tables_differ.d.next =
                    self.agrees.val() && self.far_tables.val() != self.tables.val();
                if self.agrees.val()
                    && self.far_tables.val() == self.tables.val()
                    && self.tables.val() != self.loading.val()
                {
                    self.phase.d.next = self.link.ready.val();
                }
            }
        } else if self.phase.q.val() == self.link.ready.val() {
            if self.good.val() && self.far_state.val() >= self.link.ready.val() {
                self.phase.d.next = self.link.up.val();
                self.given_up.d.next = false;
                self.timer.d.next = 0.into();
            } else if self.good.val() && self.far_state.val() == self.link.down.val() {
                self.phase.d.next = self.link.hello.val();
            } else if self.timer.q.val().all() {
                self.phase.d.next = self.link.down.val();
            }
        } else if self.timer.q.val().all()
            || (self.good.val() && self.far_state.val() < self.link.ready.val())
        {
            self.phase.d.next = self.link.down.val();
            self.given_up.d.next = true;
            self.timer.d.next = 0.into();
        } else if self.progress.val() {
            self.timer.d.next = 0.into();
        }
    }
}
