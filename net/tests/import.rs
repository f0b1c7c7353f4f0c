//! Topology files, as their tools and their users write them.

use flitsmith_net::import::import;
use flitsmith_net::{Network, Place, Port, RouterId};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Each router's endpoint count and neighbours.
fn shape(network: &Network) -> Vec<(usize, Vec<u32>)> {
    let peers = |router| network.links(router).map(|(_, link)| link.peer.0).collect();
    network.routers().map(|router| (network.endpoints(router).len(), peers(router))).collect()
}

#[test]
fn every_spelling_gives_the_same_network() {
    let spellings = [
        "0 1\n1 2\n",
        "\u{feff}0\t1\r\n\r\n1\t2\r\n",
        "# from 1, and listed from both ends\n2 3\n1 2\n2 1\n3 2",
        "Source;Target;Weight\n0;1;1.5\n1;2;2\n",
        "\"left\",\"the middle\"\n\"the middle\",right\n",
        "0 -> 1\n1 -- 2\n",
        "0 1 {}\n1 2 {'weight': 3}\n",
        "|V|=3\n|E|=4\nToRs=incl_range(0,2)\nServers=incl_range(0,2)\nSwitches=set()\n0 1\n1 0\n1 2\n2 1",
        "|V|=6\nToRs=set(0,1,2)\nServers=incl_range(3,5)\n0 1\n1 2\n3 0\n1 4\n5 2",
        "router 0 node 0 router 1\nrouter 1 node 1 router 2\nrouter 2 node 2\n",
        "Router 2 ROUTER 1 node 9\nrouter 1 router 0 router 2\nnode 4 router 1\nnode 0 router 0",
    ];
    for text in spellings {
        let network = import(text, None).unwrap_or_else(|error| panic!("{text:?}: {error}"));
        assert_eq!(shape(&network), [(1, vec![1]), (1, vec![0, 2]), (1, vec![1])], "{text:?}");
    }
}

#[test]
fn repeats_are_parallel_links_and_anynet_latencies_have_a_direction() {
    assert_eq!(import("0 1\n0 1\n1 0\n", Some(3)).map(|n| shape(&n)).unwrap()[0], (3, vec![1, 1]));
    let network = import("router 0 node 0 router 1 7\nrouter 1 node 1", None).unwrap();
    let latency = |router| network.link(RouterId(router), Port(1)).unwrap().latency;
    assert_eq!([latency(0), latency(1)], [Some(7), None]);
}

#[test]
fn a_fault_points_at_its_text() {
    let rows = [
        ("0 1\n2\n", "2", "needs two routers"),
        ("0 1\n1 2\n2 x3\n", "x3", "no router number"),
        ("0 1\n4 4\n", "4", "linked to itself"),
        ("0 1\n5 6\n", "5", "disconnected"),
        ("|E|=9\n0 1\n", "|E|=9", "promises 9 link lines"),
        ("router 0 node 0 switch 1", "switch", "expected `router` or `node`"),
        ("router 0 node 7 router 1\nrouter 1 node 7", "7", "on two routers"),
        ("router 0 node 0 router 1 0\nrouter 1 node 1", "0", "out of range"),
    ];
    for (text, culprit, problem) in rows {
        let error = import(text, None).unwrap_err();
        let Place::Text(span) = error.place else { panic!("{text:?} has no place") };
        assert_eq!(&text[span], culprit);
        assert!(error.problem.contains(problem), "{}", error.problem);
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_read_or_refused_with_a_fix(
        text in "((router|node|\\|V\\||ToRs|Servers|set\\(|incl_range\\(|[0-3]|9{20}|[=\")#é;-])[ \n,]?){0,24}",
    ) {
        match import(&text, None) {
            Ok(network) => prop_assert!(network.endpoint_count() >= 2),
            Err(error) => {
                prop_assert!(!error.fix.is_empty());
                if let Place::Text(span) = error.place {
                    prop_assert!(text.get(span).is_some());
                }
            }
        }
    }
}
