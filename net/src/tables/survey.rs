//! Adds to each entry what a router needs to weigh a detour: the hops left, the next link, and a
//! promising via.

use crate::{Entry, Level, NetError, Network, Port, RouterId, Tables};
use rayon::prelude::*;

/// The search for guides takes the cube of the routers.
const MOST_GUIDED: usize = 1_024;

pub(super) fn survey(network: &Network, tables: &Tables) -> Result<Tables, NetError> {
    let next = |router, entry: Entry| Some(network.link(router, entry.ports.iter().next()?)?.peer);
    // The hops until one digit is right. A loop ends at the limit, and the proof refuses it.
    let hops = |router: RouterId, level, digit| {
        let step = |&router: &RouterId| next(router, tables.entry(router, level, digit)?);
        std::iter::successors(step(&router), step).take(u8::MAX.into()).count()
    };
    let mean = |level: usize| {
        let digits = tables.levels()[level].radix;
        let column = |digit| network.routers().map(|r| hops(r, level, digit)).sum::<usize>();
        let total: usize = (0..digits).into_par_iter().map(column).sum();
        total as f64 / (digits * network.router_count()) as f64
    };
    let later: Vec<_> = (1..tables.levels().len()).map(mean).collect();
    let only = |entry: Entry| -> Option<Port> {
        entry.ports.iter().next().filter(|_| entry.ports.len() == 1)
    };
    Tables::new(network, tables.levels().to_vec(), tables.classes.clone(), |level, digit| {
        let rest = later[level..].iter().sum::<f64>().round() as usize;
        let entry = |router| {
            let entry = tables.entry(router, level, digit)?;
            let onward = only(entry).and_then(|_| tables.entry(next(router, entry)?, level, digit));
            let hops = u8::try_from(hops(router, level, digit) + rest).unwrap_or(u8::MAX);
            Some(Entry { hops, onward: onward.and_then(only), ..entry })
        };
        network.routers().map(entry).collect()
    })
}

/// See [`Tables::guide`]. Only flat tables, which `survey` has been through, get any.
pub(super) fn guides(network: &Network, tables: &Tables) -> Vec<Vec<u16>> {
    let &[Level { stride: 1, radix: dests }] = tables.levels() else { return Vec::new() };
    if network.router_count() > MOST_GUIDED {
        return Vec::new();
    }
    let hops_from =
        |router: usize, dest| tables.entry(RouterId::at(router), 0, dest).map(|e| e.hops);
    let to = |dest| (0..dests).map(|via| hops_from(via, dest).unwrap_or(0)).collect();
    let hops_to: Vec<Vec<u8>> = (0..dests).map(to).collect();
    let row = |router: usize| {
        let entries: Vec<_> =
            (0..dests).map(|d| tables.entry(RouterId::at(router), 0, d)).collect();
        let guide = |dest: usize| {
            let minimal = entries[dest]?.ports;
            // Ties go to the first from a start that differs for each pair.
            let start = (router * 0x9e37 + dest * 0x79b9) % dests;
            let vias = (start..dests).chain(0..start).filter_map(|via| Some((via, entries[via]?)));
            let others = vias.filter(|(_, entry)| entry.ports.0 & minimal.0 == 0);
            let length =
                |(via, entry): &(usize, Entry)| entry.hops.saturating_add(hops_to[dest][*via]);
            Some(others.min_by_key(length)?.0)
        };
        (0..dests).map(|dest| guide(dest).unwrap_or(dest) as u16).collect()
    };
    (0..network.router_count()).into_par_iter().map(row).collect()
}
