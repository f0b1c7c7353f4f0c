use crate::rtl::prelude::*;
use flitsmith_formats::Window;

record! {
    /// Where a transaction goes.
    Target {
        /// A subordinate has its address.
        is_mapped: bool,
        /// That subordinate's endpoint, or zero.
        endpoint: Word,
    }
}

impl Target {
    pub(super) fn shape(peer_bits: usize) -> Self {
        Self { is_mapped: false, endpoint: Word::zero(peer_bits) }
    }
}

/// Looks an address up in the map.
///
/// It is combinational. A window that is aligned to its size takes one comparison, and any other a
/// subtraction too.
#[derive(LogicBlock, Documented)]
pub(super) struct Decoder {
    about: About,
    /// The address.
    pub(super) address: Wire<In>,
    /// Whose it is.
    pub(super) target: Wire<Out, Target>,
    /// By window: it has the address.
    hits: Vec<Bit<Local>>,
    /// The endpoints of the windows before each that have it, which is one at most.
    found: Vec<Wire<Local>>,
    /// By window: the bits below its alignment; its first block of that size, and how many follow.
    shift: Vec<Const>,
    first: Vec<Const>,
    span: Vec<Const>,
    endpoint: Vec<Const>,
    count: Const,
}

impl Decoder {
    pub(super) fn new(windows: &[Window], address_bits: usize, peer_bits: usize) -> Self {
        let shift = |it: &Window| (it.base | it.size).trailing_zeros() as usize;
        let each = |of: &dyn Fn(&Window) -> usize| windows.iter().map(of).map(Const::new).collect();
        Self {
            about: About::of::<Self>("address_decoder"),
            address: Wire::new(address_bits),
            target: Wire::like(&Target::shape(peer_bits)),
            hits: many(windows.len(), Bit::default),
            found: many(windows.len() + 1, || Wire::new(peer_bits)),
            shift: each(&shift),
            first: each(&|it| it.base >> shift(it)),
            span: each(&|it| (it.size - 1) >> shift(it)),
            endpoint: each(&|it| it.endpoint),
            count: Const::new(windows.len()),
        }
    }
}

impl Logic for Decoder {
    #[hdl_gen]
    fn update(&mut self) {
        self.found[0].next = 0.into();
        for k in 0..self.hits.len() {
            self.hits[k].next = (self.address.val() >> self.shift[k].val()) == self.first[k].val();
            if self.span[k].val() != 0 {
                self.hits[k].next = (self.address.val() >> self.shift[k].val())
                    - self.first[k].val()
                    <= self.span[k].val();
            }
            self.found[k + 1].next = self.found[k].val();
            if self.hits[k].val() {
                self.found[k + 1].next = self.found[k].val() | self.endpoint[k].val();
            }
        }
        self.target.next.is_mapped = self.hits.val().any();
        self.target.next.endpoint = self.found[self.count.val().index()].val();
    }
}
