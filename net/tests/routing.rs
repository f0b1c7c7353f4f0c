//! Sizes, routes and the proof, on the families and on random graphs.

use flitsmith_net::routing::Minimal;
use flitsmith_net::topology::{Crossbar, Dragonfly, Grid};
use flitsmith_net::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// The fewest VCs that the proof accepts, and the longest route.
fn minimal(topology: &dyn Topology) -> (usize, usize) {
    let network = topology.network().unwrap();
    let tables = Minimal.tables(topology, &network, None).unwrap();
    let proof = prove(&network, &tables, &|| ()).unwrap();
    assert_eq!(proof.cycle(tables.classes().layers()), None);
    ((1..).find(|&vcs| proof.cycle(vcs).is_none()).unwrap(), proof.longest_route())
}

#[test]
fn families_have_their_closed_form_sizes() {
    // Routers, endpoints, links, radix, diameter, VCs.
    let rows: [(&dyn Topology, [usize; 6]); 7] = [
        (&Crossbar::new(16), [1, 16, 0, 16, 0, 1]),
        (&Grid::torus(vec![3], 1), [3, 3, 3, 3, 1, 1]),
        (&Grid::torus(vec![9], 2), [9, 18, 9, 4, 4, 2]),
        (&Grid::mesh(vec![8, 8], 1), [64, 64, 112, 5, 14, 1]),
        (&Grid::torus(vec![8, 2, 5], 1), [80, 80, 200, 6, 7, 2]),
        (&Dragonfly::new(4, 2, 9, 2), [36, 72, 90, 7, 3, 2]),
        (&Dragonfly::new(8, 4, 33, 4), [264, 1056, 1452, 15, 3, 2]),
    ];
    for (topology, expected) in rows {
        let n = topology.network().unwrap();
        let (diameter, (vcs, longest)) = (n.distances().diameter, minimal(topology));
        let sizes = [n.router_count(), n.endpoint_count(), n.link_count(), n.max_radix()];
        assert_eq!([&sizes[..], &[diameter, vcs]].concat(), expected);
        assert_eq!(longest, diameter);
    }
}

#[test]
fn a_reported_cycle_is_a_closed_walk() {
    let torus = Grid::torus(vec![8, 8], 1);
    let network = torus.network().unwrap();
    let tables = Minimal.tables(&torus, &network, None).unwrap();
    let cycle = prove(&network, &tables, &|| ()).unwrap().cycle(1).unwrap();
    assert_eq!(cycle.len(), 8);
    for (channel, next) in cycle.iter().zip(cycle.iter().cycle().skip(1)) {
        assert_eq!(network.link(channel.router, channel.port).unwrap().peer, next.router);
    }
}

#[test]
fn tables_that_do_not_deliver_are_refused() {
    let line = Grid::mesh(vec![3], 1).network().unwrap();
    // The middle router's port for router 2 is replaced; port 1 leads back and port 2 on.
    let fault = |port: Option<u8>| {
        let column = |_, dest: usize| {
            let entry = |router: RouterId| {
                let next = if dest > router.index() { router.0 + 1 } else { router.0.max(1) - 1 };
                let ports = match (router.0, dest) {
                    (1, 2) => Port(port?).into(),
                    _ => line.ports_to(router, RouterId(next)),
                };
                (router.index() != dest).then_some(Entry::new(ports, 0))
            };
            line.routers().map(entry).collect()
        };
        let tables = Tables::new(&line, vec![Level::flat(&line)], VcClasses::layered(1), column);
        prove(&line, &tables.unwrap(), &|| ()).err().map(|fault| fault.to_string())
    };
    assert_eq!(fault(Some(2)), None);
    assert_eq!(fault(None).unwrap(), "router 1 has no route to router 2");
    assert_eq!(fault(Some(1)).unwrap(), "packets for router 2 can circle through router 0");
    assert_eq!(fault(Some(9)).unwrap(), "the entry at router 1 for router 2 leads nowhere");
}

/// A random tree with more links added, some of them parallel.
fn graph() -> impl Strategy<Value = Network> {
    let picks = || prop::collection::vec(any::<prop::sample::Index>(), 1..40);
    (picks(), picks()).prop_map(|(parents, extra)| {
        let routers = parents.len() + 1;
        let mut builder = NetworkBuilder::new(vec![1; routers]);
        let tree = parents.iter().enumerate().map(|(k, parent)| (k + 1, parent.index(k + 1)));
        let extra =
            extra.chunks_exact(2).map(|ends| (ends[0].index(routers), ends[1].index(routers)));
        for (a, b) in tree.chain(extra).filter(|(a, b)| a != b) {
            builder.link(RouterId::at(a), RouterId::at(b), LinkClass::Local);
        }
        builder.build().unwrap()
    })
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_graph_gets_shortest_routes_in_few_vcs(network in graph()) {
        let searches = || network.routers().flat_map(|router| network.breadth_first(router).1);
        let (diameter, total) = (searches().max().unwrap() as usize, searches().sum::<u32>());
        let (distances, routers) = (network.distances(), network.router_count());
        prop_assert_eq!(distances.diameter, diameter);
        prop_assert_eq!(distances.mean, f64::from(total) / (routers * (routers - 1)) as f64);
        let (vcs, longest) = minimal(&network);
        prop_assert_eq!(longest, diameter);
        prop_assert!(vcs <= 1 + diameter / 2);
    }
}
