//! Random expressions, as `hdl_gen` would hand them to the emitter.

use super::{in_icarus, settle};
use crate::rtl::prelude::*;
use ast::{VerilogExpression as Ast, VerilogOp as Op, VerilogOpUnary as Unary};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const INPUTS: [&str; 4] = ["input_0", "input_1", "input_2", "input_3"];
/// Wider than any expression, so that nothing is narrowed.
const RESULT_BITS: usize = 140;

type Apply = fn(Word, Word) -> Word;
const OPERATORS: [(Op, Apply); 14] = [
    (Op::Add, |a, b| a + b),
    (Op::Sub, |a, b| a - b),
    (Op::Mul, |a, b| a * b),
    (Op::BitAnd, |a, b| a & b),
    (Op::BitOr, |a, b| a | b),
    (Op::BitXor, |a, b| a ^ b),
    (Op::Shl, |a, b| a << b),
    (Op::Shr, |a, b| a >> b),
    (Op::Eq, |a, b| (a == b).into()),
    (Op::Ne, |a, b| (a != b).into()),
    (Op::Lt, |a, b| (a < b).into()),
    (Op::Le, |a, b| (a <= b).into()),
    (Op::Gt, |a, b| (a > b).into()),
    (Op::Ge, |a, b| (a >= b).into()),
];
type ApplyUnary = fn(Word) -> Word;
const UNARY: [(Unary, ApplyUnary); 4] = [
    (Unary::Not, |a| !a),
    (Unary::All, |a| a.all().into()),
    (Unary::Any, |a| a.any().into()),
    (Unary::Xor, |a| a.xor().into()),
];

#[derive(Clone, Debug)]
enum Tree {
    Input(usize),
    /// A value and its width.
    Constant(u32, usize),
    Unary(usize, Box<Tree>),
    Binary(usize, Box<Tree>, Box<Tree>),
    Cast(Box<Tree>, usize),
    /// A word, a width and an offset.
    Slice(Box<Tree>, usize, Box<Tree>),
}

impl Tree {
    fn value(&self, inputs: &[Wire<In>]) -> Word {
        match self {
            Self::Input(index) => inputs[*index].val(),
            Self::Constant(value, width) => bits(*value as usize, *width),
            Self::Unary(op, a) => UNARY[*op].1(a.value(inputs)),
            Self::Binary(op, a, b) => OPERATORS[*op].1(a.value(inputs), b.value(inputs)),
            Self::Cast(a, width) => bits(a.value(inputs), *width),
            Self::Slice(a, width, offset) => bits(a.value(inputs) >> offset.value(inputs), *width),
        }
    }

    fn ast(&self) -> Box<Ast> {
        Box::new(match self {
            Self::Input(index) => Ast::Signal(format!("input${index}")),
            Self::Constant(value, width) => Ast::Cast(Ast::Literal((*value).into()).into(), *width),
            Self::Unary(op, a) => Ast::Unary(UNARY[*op].0.clone(), a.ast()),
            Self::Binary(op, a, b) => Ast::Binary(a.ast(), OPERATORS[*op].0.clone(), b.ast()),
            Self::Cast(a, width) => Ast::Cast(a.ast(), *width),
            Self::Slice(a, width, offset) => Ast::Slice(a.ast(), *width, offset.ast()),
        })
    }
}

fn width() -> impl Strategy<Value = usize> + Clone {
    prop_oneof![3 => 1..9usize, 1 => 30..35usize, 1 => 63..131usize]
}

fn tree() -> impl Strategy<Value = Tree> {
    let value = prop_oneof![0..3u32, Just(u32::MAX), any::<u32>()];
    let leaf = prop_oneof![
        4 => (0..INPUTS.len()).prop_map(Tree::Input),
        1 => (value, width()).prop_map(|(value, width)| Tree::Constant(value, width)),
    ];
    leaf.prop_recursive(4, 24, 2, |inner| {
        let inner = || inner.clone().prop_map(Box::new);
        prop_oneof![
            2 => (0..UNARY.len(), inner()).prop_map(|(op, a)| Tree::Unary(op, a)),
            6 => (0..OPERATORS.len(), inner(), inner()).prop_map(|(op, a, b)| Tree::Binary(op, a, b)),
            2 => (inner(), width()).prop_map(|(a, width)| Tree::Cast(a, width)),
            2 => (inner(), width(), inner()).prop_map(|(a, width, at)| Tree::Slice(a, width, at)),
        ]
    })
}

#[derive(LogicBlock, Documented)]
struct Expressions {
    about: About,
    /// An input.
    input: Vec<Wire<In>>,
    /// An output.
    result: Vec<Wire<Out>>,
    _trees: Vec<Tree>,
}

impl Logic for Expressions {
    fn update(&mut self) {
        for (result, tree) in self.result.iter_mut().zip(&self._trees) {
            result.next = tree.value(&self.input);
        }
    }

    fn hdl(&self) -> ast::Verilog {
        let assign = |(index, tree): (usize, &Tree)| {
            ast::VerilogStatement::Assignment(Ast::Signal(format!("result${index}")), *tree.ast())
        };
        ast::Verilog::Combinatorial(self._trees.iter().enumerate().map(assign).collect())
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn rust_and_verilog_agree(
        widths in prop::array::uniform4(width()),
        trees in prop::collection::vec(tree(), 1..200),
        vectors in prop::collection::vec(
            prop::array::uniform4(prop_oneof![0..70u128, Just(u128::MAX), any::<u128>()]), 1..24),
    ) {
        let mut expressions = Expressions {
            about: About::of::<Expressions>("expressions"),
            input: widths.map(Wire::new).into(),
            result: many(trees.len(), || Wire::new(RESULT_BITS)),
            _trees: trees,
        };
        let named = |values: &[u128; 4]| {
            let word = |k: usize| bits(num_bigint::BigUint::from(values[k]), widths[k]);
            (0..INPUTS.len()).map(|k| (INPUTS[k], word(k))).collect()
        };
        let vectors: Vec<Vec<_>> = vectors.iter().map(named).collect();
        let results = in_icarus(&expressions, &vectors);
        prop_assert_eq!(results.len(), vectors.len());
        for (vector, verilog) in vectors.into_iter().zip(results) {
            expressions.input.iter_mut().zip(vector).for_each(|(wire, (_, value))| wire.next = value);
            settle(&mut expressions);
            for (index, rust) in expressions.result.iter().enumerate() {
                let verilog = bits(verilog.clone() >> (index * RESULT_BITS), RESULT_BITS);
                prop_assert_eq!(rust.val(), verilog, "{:?}", &expressions._trees[index]);
            }
        }
    }
}
