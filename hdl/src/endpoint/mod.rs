//! The adapters between AXI4-Stream and a router's port.

mod adapters;
mod address;
mod egress;
mod ingress;
mod isolator;
mod seal;

pub(crate) use adapters::Adapters;
