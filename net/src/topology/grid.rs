use crate::layout::{Form, Layout};
use crate::{Entry, Level, LinkClass, NetError, Network, NetworkBuilder, RouterId};
use crate::{Structure, Topology, VcClasses, limits};

/// A mesh or a torus. The first dimension counts fastest in a router's number, and is routed first.
#[derive(Clone, Debug)]
pub struct Grid {
    dims: Vec<usize>,
    wraps: bool,
    endpoints_per_router: usize,
}

impl Grid {
    /// A mesh with `dims` routers along each dimension.
    pub fn mesh(dims: Vec<usize>, endpoints_per_router: usize) -> Self {
        Self { dims, wraps: false, endpoints_per_router }
    }

    /// A torus; with one dimension, a ring. A dimension of two routers has one link, not two.
    pub fn torus(dims: Vec<usize>, endpoints_per_router: usize) -> Self {
        Self { dims, wraps: true, endpoints_per_router }
    }

    fn is_ring(&self, radix: usize) -> bool {
        self.wraps && radix > 2
    }
}

impl Topology for Grid {
    fn layout(&self) -> Layout {
        Layout::of(if self.wraps && self.dims.len() == 1 {
            Form::Circle
        } else {
            Form::Grid(self.dims.clone())
        })
    }

    fn network(&self) -> Result<Network, NetError> {
        let routers = self.dims.iter().fold(1usize, |product, &dim| product.saturating_mul(dim));
        limits::check_size(routers, routers.saturating_mul(self.endpoints_per_router), 0)?;
        let mut builder = NetworkBuilder::new(vec![self.endpoints_per_router; routers]);
        for level in self.levels() {
            for router in (0..routers).map(RouterId::at) {
                let next = level.digit(router) + 1;
                if next < level.radix || self.is_ring(level.radix) {
                    builder.link(router, level.with(router, next % level.radix), LinkClass::Local);
                }
            }
        }
        builder.build()
    }

    fn structure(&self) -> Option<&dyn Structure> {
        Some(self)
    }
}

impl Structure for Grid {
    fn levels(&self) -> Vec<Level> {
        Level::counting(&self.dims)
    }

    fn has_independent_levels(&self) -> bool {
        true
    }

    fn is_mesh(&self) -> bool {
        !self.dims.iter().any(|&dim| self.is_ring(dim))
    }

    /// A ring of three has no route of two hops, so it needs no dateline.
    fn classes(&self) -> VcClasses {
        VcClasses::layered(if self.wraps && self.dims.iter().any(|&dim| dim > 3) { 2 } else { 1 })
    }

    /// Dimension order. Round a ring, a packet is in class 0 while it has yet to pass through the
    /// router at 0, and in class 1 otherwise.
    fn minimal(&self, network: &Network, router: RouterId, level: usize, digit: usize) -> Entry {
        let level = self.levels()[level];
        let (here, radix) = (level.digit(router), level.radix);
        let ahead = (digit + radix - here) % radix;
        let upwards = match self.is_ring(radix) {
            // Half way round, even routers go one way and odd ones the other.
            true => 2 * ahead < radix || (2 * ahead == radix && here % 2 == 0),
            false => digit > here,
        };
        let next = (here + if upwards { 1 } else { radix - 1 }) % radix;
        let passes_zero =
            if upwards { 0 < digit && digit < here } else { 0 < here && here < digit };
        let class = u8::from(self.classes().layers() > 1 && !passes_zero);
        Entry::new(network.ports_to(router, level.with(router, next)), class)
    }
}
