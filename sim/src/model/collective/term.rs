//! The words of collectives: their code on the way up, and their arithmetic.

use crate::engine::bits::low_bits;
use crate::engine::payload::Contents;
use crate::model::Flit;
use flitsmith_formats::trees::op::*;
use flitsmith_formats::trees::status::*;
use flitsmith_formats::{CollectiveParams, FabricParams, HeaderValues};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Term {
    pub data: u64,
    pub index: u32,
    pub last: bool,
    pub op: u8,
    pub datatype: u8,
    pub status: u8,
    pub era: u8,
    pub tree: u8,
    /// In a queue: the wrong bits that its check will show.
    pub upsets: u8,
}

impl Term {
    pub fn is_fault(&self) -> bool {
        self.status & FAULTS != 0
    }

    /// A collective flit has no use for `dest` and `via`, so they hold its header.
    pub fn flit(self) -> Flit {
        let dest = u32::from_le_bytes([self.op, self.datatype, self.status, self.era]);
        let (word, src, last, via) = (self.data, self.index, self.last, self.tree.into());
        Flit {
            collective: true,
            contents: Contents::filler(word),
            last,
            header: HeaderValues { src, dest, via, ..HeaderValues::default() },
            ..Flit::default()
        }
    }

    pub fn of(flit: &Flit) -> Self {
        let [op, datatype, status, era] = flit.header.dest.to_le_bytes();
        let (data, index, last) = (flit.contents.word, flit.header.src, flit.last);
        Self {
            data,
            index,
            last,
            op,
            datatype,
            status,
            era,
            tree: flit.header.via as u8,
            upsets: 0,
        }
    }

    fn is_float(&self) -> bool {
        self.datatype >= 4
    }

    fn adds_integers(&self) -> bool {
        self.op == SUM && !self.is_float()
    }

    fn compares(&self) -> bool {
        (MIN..=MAXLOC).contains(&self.op)
    }
}

pub(super) struct Arithmetic {
    sizes: CollectiveParams,
    word_bits: usize,
    index_bits: usize,
}

impl Arithmetic {
    pub fn new(params: &FabricParams, sizes: CollectiveParams) -> Self {
        Self { sizes, word_bits: sizes.value_bits(), index_bits: sizes.index_bits(params) }
    }

    fn width(&self, term: &Term) -> usize {
        if term.op == BROADCAST { self.word_bits } else { 32 << (term.datatype % 2) }
    }

    /// The number that the low bits of an integer's data stand for.
    fn integer(&self, term: &Term) -> i128 {
        match term.datatype {
            0 => (term.data as i32).into(),
            1 => (term.data as i64).into(),
            2 => (term.data as u32).into(),
            _ => term.data.into(),
        }
    }

    fn total(&self, term: &Term) -> i128 {
        i128::from(term.index) << self.word_bits | i128::from(term.data)
    }

    fn with_total(&self, term: Term, total: i128) -> Term {
        let index = low_bits((total >> self.word_bits) as u64, self.index_bits) as u32;
        Term { data: low_bits(total as u64, self.word_bits), index, ..term }
    }

    pub fn encode(&self, plain: Term) -> Term {
        let coded = self.code(plain);
        Term { status: coded.status | plain.status, ..coded }
    }

    fn code(&self, plain: Term) -> Term {
        let empty = Term { last: plain.last, ..Term::default() };
        let index = low_bits(plain.index.into(), self.index_bits) as u32;
        let (term, width) = (Term { index, ..plain }, self.width(&plain));
        let (value, top) = (low_bits(term.data, width), 1 << (width - 1));
        let key = match term.datatype {
            4 | 5 if value & top != 0 => !value,
            2 | 3 => value,
            _ => value ^ top,
        };
        let data = match term.op {
            _ if !self.sizes.has(term.op, term.datatype) => {
                return Term { status: UNSUPPORTED, ..empty };
            }
            BARRIER => return empty,
            BROADCAST => return Term { data: value, datatype: 0, ..term },
            _ if term.adds_integers() => return self.with_total(term, self.integer(&term)),
            MIN | MAX if term.is_float() && float(value, width).is_nan() => {
                return Term { data: 0, status: signals(value, width), ..term };
            }
            MIN | MINLOC => key,
            MAX | MAXLOC => !key,
            AND => !value,
            _ => value,
        };
        Term { data: low_bits(data, width), ..term }
    }

    pub fn combine(&self, a: Term, b: Term) -> Term {
        let mut status = a.status | b.status;
        if let Some(late) = [a, b].into_iter().find(|term| term.status & TIMEOUT != 0) {
            return Term { status, ..late };
        } else if (a.op, a.datatype, a.last) != (b.op, b.datatype, b.last) {
            status |= MISMATCH;
        }
        let rank = |term: &Term| (term.data, if self.sizes.locates() { term.index } else { 0 });
        let term = Term { status, ..a };
        match a.op {
            _ if a.adds_integers() => self.with_total(term, self.total(&a) + self.total(&b)),
            _ if a.compares() && rank(&b) < rank(&a) => {
                Term { data: b.data, index: b.index, ..term }
            }
            _ if a.compares() => term,
            SUM => {
                let (data, flags) = add(a.data, b.data, self.width(&a));
                Term { data, status: status | flags, ..term }
            }
            XOR => Term { data: a.data ^ b.data, ..term },
            _ => Term { data: a.data | b.data, ..term },
        }
    }

    pub fn decode(&self, term: Term) -> Term {
        if term.is_fault() {
            let data = if term.status & TIMEOUT != 0 { term.data } else { 0 };
            return Term { data, index: 0, status: term.status & FAULTS, ..term };
        }
        let (width, mut status) = (self.width(&term), term.status);
        let top = 1 << (width - 1);
        let key = if [MAX, MAXLOC, AND].contains(&term.op) { !term.data } else { term.data };
        let data = match term.datatype {
            4 | 5 if term.compares() && key & top == 0 => !key,
            0 | 1 | 4 | 5 if term.compares() => key ^ top,
            _ => key,
        };
        if term.adds_integers()
            && self.total(&self.with_total(term, self.integer(&term))) != self.total(&term)
        {
            status |= OVERFLOW;
        }
        let index = if [MINLOC, MAXLOC].contains(&term.op) { term.index } else { 0 };
        Term { data: low_bits(data, width), index, status, ..term }
    }
}

fn float(bits: u64, width: usize) -> f64 {
    if width == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// The status that a signalling NaN raises.
fn signals(bits: u64, width: usize) -> u8 {
    let quiet_bit = if width == 32 { 22 } else { 51 };
    if float(bits, width).is_nan() && bits >> quiet_bit & 1 == 0 { INVALID } else { 0 }
}

/// The bits of a sum, and its flags. A sum of two singles is rounded right by way of a double.
fn add(a: u64, b: u64, width: usize) -> (u64, u8) {
    let (x, y) = (float(a, width), float(b, width));
    let bits = |sum: f64| if width == 32 { (sum as f32).to_bits().into() } else { sum.to_bits() };
    let sum = float(bits(x + y), width);
    if sum.is_nan() {
        let is_new = !x.is_nan() && !y.is_nan();
        let quiet_nan = if width == 32 { 0x7fc0_0000 } else { 0x7ff8 << 48 };
        return (
            quiet_nan,
            signals(a, width) | signals(b, width) | if is_new { INVALID } else { 0 },
        );
    }
    let (larger, smaller) = if x.abs() < y.abs() { (y, x) } else { (x, y) };
    let flags = match larger.is_finite() {
        true if sum.is_infinite() => OVERFLOW | INEXACT,
        true if sum - larger != smaller => INEXACT,
        _ => 0,
    };
    (bits(sum), flags)
}
