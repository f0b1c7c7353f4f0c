//! Follows the tables towards each destination, one table entry at a time.

use super::RouteFault;
use crate::{Entry, Network, PortSet, RouterId, Tables};
use rayon::prelude::*;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};

/// Port sets that many threads add to.
struct SharedSets {
    /// One word for each set, or two if a router has more than 64 ports.
    words: Vec<AtomicU64>,
    width: usize,
}

impl SharedSets {
    fn new(count: usize, radix: usize) -> Self {
        let width = radix.div_ceil(64);
        Self { words: (0..count * width).map(|_| AtomicU64::new(0)).collect(), width }
    }

    fn add(&self, index: usize, ports: PortSet) {
        for (half, word) in self.words[index * self.width..][..self.width].iter().enumerate() {
            let bits = (ports.0 >> (64 * half)) as u64;
            if word.load(Relaxed) & bits != bits {
                word.fetch_or(bits, Relaxed);
            }
        }
    }

    fn get(&self, index: usize) -> PortSet {
        let words = self.words[index * self.width..][..self.width].iter().rev();
        PortSet(words.fold(0, |set, word| set << 64 | u128::from(word.load(Relaxed))))
    }
}

/// What packets on each channel go on to, if they follow the tables to one place.
pub(super) struct Dependencies {
    pub classes: usize,
    /// By channel, class on it, and next class: the ports taken at the far router.
    next: SharedSets,
    /// By router and class: the ports that a route which starts there takes.
    first: SharedSets,
    /// By channel, a bit for each class: some route ends at its far end.
    last: Vec<AtomicU32>,
}

impl Dependencies {
    fn index(&self, channel: usize, class: usize, next_class: usize) -> usize {
        (channel * self.classes + class) * self.classes + next_class
    }

    pub fn next(&self, channel: usize, class: usize, next_class: usize) -> PortSet {
        self.next.get(self.index(channel, class, next_class))
    }

    pub fn first_hops(&self, router: RouterId, class: usize) -> PortSet {
        self.first.get(router.index() * self.classes + class)
    }

    pub fn ends_route(&self, channel: usize, class: usize) -> bool {
        self.last[channel].load(Relaxed) >> class & 1 == 1
    }

    pub fn is_used(&self, channel: usize, class: usize) -> bool {
        self.ends_route(channel, class)
            || (0..self.classes).any(|next| !self.next(channel, class, next).is_empty())
    }
}

/// The dependencies, and the most hops of any route.
pub(super) fn walk(
    network: &Network,
    tables: &Tables,
    progress: &(dyn Fn() + Sync),
) -> Result<(Dependencies, usize), RouteFault> {
    let (channels, radix) = (2 * network.link_count(), network.max_radix());
    let classes = tables.legs().iter().map(|leg| leg.classes.len()).min().unwrap_or(0);
    let classes = classes.min(u32::BITS as usize);
    let dependencies = Dependencies {
        classes,
        next: SharedSets::new(channels * classes * classes, radix),
        first: SharedSets::new(network.router_count() * classes, radix),
        last: (0..channels).map(|_| AtomicU32::new(0)).collect(),
    };
    // A detour can end, and so a route can start, at a router without endpoints.
    let has_detours = tables.detours().is_some();

    let sources: Vec<_> =
        network.routers().filter(|&it| has_detours || network.sends(it)).collect();
    let addresses: usize = tables.levels().iter().map(|level| level.radix).product();
    let towards = |dest: RouterId| {
        progress();
        if dest.index() >= addresses || !(has_detours || network.receives(dest)) {
            return Ok(0);
        }
        tables.decisions(network, dest).into_iter().try_fold(0, |longest, entries| {
            if network.endpoints(dest).is_empty() && entries.iter().all(Option::is_none) {
                return Ok(0);
            }
            let hops = vec![UNSEEN; network.router_count()];
            let walk = Walk { network, dependencies: &dependencies, dest, entries, hops };
            Ok(walk.run(&sources)?.max(longest))
        })
    };
    if let Some(dest) = network.routers().skip(addresses).find(|&it| network.receives(it)) {
        return Err(RouteFault::Missing { router: RouterId(0), dest });
    }
    let results: Vec<_> =
        (0..network.router_count()).into_par_iter().map(RouterId::at).map(towards).collect();
    let longest = results.into_iter().try_fold(0, |longest, hops| Ok(hops?.max(longest)))?;
    Ok((dependencies, longest as usize))
}

const UNSEEN: u32 = u32::MAX;
const OPEN: u32 = u32::MAX - 1;

/// A depth-first search of the routes to one destination.
struct Walk<'a> {
    network: &'a Network,
    dependencies: &'a Dependencies,
    dest: RouterId,
    entries: Vec<Option<Entry>>,
    /// By router: the most hops left, or that it is [`UNSEEN`] or [`OPEN`].
    hops: Vec<u32>,
}

impl Walk<'_> {
    fn run(mut self, sources: &[RouterId]) -> Result<u32, RouteFault> {
        let dest = self.dest;
        if self.entries[dest.index()].is_some() {
            return Err(RouteFault::Invalid { router: dest, dest });
        }
        self.hops[dest.index()] = 0;
        let (mut stack, mut longest) = (Vec::new(), 0);
        for &source in sources.iter().filter(|&&source| source != dest) {
            stack.push(source);
            while let Some(&router) = stack.last() {
                match self.hops[router.index()] {
                    UNSEEN => self.open(router, &mut stack)?,
                    OPEN => self.close(router),
                    _ => drop(stack.pop()),
                }
            }
            let Entry { ports, class, .. } = self.entry(source);
            let index = source.index() * self.dependencies.classes + usize::from(class);
            self.dependencies.first.add(index, ports);
            longest = longest.max(self.hops[source.index()]);
        }
        Ok(longest)
    }

    fn entry(&self, router: RouterId) -> Entry {
        self.entries[router.index()].expect("`open` found it")
    }

    fn open(&mut self, router: RouterId, stack: &mut Vec<RouterId>) -> Result<(), RouteFault> {
        let dest = self.dest;
        let entry = self.entries[router.index()].ok_or(RouteFault::Missing { router, dest })?;
        if entry.ports.is_empty() || usize::from(entry.class) >= self.dependencies.classes {
            return Err(RouteFault::Invalid { router, dest });
        }
        self.hops[router.index()] = OPEN;
        for port in entry.ports.iter() {
            let link =
                self.network.link(router, port).filter(|it| self.network.leads(router, it.peer));
            let link = link.ok_or(RouteFault::Invalid { router, dest })?;
            match self.hops[link.peer.index()] {
                UNSEEN => stack.push(link.peer),
                OPEN => return Err(RouteFault::Loop { router: link.peer, dest }),
                _ => {}
            }
        }
        Ok(())
    }

    fn close(&mut self, router: RouterId) {
        let (entry, mut most) = (self.entry(router), 0);
        for port in entry.ports.iter() {
            let channel = self.network.channel(router, port);
            let peer = self.network.channel_links()[channel].peer;
            most = most.max(self.hops[peer.index()]);
            match self.entries[peer.index()] {
                None => drop(self.dependencies.last[channel].fetch_or(1 << entry.class, Relaxed)),
                Some(next) => {
                    let index =
                        self.dependencies.index(channel, entry.class.into(), next.class.into());
                    self.dependencies.next.add(index, next.ports);
                }
            }
        }
        self.hops[router.index()] = most + 1;
    }
}
