//! What a network costs and draws, once its routers stand in cabinets.

use super::Prices;
use flitsmith_base::Error;
use flitsmith_net::layout::{Form, Layout};
use flitsmith_net::{LinkClass, Network};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Tier {
    pub name: String,
    pub routers: usize,
    pub cables: usize,
    pub cost: f64,
    pub power_watts: f64,
}

#[derive(Clone, Debug, Serialize)]
pub(super) struct Bill {
    pub cost: f64,
    pub power_watts: f64,
    pub cost_per_endpoint: f64,
    pub watts_per_endpoint: f64,
    pub cabinets: usize,
    /// By kind of cable: how many.
    pub cables: BTreeMap<String, usize>,
    pub tiers: Vec<Tier>,
}

/// A group has a cabinet, and the other routers fill further ones in order. Cabinets stand on a floor
/// that is about square.
struct Floor {
    cabinet_of: Vec<usize>,
    cabinets: usize,
    columns: usize,
}

impl Floor {
    fn new(routers: usize, layout: &Layout, prices: &Prices) -> Self {
        let groups = layout.groups.iter().max().map_or(0, |last| last + 1);
        let rest = (0..routers - layout.groups.len())
            .map(|index| groups + index / prices.routers_per_cabinet);
        let cabinet_of: Vec<_> = layout.groups.iter().copied().chain(rest).collect();
        let cabinets = cabinet_of.iter().max().map_or(0, |last| last + 1);
        let square = (cabinets as f64 * prices.pitch[1] / prices.pitch[0]).sqrt().ceil() as usize;
        Self {
            cabinet_of,
            cabinets,
            columns: if let Form::Cabinets(columns) = layout.form {
                columns
            } else {
                square.max(1)
            },
        }
    }

    fn metres(&self, routers: [usize; 2], prices: &Prices) -> f64 {
        let [a, b] = routers.map(|router| self.cabinet_of[router]);
        let apart = [
            (a % self.columns).abs_diff(b % self.columns),
            (a / self.columns).abs_diff(b / self.columns),
        ];
        if a == b {
            prices.inside
        } else {
            prices.overhead + apart[0] as f64 * prices.pitch[0] + apart[1] as f64 * prices.pitch[1]
        }
    }
}

impl Bill {
    /// A tier has the routers that are so many hops from an endpoint, and the cables that lead down
    /// from them, each with its ports. Links within one tier are `local` or `global`.
    pub fn new(network: &Network, layout: &Layout, prices: &Prices) -> Result<Self, Error> {
        let (floor, heights) =
            (Floor::new(network.router_count(), layout, prices), network.heights());
        let top = heights.iter().max().map_or(0, |&top| top as usize);
        let names = (0..=top)
            .map(|height| format!("tier {}", height + 1))
            .chain(["local links".into(), "global links".into()]);
        let mut tiers: Vec<_> = names.map(|name| Tier { name, ..Tier::default() }).collect();
        for &height in &heights {
            let tier = &mut tiers[height as usize];
            (tier.routers, tier.cost, tier.power_watts) =
                (tier.routers + 1, tier.cost + prices.price[0], tier.power_watts + prices.watts[0]);
        }
        let mut cables = BTreeMap::new();
        let mut add = |tier: usize, count: usize, ports: f64, metres| {
            let (tier, cable) = (&mut tiers[tier], prices.cable(metres)?);
            tier.cables += count;
            tier.cost += count as f64 * (cable.price(metres) + ports * prices.price[1]);
            tier.power_watts += count as f64 * (cable.watts + ports * prices.watts[1]);
            *cables.entry(cable.name.as_str()).or_default() += count;
            Ok::<_, Error>(())
        };
        add(0, network.endpoint_count(), 1.0, prices.inside)?;
        for (router, _, link) in network.cables() {
            let ends = [router.index(), link.peer.index()];
            let [a, b] = ends.map(|end| heights[end] as usize);
            let tier = if a == b {
                top + 1 + usize::from(link.class == LinkClass::Global)
            } else {
                a.max(b)
            };
            add(tier, 1, 2.0, floor.metres(ends, prices))?;
        }
        tiers.retain(|tier| tier.cables > 0);
        let (cost, power_watts) = (
            tiers.iter().map(|tier| tier.cost).sum(),
            tiers.iter().map(|tier| tier.power_watts).sum(),
        );
        let (endpoints, cables) = (
            network.endpoint_count() as f64,
            cables.into_iter().map(|(name, count)| (name.into(), count)).collect(),
        );
        Ok(Self {
            cost,
            power_watts,
            cost_per_endpoint: cost / endpoints,
            watts_per_endpoint: power_watts / endpoints,
            cabinets: floor.cabinets,
            cables,
            tiers,
        })
    }
}
