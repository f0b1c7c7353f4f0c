use crate::layout::{Form, Layout};
use crate::{Entry, Level, LinkClass, NetError, Network, NetworkBuilder, Place, RouterId};
use crate::{Structure, Topology, VcClasses, limits};

/// A grid whose rows are fully connected. With one link a pair it is a flattened butterfly.
#[derive(Clone, Debug)]
pub struct HyperX {
    dims: Vec<usize>,
    trunks: Vec<usize>,
    endpoints_per_router: usize,
}

impl HyperX {
    /// `trunks` gives each dimension's links between a pair of routers.
    pub fn new(dims: Vec<usize>, trunks: Vec<usize>, endpoints_per_router: usize) -> Self {
        Self { dims, trunks, endpoints_per_router }
    }

    /// Each dimension's routers and trunks, leaving out those with one router.
    fn rows(&self) -> impl Iterator<Item = (usize, usize)> {
        self.dims.iter().copied().zip(self.trunks.iter().copied()).filter(|&(dim, _)| dim > 1)
    }

    /// The most endpoints a router can have with a relative bisection of one half.
    pub fn balanced_endpoints(dims: &[usize], trunks: &[usize]) -> usize {
        let shape = Self::new(dims.into(), trunks.into(), 0);
        shape.rows().map(|(dim, trunk)| dim.saturating_mul(trunk)).min().unwrap_or(2)
    }
}

/// Joins every two routers that differ only at `level`, by `trunk` links.
pub(super) fn link_rows(builder: &mut NetworkBuilder, routers: usize, level: Level, trunk: usize) {
    for router in (0..routers).map(RouterId::at) {
        for digit in level.digit(router) + 1..level.radix {
            let peer = level.with(router, digit);
            (0..trunk).for_each(|_| builder.link(router, peer, LinkClass::Local));
        }
    }
}

impl Topology for HyperX {
    fn layout(&self) -> Layout {
        let rows = (0..self.dims.iter().product()).map(|router: usize| router / self.dims[0]);
        if self.dims.len() == 1 {
            Layout::of(Form::Circle)
        } else {
            Layout::grouped(Form::Grid(self.dims.clone()), rows)
        }
    }

    fn network(&self) -> Result<Network, NetError> {
        if self.trunks.len() != self.dims.len() {
            let problem =
                format!("{} dimensions have {} trunks", self.dims.len(), self.trunks.len());
            let error = NetError::new(problem, "give one number of `trunks` for each of `dims`");
            return Err(error.at(Place::Key("topology.trunks")));
        }
        let routers = self.dims.iter().fold(1usize, |product, &dim| product.saturating_mul(dim));
        let ports = self.rows().map(|(dim, trunk)| (dim - 1).saturating_mul(trunk));
        let radix = ports.fold(self.endpoints_per_router, usize::saturating_add);
        limits::check_size(routers, routers.saturating_mul(self.endpoints_per_router), radix)?;
        let mut builder = NetworkBuilder::new(vec![self.endpoints_per_router; routers]);
        for (level, (_, trunk)) in self.levels().into_iter().zip(self.rows()) {
            link_rows(&mut builder, routers, level, trunk);
        }
        builder.build()
    }

    fn structure(&self) -> Option<&dyn Structure> {
        Some(self)
    }
}

impl Structure for HyperX {
    fn levels(&self) -> Vec<Level> {
        Level::counting(&self.dims)
    }

    fn has_independent_levels(&self) -> bool {
        true
    }

    fn classes(&self) -> VcClasses {
        VcClasses::layered(1)
    }

    fn minimal(&self, network: &Network, router: RouterId, level: usize, digit: usize) -> Entry {
        Entry::new(network.ports_to(router, self.levels()[level].with(router, digit)), 0)
    }
}
