//! Writes expressions as Verilog. Every operand has its exact width and its own parentheses, so
//! neither Verilog's precedence nor its context-dependent widths can change a value.

use super::expr::{Expr, Node, Op};
use super::scope::Net;
use flitsmith_formats::word::index_bits;
use std::collections::HashMap;
use std::ops::Range;

/// `[high:low] `, or nothing for one bit.
pub(super) fn range(bits: &Range<usize>) -> String {
    if bits.len() == 1 { String::new() } else { format!("[{}:{}] ", bits.end - 1, bits.start) }
}

pub(super) struct Syntax<'a> {
    nets: &'a [Net],
    /// By net: the bits that are declared.
    declared: &'a [Range<usize>],
    /// Wires and arrays made for values that Verilog can only index by name.
    pub helpers: Vec<String>,
    /// What their names start with.
    pub helper_prefix: &'static str,
    named: HashMap<String, String>,
}

impl<'a> Syntax<'a> {
    pub fn new(nets: &'a [Net], declared: &'a [Range<usize>]) -> Self {
        Self { nets, declared, helpers: Vec::new(), helper_prefix: "", named: HashMap::new() }
    }

    pub fn text(&mut self, expr: &Expr) -> String {
        let width = expr.width;
        match &*expr.node {
            Node::Const(value) if width == 1 => format!("1'b{value}"),
            Node::Const(value) if value.bits() <= 10 => format!("{width}'d{value}"),
            Node::Const(value) => format!("{width}'h{value:x}"),
            &Node::Net(net, _) if width == self.declared[net].len() => self.nets[net].name.clone(),
            &Node::Net(net, low) => select(&self.nets[net].name, low, width),
            Node::Concat(parts) => {
                let parts: Vec<_> = parts.iter().rev().map(|part| self.text(part)).collect();
                format!("{{{}}}", parts.join(", "))
            }
            Node::Not(a) => format!("~{}", self.operand(a)),
            Node::Reduce(op, a) => format!("{}{}", symbol(*op), self.operand(a)),
            Node::Binary(op, a, b) => {
                let chains = matches!(op, Op::And | Op::Or | Op::Xor)
                    && matches!(&*a.node, Node::Binary(inner, ..) if inner == op);
                let a = if chains { self.text(a) } else { self.term(a) };
                format!("{a} {} {}", symbol(*op), self.term(b))
            }
            Node::Mux(test, a, b) => {
                let (test, a) = (self.term(test), self.term(a));
                let chains = matches!(&*b.node, Node::Mux(..));
                format!("{test} ? {a} : {}", if chains { self.text(b) } else { self.term(b) })
            }
            Node::Part(word, offset) => self.part(word, offset, width),
            // Verilog-2005 can only cut a named value, and lint would call its low bits unused.
            Node::High(word) => {
                let (name, all) = (self.wire(word), word.width);
                let bit = |bit| format!("|({name} & ({all}'d1 << {bit}))");
                format!("{{{}}}", (all - width..all).rev().map(bit).collect::<Vec<_>>().join(", "))
            }
            Node::Pick(elements, index) => {
                format!("{}[{}]", self.array(elements), self.text(index))
            }
        }
    }

    fn operand(&mut self, expr: &Expr) -> String {
        match &*expr.node {
            Node::Not(_) | Node::Reduce(..) | Node::Binary(..) | Node::Mux(..) => {
                format!("({})", self.text(expr))
            }
            _ => self.text(expr),
        }
    }

    fn term(&mut self, expr: &Expr) -> String {
        if matches!(&*expr.node, Node::Not(_)) { self.text(expr) } else { self.operand(expr) }
    }

    /// A select that runs off the end is X in Verilog and 0 in Rust, so the word is padded first.
    fn part(&mut self, word: &Expr, offset: &Expr, width: usize) -> String {
        if let Some(low) = offset.as_constant() {
            return select(&self.wire(word), low.index(), width);
        }
        let furthest = usize::try_from(offset.upper_bound()).unwrap_or(usize::MAX);
        if furthest > 2 * word.width || furthest == 0 {
            let shifted = word.slice(0, word.width.max(width + 1)).binary(Op::Shr, offset);
            return select(&self.wire(&shifted), 0, width);
        }
        let word = word.slice(0, word.width.max(furthest + width));
        let offset = self.text(&offset.slice(0, index_bits(word.width)));
        match width {
            1 => format!("{}[{offset}]", self.wire(&word)),
            _ => format!("{}[{offset} +: {width}]", self.wire(&word)),
        }
    }

    fn wire(&mut self, expr: &Expr) -> String {
        let text = self.text(expr);
        match &*expr.node {
            Node::Net(net, _) if self.declared[*net] == (0..expr.width) => text,
            _ => self.helper("value", text.clone(), |name| {
                vec![format!("wire {}{name} = {text};", range(&(0..expr.width)))]
            }),
        }
    }

    fn array(&mut self, elements: &[Expr]) -> String {
        let texts: Vec<_> = elements.iter().map(|element| self.text(element)).collect();
        self.helper("array", texts.join(";"), |name| {
            let head =
                format!("wire {}{name} [0:{}];", range(&(0..elements[0].width)), texts.len() - 1);
            let each =
                texts.iter().enumerate().map(|(n, text)| format!("assign {name}[{n}] = {text};"));
            [head].into_iter().chain(each).collect()
        })
    }

    fn helper(
        &mut self,
        stem: &str,
        key: String,
        lines: impl FnOnce(&str) -> Vec<String>,
    ) -> String {
        let count = self.named.len();
        let name = self.named.entry(key).or_insert_with(|| {
            let name = format!("{}{stem}{count}", self.helper_prefix);
            self.helpers.extend(lines(&name));
            name
        });
        name.clone()
    }
}

fn select(name: &str, low: usize, width: usize) -> String {
    if width == 1 { format!("{name}[{low}]") } else { format!("{name}[{}:{low}]", low + width - 1) }
}

fn symbol(op: Op) -> &'static str {
    match op {
        Op::Add => "+",
        Op::Sub => "-",
        Op::Mul => "*",
        Op::And => "&",
        Op::Or => "|",
        Op::Xor => "^",
        Op::Shl => "<<",
        Op::Shr => ">>",
        Op::Eq => "==",
        Op::Ne => "!=",
        Op::Lt => "<",
        Op::Le => "<=",
    }
}
