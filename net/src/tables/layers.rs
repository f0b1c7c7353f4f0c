//! Path layers: several complete sets of entries, of which a packet's source picks one.

use super::{Entry, Level, Tables};
use crate::{LayerChoice, NetError, Network, RouterId, VcClasses};

impl Tables {
    /// Tables of `count` path layers. `column(layer, level, digit)` gives that entry of every router.
    pub fn with_path_layers(
        network: &Network,
        levels: Vec<Level>,
        classes: VcClasses,
        count: usize,
        column: impl Fn(usize, usize, usize) -> Vec<Option<Entry>> + Sync,
    ) -> Result<Self, NetError> {
        let stacked = levels.iter().map(|it| Level { radix: it.radix * count, ..*it }).collect();
        let column = |level: usize, index| {
            column(index / levels[level].radix, level, index % levels[level].radix)
        };
        let tables = Self::new(network, stacked, classes, column)?;
        Ok(Self { path_layers: if levels.is_empty() { 1 } else { count }, levels, ..tables })
    }

    /// The same tables, with another choice among their path layers.
    pub fn with_layer_choice(self, layer_choice: LayerChoice) -> Self {
        Self { layer_choice, ..self }
    }

    /// The same flat tables, in which a source that picks layer `k` takes `substitutes(source, dest)[k]`.
    pub(crate) fn with_substitutes(
        self,
        network: &Network,
        substitutes: impl Fn(RouterId, RouterId) -> Vec<u8>,
    ) -> Self {
        let dests = self.levels.first().filter(|_| self.path_layers > 1).map_or(0, |it| it.radix);
        let column =
            |dest| network.routers().flat_map(|it| substitutes(it, RouterId::at(dest))).collect();
        Self { substitutes: (0..dests).map(column).collect(), ..self }
    }

    /// How many path layers there are.
    pub fn path_layers(&self) -> usize {
        self.path_layers
    }

    /// How a source picks one.
    pub fn layer_choice(&self) -> LayerChoice {
        self.layer_choice
    }

    /// Whether some source takes another layer than it picks.
    pub fn has_substitutes(&self) -> bool {
        !self.substitutes.is_empty()
    }

    /// The layer that `source` takes to the router `dest` if it picks `layer`.
    #[inline(always)]
    pub fn substitute(&self, source: RouterId, dest: usize, layer: usize) -> usize {
        let column = self.substitutes.get(dest);
        column.map_or(layer, |it| it[source.index() * self.path_layers + layer].into())
    }

    /// The channels from `source` to `dest` in one layer, each by the first port of its entry.
    pub fn path<'a>(
        &'a self,
        network: &'a Network,
        layer: usize,
        [source, dest]: [RouterId; 2],
    ) -> impl Iterator<Item = (RouterId, Entry)> + 'a {
        let entry_at = self.towards_in(layer, dest);
        let first = entry_at(source).map(|entry| (source, entry));
        let next = move |&(router, entry): &(RouterId, Entry)| {
            let peer = network.link(router, entry.ports.iter().next()?)?.peer;
            Some((peer, entry_at(peer)?))
        };
        std::iter::successors(first, next).take(network.router_count())
    }
}
