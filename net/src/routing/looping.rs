use super::shortest::{self, Paths};
use super::{refusal, trees};
use crate::{EndpointId, Entry, LayerChoice, NetError, Network, Place, RouterId, Routing};
use crate::{Tables, Topology, VcClasses};
use std::collections::HashMap;

/// The looping algorithm: routes on a Beneš network in which the flows of one permutation share no link.
/// Other flows take any route.
#[derive(Clone, Debug)]
pub struct Looping {
    /// By input: its output, counted from 0.
    pub permutation: Vec<usize>,
}

/// Gives each flow 0 or 1, so that two which share the router at either of their `ends` differ.
fn sides(ends: &[[RouterId; 2]]) -> Vec<usize> {
    let (mut sides, mut sums) = (vec![None; ends.len()], HashMap::<RouterId, usize>::new());
    for (flow, routers) in ends.iter().enumerate() {
        routers.iter().for_each(|router| *sums.entry(*router).or_default() += flow);
    }
    for mut flow in 0..ends.len() {
        let mut side = 0;
        while sides[flow].is_none() {
            sides[flow] = Some(side);
            (flow, side) = (sums[&ends[flow][side]] - flow, 1 - side);
        }
    }
    sides.into_iter().flatten().collect()
}

impl Routing for Looping {
    fn tables(
        &self,
        _topology: &dyn Topology,
        network: &Network,
        _vcs: Option<usize>,
    ) -> Result<Tables, NetError> {
        let (ports, mut sorted) = (network.terminal_count(), self.permutation.clone());
        let stages = 2 * ports.ilog2() as usize - 1;
        let sizes = (network.router_count(), network.link_count());
        if !network.is_one_way() || sizes != (stages * ports / 2, (stages - 1) * ports) {
            return Err(refusal("`looping` needs a Beneš network", "minimal"));
        }
        sorted.sort_unstable();
        if !sorted.into_iter().eq(0..ports) {
            let fix = format!("list each of 0 to {} once", ports - 1);
            return Err(NetError::new("this is no permutation of the ports", fix)
                .at(Place::Key("routing.permutation")));
        }
        let flows =
            self.permutation.iter().enumerate().map(|(input, output)| [input, ports + output]);
        let mut ends =
            Vec::from_iter(flows.map(|ids| ids.map(|id| network.router_of(EndpointId::at(id)))));
        // By output and router. In the later half of the stages there is only one way.
        let mut chosen = HashMap::new();
        for _ in 0..stages / 2 {
            for ((side, routers), &output) in
                sides(&ends).into_iter().zip(&mut ends).zip(&self.permutation)
            {
                let [near, far] = *routers;
                let peers = |router: RouterId, is_later| {
                    let mut all = Vec::from_iter(
                        network.neighbours(router).filter(|&it| (it > router) == is_later),
                    );
                    all.sort_unstable();
                    all
                };
                *routers = [peers(near, true)[side], peers(far, false)[side]];
                chosen.insert((output, near), network.ports_to(near, routers[0]));
            }
        }
        let any = shortest::tables(network, Paths::One)?;
        let column = |port: usize, _, dest: usize| {
            let output = (network.endpoints(RouterId::at(dest)).start + port).wrapping_sub(ports);
            let entry = |router| {
                let entry = any.entry(router, 0, dest)?;
                Some(chosen.get(&(output, router)).map_or(entry, |&ports| Entry::new(ports, 0)))
            };
            network.routers().map(entry).collect()
        };
        let tables = Tables::with_path_layers(
            network,
            trees::flat(network),
            VcClasses::layered(1),
            2,
            column,
        )?;
        Ok(tables.with_layer_choice(LayerChoice::Destination))
    }
}
