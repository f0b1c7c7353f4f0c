use crate::{Detours, PortSet, Scope, Structure, Topology, VcClasses, limits};
use crate::{Entry, Level, LinkClass, NetError, Network, NetworkBuilder, Place, RouterId};

/// Fully connected groups of routers, with a global link between every two groups.
///
/// A group's global ports are numbered router by router, and port `s` leads `s + 1` groups on. With
/// fewer groups than the most, that pattern repeats as often as it fits whole.
#[derive(Clone, Debug)]
pub struct Dragonfly {
    routers_per_group: usize,
    global_links: usize,
    groups: usize,
    endpoints_per_router: usize,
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
        Self { routers_per_group, global_links, groups, endpoints_per_router }
    }

    /// The most groups that can all be joined.
    pub fn most_groups(routers_per_group: usize, global_links: usize) -> usize {
        routers_per_group.saturating_mul(global_links).saturating_add(1)
    }

    /// How many links join two groups.
    fn copies(&self) -> usize {
        self.routers_per_group * self.global_links / (self.groups - 1)
    }

    /// The router of group `from` that has the `copy`th link to group `to`.
    fn gateway(&self, from: usize, to: usize, copy: usize) -> RouterId {
        let port = copy * (self.groups - 1) + (to + self.groups - from - 1) % self.groups;
        RouterId::at(from * self.routers_per_group + port / self.global_links)
    }
}

impl Topology for Dragonfly {
    fn network(&self) -> Result<Network, NetError> {
        let (size, groups) = (self.routers_per_group, self.groups);
        let most = Self::most_groups(size, self.global_links);
        if !(2..=most).contains(&groups) {
            let problem = format!("these routers can join 2 to {most} groups, not {groups}");
            let fix = "change `groups`, or raise `routers_per_group` or `global_links`";
            return Err(NetError::new(problem, fix).at(Place::Key("topology.groups")));
        }
        let routers = size.saturating_mul(groups);
        let radix =
            (size - 1).saturating_add(self.global_links).saturating_add(self.endpoints_per_router);
        limits::check_size(routers, routers.saturating_mul(self.endpoints_per_router), radix)?;
        let mut builder = NetworkBuilder::new(vec![self.endpoints_per_router; routers]);
        for a in 0..routers {
            for b in a + 1..(a / size + 1) * size {
                builder.link(RouterId::at(a), RouterId::at(b), LinkClass::Local);
            }
        }
        for (a, b) in (0..groups).flat_map(|a| (a + 1..groups).map(move |b| (a, b))) {
            for copy in 0..self.copies() {
                builder.link(self.gateway(a, b, copy), self.gateway(b, a, copy), LinkClass::Global);
            }
        }
        builder.build()
    }

    fn structure(&self) -> Option<&dyn Structure> {
        Some(self)
    }
}

impl Structure for Dragonfly {
    fn levels(&self) -> Vec<Level> {
        Level::counting(&[self.routers_per_group, self.groups]).into_iter().rev().collect()
    }

    fn classes(&self) -> VcClasses {
        match self.routers_per_group {
            1 => VcClasses { classes: vec![0..1; 3] },
            _ => VcClasses { classes: vec![0..1, 1..2, 0..2] },
        }
    }

    /// At most a local hop, the global hop, and a local hop.
    fn minimal(&self, network: &Network, router: RouterId, level: usize, digit: usize) -> Entry {
        let size = self.routers_per_group;
        let group = router.index() / size;
        if level == 1 {
            let ports = network.ports_to(router, RouterId::at(group * size + digit));
            return Entry::new(ports, AFTER_GLOBAL);
        }
        let direct = network.links(router).filter(|(_, link)| link.peer.index() / size == digit);
        let mut ports: PortSet = direct.map(|(port, _)| port).collect();
        if !ports.is_empty() {
            return Entry::new(ports, GLOBAL);
        }
        for copy in 0..self.copies() {
            ports |= network.ports_to(router, self.gateway(group, digit, copy));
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
}
