//! An unsigned value that carries its width.
//!
//! An operator's result is as wide as its wider operand, and wraps. A shift is as wide as its left
//! operand. A plain number has no width and takes that of the other operand.

use num_bigint::BigUint;
use std::cmp::Ordering;
use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Shl, Shr, Sub};

/// As the width of `get_bits`: as many bits as the assigned signal has.
pub const FIT: usize = usize::MAX;

/// The bits needed to tell `count` things apart; none for one thing.
pub fn index_bits(count: usize) -> usize {
    count.next_power_of_two().trailing_zeros() as usize
}

/// The value with the low `width` bits set.
pub fn ones(width: usize) -> BigUint {
    (BigUint::from(1u8) << width) - 1u8
}

/// The value of a multi-bit signal.
#[derive(Clone, Debug)]
pub struct Word {
    value: BigUint,
    width: Option<usize>,
}

/// Cuts or zero-extends `value` to `width` bits: the explicit way to narrow.
pub fn bits(value: impl Into<Word>, width: usize) -> Word {
    Word::new(value.into().value, Some(width))
}

impl Word {
    fn new(value: BigUint, width: Option<usize>) -> Self {
        let value = match width {
            Some(width) => value & ones(width),
            None => value,
        };
        Self { value, width }
    }

    /// Zero, `width` bits wide.
    pub fn zero(width: usize) -> Self {
        bits(0, width)
    }

    /// The width; 0 for a plain number.
    pub fn bits(&self) -> usize {
        self.width.unwrap_or(0)
    }

    /// Whether it has a width, unlike a plain number.
    pub fn is_sized(&self) -> bool {
        self.width.is_some()
    }

    /// The value as a number.
    pub fn value(&self) -> &BigUint {
        &self.value
    }

    /// The value as an index.
    pub fn index(&self) -> usize {
        usize::try_from(&self.value).unwrap_or(usize::MAX)
    }

    /// One bit; false beyond the width.
    pub fn get_bit(&self, index: usize) -> bool {
        self.value.bit(index as u64)
    }

    /// `WIDTH` bits from `offset` up.
    pub fn get_bits<const WIDTH: usize>(&self, offset: usize) -> Self {
        Self::new(&self.value >> offset, (WIDTH != FIT).then_some(WIDTH))
    }

    /// Whether any bit is set.
    pub fn any(&self) -> bool {
        self.value != BigUint::ZERO
    }

    /// Whether every bit is set.
    pub fn all(&self) -> bool {
        self.value == ones(self.bits())
    }

    /// The parity of the bits.
    pub fn xor(&self) -> bool {
        self.value.count_ones() % 2 == 1
    }

    /// The words side by side, the first in the lowest bits.
    pub fn concat(words: impl IntoIterator<Item = Self>) -> Self {
        words.into_iter().fold(Self::zero(0), |low, high| Self {
            width: Some(low.bits() + high.bits()),
            value: high.value << low.bits() | low.value,
        })
    }
}

impl From<bool> for Word {
    fn from(bit: bool) -> Self {
        Self::new(u8::from(bit).into(), Some(1))
    }
}

impl From<usize> for Word {
    fn from(number: usize) -> Self {
        Self::new(number.into(), None)
    }
}

/// Rust gives this type to a bare literal.
impl From<i32> for Word {
    fn from(number: i32) -> Self {
        Self::new(number.unsigned_abs().into(), None)
    }
}

impl From<BigUint> for Word {
    fn from(number: BigUint) -> Self {
        Self::new(number, None)
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<T: Into<Word>> $name<T> for Word {
            type Output = Word;
            fn $method(self, other: T) -> Word {
                let other = other.into();
                Word::new(self.value.$method(other.value), self.width.max(other.width))
            }
        }
    )*};
}
operators!(Add add, Mul mul, BitAnd bitand, BitOr bitor, BitXor bitxor);

impl<T: Into<Word>> Sub<T> for Word {
    type Output = Word;
    fn sub(self, other: T) -> Word {
        let other = other.into();
        let width = self.width.max(other.width);
        let borrow = width.map_or(BigUint::ZERO, |width| BigUint::from(1u8) << width);
        let subtrahend = Word::new(other.value, width).value;
        Word::new(self.value + borrow - subtrahend, width)
    }
}

impl<T: Into<Word>> Shl<T> for Word {
    type Output = Word;
    fn shl(self, amount: T) -> Word {
        let amount = amount.into().index().min(self.width.unwrap_or(usize::MAX));
        Word::new(self.value << amount, self.width)
    }
}

impl<T: Into<Word>> Shr<T> for Word {
    type Output = Word;
    fn shr(self, amount: T) -> Word {
        Word::new(self.value >> amount.into().index(), self.width)
    }
}

impl Not for Word {
    type Output = Word;
    fn not(self) -> Word {
        Word::new(ones(self.bits()) ^ self.value, self.width)
    }
}

impl<T: Into<Word> + Clone> PartialEq<T> for Word {
    fn eq(&self, other: &T) -> bool {
        self.value == other.clone().into().value
    }
}

impl<T: Into<Word> + Clone> PartialOrd<T> for Word {
    fn partial_cmp(&self, other: &T) -> Option<Ordering> {
        Some(self.value.cmp(&other.clone().into().value))
    }
}
