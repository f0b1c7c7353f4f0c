//! Topology files, as their tools and their users write them.

use flitsmith_net::import::import;
use flitsmith_net::topology::{Dragonfly, FatTree};
use flitsmith_net::{Network, Place, Port, RouterId, Topology, export};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use std::collections::BinaryHeap;

/// Each router's endpoint count and neighbours.
fn shape(network: &Network) -> Vec<(usize, Vec<u32>)> {
    let peers = |router| network.links(router).map(|(_, link)| link.peer.0).collect();
    network.routers().map(|router| (network.endpoints(router).len(), peers(router))).collect()
}

const GRAPHML: &str = r#"<graphml><key id="d0" for="node" attr.name="Kind"><default>host</default></key>
<graph edgedefault="directed"><node id="a"><data key="d0">a &amp; b</data></node><node id="b"><data key="d0">s</data></node>
<node id="c"><data key="d0"><![CDATA[s]]></data></node><node id="x"/><node id="y"/><node id="z"/>
<edge source="a" target="b"/><edge source="b" target="a"/><edge source="c" target="b"/>
<edge source="x" target="a"/><edge source="b" target="y"/><edge source="z" target="c"/></graph></graphml>"#;
const IBSIM: &str = "Switch 4 \"a\"\n[1] \"x\"[1]\n[2] \"b\"[1] w=4\nSWITCH 4 \"b\"\n[4] \"c\" [4]\nSwitch 4 \"c\"\n\
Hca 1 \"x\"\nHca 2 \"y\"\n[1] \"b\"[2]\n[2] \"c\"[2]\n";
const DOT: &str = "graph { node [endpoints=2]; \"é \\\"q\\\"\":1 -- b:2 [cycles=3, cycles_back=4, class=global]; b -- { c <d> }; b -- c; c [endpoints=0] }";

#[test]
fn every_spelling_gives_the_same_network() {
    let spellings = [
        "0 1\n1 2\n",
        "\u{feff}0\t1\r\n\r\n1\t2\r\n",
        "# from 1, and listed from both ends\n2 3\n1 2\n2 1\n3 2",
        "Source;Target;Weight\n0;1;1.5\n1;2;2\n",
        "\"left\",\"the middle\"\n\"the middle\",right\n",
        "source,target\n0E+00,1.0\n１,2\n",
        "0 -> 1\n1 -- 2\n",
        "0 1 {}\n1 2 {'weight': 3}\n",
        "|V|=3\n|E|=4\nToRs=incl_range(0,2)\nServers=incl_range(0,2)\nSwitches=set()\n0 1\n1 0\n1 2\n2 1",
        "|V|=6\nToRs=set(0,1,2)\nServers=incl_range(3,5)\n0 1\n1 2\n3 0\n1 4\n5 2",
        "router 0 node 0 router 1\nrouter 1 node 1 router 2\nrouter 2 node 2\n",
        "Router 2 ROUTER 1 node 9\nrouter 1 router 0 router 2\nnode 4 router 1\nnode 0 router 0",
        "Links, by hand\n\nId;Type;Source;Target\r\n7;Directed;1;2\r\n;;;\r\n8;Directed;3;2\r\n",
        "src,source_type,dst\na,,b\nb,,c\nh1,host,a\nh2,Host,b\nh3,host,c\n",
        "/* a */ strict Graph \"g\" { rankdir=LR; node [shape=box]; a -- b -- c; b:p1 -- a // again\n}",
        "digraph { a; subgraph s { b } -> { a c }; c -> b; { node [type=host] h; i; j } h -> a; b -> i -> b; \"j\" -> c }",
        "<?xml version='1.0'?><graphml><graph><edge source='1' target='0'/><node id='0'/><node id='1'/><node id='2'/><edge source='1' target='2'/></graph></graphml>",
        GRAPHML,
        IBSIM,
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
fn cables_are_told_apart_by_their_ports_and_keep_their_latencies() {
    let rows = [
        (
            "Source Device,Source Port,Target Device,Target Port\na,1,b,1\nb,2,a,2\nb,1,a,1\n",
            vec![[None; 2]; 2],
        ),
        ("src,dst,cycles,note\na,b,5,\"was on\nc,d\"\n", vec![[Some(5); 2]]),
        (
            "strict digraph { \"01\" -> 1 [cycles=5]; 1 -> \"01\" [cycles=9]; 1 -> \"01\" [color=red] }",
            vec![[Some(9), Some(5)]],
        ),
    ];
    for (text, latencies) in rows {
        let network = import(text, None).unwrap();
        let both = |(_, link): (_, &flitsmith_net::Link)| {
            [link.latency, network.link(link.peer, link.peer_port).unwrap().latency]
        };
        assert_eq!(
            (network.router_count(), network.links(RouterId(0)).map(both).collect::<Vec<_>>()),
            (2, latencies),
            "{text}"
        );
    }
}

#[test]
fn a_fault_points_at_its_text() {
    let rows = [
        ("0 1\n2\n", "2", "needs two routers"),
        ("0 1\n1 2\n2 x3\n", "x3", "no router number"),
        ("0 1\n4 4\n", "4", "linked to itself"),
        ("0 1\n5 6\n", "5", "disconnected"),
        ("|E|=9\n0 1\n", "|E|=9", "promises 9 link lines"),
        ("graph { a -- ; }", ";", "expected a name"),
        ("graph { a [endpoints=many] }", "a", "cannot have"),
        (
            "<graphml><graph><node id='a'/><edge source='a' target='b'/></graph></graphml>",
            "<edge source='a' target='b'/>",
            "no node has",
        ),
        ("<graphml><graph>", "<graph>", "never ends"),
        ("Switch 2 \"a\"\n[1] \"b\"[1]\n", "b", "has no record"),
        ("Switch 2 \"a\"\n[3] \"a\"[1]\n", "[3] \"a\"[1]", "has no port 3"),
        ("source,target\na,#REF!\n", "#REF!", "spreadsheet's error"),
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

#[test]
fn an_export_reads_back_as_the_same_network() {
    let dragonfly = Dragonfly::new(3, 2, 4, 2).network().unwrap();
    let tree = FatTree::new(2, 3, vec![2, 1], 3).network().unwrap();
    let sorted = |network: &Network| {
        shape(network)
            .into_iter()
            .map(|(count, peers)| (count, BinaryHeap::from(peers).into_sorted_vec()))
            .collect::<Vec<_>>()
    };
    for network in [dragonfly, tree, import(DOT, None).unwrap()] {
        let whole = [export::graphml(&network), export::dot(&network)];
        for text in
            whole.into_iter().chain(export::edge_list(&network)).chain(export::anynet(&network))
        {
            assert_eq!(sorted(&import(&text, None).unwrap()), sorted(&network), "{text}");
        }
    }
    let named = import(DOT, None).unwrap();
    for text in [export::graphml(&named), export::dot(&named)] {
        assert_eq!(format!("{:?}", import(&text, None).unwrap()), format!("{named:?}"));
    }
    assert!(export::anynet(&named).unwrap_err().problem.contains("parallel"));
}

fn is_read_or_refused_with_a_fix(text: &str) {
    match import(text, None) {
        Ok(network) => assert!(network.endpoint_count() >= 2),
        Err(error) => {
            assert!(!error.fix.is_empty());
            assert!(!matches!(error.place, Place::Text(span) if text.get(span.clone()).is_none()));
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_text_is_read_or_refused_with_a_fix(
        text in "((router|node|\\|V\\||ToRs|Servers|set\\(|incl_range\\(|[0-3]|9{20}|[=\")#é;-])[ \n,]?){0,24}",
    ) {
        is_read_or_refused_with_a_fix(&text);
    }

    #[test]
    fn so_is_a_damaged_file_of_any_format(
        sample in prop::sample::select(&[GRAPHML, IBSIM, DOT, "source,target,source_type,cycles\na,b,,2\nh,a,host\n"][..]),
        edits in prop::collection::vec((0..500usize, 0..9usize, "[\\[\\]<>{}\"&;:=,/*\\\\é\u{a0}0-2\n-]{0,2}"), 1..4),
    ) {
        let mut text: Vec<_> = sample.chars().collect();
        for (at, length, new) in edits {
            let at = at % text.len();
            text.splice(at..text.len().min(at + length), new.chars());
        }
        is_read_or_refused_with_a_fix(&String::from_iter(text));
    }
}
