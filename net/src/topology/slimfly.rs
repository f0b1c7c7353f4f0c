use super::field::Field;
use crate::layout::{Form, Layout};
use crate::{LinkClass, NetError, Network, NetworkBuilder, Place, RouterId, Topology, limits};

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

    /// For each half, the exponents of the differences by which a column is linked.
    fn generators(&self) -> [Vec<usize>; 2] {
        let q = self.q;
        let first: Vec<_> = match q % 4 {
            3 => (0..q / 2).step_by(2).chain((q / 2..q - 1).step_by(2)).collect(),
            _ => (0..q - 1).step_by(2).collect(),
        };
        let second = first.iter().map(|exponent| exponent + 1).collect();
        [first, second]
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
        let Some(field) = Field::new(q).filter(|_| q > 2) else {
            let next = (q..).find(|&order| Self::exists(order)).unwrap_or(q);
            let problem = format!("a Slim Fly needs a power of a prime from 3 up, and {q} is none");
            let error = NetError::new(problem, format!("the next is `q = {next}`"));
            return Err(error.at(Place::Key("topology.q")));
        };
        let router = |half: usize, x: usize, y: usize| RouterId::at((half * q + x) * q + y);
        let grid = || (0..q).flat_map(|x| (0..q).map(move |y| (x, y)));
        let mut builder = NetworkBuilder::new(vec![self.endpoints_per_router; routers]);
        for (half, exponents) in self.generators().iter().enumerate() {
            for (x, y) in grid() {
                let peers = exponents.iter().map(|&exponent| field.add(y, field.power(exponent)));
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
