//! The stages between AXI and a bus that can say less: Wishbone, and one without strobes.

use super::{BusModel, Command, Inputs, Outputs, Response, Transfer, WriteBeat};
use flitsmith_formats::registers::response::{OKAY, SLVERR};
use flitsmith_formats::{BusShape, burst};

fn aligned(address: u64, bytes: usize) -> u64 {
    address - address % bytes as u64
}

#[derive(Default)]
pub(super) struct FromWishbone {
    bus: BusShape,
    is_pipelined: bool,
    /// The most transfers without an answer.
    most_open: usize,
    /// The parts of the last transfer that have yet to leave.
    command: Option<Command>,
    beat: Option<WriteBeat>,
    writes: bool,
    open: usize,
    open_are_writes: bool,
    is_abandoned: bool,
    /// Whether the transfer that ends in this cycle has failed.
    ending: Option<bool>,
    data: Vec<u8>,
}

impl FromWishbone {
    pub fn new(bus: BusShape, is_pipelined: bool, transactions: usize) -> Self {
        let most_open = (transactions + 1).next_power_of_two() - 1;
        Self { bus, is_pipelined, most_open, data: vec![0; bus.bytes], ..Self::default() }
    }
}

impl BusModel for FromWishbone {
    fn step(&mut self, &Inputs { from, to, .. }: &Inputs) -> Outputs {
        let mut outputs = Outputs::default();
        let is_holding = self.command.is_some() || self.beat.is_some();
        let is_busy = is_holding || self.open > 0;
        let (stalls, is_wanted) = match self.is_pipelined {
            true => (is_holding || self.is_abandoned, from.cyc),
            false => (is_busy || self.ending.is_some(), from.transfer.is_some()),
        };
        outputs.from.stall = stalls && self.is_pipelined;
        outputs.from.ending = self.ending.map(|has_failed| (has_failed, self.data.clone()));
        (outputs.to.r_ready, outputs.to.b_ready) = (true, true);
        if self.open == 0 || (self.writes == self.open_are_writes && self.open < self.most_open) {
            outputs.to.aw = self.command.filter(|_| self.writes);
            outputs.to.ar = self.command.filter(|_| !self.writes);
            outputs.to.w = self.beat.clone();
            self.command.take_if(|_| if self.writes { to.aw_ready } else { to.ar_ready });
            self.beat.take_if(|_| to.w_ready);
        }
        if is_holding && self.command.is_none() && self.beat.is_none() {
            (self.open, self.open_are_writes) = (self.open + 1, self.writes);
        }
        if let Some(Transfer { writes, address, bytes }) = from.transfer.clone().filter(|_| !stalls)
        {
            let selected = || (0..bytes.len()).filter(|&lane| bytes[lane].1);
            let (first, last) =
                selected().min().zip(selected().max()).unwrap_or((0, bytes.len() - 1));
            let size = (usize::BITS - (first ^ last).leading_zeros()) as usize;
            let address = aligned(address, self.bus.bytes) + aligned(first as u64, 1 << size);
            self.command =
                Some(Command { address, size, burst: burst::INCR, ..Command::default() });
            (self.beat, self.writes) = (writes.then_some(WriteBeat { bytes, last: true }), writes);
        }
        let answer = to.r.as_ref().or(to.b.as_ref());
        self.open -= usize::from(answer.is_some());
        self.ending =
            answer.filter(|_| is_wanted && !self.is_abandoned).map(|it| it.resp >= SLVERR);
        to.r.iter().for_each(|beat| self.data.clone_from(&beat.data));
        self.is_abandoned = is_busy && (self.is_abandoned || !is_wanted);
        outputs
    }

    fn reset(&mut self) {
        *self = Self::new(self.bus, self.is_pipelined, self.most_open);
    }
}

#[derive(Clone, Default)]
enum Phase {
    #[default]
    Idle,
    /// A write without strobes.
    Skipping,
    /// A transfer is under way, and may still be on offer.
    Transferring(bool),
    Answering(Response),
}

#[derive(Default)]
pub(super) struct ToWishbone {
    bus: BusShape,
    is_pipelined: bool,
    phase: Phase,
    /// Of the transaction that was begun last.
    writes: bool,
}

impl ToWishbone {
    pub fn new(bus: BusShape, is_pipelined: bool) -> Self {
        Self { bus, is_pipelined, ..Self::default() }
    }
}

impl BusModel for ToWishbone {
    fn step(&mut self, &Inputs { from, to, .. }: &Inputs) -> Outputs {
        let (mut outputs, writes) = (Outputs::default(), self.writes);
        let ending = match self.phase.clone() {
            Phase::Idle => None,
            Phase::Skipping => Some((false, Vec::new())),
            Phase::Transferring(is_on_offer) => {
                let command = if writes { from.aw } else { from.ar }.unwrap_or_default();
                let beat = from.w.clone().filter(|_| writes);
                let address = aligned(command.address, self.bus.bytes);
                let read = command.address
                    ..aligned(command.address, 1 << command.size) + (1 << command.size);
                let read = (address..).take(self.bus.bytes).map(|byte| (0, read.contains(&byte)));
                let bytes = beat.map_or(read.collect(), |it| it.bytes);
                outputs.to.cyc = true;
                outputs.to.transfer = is_on_offer.then_some(Transfer { writes, address, bytes });
                self.phase = Phase::Transferring(is_on_offer && (to.stall || !self.is_pipelined));
                to.ending.clone()
            }
            Phase::Answering(response) => {
                *(if writes { &mut outputs.from.b } else { &mut outputs.from.r }) = Some(response);
                if if writes { from.b_ready } else { from.r_ready } {
                    self.phase = Phase::Idle;
                }
                None
            }
        };
        if let Some((has_failed, mut data)) = ending {
            outputs.from.ar_ready = !writes;
            (outputs.from.aw_ready, outputs.from.w_ready) = (writes, writes);
            data.retain(|_| !writes);
            let resp = if has_failed { SLVERR } else { OKAY };
            self.phase = Phase::Answering(Response { id: 0, resp, last: true, data });
        } else if let Phase::Idle = self.phase {
            let has_turn = from.aw.is_some() && !(writes && from.ar.is_some());
            (self.phase, self.writes) = match from.w.as_ref().filter(|_| has_turn) {
                Some(beat) if beat.bytes.iter().all(|byte| !byte.1) => (Phase::Skipping, true),
                Some(_) => (Phase::Transferring(true), true),
                None if from.ar.is_some() => (Phase::Transferring(true), false),
                None => (Phase::Idle, writes),
            };
        }
        outputs
    }

    fn reset(&mut self) {
        *self = Self::new(self.bus, self.is_pipelined);
    }
}

#[derive(Default)]
pub(super) struct WholeWords {
    /// Of the write that is under way: its address has been dealt with; its data has.
    is_done: [bool; 2],
    /// Its answer, if it was not passed on.
    own_answer: Option<u8>,
}

impl BusModel for WholeWords {
    fn step(&mut self, &Inputs { from, to, .. }: &Inputs) -> Outputs {
        let mut outputs = Outputs::default();
        outputs.to.ar = from.ar.map(|it| Command { address: aligned(it.address, 4), ..it });
        (outputs.to.r_ready, outputs.to.b_ready) = (from.r_ready, from.b_ready);
        (outputs.from.ar_ready, outputs.from.r) = (to.ar_ready, to.r.clone());
        let own = self.own_answer.map(|resp| Response { resp, last: true, ..Response::default() });
        outputs.from.b = own.or(to.b.clone());
        if let Some(beat) =
            from.w.as_ref().filter(|_| from.aw.is_some() && self.is_done != [true; 2])
        {
            match beat.bytes.iter().filter(|byte| byte.1).count() {
                4 => {
                    outputs.to.aw = from.aw.filter(|_| !self.is_done[0]);
                    outputs.to.w = from.w.clone().filter(|_| !self.is_done[1]);
                    self.is_done = [self.is_done[0] || to.aw_ready, self.is_done[1] || to.w_ready];
                }
                strobes => {
                    self.own_answer = Some(if strobes == 0 { OKAY } else { SLVERR });
                    self.is_done = [true; 2];
                }
            }
            outputs.from.aw_ready = self.is_done == [true; 2];
            outputs.from.w_ready = outputs.from.aw_ready;
        }
        if outputs.from.b.is_some() && from.b_ready {
            self.reset();
        }
        outputs
    }

    fn reset(&mut self) {
        *self = Self::default();
    }
}
