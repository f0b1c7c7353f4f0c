//! The fabric's collective trees: grown from the spec, proven, and packed for the routers.

use crate::elaborate::hardware::Hardware;
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::Branch;
use flitsmith_net::trees::{Grower, Tree};
use flitsmith_net::{EndpointId, Link, Network, Port, PortSet, RouterId};
use flitsmith_spec::Spec;
use num_bigint::BigUint;
use std::collections::BTreeSet;

/// Weighs each link by the cycles that a word takes to climb it and come back. `dead` has an end of
/// each cable to avoid.
pub(crate) fn grower<'a>(
    network: &'a Network,
    hardware: &Hardware,
    dead: &BTreeSet<(RouterId, Port)>,
) -> Grower<'a> {
    let one_way = |(router, port): (RouterId, Port)| {
        let (node, link) = (hardware.node(router), hardware.link(router, port));
        let engine = hardware.fabric.collective.map_or(0, |sizes| sizes.depth(node.radix()));
        (link.crossing_cycles(&hardware.fabric)[1] + engine + 1) as u64
    };
    Grower::new(network, |router, port, link: &Link| {
        let ends = [(router, port), (link.peer, link.peer_port)];
        (!ends.iter().any(|end| dead.contains(end))).then(|| ends.map(one_way).iter().sum())
    })
}

pub(crate) fn proven(tree: Tree, network: &Network) -> Result<Tree, Error> {
    let refuse = |why| {
        let problem = format!("a collective tree fails its proof: {why}");
        Error::new(ErrorKind::Design, problem, "choose other members or another root")
    };
    tree.prove(network).map_err(refuse).map(|()| tree)
}

pub(crate) fn grow(
    spec: &Spec,
    network: &Network,
    hardware: &Hardware,
) -> Result<Vec<Tree>, Error> {
    if spec.collective().trees.is_empty() {
        return Ok(Vec::new());
    }
    let (mut grower, mut trees) = (grower(network, hardware, &BTreeSet::new()), Vec::new());
    for (index, wish) in spec.collective().trees.iter().enumerate() {
        let within = |key: &str, what: &str, number: Option<usize>, count: usize| match number {
            Some(number) if number >= count => {
                let fix = format!("give {what}s from 0 to {}", count - 1);
                let error = Error::input(
                    format!("tree {index} names {what} {number}, which does not exist"),
                    fix,
                );
                Err(spec.locate(error, &[&format!("collective.tree[{index}].{key}")]))
            }
            _ => Ok(()),
        };
        let ranges = wish.members.clone().unwrap_or(vec![0..=network.endpoint_count() - 1]);
        let highest = ranges.iter().map(|range| *range.end()).max();
        within("members", "endpoint", highest, network.endpoint_count())?;
        within("root", "router", wish.root, network.router_count())?;
        let members: BTreeSet<_> = ranges.into_iter().flatten().map(EndpointId::at).collect();
        let tree = grower.grow(&Vec::from_iter(members), wish.root.map(RouterId::at));
        trees.push(proven(tree.expect("a network is connected"), network)?);
    }
    Ok(trees)
}

/// A router's part of a tree, as its port and its registers take it. It waits longer than any router
/// below it, so that a timeout names the child that is really missing.
pub(crate) fn packed(hardware: &Hardware, tree: &Tree, router: RouterId) -> BigUint {
    let branch = tree.branches[router.index()];
    let parent = branch.parent.map_or(0, |port| PortSet::from(port).0);
    Branch::pack(hardware.node(router), branch.children.0, parent, 2 * branch.height)
}
