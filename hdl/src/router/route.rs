use crate::bundles::{Entry, route_tables};
use crate::parts::VcHash;
use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams};

const ABOUT: &str = "Looks up a flit's output port and VC. Each table is indexed by one digit of \
    the address, and the first whose entry leaves by a link decides. If none does, the lowest \
    digit is the endpoint's port. Combinational; constant tables fold to a little logic.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Route {
    about: About,
    pub(crate) routes: Vec<Wire<In>>,
    pub(crate) digit: Vec<Wire<In>>,
    pub(crate) endpoint_port: Wire<In>,
    pub(crate) src: Wire<In>,
    pub(crate) dest: Wire<In>,
    pub(crate) port: Wire<Out>,
    pub(crate) vc: Wire<Out>,
    lookup: Vec<Lookup>,
    /// The decision of the tables from each one on.
    from: Vec<Wire<Local, Entry>>,
    decision: Wire<Local, Entry>,
    vc_hash: VcHash,
    levels: Const,
}

impl Route {
    pub(crate) fn new(fabric: &FabricParams, node: &NodeParams) -> Self {
        let entry = Entry::shape(fabric, node);
        let digit_bits = || fabric.levels.iter().map(|&digit| fabric.digit_field(digit).len());
        Self {
            about: About::new(format!("route_{}", node.radix()), ABOUT),
            routes: route_tables(fabric, node),
            digit: digit_bits().map(Wire::new).collect(),
            endpoint_port: Wire::new(index_bits(node.endpoints)),
            src: Wire::new(fabric.id_bits()),
            dest: Wire::new(fabric.address_bits()),
            port: Wire::new(node.port_bits()),
            vc: Wire::new(if node.links.is_empty() { 0 } else { fabric.vc_bits() }),
            lookup: digit_bits().map(|width| Lookup::new(&entry, width)).collect(),
            from: many(fabric.levels.len() + 1, || Wire::like(&entry)),
            decision: Wire::like(&entry),
            vc_hash: VcHash::new("link", fabric, &fabric.classes),
            levels: Const::new(fabric.levels.len()),
        }
    }
}

impl Logic for Route {
    #[hdl_gen]
    fn update(&mut self) {
        self.from[self.levels.val().index()].next.leaves = false;
        self.from[self.levels.val().index()].next.port = self.endpoint_port.val();
        self.from[self.levels.val().index()].next.class = 0.into();
        for k in 0..self.lookup.len() {
            self.lookup[k].routes.next = self.routes[k].val();
            self.lookup[k].digit.next = self.digit[k].val();
            self.lookup[k].otherwise.next = self.from[k + 1].val();
            self.from[k].next = self.lookup[k].decision.val();
        }
        self.decision.next = self.from[0].val();

        self.vc_hash.src.next = self.src.val();
        self.vc_hash.dest.next = self.dest.val();
        self.vc_hash.vc_class.next = self.decision.val().class;
        self.port.next = self.decision.val().port;
        self.vc.next = 0.into();
        if self.decision.val().leaves {
            self.vc.next = self.vc_hash.vc.val();
        }
    }
}

/// One table of [`Route`].
#[derive(LogicBlock)]
struct Lookup {
    about: About,
    routes: Wire<In>,
    digit: Wire<In>,
    otherwise: Wire<In, Entry>,
    decision: Wire<Out, Entry>,
    entry: Wire<Local, Entry>,
    stride_bits: Const,
    _offset_bits: usize,
}

impl Lookup {
    fn new(entry: &Entry, digit_bits: usize) -> Self {
        let stride_bits = index_bits(entry.stride());
        let about = "One routing table. An entry that does not leave defers to the next table.";
        Self {
            about: About::new(format!("lookup_{}x{}", 1 << digit_bits, entry.bits()), about),
            routes: Wire::new(entry.stride() << digit_bits),
            digit: Wire::new(digit_bits),
            otherwise: Wire::like(entry),
            decision: Wire::like(entry),
            entry: Wire::like(entry),
            stride_bits: Const::new(stride_bits),
            _offset_bits: digit_bits + stride_bits,
        }
    }
}

impl Logic for Lookup {
    #[hdl_gen]
    fn update(&mut self) {
        self.entry.next = bits_as(
            self.routes.val()
                >> (bits(self.digit.val(), self._offset_bits) << self.stride_bits.val()),
            &self.entry,
        );
        self.decision.next = self.otherwise.val();
        if self.entry.val().leaves {
            self.decision.next = self.entry.val();
        }
    }
}
