use super::field::Field;
use crate::{NetError, Network, NetworkBuilder, Topology, limits};

/// Networks on the `q² + q + 1` points of the projective plane over GF(q), which are joined where their dot
/// product is 0.
#[derive(Clone, Debug)]
pub struct Projective {
    q: usize,
    copies: usize,
    endpoints_per_router: usize,
}

impl Projective {
    /// Two copies of the points, joined across, at diameter 3. `q` must be a power of a prime.
    pub fn new(q: usize, endpoints_per_router: usize) -> Self {
        Self { q, copies: 2, endpoints_per_router }
    }

    /// PolarFly: one copy, at diameter 2.
    pub fn polarfly(q: usize, endpoints_per_router: usize) -> Self {
        Self { q, copies: 1, endpoints_per_router }
    }
}

impl Topology for Projective {
    fn network(&self) -> Result<Network, NetError> {
        let q = self.q;
        limits::check_size(0, 0, q.saturating_add(1).saturating_add(self.endpoints_per_router))?;
        let (field, count) = (Field::for_key(q, 2, "a projective plane")?, q * q + q + 1);
        limits::check_size(
            self.copies * count,
            self.copies * count * self.endpoints_per_router,
            0,
        )?;
        // The first coordinate that is not 0 is 1.
        let affine = (0..q * q).map(|it| [1, it / q, it % q]);
        let points = Vec::from_iter(affine.chain((0..q).map(|z| [0, 1, z])).chain([[0, 0, 1]]));
        let mut builder = NetworkBuilder::new(vec![self.endpoints_per_router; self.copies * count]);
        for (a, x) in points.iter().enumerate() {
            let dot = |y: &[usize; 3]| {
                (0..3).fold(0, |sum, k| field.add(sum, field.multiply(x[k], y[k])))
            };
            let others =
                ((self.copies - 1) * count..).zip(&points).filter(|(b, y)| *b > a && dot(y) == 0);
            others.for_each(|(b, _)| builder.join(a, b));
        }
        builder.build()
    }
}
