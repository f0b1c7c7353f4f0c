//! New tables for what is left of a network, proven before they are used.

use super::Ends;
use crate::elaborate::routing_params::class_index;
use crate::elaborate::{Fabric, groups};
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::table;
use flitsmith_formats::table::Route;
use flitsmith_net::{EndpointId, Island, Network, RouterId, Tables, prove};
use num_bigint::BigUint;

pub(super) struct Plan {
    /// The lower end of each cable that it avoids.
    pub avoided: Ends,
    /// By router: the words of its registers from its routing table on, with those of the trees zero.
    pub tables: Vec<BigUint>,
    pub last_resort: bool,
    /// The routers of each part, the largest part first.
    pub islands: Vec<Vec<RouterId>>,
}

pub(super) fn plan(
    fabric: &Fabric,
    dead: Ends,
    members: &[Vec<EndpointId>],
) -> Result<Plan, Error> {
    let (network, hardware) = (fabric.network(), fabric.hardware());
    let islands = network.islands(&dead);
    let mut plan = Plan {
        tables: network.routers().map(|router| fabric.table(router, 0)).collect(),
        last_resort: false,
        avoided: dead.clone(),
        islands: islands.iter().map(|island| island.routers.clone()).collect(),
    };
    for island in islands.iter().filter(|_| !dead.is_empty()) {
        let routed = island.network.as_ref().map(|part| route(fabric, part)).transpose()?;
        plan.last_resort |= routed.as_ref().is_some_and(|routed| routed.is_last_resort);
        for (index, &router) in island.routers.iter().enumerate() {
            let route = |layer, dest: usize| {
                let inner = island.routers.binary_search(&RouterId::at(dest)).ok();
                let found = routed
                    .as_ref()
                    .zip(inner)
                    .and_then(|(it, dest)| it.route(island, layer, [index, dest]));
                (dest != router.index()).then(|| found.unwrap_or_default())
            };

            plan.tables[router.index()] = table::pack(
                &hardware.fabric,
                hardware.node(router),
                hardware.fabric.digits[1],
                route,
            );
        }
    }
    let groups = groups::grow(network, hardware, &dead, members.into())?;
    let words =
        hardware.fabric.management.map_or(0, |it| it.first_group_word() - it.first_table_word());
    for (router, table) in network.routers().zip(&mut plan.tables) {
        *table |= groups::packed(hardware, groups.as_ref(), router) << (32 * words);
    }
    Ok(plan)
}

struct Routed<'a> {
    network: &'a Network,
    tables: Tables,
    /// By class of the tables: the class that was built with the same VCs.
    classes: Vec<usize>,
    is_last_resort: bool,
}

fn route<'a>(fabric: &Fabric, network: &'a Network) -> Result<Routed<'a>, Error> {
    let (routing, params) = (&fabric.spec().routing().algorithm, &fabric.hardware().fabric);
    let fit = |tables: Tables, is_last_resort| {
        (tables.path_layers() <= params.routing.layer_count()).then_some(())?;
        let legs = tables.vc_ranges(params.class_vcs());
        let class = |index: usize| {
            let vcs: Vec<_> = legs.iter().map(|leg| leg[index].clone()).collect();
            class_index(&params.routing.classes, &vcs)
        };
        let classes = (0..legs[0].len()).map(class).collect::<Option<_>>();
        let classes = if tables.levels().is_empty() { Vec::new() } else { classes? };
        let is_safe = prove(network, &tables, &|| ()).ok()?.cycle(params.class_vcs()).is_none();
        is_safe.then_some(Routed { network, tables, classes, is_last_resort })
    };
    let own = routing.tables(network, network, Some(params.class_vcs().min(4))).ok();
    let routed = own.and_then(|tables| fit(tables, false));
    routed.or_else(|| fit(routing.last_resort(network).ok()?, true)).ok_or_else(|| {
        let problem = "no routes for the damaged network fit the VCs that were built";
        Error::new(ErrorKind::Design, problem, "raise `router.vcs`")
    })
}

impl Routed<'_> {
    /// From one router of the island to another, in the numbers of the whole network.
    fn route(&self, island: &Island, layer: usize, [router, dest]: [usize; 2]) -> Option<Route> {
        let (here, layer) = (RouterId::at(router), layer % self.tables.path_layers());
        let radix = self.tables.levels().first().filter(|level| dest < level.radix)?.radix;
        let entry = self.tables.entry(here, 0, layer * radix + dest)?;
        let next = self.network.link(here, entry.ports.iter().next()?)?.peer;
        Some(Route {
            ports: entry.ports.iter().map(|port| 1 << island.ports[router][port.index()].0).sum(),
            class: self.classes[usize::from(entry.class)],
            hops: entry.hops.into(),
            substitute: self.tables.substitute(here, dest, layer),
            rest: 0,
            onward: entry.onward.map(|port| island.ports[next.index()][port.index()].index()),
            guide: self
                .tables
                .guide(here, dest)
                .map_or(0, |via| island.routers[via.index()].index()),
        })
    }
}
