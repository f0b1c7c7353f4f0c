use super::shortest::{self, Paths};
use super::{UpDown, structured};
use crate::{Detours, NetError, Network, Routing, Scope, Selection};
use crate::{Sensing, Tables, Topology};

/// Up to this many routers, tables that look ahead are flat, and so see past a change of dimension.
const MOST_FLATTENED: usize = 256;

/// Minimal routes with a detour through a random router, or a random group of a dragonfly.
#[derive(Clone, Copy, Debug)]
pub struct Valiant {
    sensing: Sensing,
    scope: Scope,
    is_global: bool,
}

impl Valiant {
    /// Every packet takes a detour.
    pub const ALWAYS: Self =
        Self { sensing: Sensing::Blind, scope: Scope::Source, is_global: false };
    /// UGAL-L: the first router weighs its own queues.
    pub const UGAL_L: Self =
        Self { sensing: Sensing::Local, scope: Scope::Source, is_global: false };
    /// UGAL that also weighs the queues of the second router.
    pub const UGAL: Self = Self { sensing: Sensing::Far, scope: Scope::Source, is_global: false };
    /// Progressive adaptive routing: UGAL-L, revisited inside a dragonfly's source group.
    pub const PAR: Self = Self { scope: Scope::SourceGroup, ..Self::UGAL_L };
    /// UGAL-G: the first router knows the queues along both routes. Only a model can run it.
    pub const UGAL_G: Self = Self { is_global: true, ..Self::UGAL_L };
}

impl Routing for Valiant {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let own = topology.structure().and_then(|structure| {
            let wider = structure.wider_detours(vcs).filter(|_| self.scope == Scope::Source);
            wider.or_else(|| structure.detours(self.scope))
        });
        if own.is_none() && self.scope != Scope::Source {
            return Err(super::refusal("`par` needs a dragonfly", "ugal"));
        }
        let mut tables = match topology.structure() {
            Some(family) => structured(family, network, family.classes(), |entry, _, _, _| entry)?,
            None => shortest::tables(network, Paths::Many { spare_layers: 0 })?,
        };
        let flattens = own.is_none() && self.sensing == Sensing::Far && tables.levels().len() > 1;
        if flattens && network.router_count() <= MOST_FLATTENED {
            tables = tables.flattened(network)?;
        }
        self.add_detours(network, tables, own)
    }

    fn last_resort(&self, network: &Network) -> Result<Tables, NetError> {
        self.add_detours(network, UpDown.tables(network, network, None)?, None)
    }
}

impl Valiant {
    pub(super) fn add_detours(
        &self,
        network: &Network,
        tables: Tables,
        own: Option<Detours>,
    ) -> Result<Tables, NetError> {
        if tables.levels().is_empty() {
            return Ok(tables);
        }
        let mut detours = own.unwrap_or_else(|| {
            let (outbound, onward) =
                (tables.classes.clone(), tables.classes.raised(tables.layers()));
            Detours::new(tables.levels().len(), [onward.clone(), outbound, onward])
        });
        (detours.sensing, detours.scope, detours.is_global) =
            (self.sensing, self.scope, self.is_global);
        let selection = match self.sensing {
            Sensing::Blind => Selection::Random,
            Sensing::Local | Sensing::Far => Selection::LeastLoaded,
        };
        tables.with_selection(selection).with_detours(network, detours)
    }
}
