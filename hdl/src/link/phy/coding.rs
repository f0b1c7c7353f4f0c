use super::deserialiser::Deserialiser;
use super::reset_bridge::ResetBridge;
use super::serialiser::Serialiser;
use super::supervisor::Supervisor;
use super::symbol_queue::SymbolQueue;
use crate::rtl::prelude::*;
use flitsmith_formats::{PhyParams, symbol_kind};

/// The coding sublayer of a PHY: all but the cells at its pins. It trains the lanes, and moves symbols between the fabric's
/// clock and those of the two directions.
///
/// A symbol takes four or five cycles from its last word to the link layer. Most of the cost is the two halves'.
#[derive(LogicBlock, Documented)]
pub(super) struct Coding {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// From the link layer: the symbol that is next.
    pub(super) leaving: Wire<In>,
    /// That is taken at this edge.
    pub(super) taken: Bit<Out>,
    /// To the link layer: a symbol, below a bit that says that there is one.
    pub(super) arriving: Wire<Out>,
    /// The link has made progress.
    pub(super) progress: Bit<In>,
    /// A bit for each lane that it receives on.
    pub(super) lanes: Wire<Out>,
    /// Stops the edge clocks of gearing cells.
    pub(super) stops_gears: Bit<Out>,
    /// Resets those cells.
    pub(super) resets_gears: Bit<Out>,
    /// The clock of `sent`.
    pub(super) tx_clk: Bit<In>,
    /// A word for each lane.
    pub(super) sent: Wire<Out>,
    /// The clock of `received` and of the ports after it. It may stop.
    pub(super) rx_clk: Bit<In>,
    /// The next bits of each lane.
    pub(super) received: Wire<In>,
    /// By lane: it is not to be sampled at its middle point.
    pub(super) is_shifted: Wire<Out>,
    /// By lane: its delay is to be shortened.
    pub(super) is_early: Wire<Out>,
    /// Sets each delay to the middle of its range.
    pub(super) centre: Bit<Out>,
    /// By lane: its delay moves a step as this falls.
    pub(super) nudge: Wire<Out>,

    supervisor: Supervisor,
    tx_reset: ResetBridge,
    rx_reset: ResetBridge,
    sending: Wire<Local, Clock>,
    receiving: Wire<Local, Clock>,
    serialiser: Serialiser,
    deserialiser: Deserialiser,
    tx_queue: Optional<SymbolQueue>,
    rx_queue: SymbolQueue,
    own_lanes: Synchroniser,
    far_lanes: Synchroniser,
    shown_lanes: Synchroniser,
    tx_trained: Synchroniser,
    rx_trained: Synchroniser,
    /// The arriving symbol ends a packet, and the one before did.
    ends: Bit<Local>,
    has_ended: Reg<bool>,
    end: Const,
    symbol_bits: Const,
    drops_gaps: Const<bool>,
    _arriving_bits: usize,
}

impl Coding {
    pub(super) fn new(sizes: PhyParams) -> Self {
        let (lanes, queue) = (sizes.lanes, |depth| SymbolQueue::new(sizes.symbol_bits, depth));
        Self {
            about: About::of::<Self>("phy_coding"),
            clock: Wire::default(),
            leaving: Wire::new(sizes.symbol_bits),
            taken: Bit::default(),
            arriving: Wire::new(sizes.symbol_bits + 1),
            progress: Bit::default(),
            lanes: Wire::new(lanes),
            stops_gears: Bit::default(),
            resets_gears: Bit::default(),
            tx_clk: Bit::default(),
            sent: Wire::new(lanes * sizes.kind.word_bits()),
            rx_clk: Bit::default(),
            received: Wire::new(lanes * sizes.kind.word_bits()),
            is_shifted: Wire::new(lanes),
            is_early: Wire::new(lanes),
            centre: Bit::default(),
            nudge: Wire::new(lanes),
            supervisor: Supervisor::new(sizes),
            tx_reset: ResetBridge::new(),
            rx_reset: ResetBridge::new(),
            sending: Wire::default(),
            receiving: Wire::default(),
            serialiser: Serialiser::new(sizes),
            deserialiser: Deserialiser::new(sizes),
            tx_queue: sizes.tx_queue_symbols().map(queue).into(),
            rx_queue: queue(if sizes.symbol_cycles >= 3 { 4 } else { 8 }),
            own_lanes: Synchroniser::new(lanes),
            far_lanes: Synchroniser::new(lanes),
            shown_lanes: Synchroniser::new(lanes),
            tx_trained: Synchroniser::new(1),
            rx_trained: Synchroniser::new(1),
            ends: Bit::default(),
            has_ended: Reg::default(),
            end: Const::new(usize::from(symbol_kind::END)),
            symbol_bits: Const::new(sizes.symbol_bits),
            drops_gaps: Const::new(sizes.drops_gaps()),
            _arriving_bits: sizes.symbol_bits + 1,
        }
    }
}

impl Logic for Coding {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, supervisor);
        self.tx_trained.clk.next = self.clock.val().clk;
        self.tx_trained.foreign.next = self.serialiser.is_trained.val().into();
        self.rx_trained.clk.next = self.clock.val().clk;
        self.rx_trained.foreign.next = self.deserialiser.is_trained.val().into();
        self.supervisor.progress.next = self.progress.val();
        self.supervisor.is_trained.next =
            self.tx_trained.safe.val().any() || self.rx_trained.safe.val().any();
        self.supervisor.has_acted.next =
            self.tx_reset.has_acted.val() && self.rx_reset.has_acted.val();
        self.stops_gears.next = self.supervisor.stops_gears.val();
        self.resets_gears.next = self.supervisor.resets_gears.val();
        self.tx_reset.clk.next = self.clock.val().clk;
        self.tx_reset.runs.next = self.supervisor.runs.val();
        self.tx_reset.foreign_clk.next = self.tx_clk.val();
        self.sending.next = self.tx_reset.other.val();
        self.rx_reset.clk.next = self.clock.val().clk;
        self.rx_reset.runs.next = self.supervisor.runs.val();
        self.rx_reset.foreign_clk.next = self.rx_clk.val();
        self.receiving.next = self.rx_reset.other.val();

        clock!(self, sending, serialiser);
        self.own_lanes.clk.next = self.tx_clk.val();
        self.own_lanes.foreign.next = self.deserialiser.own_lanes.val();
        self.far_lanes.clk.next = self.tx_clk.val();
        self.far_lanes.foreign.next = self.deserialiser.far_lanes.val();
        self.serialiser.own_lanes.next = self.own_lanes.safe.val();
        self.serialiser.far_lanes.next = self.far_lanes.safe.val();
        self.serialiser.symbol.next = self.leaving.val();
        self.taken.next = self.serialiser.takes.val();
        if self.tx_queue.present.val() {
            self.tx_queue.writer.next = self.clock.val();
            self.tx_queue.push.next = self.supervisor.runs.val();
            self.tx_queue.entering.next = self.leaving.val();
            self.taken.next = self.tx_queue.has_room.val() && self.supervisor.runs.val();
            self.tx_queue.reader.next = self.sending.val();
            self.tx_queue.pop.next = self.serialiser.takes.val();
            self.serialiser.symbol.next = self.tx_queue.head.val();
        }
        self.sent.next = self.serialiser.sent.val();

        clock!(self, receiving, deserialiser);
        dff_setup!(self, receiving, has_ended);
        self.deserialiser.received.next = self.received.val();
        self.is_shifted.next = self.deserialiser.is_shifted.val();
        self.is_early.next = self.deserialiser.is_early.val();
        self.centre.next = self.deserialiser.centre.val();
        self.nudge.next = self.deserialiser.nudge.val();
        self.ends.next = self.deserialiser.symbol.val().get_bits::<2>(0) == self.end.val();
        if self.deserialiser.has_symbol.val() {
            self.has_ended.d.next = self.ends.val();
        }
        self.rx_queue.writer.next = self.receiving.val();
        self.rx_queue.push.next = self.deserialiser.has_symbol.val()
            && !(self.drops_gaps.val() && self.ends.val() && self.has_ended.q.val());
        self.rx_queue.entering.next = self.deserialiser.symbol.val();
        self.rx_queue.reader.next = self.clock.val();
        self.rx_queue.pop.next = true;
        self.arriving.next = (bits(self.rx_queue.has_head.val(), self._arriving_bits)
            << self.symbol_bits.val())
            | self.rx_queue.head.val();

        self.shown_lanes.clk.next = self.clock.val().clk;
        self.shown_lanes.foreign.next = self.deserialiser.own_lanes.val();
        self.lanes.next = 0.into();
        if self.supervisor.runs.val() {
            self.lanes.next = self.shown_lanes.safe.val();
        }
    }
}
