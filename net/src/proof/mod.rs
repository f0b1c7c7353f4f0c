//! The proof that a set of tables delivers every packet and cannot deadlock.
//!
//! [`walk`] follows the tables towards each destination router, which shows that it is reached and
//! collects which channel follows which. [`waits`] adds what detours make of that, and [`cycle`]
//! looks for a circle of waits.

mod cycle;
mod waits;
mod walk;

pub(crate) use waits::indirect_entry;

use crate::{Network, Port, PortSet, RouterId, Scope, Tables, Vc};
use waits::Waits;

/// One VC of the link that leaves a router by a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Channel {
    /// The router that it leaves.
    pub router: RouterId,
    /// The port there.
    pub port: Port,
    /// The VC.
    pub vc: Vc,
}

/// A way in which tables fail to deliver.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RouteFault {
    /// Packets reach a router that takes them for its own.
    #[error("router {router} has no route to router {dest}")]
    #[non_exhaustive]
    Missing {
        /// The router without an entry.
        router: RouterId,
        /// The destination.
        dest: RouterId,
    },
    /// An entry names a port without a link or a class that does not exist, or sends on packets
    /// that have arrived.
    #[error("the entry at router {router} for router {dest} leads nowhere")]
    #[non_exhaustive]
    Invalid {
        /// The router with the entry.
        router: RouterId,
        /// The destination.
        dest: RouterId,
    },
    /// Packets can come back to a router.
    #[error("packets for router {dest} can circle through router {router}")]
    #[non_exhaustive]
    Loop {
        /// A router on the loop.
        router: RouterId,
        /// The destination.
        dest: RouterId,
    },
}

/// What following the tables showed: every endpoint reaches every other in a bounded number of hops.
pub struct Proof<'a> {
    waits: Waits<'a>,
    longest_route: usize,
}

/// Follows the tables to every router that has endpoints, and calls `progress` after each router.
pub fn prove<'a>(
    network: &'a Network,
    tables: &'a Tables,
    progress: &(dyn Fn() + Sync),
) -> Result<Proof<'a>, RouteFault> {
    let (routes, longest) = walk::walk(network, tables, progress)?;
    let longest_route = match tables.detours().map(|detours| detours.scope) {
        None => longest,
        Some(Scope::Source) => 2 * longest,
        Some(Scope::SourceGroup) => 3 * longest,
        Some(Scope::EachLevel) => match indirect_entry(network, tables) {
            Some((router, dest)) => return Err(RouteFault::Invalid { router, dest }),
            None => 2 * longest,
        },
    };
    Ok(Proof { waits: Waits::new(network, tables, routes), longest_route })
}

impl Proof<'_> {
    /// The most links that any packet crosses; with detours, a bound on that.
    pub fn longest_route(&self) -> usize {
        self.longest_route
    }

    /// A circle of channels, each of which can wait for the next, if each port has `vcs`. With none,
    /// the network cannot deadlock.
    pub fn cycle(&self, vcs: usize) -> Option<Vec<Channel>> {
        cycle::find(&self.waits, vcs)
    }

    /// For each input of a router, the outputs that some route takes from it.
    pub fn turns(&self, router: RouterId) -> Vec<PortSet> {
        let Waits { network, tables, routes, .. } = &self.waits;
        let endpoints = network.endpoints(router).len();
        let local: PortSet = (0..endpoints).map(Port::at).collect();
        let mut from_endpoint = local;
        (0..routes.classes).for_each(|class| from_endpoint |= routes.first_hops(router, class));
        let from_link = network.links(router).map(|(_, link)| {
            let (channel, mut turns) = (network.channel(link.peer, link.peer_port), PortSet(0));
            for class in (0..routes.classes).filter(|&class| routes.is_used(channel, class)) {
                for leg in 0..tables.legs().len() {
                    self.waits.after(channel, (leg, class), |_, ports| turns |= ports);
                }
                if routes.ends_route(channel, class) || self.waits.leads_to_via(class) {
                    turns |= local;
                }
            }
            turns
        });
        std::iter::repeat_n(from_endpoint, endpoints).chain(from_link).collect()
    }
}
