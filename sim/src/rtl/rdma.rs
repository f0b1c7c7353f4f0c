//! One RDMA interface in Verilator.

use super::chip::Chip;
use crate::engine::rdma::{Burst, Datum, Inputs, Outputs, Written};
use flitsmith_base::Error;
use flitsmith_formats::registers::response::SLVERR;
use flitsmith_hdl::BusSignal::{self, *};
use flitsmith_hdl::{BeatField, Module, RdmaPort};
use rustc_hash::FxHashMap;

/// A port of the module: its field, its index, and the signal in that.
type Key = (RdmaPort, usize, Option<BusSignal>, Option<BeatField>);

pub(crate) struct RdmaChip {
    pub(super) chip: Chip,
    pins: FxHashMap<Key, usize>,
}

fn control(signal: BusSignal) -> Key {
    (RdmaPort::Control, 0, Some(signal), None)
}

fn memory(signal: BusSignal) -> Key {
    (RdmaPort::Memory, 0, Some(signal), None)
}

impl RdmaChip {
    /// `chip` runs `module`.
    pub(super) fn new(module: &Module, chip: Chip) -> Result<Self, Error> {
        let pins = module.ports.iter().filter_map(|port| {
            let field = port.field()?;
            let is_bus = [RdmaPort::Control, RdmaPort::Memory].contains(&field);
            let (signal, part) =
                (port.joined_member().filter(|_| is_bus), port.member().filter(|_| !is_bus));
            Some(((field, port.index(), signal, part), chip.find(&port.name)?))
        });
        let mut it = Self { pins: pins.collect(), chip };
        it.step(&Inputs::default(), true).map(|()| it)
    }

    fn get(&self, key: Key) -> u64 {
        self.pins.get(&key).map_or(0, |&pin| self.chip.get(pin))
    }

    fn set(&mut self, key: Key, value: impl Into<u64>) {
        if let Some(&pin) = self.pins.get(&key) {
            self.chip.set(pin, value.into());
        }
    }

    pub fn outputs(&self) -> Outputs {
        let is_high = |key| self.get(key) == 1;
        let burst = |signals: [BusSignal; 3]| {
            let [valid, address, len] = signals.map(|it| self.get(memory(it)) as u32);
            (valid == 1).then_some(Burst { address, words: len + 1 })
        };
        let written = || {
            let [data, strobes, last] = [Wdata, Wstrb, Wlast].map(|it| self.get(memory(it)));
            Written { data, strobes: strobes as u8, last: last == 1 }.masked()
        };
        let sent = |stream| {
            let fields = [BeatField::Valid, BeatField::Data, BeatField::Last, BeatField::Peer];
            let [valid, data, last, peer] =
                fields.map(|it| self.get((RdmaPort::Sent, stream, None, Some(it))));
            (valid == 1).then_some(Datum { data, last: last == 1, error: false, peer: peer as u32 })
        };
        Outputs {
            read: burst([Arvalid, Araddr, Arlen]),
            write: burst([Awvalid, Awaddr, Awlen]),
            written: is_high(memory(Wvalid)).then(written),
            is_ready: [Awready, Wready, Arready].map(control).map(is_high),
            answer: is_high(control(Bvalid)).then(|| self.get(control(Bresp)) != 0),
            value: is_high(control(Rvalid))
                .then(|| (self.get(control(Rdata)), self.get(control(Rresp)) != 0)),
            irq: is_high((RdmaPort::Irq, 0, None, None)),
            sent: [0, 1].map(sent),
            received_ready: [0, 1]
                .map(|stream| is_high((RdmaPort::ReceivedReady, stream, None, None))),
        }
    }

    pub fn step(&mut self, it: &Inputs, is_reset: bool) -> Result<(), Error> {
        let (found, response) = (it.found.unwrap_or_default(), |fails| SLVERR * u8::from(fails));
        let levels = [
            it.read_ready,
            it.write_ready,
            it.written_ready,
            it.found.is_some(),
            found.last,
            it.answer.is_some(),
        ];
        for (signal, level) in
            [Arready, Awready, Wready, Rvalid, Rlast, Bvalid].into_iter().zip(levels)
        {
            self.set(memory(signal), level);
        }
        self.set(memory(Rdata), found.data);
        self.set(memory(Rresp), response(found.error));
        self.set(memory(Bresp), response(it.answer == Some(true)));
        let levels = [
            it.store_address.is_some(),
            it.store.is_some(),
            it.load_address.is_some(),
            it.takes_answers,
            it.takes_answers,
        ];
        for (signal, level) in [Awvalid, Wvalid, Arvalid, Bready, Rready].into_iter().zip(levels) {
            self.set(control(signal), level);
        }
        self.set(control(Awaddr), it.store_address.unwrap_or(0));
        self.set(control(Araddr), it.load_address.unwrap_or(0));
        self.set(control(Wdata), it.store.map_or(0, |word| word.data));
        self.set(control(Wstrb), it.store.map_or(0, |word| word.strobes));
        for (stream, received) in it.received.into_iter().enumerate() {
            let (word, key) = (received.unwrap_or_default(), |field| {
                (RdmaPort::Received, stream, None, Some(field))
            });
            self.set((RdmaPort::SentReady, stream, None, None), it.sent_ready[stream]);
            self.set(key(BeatField::Valid), received.is_some());
            self.set(key(BeatField::Last), word.last);
            self.set(key(BeatField::Error), word.error);
            self.set(key(BeatField::Peer), word.peer);
            self.set(key(BeatField::Data), word.data);
        }
        self.chip.tick(is_reset)
    }
}
