use super::field::Field;
use crate::layout::{Form, Layout};
use crate::{LinkClass, NetError, Network, NetworkBuilder, RouterId, Topology, limits};

/// The McKay-Miller-Širáň graph of a prime power `q`: `2q²` routers at diameter 2.
///
/// Router `(half, x, y)` has the number `(half * q + x) * q + y`. Links inside a column of `q`
/// routers are local, and those between the halves global.
#[derive(Clone, Debug)]
pub struct SlimFly {
    q: usize,
    endpoints_per_router: usize,
}

impl SlimFly {
    /// `q` must be a power of a prime, from 3 up.
    pub fn new(q: usize, endpoints_per_router: usize) -> Self {
        Self { q, endpoints_per_router }
    }

    /// Whether there is a Slim Fly for `q`.
    pub fn exists(q: usize) -> bool {
        q > 2 && Field::new(q).is_some()
    }

    /// A router's links to other routers.
    pub fn degree(q: usize) -> usize {
        q.saturating_add((q + usize::from(q % 4 == 3)) / 2)
    }
}

impl Topology for SlimFly {
    fn layout(&self) -> Layout {
        let column = |router| router / self.q % self.q;
        Layout::grouped(Form::Circle, (0..2 * self.q * self.q).map(column))
    }

    fn network(&self) -> Result<Network, NetError> {
        let q = self.q;
        let routers = q.saturating_mul(q).saturating_mul(2);
        let radix = Self::degree(q).saturating_add(self.endpoints_per_router);
        limits::check_size(routers, routers.saturating_mul(self.endpoints_per_router), radix)?;
        let field = Field::for_key(q, 3, "a Slim Fly")?;
        let router = |half: usize, x: usize, y: usize| RouterId::at((half * q + x) * q + y);
        let grid = || (0..q).flat_map(|x| (0..q).map(move |y| (x, y)));
        let mut builder = NetworkBuilder::new(vec![self.endpoints_per_router; routers]);
        let exponents = field.half_the_exponents();
        for half in 0..2 {
            for (x, y) in grid() {
                let peers =
                    exponents.iter().map(|&exponent| field.add(y, field.power(exponent + half)));
                for peer in peers.filter(|&peer| peer > y) {
                    builder.link(router(half, x, y), router(half, x, peer), LinkClass::Local);
                }
            }
        }
        for (slope, intercept) in grid() {
            for x in 0..q {
                let y = field.add(field.multiply(slope, x), intercept);
                builder.link(router(0, x, y), router(1, slope, intercept), LinkClass::Global);
            }
        }
        builder.build()
    }
}
