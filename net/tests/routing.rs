//! Sizes, routes and the proof, on the families and on random graphs.

use flitsmith_net::routing::{Dal, Minimal, Multipath, UpDown, Valiant};
use flitsmith_net::topology::{Crossbar, Dragonfly, FatTree, Grid, HyperX, SlimFly};
use flitsmith_net::*;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// The fewest VCs that the proof accepts, and the longest route.
fn minimal(topology: &dyn Topology) -> (usize, usize) {
    routed(topology, &Minimal, None)
}

fn routed(topology: &dyn Topology, routing: &dyn Routing, vcs: Option<usize>) -> (usize, usize) {
    let network = topology.network().unwrap();
    let tables = routing.tables(topology, &network, vcs).unwrap();
    let proof = prove(&network, &tables, &|| ()).unwrap();
    assert_eq!(proof.cycle(tables.layers()), None);
    ((1..).find(|&vcs| proof.cycle(vcs).is_none()).unwrap(), proof.longest_route())
}

#[test]
fn families_have_their_closed_form_sizes() {
    // Routers, endpoints, links, radix, diameter, VCs.
    let rows: [(&dyn Topology, [usize; 6]); 14] = [
        (&Crossbar::new(16), [1, 16, 0, 16, 0, 1]),
        (&Grid::torus(vec![3], 1), [3, 3, 3, 3, 1, 1]),
        (&Grid::torus(vec![9], 2), [9, 18, 9, 4, 4, 2]),
        (&Grid::mesh(vec![8, 8], 1), [64, 64, 112, 5, 14, 1]),
        (&Grid::torus(vec![8, 2, 5], 1), [80, 80, 200, 6, 7, 2]),
        (&Dragonfly::new(4, 2, 9, 2), [36, 72, 90, 7, 3, 2]),
        (&Dragonfly::new(8, 4, 33, 4), [264, 1056, 1452, 15, 3, 2]),
        (&HyperX::new(vec![4, 3], vec![1, 2], 4), [12, 48, 42, 11, 2, 1]),
        (&FatTree::new(4, 3, vec![4, 4], 4), [48, 64, 128, 8, 4, 1]),
        (&FatTree::new(4, 3, vec![2, 3], 4), [30, 64, 56, 7, 4, 1]),
        (&SlimFly::new(5, 4), [50, 200, 175, 11, 2, 2]),
        (&SlimFly::new(7, 6), [98, 588, 539, 17, 2, 2]),
        (&SlimFly::new(11, 9), [242, 2178, 2057, 26, 2, 2]),
        (&SlimFly::new(19, 15), [722, 10830, 10469, 44, 2, 2]),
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
fn a_slim_fly_has_diameter_2_at_every_prime_power() {
    let built = |q| Some((q, SlimFly::new(q, 1).network().ok()?));
    let networks: Vec<_> = (0..=32).filter_map(built).collect();
    let orders: Vec<_> = networks.iter().map(|(q, _)| *q).collect();
    assert_eq!(orders, [3, 4, 5, 7, 8, 9, 11, 13, 16, 17, 19, 23, 25, 27, 29, 31, 32]);
    for (q, network) in networks {
        assert_eq!(network.distances().diameter, 2, "q = {q}");
        assert!(network.routers().all(|router| network.links(router).len() == SlimFly::degree(q)));
    }
}

#[test]
fn detours_take_the_vcs_of_the_literature() {
    let (dragonfly, hyperx) =
        (Dragonfly::new(4, 2, 9, 2), HyperX::new(vec![4, 3, 3], vec![1; 3], 1));
    let rows: [(&dyn Topology, &dyn Routing, usize); 7] = [
        (&dragonfly, &Valiant::ALWAYS, 3),
        (&dragonfly, &Valiant::UGAL, 3),
        (&dragonfly, &Valiant::PAR, 4),
        (&hyperx, &Valiant::UGAL, 2),
        (&hyperx, &Dal, 2),
        (&Grid::torus(vec![8], 1), &Valiant::UGAL_L, 4),
        (&SlimFly::new(5, 1), &Valiant::UGAL, 4),
    ];
    for (index, (topology, routing, vcs)) in rows.into_iter().enumerate() {
        assert_eq!(routed(topology, routing, None).0, vcs, "row {index}");
    }
}

#[test]
fn a_local_a_global_and_a_local_hop_on_one_class_are_refused() {
    let dragonfly = Dragonfly::new(4, 2, 9, 2);
    let network = dragonfly.network().unwrap();
    // The classes are: local before the global hop, local after it, and global.
    let cycle = |outbound: [usize; 3], onward: [usize; 3]| {
        let leg = |layers: [usize; 3]| VcClasses { classes: layers.map(|l| l..l + 1).into() };
        let through_a_router = Detours::new(2, [onward, outbound, onward].map(leg));
        let tables = Minimal.tables(&dragonfly, &network, None).unwrap();
        let tables = tables.with_detours(&network, through_a_router).unwrap();
        prove(&network, &tables, &|| ()).unwrap().cycle(tables.layers())
    };
    assert_eq!(cycle([0, 1, 0], [2, 3, 2]), None);
    assert!(cycle([0, 0, 0], [1, 2, 1]).unwrap().iter().all(|channel| channel.vc == Vc(0)));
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

    #[test]
    fn what_is_left_of_any_graph_is_routed_in_one_vc(network in graph(), cuts: [u8; 3]) {
        let ends: Vec<_> = network.routers().flat_map(|r| network.links(r).map(move |l| (r, l.0))).collect();
        let islands = network.islands(&cuts.iter().map(|&k| ends[usize::from(k) % ends.len()]).collect());
        prop_assert_eq!(islands.iter().map(|i| i.routers.len()).sum::<usize>(), network.router_count());
        for whole in islands.iter().filter_map(|island| island.network.as_ref()).chain([&network]) {
            prop_assert_eq!(routed(whole, &UpDown, None).0, 1);
        }
    }

    #[test]
    fn more_paths_and_detours_stay_within_their_vcs(network in graph(), spare in 0..3usize) {
        let layers = Minimal.tables(&network, &network, None).unwrap().layers();
        let (vcs, longest) = routed(&network, &Multipath(Selection::Random), Some(layers + spare));
        prop_assert!(vcs <= layers + spare);
        prop_assert_eq!(longest, network.distances().diameter);
        prop_assert!(routed(&network, &Valiant::UGAL, None).0 <= 2 * layers);
    }
}
