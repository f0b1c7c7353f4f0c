//! Small modules that routers and endpoint adapters are made of.

mod arbiter;
mod class_priority;
mod corrector;
mod crc_check;
mod credit_counter;
mod delay;
mod incrementer;
mod mux_tree;
mod one_hot_mux;
mod paired_mux;
mod parities;
mod pop_count;
mod product;
mod store;
mod upset_mask;
mod vc_hash;
mod weighted_round_robin;
mod xor_network;

pub(crate) use arbiter::Arbiter;
pub(crate) use class_priority::ClassPriority;
pub(crate) use corrector::Corrector;
pub(crate) use crc_check::CrcCheck;
pub(crate) use credit_counter::CreditCounter;
pub(crate) use delay::Delay;
pub(crate) use incrementer::Incrementer;
pub(crate) use mux_tree::MuxTree;
pub(crate) use one_hot_mux::{OneHotMux, numbers_by_bit};
pub(crate) use paired_mux::PairedMux;
pub(crate) use parities::Parities;
pub(crate) use pop_count::PopCount;
pub(crate) use product::Product;
pub(crate) use store::Store;
pub(crate) use upset_mask::UpsetMask;
pub(crate) use vc_hash::VcHash;
pub(crate) use weighted_round_robin::WeightedRoundRobin;
