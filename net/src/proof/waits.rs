//! What a packet on a channel can wait for, on each leg and where one leg gives way to another.

use super::walk::Dependencies;
use crate::policy::{DIRECT, ONWARD, OUTBOUND};
use crate::{Network, PortSet, RouterId, Scope, Tables};
use rayon::prelude::*;

pub(super) struct Waits<'a> {
    pub network: &'a Network,
    pub tables: &'a Tables,
    pub routes: Dependencies,
    /// By class, a bit for each level that has an entry of that class. Only detours need it.
    levels: Vec<u64>,
}

impl<'a> Waits<'a> {
    pub fn new(network: &'a Network, tables: &'a Tables, routes: Dependencies) -> Self {
        let mut levels = vec![0; routes.classes];
        for level in (0..tables.levels().len()).filter(|_| tables.detours().is_some()) {
            let bit = |entry: crate::Entry| 1u32.checked_shl(entry.class.into()).unwrap_or(0);
            let classes = tables.entries(level).map(bit).reduce(|| 0, |a, b| a | b);
            for (class, levels) in levels.iter_mut().enumerate() {
                *levels |= u64::from(classes >> class & 1) << level;
            }
        }
        Self { network, tables, routes, levels }
    }

    /// Whether a route to a via can take this class.
    pub fn leads_to_via(&self, class: usize) -> bool {
        let lowest = self.levels[class].trailing_zeros() as usize;
        self.tables.detours().is_some_and(|detours| lowest < detours.levels)
    }

    /// Calls `visit` with the leg, class and ports of each hop that can follow one on `channel`.
    pub fn after(
        &self,
        channel: usize,
        (leg, class): (usize, usize),
        mut visit: impl FnMut((usize, usize), PortSet),
    ) {
        let router = self.network.channel_links()[channel].peer;
        let scope = self.tables.detours().map_or(Scope::Source, |detours| detours.scope);
        let by_level = scope == Scope::EachLevel;
        let (classes, level) = (0..self.routes.classes, |class: usize| self.levels[class]);
        if leg == OUTBOUND {
            if !self.leads_to_via(class) || !self.routes.is_used(channel, class) {
                return;
            }
            for next in classes {
                if self.leads_to_via(next) && !by_level {
                    visit((OUTBOUND, next), self.routes.next(channel, class, next));
                }
                // A deroute leaves the digits of earlier levels right.
                if !by_level || level(next) >> level(class).trailing_zeros() != 0 {
                    visit((ONWARD, next), self.routes.first_hops(router, next));
                }
            }
            return;
        }
        let may_detour = by_level || (scope == Scope::SourceGroup && leg == DIRECT);
        for next in classes.clone() {
            let ports = self.routes.next(channel, class, next);
            visit((leg, next), ports);
            if may_detour && !ports.is_empty() && self.leads_to_via(next) {
                let outbound = classes.clone().filter(|&instead| self.leads_to_via(instead));
                for instead in outbound.filter(|&c| !by_level || level(c) & level(next) != 0) {
                    visit((OUTBOUND, instead), self.routes.first_hops(router, instead));
                }
            }
        }
    }
}

/// A router and a destination whose entry does not put its level's digit right in one hop.
pub(crate) fn indirect_entry(network: &Network, tables: &Tables) -> Option<(RouterId, RouterId)> {
    let columns = tables.levels().iter().enumerate();
    let mut columns = columns.flat_map(|(k, level)| (0..level.radix).map(move |d| (k, level, d)));
    columns.find_map(|(index, level, digit)| {
        let mut pairs = network.routers().map(|router| (router, level.with(router, digit)));
        pairs.find(|&(router, dest)| {
            let ports = tables.entry(router, index, digit).map_or(0, |entry| entry.ports.0);
            ports & !network.ports_to(router, dest).0 != 0
        })
    })
}
