//! Packs and unpacks the words of RDMA, whose fields are given in the order of their records.

use crate::engine::bits::low_bits;
use flitsmith_formats::{
    CompletionWord, Field, ReceiptWord, ReplyWord, RequestWord, Value, WorkWord,
};
use std::sync::LazyLock;

pub(crate) struct Layout<const N: usize>(LazyLock<Vec<Field>>);

pub(super) static REQUEST: Layout<9> = Layout(LazyLock::new(|| RequestWord::shape().fields()));
pub(super) static REPLY: Layout<7> = Layout(LazyLock::new(|| ReplyWord::shape().fields()));
pub(crate) static WORK: Layout<5> = Layout(LazyLock::new(|| WorkWord::shape().fields()));
pub(crate) static COMPLETION: Layout<4> =
    Layout(LazyLock::new(|| CompletionWord::shape().fields()));
pub(crate) static RECEIPT: Layout<3> = Layout(LazyLock::new(|| ReceiptWord::shape().fields()));

impl<const N: usize> Layout<N> {
    pub fn pack(&self, values: [u32; N]) -> u64 {
        self.0
            .iter()
            .zip(values)
            .map(|(it, value)| low_bits(value.into(), it.width) << it.low)
            .sum()
    }

    pub fn unpack(&self, word: u64) -> [u32; N] {
        std::array::from_fn(|index| low_bits(word >> self.0[index].low, self.0[index].width) as u32)
    }
}

/// The lower and the upper half of a word.
pub(crate) fn halves(word: u64) -> [u32; 2] {
    [word as u32, (word >> 32) as u32]
}

pub(crate) fn joined([low, high]: [u32; 2]) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}
