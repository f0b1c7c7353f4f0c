//! Turns a Rust-HDL block into Verilog-2005.
//!
//! [`scan`] finds the distinct modules in the block tree. [`scope`] names a module's nets, and
//! [`lower`] runs its body to one expression for each. [`flatten`] absorbs its inline modules.
//! [`prune`] keeps what the outputs depend on, and [`print`] writes that as `assign`s and registers,
//! so no latch can result.

mod expr;
mod flatten;
mod lower;
mod module;
mod naming;
mod operand;
mod print;
mod prune;
mod scan;
mod scope;
mod syntax;

pub use module::{Module, ModulePort};
pub use print::{ASSERTIONS, port_list};

use flitsmith_base::{Error, ErrorKind};
use naming::Features;
use rust_hdl_core::block::Block;
use std::collections::HashMap;

/// Collects the Verilog modules of one design. Equal modules are written once.
#[derive(Debug)]
pub struct Emitter {
    prefix: String,
    modules: Vec<Module>,
    /// By the name that they asked for.
    written: HashMap<String, Vec<Written>>,
}

#[derive(Debug)]
struct Written {
    /// Its header and its body.
    text: (Vec<String>, String),
    qualifiers: Vec<String>,
    /// Its place in `modules`.
    index: usize,
}

impl Emitter {
    /// Every module's name will start with `prefix` and an underscore.
    pub fn new(prefix: &str) -> Self {
        Self { prefix: prefix.into(), modules: Vec::new(), written: HashMap::new() }
    }

    /// The modules so far, children before their parents.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// Adds `block` and all below it, for an instance called `instance`. Inputs that no output depends
    /// on are left out.
    pub(crate) fn emit(&mut self, block: &dyn Block, instance: &str) -> Result<&Module, Error> {
        let (shapes, top) = scan::scan(block);
        let mut netlists = Vec::new();
        for shape in &shapes {
            let mut netlist = lower::lower(shape, &shapes, &netlists).map_err(|problem| {
                let problem = format!("in hardware module `{}`: {problem}", shape.about.name);
                let fix = "this is a fault in Flitsmith; please report it with the spec";
                Error::new(ErrorKind::Design, problem, fix)
            })?;
            flatten::flatten(&mut netlist, &netlists);
            netlists.push(netlist);
        }
        let mut pruner = prune::Pruner::new(&netlists);
        let variant = pruner.whole(top);
        let index = self.write(&pruner, variant, &[instance.into()], &mut HashMap::new());
        Ok(&self.modules[index])
    }

    fn write(
        &mut self,
        pruner: &prune::Pruner,
        variant: usize,
        place: &[String],
        done: &mut HashMap<usize, usize>,
    ) -> usize {
        if let Some(&index) = done.get(&variant) {
            return index;
        }
        let (netlist, live) = pruner.variant(variant);
        let mut children = Vec::new();
        for (child, instance) in live.children.iter().zip(&netlist.instances) {
            children.push(child.map(|child| {
                let place = [place, std::slice::from_ref(&instance.name)].concat();
                let index = self.write(pruner, child, &place, done);
                (self.modules[index].name.clone(), pruner.variant(child))
            }));
        }
        let ((ports, body), about) = (print::body(netlist, live, &children), &netlist.about);
        let text = (about.header.clone(), body);
        let namesakes = self.written.entry(about.name.clone()).or_default();
        let index =
            namesakes.iter().find(|it| it.text == text).map_or(self.modules.len(), |it| it.index);
        if index == self.modules.len() {
            let plain = format!("{}_{}", self.prefix, about.name);
            let endings = namesakes.first().map(|first| {
                let first = Features {
                    qualifiers: &first.qualifiers,
                    ports: &self.modules[first.index].ports,
                };
                naming::endings(
                    &Features { qualifiers: &about.qualifiers, ports: &ports },
                    &first,
                    place,
                )
            });
            let mut names = endings.into_iter().flatten().map(|ending| format!("{plain}_{ending}"));
            let name =
                names.find(|name| self.modules.iter().all(|it| it.name != *name)).unwrap_or(plain);
            self.modules.push(Module { text: print::file(&name, &text.0, &text.1), name, ports });
            namesakes.push(Written { text, qualifiers: about.qualifiers.clone(), index });
        }
        done.insert(variant, index);
        index
    }
}
