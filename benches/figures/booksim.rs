//! Mean hops and offered load beside BookSim's. `BOOKSIM` is the path of that program in its own
//! source tree. With `ONLY=A,B`, it runs the configurations that have one of those words in their names.

use crate::{command, number};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;

const NETWORKS: [&str; 8] = [
    "topology = mesh; k = 8; n = 2; routing_function = xy_yx;",
    "topology = torus; k = 4; n = 3; routing_function = dim_order;",
    "topology = cmesh; k = 4; n = 2; c = 4; x = 4; y = 4; xr = 2; yr = 2; routing_function = dor_no_express;",
    "topology = flatfly; k = 4; n = 2; c = 4; x = 4; y = 4; xr = 2; yr = 2; routing_function = ran_min;",
    "topology = fattree; k = 4; n = 3; routing_function = nca;",
    "topology = dragonflynew; k = 2; n = 1; routing_function = min; vc_buf_size = 256;",
    "topology = fly; k = 16; n = 1; routing_function = dest_tag;",
    "topology = anynet; k = 4; n = 2; routing_function = min; network_file = ring.net;",
];
const TRAFFIC: [&str; 15] = [
    "traffic = uniform;",
    "traffic = bitcomp;",
    "traffic = bitrev;",
    "traffic = transpose;",
    "traffic = shuffle;",
    "traffic = tornado;",
    "traffic = neighbor;",
    "traffic = diagonal;",
    "traffic = asymmetric;",
    "traffic = randperm; perm_seed = 5;",
    "traffic = hotspot({{1,6,11},{1,2,3}}); injection_rate = 0.02;",
    "traffic = bad_dragon;",
    "use_read_write = 1; read_reply_size = 3; write_request_size = 2; write_fraction = 0.25; injection_rate = 0.04;",
    "injection_process = on_off; burst_alpha = 0.2; burst_beta = 0.4;",
    "classes = 2; traffic = {neighbor,uniform}; packet_size = {1,{1,3}}; injection_rate = {0.06,0.04};",
];
const VCS: &str = "num_vcs = 4; read_request_end_vc = 1; write_request_begin_vc = 0; write_request_end_vc = 1; \
    read_reply_begin_vc = 2; read_reply_end_vc = 3; write_reply_begin_vc = 2; write_reply_end_vc = 3;";
/// Sixteen nodes out of order on a ring of five, one of whose links is slow.
const ANYNET: &str = "router 0 node 9 node 0 node 14 router 1 router 4 7\nrouter 1 node 3 node 12 node 5 router 2\n\
    router 2 node 1 node 15 node 8 router 3\nrouter 3 node 7 node 2 node 11 router 4\n\
    router 4 node 13 node 4 node 10 node 6 router 0 7\n";

/// BookSim's links and flits for each packet and cycle, over all classes, unless it gives none.
fn theirs(program: &Path, folder: &Path) -> Result<[f64; 2], String> {
    let output = Command::new(program)
        .arg("config")
        .current_dir(folder)
        .output()
        .expect("BOOKSIM can be run");
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let last_line = || printed.lines().last().unwrap_or_default().to_string();
    let (_, overall) = printed.split_once("Overall Traffic Statistics").ok_or_else(last_line)?;
    let each = |label: &str| -> Vec<f64> {
        overall
            .lines()
            .filter_map(|line| line.strip_prefix(label)?.split_whitespace().nth(1)?.parse().ok())
            .collect()
    };
    let packets = each("Injected packet rate average");
    let routers: f64 =
        each("Hops average").iter().zip(&packets).map(|(hops, rate)| hops * rate).sum();
    Ok([
        routers / packets.iter().sum::<f64>() - 1.0,
        each("Injected flit rate average").iter().sum(),
    ])
}

/// Runs both. While either is saturated, the rate is cut to a quarter and the run made longer.
fn compare(program: &Path, folder: &Path, name: &str, text: &str) {
    if std::env::var("ONLY").is_ok_and(|words| !words.split(',').any(|word| name.contains(word))) {
        return;
    }
    let given =
        text.lines().flat_map(|line| line.split("//").next().unwrap_or_default().split(';'));
    let mut rates = given.filter_map(|statement| {
        statement
            .trim()
            .strip_prefix("injection_rate")?
            .trim()
            .strip_prefix('=')?
            .trim()
            .parse()
            .ok()
    });
    let rate: f64 = rates.next_back().unwrap_or(0.1);
    for times in [1, 4, 16, 64] {
        let slower = if times > 1 {
            format!("injection_rate = {};", rate / f64::from(times))
        } else {
            String::new()
        };
        let config = |more: String| {
            std::fs::write(folder.join("config"), format!("{text}\n{slower}\n{more}"))
                .expect("there is room")
        };
        config(String::new());
        let own = |flags: &str| -> Value {
            let output = command(flags).current_dir(folder).output().expect("flitsmith was built");
            serde_json::from_slice(&output.stdout).expect("it prints JSON")
        };
        let probe = own("sim config --warmup 500 --cycles 2000");
        if let Some(error) = probe["error"].as_str() {
            return println!("refused                          {name}: {error}");
        } else if probe["status"] != "stable" {
            continue;
        }
        // Three samples then hold about 45,000 packets, or more if few of them cross a link.
        let packets = 15_000.0 / number(&probe, "/mean_hops").clamp(0.15, 1.0);
        let period = (packets * 2_500.0 / number(&probe, "/packets/injected")).max(500.0) as u64;
        config(format!("sample_period = {period}; warmup_periods = 1; max_samples = 10;"));
        let ours = own(&format!("sim config --warmup 500 --cycles {}", 3 * period));
        match theirs(program, folder) {
            Err(line) if line.contains("unstable") || line.contains("Total run time") => {}
            Err(line) => return println!("not in BookSim                   {name}: {line}"),
            Ok([hops, load]) => {
                let off = |ours: f64, theirs: f64| {
                    if (ours - theirs).abs() < 1e-4 { 0.0 } else { 100.0 * (ours / theirs - 1.0) }
                };
                let (own_hops, own_load) = (number(&ours, "/mean_hops"), number(&ours, "/offered"));
                return println!(
                    "{own_hops:5.2} {:+6.1}%  {own_load:6.4} {:+6.1}% 1/{times:<2}  {name}",
                    off(own_hops, hops),
                    off(own_load, load)
                );
            }
        }
    }
    println!("saturated                        {name}");
}

pub fn print() {
    let Some(program) = std::env::var_os("BOOKSIM").map(PathBuf::from) else {
        return println!("Set BOOKSIM to that program's path.");
    };
    let work = tempfile::tempdir().expect("there is room for a folder");
    let (folder, source) = (work.path(), program.parent().expect("it is in a folder"));
    std::fs::write(folder.join("ring.net"), ANYNET).expect("there is room");
    std::fs::copy(source.join("examples/anynet/anynet_file"), folder.join("anynet_file"))
        .expect("it is in its source tree");
    println!(" hops    off     load     off  rate  configuration");
    for shipped in ["examples", "examples/anynet", "../runfiles"] {
        let mut paths: Vec<_> = std::fs::read_dir(source.join(shipped))
            .expect("it ships these")
            .flatten()
            .map(|entry| entry.path())
            .collect();
        paths.sort();
        for path in paths.iter().filter(|path| !path.ends_with("README")) {
            let text = std::fs::read_to_string(path).unwrap_or_default();
            // BookSim refuses these keys of its own examples.
            let lines = text.lines().filter(|line| {
                !["limit", "physical_subnetworks"].iter().any(|key| line.trim().starts_with(key))
            });
            if text.contains("topology") {
                let name = path.strip_prefix(source).unwrap_or(path).display().to_string();
                compare(&program, folder, &name, &lines.collect::<Vec<_>>().join("\n"));
            }
        }
    }
    for (network, traffic) in
        NETWORKS.iter().flat_map(|network| TRAFFIC.map(|traffic| (network, traffic)))
    {
        let name = format!("{} {traffic}", network.split_inclusive(';').next().unwrap_or_default());
        compare(&program, folder, &name, &format!("{network} {VCS} {traffic}"));
    }
}
