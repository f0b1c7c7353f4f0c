//! The bits that test traffic carries.
//!
//! A beat is known by one word, the low bits of its `tdata`. The rest of `tdata`, `tkeep` and `tuser`
//! follow from that word, so the model moves 64 bits at any width and the RTL still has every bit
//! checked. The word 0 stands for a beat of zeros.

/// Scatters the bits of `value` (the SplitMix64 finaliser).
pub(crate) fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// The lowest `width` bits of `value`, for a width up to 64.
pub(crate) fn low_bits(value: u64, width: usize) -> u64 {
    if width >= 64 { value } else { value & ((1 << width) - 1) }
}

/// The payloads of one data width.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Payload {
    pub data_bits: usize,
    pub user_bits: usize,
}

/// A signal of a beat.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Part {
    Data,
    Keep,
    User,
}

impl Part {
    /// In the order in which the bits of a beat are counted.
    pub const ALL: [Self; 3] = [Self::Data, Self::Keep, Self::User];

    pub fn name(self) -> &'static str {
        ["data", "keep", "user"][self as usize]
    }
}

impl Payload {
    pub fn of(params: &flitsmith_formats::FabricParams) -> Self {
        Self { data_bits: params.router.data_bits, user_bits: params.flit_user_bits() }
    }

    /// The word of one beat of the packet that has `key`. The first is the key's own low bits.
    pub fn word(self, key: u64, beat: u32) -> u64 {
        low_bits(if beat == 0 { key } else { mix(key.wrapping_add(beat.into())) }, self.data_bits)
    }

    pub fn width(self, part: Part) -> usize {
        [self.data_bits, self.data_bits / 8, self.user_bits][part as usize]
    }

    /// The place of a signal among the bits of a beat.
    pub fn low(self, part: Part) -> usize {
        Part::ALL[..part as usize].iter().map(|&below| self.width(below)).sum()
    }

    /// A signal in lanes of up to 64 bits, lowest first: each one's lowest bit, width and value.
    pub fn lanes(self, part: Part, word: u64) -> impl Iterator<Item = (usize, usize, u64)> {
        let (first, bits) = (self.low(part), self.width(part));
        (0..bits).step_by(64).map(move |low| {
            let (place, width) = ((first + low) as u64, (bits - low).min(64));
            (
                low,
                width,
                low_bits(if place == 0 { word } else { mix(word.wrapping_mul(place + 1)) }, width),
            )
        })
    }
}
