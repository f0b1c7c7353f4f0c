//! Random families, and the routing that suits them.

use flitsmith_net::routing::{Lash, Minimal};
use flitsmith_net::topology::{RandomGraph, Recipe};
use flitsmith_net::{Network, RouterId, Routing, Topology, prove};

fn graph(recipe: Recipe, routers: usize, degree: usize) -> Network {
    RandomGraph::new(recipe, routers, degree, 1, 1).network().unwrap()
}

/// A stored spec must go on giving the same network.
#[test]
fn a_seed_fixes_a_regular_graph() {
    let peers = [Recipe::Jellyfish, Recipe::Xpander, Recipe::Shortcuts].map(|recipe| {
        let network = graph(recipe, 40, 3);
        assert!(network.routers().all(|router| network.radix(router) == 4));
        network.links(RouterId(0)).map(|(_, link)| link.peer.0).collect::<Vec<_>>()
    });
    assert_eq!(peers, [[6, 34, 38], [13, 28, 37], [1, 12, 39]]);
}

#[test]
fn lash_keeps_to_shortest_paths_until_the_vcs_run_out() {
    let network = graph(Recipe::Shortcuts, 120, 3);
    let [longest, minimal] = [&Lash as &dyn Routing, &Minimal].map(|routing| {
        let tables = routing.tables(&network, &network, None).unwrap();
        let proof = prove(&network, &tables, &|| ()).unwrap();
        assert!(proof.cycle(tables.layers()).is_none());
        proof.longest_route()
    });
    assert_eq!(longest, minimal);
    for vcs in [1, 2] {
        let tables = Lash.tables(&network, &network, Some(vcs)).unwrap();
        let proof = prove(&network, &tables, &|| ()).unwrap();
        assert!(
            tables.layers() == vcs && proof.cycle(vcs).is_none() && proof.longest_route() > minimal
        );
    }
}
