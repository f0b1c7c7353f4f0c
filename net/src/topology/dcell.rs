use crate::layout::{Form, Layout};
use crate::{LinkClass, NetError, Network, NetworkBuilder, RouterId, Topology, limits};

/// Cells of servers on one switch. A cell of `t` servers, `t + 1` times over with a link between
/// every two copies, makes the next level's. A server is a router with one endpoint, and servers come
/// first.
#[derive(Clone, Debug)]
pub struct DCell {
    ports: usize,
    level: usize,
}

impl DCell {
    /// DCell at `level`, from switches with `ports`.
    pub fn new(ports: usize, level: usize) -> Self {
        Self { ports, level }
    }

    fn servers(&self, level: usize) -> usize {
        (0..level).fold(self.ports, |servers, _| servers.saturating_mul(servers.saturating_add(1)))
    }
}

impl Topology for DCell {
    fn layout(&self) -> Layout {
        let (servers, cell) =
            (self.servers(self.level), self.servers(self.level.saturating_sub(1)));
        let first_servers = (0..servers).chain((0..servers).step_by(self.ports));
        Layout::grouped(Form::Circle, first_servers.map(|server| server / cell))
    }

    fn network(&self) -> Result<Network, NetError> {
        limits::check_positive(&[self.ports])?;
        let servers = self.servers(self.level);
        let routers = servers.saturating_add(servers / self.ports);
        limits::check_size(routers, servers, self.ports)?;
        let mut builder =
            NetworkBuilder::new((0..routers).map(|router| usize::from(router < servers)).collect());
        (0..servers).for_each(|server| builder.join(server, servers + server / self.ports));
        for level in 0..self.level {
            let size = self.servers(level);
            let class = if level + 1 == self.level { LinkClass::Global } else { LinkClass::Local };
            for first in (0..servers).step_by(self.servers(level + 1)) {
                for (a, b) in (0..size).flat_map(|a| (a + 1..=size).map(move |b| (a, b))) {
                    let [near, far] =
                        [a * size + b - 1, b * size + a].map(|server| RouterId::at(first + server));
                    builder.link(near, far, class);
                }
            }
        }
        builder.build()
    }
}
