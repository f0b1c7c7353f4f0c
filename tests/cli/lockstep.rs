//! The RTL against the model. A new case is a row.

use crate::user::{User, cases, number};

fn passes(arguments: &str) {
    let verdict =
        User::new().json(&format!("verify --warmup 200 --cycles 1000 --details {arguments}"));
    assert_eq!(verdict["mismatches"], 0);
    assert_eq!(verdict["drained"], true);
    assert_eq!(verdict["packets"]["injected"], verdict["packets"]["delivered"]);
    assert!(number(&verdict, "/flits_compared") > 1000.0);
    let model = User::new().json(&format!("sim --warmup 200 --cycles 1000 --details {arguments}"));
    for key in [
        "accepted",
        "latency",
        "mean_hops",
        "nonminimal_fraction",
        "packets",
        "retries",
        "link_load",
        "classes",
    ] {
        assert_eq!(verdict[key], model[key], "{key}");
    }
}

cases! { passes:
    built_in_at_light_load => "--load 0.05",
    built_in_at_saturation => "--load 1",
    smallest_crossbar => "topology.kind=crossbar topology.ports=2 router.vcs=1 router.data_bits=8 \
        router.buffer_flits=2 --load 1",
    widest_flits_and_most_vcs => "topology.kind=crossbar topology.ports=3 router.vcs=16 \
        router.data_bits=512 router.buffer_flits=5 --load 1 --packet-flits 1,30",
    high_radix => "topology.kind=crossbar topology.ports=18 router.vcs=2 router.data_bits=16 --load 1",
    banks_of_unequal_columns => "topology.kind=crossbar topology.ports=7 router.queueing=banked router.buffer_flits=64 router.data_bits=8 --load 1 --packet-flits 1,4",
    block_ram_and_odd_sizes => "topology.kind=torus topology.dims=[3,5] router.vcs=3 \
        topology.endpoints_per_router=3 router.memory=block router.buffer_flits=5 link.latency=3 \
        --load 0.7 --stall 0.3",
    a_ring_as_its_top_level => "topology.kind=ring topology.routers=5 router.vcs=2 --assembly top --load 1",
    an_irregular_graph => "examples/campus.anynet --load 1",
    ecmp_on_a_fat_tree => "topology.kind=fat-tree topology.arity=2 topology.levels=3 routing.algorithm=ecmp --load 1",
    spray_over_trunks => "topology.kind=hyperx topology.dims=[3,2] topology.trunks=[1,3] \
        topology.endpoints_per_router=2 routing.algorithm=spray router.vcs=2 --load 1 --ordered 0.5",
    adaptive_on_a_torus => "topology.kind=torus topology.dims=[4,4] routing.algorithm=minimal-adaptive --load 1",
    valiant_on_a_slim_fly => "topology.kind=slimfly topology.q=3 topology.endpoints_per_router=1 \
        routing.algorithm=valiant --load 0.8",
    ugal_l_on_an_irregular_graph => "examples/campus.anynet routing.algorithm=ugal-l --load 1",
    ugal_with_guides => "topology.kind=ring topology.routers=8 routing.algorithm=ugal --traffic tornado --load 1",
    ugal_and_voq_on_a_dragonfly => "examples/dragonfly.toml routing.algorithm=ugal router.vcs=3 \
        router.queueing=voq --traffic group-shift --load 1",
    o1turn_on_a_torus => "topology.kind=torus topology.dims=[4,3,2] routing.algorithm=o1turn --load 1 --ordered 0.3",
    par => "routing.algorithm=par --traffic group-shift --load 0.5",
    dal => "topology.kind=flattened-butterfly topology.dims=[3,3] topology.endpoints_per_router=2 \
        routing.algorithm=dal router.vcs=2 --traffic worst-case --load 1",
    retry_under_bit_errors => "link.retry=true --ber 1e-3",
    retry_with_everything => "examples/reliable.toml --ber 3e-4 --error-burst 20 --drop-rate 0.01 --load 0.8",
    retry_on_some_links_in_block_ram => "examples/dragonfly.toml link.global.retry=true management.enabled=true \
        management.counter_bits=8 router.memory=block router.ecc=true router.queueing=voq --drop-rate 0.01 --load 1",
    banks_by_default => "topology.kind=crossbar topology.ports=13 router.data_bits=8 --load 1 --packet-flits 1,4",
contents_in_block_ram_at_eight_ports => "examples/cost/node8.toml topology.routers_per_group=2 topology.global_links=1 topology.endpoints_per_router=6 link.latency=20 --ber 1e-4 --load 0.5",
    collectives_on_two_trees => "examples/collective.toml router.memory=block --load 0.6",
    an_impatient_watchdog => "examples/ring.toml router.vcs=3 router.patience=1 --load 1 --packet-flits 1,2,9 --stall 0.3",
    an_impatient_watchdog_in_a_single_cycle => "examples/ring.toml router.vcs=3 router.patience=1 router.pipeline=3 --load 1 --packet-flits 1,2,9",
    five_cycles_a_hop => "examples/reliable.toml topology.routers=2 router.pipeline=5 --upsets 0.1 --load 0.8",
    two_cycles_a_hop => "examples/ring.toml router.pipeline=2 --load 1",
    banks_of_one_queue_in_a_single_cycle => "examples/ring.toml topology.routers=2 router.vcs=2 router.queueing=banked router.pipeline=2 router.buffer_flits=4 --load 1",
    one_cycle_a_hop => "examples/ring.toml router.pipeline=1 router.vcs=3 --load 0.7 --packet-flits 1,9",
    frames_longer_than_a_hold => "examples/cost/ports5.toml topology.dims=[3,2] --load 1 --packet-flits 1,2,40",
    ecc_at_high_radix => "topology.kind=crossbar topology.ports=17 router.vcs=2 router.data_bits=8 router.ecc=true --upsets 0.05 --load 1",
    banks_with_everything => "examples/reliable.toml router.queueing=banked router.memory=block router.vcs=5 router.patience=1 --ber 1e-4 --upsets 0.2 --load 1",
    classes_by_priority => "examples/dragonfly.toml router.message_classes=2 router.vcs=6 router.user_bits=5 routing.algorithm=ugal --class-loads 0.2,1",
 classes_by_weight => "examples/ring.toml router.message_classes=3 router.vcs=3 router.class_weights=[3,1,2] topology.routers=3 management.enabled=true link.retry=true --replies --load 1",
 classes_with_voq_on_a_crossbar => "topology.kind=crossbar topology.ports=3 router.message_classes=2 router.queueing=voq router.user_bits=64 --load 1",
 classes_with_shares_and_a_bias => "examples/ring.toml routing.algorithm=ugal 'class=[{most_share=0.4,bias=9},{least_share=0.3}]' --class-loads 1,1",
    congestion_control_in_an_incast => "examples/dragonfly.toml routing.algorithm=ugal router.vcs=3 router.data_bits=8 congestion.control=true --traffic hotspot:0:0.6 --load 0.5 --stall 0.1",
    replies_to_a_destination_that_is_held => "examples/ring.toml topology.endpoints_per_router=3 router.data_bits=8 congestion.control=true \
        --traffic outcast:0 --replies --load 1",
    a_detour_through_a_router => "topology.kind=dragonfly topology.routers_per_group=2 topology.global_links=3 topology.endpoints_per_router=1 routing.algorithm=ugal router.vcs=4 --traffic worst-case --load 1",
    multicast_on_plain_links => "examples/multicast.toml link.latency=3 --traffic multicast:0 --load 0.1",
    multicast_with_everything => "examples/multicast.toml router.message_classes=2 router.multicast_flits=8 management.writable_tables=true \
        router.ecc=true router.end_to_end_crc=true congestion.control=true collective.trees=1 --traffic multicast:1 --ber 1e-4 --load 1",
    boards_with_everything => "examples/reliable.toml topology.routers=2 'part=[{routers=[0]},{routers=[1]}]' link.board.kind=ddr link.board.lanes=8 \
        router.memory=block collective.trees=1 congestion.control=true --ber 3e-4 --upsets 0.1 --load 0.3",
    widths_and_clocks => "examples/soc.toml",
    user_lanes_and_lone_resets => "tests/cases/streams.toml",
    a_receive_buffer_with_ecc => "examples/ring.toml router.ecc=true 'endpoint=[{receive_buffer=100,clock=\"io\"}]' --stall 0.5",
    upsets_in_collective_queues => "examples/ring.toml collective.trees=1 router.ecc=true management.enabled=true --upsets 0.2",
 updown => "examples/petersen.edges routing.algorithm=updown --load 1",
    voq_on_a_crossbar => "topology.kind=crossbar topology.ports=5 router.queueing=voq router.vcs=1 \
        router.buffer_flits=8 router.memory=block router.pipeline=3 --load 1",
}

/// A file of the generated folder, a piece of it, and what that becomes.
fn is_caught((file, old, new): (&str, &str, &str)) {
    let user = User::new();
    user.json("gen -o out name=f topology.kind=ring topology.routers=4 router.vcs=2");
    user.edit(&format!("out/rtl/{file}.v"), old, new);
    let verdict = user.exits(1, "verify --rtl out --assembly nodes");
    assert_eq!(verdict["mismatches"], 1);
    let mismatch = &verdict["mismatch"];
    assert_ne!(mismatch["model"], mismatch["rtl"]);
    let [cycle, router, port] = ["cycle", "router", "port"].map(|key| &mismatch[key]);
    let place = format!("cycle {cycle}, router {router}, port {port}, field ");
    assert!(verdict["error"].as_str().unwrap().contains(&place));
    assert!(verdict["repeat"].as_str().unwrap().contains("verify --rtl out"));
    assert!(user.read("mismatch.vcd").contains("$enddefinitions"));
}

cases! { is_caught:
    an_edit_to_the_arbiter => ("f_arbiter_2", "request & ahead", "request | ahead"),
    an_edit_to_the_credit_counter => ("f_output_3", "0_spare ^ ~{", "0_spare | ~{"),
}

#[test]
fn a_folder_is_verified_against_its_own_spec_and_topology() {
    let user = User::new();
    user.write("net.txt", "0 1\n");
    user.json("gen net.txt -o out router.data_bits=8");
    std::fs::remove_file(user.path("net.txt")).unwrap();
    let verdict = user.json("verify --rtl out");
    assert_eq!(
        (&verdict["mismatches"], &verdict["spec"]["router"]["data_bits"]),
        (&0.into(), &8.into())
    );
}

#[test]
fn a_missing_verilator_exits_3_and_says_how_to_get_it() {
    let user = User::new().with("PATH", "");
    assert!(user.complaint(3, "verify").contains("apt install verilator"));
    assert_eq!(user.json("doctor")["tools"][0]["found"], false);
    for needs_no_tool in ["check", "sim", "gen -o out"] {
        user.json(needs_no_tool);
    }
}
