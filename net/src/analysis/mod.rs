//! What an architect asks of a graph: its cuts, its paths, its load, and what it survives.

mod bisection;
mod layers;
mod load;
mod paths;
mod resilience;

pub use bisection::{Bisection, bisection, relative_bisection, smallest_cut};
pub use layers::layer_paths;
pub use load::{Demand, LoadBound, load_bound};
pub use paths::{Paths, Tally, paths};
pub use resilience::failures_survived;

use crate::Network;

/// About how many steps a figure may take; past that it is sampled or left out.
const BUDGET: usize = 4_000_000_000;

/// The most routers that any graph of this one's degree and `diameter` can have.
pub fn moore_bound(network: &Network, diameter: usize) -> f64 {
    let degree =
        network.routers().map(|router| network.channels(router).len()).max().unwrap_or(0) as f64;
    (0..diameter).map(|hops| degree * (degree - 1.0).powi(hops as i32)).sum::<f64>().min(f64::MAX)
        + 1.0
}
