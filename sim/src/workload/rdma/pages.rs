//! The bytes of one endpoint's memory, which take room only once they are touched.

use crate::engine::bits::mix;
use rustc_hash::FxHashMap;

const PAGE_BYTES: u32 = 4_096;

#[derive(Clone)]
pub(super) struct Pages {
    /// Decides the bytes that were never written.
    seed: u64,
    pages: FxHashMap<u32, Vec<u8>>,
}

impl Pages {
    pub fn new(seed: u64) -> Self {
        Self { seed: mix(seed), pages: FxHashMap::default() }
    }

    /// The bytes from an address to the end of its page.
    fn rest(&mut self, address: u32) -> &mut [u8] {
        let (page, seed) = (address / PAGE_BYTES, self.seed);
        let word = |index| mix(seed ^ u64::from(page) << 16 ^ index).to_le_bytes();
        let bytes = self
            .pages
            .entry(page)
            .or_insert_with(|| (0..u64::from(PAGE_BYTES) / 8).flat_map(word).collect());
        &mut bytes[(address % PAGE_BYTES) as usize..]
    }

    pub fn read(&mut self, address: u32, count: u32) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(count as usize);
        while bytes.len() < count as usize {
            let (page, left) =
                (self.rest(address + bytes.len() as u32), count as usize - bytes.len());
            bytes.extend(&page[..left.min(page.len())]);
        }
        bytes
    }

    pub fn write(&mut self, mut address: u32, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let page = self.rest(address);
            let count = page.len().min(bytes.len());
            page[..count].copy_from_slice(&bytes[..count]);
            (address, bytes) = (address + count as u32, &bytes[count..]);
        }
    }

    /// The word at a multiple of 8.
    pub fn word(&mut self, address: u32) -> u64 {
        u64::from_le_bytes(*self.rest(address).first_chunk().expect("a page has whole words"))
    }

    pub fn set_word(&mut self, address: u32, word: u64) {
        self.write(address, &word.to_le_bytes());
    }

    /// The first address from `least` on at which two memories differ.
    pub fn difference(&mut self, other: &mut Self, least: u32) -> Option<u32> {
        let touched = self.pages.keys().chain(other.pages.keys()).map(|page| page * PAGE_BYTES);
        let touched = Vec::from_iter(touched.filter(|&first| first >= least));
        let differs = |first: u32| {
            let at = self.rest(first).iter().zip(other.rest(first)).position(|(a, b)| a != b)?;
            Some(first + at as u32)
        };
        touched.into_iter().filter_map(differs).min()
    }
}
