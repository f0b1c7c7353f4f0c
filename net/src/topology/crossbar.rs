use crate::{NetError, Network, NetworkBuilder, Topology, limits};

/// One router with an endpoint on every port.
#[derive(Clone, Debug)]
pub struct Crossbar {
    ports: usize,
}

impl Crossbar {
    /// A crossbar with this many ports.
    pub fn new(ports: usize) -> Self {
        Self { ports }
    }
}

impl Topology for Crossbar {
    fn network(&self) -> Result<Network, NetError> {
        limits::check_size(1, self.ports, self.ports)?;
        NetworkBuilder::new(vec![self.ports]).build()
    }
}
