//! Route computation, and the sensing of congestion that adaptive routes need.

mod cost;
mod detour;
mod draw;
mod flow_hash;
mod flowlets;
mod hop;
mod layer;
mod least_loaded;
mod lfsr;
mod load_monitor;
mod loads;
mod lookup;
mod route;
mod route_load;
mod select;

pub(crate) use load_monitor::LoadMonitor;
pub(crate) use route::{Exit, Route};
