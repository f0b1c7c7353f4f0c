use crate::layout::{Form, Layout};
use crate::{NetError, Network, NetworkBuilder, Topology, limits};

/// Servers on a grid, with a switch for each row of each dimension. A server is a router with one
/// endpoint, and servers come first.
#[derive(Clone, Debug)]
pub struct BCube {
    ports: usize,
    level: usize,
}

impl BCube {
    /// BCube at `level`, from switches with `ports`: `ports` to the power of `level + 1` servers.
    pub fn new(ports: usize, level: usize) -> Self {
        Self { ports, level }
    }
}

impl Topology for BCube {
    fn layout(&self) -> Layout {
        Layout::of(Form::Tiers)
    }

    fn network(&self) -> Result<Network, NetError> {
        let (ports, rows) = (self.ports, self.ports.saturating_pow(self.level as u32));
        let servers = rows.saturating_mul(ports);
        let routers = servers.saturating_add(rows.saturating_mul(self.level + 1));
        limits::check_size(routers, servers, ports)?;
        let mut builder =
            NetworkBuilder::new((0..routers).map(|router| usize::from(router < servers)).collect());
        for (dimension, server) in (0..=self.level).flat_map(|d| (0..servers).map(move |s| (d, s)))
        {
            let stride = ports.pow(dimension as u32);
            builder.join(
                server,
                servers + dimension * rows + server / stride / ports * stride + server % stride,
            );
        }
        builder.build()
    }
}
