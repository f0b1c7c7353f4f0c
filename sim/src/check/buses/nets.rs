//! The nets round the stages of a bus in Verilator, as the values that the model deals in.

use crate::engine::bits::low_bits;
use crate::model::bus::{
    Answers, Bytes, Command, FrameBeat, Requests, Response, Transfer, WriteBeat,
};
use crate::rtl::Chip;
use flitsmith_formats::BusShape;
use flitsmith_gen::emit::{Joint, Joints, StreamId, absent_value};
use flitsmith_hdl::BusSignal::{self, *};
use flitsmith_hdl::StreamSignal;
use rustc_hash::FxHashMap;

const AW: [BusSignal; 9] = [Awvalid, Awid, Awaddr, Awlen, Awsize, Awburst, Awlock, Awcache, Awprot];
const AR: [BusSignal; 9] = [Arvalid, Arid, Araddr, Arlen, Arsize, Arburst, Arlock, Arcache, Arprot];

/// One bus: its endpoint, the stage that it is before, and its widths.
#[derive(Clone, Copy)]
pub(super) struct Place(pub usize, pub usize, pub BusShape);

pub(super) struct Nets<'a> {
    pub chip: &'a mut Chip,
    pins: FxHashMap<Joint, usize>,
}

impl<'a> Nets<'a> {
    pub fn new(chip: &'a mut Chip, joints: &Joints) -> Self {
        Self { pins: joints.nets().map(|(joint, name)| (joint, chip.pin(name))).collect(), chip }
    }

    fn pin(&self, Place(endpoint, index, _): Place, signal: BusSignal) -> Option<usize> {
        self.pins.get(&Joint::Bus(endpoint, index, signal)).copied()
    }

    fn get(&self, at: Place, signal: BusSignal) -> u64 {
        self.pin(at, signal).map_or(absent_value(signal, at.2) as u64, |pin| self.chip.get(pin))
    }

    fn is_high(&self, at: Place, signal: BusSignal) -> bool {
        self.get(at, signal) == 1
    }

    fn data(&self, pin: Option<usize>, count: usize) -> Vec<u8> {
        pin.map_or(vec![0; count], |pin| self.chip.bytes(pin)[..count].into())
    }

    fn bytes(&self, [data, marks]: [Option<usize>; 2], count: usize) -> Bytes {
        let marks = self.data(marks, count.div_ceil(8));
        let marks = (0..count).map(|at| marks[at / 8] >> (at % 8) & 1 == 1);
        self.data(data, count).into_iter().zip(marks).collect()
    }

    pub fn requests(&self, at: Place) -> Requests {
        let address = |signal| low_bits(self.get(at, signal), at.2.address_bits);
        let command = |signals: [BusSignal; 9]| {
            self.is_high(at, signals[0]).then(|| {
                let [_, id, _, len, size, burst, lock, cache, prot] =
                    signals.map(|it| self.get(at, it));
                let (len, size, burst, lock) =
                    (len as usize, size as usize, burst as u8, lock == 1);
                Command { id, address: address(signals[2]), len, size, burst, lock, cache, prot }
            })
        };
        let bytes = |signals: [_; 2]| self.bytes(signals.map(|it| self.pin(at, it)), at.2.bytes);
        let transfer = || {
            let (writes, mut bytes) = (self.is_high(at, We), bytes([DatW, Sel]));
            bytes.iter_mut().filter(|_| !writes).for_each(|byte| byte.0 = 0);
            Transfer { writes, address: address(Adr), bytes }
        };
        let beat = || WriteBeat { bytes: bytes([Wdata, Wstrb]), last: self.is_high(at, Wlast) };
        Requests {
            aw: command(AW),
            w: self.is_high(at, Wvalid).then(beat),
            ar: command(AR),
            b_ready: self.is_high(at, Bready),
            r_ready: self.is_high(at, Rready),
            cyc: self.is_high(at, Cyc),
            transfer: self.is_high(at, Stb).then(transfer),
        }
    }

    pub fn answers(&self, at: Place) -> Answers {
        let data = |signal| self.data(self.pin(at, signal), at.2.bytes);
        let response = |id, resp, last, data| Response {
            id: self.get(at, id),
            resp: self.get(at, resp) as u8,
            last,
            data,
        };
        let [ack, err] = [Ack, Err].map(|signal| self.is_high(at, signal));
        let beat = || response(Rid, Rresp, self.is_high(at, Rlast), data(Rdata));
        Answers {
            aw_ready: self.is_high(at, Awready),
            w_ready: self.is_high(at, Wready),
            ar_ready: self.is_high(at, Arready),
            b: self.is_high(at, Bvalid).then(|| response(Bid, Bresp, true, Vec::new())),
            r: self.is_high(at, Rvalid).then(beat),
            ending: (ack || err).then(|| (err, data(DatR))),
            stall: self.is_high(at, Stall),
        }
    }

    /// The beat on a stream, and whether it is taken.
    pub fn stream(&self, id: StreamId, bytes: usize, tag_bits: usize) -> (Option<FrameBeat>, bool) {
        use StreamSignal::{Error, Tdata, Tdest, Tid, Tkeep, Tlast, Tready, Tuser, Tvalid};
        let pin = |signal| self.pins.get(&Joint::Stream(id, signal)).copied();
        let get = |signal| pin(signal).map_or(0, |pin| self.chip.get(pin));
        let beat = || FrameBeat {
            bytes: self.bytes([Tdata, Tkeep].map(pin), bytes),
            last: get(Tlast) == 1,
            error: get(Error) == 1,
            peer: Some(get(if id.is_inbound { Tdest } else { Tid })),
            tag: low_bits(get(Tuser), tag_bits),
            is_blank: false,
        };
        ((get(Tvalid) == 1).then(beat), get(Tready) == 1)
    }

    fn set(&mut self, at: Place, values: impl IntoIterator<Item = (BusSignal, u64)>) {
        for (signal, value) in values {
            self.pin(at, signal).into_iter().for_each(|pin| self.chip.set(pin, value));
        }
    }

    fn set_data(&mut self, at: Place, signal: BusSignal, data: impl Iterator<Item = u8>) {
        if let Some(pin) = self.pin(at, signal) {
            self.chip.bytes_mut(pin).iter_mut().zip(data).for_each(|(old, new)| *old = new);
        }
    }

    fn set_bytes(&mut self, at: Place, [data, marks]: [BusSignal; 2], bytes: &Bytes) {
        let packed =
            |eight: &[(u8, bool)]| eight.iter().rfold(0, |all, it| all << 1 | u8::from(it.1));
        self.set_data(at, data, bytes.iter().map(|byte| byte.0));
        self.set_data(at, marks, bytes.chunks(8).map(packed));
    }

    /// Drives the ports of a manager. What is not valid keeps its last value.
    pub fn drive_requests(&mut self, at: Place, it: &Requests) {
        for (signals, command) in [(AW, it.aw), (AR, it.ar)] {
            self.set(at, [(signals[0], 0)]);
            if let Some(Command { id, address, len, size, burst, lock, cache, prot }) = command {
                let values = [
                    1,
                    id,
                    address,
                    len as u64,
                    size as u64,
                    burst.into(),
                    lock.into(),
                    cache,
                    prot,
                ];
                self.set(at, signals.into_iter().zip(values));
            }
        }
        if let Some(WriteBeat { bytes, last }) = &it.w {
            self.set_bytes(at, [Wdata, Wstrb], bytes);
            self.set(at, [(Wlast, (*last).into())]);
        }
        if let Some(Transfer { writes, address, bytes }) = &it.transfer {
            self.set_bytes(at, [DatW, Sel], bytes);
            self.set(at, [(We, (*writes).into()), (Adr, *address)]);
        }
        let levels = [it.w.is_some(), it.b_ready, it.r_ready, it.cyc, it.transfer.is_some()];
        self.set(at, [Wvalid, Bready, Rready, Cyc, Stb].into_iter().zip(levels.map(u64::from)));
    }

    /// Drives those of a subordinate.
    pub fn drive_answers(&mut self, at: Place, it: &Answers) {
        if let Some(Response { id, resp, .. }) = it.b {
            self.set(at, [(Bid, id), (Bresp, resp.into())]);
        }
        if let Some(Response { id, resp, last, ref data }) = it.r {
            self.set(at, [(Rid, id), (Rresp, resp.into()), (Rlast, last.into())]);
            self.set_data(at, Rdata, data.iter().copied());
        }
        it.ending.iter().for_each(|(_, data)| self.set_data(at, DatR, data.iter().copied()));
        let [ack, err] =
            [false, true].map(|fails| it.ending.as_ref().is_some_and(|it| it.0 == fails));
        let levels = [
            it.aw_ready,
            it.w_ready,
            it.ar_ready,
            it.b.is_some(),
            it.r.is_some(),
            ack,
            err,
            it.stall,
        ];
        let signals = [Awready, Wready, Arready, Bvalid, Rvalid, Ack, Err, Stall];
        self.set(at, signals.into_iter().zip(levels.map(u64::from)));
    }
}
