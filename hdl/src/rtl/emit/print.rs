//! Lays a module out as a Verilog file.

use super::expr::Expr;
use super::module::ModulePort;
use super::prune::Live;
use super::scope::{Check, Kind, Net, Netlist};
use super::syntax::{Syntax, range};
use std::ops::Range;

const LINE_WIDTH: usize = 100;
/// The Verilog macro under which a simulator checks the modules' assertions.
pub const ASSERTIONS: &str = "FLITSMITH_ASSERTIONS";

/// The name of an instance's module, and the part of that module which is written.
pub(super) type Child<'a> = Option<(String, (&'a Netlist, &'a Live))>;

/// A module's ports, and its text from the port list on.
pub(super) fn body(
    netlist: &Netlist,
    live: &Live,
    children: &[Child],
) -> (Vec<ModulePort>, String) {
    let nets = &netlist.nets;
    let mut syntax = Syntax::new(nets, &live.nets);
    let cut = |expr: &Expr, net: usize| expr.slice(live.nets[net].start, live.nets[net].len());
    let mut driver = |net: usize| nets[net].driver.as_ref().map(|all| syntax.text(&cut(all, net)));
    let (mut ports, mut list, mut declarations) = (Vec::new(), Vec::new(), Vec::new());
    let mut symbols = Vec::new();
    let (mut assigns, mut registers, mut instances) = (Vec::new(), Vec::new(), Vec::new());
    for (index, net) in nets.iter().enumerate().filter(|(index, _)| !live.nets[*index].is_empty()) {
        let (name, range) = (&net.name, range(&live.nets[index]));
        match &net.kind {
            Kind::Argument => continue,
            _ if live.is_port[index] => {
                let is_input = net.kind == Kind::Input;
                let direction = if is_input { "input " } else { "output" };
                list.push(format!("    {direction} wire {range}{name}"));
                ports.push(ModulePort {
                    width: live.nets[index].len(),
                    is_input,
                    ..described(netlist, net)
                });
            }
            Kind::Symbol => {
                let (bits, value) = (&live.nets[index], driver(index).unwrap_or_default());
                symbols.push(format!(
                    "localparam [{}:{}] {name} = {value};",
                    bits.end - 1,
                    bits.start
                ));
                continue;
            }
            Kind::Register { clk, d, reset, starts_at_zero } => {
                registers.extend(starts_at_zero.then(|| format!("initial {name} = 0;")));
                declarations.push(format!("reg  {range}{name};"));
                let mut text = |net| driver(net).unwrap_or_default();
                let (edge, next) = (format!("always @(posedge {})", text(*clk)), text(*d));
                match reset {
                    None => registers.push(format!("{edge} {name} <= {next};")),
                    Some((rst, value)) => {
                        let value = Syntax::new(&[], &[]).text(&cut(&Expr::constant(value), index));
                        let clear = format!("    if ({}) {name} <= {value};", text(*rst));
                        registers.extend([edge, clear, format!("    else {name} <= {next};")]);
                    }
                }
            }
            _ if netlist.about.kept.contains(&net.path.0) => {
                declarations.push(format!("(* keep *) wire {range}{name};"))
            }
            _ => declarations.push(format!("wire {range}{name};")),
        }
        assigns.extend(driver(index).map(|value| format!("assign {name} = {value};")));
    }
    for (instance, child) in netlist.instances.iter().zip(children) {
        let Some((module, (inner, kept))) = child else { continue };
        let mut lines = vec![format!("{module} {} (", instance.name)];
        for &(port, net) in instance.ports.iter().filter(|(port, _)| kept.is_port[*port]) {
            let value = driver(net).unwrap_or_else(|| nets[net].name.clone());
            lines.push(format!("    .{}({value}),", inner.nets[port].name));
        }
        lines.last_mut().map(String::pop);
        lines.push(");".into());
        instances.push(lines);
    }
    let gap = |(net, bits): &(usize, Range<usize>)| {
        format!("{}[{}:{}]", nets[*net].name, bits.end - 1, bits.start)
    };
    let gaps: Vec<_> = live.gaps(netlist).iter().map(gap).collect();
    // Lint tools know this name.
    assigns.extend(
        (!gaps.is_empty()).then(|| format!("wire unused = &{{1'b0, {}}};", gaps.join(", "))),
    );
    let literal = netlist.literal.iter().flat_map(|text| text.lines().map(String::from)).collect();
    let checks = assertions(netlist, live);
    let sections = [symbols, declarations, syntax.helpers, assigns, registers, literal];
    let sections =
        sections.into_iter().chain(instances).chain([checks]).filter(|lines| !lines.is_empty());
    let sections: Vec<String> = sections
        .map(|lines| lines.iter().map(|line| wrap(line, "    ", "        ")).collect())
        .collect();
    let text = format!("(\n{});\n{}endmodule\n", port_list(&list, &ports), sections.join("\n"));
    (ports, text)
}

/// A port with its name, its comments and its place in the module's declaration.
fn described(netlist: &Netlist, net: &Net) -> ModulePort {
    let mut path: Vec<(String, usize)> = Vec::new();
    for step in net.path.0.split('$') {
        match (step.parse(), path.last_mut()) {
            (Ok(index), Some(array)) => array.1 = index,
            _ => path.push((step.into(), 0)),
        }
    }
    let signal = path.len();
    path.extend(net.path.1.split_terminator('$').map(|field| (field.into(), 0)));
    let comment = |depth: usize| {
        let names: Vec<_> = path[..depth].iter().map(|(name, _)| name.as_str()).collect();
        netlist.about.comments.get(&names.join("$")).cloned()
    };
    let outer: Vec<_> = (1..=signal.min(path.len() - 1)).filter_map(comment).collect();
    let (heading, comment) = (outer.join(" "), comment(path.len()).unwrap_or_default());
    ModulePort { name: net.name.clone(), heading, comment, path, ..ModulePort::default() }
}

/// The declarations of the ports with their comments. A heading stands once above the ports that share it.
pub fn port_list(declarations: &[String], ports: &[ModulePort]) -> String {
    let (mut text, mut heading) = (String::new(), "");
    let column =
        declarations.iter().filter_map(|it| it.lines().last()).map(str::len).max().unwrap_or(0);
    for (index, (declaration, port)) in declarations.iter().zip(ports).enumerate() {
        if port.heading != heading && index > 0 {
            text.push('\n');
        }
        if port.heading != heading && !port.heading.is_empty() {
            text += &wrap(&port.heading, "    // ", "    // ");
        }
        heading = &port.heading;
        let comma = if index + 1 < ports.len() { ',' } else { ' ' };
        let padding = column - declaration.lines().last().map_or(0, str::len);
        text += &format!("{declaration}{comma}{:padding$}  // {}\n", "", port.comment);
    }
    text
}

/// The assertions that can fail and whose signals are built.
fn assertions(netlist: &Netlist, live: &Live) -> Vec<String> {
    let mut syntax = Syntax::new(&netlist.nets, &live.nets);
    syntax.helper_prefix = "checked_";
    let is_built =
        |check: &&Check| live.has(&check.clk) && live.has(&check.fails) && !check.fails.is_zero();
    let statement = |Check { clk, fails, text }: &Check| {
        [
            format!("always @(posedge {})", syntax.text(clk)),
            format!("    if ({}) begin", syntax.text(fails)),
            format!("        $display(\"%m: this does not hold: {text}\");"),
            "        $stop;".into(),
            "    end".into(),
        ]
    };
    let statements: Vec<_> = netlist.checks.iter().filter(is_built).flat_map(statement).collect();
    match statements.is_empty() {
        true => statements,
        false => [
            vec![format!("`ifdef {ASSERTIONS}")],
            syntax.helpers,
            statements,
            vec!["`endif".into()],
        ]
        .concat(),
    }
}

/// A whole file: the header comment, and `body` under its module name.
pub(super) fn file(name: &str, header: &[String], body: &str) -> String {
    let about: String =
        header.iter().map(|paragraph| wrap(paragraph, "// ", "// ") + "//\n").collect();
    format!(
        "{about}// Generated by Flitsmith.\n\n`timescale 1ns / 1ps\n`default_nettype none\n\n\
         module {name} {body}\n`default_nettype wire\n"
    )
}

/// Breaks `line` at spaces, starting the first piece with `first` and the others with `rest`. One with
/// a string stays whole.
fn wrap(line: &str, first: &str, rest: &str) -> String {
    if line.contains("$display") {
        return format!("{first}{line}\n");
    }
    let (mut text, mut start) = (String::from(first), 0);
    for (n, word) in line.split(' ').enumerate() {
        if n > 0 && text.len() - start + word.len() >= LINE_WIDTH {
            text.push('\n');
            start = text.len();
            text.push_str(rest);
        } else if n > 0 {
            text.push(' ');
        }
        text.push_str(word);
    }
    text + "\n"
}
