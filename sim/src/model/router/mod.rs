//! One router: its columns of outputs, and the credits that its inputs owe.

mod arbiter;
mod column;
mod owed;
mod pipelined;
mod queues;
mod single_cycle;
mod watchdog;

use super::flit::{Flit, Step};
use column::Column;
use flitsmith_formats::{FabricParams, NodeParams};
use flitsmith_net::Port;
use owed::Owed;
use std::ops::Range;

/// What takes the flits that leave their queues, and their credits.
pub(super) trait Exits {
    /// `flit` still has the VC that it came by.
    fn depart(&mut self, flit: &Flit, step: Step);
    /// A slot of an input's VC is free again.
    fn credit(&mut self, input: Port, vc: u8);
}

pub(super) struct Router(Columns);

#[expect(
    clippy::large_enum_variant,
    reason = "a box would cost most routers a cache miss in every cycle"
)]
enum Columns {
    Whole(Column),
    Banked(Box<Banked>),
}

/// Each column has a bank of queues at every input.
struct Banked {
    columns: Vec<Column>,
    /// By output.
    column_of: Vec<u8>,
    owed: Owed,
}

impl Router {
    pub fn new(fabric: &FabricParams, node: &NodeParams, first_cycle: u64) -> Self {
        let groups = fabric.columns(node);
        let column =
            |outputs: &Range<usize>| Column::new(fabric, node, outputs.clone(), first_cycle);
        if let [all] = &groups[..] {
            return Self(Columns::Whole(column(all)));
        }
        let column_of =
            |output| groups.iter().take_while(|group| !group.contains(&output)).count() as u8;
        Self(Columns::Banked(Box::new(Banked {
            columns: groups.iter().map(column).collect(),
            column_of: (0..node.radix()).map(column_of).collect(),
            owed: Owed::new(node.radix(), fabric.vcs),
        })))
    }

    #[inline(always)]
    fn column(&mut self, output: Port) -> &mut Column {
        match &mut self.0 {
            Columns::Whole(column) => column,
            Columns::Banked(it) => &mut it.columns[usize::from(it.column_of[output.index()])],
        }
    }

    #[inline(always)]
    pub fn store(&mut self, input: Port, flit: &Flit, step: Step) {
        self.column(step.port).store(input, flit, step);
    }

    #[inline(always)]
    pub fn refund(&mut self, output: Port, vc: u8) {
        self.column(output).refund(output, vc);
    }

    pub fn block(&mut self, output: Port, blocked: bool) {
        self.column(output).outputs[output.index()].blocked = blocked;
    }

    /// Whether some VC of an output has no credit, and whether all its credits are in.
    pub fn credit_state(&self, output: usize) -> (bool, bool) {
        match &self.0 {
            Columns::Whole(column) => column.credit_state(output),
            Columns::Banked(it) => {
                it.columns[usize::from(it.column_of[output])].credit_state(output)
            }
        }
    }

    #[inline(always)]
    pub fn step(&mut self, now: u64, exits: &mut impl Exits) {
        match &mut self.0 {
            Columns::Whole(column) => column.step(now, exits),
            Columns::Banked(banked) => banked.step(now, exits),
        }
    }
}

impl Banked {
    #[inline(never)]
    fn step(&mut self, now: u64, exits: &mut impl Exits) {
        self.owed.pay(exits);
        let mut deferred = Deferred { exits, owed: &mut self.owed };
        self.columns.iter_mut().for_each(|column| column.step(now, &mut deferred));
    }
}

/// Passes flits on, and notes their credits as owed.
struct Deferred<'a, E> {
    exits: &'a mut E,
    owed: &'a mut Owed,
}

impl<E: Exits> Exits for Deferred<'_, E> {
    #[inline(always)]
    fn depart(&mut self, flit: &Flit, step: Step) {
        self.exits.depart(flit, step);
    }

    #[inline(always)]
    fn credit(&mut self, input: Port, vc: u8) {
        self.owed.add(input, vc);
    }
}
