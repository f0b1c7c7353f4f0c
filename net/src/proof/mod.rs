//! The proof that a set of tables delivers every packet and cannot deadlock.
//!
//! [`walk`] follows the tables towards each destination router, which shows that it is reached and
//! collects which channels wait for which. [`cycle`] then looks for a circle among those waits.

mod cycle;
mod walk;

use crate::{Network, Port, PortSet, RouterId, Tables, Vc};
use walk::Dependencies;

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
    Missing {
        /// The router without an entry.
        router: RouterId,
        /// The destination.
        dest: RouterId,
    },
    /// An entry names a port without a link or a class that does not exist, or sends on packets
    /// that have arrived.
    #[error("the entry at router {router} for router {dest} leads nowhere")]
    Invalid {
        /// The router with the entry.
        router: RouterId,
        /// The destination.
        dest: RouterId,
    },
    /// Packets can come back to a router.
    #[error("packets for router {dest} can circle through router {router}")]
    Loop {
        /// A router on the loop.
        router: RouterId,
        /// The destination.
        dest: RouterId,
    },
}

/// What following the tables showed: every endpoint reaches every other in a bounded number of hops.
pub struct Proof<'a> {
    network: &'a Network,
    tables: &'a Tables,
    dependencies: Dependencies,
    longest_route: usize,
}

/// Follows the tables to every router that has endpoints, and calls `progress` after each router.
pub fn prove<'a>(
    network: &'a Network,
    tables: &'a Tables,
    progress: &(dyn Fn() + Sync),
) -> Result<Proof<'a>, RouteFault> {
    let (dependencies, longest_route) = walk::walk(network, tables, progress)?;
    Ok(Proof { network, tables, dependencies, longest_route })
}

impl Proof<'_> {
    /// The most links that any packet crosses.
    pub fn longest_route(&self) -> usize {
        self.longest_route
    }

    /// A circle of channels, each of which can wait for the next, if each port has `vcs`. With none,
    /// the network cannot deadlock.
    pub fn cycle(&self, vcs: usize) -> Option<Vec<Channel>> {
        cycle::find(self.network, &self.dependencies, &self.tables.classes().vc_ranges(vcs))
    }

    /// For each input of a router, the outputs that some route takes from it.
    pub fn turns(&self, router: RouterId) -> Vec<PortSet> {
        let endpoints = self.network.endpoints(router).len();
        let local: PortSet = (0..endpoints).map(Port::at).collect();
        let from_endpoint = PortSet(local.0 | self.dependencies.first_hops(router).0);
        let from_link = self.network.links(router).map(|(_, link)| {
            let channel = self.network.channel(link.peer, link.peer_port);
            let mut turns = self.dependencies.onward(channel);
            if self.dependencies.ends_route(channel) {
                turns |= local;
            }
            turns
        });
        std::iter::repeat_n(from_endpoint, endpoints).chain(from_link).collect()
    }
}
