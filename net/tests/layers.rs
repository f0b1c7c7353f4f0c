//! The layered schemes and Nue, on random graphs.

use flitsmith_net::routing::{FatPaths, Lmc, MultiUpDown, Nue, Past, Source, Spain, Wcmp};
use flitsmith_net::topology::{RandomGraph, Recipe};
use flitsmith_net::{Network, Routing, Topology, prove};

fn graph(seed: u64) -> Network {
    let (routers, degree) = (10 + 2 * (seed as usize % 16), 3 + seed as usize % 4);
    RandomGraph::new(Recipe::Jellyfish, routers, degree, seed, 2).network().unwrap()
}

/// The VCs that it takes, with which it is proven, and its longest route.
fn proven(routing: &dyn Routing, network: &Network, vcs: Option<usize>) -> (usize, usize) {
    let tables = routing.tables(network, network, vcs).unwrap();
    let proof = prove(network, &tables, &|| ()).unwrap();
    assert_eq!(proof.cycle(tables.layers()), None);
    (tables.layers(), proof.longest_route())
}

#[test]
fn nue_is_proven_with_one_vc_on_a_hundred_graphs() {
    assert!((0..100).all(|seed| proven(&Nue, &graph(seed), Some(1)).0 == 1));
}

#[test]
fn every_scheme_is_proven_and_those_of_shortest_paths_take_no_longer_one() {
    let shortest: [&dyn Routing; 4] =
        [&Lmc { layers: 3 }, &Wcmp { layers: 5 }, &Past { has_random_roots: false }, &Source];
    let others: [&dyn Routing; 4] = [
        &FatPaths { layers: 9 },
        &Spain { layers: None },
        &Past { has_random_roots: true },
        &MultiUpDown { layers: None },
    ];
    for network in (0..20).map(graph) {
        let diameter = network.distances().diameter;
        assert!(shortest.iter().all(|&it| proven(it, &network, None).1 == diameter));
        assert!(others.iter().all(|&it| proven(it, &network, None).1 >= diameter));
        assert!(proven(others[0], &network, None).1 <= (diameter + 1).max(4));
    }
}
