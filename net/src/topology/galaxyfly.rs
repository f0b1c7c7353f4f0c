use super::field::Field;
use crate::layout::{Form, Layout};
use crate::{NetError, Network, Topology, limits};

/// Galaxyfly: clusters of `q` groups, in which any two groups are at most two global links apart. A group is
/// fully connected, and its routers take its global links in turn.
#[derive(Clone, Debug)]
pub struct Galaxyfly {
    clusters: usize,
    q: usize,
    routers_per_group: usize,
    endpoints_per_router: usize,
}

impl Galaxyfly {
    /// `q` must be a power of a prime, from 3 up.
    pub fn new(
        clusters: usize,
        q: usize,
        routers_per_group: usize,
        endpoints_per_router: usize,
    ) -> Self {
        Self { clusters, q, routers_per_group, endpoints_per_router }
    }

    /// The most global links that a router has.
    pub fn global_links(clusters: usize, q: usize, routers_per_group: usize) -> usize {
        ((q + usize::from(q % 4 == 3)) / 2 + clusters - 1).div_ceil(routers_per_group)
    }
}

impl Topology for Galaxyfly {
    fn layout(&self) -> Layout {
        let size = self.routers_per_group;
        let per_cabinet = if size > 1 { size } else { self.q };
        Layout::grouped(Form::Circle, (0..self.clusters * self.q * size).map(|it| it / per_cabinet))
    }

    fn network(&self) -> Result<Network, NetError> {
        let Self { clusters, q, routers_per_group: size, endpoints_per_router: endpoints } = *self;
        limits::check_positive(&[clusters, size])?;
        let routers = clusters.saturating_mul(q).saturating_mul(size);
        limits::check_size(routers, routers.saturating_mul(endpoints), 0)?;
        limits::check_size(0, 0, Self::global_links(clusters, q, size) + size - 1 + endpoints)?;
        let field = Field::for_key(q, 3, "a Galaxyfly")?;
        let (mut pairs, exponents) = (Vec::new(), field.half_the_exponents());
        let differences = Vec::from_iter(exponents.into_iter().map(|it| field.power(it)));
        for (cluster, y) in (0..clusters * q).map(|group| (group / q, group % q)) {
            let own = differences
                .iter()
                .map(|&it| field.add(y, it))
                .filter(|&x| x > y)
                .map(|x| cluster * q + x);
            let earlier = (0..cluster).map(|other| other * q + field.multiply(field.power(1), y));
            pairs.extend(own.chain(earlier).map(|other| [cluster * q + y, other]));
        }
        super::groups::joined([clusters * q, size, endpoints], pairs)
    }
}
