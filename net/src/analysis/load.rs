//! The load that no fabric with given tables can pass, as some link would be more than full.

use super::BUDGET;
use crate::{Entry, Network, RouterId, Tables};
use rayon::prelude::*;

/// The weight of the busiest channel in the search for a bound.
const HEAVIEST: f64 = 1e6;

/// Traffic at a load of 1.
pub trait Demand: Sync {
    /// By router: the flits a cycle that its endpoints send to those of `dest`.
    fn towards(&self, dest: RouterId) -> Vec<f64>;

    /// The largest share of its cycles that one endpoint needs, to send or to receive.
    fn busiest_endpoint(&self) -> f64;
}

/// In flits per endpoint per cycle.
#[derive(Clone, Copy, Debug)]
pub struct LoadBound {
    /// At most 1.
    pub load: f64,
    /// Routes are fixed, so this load fills the busiest link exactly. Otherwise no choice among the
    /// routes does better; with detours, every path counts as a route.
    pub is_exact: bool,
}

/// The loads that `add` puts on the channels for all of `dests`, summed in a fixed order.
pub(super) fn summed(
    dests: &[RouterId],
    channels: usize,
    add: impl Fn(Vec<f64>, &RouterId) -> Vec<f64> + Sync,
) -> Vec<f64> {
    let parts: Vec<_> = dests
        .par_chunks(dests.len().div_ceil(16))
        .map(|part| part.iter().fold(vec![0.0; channels], &add))
        .collect();
    (0..channels).map(|channel| parts.iter().map(|part| part[channel]).sum()).collect()
}

/// `None` if the network is too large.
/// `periods` gives, by channel, the cycles that it takes for each flit.
pub fn load_bound(
    network: &Network,
    tables: &Tables,
    demand: &dyn Demand,
    periods: &[f64],
) -> Option<LoadBound> {
    let (dests, channels) = (network.edge_routers(), 2 * network.link_count());
    let rounds = BUDGET.checked_div(dests.len() * channels * tables.path_layers()).unwrap_or(1);
    if rounds == 0 {
        return None;
    }
    let is_exact = !tables.has_choices() && tables.detours().is_none();
    let route = |weights: &[u64]| {
        summed(&dests, channels, |loads, &dest| {
            let (orders, flows) = (tables.decisions(network, dest), demand.towards(dest));
            orders.iter().enumerate().fold(loads, |loads, (order, entries)| {
                let share = |(source, flow): (RouterId, &f64)| {
                    let picks = (0..orders.len())
                        .filter(|&it| tables.substitute(source, dest.index(), it) == order);
                    flow * picks.count() as f64 / orders.len() as f64
                };
                let flows = network.routers().zip(&flows).map(share).collect();
                let entries = tables.detours().is_none().then_some(&entries[..]);
                add_lightest(network, entries, weights, dest, flows, loads)
            })
        })
    };
    let occupied =
        |loads: Vec<f64>| loads.into_iter().zip(periods).map(|(load, period)| load * period);
    let mut load = demand.busiest_endpoint().max(1.0).recip();
    if is_exact {
        let busiest = occupied(route(&vec![1; channels])).fold(0.0, f64::max);
        return Some(LoadBound { load: load.min(busiest.recip()), is_exact });
    }
    // Under any weights, the channels' total weight must cover that of everyone's lightest routes.
    // Weighing the channels that have been busiest so far tightens that.
    let (mut weights, mut sums) = (vec![1; channels], vec![0.0; channels]);
    for round in 0..(rounds / 8).clamp(1, 300) {
        let loads = route(&weights);
        let needed: f64 =
            loads.iter().zip(&weights).map(|(load, &weight)| load * weight as f64).sum();
        let carried = weights.iter().zip(periods).map(|(&weight, period)| weight as f64 / period);
        load = load.min(carried.sum::<f64>() / needed);
        sums.iter_mut().zip(occupied(loads)).for_each(|(sum, load)| *sum += load);
        let (most, sharpness) =
            (sums.iter().copied().fold(1e-9, f64::max), 2.0 * (1.0 + round as f64).sqrt());
        weights = sums
            .iter()
            .zip(periods)
            .map(|(sum, period)| {
                1 + (HEAVIEST * period * (sharpness * (sum / most - 1.0)).exp()) as u64
            })
            .collect();
    }
    Some(LoadBound { load, is_exact })
}

/// Sends `flows` along the lightest routes that the routers' `entries` allow, or along any.
fn add_lightest(
    network: &Network,
    entries: Option<&[Option<Entry>]>,
    weights: &[u64],
    dest: RouterId,
    mut flows: Vec<f64>,
    mut loads: Vec<f64>,
) -> Vec<f64> {
    let allows = |router: RouterId, port| {
        entries
            .is_none_or(|all| all[router.index()].is_some_and(|entry| entry.ports.contains(port)))
    };
    let (order, lengths) = network.lightest_first(dest, |router, port, channel| {
        allows(router, port).then(|| weights[channel])
    });
    for &router in order[1..].iter().rev() {
        let ways = network.links(router).zip(network.channels(router)).filter(
            |((port, link), channel)| {
                lengths[link.peer.index()].saturating_add(weights[*channel])
                    == lengths[router.index()]
                    && allows(router, *port)
            },
        );
        let share = flows[router.index()] / ways.clone().count() as f64;
        for ((_, link), channel) in ways {
            flows[link.peer.index()] += share;
            loads[channel] += share;
        }
    }
    loads
}
