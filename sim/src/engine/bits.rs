//! Bits in words, and bit fields in little-endian bytes.

/// Scatters the bits of `value` (the SplitMix64 finaliser).
pub(crate) fn mix(value: u64) -> u64 {
    let value = (value ^ value >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ value >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ value >> 31
}

/// Whether `key` is among a `share` of all keys, as if by chance.
pub(crate) fn is_drawn(key: u64, share: f64) -> bool {
    share >= 1.0 || (mix(key) as f64) < share * u64::MAX as f64
}

/// The lowest `width` bits of `value`, for a width up to 64.
pub(crate) fn low_bits(value: u64, width: usize) -> u64 {
    if width >= 64 { value } else { value & ((1 << width) - 1) }
}

/// `width` bits from bit `low` on, for a width up to 64.
pub(crate) fn get(bytes: &[u8], low: usize, width: usize) -> u64 {
    let covering = &bytes[low / 8..(low + width).div_ceil(8)];
    let value = covering.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte));
    low_bits((value >> (low % 8)) as u64, width)
}

/// Writes `value` from the byte at bit `low` on, as far as it and `bytes` go.
pub(crate) fn put(bytes: &mut [u8], low: usize, value: u64) {
    bytes[low / 8..].iter_mut().zip(value.to_le_bytes()).for_each(|(byte, new)| *byte = new);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_can_span_nine_bytes_or_none() {
        let mut bytes = [0; 12];
        put(&mut bytes, 0, 0xf000_0000_0000_00a0);
        put(&mut bytes, 64, 0x5);
        assert_eq!(get(&bytes, 4, 64), 0x5f00_0000_0000_000a);
        assert_eq!(get(&bytes, 5, 0), 0);
    }
}
