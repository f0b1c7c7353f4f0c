use crate::layout::{Form, Layout};
use crate::{NetError, Network, NetworkBuilder, Place, Topology, limits};

/// A Beneš network of 2-by-2 switches, which can carry any permutation without conflict. Its links are one-way.
#[derive(Clone, Debug)]
pub struct Benes {
    ports: usize,
}

impl Benes {
    /// With so many inputs and as many outputs; a power of two from 4 up.
    pub fn new(ports: usize) -> Self {
        Self { ports }
    }
}

impl Topology for Benes {
    fn layout(&self) -> Layout {
        Layout::of(Form::Stages(self.ports / 2))
    }

    fn network(&self) -> Result<Network, NetError> {
        if self.ports < 4 || !self.ports.is_power_of_two() {
            let problem = format!(
                "a Beneš network needs a power of two from 4 up, and {} is none",
                self.ports
            );
            let fix = format!("give `ports = {}`", self.ports.next_power_of_two().max(4));
            return Err(NetError::new(problem, fix).at(Place::Key("topology.ports")));
        }
        let (width, bits) = (self.ports / 2, self.ports.ilog2() as usize - 1);
        let routers = width.saturating_mul(2 * bits + 1);
        limits::check_size(routers, 0, 0)?;
        let endpoints =
            (0..routers).map(|it| if it < width || it >= routers - width { 2 } else { 0 });
        let mut builder = NetworkBuilder::new(endpoints.collect());
        for (stage, bit) in (0..bits).chain((0..bits).rev()).enumerate() {
            for router in stage * width..(stage + 1) * width {
                [0, 1 << bit]
                    .into_iter()
                    .for_each(|flip| builder.join(router, (router + width) ^ flip));
            }
        }
        Ok(builder.build()?.one_way())
    }
}
