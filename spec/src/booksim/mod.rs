//! A BookSim 2 configuration, translated into a spec and the settings of a run.

mod differences;
mod keys;
mod network;
mod run;
mod settings;

pub use run::{BookSimClass, BookSimRun, OnOff, ReadWrite};
pub(super) use settings::is_booksim;

use super::entries::Entries;
use flitsmith_base::{Error, Source};
use flitsmith_net::{EndpointId, Network};
use serde::Serialize;
use settings::{Settings, Use};
use std::sync::Arc;

/// What a BookSim configuration says beyond the spec.
#[derive(Clone, Debug, Default, Serialize)]
pub struct BookSim {
    /// The keys that mean what they mean in BookSim.
    pub honoured: Vec<String>,
    /// The keys that change BookSim's result and not ours.
    pub no_equivalent: Vec<String>,
    /// How the results differ, by those keys or by BookSim's defaults.
    pub differences: Vec<String>,
    /// The run that it asks for.
    #[serde(skip)]
    pub run: BookSimRun,
    #[serde(skip)]
    numbering: Numbering,
}

/// How BookSim numbers terminals.
#[derive(Clone, Copy, Debug, Default)]
enum Numbering {
    #[default]
    Routers,
    /// Row by row across the chip, where each of the `routers` in a row serves a tile of terminals.
    Tiles { routers: usize, width: usize, height: usize },
    /// As the topology file does.
    Names,
}

impl BookSim {
    /// The endpoints in the order of BookSim's terminals.
    pub fn terminals(&self, network: &Network) -> Vec<u32> {
        let mut endpoints = Vec::from_iter(0..network.endpoint_count() as u32);
        endpoints.sort_by_cached_key(|&endpoint| match self.numbering {
            Numbering::Routers => (0, 0),
            Numbering::Tiles { routers, width, height } => {
                let (router, port) =
                    (endpoint as usize / (width * height), endpoint as usize % (width * height));
                (router / routers * height + port / width, router % routers * width + port % width)
            }
            Numbering::Names => {
                let name = network.endpoint_name(EndpointId(endpoint));
                (0, name.and_then(|name| name.parse().ok()).unwrap_or(endpoint as usize))
            }
        });
        endpoints
    }
}

pub(super) fn translate(source: &Arc<Source>) -> Result<(Entries, BookSim), Error> {
    let mut settings = Settings::parse(source)?;
    let numbering = network::translate(&mut settings)?;
    let run = run::translate(&mut settings)?;
    differences::find(&mut settings, &run)?;
    let (honoured, no_equivalent) = (settings.keys(Use::Honoured), settings.keys(Use::Differs));
    let Settings { entries, differences, .. } = settings;
    Ok((entries, BookSim { honoured, no_equivalent, differences, run, numbering }))
}
