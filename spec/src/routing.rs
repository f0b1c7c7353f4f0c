//! The `[routing]` table.

use super::reader::Reader;
use flitsmith_base::Source;
use flitsmith_net::routing::{Dal, Lash, Minimal, Multipath, O1Turn, UpDown, Valiant};
use flitsmith_net::{Routing, Selection};
use std::path::Path;
use std::sync::Arc;

type Make = fn() -> Arc<dyn Routing + Send + Sync>;

/// `table` has its entries from a file, and up/down routes after a failure.
const ALGORITHMS: &[(&str, Make)] = &[
    ("minimal", || Arc::new(Minimal)),
    ("ecmp", || Arc::new(Multipath(Selection::Flow))),
    ("spray", || Arc::new(Multipath(Selection::Random))),
    ("minimal-adaptive", || Arc::new(Multipath(Selection::LeastLoaded))),
    ("valiant", || Arc::new(Valiant::ALWAYS)),
    ("ugal-l", || Arc::new(Valiant::UGAL_L)),
    ("ugal", || Arc::new(Valiant::UGAL)),
    ("updown", || Arc::new(UpDown)),
    ("par", || Arc::new(Valiant::PAR)),
    ("dal", || Arc::new(Dal)),
    ("lash", || Arc::new(Lash)),
    ("o1turn", || Arc::new(O1Turn)),
    ("table", || Arc::new(UpDown)),
];

/// The keys of `[routing]`.
#[derive(Clone)]
pub struct RoutingSpec {
    /// What makes the tables.
    pub algorithm: Arc<dyn Routing + Send + Sync>,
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
        custom: Option<Arc<dyn Routing + Send + Sync>>,
        loaded: Option<Arc<Source>>,
        router_cycles: usize,
    ) -> Self {
        let algorithm = match custom {
            Some(custom) => {
                reader.choice("routing.algorithm", &[(super::CUSTOM, ())]);
                custom
            }
            None => reader.choice("routing.algorithm", ALGORITHMS)(),
        };
        let mut table = None;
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
                .zip(Some(reader.choice("routing.selection", &selections)));
        } else {
            reader.needs("routing.path", "routing.algorithm = \"table\"");
            reader.needs("routing.selection", "routing.algorithm = \"table\"");
        }
        let is_by_delay = reader.choice("routing.weights", &[("hops", false), ("delay", true)]);
        if !is_by_delay {
            reader.needs("routing.router_delay", "routing.weights = \"delay\"");
        }
        let router_delay =
            is_by_delay.then(|| reader.number_or("routing.router_delay", 0..=1_000, router_cycles));
        Self { algorithm, table, router_delay }
    }
}
