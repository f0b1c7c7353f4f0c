use super::shortest::{self, Paths};
use super::structured;
use crate::{Entry, Level, NetError, Network, PortSet, RouterId, Routing, Selection, Structure};
use crate::{Tables, Topology, VcClasses};

/// Unless the user sets the VCs, paths are added until they take this many layers.
const DEFAULT_LAYERS: usize = 4;

/// As many of the shortest paths as the VCs allow, and a way to choose among them.
#[derive(Clone, Copy, Debug)]
pub struct Multipath(pub Selection);

impl Routing for Multipath {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        if let Some(structure) = topology.structure().filter(|s| s.has_every_minimal_route()) {
            let tables =
                structured(structure, network, structure.classes(), |entry, _, _, _| entry);
            return Ok(tables?.with_selection(self.0));
        }
        let networks = |mesh: &dyn Structure| 1 << mesh.levels().len().saturating_sub(1);
        let fits =
            |mesh: &&dyn Structure| (2..=vcs.unwrap_or(DEFAULT_LAYERS)).contains(&networks(*mesh));
        if let Some(mesh) = topology.structure().filter(|it| it.is_mesh()).filter(fits) {
            return Ok(virtual_networks(mesh, network, networks(mesh))?.with_selection(self.0));
        }
        let fewest = shortest::tables(network, Paths::Many { spare_layers: 0 })?;
        let tables = match vcs.unwrap_or(DEFAULT_LAYERS).saturating_sub(fewest.layers()) {
            0 => fewest,
            spare_layers => shortest::tables(network, Paths::Many { spare_layers })?,
        };
        Ok(tables.with_selection(self.0))
    }
}

/// Every shortest path of a mesh. A packet's class says in which of all but the last dimension it has
/// yet to rise. So no class turns back in two dimensions, and a packet's class only loses bits.
fn virtual_networks(
    mesh: &dyn Structure,
    network: &Network,
    count: usize,
) -> Result<Tables, NetError> {
    let (levels, each) = (mesh.levels(), (DEFAULT_LAYERS / count).max(1));
    let mut classes = Vec::from_iter((0..count).map(|class| class * each..(class + 1) * each));
    // In two dimensions a link along the first serves only one class, which may so have all its VCs.
    classes.extend((count == 2).then_some(0..count * each));
    let entry = |router: RouterId, dest: RouterId| {
        let (mut ports, mut class) = (PortSet(0), 0);
        for (index, level) in levels.iter().enumerate() {
            let (here, there) = (level.digit(router), level.digit(dest));
            if here != there {
                ports |= mesh.minimal(network, router, index, there).ports;
                class |= (usize::from(there > here) << index) % count;
            }
        }
        let is_straight = count == 2 && levels[1].digit(router) == levels[1].digit(dest);
        (router != dest).then(|| Entry::new(ports, if is_straight { count } else { class } as u8))
    };
    let column = |_, dest| network.routers().map(|it| entry(it, RouterId::at(dest))).collect();
    Tables::new(network, vec![Level::flat(network)], VcClasses { classes }, column)
}
