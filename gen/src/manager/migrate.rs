//! Path migration: sources move to layers that avoid the dead cables, and nothing pauses. Only the substitutes
//! change, so every frame keeps to routes that are proven, whichever routers have been written so far.

use super::plan::Plan;
use super::{Bus, Ends, Manager, Reroute};
use crate::elaborate::Fabric;
use flitsmith_base::Error;
use flitsmith_formats::Entry;
use flitsmith_formats::registers::TABLES;
use flitsmith_formats::registers::tables::{LOADED, LOADING};
use flitsmith_net::RouterId;
use num_bigint::BigUint;

/// By router: its table, unless some pair of endpoints has no layer left.
fn tables(fabric: &Fabric, dead: &Ends) -> Option<Vec<BigUint>> {
    let (network, tables) = (fabric.network(), fabric.tables());
    let is_dead = |router: RouterId, port| {
        network
            .link(router, port)
            .is_some_and(|it| dead.contains(&(router, port).min((it.peer, it.peer_port))))
    };
    // By destination, layer and router: no frame from there can meet a dead cable.
    let survivors = |dest: RouterId, layer| {
        let (entry_at, mut is_whole) =
            (tables.towards_in(layer, dest), vec![true; network.router_count()]);
        let breaks = |router: &RouterId, is_whole: &[bool]| {
            let is_lost = |port| {
                is_dead(*router, port)
                    || network.link(*router, port).is_some_and(|it| !is_whole[it.peer.index()])
            };
            is_whole[router.index()]
                && entry_at(*router).is_some_and(|entry| entry.ports.iter().any(is_lost))
        };
        while let broken @ [_, ..] =
            &Vec::from_iter(network.routers().filter(|it| breaks(it, &is_whole)))[..]
        {
            broken.iter().for_each(|router| is_whole[router.index()] = false);
        }
        is_whole
    };
    let (layers, dests) =
        (0..tables.path_layers(), (0..tables.levels()[0].radix).map(RouterId::at));
    let whole = Vec::from_iter(
        dests.map(|dest| Vec::from_iter(layers.clone().map(|it| survivors(dest, it)))),
    );
    let substitute = |source: RouterId, dest: usize, picked: usize| {
        let (own, is_whole) = (tables.substitute(source, dest, picked), |it: &usize| {
            whole[dest][*it][source.index()]
        });
        let others = Vec::from_iter(layers.clone().filter(is_whole));
        match is_whole(&own) || !network.sends(source) || !network.receives(RouterId::at(dest)) {
            true => Some(own),
            false => others.get(picked.checked_rem(others.len())?).copied(),
        }
    };
    let is_served = |source| (0..whole.len()).all(|dest| substitute(source, dest, 0).is_some());
    let table = |source| {
        fabric.table_with(source, 0, |dest, picked| substitute(source, dest, picked).unwrap_or(0))
    };
    network.routers().all(is_served).then(|| network.routers().map(table).collect())
}

impl Manager<'_> {
    /// Migrates, if the routers hold the routes that they were built with and all that has happened is that
    /// more cables have died. Trees and groups cannot move without a pause.
    pub(super) async fn migrate(&mut self, bus: &mut impl Bus) -> Result<Option<Reroute>, Error> {
        let (fabric, dead, hardware) = (self.fabric, self.dead_cables(), self.fabric.hardware());
        // An entry of two words would fail its check between the writes.
        let is_torn = |node| {
            hardware.fabric.router.ecc
                && Entry::shape(&hardware.fabric, node).stride(&hardware.fabric) > 32
        };
        let is_possible = fabric.spec().routing().migrates
            && (self.is_built || self.has_migrated)
            && dead.is_superset(&self.avoided)
            && fabric.trees().is_empty()
            && self.groups.is_empty()
            && !hardware.kinds.iter().any(is_torn);
        let Some(tables) = is_possible.then(|| tables(fabric, &dead)).flatten() else {
            return Ok(None);
        };
        let now = bus.cycles();
        if std::mem::take(&mut self.is_built) {
            for state in [LOADING, LOADED] {
                bus.write(self.address(None, TABLES), state.into()).await?;
            }
        }
        self.has_migrated = true;
        let plan = Plan {
            avoided: dead,
            tables,
            last_resort: false,
            islands: vec![fabric.network().routers().collect()],
        };
        self.write_tables(bus, &plan).await?;
        self.avoided = plan.avoided.clone();
        // Accesses take effect in order, so every write has once this is answered.
        self.first(bus, TABLES).await?;
        Ok(Some(self.outcome(plan, [now, bus.cycles()])))
    }
}
