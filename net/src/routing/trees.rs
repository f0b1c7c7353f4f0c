//! What the layered schemes share: the routes of one layer to one destination form a tree.

use super::shortest::{ranks, stage_by_way_of};
use crate::{Entry, Level, NetError, Network, Place, Port, RouterId, Tables, VcClasses};

/// By router: its port towards the root.
pub(super) type Tree = Vec<Option<Port>>;

/// The router that a port leads to.
pub(super) fn peer(network: &Network, router: RouterId, port: Port) -> RouterId {
    network.channel_links()[network.channel(router, port)].peer
}

/// The hops from `router` to the root.
pub(super) fn hops<'a>(
    network: &'a Network,
    tree: &'a [Option<Port>],
    router: RouterId,
) -> impl Iterator<Item = (RouterId, Port)> + 'a {
    let hop = |router: RouterId| Some((router, tree[router.index()]?));
    std::iter::successors(hop(router), move |&(at, port)| hop(peer(network, at, port)))
}

/// The shortest paths to `root` by the links that `weight` allows; see `Network::lightest_first`.
pub(super) fn lightest(
    network: &Network,
    root: RouterId,
    weight: impl Fn(RouterId, Port, usize) -> Option<u64>,
) -> Tree {
    let lengths = network.lightest_first(root, &weight).1;
    let port = |router: RouterId| {
        let total = |(port, link): (Port, &crate::Link)| {
            let step = weight(router, port, network.channel(router, port))?;
            Some((lengths[link.peer.index()].checked_add(step)?, port))
        };
        Some(network.links(router).filter_map(total).min().filter(|_| router != root)?.1)
    };
    network.routers().map(port).collect()
}

/// Refuses a network that has too many routers for a scheme, or too many entries in `count` layers.
pub(super) fn check_size(
    network: &Network,
    name: &str,
    most_routers: usize,
    count: usize,
) -> Result<(), NetError> {
    if network.router_count() > most_routers {
        let problem = format!("`{name}` takes up to {most_routers} routers");
        return Err(
            NetError::new(problem, "use `ecmp` or `ugal`").at(Place::Key("routing.algorithm"))
        );
    }
    Tables::check_size(network, &[Level { stride: 1, radix: count * network.router_count() }])
}

/// The one level of flat tables, unless there is nowhere to go.
pub(super) fn flat(network: &Network) -> Vec<Level> {
    Vec::from_iter((network.router_count() > 1).then(|| Level::flat(network)))
}

/// How trees become entries.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// An entry has all the cables to the tree's next router.
    Plain,
    /// The same, and the last VC class has only last hops, which shares short routes evenly among the VCs.
    LastApart,
    /// An entry has only the tree's own cable.
    OneCable,
}

/// Tables from the trees of each destination and layer. A destination without endpoints has none. Their VC
/// classes count the turns from down to up, as those of shortest paths do, so all layers share them.
pub(super) fn tables(
    network: &Network,
    count: usize,
    trees: &[Vec<Tree>],
    form: Form,
) -> Result<Tables, NetError> {
    let rank = ranks(network, true);
    let column = |layer, _, dest: usize| {
        let Some(tree): Option<&Tree> = trees[dest].get(layer) else { return Vec::new() };
        let mut stages = vec![None; tree.len()];
        let entry = |router: RouterId| {
            let unknown =
                hops(network, tree, router).take_while(|it| stages[it.0.index()].is_none());
            for (at, port) in Vec::from_iter(unknown).into_iter().rev() {
                let next = peer(network, at, port).index();
                let is_up = rank[next] < rank[at.index()];
                stages[at.index()] = Some(stage_before(stages[next], is_up, form));
            }
            let port = tree[router.index()]?;
            let ports = if form == Form::OneCable {
                port.into()
            } else {
                network.ports_to(router, peer(network, router, port))
            };
            Some(Entry::new(ports, u8::try_from(stages[router.index()]? / 2).unwrap_or(u8::MAX)))
        };
        network.routers().map(entry).collect()
    };
    let tables =
        Tables::with_path_layers(network, flat(network), VcClasses::layered(1), count, column)?;
    Ok(tables.with_falling_classes())
}

/// The stage of a hop, from that of the next unless it is the last.
pub(super) fn stage_before(next: Option<usize>, is_up: bool, form: Form) -> usize {
    stage_by_way_of(
        next.map_or(0, |stage| stage.max(2 * usize::from(form == Form::LastApart))),
        is_up,
    )
}

/// The same routes, of which no layer alone can deadlock, with a VC class for each layer.
pub(super) fn with_a_class_each(network: &Network, tables: &Tables) -> Result<Tables, NetError> {
    let (count, entry) =
        (tables.path_layers(), |layer, it: Option<Entry>| Some(Entry::new(it?.ports, layer as u8)));
    let column = |layer, _, dest| {
        network
            .routers()
            .map(tables.towards_in(layer, RouterId::at(dest)))
            .map(|it| entry(layer, it))
            .collect()
    };
    Tables::with_path_layers(network, flat(network), VcClasses::layered(count), count, column)
}

/// By layer: the hops from one router to another.
pub(super) fn lengths(network: &Network, tables: &Tables, ends: [RouterId; 2]) -> Vec<usize> {
    (0..tables.path_layers()).map(|layer| tables.path(network, layer, ends).count()).collect()
}

/// The same tables, whose sources take only the layers that are at most `slack` hops longer than the best.
pub(super) fn preferring_short(network: &Network, tables: Tables, slack: usize) -> Tables {
    let routes = tables.clone();
    tables.with_substitutes(network, |source, dest| {
        let lengths = lengths(network, &routes, [source, dest]);
        let most = lengths.iter().min().map_or(0, |least| least + slack);
        let short = (0..).zip(&lengths).filter(|(_, hops)| **hops <= most).map(|it| it.0);
        Vec::from_iter(short).into_iter().cycle().take(lengths.len()).collect()
    })
}
