//! Turns a Rust-HDL block into Verilog-2005.
//!
//! [`scan`] finds the distinct modules in the block tree. [`scope`] names a module's nets, and
//! [`lower`] runs its body to one expression for each. [`prune`] keeps what the outputs depend on,
//! and [`print`] writes that as `assign`s and registers, so no latch can result.

mod expr;
mod keywords;
mod lower;
mod operand;
mod print;
mod prune;
mod scan;
mod scope;
mod syntax;

pub use keywords::is_verilog_keyword;
use rust_hdl_core::block::Block;
use std::collections::HashMap;

/// A fault in a hardware description, such as an implicit narrowing.
#[derive(Debug, thiserror::Error)]
#[error("in hardware module `{module}`: {problem}")]
pub struct ElaborationError {
    module: String,
    problem: String,
}

/// One Verilog module, which is one file.
#[derive(Clone, Debug)]
pub struct Module {
    /// The module's name.
    pub name: String,
    /// Its ports, in order.
    pub ports: Vec<ModulePort>,
    /// The whole file.
    pub text: String,
}

/// A port of a [`Module`].
#[derive(Clone, Debug)]
pub struct ModulePort {
    /// The port's name.
    pub name: String,
    /// Its width in bits.
    pub width: usize,
    /// Whether the module reads it.
    pub is_input: bool,
}

/// Collects the Verilog modules of one design. Equal modules are written once.
#[derive(Debug)]
pub struct Emitter {
    prefix: String,
    modules: Vec<Module>,
    /// By wanted name, the bodies that asked for it and the modules that they became.
    variants: HashMap<String, Vec<(String, usize)>>,
}

impl Emitter {
    /// Every module's name will start with `prefix` and an underscore.
    pub fn new(prefix: &str) -> Self {
        Self { prefix: prefix.into(), modules: Vec::new(), variants: HashMap::new() }
    }

    /// The modules so far, children before their parents.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// Adds `block` and all below it. Inputs that no output depends on are left out.
    pub(crate) fn emit(&mut self, block: &dyn Block) -> Result<&Module, ElaborationError> {
        let (shapes, top) = scan::scan(block);
        let mut netlists = Vec::new();
        for shape in &shapes {
            let netlist = lower::lower(shape, &shapes, &netlists)
                .map_err(|problem| ElaborationError { module: shape.name.clone(), problem })?;
            netlists.push(netlist);
        }
        let mut pruner = prune::Pruner::new(&netlists);
        let variant = pruner.whole(top);
        let index = self.write(&pruner, variant, &mut HashMap::new());
        Ok(&self.modules[index])
    }

    fn write(
        &mut self,
        pruner: &prune::Pruner,
        variant: usize,
        written: &mut HashMap<usize, usize>,
    ) -> usize {
        if let Some(&index) = written.get(&variant) {
            return index;
        }
        let (netlist, live) = pruner.variant(variant);
        let mut children = Vec::new();
        for child in &live.children {
            children.push(child.map(|child| {
                let index = self.write(pruner, child, written);
                (self.modules[index].name.clone(), pruner.variant(child))
            }));
        }
        let (ports, body) = print::body(netlist, live, &children);
        let variants = self.variants.entry(netlist.name.clone()).or_default();
        let index = match variants.iter().find(|(known, _)| *known == body) {
            Some(&(_, index)) => index,
            None => {
                let name = match variants.len() {
                    0 => format!("{}_{}", self.prefix, netlist.name),
                    n => format!("{}_{}_v{}", self.prefix, netlist.name, n + 1),
                };
                let text = print::file(&name, &netlist.text, &body);
                variants.push((body, self.modules.len()));
                self.modules.push(Module { name, ports, text });
                self.modules.len() - 1
            }
        };
        written.insert(variant, index);
        index
    }
}
