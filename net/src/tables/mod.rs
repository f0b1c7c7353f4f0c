//! Routing tables, as the routers hold them.

mod layers;
mod survey;

use crate::{Detours, NetError, Network, Port, PortSet, RouterId, Selection, Sensing, VcClasses};
use crate::{LayerChoice, Via, limits, policy};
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
    /// About how many hops are left, this one included; 0 unless detours are weighed.
    pub hops: u8,
    /// The link that it takes at the next router, if detours are weighed and that is certain.
    pub onward: Option<Port>,
}

impl Entry {
    /// Any of `ports`, in `class`.
    pub fn new(ports: PortSet, class: u8) -> Self {
        Self { ports, class, hops: 0, onward: None }
    }
}

/// Every router's tables.
///
/// A router has one table for each [`Level`]. It looks up the destination's digits in order, and the
/// first entry that it finds decides. If it finds none, the packet has arrived.
#[derive(Clone, Debug)]
pub struct Tables {
    levels: Vec<Level>,
    pub(crate) classes: VcClasses,
    selection: Selection,
    detours: Option<Detours>,
    /// If packets may consult the levels in reverse: the classes of one order, then those of the other.
    both_orders: Option<VcClasses>,
    path_layers: usize,
    layer_choice: LayerChoice,
    /// By destination, and then by source and layer; empty if each layer stands for itself.
    substitutes: Vec<Vec<u8>>,
    /// Packets carry their whole routes.
    is_carried: bool,
    /// By level, then by path layer and digit, then by router:  [`NONE`], a packed entry, or [`SHARED`] and an index.
    cells: Vec<Vec<Vec<u32>>>,
    /// The entries that have several ports.
    shared: Vec<Entry>,
    /// By router, and then by path layer and destination; empty unless detours have guides.
    guides: Vec<Vec<u16>>,
}

const NONE: u32 = u32::MAX;
const SHARED: u32 = 1 << 31;
const NO_PORT: u8 = u8::MAX;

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
            Some(Entry { ports, class, hops, onward }) if ports.len() == 1 => {
                let onward = onward.map_or(NO_PORT, |port| port.0);
                u32::from_be_bytes([ports.0.trailing_zeros() as u8, class, hops, onward])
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
        let shared = shared.into_iter().map(|(entry, _)| entry).collect();
        Ok(Self {
            levels,
            classes,
            selection: Selection::Flow,
            detours: None,
            both_orders: None,
            path_layers: 1,
            layer_choice: LayerChoice::Flow,
            substitutes: Vec::new(),
            is_carried: false,
            cells,
            shared,
            guides: Vec::new(),
        })
    }

    /// The same routes in one table, which is indexed by destination router. Detours are dropped.
    pub fn flattened(&self, network: &Network) -> Result<Self, NetError> {
        let levels = self.levels.first().map(|_| Level::flat(network)).into_iter().collect();
        let column = |layer, _, dest| {
            network.routers().map(self.towards_in(layer, RouterId::at(dest))).collect()
        };
        let flat = Self::with_path_layers(
            network,
            levels,
            self.classes.clone(),
            self.path_layers,
            column,
        )?;
        let Self { selection, layer_choice, is_carried, .. } = *self;
        Ok(Self {
            selection,
            layer_choice,
            is_carried,
            substitutes: self.substitutes.clone(),
            ..flat
        })
    }

    /// The same tables, with a VC layer for each class that they name. A packet's class falls as that rises.
    pub(crate) fn with_falling_classes(self) -> Self {
        let highest = |level| self.entries(level).map(|entry| entry.class).max();
        let highest = (0..self.levels.len()).filter_map(highest).max().unwrap_or(0);
        let mut classes = VcClasses::layered(usize::from(highest) + 1);
        classes.classes.reverse();
        Self { classes, ..self }
    }

    /// The same flat tables, which only a packet's source consults. It carries the rest of its route.
    pub(crate) fn carried(self) -> Self {
        Self { is_carried: !self.levels.is_empty(), ..self }
    }

    /// Whether packets carry their routes.
    pub fn is_carried(&self) -> bool {
        self.is_carried
    }

    /// The same flat tables with detours, which lead to `vias(source, dest)`: one for each path layer.
    pub(crate) fn with_vias(
        mut self,
        network: &Network,
        mut vias: impl FnMut(RouterId, RouterId) -> Vec<RouterId>,
    ) -> Self {
        let Some(detours) = &mut self.detours else { return self };
        detours.via = Via::Listed;
        let row = |source| {
            let all = Vec::from_iter(
                (0..self.levels[0].radix).map(|dest| vias(source, RouterId::at(dest))),
            );
            (0..self.path_layers)
                .flat_map(|layer| all.iter().map(move |it| it[layer].0 as u16))
                .collect()
        };
        Self { guides: network.routers().map(row).collect(), ..self }
    }

    /// The same tables, with another choice among an entry's ports.
    pub fn with_selection(self, selection: Selection) -> Self {
        Self { selection, ..self }
    }

    /// The same tables, which half of the packets consult in reverse, on layers of their own.
    pub(crate) fn in_both_orders(self) -> Self {
        let mut both = self.classes.clone();
        both.classes.extend(self.classes.raised(self.classes.layers()).classes);
        Self { both_orders: (self.levels.len() > 1).then_some(both), ..self }
    }

    /// Whether packets may consult the levels in reverse. The later half of the classes is then theirs.
    pub fn has_both_orders(&self) -> bool {
        self.both_orders.is_some()
    }

    /// Every router's decision for packets to `dest`, in each path layer or each order that packets take.
    pub(crate) fn decisions(&self, network: &Network, dest: RouterId) -> Vec<Vec<Option<Entry>>> {
        let reversed = |router| {
            let mut levels = self.levels.iter().enumerate().rev();
            let entry = levels.find_map(|(k, level)| self.entry(router, k, level.digit(dest)))?;
            Some(Entry { class: entry.class + self.classes.classes.len() as u8, ..entry })
        };
        let layer = |layer| network.routers().map(self.towards_in(layer, dest)).collect();
        let mut orders = Vec::from_iter((0..self.path_layers).map(layer));
        orders.extend(self.has_both_orders().then(|| network.routers().map(reversed).collect()));
        orders
    }

    /// The same tables, with detours, whose classes replace the tables' own.
    pub fn with_detours(self, network: &Network, detours: Detours) -> Result<Self, NetError> {
        let selection = self.selection;
        let tables =
            if detours.sensing == Sensing::Blind { self } else { survey::survey(network, &self)? };
        let looks_far = detours.sensing == Sensing::Far;
        let guides = if looks_far { survey::guides(network, &tables) } else { Vec::new() };
        Ok(Self { selection, detours: Some(detours), guides, ..tables })
    }

    pub(crate) fn check_size(network: &Network, levels: &[Level]) -> Result<(), NetError> {
        if levels.iter().any(|level| level.stride == 0 || level.radix == 0) {
            return Err(NetError::new("a level has a stride or a radix of 0", "give at least 1"));
        }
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

    /// How routers choose among an entry's ports.
    pub fn selection(&self) -> Selection {
        self.selection
    }

    /// The detours that packets may take.
    pub fn detours(&self) -> Option<&Detours> {
        self.detours.as_ref()
    }

    /// Whether entries have a [`guide`](Self::guide).
    pub fn has_guides(&self) -> bool {
        !self.guides.is_empty()
    }

    /// The via of the shortest detour from `router` to the router `dest` that starts on another link
    /// than the minimal route; `dest` itself if there is none. Each path layer continues the count of `dest`.
    #[inline(always)]
    pub fn guide(&self, router: RouterId, dest: usize) -> Option<RouterId> {
        Some(RouterId(self.guides.get(router.index())?[dest].into()))
    }

    /// Whether all frames between two endpoints take one route.
    pub fn keeps_order(&self) -> bool {
        let keeps_layer = matches!(self.layer_choice, LayerChoice::Flow | LayerChoice::Destination);
        let is_fixed = matches!(self.selection, Selection::Flow | Selection::Destination)
            && (keeps_layer || self.path_layers == 1);
        self.levels.is_empty() || (is_fixed && self.detours.is_none() && !self.has_both_orders())
    }

    /// Whether some entry has more than one port.
    pub fn has_choices(&self) -> bool {
        !self.shared.is_empty()
    }

    pub(crate) fn legs(&self) -> &[VcClasses] {
        let classes = self.both_orders.as_ref().unwrap_or(&self.classes);
        self.detours.as_ref().map_or(std::slice::from_ref(classes), |detours| &detours.legs)
    }

    /// The layers of an entry's class, leaving any detours aside.
    pub fn layers_of(&self, entry: Entry) -> Range<usize> {
        self.classes.classes[usize::from(entry.class)].clone()
    }

    /// The VCs that keep all the layers apart.
    pub fn layers(&self) -> usize {
        self.legs().iter().map(VcClasses::layers).max().unwrap_or(1)
    }

    /// The VCs of each class of each leg, on a port with `vcs`. Without detours there is one leg.
    pub fn vc_ranges(&self, vcs: usize) -> Vec<Vec<Range<usize>>> {
        policy::vc_ranges(self.legs(), vcs)
    }

    /// All the entries of one level.
    pub fn entries(&self, level: usize) -> impl ParallelIterator<Item = Entry> {
        self.cells[level]
            .par_iter()
            .flat_map_iter(|cells| cells.iter().filter_map(|&c| self.decode(c)))
    }

    /// One entry of one router's table. Each path layer continues the count of `digit`.
    #[inline(always)]
    pub fn entry(&self, router: RouterId, level: usize, digit: usize) -> Option<Entry> {
        self.decode(self.cells[level][digit][router.index()])
    }

    /// Every router's decision for packets to `dest`; `None` where it takes them to have arrived.
    pub fn towards(&self, dest: RouterId) -> impl Fn(RouterId) -> Option<Entry> {
        self.towards_in(0, dest)
    }

    /// The same in any path layer.
    pub fn towards_in(&self, layer: usize, dest: RouterId) -> impl Fn(RouterId) -> Option<Entry> {
        let levels = self.levels.iter().zip(&self.cells);
        let columns: Vec<_> =
            levels.map(|(level, table)| &table[layer * level.radix + level.digit(dest)]).collect();
        move |router| columns.iter().find_map(|column| self.decode(column[router.index()]))
    }

    #[inline(always)]
    fn decode(&self, cell: u32) -> Option<Entry> {
        match cell {
            NONE => None,
            SHARED.. => Some(self.shared[(cell - SHARED) as usize]),
            _ => {
                let [port, class, hops, onward] = cell.to_be_bytes();
                let onward = (onward != NO_PORT).then_some(Port(onward));
                Some(Entry { ports: Port(port).into(), class, hops, onward })
            }
        }
    }
}
