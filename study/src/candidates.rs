//! The sizes of each family that meet a goal, by closed forms.

use super::{Goal, Prices};
use flitsmith_net::limits::ROUTERS;
use flitsmith_net::topology::SlimFly;

/// A family's name in the ranking, and its search.
type Search = (&'static str, fn(&mut Offers));

pub(super) const SEARCHES: &[Search] = &[
    ("crossbar", |offers| offers.crossbar()),
    ("hyperx, regular", |offers| offers.hyperx(true)),
    ("hyperx, irregular", |offers| offers.hyperx(false)),
    ("dragonfly", |offers| offers.dragonfly()),
    ("megafly", |offers| offers.megafly()),
    ("slimfly", |offers| offers.slimfly()),
    ("leaf-spine", |offers| offers.leaf_spine()),
    ("clos", |offers| offers.clos()),
    ("fat-tree", |offers| offers.fat_trees(false)),
    ("fat-tree, equal tiers", |offers| offers.fat_trees(true)),
    ("jellyfish", |offers| offers.expander("jellyfish")),
    ("xpander", |offers| offers.expander("xpander")),
    ("mesh", |offers| offers.grid("mesh", 1.0)),
    ("torus", |offers| offers.grid("torus", 2.0)),
    ("hypercube", |offers| offers.hypercube()),
];

/// How many of a family's sizes are built and priced.
const KEPT: usize = 3;
/// The most that the dearest tier of a fat tree with equal tiers costs, over the cheapest, for it to
/// be ranked by cost and not by that ratio.
const EQUAL: f64 = 1.1;

/// What a size needs, and gives.
#[derive(Clone, Copy)]
struct Size {
    routers: usize,
    /// Those with endpoints, and the endpoints of each.
    leaves: usize,
    each: usize,
    radix: usize,
    /// Links inside a cabinet, and between two.
    links: [usize; 2],
    /// The links across the bisection.
    cut: f64,
}

/// The best sizes of one family so far.
pub(super) struct Offers<'a> {
    goal: &'a Goal,
    /// Of a router, an endpoint's link, a link inside a cabinet, and a longer one.
    unit: [f64; 4],
    /// A rank, lowest first, and the keys of `[topology]`.
    pub best: Vec<(f64, String)>,
}

/// The links between the halves of a fully connected set.
fn halves(count: usize) -> f64 {
    (count / 2 * count.div_ceil(2)) as f64
}

impl<'a> Offers<'a> {
    pub fn new(goal: &'a Goal, prices: &Prices) -> Self {
        let link = |metres, ports| {
            prices.cable(metres).map_or(0.0, |cable| cable.price(metres)) + ports * prices.price[1]
        };
        let unit = [
            prices.price[0],
            link(prices.inside, 1.0),
            link(prices.inside, 2.0),
            link(4.0 * prices.overhead, 2.0),
        ];
        Self { goal, unit, best: Vec::new() }
    }

    fn estimate(&self, size: Size) -> f64 {
        let counts = [size.routers, size.leaves * size.each, size.links[0], size.links[1]];
        counts.iter().zip(self.unit).map(|(&count, unit)| count as f64 * unit).sum()
    }

    fn offer(&mut self, size: Size, keys: impl FnOnce() -> String) {
        self.rank(size, self.estimate(size), keys);
    }

    fn rank(&mut self, size: Size, rank: f64, keys: impl FnOnce() -> String) {
        let Size { routers, leaves, each, radix, cut, .. } = size;
        let fits = routers <= ROUTERS
            && radix <= self.goal.radix
            && leaves * each >= self.goal.endpoints
            && cut >= self.goal.bisection * (leaves * each) as f64 / 2.0;
        let place = self.best.partition_point(|(known, _)| *known <= rank);
        if fits && place < KEPT {
            self.best.insert(place, (rank, format!("{}\nendpoints_per_router = {each}", keys())));
            self.best.truncate(KEPT);
        }
    }

    /// Each count of endpoints a router, with the routers that it takes.
    fn splits(&self) -> impl Iterator<Item = (usize, usize)> + use<> {
        let endpoints = self.goal.endpoints;
        (1..self.goal.radix)
            .map(move |each| (each, endpoints.div_ceil(each).max(2)))
            .filter(|(_, leaves)| *leaves <= ROUTERS)
    }

    /// The links up that `down` links below need.
    fn needed(&self, down: usize) -> usize {
        ((self.goal.bisection * down as f64 - 1e-9).ceil() as usize).max(1)
    }

    fn crossbar(&mut self) {
        let ports = self.goal.endpoints;
        self.best.extend(
            (ports <= self.goal.radix)
                .then(|| (0.0, format!("kind = \"crossbar\"\nports = {ports}"))),
        );
    }

    fn hyperx(&mut self, is_regular: bool) {
        for (each, routers) in self.splits() {
            self.grow_hyperx(is_regular, each, routers, &mut Vec::new(), self.goal.radix - each);
        }
    }

    /// Adds dimensions, each at least as long as the last, until there are `routers`.
    fn grow_hyperx(
        &mut self,
        is_regular: bool,
        each: usize,
        routers: usize,
        rows: &mut Vec<(usize, usize)>,
        ports: usize,
    ) {
        let count: usize = rows.iter().map(|row| row.0).product();
        if count >= routers {
            let links = |rows: &[(usize, usize)]| {
                rows.iter().map(|(dim, trunk)| count * (dim - 1) * trunk / 2).sum()
            };
            let cut = rows
                .iter()
                .map(|&(dim, trunk)| (count / dim * trunk) as f64 * halves(dim))
                .fold(f64::MAX, f64::min);
            // The longest dimension comes first, as that is the one inside a cabinet.
            let (others, longest) = rows.split_at(rows.len() - 1);
            let size = Size {
                routers: count,
                leaves: count,
                each,
                radix: self.goal.radix - ports,
                links: [links(longest), links(others)],
                cut,
            };
            let (dims, trunks): (Vec<_>, Vec<_>) = rows.iter().rev().copied().unzip();
            if is_regular || dims[0] != dims[dims.len() - 1] {
                self.offer(size, || {
                    format!("kind = \"hyperx\"\ndims = {dims:?}\ntrunks = {trunks:?}")
                });
            }
            return;
        }
        let (last, missing) = (rows.last().map(|row| row.0), routers.div_ceil(count));
        let dims = match last {
            Some(last) if is_regular => last..=last,
            _ => last.unwrap_or(2)..=missing.max(last.unwrap_or(2)).min(ports + 1),
        };
        for dim in dims {
            let trunk = ((self.goal.bisection * (each * dim) as f64 / 2.0 / halves(dim) - 1e-9)
                .ceil() as usize)
                .max(1);
            if let Some(left) =
                ports.checked_sub((dim - 1) * trunk).filter(|_| count * dim <= ROUTERS)
            {
                rows.push((dim, trunk));
                self.grow_hyperx(is_regular, each, routers, rows, left);
                rows.pop();
            }
        }
    }

    /// The links between two of `groups` that the bisection takes, and what they come to.
    fn global(&self, groups: usize, endpoints: usize) -> (usize, usize, f64) {
        let per_pair = ((self.goal.bisection * endpoints as f64 / 2.0 / halves(groups)).ceil()
            as usize)
            .max(1);
        (per_pair, per_pair * groups * (groups - 1) / 2, per_pair as f64 * halves(groups))
    }

    fn dragonfly(&mut self) {
        for (each, routers) in self.splits() {
            for size in 2..self.goal.radix - each {
                let groups = routers.div_ceil(size).max(2);
                let (routers, (per_pair, global, cut)) =
                    (groups * size, self.global(groups, groups * size * each));
                let (links, cut) = (
                    (per_pair * (groups - 1)).div_ceil(size),
                    cut.min(groups as f64 * halves(size)),
                );
                let keys = || {
                    format!(
                        "kind = \"dragonfly\"\nrouters_per_group = {size}\nglobal_links = {links}\ngroups = {groups}\nlinks_per_pair = {per_pair}"
                    )
                };
                self.offer(
                    Size {
                        routers,
                        leaves: routers,
                        each,
                        radix: each + size - 1 + links,
                        links: [routers * (size - 1) / 2, global],
                        cut,
                    },
                    keys,
                );
            }
        }
    }

    fn megafly(&mut self) {
        for (each, leaves) in self.splits() {
            for (size, spines) in (2..self.goal.radix)
                .flat_map(|size| (self.needed(each)..=each).map(move |spines| (size, spines)))
                .collect::<Vec<_>>()
            {
                let groups = leaves.div_ceil(size).max(2);
                let (leaves, (per_pair, _, cut)) =
                    (groups * size, self.global(groups, groups * size * each));
                let links = (per_pair * (groups - 1)).div_ceil(spines);
                let keys = || {
                    format!(
                        "kind = \"megafly\"\nleaves = {size}\nspines = {spines}\nglobal_links = {links}\ngroups = {groups}"
                    )
                };
                let radix = (each + spines).max(size + links);
                self.offer(
                    Size {
                        routers: leaves + groups * spines,
                        leaves,
                        each,
                        radix,
                        links: [leaves * spines, groups * spines * links / 2],
                        cut,
                    },
                    keys,
                );
            }
        }
    }

    fn slimfly(&mut self) {
        for q in (3..self.goal.radix).filter(|&q| SlimFly::exists(q)) {
            let (routers, degree) = (2 * q * q, SlimFly::degree(q));
            let each = self.goal.endpoints.div_ceil(routers);
            let size = Size {
                routers,
                leaves: routers,
                each,
                radix: each + degree,
                links: [q * q * (degree - q), q.pow(3)],
                cut: q.pow(3) as f64 / 2.0,
            };
            self.offer(size, || format!("kind = \"slimfly\"\nq = {q}"));
        }
    }

    fn leaf_spine(&mut self) {
        for (each, leaves) in self.splits() {
            for trunks in 1..=self.goal.radix / leaves {
                let spines = self.needed(each).div_ceil(trunks);
                let (up, keys) = (spines * trunks, || {
                    format!(
                        "kind = \"leaf-spine\"\nleaves = {leaves}\nspines = {spines}\ntrunks = {trunks}"
                    )
                });
                self.offer(
                    Size {
                        routers: leaves + spines,
                        leaves,
                        each,
                        radix: each + up,
                        links: [0, leaves * up],
                        cut: (leaves / 2 * up) as f64,
                    },
                    keys,
                );
            }
        }
    }

    fn clos(&mut self) {
        for (each, leaves) in self.splits() {
            for (pods, spines) in (2..=self.goal.radix)
                .flat_map(|pods| (self.needed(each)..=each).map(move |spines| (pods, spines)))
                .collect::<Vec<_>>()
            {
                let size = leaves.div_ceil(pods);
                let uplinks = self.needed(pods * size * each).div_ceil(pods / 2 * 2 * spines);
                let keys = || {
                    format!(
                        "kind = \"clos\"\npods = {pods}\nleaves = {size}\nspines = {spines}\nuplinks = {uplinks}"
                    )
                };
                let (routers, links) = (
                    pods * (size + spines) + spines * uplinks,
                    [pods * size * spines, pods * spines * uplinks],
                );
                let (radix, cut) =
                    ((each + spines).max(size + uplinks), (pods / 2 * spines * uplinks) as f64);
                self.offer(Size { routers, leaves: pods * size, each, radix, links, cut }, keys);
            }
        }
    }

    fn fat_trees(&mut self, is_equal: bool) {
        for (arity, levels) in
            (2..=self.goal.radix).flat_map(|arity| (2..=5).map(move |levels| (arity, levels)))
        {
            let leaves = arity.pow(levels - 1);
            let each = self.goal.endpoints.div_ceil(leaves);
            if leaves <= ROUTERS && each < self.goal.radix {
                let size = Size {
                    routers: leaves,
                    leaves,
                    each,
                    radix: arity,
                    links: [0; 2],
                    cut: f64::MAX,
                };
                self.grow_tree(
                    is_equal,
                    arity,
                    size,
                    &mut Vec::new(),
                    &mut vec![self.estimate(size)],
                );
            }
        }
    }

    /// Adds levels until there is one subtree. `costs` are those of the tiers so far.
    fn grow_tree(
        &mut self,
        is_equal: bool,
        arity: usize,
        size: Size,
        uplinks: &mut Vec<usize>,
        costs: &mut Vec<f64>,
    ) {
        let subtrees = size.leaves / arity.pow(uplinks.len() as u32);
        if subtrees == 1 {
            let spread = costs.iter().copied().fold(0.0, f64::max)
                / costs.iter().copied().fold(f64::MAX, f64::min);
            let rank = if is_equal && spread > EQUAL { spread * 1e30 } else { self.estimate(size) };
            return self.rank(size, rank, || {
                format!(
                    "kind = \"fat-tree\"\narity = {arity}\nlevels = {}\nuplinks = {uplinks:?}",
                    costs.len()
                )
            });
        }
        let (below, down) = (
            subtrees * uplinks.iter().product::<usize>(),
            if uplinks.is_empty() { size.each } else { arity },
        );
        let fewest = self.needed(size.leaves * size.each).div_ceil(below);
        let even =
            (costs[0] / below as f64 / (self.unit[3] + self.unit[0] / arity as f64)) as usize;
        for up in (fewest..=self.goal.radix - down)
            .filter(|&up| up <= fewest + 1 || (is_equal && (even..=even * 3 / 2 + 1).contains(&up)))
        {
            let (links, mut grown) = (below * up, size);
            grown.routers += links / arity;
            grown.links[usize::from(!uplinks.is_empty() || subtrees == arity)] += links;
            (grown.radix, grown.cut) = (
                size.radix.max(down + up),
                size.cut.min((links / subtrees * (subtrees / 2)) as f64),
            );
            uplinks.push(up);
            costs.push(self.estimate(grown) - self.estimate(size));
            self.grow_tree(is_equal, arity, grown, uplinks, costs);
            uplinks.pop();
            costs.pop();
        }
    }

    /// A large random graph of degree d has about d / 4 - 0.38 √d links a router across its bisection.
    fn expander(&mut self, kind: &str) {
        for (each, routers) in self.splits() {
            for degree in 3..=self.goal.radix - each {
                let routers = if kind == "xpander" {
                    routers.next_multiple_of(degree + 1)
                } else {
                    routers.max(degree + 1)
                };
                let cut = routers as f64 * (degree as f64 / 4.0 - 0.38 * (degree as f64).sqrt());
                let size = Size {
                    routers,
                    leaves: routers,
                    each,
                    radix: each + degree,
                    links: [0, routers * degree / 2],
                    cut,
                };
                self.offer(size, || {
                    format!("kind = \"{kind}\"\nrouters = {routers}\ndegree = {degree}")
                });
            }
        }
    }

    /// `ways` is the links of one row across the bisection.
    fn grid(&mut self, kind: &str, ways: f64) {
        for ((each, routers), dimensions) in
            self.splits().flat_map(|split| (1..=6).map(move |dimensions| (split, dimensions)))
        {
            let mut dims = vec![3; dimensions];
            while dims.iter().product::<usize>() < routers {
                dims[dimensions - 1] += 1;
                dims.sort_unstable_by(|a, b| b.cmp(a));
            }
            let routers: usize = dims.iter().product();
            let size = Size {
                routers,
                leaves: routers,
                each,
                radix: each + 2 * dimensions,
                links: [routers, routers * (dimensions - 1)],
                cut: ways * (routers / dims[0]) as f64,
            };
            self.offer(size, || format!("kind = \"{kind}\"\ndims = {dims:?}"));
        }
    }

    fn hypercube(&mut self) {
        for dimensions in 1..=ROUTERS.ilog2() as usize {
            let routers = 1 << dimensions;
            let each = self.goal.endpoints.div_ceil(routers);
            let size = Size {
                routers,
                leaves: routers,
                each,
                radix: each + dimensions,
                links: [0, routers * dimensions / 2],
                cut: routers as f64 / 2.0,
            };
            self.offer(size, || format!("kind = \"hypercube\"\ndimensions = {dimensions}"));
        }
    }
}
