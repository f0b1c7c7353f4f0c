//! What a search looks for.

use serde::Serialize;

/// What a network must have.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Goal {
    /// At least.
    pub endpoints: usize,
    /// At most.
    pub radix: usize,
    /// At least: the links across the bisection, over half the endpoints.
    pub bisection: f64,
}
