use super::event_counter::EventCounter;
use crate::rtl::prelude::*;
use flitsmith_formats::self_test_map::COUNT_BITS;

/// Counts what comes from another board during a run, from which the host works out the cable's error rate.
///
/// An event shows in the next cycle. It has two counters.
#[derive(LogicBlock, Documented)]
pub(super) struct CableMeter {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// Sets the counters back to zero.
    pub(super) clear: Bit<In>,
    /// A run is under way.
    pub(super) running: Bit<In>,
    /// A symbol arrives.
    pub(super) arrived: Bit<In>,
    /// A packet has wrong bits.
    pub(super) faulty: Bit<In>,
    /// A bit for each lane that the link receives on.
    pub(super) lanes: Wire<In>,
    /// Chooses the count of symbols, that of faulty packets, or the lanes.
    pub(super) word: Wire<In>,
    /// That.
    pub(super) value: Wire<Out>,
    symbols: EventCounter,
    faults: EventCounter,
}

impl CableMeter {
    pub(super) fn new(lanes: usize) -> Self {
        Self {
            about: About::of::<Self>("cable_meter"),
            clock: Wire::default(),
            clear: Bit::default(),
            running: Bit::default(),
            arrived: Bit::default(),
            faulty: Bit::default(),
            lanes: Wire::new(lanes),
            word: Wire::new(2),
            value: Wire::new(COUNT_BITS),
            symbols: EventCounter::new(1, COUNT_BITS),
            faults: EventCounter::new(1, COUNT_BITS),
        }
    }
}

impl Logic for CableMeter {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, symbols, faults);
        self.symbols.clear.next = self.clear.val();
        self.symbols.counts.next = self.running.val() && self.arrived.val();
        self.symbols.step.next = 1.into();
        self.faults.clear.next = self.clear.val();
        self.faults.counts.next = self.running.val() && self.faulty.val();
        self.faults.step.next = 1.into();
        self.value.next = self.symbols.value.val();
        if self.word.val().get_bit(1) {
            self.value.next = self.lanes.val();
        } else if self.word.val().get_bit(0) {
            self.value.next = self.faults.value.val();
        }
    }
}
