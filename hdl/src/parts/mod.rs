//! Small modules that routers and endpoint adapters are made of.

mod arbiter;
mod corrector;
mod credit_counter;
mod delay;
mod mux_tree;
mod one_hot_mux;
mod parities;
mod population;
mod precedence;
mod rota;
mod store;
mod upset_mask;
mod vc_hash;

pub(crate) use arbiter::Arbiter;
pub(crate) use corrector::Corrector;
pub(crate) use credit_counter::CreditCounter;
pub(crate) use delay::Delay;
pub(crate) use mux_tree::MuxTree;
pub(crate) use one_hot_mux::OneHotMux;
pub(crate) use parities::Parities;
pub(crate) use population::Population;
pub(crate) use precedence::Precedence;
pub(crate) use rota::Rota;
pub(crate) use store::Store;
pub(crate) use upset_mask::UpsetMask;
pub(crate) use vc_hash::VcHash;
