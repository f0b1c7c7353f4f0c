//! Programs and job files: answers that are known beforehand, on both engines.

use crate::user::{User, number};
use serde_json::{Value, json};

pub const MESH: &str = "topology.kind=mesh topology.dims=[3,3] router.data_bits=32";

/// The result of these jobs, each as the keys of an inline table.
pub fn jobs(user: &User, flags: &str, jobs: &[&str]) -> Value {
    user.write("jobs.toml", format!("job = [{{ {} }}]", jobs.join(" }, { ")));
    user.json(&format!("sim --workload jobs.toml {flags}"))
}

/// One column of a CSV file that has no quotes.
pub fn column(user: &User, file: &str, name: &str) -> Vec<String> {
    let text = user.read(file);
    let mut rows = text.lines().map(|line| Vec::from_iter(line.split(',')));
    let place = rows.next().unwrap().iter().position(|it| *it == name).unwrap();
    rows.map(|row| row[place].to_string()).collect()
}

fn done(result: &Value) -> f64 {
    number(result, "/completion_cycles")
}

/// Each rank but the last passes a message of its own size to the next, once it has had one.
fn chain(sizes: &[u64]) -> String {
    let block = |rank: usize| {
        let recv = rank.checked_sub(1).map_or("calc 0".into(), |it| format!("recv 1b from {it}"));
        let send =
            sizes.get(rank).map_or("calc 0".into(), |it| format!("send {it}b to {}", rank + 1));
        format!("rank {rank} {{\na: {recv}\nb: {send}\nb requires a\n}}\n")
    };
    format!("num_ranks {}\n{}", sizes.len() + 1, String::from_iter((0..=sizes.len()).map(block)))
}

#[test]
fn a_chain_of_messages_takes_the_sum_of_their_times_alone() {
    let (user, sizes) = (User::new(), [0, 4, 5, 1_000, 64]);
    user.write("chain.goal", chain(&sizes));
    let whole = user.json(&format!("sim {MESH} --workload chain.goal -o out"));
    let alone = (0..).zip(sizes).map(|(from, bytes): (u64, u64)| {
        // A packet of a trace, which is no message, takes its latency and the cycle that it starts in.
        let flits = bytes.div_ceil(4).max(1);
        user.write("one.csv", format!("0,{from},{},{flits}", from + 1));
        user.figure(&format!("sim {MESH} --trace one.csv"), "/latency/max") + 1.0
    });
    let alone = Vec::from_iter(alone);
    assert_eq!(
        column(&user, "out/messages.csv", "cycles"),
        Vec::from_iter(alone.iter().map(f64::to_string))
    );
    assert_eq!(done(&whole), alone.iter().sum::<f64>());
    assert_eq!(whole["messages"], json!({ "count": 5, "bytes": 1_073 }));
}

#[test]
fn a_ring_allreduce_takes_its_bytes_over_the_rate_of_a_link() {
    let result = jobs(&User::new(), MESH, &["pattern = 'allreduce-ring', bytes = 90_000"]);
    let ratio = done(&result) / (2.0 * 8.0 / 9.0 * 90_000.0 / 4.0);
    assert!((1.0..1.1).contains(&ratio), "{ratio}");
    assert_eq!(result["messages"], json!({ "count": 2 * 8 * 9, "bytes": 2 * 8 * 90_000 }));
}

#[test]
fn computing_follows_the_clock_and_the_processors() {
    let user = User::new();
    let time = |body: &str, flags: &str| {
        user.write("a.goal", format!("num_ranks 1 rank 0 {{ {body} }}"));
        done(&user.json(&format!("sim {MESH} --workload a.goal {flags}")))
    };
    assert_eq!(time("calc 1000", "--clock-mhz 250"), 250.0);
    assert_eq!(time(&"calc 4 ".repeat(10), "--clock-mhz 100"), 4.0);
    assert_eq!(time("calc 100 calc 30", ""), 130.0);
    assert_eq!(time("calc 100 calc 30 cpu 1", ""), 100.0);
    assert_eq!(time("a: calc 100 b: calc 30 cpu 1 b requires a", ""), 130.0);
    assert_eq!(
        time("a: calc 9 b: calc 100 c: calc 200 cpu 1 b requires a c irequires b", ""),
        209.0
    );
    let between = |ns: u64| {
        let order = "b requires a c requires b";
        time(&format!("send 4b to 0 a: recv 4b from 0 b: calc {ns} c: send 4b to 0 {order}"), "")
    };
    assert_eq!(between(1_000_000_000_000) - between(0), 1e12);
}

#[test]
fn a_schedule_ends_in_the_same_cycle_on_both_engines_and_takes_the_same_paths() {
    let user = User::new();
    user.write("a.goal", chain(&[900, 20, 300]).replace("b: calc 0", "b: calc 20000"));
    user.write(
        "jobs.toml",
        "job = [{ workload = 'a.goal', endpoints = [8, 0, 5, 3] }, { pattern = 'alltoall', bytes = 70 }]",
    );
    let flags = format!("{MESH} routing.algorithm=ugal --workload jobs.toml --packets");
    let model = user.json(&format!("sim {flags} -o model"));
    for (command, folder) in [("sim --engine rtl", "rtl"), ("verify", "both")] {
        assert_eq!(user.json(&format!("{command} {flags} -o {folder}"))["jobs"], model["jobs"]);
        for file in ["messages.csv", "packets.csv"] {
            assert_eq!(user.read(&format!("{folder}/{file}")), user.read(&format!("model/{file}")));
        }
    }
    let paths = column(&user, "model/packets.csv", "path");
    let hops = paths.iter().map(|path| path.split(' ').count() - 1).sum::<usize>() as f64;
    assert_eq!(hops / paths.len() as f64, number(&model, "/mean_hops"));
}

#[test]
fn jobs_give_the_same_figures_on_any_number_of_threads() {
    let user = User::new();
    user.write("a.goal", chain(&[100; 40]));
    let all = [
        "workload = 'a.goal', endpoints = 41, placement = 'random'",
        "pattern = 'allreduce-halving-doubling', bytes = 600, endpoints = 100, placement = 'random'",
        "traffic = 'uniform', load = 0.05, endpoints = 100",
    ];
    let [one, two] = [1, 2].map(|threads| {
        let flags =
            format!("examples/large/dragonfly1056.toml --threads {threads} -o out{threads}");
        (jobs(&user, &flags, &all)["jobs"].take(), user.read(&format!("out{threads}/messages.csv")))
    });
    assert_eq!(one, two);
}

#[test]
fn one_job_of_traffic_is_a_plain_run() {
    let user = User::new();
    let plain = user.json("sim --load 0.3 --cycles 2000");
    let job = jobs(&user, "--cycles 2000", &["traffic = 'uniform', load = 0.3"]);
    assert_eq!(
        (&job["latency"], &job["jobs"][0]["latency"]),
        (&plain["latency"], &plain["latency"])
    );
    assert_eq!(job["accepted"], plain["accepted"]);
}

#[test]
fn a_neighbour_slows_only_the_job_that_shares_its_links() {
    let user = User::new();
    let pairs = ["[0, 2]", "[6, 8]"]
        .map(|it| format!("pattern = 'bandwidth', bytes = 64, endpoints = {it}"));
    let quiet = jobs(&user, MESH, &[&pairs[0], &pairs[1]]);
    let noisy = jobs(
        &user,
        MESH,
        &[&pairs[0], &pairs[1], "traffic = 'incast:2', load = 1, endpoints = [1, 2]"],
    );
    assert!(done(&noisy["jobs"][0]) > 1.1 * done(&quiet["jobs"][0]), "{noisy}");
    assert_eq!(noisy["jobs"][1], quiet["jobs"][1]);
    assert!(noisy["jobs"][2]["completion_cycles"].is_null());
}

#[test]
fn a_run_is_saturated_if_the_jobs_beside_its_program_fall_behind() {
    let user = User::new();
    user.write("sizes.txt", "0 0\n40 50\n400 100\n");
    for work in ["traffic = 'uniform'", "flow_sizes = 'sizes.txt'"] {
        let all = ["pattern = 'barrier', compute_cycles = 20_000", work];
        let status = |load| jobs(&user, &format!("{MESH} --load {load}"), &all)["status"].take();
        assert_eq!([0.4, 1.0].map(status), ["stable", "saturated"], "{work}");
    }
}

#[test]
fn the_time_of_a_size_does_not_depend_on_what_ran_before_it() {
    let user = User::new();
    for pattern in ["reduce", "broadcast", "gather", "scatter", "ping-pong"] {
        let cycles = |keys: &str, row: usize| {
            let result = jobs(&user, MESH, &[&format!("pattern = '{pattern}', {keys}")]);
            number(&result, &format!("/jobs/0/sizes/{row}/cycles"))
        };
        let alone = cycles("bytes = 4", 0);
        for (keys, row) in [
            ("bytes = [4096, 4]", 1),
            ("bytes = 4, iterations = 20, compute_cycles = 500, start_cycle = 77", 0),
        ] {
            assert!((cycles(keys, row) / alone - 1.0).abs() < 0.1, "{pattern}, {keys}");
        }
    }
}

#[test]
fn a_program_that_loses_a_message_to_a_fault_has_no_completion_time() {
    let user = User::new();
    user.write(
        "a.goal",
        "num_ranks 2 rank 0 { a: calc 500 b: send 4096b to 1 b requires a } rank 1 {}",
    );
    for fault in ["--fail-link 0:1@700", "--reset-router 0@700", "--stop-source 0@601"] {
        let result =
            user.exits(1, &format!("sim examples/reliable.toml --workload a.goal {fault}"));
        let error = result["error"].as_str().unwrap();
        assert!(error.contains("1 of its messages never arrived"), "{fault}: {error}");
        assert!(result["completion_cycles"].is_null() && number(&result, "/jobs/0/accepted") < 1.0);
    }
}

#[test]
fn counted_endpoints_are_a_jobs_own_and_follow_the_seed() {
    let all = ["endpoints = [0, '4-5']", "endpoints = 2", "endpoints = 3, placement = 'random'"];
    let all = all.map(|it| format!("{it}, pattern = 'barrier'"));
    let placed = |seed| {
        let result = jobs(&User::new(), &format!("--seed {seed}"), &[&all[0], &all[1], &all[2]]);
        [0, 1, 2].map(|job| result["jobs"][job]["endpoints"].clone())
    };
    let (first, second) = (placed(1), placed(2));
    assert_eq!(first[..2], [json!([0, 4, 5]), json!([1, 2])]);
    assert!(first == placed(1) && first[2] != second[2]);
}

#[test]
fn the_routers_engine_takes_the_place_of_messages_on_both_engines() {
    let (user, trees) = (User::new(), format!("{MESH} collective.trees=1"));
    let ring = jobs(&user, &trees, &["pattern = 'allreduce', bytes = 400, iterations = 2"]);
    let flags = format!("{trees} --workload jobs.toml --collectives routers");
    let routers = user.json(&format!("sim {flags}"));
    assert!(done(&routers) < done(&ring) && routers["messages"]["count"] == 0, "{routers}");
    assert_eq!(done(&user.json(&format!("verify {flags}"))), done(&routers));
    assert!(done(&user.json(&format!("sim {flags} --stall 0.5"))) > 1.5 * done(&routers));
    assert!(user.complaint(1, &format!("sim {flags} --ber 1e-3")).contains("wrong result"));
    let refusal = user.complaint(2, "sim --workload jobs.toml --collectives routers");
    assert!(refusal.contains("collective.trees = 1"), "{refusal}");
}

#[test]
fn flows_offer_their_load_and_are_not_slowed_down_in_an_idle_fabric() {
    let user = User::new();
    user.write("sizes.txt", "0 0\n40 50\n400 100\n");
    for keys in ["", "link.retry=true link.latency=3", "router.pipeline=1", "router.pipeline=5"] {
        let idle =
            jobs(&user, &format!("{MESH} {keys}"), &["flow_sizes = 'sizes.txt', load = 0.002"]);
        let rows = idle["jobs"][0]["slowdown"].as_array().unwrap();
        assert!(rows.len() == 10 && rows.iter().all(|row| row["p50"] == 1.0), "{keys}: {rows:?}");
    }
    let busy =
        &jobs(&user, &format!("{MESH} --cycles 50000"), &["flow_sizes = 'sizes.txt', load = 0.4"])
            ["jobs"][0];
    assert!(
        (number(busy, "/accepted") - 0.4).abs() < 0.02 && number(busy, "/slowdown/0/p99") > 1.5
    );
}

#[test]
fn a_program_that_cannot_finish_names_the_ranks_that_wait() {
    let user = User::new();
    user.write("a.goal", "num_ranks 3\nrank 0 { send 8b to 1 tag 4 }\nrank 1 { recv 8b from 0 tag 5 }\nrank 2 { a: calc 1 b: calc 1 a requires b b requires a }");
    user.write("jobs.toml", "job = [{ workload = 'a.goal' }, { traffic = 'uniform' }]");
    for file in ["a.goal", "jobs.toml"] {
        let result = user.exits(1, &format!("sim {MESH} --workload {file}"));
        let (waiting, error) = (&result["waiting"], result["error"].as_str().unwrap());
        assert!(
            result["completion_cycles"].is_null()
                && waiting[0]["rank"] == 1
                && waiting[1]["rank"] == 2
        );
        for words in
            ["from rank 0 with tag 5", "has one from rank 0 with tag 4", "a.goal:3", "circle"]
        {
            assert!(error.contains(words), "{error}");
        }
    }
}

#[test]
fn a_sweep_compares_completion_times_and_varies_the_jobs_without_a_load() {
    let user = User::new();
    let program = "pattern = 'alltoall', bytes = 64";
    let alone = jobs(&user, MESH, &[program]);
    let sweep =
        user.json(&format!("sweep {MESH} --workload jobs.toml --vary link.latency=1,4 -o a"));
    let times = [0, 1].map(|curve| done(&sweep["curves"][curve]["points"][0]));
    assert!(times[0] == done(&alone) && times[1] > times[0], "{times:?}");
    jobs(&user, MESH, &[program, "traffic = 'uniform'"]);
    let sweep = user.json(&format!("sweep {MESH} --workload jobs.toml --loads 0.05,0.6 -o b"));
    let points = &sweep["curves"][0]["points"];
    assert!(done(&points[1]) > done(&points[0]), "{points}");
    assert_eq!(
        (&points[0]["settled"], &sweep["curves"][0]["saturation"]),
        (&json!(false), &json!(0.0))
    );
}
