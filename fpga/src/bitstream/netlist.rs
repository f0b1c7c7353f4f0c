//! Runs the self-test on the netlist that synthesis made, in Icarus.

use crate::board_top::Design;
use crate::flow::Flow;
use crate::flow::tools::{IVERILOG, YOSYS};
use askama::Template;
use flitsmith_base::{Error, ErrorKind};
use flitsmith_constraints::{Active, Board, Family};

#[derive(Template)]
#[template(path = "netlist_tb.v")]
struct Bench<'a> {
    top: &'a str,
    connections: Vec<(&'a str, String)>,
    pll: &'a str,
    lit: u8,
    patience: usize,
}

/// The cells' models come from Yosys's own library.
pub(super) fn check(
    flow: &mut Flow,
    design: &Design,
    board: &Board,
    patience: usize,
) -> Result<(), Error> {
    let (family, top, pll) = (board.fpga.family, design.top.name.as_str(), design.pll.as_str());
    let (folder, models): (_, &[_]) = match family {
        Family::Ecp5 => ("ecp5", &["cells_sim.v", "common_sim.vh", "ccu2c_sim.vh"]),
        _ => ("ice40", &["cells_sim.v"]),
    };
    let copies: String =
        models.iter().map(|file| format!("write_file {file} +/{folder}/{file}\n")).collect();
    let script = format!(
        "read_json netlist.json\ndelete {pll}\nsetundef -zero -params\nsplitnets\nwrite_verilog -noattr netlist.v\n{copies}"
    );
    let rests_high = board.button.as_ref().is_some_and(|button| button.active == Active::Low);
    let inputs = design.top.ports.iter().filter(|port| port.is_input && port.name != "osc");
    let connections = inputs.map(|port| {
        let is_high = port.name == "uart_rx" || (port.name == "button" && rests_high);
        (port.name.as_str(), format!("{}'d{}", port.width, u8::from(is_high)))
    });
    let lit = u8::from(board.leds.active == Active::High);
    flow.write("netlist.ys", &script)?;
    flow.write(
        "netlist_tb.v",
        &Bench { top, connections: connections.collect(), pll, lit, patience }.to_string(),
    )?;
    flow.run(YOSYS.find()?, "-q netlist.ys")?;
    if family == Family::Ecp5 {
        // Icarus 11 cannot read a message that is given at elaboration.
        flow.run("sed", "-i.old /error..unsupported/d common_sim.vh")?;
    }
    flow.run(IVERILOG.find()?, "-g2012 -DNO_INCLUDES -DNO_ICE40_DEFAULT_ASSIGNMENTS -s netlist_tb -o netlist.vvp netlist.v cells_sim.v netlist_tb.v")?;
    let verdict = flow.run("vvp", "netlist.vvp")?;
    let problem = || format!("the self-test fails on the netlist: {}", verdict.trim());
    let fix = "run `flitsmith verify`; if that passes, try another version of Yosys";
    verdict
        .contains("PASS")
        .then_some(())
        .ok_or_else(|| Error::new(ErrorKind::Design, problem(), fix))
}
