use super::structured;
use crate::{Detours, Entry, NetError, Network, Place, Routing, Scope, Selection, Sensing};
use crate::{Tables, Topology, VcClasses};

/// Dimension order on a HyperX, with at most one deroute in each dimension.
///
/// Keeping the order makes two layers enough without an escape network: a deroute takes the lower,
/// and the hop after it the upper.
#[derive(Clone, Copy, Debug)]
pub struct Dal;

impl Routing for Dal {
    fn tables(
        &self,
        topology: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let refusal = || {
            let problem = "`dal` needs a HyperX, whose dimensions are fully connected";
            NetError::new(problem, "use `ugal` on this topology")
                .at(Place::Key("routing.algorithm"))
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
        (detours.scope, detours.sensing) = (Scope::EachLevel, Sensing::Local);
        tables.with_selection(Selection::LeastLoaded).with_detours(network, detours)
    }
}
