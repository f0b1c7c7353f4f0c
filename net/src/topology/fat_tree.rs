use crate::{LinkClass, NetError, Network, NetworkBuilder, Place, RouterId, Topology, limits};

/// A k-ary n-tree, which may be tapered. Routers are numbered level by level, the leaves first.
#[derive(Clone, Debug)]
pub struct FatTree {
    arity: usize,
    levels: usize,
    uplinks: Vec<usize>,
    endpoints_per_router: usize,
}

impl FatTree {
    /// A router above the leaves has `arity` links down. `uplinks` gives a router's links up at each
    /// level but the top; in a full tree they equal `arity`.
    pub fn new(
        arity: usize,
        levels: usize,
        uplinks: Vec<usize>,
        endpoints_per_router: usize,
    ) -> Self {
        Self { arity, levels, uplinks, endpoints_per_router }
    }
}

impl Topology for FatTree {
    fn network(&self) -> Result<Network, NetError> {
        if self.uplinks.len() + 1 != self.levels {
            let problem = format!("{} levels have {} uplinks", self.levels, self.uplinks.len());
            let fix = "give one number of `uplinks` for each level but the top, leaves first";
            return Err(NetError::new(problem, fix).at(Place::Key("topology.uplinks")));
        }
        // A level has some subtrees, each with as many roots as the product of the uplinks below.
        let roots =
            |level: usize| self.uplinks[..level].iter().fold(1, |n, &up| up.saturating_mul(n));
        let subtrees = |level| self.arity.saturating_pow((self.uplinks.len() - level) as u32);
        let count = |level| subtrees(level).saturating_mul(roots(level));
        let first = |level| (0..level).map(count).fold(0, usize::saturating_add);
        let routers = first(self.levels);
        limits::check_size(routers, count(0).saturating_mul(self.endpoints_per_router), 0)?;
        let mut endpoints = vec![0; routers];
        endpoints[..count(0)].fill(self.endpoints_per_router);
        let mut builder = NetworkBuilder::new(endpoints);
        for (level, &uplinks) in self.uplinks.iter().enumerate() {
            for (index, uplink) in (0..count(level)).flat_map(|i| (0..uplinks).map(move |u| (i, u)))
            {
                let (subtree, root) = (index / roots(level), index % roots(level));
                let parent = subtree / self.arity * roots(level + 1) + root * uplinks + uplink;
                let ends = [first(level) + index, first(level + 1) + parent].map(RouterId::at);
                builder.link(ends[0], ends[1], LinkClass::Local);
            }
        }
        builder.build()
    }
}
