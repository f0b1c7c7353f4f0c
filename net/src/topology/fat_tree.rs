use crate::layout::{Form, Layout};
use crate::{NetError, Network, NetworkBuilder, Place, Topology, limits};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// A k-ary n-tree, which may be tapered. Routers are numbered level by level, the leaves first.
#[derive(Clone, Debug)]
pub struct FatTree {
    arity: usize,
    levels: usize,
    uplinks: Vec<usize>,
    endpoints_per_router: usize,
    multiplicity: usize,
    seed: u64,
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
        Self { arity, levels, uplinks, endpoints_per_router, multiplicity: 1, seed: 0 }
    }

    /// A multi-fat-tree: the same routers under `multiplicity` wirings. Each but the first shuffles the
    /// roots of every subtree, so that a router has several ways down to it.
    pub fn multiplied(self, multiplicity: usize, seed: u64) -> Self {
        Self { multiplicity, seed, ..self }
    }

    /// The roots of one subtree at a level: the product of the uplinks below.
    fn roots(&self, level: usize) -> usize {
        self.uplinks[..level].iter().fold(1, |n, &up| up.saturating_mul(n))
    }

    fn count(&self, level: usize) -> usize {
        self.arity
            .saturating_pow((self.uplinks.len() - level) as u32)
            .saturating_mul(self.roots(level))
    }
}

impl Topology for FatTree {
    fn layout(&self) -> Layout {
        let pods = |level| {
            (0..self.count(level)).map(move |index| index / [self.arity, self.roots(1)][level])
        };
        Layout::grouped(Form::Tiers, (0..if self.levels > 2 { 2 } else { 0 }).flat_map(pods))
    }

    fn network(&self) -> Result<Network, NetError> {
        if self.uplinks.len() + 1 != self.levels {
            let problem = format!("{} levels have {} uplinks", self.levels, self.uplinks.len());
            let fix = "give one number of `uplinks` for each level but the top, leaves first";
            return Err(NetError::new(problem, fix).at(Place::Key("topology.uplinks")));
        }
        limits::check_positive(&[&[self.arity, self.multiplicity], &self.uplinks[..]].concat())?;
        let count = |level| self.count(level);
        let first = |level| (0..level).map(count).fold(0, usize::saturating_add);
        let routers = first(self.levels);
        limits::check_size(
            routers,
            count(0).saturating_mul(self.endpoints_per_router),
            self.arity.saturating_mul(self.multiplicity),
        )?;
        let mut endpoints = vec![0; routers];
        endpoints[..count(0)].fill(self.endpoints_per_router);
        let mut builder = NetworkBuilder::new(endpoints);
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        for (level, &uplinks) in self.uplinks.iter().enumerate() {
            let roots = self.roots(level);
            for (wiring, subtree) in
                (0..self.multiplicity).flat_map(|w| (0..count(level) / roots).map(move |s| (w, s)))
            {
                let mut children: Vec<_> =
                    (0..roots * uplinks).map(|parent| parent / uplinks).collect();
                if wiring > 0 {
                    children.shuffle(&mut random);
                }
                let parents = first(level + 1) + subtree / self.arity * roots * uplinks;
                for (parent, child) in children.into_iter().enumerate() {
                    builder.join(first(level) + subtree * roots + child, parents + parent);
                }
            }
        }
        builder.build()
    }
}
