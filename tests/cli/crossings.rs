//! Every signal that changes clock, or comes from a pin, goes through a crossing primitive.

use crate::user::User;
use serde_json::Value;
use std::collections::{HashMap, HashSet};

fn bits<'a>(
    cell: &'a Value,
    wanted: impl Fn(&str, &Value) -> bool + 'a,
) -> impl Iterator<Item = u64> + 'a {
    let ports = cell["connections"].as_object().unwrap().iter();
    let ports =
        ports.filter(move |(port, _)| wanted(port, &cell["port_directions"][port.as_str()]));
    ports.flat_map(|(_, bits)| bits.as_array().unwrap()).filter_map(Value::as_u64)
}

/// The registers and RAMs in the folder `out` that take a signal from another clock unprotected.
/// `clock_of` names the clock that an input belongs to, if any.
pub fn unprotected(
    user: &User,
    top: &str,
    clock_of: impl Fn(&str) -> Option<String>,
) -> Vec<String> {
    let sources = user.read("out/files.f").replace('\n', " ");
    let script = format!(
        "read_verilog -lib +/ecp5/cells_bb.v; read_verilog {sources}; hierarchy -top {top}; proc; flatten; opt_clean; write_json flat.json"
    );
    user.tool("out", &format!("yosys -q -p '{script}'"));
    let json: Value = serde_json::from_str(&user.read("out/flat.json")).unwrap();
    let [cells, ports, nets] =
        ["cells", "ports", "netnames"].map(|key| json["modules"][top][key].as_object().unwrap());
    let all = |net: &Value| {
        net["bits"].as_array().unwrap().iter().filter_map(Value::as_u64).collect::<Vec<_>>()
    };
    let clock = |cell: &Value| bits(cell, |port, _| port == "CLK").next();

    // By bit: the clock that it changes on, which is 0 for a pin; or else the logic that drives it.
    let (mut domains, mut drivers, mut memories) = (HashMap::new(), HashMap::new(), HashMap::new());
    for (name, port) in ports.iter().filter(|(_, port)| port["direction"] == "input") {
        let domain = clock_of(name).map_or(0, |clock| all(&nets[&clock])[0]);
        domains.extend(all(port).into_iter().map(|bit| (bit, domain)));
    }
    for cell in cells.values() {
        memories.extend(cell["parameters"]["MEMID"].as_str().zip(clock(cell)));
        for bit in bits(cell, |_, direction| direction == "output") {
            match clock(cell) {
                Some(clock) => drop(domains.insert(bit, clock)),
                None => drop(drivers.insert(bit, cell)),
            }
        }
    }
    let caught: HashSet<_> = nets
        .iter()
        .filter(|(name, _)| name.ends_with("sync_caught"))
        .flat_map(|(_, net)| all(net))
        .collect();
    let (mut clean, mut faults) = (HashSet::new(), Vec::new());
    for (name, cell, own) in
        cells.iter().filter_map(|(name, cell)| Some((name, cell, clock(cell)?)))
    {
        let is_primitive = bits(cell, |port, _| port == "Q").any(|bit| caught.contains(&bit));
        let mut pending: Vec<_> =
            bits(cell, |port, direction| port != "CLK" && direction == "input" && !is_primitive)
                .collect();
        while let Some(bit) = pending.pop() {
            let driver = drivers.get(&bit).filter(|_| clean.insert((bit, own)));
            let memory = driver
                .and_then(|cell| cell["parameters"]["MEMID"].as_str())
                .filter(|id| !id.contains("crossing_ram"));
            if [domains.get(&bit), memory.and_then(|id| memories.get(id))]
                .iter()
                .flatten()
                .any(|&&domain| domain != own)
            {
                faults.push(name.clone());
            }
            pending.extend(
                driver.into_iter().flat_map(|cell| bits(cell, |_, direction| direction == "input")),
            );
        }
    }
    faults
}

#[test]
fn a_boards_pins_are_synchronised_and_a_bypass_is_found() {
    let user = User::new();
    let halves = "'part=[{routers=[0]},{routers=[1]}]'";
    let spec = format!(
        "name=f topology.kind=ring topology.routers=2 router.data_bits=8 router.vcs=1 {halves}"
    );
    user.json(&format!("synth {spec} --board ulx3s-85f --synth-only -o ."));
    std::fs::rename(user.path("part0"), user.path("out")).unwrap();
    assert_eq!(unprotected(&user, "f_part0_board", |_| None), [""; 0]);
    user.edit("out/rtl/f_part0_serial_3.v", "<= sampler_safe[0];", "<= rx[0];");
    assert_eq!(unprotected(&user, "f_part0_board", |_| None).len(), 1);
}
