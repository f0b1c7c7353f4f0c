//! The stages of a bus at the sizes at which they are proven.

use flitsmith_base::Error;
use flitsmith_formats::{BeatShape, BusParams, BusShape, BusStage, MemoryChoice, Window};
use flitsmith_hdl::{Emitter, Module};

const WINDOWS: [Window; 2] = [
    Window { endpoint: 1, base: 0, size: 0x400 },
    Window { endpoint: 2, base: 0x400, size: 0x400 },
];
const TIMEOUT: usize = 4;
const FLIT: BeatShape =
    BeatShape { bytes: 4, peer: 2, ordered: 0, error: 0, user: 0, lane_bytes: None, ecc: false };
const BUSES: BusParams = BusParams {
    sent: FLIT,
    received: FLIT,
    offset_bits: 10,
    len_bits: 1,
    id_bits: None,
    has_narrow_beats: true,
    transactions: 2,
    memory: MemoryChoice::Auto,
};

pub(crate) fn manager() -> BusStage {
    BusStage::Manager { windows: WINDOWS.into(), timeout: TIMEOUT }
}

pub(crate) fn subordinate() -> BusStage {
    BusStage::Subordinate { window: WINDOWS[1], timeout: TIMEOUT }
}

/// A stage between buses of so many bytes, with bursts of up to two beats.
pub(crate) fn stage(
    it: &mut Emitter,
    stage: BusStage,
    bytes: [usize; 2],
) -> Result<&Module, Error> {
    use BusStage::{FromWishbone, ToWishbone, WholeWords};
    let bits = usize::from(!matches!(stage, FromWishbone { .. } | ToWishbone { .. } | WholeWords));
    let shapes =
        bytes.map(|bytes| BusShape { bytes, address_bits: 12, id_bits: bits, len_bits: bits });
    it.bus_stage(&BUSES, &stage, shapes, "dut")
}
