//! Writes inline modules into the module that holds them, and folds the constants that then show.

use super::expr::{Expr, Node};
use super::scope::{Check, Instance, Kind, Net, Netlist};
use flitsmith_formats::is_verilog_keyword;
use std::collections::HashSet;

/// `netlists` has the modules of its instances, which are flat already.
pub(super) fn flatten(netlist: &mut Netlist, netlists: &[Netlist]) {
    let instances = std::mem::take(&mut netlist.instances);
    let declared =
        netlist.nets.iter().filter(|net| net.kind != Kind::Argument).map(|net| &net.name);
    let names = declared.chain(instances.iter().map(|instance| &instance.name)).cloned().collect();
    let mut flat = Flattener { netlist, names, former_ports: HashSet::new() };
    for instance in instances {
        match &netlists[instance.module] {
            child if child.about.is_inline => flat.absorb(&instance, child),
            _ => flat.keep(instance),
        }
    }
    while flat.fold() {}
}

struct Flattener<'a> {
    netlist: &'a mut Netlist,
    names: HashSet<String>,
    /// The nets that were ports of inline modules. One that only renames others is left out.
    former_ports: HashSet<usize>,
}

impl Flattener<'_> {
    fn unused_name(&mut self, mut name: String) -> String {
        while is_verilog_keyword(&name) || !self.names.insert(name.clone()) {
            name += "_inner";
        }
        name
    }

    fn keep(&mut self, instance: Instance) {
        for &(_, net) in &instance.ports {
            if let Kind::Result(index) = &mut self.netlist.nets[net].kind {
                *index = self.netlist.instances.len();
            }
        }
        self.netlist.instances.push(instance);
    }

    fn absorb(&mut self, instance: &Instance, child: &Netlist) {
        let mut places = vec![None; child.nets.len()];
        for &(port, net) in &instance.ports {
            places[port] = Some(net);
            self.former_ports.insert(net);
            if std::mem::replace(&mut self.netlist.nets[net].kind, Kind::Local) == Kind::Argument {
                self.netlist.nets[net].name = self.unused_name(self.netlist.nets[net].name.clone());
            }
        }
        let place = |(known, net): (Option<usize>, &Net)| {
            known.unwrap_or_else(|| {
                let name = format!("{}_{}", instance.name, net.name);
                let name = match net.kind {
                    Kind::Argument => name,
                    Kind::Symbol => self.unused_name(name.to_uppercase()),
                    _ => self.unused_name(name),
                };
                self.netlist.nets.push(Net { name, ..net.clone() });
                self.netlist.nets.len() - 1
            })
        };
        let places: Vec<_> = places.into_iter().zip(&child.nets).map(place).collect();
        let moved = |expr: &Expr| {
            let moved = expr.replaced(&|net, low, width| Some(Expr::net(places[net], low, width)));
            moved.unwrap_or_else(|| expr.clone())
        };
        for (net, &place) in
            child.nets.iter().zip(&places).filter(|(net, _)| net.kind != Kind::Input)
        {
            let own = &mut self.netlist.nets[place];
            own.driver = net.driver.as_ref().map(moved);
            if let Kind::Register { clk, d, reset, .. } = &mut own.kind {
                let arguments = [clk, d].into_iter().chain(reset.iter_mut().map(|(rst, _)| rst));
                arguments.for_each(|net| *net = places[*net]);
            }
        }
        for inner in &child.instances {
            let name = match child.instances.len() {
                1 => instance.name.clone(),
                _ => self.unused_name(format!("{}_{}", instance.name, inner.name)),
            };
            let ports = inner.ports.iter().map(|&(port, net)| (port, places[net])).collect();
            self.keep(Instance { name, module: inner.module, ports });
        }
        self.netlist.checks.extend(child.checks.iter().map(|Check { clk, fails, text }| Check {
            clk: moved(clk),
            fails: moved(fails),
            text: text.clone(),
        }));
    }

    /// Puts the value of each needless net in its readers. Gives whether any had such a reader.
    fn fold(&mut self) -> bool {
        let (Netlist { nets, checks, .. }, mut has_changed) = (&mut *self.netlist, false);
        let folded = |expr: &Expr, nets: &[Net]| {
            expr.replaced(&|net, low, width| {
                let driver = nets[net].driver.as_ref().filter(|_| nets[net].kind == Kind::Local)?;
                let is_needless = matches!(*driver.node, Node::Const(_))
                    || (self.former_ports.contains(&net) && driver.is_wiring());
                is_needless.then(|| driver.slice(low, width))
            })
        };
        for index in 0..nets.len() {
            if let Some(driver) =
                nets[index].driver.as_ref().and_then(|driver| folded(driver, nets))
            {
                (nets[index].driver, has_changed) = (Some(driver), true);
            }
        }
        for expr in checks.iter_mut().flat_map(|check| [&mut check.clk, &mut check.fails]) {
            if let Some(new) = folded(expr, nets) {
                (*expr, has_changed) = (new, true);
            }
        }
        has_changed
    }
}
