//! The network and tables that a spec asks for, damage and writable tables included.

use flitsmith_net::{LayerChoice, NetError, Network, Place, Scope, Tables, Topology, Via};
use flitsmith_spec::Spec;
use std::collections::BTreeSet;

/// A writable table is registers, one entry for each router.
const MOST_WRITABLE_ROUTERS: usize = 1_024;

pub(crate) fn network(spec: &Spec, topology: &dyn Topology) -> Result<Network, NetError> {
    let own = topology.network()?;
    if own.is_one_way() {
        super::one_way::check(spec)?;
        return Ok(own);
    }
    let [_, whole] = spec.arrangement().networks(own)?;
    let whole = super::endpoints::with_described(spec, whole)?;
    let network =
        if spec.reliability().failed_links.is_empty() { whole } else { damaged(spec, &whole)? };
    if spec.reliability().writable_tables && network.router_count() > MOST_WRITABLE_ROUTERS {
        let problem = format!("tables can be writable up to {MOST_WRITABLE_ROUTERS} routers");
        let error = NetError::new(problem, "use a smaller network, or fixed tables");
        return Err(error.at(Place::Key("management.writable_tables")));
    }
    Ok(match spec.routing().router_delay {
        Some(router) => network.with_delays(|link| {
            (router + link.latency.map_or(spec.link(link.class).latency, usize::from)) as u32
        }),
        None => network,
    })
}

pub(crate) fn tables(
    spec: &Spec,
    topology: &dyn Topology,
    network: &Network,
) -> Result<Tables, NetError> {
    let tables = unsteered(spec, topology, network)?;
    let (routing, has_layers) = (spec.routing(), tables.path_layers() > 1);
    let detours = tables.detours().filter(|it| it.scope == Scope::Source && it.via == Via::Drawn);
    let asked = spec.resolved()["routing"]["layers"].as_u64();
    let asked =
        asked.filter(|_| spec.arrangement().rails.rails == 1 && !tables.levels().is_empty());
    let is_steerable =
        has_layers || (detours.is_some() && routing.choice == Some(LayerChoice::User));
    let (key, problem, fix) = if routing.choice.is_some()
        && !is_steerable
        && !tables.levels().is_empty()
    {
        let fix = "remove it, or choose an algorithm with several layers; `user` also suits `valiant` and `ugal`";
        ("routing.selection", "this routing leaves a source no such choice", fix)
    } else if routing.choice == Some(LayerChoice::User) && spec.streams().interfaces() > 0 {
        (
            "routing.selection",
            "a bus or an RDMA interface has no `tuser` to steer by",
            "choose another",
        )
    } else if asked.is_some_and(|it| it != tables.path_layers() as u64) {
        let fix = "remove it, or use `fatpaths`, `spain`, `multi-updown`, `lmc`, `wcmp` or `romm`";
        ("routing.layers", "this routing has its own number of layers", fix)
    } else if routing.migrates && (!has_layers || tables.detours().is_some()) {
        (
            "routing.migration",
            "there is no other path layer to move to",
            "use `fatpaths` with two layers or more",
        )
    } else if spec.reliability().writable_tables
        && (tables.is_carried() || detours.is_some_and(|it| it.is_global))
    {
        ("routing.algorithm", "this routing needs fixed tables", "use `minimal` or `ugal`")
    } else {
        return Ok(routing.choice.into_iter().fold(tables, Tables::with_layer_choice));
    };
    Err(NetError::new(problem, fix).at(Place::Key(key)))
}

/// The algorithm's own tables.
fn unsteered(spec: &Spec, topology: &dyn Topology, network: &Network) -> Result<Tables, NetError> {
    let (algorithm, is_writable) = (&spec.routing().algorithm, spec.reliability().writable_tables);
    let (arrangement, vcs) = (spec.arrangement(), spec.class_vcs());
    let is_regular = spec.reliability().failed_links.is_empty()
        && spec.routing().router_delay.is_none()
        && arrangement.failed_routers.is_empty();
    let own = match is_regular {
        false => None,
        true if arrangement.is_plain() => Some(algorithm.tables(topology, network, vcs)?),
        true => {
            let plane = topology.network()?;
            arrangement
                .rails
                .tables(network, &plane, &algorithm.tables(topology, &plane, vcs)?)
                .transpose()?
        }
    };
    match own {
        Some(own) if !is_writable => Ok(own),
        Some(own) if own.detours().is_none() && !own.has_both_orders() => own.flattened(network),
        _ => algorithm.tables(network, network, spec.class_vcs()).map_err(|mut error| {
            if topology.structure().is_some() {
                error.problem += ", without failures, planes, weights or writable tables";
            }
            error
        }),
    }
}

fn damaged(spec: &Spec, whole: &Network) -> Result<Network, NetError> {
    let at_key = |error: NetError| error.at(Place::Key("topology.failed_links"));
    let ends = spec.reliability().failed_links.iter().map(|&name| Ok(whole.cable(name)?[0]));
    let mut islands = whole.islands(&ends.collect::<Result<BTreeSet<_>, _>>().map_err(at_key)?);
    let cut_off = islands.get(1).map(|island| island.routers[0]);
    islands.swap_remove(0).network.filter(|_| cut_off.is_none()).ok_or_else(|| {
        let problem = format!(
            "these failures cut {} off",
            super::label::router(whole, cut_off.unwrap_or_default())
        );
        at_key(NetError::new(problem, "leave it one cable to the rest"))
    })
}
