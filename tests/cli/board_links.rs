//! Links between boards: their packets in lockstep, their PHYs on the bench, and their pins.

use crate::user::{User, cases, number};

const PAIR: &str = "tests/cases/two-boards.toml";

/// More keys; the least Mbit/s of payload at 50 MHz; and the raw bits that the lanes move in a cycle.
fn is_fast_and_loses_nothing((keys, least_mbps, raw_bits): (&str, f64, f64)) {
    let user = User::new();
    let verdict = user.json(&format!(
        "verify {PAIR} {keys} --ber 2e-3 --packet-flits 1,3,40 --load 0.1 --warmup 0 --cycles 4000"
    ));
    assert!(verdict["mismatches"] == 0 && number(&verdict, "/retries") > 10.0);
    let bench = &verdict["board_link"];
    let bits = number(bench, "/payload_bits_per_cycle");
    assert!(50.0 * bits >= least_mbps && bits >= 0.7 * raw_bits, "{bench}");
    assert!(number(bench, "/deaths") >= 4.0 && number(bench, "/flits") > 5_000.0, "{bench}");
    assert_eq!(bench["failed_lanes"] == 0, keys.contains("evn"));

    let checked = user.json(&format!("check {PAIR} {keys}"))["board_links"][0].take();
    let long = "--traffic shift:1 --load 1 --packet-flits 256 --warmup 100000 --cycles 100000";
    let modelled = 32.0 * user.figure(&format!("sim {PAIR} {keys} {long}"), "/accepted");
    for other in [number(&checked, "/payload_bits_per_cycle"), modelled] {
        assert!((other / bits - 1.0).abs() < 0.04, "{other}, {bench}");
    }
    let slowest = number(bench, "/latency_cycles/1");
    assert!((number(&checked, "/latency_cycles") - slowest).abs() <= 2.0, "{checked}, {bench}");
}

cases! { is_fast_and_loses_nothing:
    sdr => ("board.name=icebreaker", 113.0, 3.0),
    ddr => ("", 225.0, 6.0),
    geared => ("link.board.kind=geared", 450.0, 12.0),
    serdes => ("board.name=ecp5-evn", 1_400.0, 40.0),
}

#[test]
fn a_first_beat_crosses_two_boards_in_50_cycles() {
    let user = User::new();
    let trace: String = (1..200).map(|index| format!("{},0,1,1\n", 1009 * index)).collect();
    user.write("trace.csv", format!("cycle,source,dest,flits\n{trace}"));
    assert!(
        user.figure(
            &format!("sim {PAIR} --trace trace.csv --warmup 0 --cycles 210000"),
            "/latency/max"
        ) <= 50.0
    );
}

/// A packet that ended inside a frame would hold the far router's output against its own endpoint.
#[test]
fn short_frames_fill_the_link_and_starve_no_source() {
    let result = User::new().json(&format!("sim {PAIR} --load 1 --warmup 10000 --cycles 50000"));
    assert!(number(&result, "/accepted_min_source") > 0.25, "{result}");
}

/// Wide symbols wait longer for a sender's own clock, and FEC lets the short packets pass a failed lane.
#[test]
fn wide_symbols_with_fec_pass_too() {
    let keys = "link.board.kind=geared link.board.lanes=5 link.fec=true router.data_bits=72";
    let run = "--ber 2e-3 --drop-rate 0.01 --load 0.1 --warmup 0 --cycles 2000";
    assert_eq!(User::new().json(&format!("verify {PAIR} {keys} {run}"))["mismatches"], 0);
}

#[test]
#[ignore = "takes five minutes"]
fn ten_million_flits_cross_each_kind() {
    for kind in ["sdr", "ddr", "geared", "serdes"] {
        let line = format!("board soak {PAIR} link.board.kind={kind} --flits 10000000");
        assert!(User::new().figure(&line, "/flits") >= 1e7);
    }
}

/// More keys, a row of `cabling.csv`, and a piece of the pin constraints.
fn is_cabled((keys, row, constraint): (&str, &str, &str)) {
    let user = User::new();
    user.json(&format!("gen {PAIR} {keys} --part left -o out"));
    assert!(user.read("out/cabling.csv").contains(&format!("\n{row}\n")));
    assert!(user.read("out/pins.lpf").contains(constraint));
    assert_eq!(user.path("out/links.sdc").exists(), !keys.contains("ecpix"));
    assert!(!user.tool("out", "verilator --lint-only -Wall -f files.f").contains("%Warning"));
}

cases! { is_cabled:
    on_pairs => ("", "left,A8,right,H17,r0_p1_tx[0]-", "\"r0_p1_rx[1]\" IO_TYPE=LVCMOS33D"),
    on_single_wires => ("link.board.pairs=false", "left,B11,right,A9,r0_p1_tx[0]", "\"r0_p1_rx[0]\" 50.000 MHZ"),
    with_a_clock_pin_for_gearing => ("link.board.kind=geared", "left,H18,right,G3,r0_p1_tx[0]+", "\"r0_p1_rx[0]\" 100.000 MHZ"),
    on_a_serdes => ("board.name=ecpix-5", "left,AD16,right,AF15,r0_p1_tx[0]+", "\"osc\" 100 MHZ"),
}

#[test]
fn parts_that_are_built_one_by_one_agree_on_their_links() {
    let user = User::new();
    let halves = "examples/ring.toml topology.routers=2 'part=[{routers=[0]},{routers=[1]}]'";
    for (part, board) in [("part0", "ecp5-evn"), ("part1", "icebreaker")] {
        user.json(&format!("gen {halves} --part {part} --board {board} -o {part}"));
        assert!(user.path(&format!("{part}/rtl/ring4_{part}_sdr_phy.v")).exists());
        assert!(!user.read(&format!("{part}/cabling.csv")).contains('+'));
    }
    user.complaint(2, &format!("board soak {halves} --board ulx3s"));
    let slow = user.json(&format!("check {PAIR} board.name=ecp5-evn board.clock_mhz=25"));
    assert_eq!(slow["board_links"][0]["kind"], "ddr");
}

#[test]
fn a_boards_file_offers_only_what_its_fpga_has() {
    let user = User::new();
    let text = include_str!("../../constraints/boards/ecp5-evn.toml");
    for (old, new, complaint) in [
        ("um5g-85k", "85k", "has no SERDES"),
        ("um5g-85k", "um-25k", "from 0 to 1"),
        ("[fpga]", "pair_standard = \"LVCMOS33\"\n[fpga]", "no differential standard"),
    ] {
        user.write("mine.toml", text.replace(old, new));
        let said = user.complaint(2, &format!("gen {PAIR} --part left --board mine.toml -o out"));
        assert!(said.contains(complaint) && said.contains("mine.toml:"), "{said}");
    }
}

#[test]
fn a_tang_megas_links_are_for_its_vendors_tools() {
    let (user, spec) = (User::new(), format!("{PAIR} board.name=tang-mega-138k"));
    assert!(user.complaint(2, &format!("synth {spec} -o out")).contains("one clock buffer"));
    user.json(&format!("gen {spec} --part left -o out"));
    assert!(user.read("out/pins.cst").contains("\"r0_p1_rx[0]\" Y22;"));
}

/// More keys, and a piece of the complaint.
fn is_refused((keys, complaint): (&str, &str)) {
    let user = User::new();
    let said = user.complaint(2, &format!("gen {PAIR} {keys} --part left -o out"));
    assert!(said.contains(complaint), "{said}");
    let checked = user.run(&format!("check {PAIR} {keys}"));
    assert!(String::from_utf8_lossy(&checked.stderr).contains(complaint));
}

cases! { is_refused:
    ddr_on_an_ice40 => ("board.name=icebreaker link.board.kind=ddr", "link.board.kind = \"sdr\""),
    a_board_without_a_serdes => ("link.board.kind=serdes", "SERDES lanes for 0"),
    two_lanes_of_a_serdes => ("link.board.kind=serdes link.board.lanes=2", "one lane"),
    a_serdes_too_slow => ("board.name=ecp5-evn link.board.kind=serdes board.clock_mhz=25", "40 to 80"),
    more_lanes_than_gearing_cells => ("link.board.kind=geared link.board.lanes=4", "link.board.lanes = 3"),
}
