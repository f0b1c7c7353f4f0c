//! The adapters between AXI4-Stream and a router's port.

mod adapters;
mod address;
mod divider;
mod egress;
mod frame_crc;
mod ingress;
mod isolator;
mod merger;

pub(crate) use adapters::Adapters;
