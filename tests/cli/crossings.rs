//! Every signal that changes clock, or comes from a pin, goes through a crossing primitive.

use crate::user::User;
use serde_json::Value;
use std::collections::{BTreeSet, HashMap, HashSet};

fn bits<'a>(
    cell: &'a Value,
    wanted: impl Fn(&str, &Value) -> bool + 'a,
) -> impl Iterator<Item = u64> + 'a {
    let ports = cell["connections"].as_object().unwrap().iter();
    let ports =
        ports.filter(move |(port, _)| wanted(port, &cell["port_directions"][port.as_str()]));
    ports.flat_map(|(_, bits)| bits.as_array().unwrap()).filter_map(Value::as_u64)
}

/// A path from a register, a RAM or a pin to a register of another clock.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Path {
    clock: String,
    from: String,
    to: String,
}

/// The registers and RAMs in the folder `out` that take a signal from another clock unprotected.
/// `clock_of` names the clock that an input belongs to, if any.
pub fn unprotected(
    user: &User,
    top: &str,
    clock_of: impl Fn(&str) -> Option<String>,
) -> Vec<String> {
    let is_bare =
        |path: &Path| !path.to.ends_with("sync_caught") && !path.from.contains("crossing_ram");
    paths(user, top, clock_of).into_iter().filter(is_bare).map(|path| path.to).collect()
}

fn paths(user: &User, top: &str, clock_of: impl Fn(&str) -> Option<String>) -> BTreeSet<Path> {
    let sources = user.read("out/files.f").replace('\n', " ");
    let script = format!(
        "read_verilog -lib +/ecp5/cells_bb.v; read_verilog {sources}; hierarchy -top {top}; proc; rename -wire t:$dff; flatten; opt_expr t:$dff t:$not t:$logic_not; opt_clean; write_json flat.json"
    );
    user.tool("out", &format!("yosys -q -p '{script}'"));
    let json: Value = serde_json::from_str(&user.read("out/flat.json")).unwrap();
    let [cells, ports, nets] =
        ["cells", "ports", "netnames"].map(|key| json["modules"][top][key].as_object().unwrap());
    let all = |net: &Value| {
        net["bits"].as_array().unwrap().iter().filter_map(Value::as_u64).collect::<Vec<_>>()
    };
    let clock = |cell: &Value| bits(cell, |port, _| port == "CLK").next();

    let register =
        |cell: &str| cell.trim_start_matches('\\').split(['$', '[']).next().unwrap().to_string();

    // By bit: the clock that it changes on, which is 0 for a pin, and its name; or else the logic that
    // drives it.
    let (mut origins, mut drivers, mut memories) = (HashMap::new(), HashMap::new(), HashMap::new());
    let mut clocks = HashMap::new();
    for (name, port) in ports.iter().filter(|(_, port)| port["direction"] == "input") {
        let domain = clock_of(name).map_or(0, |clock| all(&nets[&clock])[0]);
        origins.extend(all(port).into_iter().map(|bit| (bit, (domain, name.clone()))));
        clocks.insert(all(port)[0], name.clone());
    }
    for (name, cell) in cells {
        let memory = cell["parameters"]["MEMID"].as_str();
        memories.extend(memory.zip(clock(cell)).map(|(id, clock)| (id, (clock, register(id)))));
        for bit in bits(cell, |_, direction| direction == "output") {
            match clock(cell) {
                Some(clock) => drop(origins.insert(bit, (clock, register(name)))),
                None => drop(drivers.insert(bit, cell)),
            }
        }
    }
    let mut found = BTreeSet::new();
    for (name, cell, own) in
        cells.iter().filter_map(|(name, cell)| Some((name, cell, clock(cell)?)))
    {
        let mut pending: Vec<_> =
            bits(cell, |port, direction| port != "CLK" && direction == "input").collect();
        let mut seen = HashSet::new();
        while let Some(bit) = pending.pop() {
            let driver = drivers.get(&bit).filter(|_| seen.insert(bit));
            let memory =
                driver.and_then(|cell| memories.get(cell["parameters"]["MEMID"].as_str()?));
            for (domain, from) in
                origins.get(&bit).into_iter().chain(memory).filter(|it| it.0 != own)
            {
                let clock = clocks.get(domain).cloned().unwrap_or_default();
                found.insert(Path { clock, from: from.clone(), to: register(name) });
            }
            pending.extend(
                driver.into_iter().flat_map(|cell| bits(cell, |_, direction| direction == "input")),
            );
        }
    }
    found
}

#[test]
fn the_xdc_and_the_sdc_bound_every_path_between_clocks() {
    let user = User::new();
    user.json("gen tests/cases/one-reset.toml router.ecc=true -o out");
    let clock_of = |port: &str| {
        Some(if port.contains("io_") || port.contains("cam") { "io_clk" } else { "clk" }.into())
    };
    let paths = paths(&user, "cdc", clock_of);
    assert!(paths.len() > 20);
    // Synthesis may keep the top bit of a count in place of that of its Gray code.
    let lines = paths.iter().flat_map(|Path { clock, from, to }| {
        [from, from.trim_end_matches("_gray")].map(|from| format!("{clock} {from} {to}\n"))
    });
    user.write("paths", lines.collect::<String>());
    user.write("check.tcl", include_str!("constraints.tcl"));
    for (format, piece, narrower) in
        [("xdc", "*/shown_*", "*/shown_reg*"), ("sdc", "|written*", "|written_gray*")]
    {
        let (file, check) = (
            format!("out/crossings.{format}"),
            format!("tclsh check.tcl {format} out/crossings.{format} cdc"),
        );
        assert_eq!(user.tool(".", &check), "");
        user.write(&file, user.read(&file).replace(piece, narrower));
        assert!(user.tool(".", &check).contains(" to edges."));
        user.write(&file, "concat a b");
        assert!(user.tool(".", &format!("sh -c '! {check}'")).contains("invalid command name"));
    }
}

#[test]
fn a_boards_pins_are_synchronised_and_a_bypass_is_found() {
    let user = User::new();
    let halves = "'part=[{routers=[0]},{routers=[1]}]'";
    let spec = format!(
        "name=f topology.kind=ring topology.routers=2 router.data_bits=8 router.vcs=1 {halves}"
    );
    user.json(&format!("synth {spec} link.board.kind=sdr --board ulx3s-85f --synth-only -o ."));
    std::fs::rename(user.path("part0"), user.path("out")).unwrap();
    let lanes = |port: &str| port.ends_with("_rx").then(|| port.into());
    assert_eq!(unprotected(&user, "f_part0_board", lanes), [""; 0]);
    user.edit("out/rtl/f_part0_reset_bridge.v", "~request_safe", "~runs");
    assert!(unprotected(&user, "f_part0_board", lanes).len() > 10);
}
