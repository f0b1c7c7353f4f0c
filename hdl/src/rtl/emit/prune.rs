//! Finds what a module needs for the outputs that its parent reads.
//!
//! The rest is not written, so a feature that is off leaves no net, port or module behind.

use super::expr::{Expr, Node};
use super::scope::{Kind, Netlist};
use std::collections::{BTreeSet, HashMap};

/// The part of a module that a set of its outputs depends on.
pub(super) struct Live {
    module: usize,
    pub nets: Vec<bool>,
    /// For each instance that is needed, its variant.
    pub children: Vec<Option<usize>>,
}

pub(super) struct Pruner<'a> {
    netlists: &'a [Netlist],
    variants: Vec<Live>,
    known: HashMap<(usize, Vec<usize>), usize>,
}

impl<'a> Pruner<'a> {
    pub fn new(netlists: &'a [Netlist]) -> Self {
        Self { netlists, variants: Vec::new(), known: HashMap::new() }
    }

    pub fn variant(&self, index: usize) -> (&Netlist, &Live) {
        let live = &self.variants[index];
        (&self.netlists[live.module], live)
    }

    /// The variant of `module` with all of its outputs.
    pub fn whole(&mut self, module: usize) -> usize {
        let nets = &self.netlists[module].nets;
        self.keep(module, (0..nets.len()).filter(|&net| nets[net].kind == Kind::Output).collect())
    }

    fn keep(&mut self, module: usize, outputs: Vec<usize>) -> usize {
        let key = (module, outputs);
        if let Some(&variant) = self.known.get(&key) {
            return variant;
        }
        let netlist = &self.netlists[module];
        let mut nets = vec![netlist.literal.is_some(); netlist.nets.len()];
        let mut children = vec![None; netlist.instances.len()];
        let mut pending = key.1.clone();
        // Each round may read more of a child, which may then need more of its inputs.
        while !pending.is_empty() {
            for index in mark(netlist, &mut nets, &mut pending) {
                let instance = &netlist.instances[index];
                let is_result = |net: usize| netlist.nets[net].kind != Kind::Argument;
                let read = instance.ports.iter().filter(|(_, net)| nets[*net] && is_result(*net));
                let child = self.keep(instance.module, read.map(|(port, _)| *port).collect());
                let needed = instance.ports.iter().filter(|p| self.variants[child].nets[p.0]);
                pending.extend(needed.map(|(_, net)| *net).filter(|&net| !nets[net]));
                children[index] = Some(child);
            }
        }
        self.variants.push(Live { module, nets, children });
        self.known.insert(key, self.variants.len() - 1);
        self.variants.len() - 1
    }
}

/// Marks `pending` and all that it depends on in this module. Returns the instances reached.
fn mark(netlist: &Netlist, live: &mut [bool], pending: &mut Vec<usize>) -> BTreeSet<usize> {
    let mut instances = BTreeSet::new();
    while let Some(index) = pending.pop() {
        if std::mem::replace(&mut live[index], true) {
            continue;
        }
        let net = &netlist.nets[index];
        match &net.kind {
            Kind::Result(instance) => drop(instances.insert(*instance)),
            Kind::Register { clk, d, reset } => {
                pending.extend([*clk, *d].into_iter().chain(reset.iter().map(|(rst, _)| *rst)));
            }
            _ => net.driver.iter().for_each(|driver| nets_of(driver, pending)),
        }
    }
    instances
}

fn nets_of(expr: &Expr, nets: &mut Vec<usize>) {
    match &*expr.node {
        Node::Net(net, _) => nets.push(*net),
        _ => expr.operands().into_iter().for_each(|operand| nets_of(operand, nets)),
    }
}
