use super::trees::{self, Form, Tree, peer};
use crate::{NetError, Network, Port, RouterId, Routing, Tables, Topology};

pub(super) const MOST_ROUTERS: usize = 4_096;

/// Several shortest paths, as OpenSM gives to the aliases of an InfiniBand port. Each layer prefers another
/// next router than the layer before, and then the link that has been used least.
#[derive(Clone, Copy, Debug)]
pub struct Lmc {
    /// How many aliases each destination has.
    pub layers: usize,
}

/// Shortest paths to `root`, which avoid the next hops of `before`, and then the channels with most `uses`.
pub(super) fn least_used(
    network: &Network,
    root: RouterId,
    before: Option<&Tree>,
    uses: &mut [usize],
) -> Tree {
    let lengths = network.nearest_first(root).1;
    let port = |router: RouterId| {
        let former =
            before.and_then(|it| it[router.index()]).map(|it| peer(network, router, it).index());
        let key = |&(port, next): &(Port, usize)| {
            (Some(next) == former, uses[network.channel(router, port)])
        };
        let (port, _) = network.nearer(router, &lengths).min_by_key(key)?;
        uses[network.channel(router, port)] += 1;
        Some(port)
    };
    network.routers().map(port).collect()
}

impl Routing for Lmc {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        trees::check_size(network, "lmc", MOST_ROUTERS, self.layers)?;
        let mut uses = vec![0; 2 * network.link_count()];
        let aliases = |dest| {
            let mut all = Vec::new();
            for _ in (0..self.layers).filter(|_| !network.endpoints(dest).is_empty()) {
                all.push(least_used(network, dest, all.last(), &mut uses));
            }
            all
        };
        trees::tables(
            network,
            self.layers,
            &Vec::from_iter(network.routers().map(aliases)),
            Form::Plain,
        )
    }
}
