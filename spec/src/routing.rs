//! The `[routing]` table.

use super::algorithms::{self, Algorithm};
use super::reader::Reader;
use flitsmith_base::Source;
use flitsmith_net::{LayerChoice, Selection};
use std::path::Path;
use std::sync::Arc;

const SELECTION: &str = "routing.selection";
const LAYER_CHOICES: [(&str, LayerChoice); 7] = [
    ("flow", LayerChoice::Flow),
    ("destination", LayerChoice::Destination),
    ("random", LayerChoice::Random),
    ("round-robin", LayerChoice::RoundRobin),
    ("flowlet", LayerChoice::Flowlet),
    ("length", LayerChoice::Length),
    ("user", LayerChoice::User),
];

/// The keys of `[routing]`.
#[derive(Clone)]
pub struct RoutingSpec {
    /// What makes the tables.
    pub algorithm: Algorithm,
    /// How a source picks a path layer or a detour, if the spec says.
    pub choice: Option<LayerChoice>,
    /// The least cycles without a frame that end a flowlet; a power of two.
    pub flowlet_gap: usize,
    /// Sources move to other layers when a cable dies.
    pub migrates: bool,
    /// The user's own entries, and the choice among an entry's ports.
    pub table: Option<(Arc<Source>, Selection)>,
    /// If shortest paths are those of least delay: the cycles that a router counts for.
    pub router_delay: Option<usize>,
}

impl RoutingSpec {
    /// `loaded` is the table if it has been read; else it is found from `base`.
    pub(super) fn read(
        reader: &mut Reader,
        base: &Path,
        custom: Option<Algorithm>,
        loaded: Option<Arc<Source>>,
        (router_cycles, vcs): (usize, Option<usize>),
    ) -> Self {
        let algorithm = match custom {
            Some(custom) => {
                reader.choice("routing.algorithm", &[(super::CUSTOM, ())]);
                custom
            }
            None => algorithms::read(reader, vcs),
        };
        let (mut table, mut choice) = (None, None);
        if *reader.noted("routing.algorithm") == "table" {
            reader.require(
                "routing.path",
                "a CSV file such as `flitsmith export --format table` writes",
            );
            let selections = [
                ("flow", Selection::Flow),
                ("destination", Selection::Destination),
                ("random", Selection::Random),
                ("least-loaded", Selection::LeastLoaded),
            ];
            table = reader
                .file("routing.path", base, loaded)
                .zip(Some(reader.choice(SELECTION, &selections)));
        } else {
            reader.needs("routing.path", "routing.algorithm = \"table\"");
            choice = reader.optional_choice(SELECTION, &LAYER_CHOICES);
        }
        let has_flowlets = choice == Some(LayerChoice::Flowlet);
        if !has_flowlets {
            reader.needs("routing.flowlet_gap", "routing.selection = \"flowlet\"");
        }
        let gap = has_flowlets.then(|| reader.number_or("routing.flowlet_gap", 2..=1 << 20, 64));
        let migrates = reader.flag("routing.migration", false);
        let is_by_delay = reader.choice("routing.weights", &[("hops", false), ("delay", true)]);
        if !is_by_delay {
            reader.needs("routing.router_delay", "routing.weights = \"delay\"");
        }
        let router_delay =
            is_by_delay.then(|| reader.number_or("routing.router_delay", 0..=1_000, router_cycles));
        Self {
            algorithm,
            choice,
            flowlet_gap: gap.unwrap_or(1).next_power_of_two(),
            migrates,
            table,
            router_delay,
        }
    }
}
