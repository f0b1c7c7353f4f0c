//! Network graphs, their routing tables, and the proof that those tables cannot deadlock.
//!
//! A [`Topology`] builds a [`Network`]. A [`Routing`] fills [`Tables`] for it, and [`prove`] checks
//! them. Nothing here knows about hardware.
//!
//! ```
//! use flitsmith_net::{Routing, Topology, prove, routing::Minimal, topology::Grid};
//!
//! let torus = Grid::torus(vec![8, 8], 1);
//! let network = torus.network()?;
//! let tables = Minimal.tables(&torus, &network, None)?;
//! assert!(prove(&network, &tables, &|| ())?.cycle(1).is_some());
//! assert!(prove(&network, &tables, &|| ())?.cycle(2).is_none());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

pub mod analysis;
mod distance;
mod error;
pub mod export;
mod ids;
pub mod import;
pub mod layout;
pub mod limits;
pub mod multicast;
mod network;
mod policy;
mod proof;
pub mod routing;
mod tables;
pub mod topology;
pub mod trees;

pub use distance::Distances;
pub use error::{NetError, Place};
pub use ids::{EndpointId, Port, PortSet, RouterId, Vc};
pub use network::{
    CableName, Island, Link, LinkClass, Network, NetworkBuilder, Rails, RouterNames,
};
pub use policy::{Detours, LayerChoice, Scope, Selection, Sensing, VcClasses, Via};
pub use proof::{Channel, Proof, RouteFault, prove};
pub use routing::Routing;
pub use tables::{Entry, Level, Tables};
pub use topology::{Structure, Topology};
