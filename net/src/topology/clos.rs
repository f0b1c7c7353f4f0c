use crate::layout::{Form, Layout};
use crate::{NetError, Network, NetworkBuilder, Topology, limits};

/// A folded Clos network. In each pod every leaf is linked to every spine, and each spine is linked
/// to the cores that join it to its like in the other pods. Leaves come first, then spines.
#[derive(Clone, Debug)]
pub struct Clos {
    pods: usize,
    leaves: usize,
    spines: usize,
    uplinks: usize,
    trunks: usize,
    endpoints_per_router: usize,
}

impl Clos {
    /// Three tiers. `leaves` and `spines` are of one pod, and a spine has `uplinks` to cores.
    pub fn new(
        pods: usize,
        leaves: usize,
        spines: usize,
        uplinks: usize,
        endpoints_per_router: usize,
    ) -> Self {
        Self { pods, leaves, spines, uplinks, trunks: 1, endpoints_per_router }
    }

    /// Two tiers, with `trunks` links between a leaf and a spine.
    pub fn leaf_spine(
        leaves: usize,
        spines: usize,
        trunks: usize,
        endpoints_per_router: usize,
    ) -> Self {
        Self { trunks, ..Self::new(1, leaves, spines, 0, endpoints_per_router) }
    }
}

impl Topology for Clos {
    fn layout(&self) -> Layout {
        let pods = if self.pods > 1 { self.pods } else { 0 };
        let tier = |each| (0..pods * each).map(move |router| router / each);
        Layout::grouped(Form::Tiers, tier(self.leaves).chain(tier(self.spines)))
    }

    fn network(&self) -> Result<Network, NetError> {
        let Self { pods, leaves, spines, uplinks, trunks, endpoints_per_router } = *self;
        let first_spine = pods.saturating_mul(leaves);
        let first_core = first_spine.saturating_add(pods.saturating_mul(spines));
        let routers = first_core.saturating_add(spines.saturating_mul(uplinks));
        limits::check_size(routers, 0, leaves.max(spines).saturating_mul(trunks))?;
        let mut endpoints = vec![0; routers];
        endpoints[..first_spine].fill(endpoints_per_router);
        let mut builder = NetworkBuilder::new(endpoints);
        for leaf in 0..first_spine {
            let first = first_spine + leaf / leaves * spines;
            (0..spines * trunks).for_each(|link| builder.join(leaf, first + link / trunks));
        }
        for spine in 0..pods * spines {
            let first = first_core + spine % spines * uplinks;
            (0..uplinks).for_each(|link| builder.join(first_spine + spine, first + link));
        }
        builder.build()
    }
}
