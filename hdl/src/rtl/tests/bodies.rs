//! Bodies as people write them: records, `match`, bundles, registers, and their mistakes.

use super::{in_icarus, settle};
use crate::Emitter;
use crate::parts::Arbiter;
use crate::rtl::prelude::*;
use flitsmith_formats::{Contents, Credit, Header};

#[derive(LogicInterface, Documented)]
struct Operands {
    /// An input.
    a: Wire<In>,
    /// An input.
    b: Wire<In, Credit>,
    /// An output.
    result: Wire<Out>,
}

impl Operands {
    fn new() -> Self {
        Self { a: Wire::new(3), b: Wire::like(&Credit::shape(4)), result: Wire::new(4) }
    }
}

#[derive(LogicBlock, Documented)]
struct Calculator {
    about: About,
    operands: Operands,
    operation: Wire<Local>,
}

impl Logic for Calculator {
    #[hdl_gen]
    fn update(&mut self) {
        self.operation.next = self.operands.b.val().vc;
        match self.operation.val().index() {
            0 => self.operands.result.next = self.operands.a.val() + 1,
            1 => self.operands.result.next = !self.operands.a.val(),
            2 => self.operands.result.next = ((self.operands.a.val() + 1) == 0).into(),
            _ => {
                self.operands.result.next =
                    bits(self.operands.a.val(), 4) + self.operands.b.val().valid
            }
        }
    }
}

#[derive(LogicBlock, Documented)]
struct Wrapper {
    about: About,
    operands: Operands,
    inner: Calculator,
}

impl Logic for Wrapper {
    #[hdl_gen]
    fn update(&mut self) {
        Operands::link(&mut self.operands, &mut self.inner.operands);
    }
}

#[test]
fn match_and_fields_and_bundles_agree_on_every_input() {
    let about = || About::of::<Calculator>("calculator");
    let inner = Calculator { about: about(), operands: Operands::new(), operation: Wire::new(2) };
    let mut block =
        Wrapper { about: About::of::<Wrapper>("wrapper"), operands: Operands::new(), inner };
    let vector = |n: usize| {
        vec![
            ("operands_a", bits(n, 3)),
            ("operands_b_valid", bits(n >> 3, 1)),
            ("operands_b_vc", bits(n >> 4, 2)),
        ]
    };
    let verilog = in_icarus(&block, &(0..64).map(vector).collect::<Vec<_>>());
    for (n, verilog) in verilog.iter().enumerate() {
        block.operands.a.next = bits(n, 3);
        block.operands.b.next = bits_as(n >> 3, &block.operands.b);
        settle(&mut block);
        assert_eq!(block.operands.result.val(), *verilog, "input {n}");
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
    let (verilog, mut grants) = (in_icarus(arbiter.module(), &vectors), Vec::new());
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

#[derive(LogicBlock, Documented)]
struct Faulty {
    about: About,
    /// An input.
    wide: Wire<In>,
    /// An output.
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
        let (about, always) = (About::of::<Faulty>("faulty"), Const::new(always));
        let block = Faulty { about, wide: Wire::new(8), narrow: Wire::new(width), always };
        Emitter::new("test").emit(&block, "dut").err().map(|error| error.to_string())
    };
    assert_eq!(problem(8, true), None);
    assert!(problem(7, true).unwrap().contains("implicit narrowing from 8 to 7 bits"));
    assert!(problem(8, false).unwrap().contains("`narrow` is not assigned on every path"));
}

#[derive(LogicBlock, Documented)]
struct Copier {
    about: About,
    /// An input.
    from: Wire<In, Contents>,
    /// An output.
    to: Wire<Out, Contents>,
}

impl Logic for Copier {
    #[hdl_gen]
    fn update(&mut self) {
        self.to.next = self.from.val();
        self.to.next.header.error = !self.from.val().header.error;
    }
}

#[test]
fn a_nested_record_is_copied_field_by_field() {
    let shape = |dest| {
        let [data, keep, user, check, error, ordered, leg, via, dest, src] =
            [2, 0, 0, 0, 1, 0, 0, 0, dest, 2].map(Word::zero);
        let [notice, spill, asks, paced, layer, route] = [0; 6].map(Word::zero);
        let header = Header {
            error,
            ordered,
            leg,
            via,
            layer,
            route,
            notice,
            spill,
            asks,
            paced,
            dest,
            src,
        };
        Contents { data, keep, user, check, header }
    };
    let about = About::of::<Copier>("copier");
    let mut block = Copier { about, from: Wire::like(&shape(3)), to: Wire::like(&shape(0)) };
    let vector =
        vec![("from_data", bits(1, 2)), ("from_error", bits(0, 1)), ("from_src", bits(2, 2))];
    assert_eq!(in_icarus(&block, &[vector]), [bits(0b10101, 5)]);
    block.from.next = bits_as(0b1011_1001, &block.from);
    settle(&mut block);
    assert_eq!(block.to.val().word(), 0b10101);
}
