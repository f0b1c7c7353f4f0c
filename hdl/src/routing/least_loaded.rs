use super::hop::Way;
use crate::bundles::Congestion;
use crate::rtl::prelude::*;
use flitsmith_formats::{COARSE_LOAD_BITS, DRAW_BITS, FabricParams, NodeParams};
use std::ops::Range;

/// Finds the least loaded link of one dimension, other than the minimal route's. Loads count in coarse steps, and
/// each input breaks ties by its own random number, so that the inputs do not all take one link.
///
/// It is combinational, and grows with the links times the width of a load.
#[derive(LogicBlock, Documented)]
pub(super) struct LeastLoaded {
    about: About,
    /// What the router knows of congestion.
    pub(super) congestion: Congestion,
    /// One-hot: the table whose dimension it is.
    pub(super) level: Wire<In>,
    /// The minimal way.
    pub(super) minimal: Wire<In, Way>,
    /// A random number.
    pub(super) draw: Wire<In>,
    /// The way over that link.
    pub(super) way: Wire<Out, Way>,

    /// By link: its tie-breaker, its coarse load, and a 1 if it is no candidate.
    parts: Vec<Vec<Wire<Local>>>,
    /// A tournament of those: each node has the lesser of its two children, as in a heap.
    node: Vec<Wire<Local>>,
    loads: Vec<Wire<Local>>,
    salt: Wire<Local>,
    tie: Wire<Local>,
    link: Wire<Local>,
    /// By link: a bit for its table.
    table: Vec<Const>,
    number: Vec<Const>,
    port: Vec<Const>,
    first_leaf: Const,
    load_bits: Const,
    top: Const,
}

impl LeastLoaded {
    /// `levels` has the links of each table.
    pub(super) fn new(fabric: &FabricParams, node: &NodeParams, levels: &[Range<usize>]) -> Self {
        let (links, load_bits, way) =
            (node.links.len(), fabric.routing.load_bits, Way::shape(fabric, node));
        let widths = [index_bits(links), load_bits - COARSE_LOAD_BITS, 1];
        let table =
            |link| Const::new(Word::concat(levels.iter().map(|it| it.contains(&link).into())));
        Self {
            about: About::of::<Self>(format!("least_loaded_{}", node.radix())),
            congestion: Congestion::new(fabric, node),
            level: Wire::new(levels.len()),
            minimal: Wire::like(&way),
            draw: Wire::new(DRAW_BITS),
            way: Wire::like(&way),
            parts: many(links, || widths.map(Wire::new).into()),
            node: many(2 * links - 1, || Wire::new(widths.iter().sum())),
            loads: many(links, || Wire::new(load_bits)),
            salt: Wire::new(widths[0]),
            tie: Wire::new(widths[0]),
            link: Wire::new(widths[0]),
            table: (0..links).map(table).collect(),
            number: (0..links).map(|link| Const::new(bits(link, widths[0]))).collect(),
            port: (node.endpoints..node.radix())
                .map(|it| Const::new(bits(it, node.port_bits())))
                .collect(),
            first_leaf: Const::new(links - 1),
            load_bits: Const::new(load_bits),
            top: Const::new(widths[0] + widths[1]),
        }
    }
}

// The body drops those bits by a literal.

const _: () = assert!(COARSE_LOAD_BITS == 1);

impl Logic for LeastLoaded {
    #[hdl_gen]
    fn update(&mut self) {
        self.salt.next = self.draw.val().get_bits::<FIT>(0);
        for l in 0..self.parts.len() {
            self.loads[l].next =
                self.congestion.loads.val().get_bits::<FIT>(l * self.load_bits.val().index());
            self.parts[l][0].next = self.salt.val() ^ self.number[l].val();
            self.parts[l][1].next = self.loads[l].val().get_bits::<FIT>(1);
            self.parts[l][2].next = (!(self.level.val() & self.table[l].val()).any()
                || self.minimal.val().port == self.port[l].val()
                || (self.congestion.dead.val() >> l).get_bit(0))
            .into();
            self.node[l + self.first_leaf.val().index()].next = self.parts[l].val();
        }
        for n in 0..self.first_leaf.val().index() {
            self.node[n].next = self.node[2 * n + 1].val();
            if self.node[2 * n + 2].val() < self.node[2 * n + 1].val() {
                self.node[n].next = self.node[2 * n + 2].val();
            }
        }
        self.tie.next = self.node[0].val().get_bits::<FIT>(0);
        self.link.next = self.tie.val() ^ self.salt.val();
        self.way.next = self.minimal.val();
        self.way.next.leaves = !self.node[0].val().get_bit(self.top.val().index());
        self.way.next.port = self.port[self.link.val().index()].val();
        self.way.next.dead = 0.into();
        self.way.next.load = self.loads[self.link.val().index()].val();
    }
}
