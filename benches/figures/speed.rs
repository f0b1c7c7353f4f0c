//! The time and memory of the simulators and of the proof. With `BOOKSIM` set to that program's path,
//! it runs the same networks beside the model.

use crate::{command, number};
use serde_json::Value;
use std::process::Command;
use std::time::Instant;

const MESH: &str =
    "sim topology.kind=mesh topology.dims=[8,8] router.vcs=4 --load 0.3 --cycles 100000";
const DRAGONFLY: &str = "sim examples/large/dragonfly1056.toml --load 0.4 --cycles 5000";
const SLIM_FLY: &str = "topology.kind=slimfly topology.q=19 routing.algorithm=ugal router.vcs=4";
const BOOKSIM: &str = "vc_allocator = separable_input_first; sw_allocator = separable_input_first; routing_delay = 0; \
    packet_size = 4; injection_rate_uses_flits = 1; sim_type = throughput; warmup_periods = 1; max_samples = 2;";

pub struct Cost {
    pub seconds: f64,
    pub megabytes: f64,
    pub printed: String,
}

/// Runs a command under GNU time, with `cache` as its build cache.
pub fn measure(inner: &Command, cache: &std::path::Path) -> Cost {
    let mut command = Command::new("time");
    command
        .args(["-f", "%M"])
        .arg(inner.get_program())
        .args(inner.get_args())
        .current_dir(env!("CARGO_MANIFEST_DIR"));
    let start = Instant::now();
    let output = command.env("FLITSMITH_CACHE", cache).output().expect("GNU time is installed");
    let kilobytes: Option<f64> =
        String::from_utf8_lossy(&output.stderr).lines().last().and_then(|line| line.parse().ok());
    Cost {
        seconds: start.elapsed().as_secs_f64(),
        megabytes: kilobytes.expect("it prints the memory") / 1024.0,
        printed: String::from_utf8_lossy(&output.stdout).into(),
    }
}

/// The middle one of three runs, for a time that is compared with another.
fn median(inner: &Command, cache: &std::path::Path) -> Cost {
    let mut costs = [(); 3].map(|()| measure(inner, cache));
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    let [_, middle, _] = costs;
    middle
}

pub fn print() {
    let work = tempfile::tempdir().expect("there is room for a folder");
    println!(" seconds      MB  router-cycles/s  flitsmith ...");
    let row = |line: &str, routers: f64| {
        let run = if line.contains("--threads") { median } else { measure };
        let cost = run(&command(line), work.path());
        let result: Value = serde_json::from_str(&cost.printed).expect("it prints JSON");
        assert!(result["error"].is_null(), "{line}: {result}");
        let rate = if routers > 0.0 {
            routers * number(&result, "/total_cycles") / cost.seconds
        } else {
            0.0
        };
        println!("{:8.2} {:7.0} {rate:16.0}  {line}", cost.seconds, cost.megabytes);
        rate
    };
    let peers = [
        (
            MESH,
            64.0,
            "topology = mesh; k = 8; n = 2; routing_function = dor; num_vcs = 4; vc_buf_size = 16; injection_rate = 0.3; sample_period = 5000;",
        ),
        (
            DRAGONFLY,
            264.0,
            "topology = dragonflynew; k = 4; n = 1; routing_function = ugal; num_vcs = 3; vc_buf_size = 256; injection_rate = 0.4; sample_period = 1000;",
        ),
    ];
    for (line, routers, keys) in peers {
        let own = row(&format!("{line} --threads 1"), routers);
        let Some(booksim) = std::env::var_os("BOOKSIM") else { continue };
        std::fs::write(work.path().join("config"), format!("{BOOKSIM} {keys}"))
            .expect("there is room");
        let cost = median(Command::new(booksim).arg(work.path().join("config")), work.path());
        let cycles: Option<f64> = cost
            .printed
            .split("Time taken is ")
            .nth(1)
            .and_then(|rest| rest.split(' ').next()?.parse().ok());
        let rate = routers * cycles.expect("BookSim prints its cycles") / cost.seconds;
        println!(
            "{:8.2} {:7.0} {rate:16.0}  BookSim on the same; the model is {:.1} times as fast",
            cost.seconds,
            cost.megabytes,
            own / rate
        );
    }
    row(&format!("{DRAGONFLY} --threads 2"), 264.0);
    for threads in [1, 2] {
        row(&format!("{DRAGONFLY} link.retry=true collective.trees=1 --threads {threads}"), 264.0);
    }
    for (side, cycles) in [(10, 50_000), (32, 5_000)] {
        // The load falls as routes lengthen, so that a router has the same work.
        row(
            &format!(
                "sim topology.kind=torus topology.dims=[{side},{side}] --load {} --cycles {cycles} --threads 1",
                1.6 / f64::from(side)
            ),
            f64::from(side * side),
        );
    }
    row(&format!("check {SLIM_FLY}"), 0.0);
    row(&format!("sim {SLIM_FLY} --warmup 500 --cycles 500"), 722.0);
    row(
        "check topology.kind=dragonfly topology.routers_per_group=32 topology.global_links=16 topology.endpoints_per_router=16",
        0.0,
    );
    row("explore --endpoints 131072 --radix 128 --bisection 0.5", 0.0);
    let rtl = "sim examples/cost/ports5.toml --engine rtl --load 0.3";
    println!("Of each two that follow, the first builds the RTL.");
    row(&format!("{rtl} --warmup 0 --cycles 1"), 0.0);
    row(&format!("{rtl} --cycles 100000 --threads 1"), 16.0);
    row("verify examples/large/dragonfly1056.toml", 264.0);
    row("verify examples/large/dragonfly1056.toml --warmup 0 --cycles 1", 0.0);
}
