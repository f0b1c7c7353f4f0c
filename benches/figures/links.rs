//! The rate, latency and cost of each kind of link between two boards.

use crate::{number, run};

const KINDS: [(&str, &str); 4] =
    [("sdr", "ulx3s-85f"), ("ddr", "ulx3s-85f"), ("geared", "ulx3s-85f"), ("serdes", "ecpix-5")];

pub fn print() {
    println!("kind     Mbit/s  cycles   LUTs  BRAMs    MHz      flits  deaths");
    for (kind, board) in KINDS {
        let spec = format!("tests/cases/two-boards.toml link.board.kind={kind} --board {board}");
        let soak = run(&format!("board soak {spec} --flits 10000000"));
        let folder = tempfile::tempdir().expect("there is room for a folder");
        let built = run(&format!("synth {spec} -o {}", folder.path().join("out").display()));
        let [bits, cycles, flits, deaths] =
            ["/payload_bits_per_cycle", "/latency_cycles/1", "/flits", "/deaths"]
                .map(|key| number(&soak, key));
        let [luts, brams, mhz, clock] =
            ["by_part/links/luts", "by_part/links/brams", "fmax_mhz", "clock_mhz"]
                .map(|key| number(&built, &format!("/parts/0/{key}")));
        let mbps = bits * clock;
        println!(
            "{kind:6} {mbps:8.1} {cycles:7} {luts:6} {brams:6} {mhz:6.1} {flits:10} {deaths:7}"
        );
    }
}
