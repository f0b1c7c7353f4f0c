//! Runs the self-test on the netlist that synthesis made, in Icarus.

use crate::flow::Flow;
use crate::flow::tools::{IVERILOG, YOSYS};
use crate::self_test::Design;
use askama::Template;
use flitsmith_constraints::{Active, Board, Family};
use flitsmith_gen::{Error, ErrorKind};

#[derive(Template)]
#[template(path = "netlist_tb.v")]
struct Bench<'a> {
    top: &'a str,
    connections: Vec<(&'a str, String)>,
    family: Family,
    lit: u8,
    patience: usize,
}

/// The cells' models come from Yosys's own library, and are merged into the netlist.
pub(super) fn check(
    flow: &mut Flow,
    design: &Design,
    board: &Board,
    patience: usize,
) -> Result<(), Error> {
    let (family, top) = (board.fpga.family, design.top.name.as_str());
    let library = match family {
        Family::Ecp5 => "+/lattice/cells_sim_ecp5.v",
        _ => "-D NO_ICE40_DEFAULT_ASSIGNMENTS +/ice40/cells_sim.v",
    };
    let script = format!(
        "read_json netlist.json\ndelete =A:blackbox =A:whitebox\nsetparam -unset TESTMODE\nread_verilog -defer {library}\n\
         hierarchy -top {top}\nproc\nflatten -wb\nopt_clean\nsetundef -zero -init -params\n\
         write_verilog -noattr netlist.v\n"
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
        &Bench { top, connections: connections.collect(), family, lit, patience }.to_string(),
    )?;
    flow.run(YOSYS.find()?, "-q netlist.ys")?;
    flow.run(IVERILOG.find()?, "-o netlist.vvp netlist_tb.v netlist.v")?;
    let verdict = flow.run("vvp", "netlist.vvp")?;
    let problem = || format!("the self-test fails on the netlist: {}", verdict.trim());
    let fix = "run `flitsmith verify`; if that passes, try another version of Yosys";
    verdict
        .contains("PASS")
        .then_some(())
        .ok_or_else(|| Error::new(ErrorKind::Design, problem(), fix))
}
