//! Memory-mapped buses: in lockstep, under outside clients, and as a spec describes them.

use crate::streams::passes_for;
use crate::user::{REPOSITORY, User, cases, number};
use serde_json::json;

const MIXED: &str = "examples/buses/mixed.toml";
const CROSSBAR: &str = "examples/buses/crossbar.toml";
/// Short enough for `verify` to stop subordinates and reset clocks.
const IMPATIENT: &str = "endpoint[0].timeout=1024 endpoint[1].timeout=1024 endpoint[2].timeout=1024 \
    endpoint[3].timeout=1024 endpoint[4].timeout=128 endpoint[5].timeout=128 endpoint[6].timeout=128 \
    endpoint[7].timeout=128";
const PAIR: &str = "topology = { kind = 'crossbar', ports = 2 }\nendpoint = [\n\
    { name = 'cpu', protocol = 'axi4', role = 'manager' },\n\
    { name = 'ram', protocol = 'axi4', role = 'subordinate', base = 0x1000, size = 0x3000 },\n]\n";

fn is_verified(arguments: &str) {
    let user = User::new();
    user.write("pair", PAIR);
    let result = user.json(&format!("verify {arguments} --lint --warmup 0 --cycles 100"));
    assert!(number(&result, "/bus_answers") > 300.0, "{result}");
}

cases! { is_verified:
    every_protocol_width_and_clock_with_faults => &format!("{MIXED} {IMPATIENT}"),
    beside_streams_with_pinned_numbers => "tests/cases/pinned.toml router.user_bits=2",
    the_widest_data_and_addresses => "pair endpoint[0].data_bits=1024 endpoint[1].data_bits=32 \
        endpoint[0].address_bits=64 endpoint[1].address_bits=14 endpoint[1].base=0x7000_0000_0000_0000",
}

#[test]
fn verify_sees_an_edit_to_an_interface() {
    let user = User::new();
    user.write("pair", PAIR);
    user.json("gen pair router.data_bits=32 endpoint[1].timeout=64 -o out");
    user.edit("out/rtl/fabric_responder.v", "FAILURE_SLVERR = 2'd2", "FAILURE_SLVERR = 2'd0");
    let result = user.exits(1, "verify --rtl out --warmup 0 --cycles 100");
    assert!(result["error"].as_str().unwrap().contains("the bus of `ram`"), "{result}");
}

/// The bench, a variable for it, and the arguments of `gen`.
fn passes((bench, variables, arguments): (&str, &[(&'static str, &str)], &str)) {
    let user = variables.iter().fold(User::new(), |user, (name, value)| user.with(name, *value));
    passes_for(user, bench, arguments);
}

const SHORT_WAITS: &str = "endpoint[0].timeout=1024 endpoint[1].timeout=1024 \
    endpoint[2].timeout=1024 endpoint[3].timeout=1024";

cases! { passes:
    random_transactions_over_bit_errors => ("buses", &[("BER", "2e-4")], &format!("{MIXED} {SHORT_WAITS} router.end_to_end_crc=true")),
    random_transactions_over_retry_and_a_cut => ("buses", &[("BER", "3e-4"), ("CUT", "300")], &format!("{MIXED} {SHORT_WAITS} management.writable_tables=true")),
    one_router_is_quick_and_never_blocks => ("bus_timing", &[], &format!("{CROSSBAR} endpoint[2].timeout=1024")),
    so_is_a_memory_three_links_away => ("bus_timing", &[("HOPS", "3")], &format!("{CROSSBAR} endpoint[2].timeout=1024 \
        topology.kind=mesh topology.dims=[4] topology.endpoints_per_router=0 \
        endpoint[0].router=0 endpoint[1].router=0 endpoint[2].router=3 endpoint[3].router=1")),
    a_stopped_clock_and_narrow_reads => ("bus_stops", &[], &format!("{MIXED} {IMPATIENT}")),
    the_registers_are_in_the_map => ("bus_registers", &[], "tests/cases/registers.toml"),
}

/// Changes to a pair of endpoints, and words of the error.
fn is_refused((changes, words): (&str, &str)) {
    let user = User::new();
    user.write("pair", PAIR);
    let result = user.exits(2, &format!("check pair {changes}"));
    assert!(format!("{} {}", result["error"], result["fix"]).contains(words), "{result}");
}

const THIRD: &str = "topology.ports=3 endpoint[2].name=rom endpoint[2].protocol=wishbone \
    endpoint[2].role=subordinate endpoint[2].size=0x100";

cases! { is_refused:
    an_overlap => (&format!("{THIRD} endpoint[2].base=0x3ff0"), "`rom` (0x3ff0 to 0x40ef) overlaps `ram`"),
    a_subordinate_that_nobody_reaches => (&format!("{THIRD} endpoint[2].base=0 endpoint[0].reaches=ram"), "no manager reaches"),
    a_missing_base => (THIRD, "needs a `base`"),
    a_window_inside_a_beat => ("endpoint[1].size=4", "no multiple of 8 bytes"),
    too_few_address_bits => ("endpoint[0].address_bits=13", "`address_bits = 14`"),
    a_misspelt_destination => ("endpoint[0].reaches=rma", "ram"),
    a_manager_with_a_base => ("endpoint[0].base=0", "needs `role"),
    a_width_that_no_bus_has => ("endpoint[0].data_bits=48", "cannot have 48 bits"),
    flits_that_are_too_narrow => ("router.data_bits=16", "cannot carry a bus"),
    vcs_that_the_classes_cannot_share => ("topology.kind=mesh topology.dims=[2] router.vcs=3", "a multiple of 2"),
    an_address_of_64_bits => ("endpoint[1].base=0x4000_0000_0000_0000 endpoint[1].size=0x7000_0000_0000_0000", "below 2^63"),
    a_number_that_is_taken => ("endpoint[0].number=1 endpoint[1].number=1", "is taken"),
}

#[test]
fn the_map_is_in_the_headers_and_in_litex() {
    let user = User::new().with("PYTHONDONTWRITEBYTECODE", "1");
    let map = &user.json(&format!("check {MIXED}"))["address_map"];
    assert_eq!((&map[0]["name"], &map[0]["base"]), (&json!("sram"), &json!(0x1000_0000)));
    user.json(&format!("gen {MIXED} -o out"));
    user.write("out/use.c", "#include \"mixed_addresses.h\"\nstatic_assert(MIXED_BASE_DRAM + MIXED_SIZE_DRAM == 0x90000000u);\n");
    user.tool("out", "c++ -fsyntax-only -x c++ use.c");
    assert!(user.read("out/mixed_addresses.vh").contains("`define MIXED_SIZE_FLASH 32'h18000"));
    let verilog = user.tool("out", &format!("python3 '{REPOSITORY}/tests/cases/litex_buses.py'"));
    for port in ["s_axi_dma_awlock", "s_axil_debug_rdata", "m_wb_flash_adr", "s_wb_mcu_stall"] {
        assert!(verilog.contains(&format!(".{port}")), "{port}");
    }
}

#[test]
fn only_the_turns_that_are_used_are_built() {
    let user = User::new();
    user.json(&format!("gen {CROSSBAR} endpoint[1].reaches=ram1 -o out"));
    let core = user.read("out/rtl/crossbar_core.v");
    for (input, turns) in ["c", "8", "1", "3"].into_iter().enumerate() {
        assert!(core.contains(&format!(".turns_{input}(4'h{turns})")), "{core}");
    }
    user.write("trace.csv", "cycle,src,dest,flits\n0,1,2,1\n");
    let run = format!("sim {CROSSBAR} endpoint[1].reaches=ram1 --trace trace.csv");
    assert!(user.complaint(2, &run).contains("endpoint 1 cannot send to endpoint 2"));
}

#[test]
fn a_pinned_number_stays_when_an_endpoint_is_added() {
    let user = User::new();
    let pinned = "topology.kind=mesh topology.dims=[2] endpoint[0].name=a endpoint[0].router=1 endpoint[0].number=1";
    let more = "endpoint[1].router=0 endpoint[2].router=0";
    user.json(&format!("gen {pinned} {more} name=f -o out"));
    assert!(user.read("out/f_addresses.h").contains("F_ADDR_A 1u"));
    let manifest: serde_json::Value =
        serde_json::from_str(&user.read("out/manifest.json")).unwrap();
    let ids = manifest["endpoints"].as_array().unwrap().iter().map(|it| it["id"].as_u64().unwrap());
    assert_eq!(Vec::from_iter(ids), [0, 2, 1]);
}

#[test]
#[ignore = "takes up to a minute"]
fn the_risc_v_cores_get_the_right_sum_on_two_boards() {
    // Make cannot have blanks in a path.
    let (user, build) = (User::new(), tempfile::tempdir().unwrap());
    let (program, build) = (env!("CARGO_BIN_EXE_flitsmith"), build.path().display());
    let make =
        format!("make -C '{REPOSITORY}/examples/riscv' FLITSMITH='{program}' BUILD='{build}'");
    let printed = user.tool(".", &format!("{make} two-boards"));
    assert!(printed.contains("add up to 89440, which is right."), "{printed}");
}
