//! The CRCs of the wire formats, by way of the `crc` crate, which shares nothing with the hardware.

use crate::engine::payload::{Contents, Payload};
use crc::{Algorithm, Crc};
use flitsmith_formats::{CRCS, FabricParams};

const fn algorithm(index: usize) -> Algorithm<u32> {
    let flitsmith_formats::Crc { bits, polynomial } = CRCS[index].0;
    let (width, poly) = (bits as u8, polynomial ^ 1 << bits);
    Algorithm { width, poly, init: 0, refin: false, refout: false, xorout: 0, check: 0, residue: 0 }
}

static ALGORITHMS: [Algorithm<u32>; 5] =
    [algorithm(0), algorithm(1), algorithm(2), algorithm(3), algorithm(4)];
static TABLES: [Crc<u32>; 5] = [
    Crc::<u32>::new(&ALGORITHMS[0]),
    Crc::<u32>::new(&ALGORITHMS[1]),
    Crc::<u32>::new(&ALGORITHMS[2]),
    Crc::<u32>::new(&ALGORITHMS[3]),
    Crc::<u32>::new(&ALGORITHMS[4]),
];

/// The check of `bytes`, highest first.
pub(crate) fn checksum(bits: usize, bytes: &[u8]) -> u32 {
    let table = TABLES.iter().find(|table| usize::from(table.algorithm.width) == bits);
    table.expect("every width has one").checksum(bytes)
}

/// Whether a CRC of this width misses these flipped bits of a link word, whose check is lowest.
pub(crate) fn misses(bits: usize, flips: &[usize]) -> bool {
    let mut message = vec![0; flips.iter().max().map_or(0, |highest| highest / 8 + 1)];
    let mut check = 0;
    for &flip in flips {
        match flip.checked_sub(bits) {
            Some(bit) => {
                *message.iter_mut().nth_back(bit / 8).expect("it is long enough") ^= 1 << (bit % 8)
            }
            None => check ^= 1 << flip,
        }
    }
    checksum(bits, &message) == check
}

/// The end-to-end check of a frame, flit by flit.
pub(crate) struct FrameCrc {
    payload: Payload,
    bits: usize,
    id_bits: usize,
    earlier: u32,
    bytes: Vec<u8>,
}

impl FrameCrc {
    pub fn new(params: &FabricParams) -> Option<Self> {
        let (payload, bits, id_bits) =
            (Payload::of(params), params.end_to_end_crc()?.bits, params.id_bits());
        Some(Self { payload, bits, id_bits, earlier: 0, bytes: Vec::new() })
    }

    /// The check of the frame up to this beat.
    pub fn next(&mut self, [src, dest]: [u32; 2], contents: &Contents, last: bool) -> u32 {
        let beat = self.payload.all_lanes(contents).map(|(.., width, lane)| (lane, width));
        let header = [
            (last.into(), 1),
            (dest.into(), self.id_bits),
            (src.into(), self.id_bits),
            (self.earlier.into(), self.bits),
        ];
        let (mut pending, mut count) = (0u128, 0);
        self.bytes.clear();
        for (value, width) in beat.chain(header).chain([(0, 7)]) {
            (pending, count) = (pending | u128::from(value) << count, count + width);
            self.bytes.extend(&pending.to_le_bytes()[..count / 8]);
            (pending, count) = (pending >> (count - count % 8), count % 8);
        }
        self.bytes.reverse();
        let check = checksum(self.bits, &self.bytes);
        self.earlier = if last { 0 } else { check };
        check
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use flitsmith_base::Silent;
    use flitsmith_gen::Fabric;
    use flitsmith_spec::Spec;
    use rustc_hash::FxHashSet;

    /// The fewest flipped bits, up to six, that a check of `bits` misses in a frame of `length`.
    fn hamming_distance(bits: usize, length: usize) -> usize {
        let syndrome = |bit: usize| match bit.checked_sub(bits) {
            None => 1 << bit,
            Some(bit) => checksum(bits, &[vec![1 << (bit % 8)], vec![0; bit / 8]].concat()),
        };
        let single: Vec<u32> = (0..length).map(syndrome).collect();
        // A shifted error is missed too, so take one that starts at bit 0. Bits that coincide make
        // it a shorter error of the same parity, which an earlier test has excluded.
        let sums = || {
            (1..length)
                .flat_map(|a| (1..a).map(move |b| (a, b)))
                .map(|(a, b)| single[a] ^ single[b])
        };
        let (first, rest) = (single[0], &single[1..]);
        let mut twos = vec![0u64; 1 << (bits - 6)];
        sums().for_each(|two| twos[two as usize / 64] |= 1 << (two % 64));
        let is_two = |sum: u32| twos[sum as usize / 64] >> (sum % 64) & 1 == 1;
        let found = [
            rest.contains(&first),
            is_two(first),
            rest.iter().any(|one| is_two(first ^ one)),
            sums().any(|two| is_two(first ^ two)),
        ];
        2 + found.iter().take_while(|found| !**found).count()
    }

    #[test]
    fn every_real_frame_has_hamming_distance_6() {
        let mut widths = FxHashSet::default();
        for data_bits in [8, 32, 64, 128, 256, 512] {
            for more in ["link.latency=1", "link.latency=1000", "routing.algorithm=ugal"] {
                let keys = [
                    "link.retry=true".into(),
                    format!("router.data_bits={data_bits}"),
                    more.into(),
                ];
                let fabric = Fabric::new(Spec::built_in(&keys).unwrap(), &Silent).unwrap();
                let (params, link) =
                    (&fabric.hardware().fabric, fabric.hardware().kinds[0].links[0]);
                let retry = link.layer(params).unwrap();
                let (length, crc_bits) = (retry.cable_bits(params), retry.crc(params).bits);
                assert_eq!(hamming_distance(crc_bits, length), 6, "{length} bits");
                widths.insert(crc_bits);
            }
        }
        assert_eq!(widths.len(), 4);
    }

    #[test]
    fn every_end_to_end_check_has_hamming_distance_6() {
        let lanes = "endpoint=[{data_bits=8}]";
        for (data_bits, user_bits, more) in
            [(8, 0, ""), (96, 1, ""), (256, 0, ""), (512, 64, ""), (512, 64, lanes)]
        {
            let keys = format!(
                "router.end_to_end_crc=true router.data_bits={data_bits} router.user_bits={user_bits} {more}"
            );
            let keys: Vec<_> = keys.split_whitespace().map(String::from).collect();
            let fabric = Fabric::new(Spec::built_in(&keys).unwrap(), &Silent).unwrap();
            let params = &fabric.hardware().fabric;
            let length = 2 * params.check_bits() + 2 * params.id_bits() + 1 + params.beat_bits();
            assert_eq!(hamming_distance(params.check_bits(), length), 6, "{length} bits");
        }
    }

    #[test]
    fn each_polynomial_holds_up_to_its_length_and_no_further() {
        for (crc, longest) in CRCS {
            assert_eq!(hamming_distance(crc.bits, longest + crc.bits), 6);
            assert!(hamming_distance(crc.bits, longest + crc.bits + 1) < 6);
            let own: Vec<_> =
                (0..32).filter(|bit| crc.polynomial >> bit & 1 == 1).map(|bit| bit + 40).collect();
            assert!(misses(crc.bits, &own) && !misses(crc.bits, &own[1..]));
        }
    }
}
