//! The stages between a user's memory-mapped bus and the fabric's streams.

mod channels;
mod converters;
mod frames;
mod manager;
mod pieces;
mod replies;
mod resizers;
mod subordinate;

pub(crate) use channels::*;
pub(crate) use pieces::beat_addresses;

use flitsmith_formats::{BusParams, BusShape, BusStage};

/// One stage.
pub(crate) trait BusModel {
    /// Gives what it drives in this cycle, and takes the edge that ends it.
    fn step(&mut self, inputs: &Inputs) -> Outputs;

    /// Takes an edge with reset high.
    fn reset(&mut self);

    /// Whether it has timed out since this was last asked.
    fn has_timed_out(&mut self) -> bool {
        false
    }
}

pub(crate) fn model_of(
    buses: BusParams,
    stage: &BusStage,
    [from, to]: [BusShape; 2],
) -> Box<dyn BusModel> {
    let most = buses.transactions;
    match *stage {
        BusStage::Manager { ref windows, timeout } => {
            Box::new(manager::Manager::new(buses, from, windows.clone(), timeout))
        }
        BusStage::Subordinate { window, timeout } => {
            Box::new(subordinate::Subordinate::new(buses, to, window, timeout))
        }
        BusStage::Upsize => Box::new(resizers::Upsizer::new(from, to, most)),
        BusStage::Downsize => Box::new(resizers::Downsizer::new(from, to, most)),
        BusStage::FromWishbone { is_pipelined } => {
            Box::new(converters::FromWishbone::new(to, is_pipelined, most))
        }
        BusStage::ToWishbone { is_pipelined } => {
            Box::new(converters::ToWishbone::new(from, is_pipelined))
        }
        BusStage::WholeWords => Box::new(converters::WholeWords::default()),
    }
}
