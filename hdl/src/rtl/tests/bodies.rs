//! Bodies as people write them: records, `match`, bundles, registers, and their mistakes.

use super::{in_icarus, settle};
use crate::Emitter;
use crate::bundles::Credit;
use crate::parts::Arbiter;
use crate::rtl::prelude::*;

#[derive(LogicInterface)]
struct Operands {
    a: Wire<In>,
    b: Wire<In, Credit>,
    result: Wire<Out>,
}

impl Operands {
    fn new() -> Self {
        Self { a: Wire::new(3), b: Wire::like(&Credit::shape(4)), result: Wire::new(4) }
    }
}

#[derive(LogicBlock)]
struct Calculator {
    about: About,
    io: Operands,
    operation: Wire<Local>,
}

impl Logic for Calculator {
    #[hdl_gen]
    fn update(&mut self) {
        self.operation.next = self.io.b.val().vc;
        match self.operation.val().index() {
            0 => self.io.result.next = self.io.a.val() + 1,
            1 => self.io.result.next = !self.io.a.val(),
            2 => self.io.result.next = ((self.io.a.val() + 1) == 0).into(),
            _ => self.io.result.next = bits(self.io.a.val(), 4) + self.io.b.val().valid,
        }
    }
}

#[derive(LogicBlock)]
struct Wrapper {
    about: About,
    io: Operands,
    inner: Calculator,
}

impl Logic for Wrapper {
    #[hdl_gen]
    fn update(&mut self) {
        Operands::link(&mut self.io, &mut self.inner.io);
    }
}

#[test]
fn match_and_fields_and_bundles_agree_on_every_input() {
    let about = || About::new("calculator", "");
    let inner = Calculator { about: about(), io: Operands::new(), operation: Wire::new(2) };
    let mut block = Wrapper { about: About::new("wrapper", ""), io: Operands::new(), inner };
    let vector = |n: usize| {
        vec![("io_a", bits(n, 3)), ("io_b_valid", bits(n >> 3, 1)), ("io_b_vc", bits(n >> 4, 2))]
    };
    let verilog = in_icarus(&block, &(0..64).map(vector).collect::<Vec<_>>());
    for (n, verilog) in verilog.iter().enumerate() {
        block.io.a.next = bits(n, 3);
        block.io.b.next = bits_as(n >> 3, &block.io.b);
        settle(&mut block);
        assert_eq!(block.io.result.val(), *verilog, "input {n}");
    }
    assert_eq!([7, 23, 39, 63].map(|n| verilog[n].index()), [0, 0, 1, 8]);
}

#[test]
fn the_arbiter_takes_turns_in_rust_and_in_verilog() {
    let mut arbiter = Arbiter::new(5);
    let steps: Vec<_> = (0..16).map(|n| (n % 2 == 1, n < 2)).collect();
    let vector = |&(clk, rst): &(bool, bool)| {
        let request = bits(0b10110, 5);
        vec![
            ("rst", rst.into()),
            ("request", request),
            ("served", true.into()),
            ("clk", clk.into()),
        ]
    };
    // The first row only gives the clock a level; its output is not known yet.
    let mut vectors: Vec<_> = steps.iter().map(vector).collect();
    vectors[0][1].1 = Word::zero(5);
    let (verilog, mut grants) = (in_icarus(&arbiter, &vectors), Vec::new());
    (arbiter.request.next, arbiter.served.next) = (bits(0b10110, 5), true);
    for &(clk, rst) in &steps {
        arbiter.clock.next = Clock { clk, rst };
        settle(&mut arbiter);
        grants.push(arbiter.grant.val());
    }
    assert_eq!(grants[1..], verilog[1..]);
    let each_cycle: Vec<_> = grants.iter().skip(1).step_by(2).map(Word::index).collect();
    assert_eq!(each_cycle, [2, 4, 16, 2, 4, 16, 2, 4]);
}

#[derive(LogicBlock)]
struct Faulty {
    about: About,
    wide: Wire<In>,
    narrow: Wire<Out>,
    always: Const<bool>,
}

impl Logic for Faulty {
    #[hdl_gen]
    fn update(&mut self) {
        if self.always.val() || self.wide.val().any() {
            self.narrow.next = self.wide.val();
        }
    }
}

#[test]
fn narrowing_and_latches_are_elaboration_errors() {
    let problem = |width, always: bool| {
        let (about, always) = (About::new("faulty", ""), Const::new(always));
        let block = Faulty { about, wide: Wire::new(8), narrow: Wire::new(width), always };
        Emitter::new("test").emit(&block).err().map(|error| error.to_string())
    };
    assert_eq!(problem(8, true), None);
    assert!(problem(7, true).unwrap().contains("implicit narrowing from 8 to 7 bits"));
    assert!(problem(8, false).unwrap().contains("`narrow` is not assigned on every path"));
}
