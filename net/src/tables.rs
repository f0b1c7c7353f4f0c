//! Routing tables, as the routers hold them.

use crate::{NetError, Network, Port, PortSet, RouterId, limits};
use rayon::prelude::*;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

/// One digit of a router's number, which indexes one table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level {
    /// What one step of the digit adds to the number.
    pub stride: usize,
    /// How many values it has.
    pub radix: usize,
}

impl Level {
    /// This digit of `router`.
    pub fn digit(self, router: RouterId) -> usize {
        router.index() / self.stride % self.radix
    }

    /// The router like `router`, but with `digit` at this level.
    pub fn with(self, router: RouterId, digit: usize) -> RouterId {
        RouterId::at(router.index() - self.digit(router) * self.stride + digit * self.stride)
    }

    /// The levels of numbers with these radices, the first counting fastest. A radix of 1 has none.
    pub fn counting(radices: &[usize]) -> Vec<Self> {
        let mut stride = 1;
        let level = |&radix: &usize| {
            stride *= radix;
            Self { stride: stride / radix, radix }
        };
        radices.iter().filter(|&&radix| radix > 1).map(level).collect()
    }

    /// The one level of a table indexed by destination router.
    pub fn flat(network: &Network) -> Self {
        let last = network.routers().rfind(|&router| !network.endpoints(router).is_empty());
        Self { stride: 1, radix: last.map_or(1, |router| router.index() + 1) }
    }
}

/// Where a packet may go next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Entry {
    /// The candidate ports; at least one.
    pub ports: PortSet,
    /// The VC class that it takes there.
    pub class: u8,
}

impl Entry {
    /// Any of `ports`, in `class`.
    pub fn new(ports: PortSet, class: u8) -> Self {
        Self { ports, class }
    }
}

/// The VC classes of a routing.
///
/// A port's VCs are cut into equal *layers*, and a class is a run of layers. With fewer VCs than
/// layers, layers share a VC; the proof decides whether that is safe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VcClasses {
    /// The layers of each class.
    pub classes: Vec<Range<usize>>,
}

impl VcClasses {
    /// One class for each of `layers`.
    pub fn layered(layers: usize) -> Self {
        Self { classes: (0..layers).map(|layer| layer..layer + 1).collect() }
    }

    /// How many layers there are: the VCs that keep them all apart.
    pub fn layers(&self) -> usize {
        self.classes.iter().map(|class| class.end).max().unwrap_or(1)
    }

    /// The VCs of each class, on a port with `vcs`.
    pub fn vc_ranges(&self, vcs: usize) -> Vec<Range<usize>> {
        let edge = |layer| layer * vcs / self.layers();
        let range =
            |class: &Range<usize>| edge(class.start)..edge(class.end).max(edge(class.start) + 1);
        self.classes.iter().map(range).collect()
    }
}

/// Every router's tables.
///
/// A router has one table for each [`Level`]. It looks up the destination's digits in order, and the
/// first entry that it finds decides. If it finds none, the packet has arrived.
#[derive(Clone, Debug)]
pub struct Tables {
    levels: Vec<Level>,
    classes: VcClasses,
    /// By level, digit and router: [`NONE`], a port and a class, or [`SHARED`] and an index.
    cells: Vec<Vec<Vec<u32>>>,
    /// The entries that have several ports.
    shared: Vec<Entry>,
}

const NONE: u32 = u32::MAX;
const SHARED: u32 = 1 << 31;

impl Tables {
    /// Fills the tables. `column(level, digit)` gives that entry of every router, in order.
    pub fn new(
        network: &Network,
        levels: Vec<Level>,
        classes: VcClasses,
        column: impl Fn(usize, usize) -> Vec<Option<Entry>> + Sync,
    ) -> Result<Self, NetError> {
        Self::check_size(network, &levels)?;
        let shared = Mutex::new(HashMap::new());
        let cell = |entry: Option<Entry>| match entry {
            None => NONE,
            Some(Entry { ports, class }) if ports.len() == 1 => {
                ports.0.trailing_zeros() << 8 | u32::from(class)
            }
            Some(entry) => {
                let mut shared = shared.lock().expect("no holder panics");
                let next = shared.len() as u32;
                SHARED | *shared.entry(entry).or_insert(next)
            }
        };
        let table = |(index, level): (usize, &Level)| {
            let cells = |digit| {
                let column = column(index, digit);
                network.routers().map(|r| cell(column.get(r.index()).copied().flatten())).collect()
            };
            (0..level.radix).into_par_iter().map(cells).collect()
        };
        let cells = levels.iter().enumerate().map(table).collect();
        let mut shared: Vec<_> =
            shared.into_inner().expect("no holder panics").into_iter().collect();
        shared.sort_by_key(|(_, index)| *index);
        Ok(Self { levels, classes, cells, shared: shared.into_iter().map(|(e, _)| e).collect() })
    }

    pub(crate) fn check_size(network: &Network, levels: &[Level]) -> Result<(), NetError> {
        let each: usize = levels.iter().map(|level| level.radix).sum();
        if each * network.router_count() <= limits::TABLE_ENTRIES {
            return Ok(());
        }
        let problem = format!(
            "{} routers with {each} table entries each pass the limit of {} entries in all",
            network.router_count(),
            limits::TABLE_ENTRIES
        );
        Err(NetError::new(problem, "use fewer routers, or a family with structured addresses"))
    }

    /// The levels, in the order that they are consulted.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The VC classes that entries name.
    pub fn classes(&self) -> &VcClasses {
        &self.classes
    }

    /// Renames the classes, for a routing that knows them only once its tables are full.
    pub(crate) fn set_classes(&mut self, classes: VcClasses) {
        self.classes = classes;
    }

    /// The highest class that any entry names.
    pub(crate) fn highest_class(&self) -> u8 {
        let cells = self.cells.par_iter().flatten();
        let highest =
            |column: &Vec<u32>| column.iter().filter_map(|&c| Some(self.decode(c)?.class)).max();
        cells.filter_map(highest).max().unwrap_or(0)
    }

    /// One entry of one router's table.
    pub fn entry(&self, router: RouterId, level: usize, digit: usize) -> Option<Entry> {
        self.decode(self.cells[level][digit][router.index()])
    }

    /// Every router's decision for packets to `dest`; `None` where it takes them to have arrived.
    pub fn towards(&self, dest: RouterId) -> impl Fn(RouterId) -> Option<Entry> {
        let levels = self.levels.iter().zip(&self.cells);
        let columns: Vec<_> = levels.map(|(level, table)| &table[level.digit(dest)]).collect();
        move |router| columns.iter().find_map(|column| self.decode(column[router.index()]))
    }

    fn decode(&self, cell: u32) -> Option<Entry> {
        match cell {
            NONE => None,
            SHARED.. => Some(self.shared[(cell - SHARED) as usize]),
            _ => Some(Entry { ports: Port((cell >> 8) as u8).into(), class: cell as u8 }),
        }
    }
}
