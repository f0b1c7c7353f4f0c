use super::{Minimal, trees};
use crate::{Entry, NetError, Network, RouterId, Routing, Tables, Topology};

/// Source routing on shortest paths: a packet carries its ports and VC classes, and each router takes the first.
#[derive(Clone, Copy, Debug)]
pub struct Source;

impl Routing for Source {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let minimal = Minimal.tables(topology, network, vcs)?;
        let one_port = |entry: Option<Entry>, dest: usize| {
            let Entry { ports, class, .. } = entry?;
            Some(Entry::new(ports.iter().nth(dest % ports.len())?.into(), class))
        };
        let column = |_, dest| {
            network
                .routers()
                .map(minimal.towards(RouterId::at(dest)))
                .map(|it| one_port(it, dest))
                .collect()
        };
        Ok(Tables::new(network, trees::flat(network), minimal.classes.clone(), column)?.carried())
    }
}
