//! Finds the bits that a module needs for the outputs that its parent reads.
//!
//! The rest is not written, so a feature that is off leaves no net, port or module behind.

use super::expr::{Expr, Node};
use super::scope::{Kind, Netlist};
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

/// A net, and some of its bits.
type Bits = (usize, Range<usize>);

/// The part of a module that a set of its outputs depends on.
pub(super) struct Live {
    module: usize,
    /// By net: from its lowest bit that is needed to its highest; empty if none is.
    pub nets: Vec<Range<usize>>,
    /// By net: it is a port. An output that only the module itself reads is not.
    pub is_port: Vec<bool>,
    /// For each instance that is needed, its variant.
    pub children: Vec<Option<usize>>,
}

impl Live {
    /// Whether all that `expr` reads is needed anyway.
    pub fn has(&self, expr: &Expr) -> bool {
        let mut reads = Vec::new();
        bits_of(expr, &mut reads);
        reads.iter().all(|(net, bits)| {
            self.nets[*net].start <= bits.start && bits.end <= self.nets[*net].end
        })
    }

    /// The runs of bits that lie between the needed ones of a net, and that nothing reads.
    pub fn gaps(&self, netlist: &Netlist) -> Vec<Bits> {
        let mut reads = Vec::new();
        for (net, bits) in netlist.nets.iter().zip(&self.nets).filter(|(_, bits)| !bits.is_empty())
        {
            net.driver
                .iter()
                .for_each(|all| bits_of(&all.slice(bits.start, bits.len()), &mut reads));
        }
        let is_checked = |index: &usize| match netlist.nets[*index].kind {
            Kind::Argument => false,
            Kind::Input => netlist.literal.is_none(),
            _ => !self.is_port[*index] && !self.nets[*index].is_empty(),
        };
        let ends = (0..self.nets.len())
            .filter(is_checked)
            .map(|net| (net, self.nets[net].end..usize::MAX));
        reads.retain(|(net, _)| is_checked(net));
        reads.extend(ends);
        reads.sort_by_key(|(net, bits)| (*net, bits.start));
        let mut gaps = Vec::new();
        for reads in reads.chunk_by(|a, b| a.0 == b.0) {
            let mut covered = self.nets[reads[0].0].start;
            for (net, bits) in reads {
                gaps.extend((covered < bits.start).then_some((*net, covered..bits.start)));
                covered = covered.max(bits.end);
            }
        }
        gaps
    }
}

pub(super) struct Pruner<'a> {
    netlists: &'a [Netlist],
    variants: Vec<Live>,
    known: HashMap<(usize, Vec<Bits>), usize>,
}

impl<'a> Pruner<'a> {
    pub fn new(netlists: &'a [Netlist]) -> Self {
        Self { netlists, variants: Vec::new(), known: HashMap::new() }
    }

    pub fn variant(&self, index: usize) -> (&Netlist, &Live) {
        let live = &self.variants[index];
        (&self.netlists[live.module], live)
    }

    /// The variant of `module` with all of its outputs, and with ports that start at bit 0.
    pub fn whole(&mut self, module: usize) -> usize {
        let nets = || self.netlists[module].nets.iter().enumerate();
        let outputs = nets().filter(|(_, net)| net.kind == Kind::Output);
        let widths: Vec<_> = nets().map(|(_, net)| net.width).collect();
        let variant = self.keep(module, outputs.map(|(net, _)| (net, 0..widths[net])).collect());
        let live = &mut self.variants[variant];
        for net in (0..widths.len()).filter(|&net| live.is_port[net]) {
            live.nets[net].start = 0;
        }
        variant
    }

    fn keep(&mut self, module: usize, outputs: Vec<Bits>) -> usize {
        let key = (module, outputs);
        if let Some(&variant) = self.known.get(&key) {
            return variant;
        }
        let netlist = &self.netlists[module];
        let is_literal = netlist.literal.is_some();
        let mut nets: Vec<_> =
            netlist.nets.iter().map(|net| 0..if is_literal { net.width } else { 0 }).collect();
        let mut children = vec![None; netlist.instances.len()];
        let mut pending = key.1.clone();
        // Each round may read more of a child, which may then need more of its inputs.
        while !pending.is_empty() {
            for index in mark(netlist, &mut nets, &mut pending) {
                let instance = &netlist.instances[index];
                let is_read =
                    |net: usize| !nets[net].is_empty() && netlist.nets[net].kind != Kind::Argument;
                let read = instance.ports.iter().filter(|(_, net)| is_read(*net));
                let read = read.map(|&(port, net)| (port, nets[net].clone())).collect();
                let child = self.keep(instance.module, read);
                let inner = &self.variants[child];
                let needed = instance.ports.iter().filter(|(port, _)| inner.is_port[*port]);
                let needed = needed.map(|&(port, net)| (net, inner.nets[port].clone()));
                pending.extend(needed.filter(|(net, bits)| nets[*net] != *bits));
                children[index] = Some(child);
            }
        }
        let is_input = |(net, bits): (&super::scope::Net, &Range<usize>)| {
            net.kind == Kind::Input && !bits.is_empty()
        };
        let mut is_port: Vec<_> = netlist.nets.iter().zip(&nets).map(is_input).collect();
        key.1.iter().for_each(|(net, _)| is_port[*net] = true);
        self.variants.push(Live { module, nets, is_port, children });
        self.known.insert(key, self.variants.len() - 1);
        self.variants.len() - 1
    }
}

/// Marks `pending` and all that it depends on in this module. Returns the instances reached.
fn mark(netlist: &Netlist, live: &mut [Range<usize>], pending: &mut Vec<Bits>) -> BTreeSet<usize> {
    let mut instances = BTreeSet::new();
    while let Some((index, mut bits)) = pending.pop() {
        if !live[index].is_empty() {
            bits = bits.start.min(live[index].start)..bits.end.max(live[index].end);
        }
        if std::mem::replace(&mut live[index], bits.clone()) == bits {
            continue;
        }
        let net = &netlist.nets[index];
        match (&net.kind, &net.driver) {
            (Kind::Result(instance), _) => drop(instances.insert(*instance)),
            (Kind::Register { clk, d, reset, .. }, _) => {
                pending.extend([(*clk, 0..1), (*d, bits)]);
                pending.extend(reset.iter().map(|(rst, _)| (*rst, 0..1)));
            }
            (_, Some(driver)) => bits_of(&driver.slice(bits.start, bits.len()), pending),
            (_, None) => {}
        }
    }
    instances
}

fn bits_of(expr: &Expr, bits: &mut Vec<Bits>) {
    match *expr.node {
        Node::Net(net, low) => bits.push((net, low..low + expr.width)),
        _ => expr.operands().into_iter().for_each(|operand| bits_of(operand, bits)),
    }
}
