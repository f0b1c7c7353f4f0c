use crate::layout::{Form, Layout};
use crate::{Detours, PortSet, Scope, Structure, Topology, VcClasses, limits};
use crate::{Entry, Level, LinkClass, NetError, Network, NetworkBuilder, Place, RouterId};

/// Groups of routers, with global links between every two groups. A group is fully connected, or is
/// a small HyperX as in Cray's Aries.
#[derive(Clone, Debug)]
pub struct Dragonfly {
    /// Of a group: each dimension's routers, and its links between two of them.
    dims: Vec<usize>,
    trunks: Vec<usize>,
    global: GlobalLinks,
    endpoints_per_router: usize,
}

/// Which group each global port of a group leads to. Those ports are numbered router by router.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Arrangement {
    /// Port `s` leads `s + 1` groups on.
    #[default]
    Relative,
    /// The ports lead to the other groups in the order of their numbers, as in BookSim.
    Absolute,
}

/// The links between groups. With fewer groups than the most, the arrangement repeats.
#[derive(Clone, Copy, Debug)]
pub(super) struct GlobalLinks {
    /// Those of a group that have such links.
    pub routers: usize,
    pub per_router: usize,
    pub groups: usize,
    /// By default as many as fit.
    pub per_pair: Option<usize>,
    pub arrangement: Arrangement,
}

impl GlobalLinks {
    pub fn check(self) -> Result<(), NetError> {
        let (groups, most) = (self.groups, Dragonfly::most_groups(self.routers, self.per_router));
        if !(2..=most).contains(&groups) {
            let problem = format!("these routers can join 2 to {most} groups, not {groups}");
            let fix = "change `groups`, or give a group more routers or `global_links`";
            return Err(NetError::new(problem, fix).at(Place::Key("topology.groups")));
        }
        let fit = (most - 1) / (groups - 1);
        if !(1..=fit).contains(&self.copies()) {
            let problem = format!("{groups} such groups have ports for 1 to {fit} links a pair");
            let error = NetError::new(problem, "lower `links_per_pair` or `groups`");
            return Err(error.at(Place::Key("topology.links_per_pair")));
        }
        Ok(())
    }

    fn copies(self) -> usize {
        self.per_pair.unwrap_or(self.routers.saturating_mul(self.per_router) / (self.groups - 1))
    }

    /// The router of group `from` that has the `copy`th link to group `to`.
    fn gateway(self, from: usize, to: usize, copy: usize) -> usize {
        let place = match self.arrangement {
            Arrangement::Relative => (to + self.groups - from - 1) % self.groups,
            Arrangement::Absolute => to - usize::from(to > from),
        };
        let port = copy * (self.groups - 1) + place;
        from * self.routers + port / self.per_router
    }

    /// The two routers of each link.
    pub fn all(self) -> impl Iterator<Item = [usize; 2]> {
        let pairs = (0..self.groups).flat_map(move |a| (a + 1..self.groups).map(move |b| (a, b)));
        pairs.flat_map(move |(a, b)| {
            (0..self.copies()).map(move |copy| [self.gateway(a, b, copy), self.gateway(b, a, copy)])
        })
    }
}

/// The classes of a minimal route. Only local links need two, so a global one uses every VC.
const BEFORE_GLOBAL: u8 = 0;
const AFTER_GLOBAL: u8 = 1;
const GLOBAL: u8 = 2;

impl Dragonfly {
    /// A dragonfly with `global_links` on each router.
    pub fn new(
        routers_per_group: usize,
        global_links: usize,
        groups: usize,
        endpoints_per_router: usize,
    ) -> Self {
        let global = GlobalLinks {
            routers: routers_per_group,
            per_router: global_links,
            groups,
            per_pair: None,
            arrangement: Arrangement::default(),
        };
        Self { dims: vec![routers_per_group], trunks: vec![1], global, endpoints_per_router }
    }

    /// The same with groups of several dimensions, which replace `routers_per_group`.
    pub fn with_group(self, dims: Vec<usize>, trunks: Vec<usize>) -> Self {
        let routers = dims.iter().fold(1usize, |product, &dim| product.saturating_mul(dim));
        Self { dims, trunks, global: GlobalLinks { routers, ..self.global }, ..self }
    }

    /// The same with this many links between two groups, and not as many as fit.
    pub fn with_links_per_pair(self, links: usize) -> Self {
        Self { global: GlobalLinks { per_pair: Some(links), ..self.global }, ..self }
    }

    /// The same with another arrangement of the global links.
    pub fn with_arrangement(self, arrangement: Arrangement) -> Self {
        Self { global: GlobalLinks { arrangement, ..self.global }, ..self }
    }

    /// The most groups that can all be joined.
    pub fn most_groups(routers_per_group: usize, global_links: usize) -> usize {
        routers_per_group.saturating_mul(global_links).saturating_add(1)
    }

    /// The routers that follow `from` on its way to `to` in its own group, in the order of
    /// [`Structure::levels`].
    fn local_route(&self, from: RouterId, to: RouterId) -> impl Iterator<Item = RouterId> {
        let (mut stride, mut at) = (self.global.routers, from);
        self.dims.iter().rev().filter_map(move |&radix| {
            stride /= radix;
            let level = Level { stride, radix };
            let before = at;
            at = level.with(at, level.digit(to));
            (at != before).then_some(at)
        })
    }
}

impl Topology for Dragonfly {
    fn layout(&self) -> Layout {
        let GlobalLinks { routers: size, groups, .. } = self.global;
        Layout::grouped(Form::Circle, (0..size * groups).map(|router| router / size))
    }

    fn network(&self) -> Result<Network, NetError> {
        self.global.check()?;
        if self.trunks.len() != self.dims.len() {
            let problem =
                format!("{} dimensions have {} trunks", self.dims.len(), self.trunks.len());
            let error = NetError::new(
                problem,
                "give one number of `group_trunks` for each of `group_dims`",
            );
            return Err(error.at(Place::Key("topology.group_trunks")));
        }
        let routers = self.global.routers.saturating_mul(self.global.groups);
        let rows =
            self.dims.iter().copied().zip(self.trunks.iter().copied()).filter(|&(dim, _)| dim > 1);
        let own = self.global.per_router.saturating_add(self.endpoints_per_router);
        let radix = rows
            .clone()
            .map(|(dim, trunk)| (dim - 1).saturating_mul(trunk))
            .fold(own, usize::saturating_add);
        limits::check_size(routers, routers.saturating_mul(self.endpoints_per_router), radix)?;

        let mut builder = NetworkBuilder::new(vec![self.endpoints_per_router; routers]);
        for (level, (_, trunk)) in Level::counting(&self.dims).into_iter().zip(rows) {
            super::hyperx::link_rows(&mut builder, routers, level, trunk);
        }
        for ends in self.global.all() {
            let [a, b] = ends.map(RouterId::at);
            builder.link(a, b, LinkClass::Global);
        }
        builder.build()
    }

    fn structure(&self) -> Option<&dyn Structure> {
        Some(self)
    }
}

impl Structure for Dragonfly {
    fn levels(&self) -> Vec<Level> {
        Level::counting(&[&self.dims[..], &[self.global.groups]].concat())
            .into_iter()
            .rev()
            .collect()
    }

    fn classes(&self) -> VcClasses {
        match self.global.routers {
            1 => VcClasses { classes: vec![0..1; 3] },
            _ => VcClasses { classes: vec![0..1, 1..2, 0..2] },
        }
    }

    /// Local hops to the nearest gateway, the global hop, and local hops, each in dimension order.
    fn minimal(&self, network: &Network, router: RouterId, level: usize, digit: usize) -> Entry {
        let size = self.global.routers;
        let group = router.index() / size;
        if level > 0 {
            let ports = network.ports_to(router, self.levels()[level].with(router, digit));
            return Entry::new(ports, AFTER_GLOBAL);
        }
        let direct = network.links(router).filter(|(_, link)| link.peer.index() / size == digit);
        let mut ports: PortSet = direct.map(|(port, _)| port).collect();
        if !ports.is_empty() {
            return Entry::new(ports, GLOBAL);
        }
        let route =
            |copy| self.local_route(router, RouterId::at(self.global.gateway(group, digit, copy)));
        let routes =
            || (0..self.global.copies()).map(|copy| (route(copy).count(), route(copy).next()));
        let fewest = routes().map(|(hops, _)| hops).min();
        for next in routes().filter_map(|(hops, next)| next.filter(|_| Some(hops) == fewest)) {
            ports |= network.ports_to(router, next);
        }
        Entry::new(ports, BEFORE_GLOBAL)
    }

    /// A route of two global hops may be as short, but takes the scarcer links twice.
    fn has_every_minimal_route(&self) -> bool {
        true
    }

    /// A via is a group. Each local hop of the longest route has a layer of its own, and its two
    /// global hops lie between those.
    fn detours(&self, scope: Scope) -> Option<Detours> {
        let legs = match scope {
            Scope::Source => [[0..2, 2..3, 1..3], [0..1, 0..1, 0..1], [1..2, 2..3, 1..3]],
            Scope::SourceGroup => [[0..1, 3..4, 0..4], [1..2, 1..2, 0..2], [2..3, 3..4, 2..4]],
            Scope::EachLevel => return None,
        };
        Some(Detours::new(1, legs.map(|classes| VcClasses { classes: classes.into() })))
    }

    /// A via is a router, so a detour takes two local hops in the middle group. With one, the detours of
    /// all the global links of a router can meet on one local link. That starts to limit at three of those.
    fn wider_detours(&self, vcs: Option<usize>) -> Option<Detours> {
        let GlobalLinks { routers, per_router, .. } = self.global;
        let pays = vcs.map_or(per_router > 3, |vcs| vcs >= 4 && per_router > 2);
        let legs = [[0..3, 3..4, 2..4], [0..1, 1..2, 0..2], [2..3, 3..4, 2..4]];
        let legs = legs.map(|classes| VcClasses { classes: classes.into() });
        (pays && routers > 2).then(|| Detours::new(self.levels().len(), legs))
    }
}
