//! The search for the cheapest network of each family.

use super::bill::{Bill, Tier};
use super::candidates::{Offers, SEARCHES};
use super::{Goal, Prices};
use flitsmith_base::{Error, ErrorKind};
use flitsmith_net::analysis::{relative_bisection, smallest_cut};
use flitsmith_net::{Level, limits};
use flitsmith_spec::{Shape, Spec};
use rayon::prelude::*;
use serde::Serialize;

/// Serialised, its fields are the JSON keys of one of the `candidates` of `explore`.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Candidate {
    pub family: &'static str,
    pub kind: String,
    pub routers: usize,
    pub endpoints: usize,
    pub max_radix: usize,
    pub diameter: usize,
    pub relative_bisection: f64,
    pub cost: f64,
    pub power_watts: f64,
    tiers: Vec<Tier>,
    /// As TOML.
    pub spec: String,
}

/// The best of each family that can meet `goal`, the cheapest first.
pub fn explore(goal: &Goal, prices: &Prices) -> Result<Vec<Candidate>, Error> {
    let refuse = |flag, range: String| {
        Err(Error::input(
            format!("`--{flag}` is out of range"),
            format!("give a value from {range}"),
        ))
    };
    if !(2..=limits::ENDPOINTS).contains(&goal.endpoints) {
        return refuse("endpoints", format!("2 to {}", limits::ENDPOINTS));
    } else if !(3..=limits::RADIX).contains(&goal.radix) {
        return refuse("radix", format!("3 to {}", limits::RADIX));
    } else if !(0.01..=1.0).contains(&goal.bisection) {
        return refuse("bisection", "0.01 to 1".into());
    }
    let best = |&(family, search): &(&'static str, fn(&mut Offers))| {
        let mut offers = Offers::new(goal, prices);
        search(&mut offers);
        offers.best.iter().find_map(|(_, keys)| build(family, keys, goal, prices).transpose())
    };
    let mut candidates =
        SEARCHES.par_iter().with_max_len(1).filter_map(best).collect::<Result<Vec<_>, _>>()?;
    candidates.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let none = || {
        Error::new(
            ErrorKind::Design,
            "no family meets this goal within the limits",
            "raise ‹radix›, or lower ‹bisection› or ‹endpoints›",
        )
    };
    if candidates.is_empty() { Err(none()) } else { Ok(candidates) }
}

/// `None` if it passes a limit, or has a smaller cut than its closed form said.
fn build(
    family: &'static str,
    keys: &str,
    goal: &Goal,
    prices: &Prices,
) -> Result<Option<Candidate>, Error> {
    let text = format!("[topology]\n{keys}\n");
    let Ok(spec) = Spec::from_toml(&text, &[]) else { return Ok(None) };
    let Shape::Family(topology) = &spec.shape() else { return Ok(None) };
    let Ok(network) = topology.network() else { return Ok(None) };
    let levels = topology.structure().map_or(vec![Level::flat(&network)], |family| family.levels());
    if levels.iter().map(|level| level.radix).sum::<usize>() * network.router_count()
        > limits::TABLE_ENTRIES
    {
        return Ok(None);
    }
    let relative_bisection = relative_bisection(&network, smallest_cut(&network, &levels));
    if relative_bisection < goal.bisection {
        return Ok(None);
    }
    let Bill { cost, power_watts, tiers, .. } = Bill::new(&network, &topology.layout(), prices)?;
    Ok(Some(Candidate {
        family,
        kind: spec.resolved()["topology"]["kind"].as_str().unwrap_or_default().into(),
        routers: network.router_count(),
        endpoints: network.endpoint_count(),
        max_radix: network.max_radix(),
        diameter: network.distances().diameter,
        relative_bisection,
        cost,
        power_watts,
        tiers,
        spec: text,
    }))
}
