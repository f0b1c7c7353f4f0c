//! The routes of one fabric, carried over to its planes and rails.

use crate::{Entry, Level, NetError, Network, PortSet, Rails, RouterId, Selection, Tables};

impl Rails {
    /// The tables of `whole`, which is `plane` with these rails, from those of `plane`. A packet leaves by any
    /// rail, and stays in that plane. With several rails into a plane, its layer is the one that it arrives by.
    ///
    /// `None` if those tables are more than plain entries.
    pub fn tables(
        self,
        whole: &Network,
        plane: &Network,
        own: &Tables,
    ) -> Option<Result<Tables, NetError>> {
        let (edges, count) = (plane.edge_routers(), plane.router_count());
        let is_plain = own.detours().is_none() && !own.has_both_orders() && !own.is_carried();
        let has_layers = own.path_layers() > 1;
        if !is_plain
            || own.has_substitutes()
            || (has_layers && self.rails > 1)
            || Level::flat(whole).radix > edges.len()
        {
            return None;
        }
        let mut classes = own.classes.clone();
        let any = classes.classes.len() as u8;
        classes.classes.push(0..classes.layers());
        let column = |layer: usize, _, dest: usize| {
            let (layer, rail) = if has_layers { (layer, 0) } else { (0, layer) };
            let inner = own.towards_in(layer, self.attachment(&edges, dest, rail));
            let entry = |router: RouterId| {
                let Some(place) = router.index().checked_sub(edges.len()) else {
                    let ports = whole.links(router).map(|(port, _)| port).collect();
                    return (router.index() != dest).then(|| Entry::new(ports, any));
                };
                let (at, first) = (RouterId::at(place % count), router.index() - place % count);
                let Some(entry) = inner(at) else {
                    return Some(Entry::new(whole.ports_to(router, RouterId::at(dest)), any));
                };
                let peers = entry.ports.iter().filter_map(|port| Some(plane.link(at, port)?.peer));
                let ports = peers.flat_map(|peer| {
                    whole.ports_to(router, RouterId::at(first + peer.index())).iter()
                });
                Some(Entry::new(PortSet::from_iter(ports), entry.class))
            };
            whole.routers().map(entry).collect()
        };
        let layers = own.path_layers().max(self.rails);
        let tables =
            Tables::with_path_layers(whole, vec![Level::flat(whole)], classes, layers, column);
        // A destination takes frames from all its rails.
        let selection = if own.selection() == Selection::Destination {
            Selection::Flow
        } else {
            own.selection()
        };
        Some(tables.map(|it| it.with_selection(selection).with_layer_choice(own.layer_choice())))
    }
}
