//! Network interfaces, which turn a user's protocol into frames, and the stages that fit a user's
//! stream to the fabric's.

pub(crate) mod bus;
mod congestion;
pub(crate) mod edge;
pub(crate) mod rdma;
mod stream;

pub(crate) use stream::Adapters;
