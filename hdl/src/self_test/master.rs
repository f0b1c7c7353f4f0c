use crate::ManagementParams;
use crate::rtl::prelude::*;

const ABOUT: &str = "Makes one access at a time on the AXI4-Lite port of the management \
registers.";

/// The master's side of the port.
#[derive(LogicInterface)]
pub(super) struct Lite {
    awaddr: Wire<Out>,
    awvalid: Bit<Out>,
    wdata: Wire<Out>,
    wvalid: Bit<Out>,
    bvalid: Bit<In>,
    bready: Bit<Out>,
    araddr: Wire<Out>,
    arvalid: Bit<Out>,
    rdata: Wire<In>,
    rresp: Wire<In>,
    rvalid: Bit<In>,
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

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Master {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    pub(super) lite: Lite,
    pub(super) pending: Bit<In>,
    pub(super) writes: Bit<In>,
    pub(super) address: Wire<In>,
    pub(super) data: Wire<In>,
    pub(super) done: Bit<Out>,
    pub(super) okay: Bit<Out>,
    pub(super) result: Wire<Out>,
    asked: Reg<bool>,
    asks: Bit<Local>,
}

impl Master {
    pub(super) fn new(sizes: &ManagementParams) -> Self {
        Self {
            about: About::new("lite_master", ABOUT),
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
