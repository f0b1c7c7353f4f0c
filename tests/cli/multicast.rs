//! Multicast groups.

use crate::user::{User, cases, number};
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

const EVERYONE: &str = "'multicast=[{members=[\"0-71\"]}]'";

#[test]
fn a_frame_crosses_each_link_of_the_tree_once() {
    let user = User::new();
    user.write("one.csv", "cycle,source,dest,flits\n0,5,72,4\n");
    let run = user.json(&format!("sim {EVERYONE} --trace one.csv --cycles 100 --details"));
    let loads = run["link_load"].as_array().unwrap().iter().map(|link| number(link, "/load"));
    let flits = Vec::from_iter(loads.map(|it| (it * number(&run, "/measured_cycles")).round()));
    assert_eq!(flits.iter().filter(|&&it| it == 4.0).count(), 35);
    assert_eq!((flits.iter().sum(), number(&run, "/packets/delivered")), (35.0 * 4.0, 72.0));
    assert_eq!(user.json(&format!("check {EVERYONE}"))["multicast"]["links"], 35);
}

#[test]
fn a_pinned_number_names_its_group_at_the_ports() {
    let user = User::new();
    user.json("gen topology.kind=crossbar topology.ports=2 name=f 'multicast=[{members=[1],number=40}]' -o out");
    assert!(user.read("out/rtl/f.v").contains("[5:0] s_axis_0_tdest"));
    assert!(!user.tool("out", "verilator --lint-only -Wall -f files.f").contains("%Warning"));
}

#[test]
fn the_members_that_are_left_get_their_copies_after_a_cut() {
    let line = "sim topology.kind=mesh topology.dims=[3] 'multicast=[{members=[\"0-2\"]}]' management.writable_tables=true";
    let run = User::new().json(&format!(
        "{line} --traffic multicast:0 --fail-link 0:1@500 --warmup 0 --cycles 9000"
    ));
    // Of each nine copies, five stay within their part.
    let share = number(&run, "/packets/delivered") / number(&run, "/packets/injected");
    assert!((0.53..0.62).contains(&share), "{share}");
}

#[test]
fn one_sender_fills_a_link() {
    let user = User::new();
    user.write("job.toml", "[[job]]\nendpoints = [5]\ntraffic = 'multicast:0'\nload = 1");
    for keys in ["", "link.retry=true link.latency=20", "--packet-flits 1"] {
        let line = format!("sim {EVERYONE} {keys} --workload job.toml --cycles 5000");
        assert!(user.figure(&line, "/accepted") > 0.97, "{keys}");
    }
}

#[test]
fn multicast_and_unicast_both_move_on_a_full_link() {
    let user = User::new();
    let job =
        |id, traffic| format!("[[job]]\nendpoints = [{id}]\ntraffic = '{traffic}'\nload = 1\n");
    user.write("jobs.toml", job(0, "multicast:0") + &job(1, "incast:3"));
    let pair = "topology.kind=mesh topology.dims=[2] topology.endpoints_per_router=2";
    let run =
        user.json(&format!("sim {pair} 'multicast=[{{members=[0,2]}}]' --workload jobs.toml"));
    let [copies, frames] = [0, 1].map(|job| number(&run, &format!("/jobs/{job}/accepted")));
    assert!(copies / 2.0 > 0.45 && frames > 0.45, "{copies} {frames}");
}

#[test]
fn overlapping_groups_drain_beside_unicast_in_200_configurations() {
    let topologies = [
        ("ring", "routers=5", 5),
        ("crossbar", "ports=6", 6),
        ("torus", "dims=[3,3]", 9),
        ("mesh", "dims=[4,2]", 8),
        ("hypercube", "dimensions=3", 8),
    ];
    let choices: [&[&str]; 9] = [
        &["", "routing.algorithm=ugal", "routing.algorithm=minimal-adaptive"],
        &["", "link.retry=true", "link.latency=9"],
        &["", "congestion.control=true"],
        &["", "router.queueing=voq", "router.pipeline=2"],
        &["router.buffer_flits=2", "router.buffer_flits=8"],
        &["router.multicast_flits=9", "router.multicast_flits=64"],
        &["--packet-flits 1", "--packet-flits 9", "--packet-flits 1,2,9"],
        &["", "--stall 0.5"],
        &["", "router.data_bits=8"],
    ];
    let (user, mut random) = (User::new(), ChaCha8Rng::seed_from_u64(1));
    for seed in 0..200 {
        let (kind, size, count) = topologies.choose(&mut random).unwrap();
        let (mut groups, mut jobs) = (Vec::new(), String::new());
        for group in 0..random.random_range(2..5) {
            let amount = random.random_range(count / 2 + 1..=*count);
            groups.push(format!(
                "{{members={:?}}}",
                (0..*count).choose_multiple(&mut random, amount)
            ));
            jobs += &format!("[[job]]\ntraffic = 'multicast:{group}'\nclass = {}\n", group % 2);
        }
        user.write("jobs.toml", jobs + "[[job]]\ntraffic = 'uniform'\n");
        let keys = choices.map(|values| *values.choose(&mut random).unwrap()).join(" ");
        let run = user.json(&format!(
            "sim topology.kind={kind} topology.{size} router.message_classes=2 router.vcs=8 {keys} \
             'multicast=[{}]' --workload jobs.toml --load 1 --warmup 0 --cycles 400 --seed {seed}",
            groups.join(",")
        ));
        assert_eq!(run["packets"]["injected"], run["packets"]["delivered"]);
        assert!(run["drained"] == true && number(&run, "/jobs/1/accepted") > 0.0, "{seed}");
    }
}

#[test]
fn the_tree_grows_anew_round_any_cable_that_is_cut() {
    for cable in ["0:1", "1:2", "2:0"] {
        let run = User::new().json(&format!(
            "sim examples/multicast.toml management.writable_tables=true --traffic multicast:0 \
             --load 0.05 --cycles 8000 --fail-link {cable}@1500"
        ));
        assert_eq!(run["recovery"]["reroutes"].as_array().unwrap().len(), 1);
        assert!(number(&run, "/packets/lost") < 0.05 * number(&run, "/packets/injected"));
    }
}

#[test]
fn a_group_follows_the_highest_number_unless_it_is_pinned() {
    let keys = "'endpoint=[{number=20}]' 'multicast=[{members=[20,1]},{members=[2],number=9}]'";
    let groups = &User::new().json(&format!("check examples/multicast.toml {keys}"))["multicast"];
    assert_eq!([0, 1].map(|it| number(groups, &format!("/groups/{it}/number"))), [21.0, 9.0]);
}

fn is_refused((line, message): (&str, &str)) {
    let log = User::new().complaint(2, line);
    assert!(log.contains(message), "{log}");
}

cases! { is_refused:
    a_member_that_does_not_exist => ("check 'multicast=[{members=[\"70-99999999999\"]}]'", "there is no endpoint 72"),
    a_member_that_only_sends => ("check 'multicast=[{members=[0]}]' 'endpoint=[{direction=\"send\"}]'", "no stream's sink"),
    a_number_that_is_taken => ("check 'multicast=[{members=[0],number=3}]'", "the number 3 is taken"),
    a_group_without_members => ("check 'multicast=[{number=80}]'", "members` is missing"),
    traffic_for_no_group => ("sim --traffic multicast:0", "`[[multicast]]`"),
    frames_that_are_too_long => ("sim examples/multicast.toml --traffic multicast:1 --packet-flits 65", "router.multicast_flits"),
}
