use super::dragonfly::GlobalLinks;
use crate::layout::{Form, Layout};
use crate::{LinkClass, NetError, Network, NetworkBuilder, RouterId, Topology, limits};

/// A dragonfly whose groups are leaf-spine networks, also called Dragonfly+. Leaves have the
/// endpoints and come first; spines have the global links.
#[derive(Clone, Debug)]
pub struct Megafly {
    leaves: usize,
    global: GlobalLinks,
    endpoints_per_router: usize,
}

impl Megafly {
    /// `leaves` and `spines` are of one group, and `global_links` of one spine.
    pub fn new(
        leaves: usize,
        spines: usize,
        global_links: usize,
        groups: usize,
        endpoints_per_router: usize,
    ) -> Self {
        let global = GlobalLinks {
            routers: spines,
            per_router: global_links,
            groups,
            per_pair: None,
            arrangement: Default::default(),
        };
        Self { leaves, global, endpoints_per_router }
    }
}

impl Topology for Megafly {
    fn layout(&self) -> Layout {
        let tier = |each| (0..self.global.groups * each).map(move |router| router / each);
        Layout::grouped(Form::Circle, tier(self.leaves).chain(tier(self.global.routers)))
    }

    fn network(&self) -> Result<Network, NetError> {
        self.global.check()?;
        let GlobalLinks { routers: spines, per_router, groups, .. } = self.global;
        let first_spine = groups.saturating_mul(self.leaves);
        let routers = first_spine.saturating_add(groups.saturating_mul(spines));
        limits::check_size(routers, 0, self.leaves.saturating_add(per_router).max(spines))?;
        let mut endpoints = vec![0; routers];
        endpoints[..first_spine].fill(self.endpoints_per_router);
        let mut builder = NetworkBuilder::new(endpoints);
        for leaf in 0..first_spine {
            (0..spines).for_each(|spine| {
                builder.join(leaf, first_spine + leaf / self.leaves * spines + spine)
            });
        }
        for ends in self.global.all() {
            let [a, b] = ends.map(|spine| RouterId::at(first_spine + spine));
            builder.link(a, b, LinkClass::Global);
        }
        builder.build()
    }
}
