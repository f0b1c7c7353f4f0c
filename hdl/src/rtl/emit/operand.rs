//! Reads rust-hdl's expressions, giving each the width that it has in Rust.

use super::expr::{Expr, Op};
use super::scan::literal_value;
use super::scope::{Kind, Named, Scope};
use flitsmith_formats::word::{FIT, Word, bits, index_bits};
use rust_hdl_core::ast::{VerilogExpression as Ast, VerilogOp, VerilogOpUnary};

use crate::rtl::about::SHARED_PORTS;
use flitsmith_formats::FIELD;

pub(super) enum Operand {
    /// A plain number, which takes the width of whatever it meets.
    Number(Word),
    Bits(Expr),
}

impl Operand {
    fn of(word: Word) -> Self {
        if word.is_sized() { Self::Bits(Expr::constant(&word)) } else { Self::Number(word) }
    }

    /// As an expression; a number gets the bits that it needs.
    pub fn natural(self) -> Expr {
        match self {
            Self::Number(n) => Expr::constant(&bits(n.clone(), n.value().bits() as usize)),
            Self::Bits(expr) => expr,
        }
    }

    /// Zero-extended to `width`. Anything may go into no bits at all.
    pub fn widened(self, width: usize) -> Result<Expr, String> {
        match self.natural() {
            expr if expr.width <= width || width == 0 => Ok(expr.slice(0, width)),
            expr => Err(format!(
                "implicit narrowing from {} to {width} bits; cut the value with `bits`",
                expr.width
            )),
        }
    }
}

/// Evaluates expressions in a scope, inside any number of unrolled loops.
pub(super) struct Reader<'a> {
    pub scope: &'a Scope,
    pub loops: Vec<(&'a str, usize)>,
}

impl Reader<'_> {
    pub fn read(&self, ast: &Ast) -> Result<Operand, String> {
        Ok(Operand::Bits(match ast {
            Ast::Signal(path) => return self.signal(path),
            Ast::Paren(inner) => return self.read(inner),
            Ast::Literal(literal) if literal.to_string().starts_with("1'") => {
                Expr::constant(&bits(literal_value(literal), 1))
            }
            Ast::Literal(literal) => return Ok(Operand::Number(literal_value(literal).into())),
            Ast::Binary(a, op, b) => return self.binary(a, op, b),
            Ast::Cast(inner, width) => self.read(inner)?.natural().slice(0, *width),
            Ast::Index(word, index) => self.part(word, index, 1)?,
            Ast::Slice(_, FIELD, _) => {
                return self.signal(&self.path(ast).ok_or("only a signal has fields")?);
            }
            Ast::Slice(_, FIT, _) => return Err("`FIT` must be a whole assigned value".into()),
            Ast::Slice(word, width, offset) => self.part(word, offset, *width)?,
            Ast::Unary(op, inner) => match (op, self.read(inner)?) {
                (_, Operand::Number(_)) => return Err("a plain number has no bits".into()),
                (VerilogOpUnary::Not, Operand::Bits(a)) => a.invert(),
                (VerilogOpUnary::All, Operand::Bits(a)) => a.reduce(Op::And),
                (VerilogOpUnary::Any, Operand::Bits(a)) => a.reduce(Op::Or),
                (VerilogOpUnary::Xor, Operand::Bits(a)) => a.reduce(Op::Xor),
                (VerilogOpUnary::Neg, _) => return Err("values are unsigned".into()),
            },
            Ast::Signed(_) | Ast::Unsigned(_) | Ast::IndexReplace(..) => {
                return Err("signed casts and `replace_bit` are not supported".into());
            }
        }))
    }

    /// The path of a signal, or of a field of one.
    pub fn path(&self, ast: &Ast) -> Option<String> {
        match ast {
            Ast::Signal(path) => Some(path.clone()),
            Ast::Slice(record, FIELD, ordinal) => self.field(record, ordinal),
            _ => None,
        }
    }

    /// The path of a record's field, by its ordinal.
    pub fn field(&self, record: &Ast, ordinal: &Ast) -> Option<String> {
        let (record, ordinal) =
            (self.path(record)?, self.read(ordinal).ok()?.natural().as_constant()?);
        Some(format!("{record}${}", self.fields(&record)?.get(ordinal.index())?))
    }

    /// The fields of the record at `path`. All the elements of an array have the same ones.
    pub fn fields(&self, path: &str) -> Option<&Vec<String>> {
        match split_index(path) {
            Some((array, _, rest)) => self.fields(&format!("{array}$0{rest}")),
            None => self.scope.records.get(&plain(path)),
        }
    }

    pub fn part(&self, word: &Ast, offset: &Ast, width: usize) -> Result<Expr, String> {
        Ok(self.read(word)?.natural().part(&self.read(offset)?.natural(), width))
    }

    fn binary(&self, a: &Ast, op: &VerilogOp, b: &Ast) -> Result<Operand, String> {
        let (a, op, b) = match op {
            VerilogOp::Add => (a, Op::Add, b),
            VerilogOp::Sub => (a, Op::Sub, b),
            VerilogOp::Mul => (a, Op::Mul, b),
            VerilogOp::LogicalAnd | VerilogOp::BitAnd => (a, Op::And, b),
            VerilogOp::LogicalOr | VerilogOp::BitOr => (a, Op::Or, b),
            VerilogOp::BitXor => (a, Op::Xor, b),
            VerilogOp::Shl => (a, Op::Shl, b),
            VerilogOp::Shr => (a, Op::Shr, b),
            VerilogOp::Eq => (a, Op::Eq, b),
            VerilogOp::Ne => (a, Op::Ne, b),
            VerilogOp::Lt => (a, Op::Lt, b),
            VerilogOp::Le => (a, Op::Le, b),
            VerilogOp::Gt => (b, Op::Lt, a),
            VerilogOp::Ge => (b, Op::Le, a),
        };
        let shifts = matches!(op, Op::Shl | Op::Shr);
        let compares = matches!(op, Op::Eq | Op::Ne | Op::Lt | Op::Le);
        Ok(Operand::Bits(match (self.read(a)?, self.read(b)?) {
            (Operand::Number(a), Operand::Number(b)) => return Ok(Operand::of(op.apply(a, b))),
            (Operand::Number(_), _) if shifts => return Err("a shifted number has no width".into()),
            (a, b) if shifts || compares => a.natural().binary(op, &b.natural()),
            (Operand::Bits(a), Operand::Bits(b)) => a.binary(op, &b),
            (Operand::Bits(a), number) => a.binary(op, &number.widened(a.width)?),
            (number, Operand::Bits(b)) => number.widened(b.width)?.binary(op, &b),
        }))
    }

    /// Reads a path such as `queues[v]$head` or `queues[vc$val()$index()]$head`.
    pub fn signal(&self, path: &str) -> Result<Operand, String> {
        if let Some(&(_, value)) = self.loops.iter().rev().find(|(name, _)| *name == path) {
            return Ok(Operand::Number(value.into()));
        }
        let Some((array, index, rest)) = split_index(path) else { return self.named(path) };
        let index = self.index(index)?;
        let element = |n: usize| self.signal(&format!("{array}${n}{rest}"));
        if let Some(index) = index.as_constant() {
            return element(index.index());
        }
        let first = element(0)?.natural();
        let mut elements: Vec<_> = (1..).map_while(|n| Some(element(n).ok()?.natural())).collect();
        elements.insert(0, first);
        let width = elements.iter().map(|element| element.width).max().unwrap_or(0);
        let index = Operand::Bits(index).widened(index_bits(elements.len()))?;
        Ok(Operand::Bits(Expr::pick(elements.iter().map(|e| e.slice(0, width)).collect(), &index)))
    }

    /// The name of what a path stands for; its indices must be constants.
    pub fn resolve(&self, path: &str) -> Result<String, String> {
        let Some((array, index, rest)) = split_index(path) else { return Ok(plain(path)) };
        let index = self.index(index)?.as_constant();
        let index = index.ok_or_else(|| format!("`{path}` needs a constant index"))?;
        self.resolve(&format!("{array}${}{rest}", index.index()))
    }

    fn named(&self, name: &str) -> Result<Operand, String> {
        let nets = &self.scope.netlist.nets;
        match self.scope.names.get(&plain(name)) {
            None => Err(format!("`{name}` is no signal or constant")),
            Some(Named::Constant(word)) => Ok(Operand::of(word.clone())),
            Some(Named::Slots(slots))
                if slots.iter().any(|s| nets[s.net].kind == Kind::Argument) =>
            {
                Err(format!("`{name}` is a child's input; read what drives it"))
            }
            Some(Named::Slots(slots)) => {
                let parts = slots.iter().map(|slot| Expr::net(slot.net, slot.low, slot.width));
                Ok(Operand::Bits(Expr::concat(parts)))
            }
        }
    }

    /// An index is one signal, or a sum of products of constants.
    fn index(&self, text: &str) -> Result<Expr, String> {
        let atom = |text: &str| match text.parse::<usize>() {
            Ok(number) => Ok(Operand::Number(number.into()).natural()),
            Err(_) => {
                Ok::<_, String>(self.signal(text.trim_end_matches("$val()$index()"))?.natural())
            }
        };
        if !text.contains(['+', '*']) {
            return atom(text);
        }
        let number = |factor: &str| {
            let word = atom(factor)?.as_constant();
            word.map(|word| word.index()).ok_or_else(|| format!("`{text}` is not a constant"))
        };
        let product = |term: &str| term.split('*').map(number).product::<Result<usize, _>>();
        let sum: usize = text.split('+').map(product).sum::<Result<_, _>>()?;
        Ok(Operand::Number(sum.into()).natural())
    }
}

/// A path without the steps that only Rust needs, or the line breaks that it puts into a long one.
fn plain(path: &str) -> String {
    let steps = path
        .trim_start_matches('*')
        .split('$')
        .map(str::trim)
        .filter(|step| !["val()", "next", SHARED_PORTS].contains(step));
    steps.collect::<Vec<_>>().join("$")
}

/// Splits a path round its first index.
fn split_index(path: &str) -> Option<(&str, &str, &str)> {
    let (array, rest) = path.split_once('[')?;
    let mut depth = 1;
    let end = rest.find(|c| {
        depth += i32::from(c == '[') - i32::from(c == ']');
        depth == 0
    })?;
    Some((array, &rest[..end], &rest[end + 1..]))
}
