//! A pattern as rates between routers, for the bound on its throughput.

use super::Pattern;
use crate::run::Run;
use flitsmith_base::Error;
use flitsmith_gen::Fabric;
use flitsmith_net::analysis::Demand;
use flitsmith_net::{Network, RouterId};
use std::ops::Range;

struct Rates<'a> {
    network: &'a Network,
    /// By source: runs of endpoints, and what it sends to each of them that receives.
    flows: Vec<Vec<(Range<usize>, f64)>>,
    /// By endpoint: how many before it receive.
    receivers: Vec<usize>,
    /// By endpoint: the flits a cycle that its port carries.
    limits: Vec<f64>,
}

/// The rates of a run's pattern.
pub fn demand<'a>(fabric: &'a Fabric, run: &Run) -> Result<impl Demand + use<'a>, Error> {
    let (network, params) = (fabric.network(), &fabric.hardware().fabric);
    let (pattern, mut receivers) = (Pattern::new(&run.traffic, fabric, run.seed)?, vec![0]);
    if let Pattern::Multicast { .. } = pattern {
        return Err(Error::input(
            "the bound on throughput is for unicast",
            "give another ‹traffic›",
        ));
    }
    for id in 0..params.endpoints {
        receivers.push(receivers[id] + usize::from(params.receives(id)));
    }
    let flows = |source| {
        let mut flows = pattern.chances(source as u32);
        if fabric.access().is_restricted() {
            let each =
                flows.into_iter().flat_map(|(ids, chance)| ids.map(move |id| (id..id + 1, chance)));
            flows = each.filter(|(ids, _)| fabric.access().reaches(source, ids.start)).collect();
        }
        let reached = |ids: &Range<usize>| (receivers[ids.end] - receivers[ids.start]) as f64;
        let total: f64 = flows.iter().map(|(ids, chance)| chance * reached(ids)).sum();
        flows.retain(|_| total > 0.0 && fabric.sends(source));
        flows.into_iter().map(|(ids, chance)| (ids, chance / total)).collect()
    };
    let flows = (0..params.endpoints).map(flows).collect();
    Ok(Rates { network, flows, receivers, limits: fabric.port_rates(&run.clocks)? })
}

impl Demand for Rates<'_> {
    fn towards(&self, dest: RouterId) -> Vec<f64> {
        let sinks = self.network.endpoints(dest);
        let before = |id: usize| self.receivers[id.clamp(sinks.start, sinks.end)];
        let rate =
            |(ids, each): &(Range<usize>, f64)| each * (before(ids.end) - before(ids.start)) as f64;
        let sent =
            |router| self.flows[self.network.endpoints(router)].iter().flatten().map(rate).sum();
        self.network.routers().map(sent).collect()
    }

    fn busiest_endpoint(&self) -> f64 {
        let mut steps = vec![0.0; self.receivers.len()];
        for (ids, each) in self.flows.iter().flatten() {
            steps[ids.start] += each;
            steps[ids.end] -= each;
        }
        let (mut arriving, mut busiest) = (0.0, 0.0f64);
        for (id, limit) in self.limits.iter().enumerate() {
            arriving += steps[id];
            let received = arriving * (self.receivers[id + 1] - self.receivers[id]) as f64;
            busiest = busiest.max(received.max(f64::from(!self.flows[id].is_empty())) / limit);
        }
        // The sums above are good to about twelve places.
        (busiest * 1e9).round() / 1e9
    }
}
