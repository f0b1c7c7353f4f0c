//! Expressions with exact widths. The constructors fold constants and slices.

use flitsmith_formats::word::{Word, bits, index_bits, ones};
use num_bigint::BigUint;
use std::rc::Rc;

/// An operator on two operands. All but the shifts take operands of equal width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Op {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    Eq,
    Ne,
    Lt,
    Le,
}

impl Op {
    pub fn apply(self, a: Word, b: Word) -> Word {
        match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::Shl => a << b,
            Self::Shr => a >> b,
            Self::Eq => (a == b).into(),
            Self::Ne => (a != b).into(),
            Self::Lt => (a < b).into(),
            Self::Le => (a <= b).into(),
        }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Node {
    Const(BigUint),
    /// A net, from a bit up.
    Net(usize, usize),
    /// Lowest bits first.
    Concat(Vec<Expr>),
    Not(Expr),
    /// `And`, `Or` or `Xor` of all the bits.
    Reduce(Op, Expr),
    Binary(Op, Expr, Expr),
    /// The condition, the value if it holds, and the value if not.
    Mux(Expr, Expr, Expr),
    /// The bits of a value from an offset up, zeros beyond its end.
    Part(Expr, Expr),
    /// The top bits of a result whose low bits only carry into them.
    High(Expr),
    /// The element of an array at an index that is in range.
    Pick(Vec<Expr>, Expr),
}

#[derive(Clone, Debug)]
pub(super) struct Expr {
    pub node: Rc<Node>,
    pub width: usize,
}

impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.width == other.width
            && (Rc::ptr_eq(&self.node, &other.node) || self.node == other.node)
    }
}

/// Up to this many elements, an indexed array is a tree of two-way multiplexers. A longer one is a
/// Verilog array, which simulators compile and run much faster.
const LONGEST_TREE: usize = 16;

impl Expr {
    fn new(node: Node, width: usize) -> Self {
        let node = if width == 0 { Node::Const(BigUint::ZERO) } else { node };
        Self { node: Rc::new(node), width }
    }

    pub fn constant(word: &Word) -> Self {
        Self::new(Node::Const(word.value().clone()), word.bits())
    }

    pub fn zero(width: usize) -> Self {
        Self::constant(&Word::zero(width))
    }

    pub fn net(net: usize, low: usize, width: usize) -> Self {
        Self::new(Node::Net(net, low), width)
    }

    pub fn as_constant(&self) -> Option<Word> {
        let Node::Const(value) = &*self.node else { return None };
        Some(bits(value.clone(), self.width))
    }

    pub fn is_zero(&self) -> bool {
        matches!(&*self.node, Node::Const(value) if *value == BigUint::ZERO)
    }

    fn is_ones(&self) -> bool {
        matches!(&*self.node, Node::Const(value) if value.count_ones() == self.width as u64)
    }

    pub fn operands(&self) -> Vec<&Self> {
        match &*self.node {
            Node::Const(_) | Node::Net(..) => Vec::new(),
            Node::Concat(parts) => parts.iter().collect(),
            Node::Not(a) | Node::Reduce(_, a) | Node::High(a) => vec![a],
            Node::Binary(_, a, b) | Node::Part(a, b) => vec![a, b],
            Node::Mux(test, a, b) => vec![test, a, b],
            Node::Pick(elements, index) => elements.iter().chain([index]).collect(),
        }
    }

    /// Whether it only gathers bits of nets and constants.
    pub fn is_wiring(&self) -> bool {
        match &*self.node {
            Node::Const(_) | Node::Net(..) => true,
            Node::Concat(parts) => parts.iter().all(Self::is_wiring),
            _ => false,
        }
    }

    /// This with what `replace` gives for each net, its lowest bit and its width; `None` if that never
    /// gives anything.
    pub fn replaced(&self, replace: &dyn Fn(usize, usize, usize) -> Option<Self>) -> Option<Self> {
        if let Node::Net(net, low) = *self.node {
            return replace(net, low, self.width);
        }
        let old = self.operands();
        let new: Vec<_> = old.iter().map(|operand| operand.replaced(replace)).collect();
        new.iter().flatten().next()?;
        let mut new: Vec<_> =
            new.into_iter().zip(old).map(|(new, old)| new.unwrap_or_else(|| old.clone())).collect();
        Some(match &*self.node {
            Node::Const(_) | Node::Net(..) | Node::Concat(_) => Self::concat(new),
            Node::Not(_) => new[0].invert(),
            Node::Reduce(op, _) => new[0].reduce(*op),
            Node::Binary(op, ..) => new[0].binary(*op, &new[1]),
            Node::Mux(..) => Self::mux(&new[0], &new[1], &new[2]),
            Node::Part(..) => new[0].part(&new[1], self.width),
            Node::High(_) => new[0].slice(new[0].width - self.width, self.width),
            Node::Pick(..) => {
                let index = new.pop()?;
                Self::pick(new, &index)
            }
        })
    }

    /// No value of the expression is larger than this.
    pub fn upper_bound(&self) -> BigUint {
        match &*self.node {
            Node::Const(value) => value.clone(),
            Node::Concat(parts) => (parts.iter().rev())
                .fold(BigUint::ZERO, |high, part| high << part.width | part.upper_bound()),
            _ => ones(self.width),
        }
    }

    pub fn concat(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut flat: Vec<Self> = Vec::new();
        let mut add = |part: &Self| match flat.last().and_then(|last| last.merged(part)) {
            Some(merged) => *flat.last_mut().expect("it was merged with") = merged,
            None => flat.push(part.clone()),
        };
        for part in parts.into_iter().filter(|part| part.width > 0) {
            match &*part.node {
                Node::Concat(inner) => inner.iter().for_each(&mut add),
                _ => add(&part),
            }
        }
        let width = flat.iter().map(|part| part.width).sum();
        if flat.len() == 1 { flat.remove(0) } else { Self::new(Node::Concat(flat), width) }
    }

    /// This with `high` above it, if the two make one constant or one slice.
    fn merged(&self, high: &Self) -> Option<Self> {
        let node = match (&*self.node, &*high.node) {
            (Node::Const(a), Node::Const(b)) => Node::Const(b << self.width | a),
            (&Node::Net(a, low), &Node::Net(b, next)) if a == b && next == low + self.width => {
                Node::Net(a, low)
            }
            _ => return None,
        };
        Some(Self::new(node, self.width + high.width))
    }

    /// `width` bits from `low` up, zeros beyond the end. Sinks into the operands where it can, so
    /// that no bit is computed only to be dropped.
    pub fn slice(&self, low: usize, width: usize) -> Self {
        let inside = width.min(self.width.saturating_sub(low));
        if inside == 0 {
            return Self::zero(width);
        } else if inside < width {
            return Self::concat([self.slice(low, inside), Self::zero(width - inside)]);
        } else if width == self.width {
            return self.clone();
        }
        let cut = |operand: &Self| operand.slice(low, width);
        match &*self.node {
            Node::Const(value) => Self::constant(&bits(value >> low, width)),
            &Node::Net(net, first) => Self::net(net, first + low, width),
            Node::Concat(parts) => {
                let mut start = 0;
                Self::concat(parts.iter().map(|part| {
                    let (from, to) = (low.max(start), (low + width).min(start + part.width));
                    let piece = part.slice(from - start, to.saturating_sub(from));
                    start += part.width;
                    piece
                }))
            }
            Node::Not(a) => cut(a).invert(),
            Node::High(a) => a.slice(a.width - self.width + low, width),
            Node::Mux(test, a, b) => Self::mux(test, &cut(a), &cut(b)),
            Node::Pick(elements, index) => Self::pick(elements.iter().map(cut).collect(), index),
            Node::Binary(op @ (Op::And | Op::Or | Op::Xor), a, b) => cut(a).binary(*op, &cut(b)),
            Node::Binary(op @ (Op::Add | Op::Sub | Op::Mul), a, b) if low == 0 => {
                cut(a).binary(*op, &cut(b))
            }
            Node::Binary(Op::Shl, a, amount) if low == 0 => cut(a).binary(Op::Shl, amount),
            Node::Binary(Op::Shr, a, amount) | Node::Part(a, amount) if low == 0 => {
                Self::new(Node::Part(a.clone(), amount.clone()), width)
            }
            Node::Binary(Op::Shr, a, amount) | Node::Part(a, amount) => {
                a.slice(low, a.width - low).part(amount, width)
            }
            Node::Binary(Op::Shl, a, amount) if a.as_constant().is_some_and(|a| a == 1) => {
                let place = |bit: usize| Self::constant(&bits(bit, index_bits(bit + 1)));
                Self::concat((low..low + width).map(|bit| amount.binary(Op::Eq, &place(bit))))
            }
            _ => Self::new(Node::High(self.slice(0, low + width)), width),
        }
    }

    /// `width` bits from `offset` up.
    pub fn part(&self, offset: &Self, width: usize) -> Self {
        self.binary(Op::Shr, offset).slice(0, width)
    }

    pub fn invert(&self) -> Self {
        match (&*self.node, self.as_constant()) {
            (_, Some(word)) => Self::constant(&!word),
            (Node::Not(a), _) => a.clone(),
            _ => Self::new(Node::Not(self.clone()), self.width),
        }
    }

    pub fn reduce(&self, op: Op) -> Self {
        match (self.as_constant(), op) {
            (Some(word), Op::And) => Self::constant(&word.all().into()),
            (Some(word), Op::Or) => Self::constant(&word.any().into()),
            (Some(word), _) => Self::constant(&word.xor().into()),
            (None, _) if self.width == 1 => self.clone(),
            (None, _) => Self::new(Node::Reduce(op, self.clone()), 1),
        }
    }

    /// Zero-extends the narrower operand, except in a shift.
    pub fn binary(&self, op: Op, other: &Self) -> Self {
        if matches!(op, Op::Shl | Op::Shr) {
            return self.shift(op, other);
        }
        let width = self.width.max(other.width);
        let (a, b) = (self.slice(0, width), other.slice(0, width));
        if let (Some(a), Some(b)) = (a.as_constant(), b.as_constant()) {
            return Self::constant(&op.apply(a, b));
        }
        match op {
            Op::And | Op::Mul if a.is_zero() || b.is_zero() => Self::zero(width),
            Op::Or if a.is_ones() || b.is_ones() => Self::zero(width).invert(),
            Op::Add | Op::Sub | Op::Or | Op::Xor if b.is_zero() => a,
            Op::Add | Op::Or | Op::Xor if a.is_zero() => b,
            Op::And if b.is_ones() => a,
            Op::And if a.is_ones() => b,
            Op::Lt if b.is_zero() || a.is_ones() => Self::zero(1),
            Op::Le if a.is_zero() || b.is_ones() => Self::zero(1).invert(),
            Op::Eq | Op::Ne | Op::Lt | Op::Le => Self::new(Node::Binary(op, a, b), 1),
            _ => Self::new(Node::Binary(op, a, b), width),
        }
    }

    fn shift(&self, op: Op, amount: &Self) -> Self {
        let width = self.width;
        match amount.as_constant().map(|amount| amount.index().min(width)) {
            _ if self.is_zero() => self.clone(),
            Some(by) if op == Op::Shl => Self::concat([Self::zero(by), self.slice(0, width - by)]),
            Some(by) => self.slice(by, width),
            None => Self::new(Node::Binary(op, self.clone(), amount.clone()), width),
        }
    }

    pub fn mux(test: &Self, then: &Self, otherwise: &Self) -> Self {
        match (&*test.node, &*then.node) {
            _ if test.is_zero() => otherwise.clone(),
            _ if test.is_ones() || then == otherwise => then.clone(),
            (_, Node::Mux(inner, value, rest)) if rest == otherwise => {
                Self::mux(&test.binary(Op::And, inner), value, otherwise)
            }
            _ if then.width == 1 && otherwise.is_zero() => test.binary(Op::And, then),
            _ if then.width == 1 && then.is_ones() => test.binary(Op::Or, otherwise),
            _ => Self::new(Node::Mux(test.clone(), then.clone(), otherwise.clone()), then.width),
        }
    }

    /// `elements` are equally wide, and `index` is just wide enough for them.
    pub fn pick(elements: Vec<Self>, index: &Self) -> Self {
        if elements.len() > LONGEST_TREE {
            let width = elements[0].width;
            return Self::new(Node::Pick(elements, index.clone()), width);
        }
        let level = |elements: Vec<Self>, bit| {
            let test = index.slice(bit, 1);
            let pair = |pair: &[Self]| Self::mux(&test, &pair[pair.len() - 1], &pair[0]);
            elements.chunks(2).map(pair).collect()
        };
        (0..index.width).fold(elements, level).remove(0)
    }
}
