//! The multicast engine, which copies frames between a router's links and endpoints without the switch.

mod copier;
mod engine;
mod link_share;
mod queue;

pub(crate) use engine::Multicast;
