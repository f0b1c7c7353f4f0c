//! The CRCs of the wire formats, by way of the `crc` crate, which shares nothing with the hardware.

use crate::payload::Payload;
use crc::{Algorithm, Crc};
use flitsmith_hdl::{CRCS, END_TO_END, END_TO_END_ID_BITS};

const fn algorithm(index: usize) -> Algorithm<u32> {
    let flitsmith_hdl::Crc { bits, polynomial } = CRCS[index].0;
    let (width, poly) = (bits as u8, polynomial ^ 1 << bits);
    Algorithm { width, poly, init: 0, refin: false, refout: false, xorout: 0, check: 0, residue: 0 }
}

static ALGORITHMS: [Algorithm<u32>; 4] = [algorithm(0), algorithm(1), algorithm(2), algorithm(3)];
static TABLES: [Crc<u32>; 4] = [
    Crc::<u32>::new(&ALGORITHMS[0]),
    Crc::<u32>::new(&ALGORITHMS[1]),
    Crc::<u32>::new(&ALGORITHMS[2]),
    Crc::<u32>::new(&ALGORITHMS[3]),
];

/// The check of `bytes`, highest first.
pub(crate) fn checksum(bits: usize, bytes: &[u8]) -> u32 {
    let table = TABLES.iter().find(|table| usize::from(table.algorithm.width) == bits);
    table.expect("every width has one").checksum(bytes)
}

/// Whether a CRC of this width misses these flipped bits of a link frame, whose check is lowest.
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
#[derive(Default)]
pub(crate) struct Seal {
    earlier: u16,
    bytes: Vec<u8>,
}

impl Seal {
    /// `damage` is the wrong bits among the lowest of the data.
    pub fn next(
        &mut self,
        payload: Payload,
        ends: [u32; 2],
        word: u64,
        damage: u32,
        last: bool,
    ) -> u16 {
        self.bytes.clear();
        let mut add =
            |value: u64, bits: usize| self.bytes.extend(&value.to_le_bytes()[..bits.div_ceil(8)]);
        for (low, width, lane) in payload.lanes(word) {
            add(lane ^ if low == 0 { damage.into() } else { 0 }, width);
        }
        add(payload.keep(word), payload.data_bits / 8);
        add(last.into(), 1);
        ends.iter().rev().for_each(|&id| add(id.into(), END_TO_END_ID_BITS));
        add(self.earlier.into(), END_TO_END.bits);
        self.bytes.reverse();
        let check = checksum(END_TO_END.bits, &self.bytes) as u16;
        self.earlier = if last { 0 } else { check };
        check
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use flitsmith_gen::{Fabric, Silent, Spec};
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
        let pairs = || (1..length).flat_map(|a| (1..a).map(move |b| (a, b)));
        let sums: Vec<_> = pairs().map(|(a, b)| single[a] ^ single[b]).collect();
        let (first, rest) = (single[0], &single[1..]);
        let twos: FxHashSet<_> = sums.iter().copied().collect();
        let found = [
            rest.contains(&first),
            twos.contains(&first),
            rest.iter().any(|one| twos.contains(&(first ^ one))),
            sums.iter().any(|two| twos.contains(&(first ^ two))),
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
                let fields = flitsmith_hdl::format::frame(params, &link.layer(params).unwrap());
                let length = fields.iter().map(|field| field.width).sum();
                assert_eq!(hamming_distance(fields[0].width, length), 6, "{length} bits");
                widths.insert(fields[0].width);
            }
        }
        assert_eq!(widths.len(), CRCS.len());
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
