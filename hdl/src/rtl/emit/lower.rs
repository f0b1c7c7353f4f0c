//! Runs a module's body symbolically, leaving one expression for each net.

use super::expr::{Expr, Op};
use super::operand::{Operand, Reader};
use super::scan::Shape;
use super::scope::{Check, Kind, Named, Net, Netlist, Scope, Slot};
use crate::rtl::marks::HOLDS;
use crate::rtl::register::REGISTER;
use flitsmith_formats::word::FIT;
use rust_hdl_core::ast::{
    Verilog, VerilogBlockOrConditional as Otherwise, VerilogCase, VerilogExpression as Ast,
    VerilogLink, VerilogStatement as Statement,
};
use std::collections::{BTreeMap, BTreeSet};

/// The netlist of `shape`. `netlists` holds those of all earlier shapes.
pub(super) fn lower(
    shape: &Shape,
    shapes: &[Shape],
    netlists: &[Netlist],
) -> Result<Netlist, String> {
    if shape.about.name == REGISTER {
        return Ok(Netlist::default());
    }
    let mut scope = Scope::new(shape, shapes, netlists)?;
    let body = match &shape.body {
        Verilog::Combinatorial(body) => body,
        Verilog::Custom(text) => {
            scope.netlist.literal = Some(text.clone());
            return Ok(scope.netlist);
        }
        _ => return Err("the block has no `#[hdl_gen]` body".into()),
    };
    let reader = Reader { scope: &scope, loops: Vec::new() };
    let mut run = Run { reader, branches: vec![Assigned::new()] };
    run.block(body)?;
    let mut parts = vec![Vec::new(); scope.netlist.nets.len()];
    for (slot, value) in run.branches.remove(0) {
        parts[slot.net].extend(value);
    }
    for (net, parts) in scope.netlist.nets.iter_mut().zip(parts) {
        if matches!(net.kind, Kind::Output | Kind::Local | Kind::Argument) {
            let driver = Expr::concat(parts);
            if driver.width != net.width {
                return Err(format!("`{}` is not assigned on every path", net.name));
            }
            net.driver = Some(driver);
        }
    }
    scope.netlist.checks = checks(&scope);
    Ok(scope.netlist)
}

fn checks(Scope { netlist, names, .. }: &Scope) -> Vec<Check> {
    let Some(Named::Slots(clock)) = names.get("clock") else { return Vec::new() };
    let [clk, rst] = [0, 1].map(|field| Expr::net(clock[field].net, 0, 1));
    let check = |net: &Net| {
        let text = netlist.about.comments.get(net.path.0.strip_suffix(HOLDS)?)?.clone();
        let fails = rst.invert().binary(Op::And, &net.driver.as_ref()?.invert());
        Some(Check { clk: clk.clone(), fails, text })
    };
    netlist.nets.iter().filter_map(check).collect()
}

/// What a branch has assigned. `None` is a slot that only some of its paths assign.
type Assigned = BTreeMap<Slot, Option<Expr>>;

struct Run<'a> {
    reader: Reader<'a>,
    /// The body, then each branch that is open inside it.
    branches: Vec<Assigned>,
}

impl<'a> Run<'a> {
    fn block(&mut self, block: &'a [Statement]) -> Result<(), String> {
        block.iter().try_for_each(|statement| self.statement(statement))
    }

    fn statement(&mut self, statement: &'a Statement) -> Result<(), String> {
        match statement {
            Statement::Assignment(Ast::Signal(target), value) => self.assign(target, value),
            Statement::SliceAssignment { base, offset, replacement, .. } => {
                let target = self.reader.field(base, offset).ok_or("only a record has fields")?;
                self.assign(&target, replacement)
            }
            Statement::If(branch) => {
                let test = self.reader.read(&branch.test)?.widened(1)?;
                self.branch(&test, &branch.then, |run| match &branch.otherwise {
                    Otherwise::Block(block) => run.block(block),
                    Otherwise::Conditional(statement) => run.statement(statement),
                    Otherwise::None => Ok(()),
                })
            }
            Statement::Match(cases) => {
                let subject = self.reader.read(&cases.test)?.natural();
                self.arms(&subject, &cases.cases)
            }
            Statement::Loop(each) => (each.from.as_usize()..each.to.as_usize()).try_for_each(|n| {
                self.reader.loops.push((&each.index, n));
                let result = self.block(&each.block);
                self.reader.loops.pop();
                result
            }),
            Statement::Link(links) => links.iter().try_for_each(|link| self.link(link)),
            Statement::Macro(block) => self.block(block),
            Statement::Comment(_) => Ok(()),
            _ => Err("only signals and their fields can be assigned".into()),
        }
    }

    fn link(&mut self, link: &VerilogLink) -> Result<(), String> {
        let (field, from, to) = match link {
            VerilogLink::Forward(link) => (&link.my_name, &link.owner_name, &link.other_name),
            VerilogLink::Backward(link) => (&link.my_name, &link.other_name, &link.owner_name),
            VerilogLink::Bidirectional(_) => return Err("wires have one direction".into()),
        };
        let field = field.replace('.', "$");
        self.assign(&format!("{to}{field}"), &Ast::Signal(format!("{from}{field}")))
    }

    fn slots(&self, path: &str) -> Result<Vec<Slot>, String> {
        let scope = self.reader.scope;
        let writable = |slot: &Slot| {
            matches!(scope.netlist.nets[slot.net].kind, Kind::Output | Kind::Local | Kind::Argument)
        };
        match scope.names.get(&self.reader.resolve(path)?) {
            Some(Named::Slots(slots)) if slots.iter().all(writable) => Ok(slots.clone()),
            _ => Err(format!("`{path}` is not a signal that this module drives")),
        }
    }

    /// A record is copied field by field, so the two may differ in the fields that they lack.
    fn assign(&mut self, target: &str, value: &Ast) -> Result<(), String> {
        let (fields, source) = (self.reader.fields(target), self.reader.path(value));
        match fields.zip(source).filter(|(own, source)| self.reader.fields(source) == Some(own)) {
            Some((fields, source)) => fields.clone().iter().try_for_each(|field| {
                self.assign(&format!("{target}${field}"), &Ast::Signal(format!("{source}${field}")))
            }),
            None => {
                let slots = self.slots(target)?;
                self.assign_bits(&slots, value).map_err(|problem| format!("`{target}`: {problem}"))
            }
        }
    }

    fn assign_bits(&mut self, slots: &[Slot], value: &Ast) -> Result<(), String> {
        let width = slots.iter().map(|slot| slot.width).sum();
        let value = match value {
            Ast::Slice(word, FIT, offset) => self.reader.part(word, offset, width)?,
            _ => match self.reader.read(value)? {
                Operand::Bits(value) if slots.len() > 1 && value.width < width => {
                    return Err(format!("a record of {width} bits is given {}", value.width));
                }
                value => value.widened(width)?,
            },
        };
        let mut low = 0;
        for &slot in slots {
            self.innermost().insert(slot, Some(value.slice(low, slot.width)));
            low += slot.width;
        }
        Ok(())
    }

    fn innermost(&mut self) -> &mut Assigned {
        self.branches.last_mut().expect("the body is always open")
    }

    fn arms(&mut self, subject: &Expr, arms: &'a [VerilogCase]) -> Result<(), String> {
        let Some((arm, rest)) = arms.split_first() else { return Ok(()) };
        let pattern = match arm.condition.as_str() {
            // Rust has checked that the arms cover everything.
            _ if rest.is_empty() => return self.block(&arm.block),
            "true" => 1,
            "false" => 0,
            text => text.parse().map_err(|_| format!("pattern `{text}` is no decimal number"))?,
        };
        let test = subject.binary(Op::Eq, &Operand::Number(usize::into(pattern)).natural());
        self.branch(&test, &arm.block, |run| run.arms(subject, rest))
    }

    fn branch(
        &mut self,
        test: &Expr,
        then: &'a [Statement],
        otherwise: impl FnOnce(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        if let Some(test) = test.as_constant() {
            return if test.any() { self.block(then) } else { otherwise(self) };
        }
        self.branches.push(Assigned::new());
        self.block(then)?;
        let then = std::mem::take(self.innermost());
        otherwise(self)?;
        let otherwise = self.branches.pop().unwrap_or_default();
        for slot in then.keys().chain(otherwise.keys()).collect::<BTreeSet<_>>() {
            let before = self.branches.iter().rev().find_map(|branch| branch.get(slot));
            let [a, b] = [&then, &otherwise].map(|arm| arm.get(slot).or(before)?.as_ref());
            let merged = a.zip(b).map(|(a, b)| Expr::mux(test, a, b));
            self.innermost().insert(*slot, merged);
        }
        Ok(())
    }
}
