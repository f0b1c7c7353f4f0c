use crate::rtl::prelude::*;
use flitsmith_formats::ManagementParams;

/// The master's side of the port.
#[derive(LogicInterface, Documented)]
pub(super) struct Lite {
    /// The byte address to write.
    awaddr: Wire<Out>,
    /// A write address is offered.
    awvalid: Bit<Out>,
    /// The word to write.
    wdata: Wire<Out>,
    /// A word is offered.
    wvalid: Bit<Out>,
    /// A write's response is offered.
    bvalid: Bit<In>,
    /// That response is taken at this edge.
    bready: Bit<Out>,
    /// The byte address to read.
    araddr: Wire<Out>,
    /// A read address is offered.
    arvalid: Bit<Out>,
    /// The word that was read.
    rdata: Wire<In>,
    /// As `bresp`; also 2 if a router's reset swallowed the read.
    rresp: Wire<In>,
    /// A read's result is offered.
    rvalid: Bit<In>,
    /// That result is taken at this edge.
    rready: Bit<Out>,
}

impl Lite {
    pub(super) fn new(sizes: &ManagementParams) -> Self {
        let [awaddr, araddr, wdata] =
            [sizes.address_bits(), sizes.address_bits(), 32].map(Wire::new);
        let [awvalid, wvalid, bready, arvalid, rready] = Default::default();
        let ([bvalid, rvalid], [rdata, rresp]) = (Default::default(), [32, 2].map(Wire::new));
        Self {
            awaddr,
            awvalid,
            wdata,
            wvalid,
            bvalid,
            bready,
            araddr,
            arvalid,
            rdata,
            rresp,
            rvalid,
            rready,
        }
    }
}

/// Makes one access at a time on the AXI4-Lite port of the management registers.
///
/// It adds no cycle to an access, and has one register.
#[derive(LogicBlock, Documented)]
pub(super) struct Master {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// To the fabric.
    pub(super) lite: Lite,
    /// There is a request. It stays until it is `done`.
    pub(super) pending: Bit<In>,
    /// It is a write.
    pub(super) writes: Bit<In>,
    /// Its byte address.
    pub(super) address: Wire<In>,
    /// The word to write.
    pub(super) data: Wire<In>,
    /// The response arrives.
    pub(super) done: Bit<Out>,
    /// The access succeeded.
    pub(super) okay: Bit<Out>,
    /// The word that was read.
    pub(super) result: Wire<Out>,
    asked: Reg<bool>,
    asks: Bit<Local>,
}

impl Master {
    pub(super) fn new(sizes: &ManagementParams) -> Self {
        Self {
            about: About::of::<Self>("lite_master"),
            clock: Wire::default(),
            lite: Lite::new(sizes),
            pending: Bit::default(),
            writes: Bit::default(),
            address: Wire::new(sizes.address_bits()),
            data: Wire::new(32),
            done: Bit::default(),
            okay: Bit::default(),
            result: Wire::new(32),
            asked: Reg::default(),
            asks: Bit::default(),
        }
    }
}

impl Logic for Master {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, asked);
        // The port is idle between accesses, so it takes each at once.
        self.asked.d.next = self.pending.val();
        self.asks.next = self.pending.val() && !self.asked.q.val();
        self.lite.awaddr.next = self.address.val();
        self.lite.araddr.next = self.address.val();
        self.lite.wdata.next = self.data.val();
        self.lite.awvalid.next = self.asks.val() && self.writes.val();
        self.lite.wvalid.next = self.asks.val() && self.writes.val();
        self.lite.arvalid.next = self.asks.val() && !self.writes.val();
        self.lite.bready.next = true;
        self.lite.rready.next = true;
        self.done.next = self.lite.bvalid.val() || self.lite.rvalid.val();
        self.okay.next = self.writes.val() || !self.lite.rresp.val().any();
        self.result.next = self.lite.rdata.val();
    }
}
