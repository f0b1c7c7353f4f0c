//! Comparing networks: their figures, their cost, their pictures, and the search for one.

mod analysis;
mod bill;
mod candidates;
mod draw;
mod explore;
mod export;
mod goal;
mod map;
mod placement;
mod prices;

pub use analysis::{Analysis, side_by_side};
pub use draw::{Overlay, draw};
pub use explore::{Candidate, explore};
pub use export::export;
pub use goal::Goal;
pub use map::Map;
pub use prices::Prices;
