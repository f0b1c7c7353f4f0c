//! What members contribute, and what must come back. It shares nothing with the model.

use crate::engine::Answer;
use crate::engine::bits::{low_bits, mix};
use flitsmith_formats::trees::op::*;
use flitsmith_formats::trees::status::{INEXACT, INVALID, OVERFLOW};
use flitsmith_net::trees::Tree;
use flitsmith_net::{Network, Port, RouterId};

/// One operation, which every member of a tree takes part in.
#[derive(Clone, Copy, Debug)]
pub(super) struct Operation {
    pub op: u8,
    pub datatype: u8,
    pub words: u64,
    /// The source of a broadcast, or the only member that wants a result.
    pub root: Option<u32>,
    /// Decides the values.
    pub key: u64,
    /// Floats are small whole numbers, whose sum is the same on any tree.
    pub is_exact: bool,
}

/// The host's arithmetic on one width of float.
macro_rules! host_float {
    ($name:ident, $float:ty) => {
        fn $name(op: u8, (a, a_flags): (u64, u8), (b, b_flags): (u64, u8)) -> (u64, u8) {
            let (x, y) = (<$float>::from_bits(a as _), <$float>::from_bits(b as _));
            let is_signalling =
                |v: $float| v.is_nan() && v.to_bits() >> (<$float>::MANTISSA_DIGITS - 2) & 1 == 0;
            let result = match op {
                SUM => x + y,
                _ if x.is_nan() || y.is_nan() => <$float>::NAN,
                MIN => std::cmp::min_by(x, y, <$float>::total_cmp),
                _ => std::cmp::max_by(x, y, <$float>::total_cmp),
            };
            let is_finite = x.is_finite() && y.is_finite();
            let flags = if is_signalling(x)
                || is_signalling(y)
                || (result.is_nan() && !x.is_nan() && !y.is_nan())
            {
                INVALID
            } else if is_finite && result.is_infinite() {
                OVERFLOW | INEXACT
            } else if is_finite && op == SUM && (result - x != y || result - y != x) {
                INEXACT
            } else {
                0
            };
            (result.to_bits().into(), a_flags | b_flags | flags)
        }
    };
}
host_float!(single, f32);
host_float!(double, f64);

impl Operation {
    fn width(&self) -> usize {
        32 << (self.datatype % 2)
    }

    /// A member's value. Each word has a style of its own, so that ties, cancellation, overflow and
    /// every kind of float all turn up, however many members there are.
    pub fn value(&self, word: u64, member: u32) -> u64 {
        let common = mix(self.key.wrapping_add(word));
        let (own, width) = (mix(common ^ u64::from(member) << 32 ^ 0x9e37), self.width());
        let (style, draw, top) = (mix(common) % 8, mix(own), 1u64 << (width - 1));
        let value = match (self.datatype >= 4, style) {
            (true, _) if self.is_exact && width == 32 => {
                ((own % 31) as f32 - 15.0).to_bits().into()
            }
            (true, _) if self.is_exact => ((own % 31) as f64 - 15.0).to_bits(),
            (_, 0) => own,
            (true, _) => self.float(style, common, own),
            (false, 1 | 2) => own % 1_000,
            (false, 3 | 4) => (own % 7).wrapping_sub(3),
            (false, 5) => [0, 1, top - 1, top, top + 1, u64::MAX][own as usize % 6],
            (false, 6) => common ^ 1 << (draw % width as u64),
            (false, _) => low_bits(own, width) >> (common % width as u64),
        };
        // Bits above the type must be ignored.
        low_bits(value, width) | if width == 32 { draw << 32 } else { 0 }
    }

    fn float(&self, style: u64, common: u64, own: u64) -> u64 {
        let (width, draw) = (self.width(), mix(own));
        let fraction_bits = if width == 32 { 23 } else { 52 };
        let highest = (1u64 << (width - 1 - fraction_bits)) - 1;
        let near = |spread: u64| (common % highest + draw % spread).min(highest - 1);
        let pick = (draw >> 32) as usize;
        let (exponent, fraction) = match style {
            1 => (near(3), own),
            2 => (near(fraction_bits as u64 + 6), own),
            3 => (
                near(fraction_bits as u64 + 6),
                [0, 1, u64::MAX, own << (pick % 52)][pick / 64 % 4],
            ),
            4 => (near(1), common ^ own >> (32 + pick % 32)),
            5 => (draw % 3, own >> (pick % 64)),
            6 => (highest - 1 - draw % 3, own),
            _ => (
                [0, 0, 1, highest - 1, highest][draw as usize % 5],
                [0, 0, 1, u64::MAX, own][pick % 5],
            ),
        };
        (own >> 63) << (width - 1) | exponent << fraction_bits | low_bits(fraction, fraction_bits)
    }

    /// The answer for one word, on streams of `value_bits`.
    pub fn expected(&self, word: u64, tree: &Tree, network: &Network, value_bits: usize) -> Answer {
        let width = self.width();
        let number = |member: u32| {
            let bits = self.value(word, member);
            let by_type = [
                (bits as i32).into(),
                (bits as i64).into(),
                (bits as u32).into(),
                i128::from(bits),
            ];
            (by_type[usize::from(self.datatype % 4)], member)
        };
        let numbers = || tree.members.iter().map(|member| number(member.0));
        let values = || numbers().map(|(value, _)| value);
        let answer = Answer { last: word + 1 == self.words, ..Answer::default() };
        let (value, index) = match self.op {
            BARRIER => return answer,
            BROADCAST => {
                return Answer {
                    data: low_bits(self.value(word, self.root.unwrap_or(0)), value_bits),
                    ..answer
                };
            }
            _ if self.datatype >= 4 => {
                let (data, status) = self.floats_below(word, tree, network, tree.root);
                return Answer { data, status, ..answer };
            }
            SUM => (values().sum(), 0),
            MIN => (values().min().unwrap_or(0), 0),
            MAX => (values().max().unwrap_or(0), 0),
            MINLOC => numbers().min().unwrap_or_default(),
            MAXLOC => numbers().min_by_key(|&(value, member)| (-value, member)).unwrap_or_default(),
            AND => (values().fold(-1, |all, value| all & value), 0),
            OR => (values().fold(0, |all, value| all | value), 0),
            _ => (values().fold(0, |all, value| all ^ value), 0),
        };
        let lowest = if self.datatype < 2 { -(1i128 << (width - 1)) } else { 0 };
        let status = if (lowest..lowest + (1 << width)).contains(&value) { 0 } else { OVERFLOW };
        Answer { data: low_bits(value as u64, width), index, status, ..answer }
    }

    /// The bits and flags from a router's subtree, in the documented order.
    fn floats_below(
        &self,
        word: u64,
        tree: &Tree,
        network: &Network,
        router: RouterId,
    ) -> (u64, u8) {
        let join =
            |a, b| if self.width() == 32 { single(self.op, a, b) } else { double(self.op, a, b) };
        let child = |port: Port| match network.link(router, port) {
            Some(link) => self.floats_below(word, tree, network, link.peer),
            None => {
                let member = network.endpoints(router).start + port.index();
                let alone = (low_bits(self.value(word, member as u32), self.width()), 0);
                if self.op == SUM { alone } else { join(alone, alone) }
            }
        };
        let children = tree.branches[router.index()].children.iter();
        let mut parts: Vec<_> = children.map(|port| (port.0, child(port))).collect();
        while parts.len() > 1 {
            let joined = |pair: &[(u8, (u64, u8))]| {
                (pair[0].0 / 2, pair.get(1).map_or(pair[0].1, |b| join(pair[0].1, b.1)))
            };
            parts = parts.chunk_by(|a, b| a.0 / 2 == b.0 / 2).map(joined).collect();
        }
        parts[0].1
    }

    /// Whether an answer is the expected one. Any NaN does for a NaN.
    pub fn accepts(&self, expected: Answer, answer: Answer) -> bool {
        let is_nan = |data: u64| match self.datatype {
            4 => u32::try_from(data).is_ok_and(|bits| f32::from_bits(bits).is_nan()),
            5 => f64::from_bits(data).is_nan(),
            _ => false,
        };
        let are_nans = self.op != BROADCAST && is_nan(expected.data) && is_nan(answer.data);
        answer == Answer { data: if are_nans { answer.data } else { expected.data }, ..expected }
    }
}
