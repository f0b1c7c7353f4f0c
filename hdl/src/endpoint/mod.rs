//! The adapters between AXI4-Stream and a router's port.

mod address;
mod egress;
mod ingress;
mod seal;

pub(crate) use egress::Egress;
pub(crate) use ingress::Ingress;
