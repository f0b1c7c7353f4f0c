use super::structured;
use crate::{Detours, Entry, NetError, Network, Routing, Scope, Selection, Sensing};
use crate::{Tables, Topology, VcClasses, Via};

/// Dimension order on a HyperX, with at most one deroute in each dimension.
///
/// Keeping the order makes two layers enough without an escape network: a deroute takes the lower,
/// and the hop after it the upper.
#[derive(Clone, Copy, Debug)]
pub struct Dal;

/// Adaptive routing on a flattened butterfly as if it were a folded Clos. It is as [`Dal`], but a deroute
/// takes the least loaded link of its dimension.
#[derive(Clone, Copy, Debug)]
pub struct ClosAd;

impl Routing for Dal {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        with_deroutes("dal", topology, network, Via::Drawn)
    }
}

impl Routing for ClosAd {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        with_deroutes("clos-ad", topology, network, Via::LeastLoaded)
    }
}

fn with_deroutes(
    name: &str,
    topology: &dyn Topology,
    network: &Network,
    via: Via,
) -> Result<Tables, NetError> {
    let refusal = || {
        super::refusal(
            &format!("`{name}` needs a HyperX, whose dimensions are fully connected"),
            "ugal",
        )
    };
    let structure = topology.structure().ok_or_else(refusal)?;
    let levels = structure.levels().len();
    // A class for each dimension, by which the proof tells their hops apart.
    let classes = |layers| VcClasses { classes: vec![layers; levels.max(1)] };
    let by_level = |entry, _, level: usize, _| Entry { class: level as u8, ..entry };
    let tables = structured(structure, network, classes(0..1), by_level)?;
    if levels == 0 {
        return Ok(tables);
    } else if crate::proof::indirect_entry(network, &tables).is_some() {
        return Err(refusal());
    }
    let mut detours = Detours::new(levels, [0..2, 0..1, 1..2].map(classes));
    (detours.scope, detours.sensing, detours.via) = (Scope::EachLevel, Sensing::Local, via);
    tables.with_selection(Selection::LeastLoaded).with_detours(network, detours)
}
