use super::Message;
use crate::rtl::prelude::*;
use flitsmith_formats::ManagementParams;
use flitsmith_formats::registers::response;

/// Write responses that may wait.
const PENDING_BITS: usize = 2;

/// An AXI4-Lite slave for whole words.
#[derive(LogicInterface, Documented)]
struct Lite {
    /// The byte address to write.
    awaddr: Wire<In>,
    /// A write address is offered.
    awvalid: Bit<In>,
    /// That address is taken at this edge.
    awready: Bit<Out>,
    /// The word to write.
    wdata: Wire<In>,
    /// A word is offered.
    wvalid: Bit<In>,
    /// That word is taken at this edge.
    wready: Bit<Out>,
    /// 0 if the write was made, 2 for an address that is no whole word, 3 for a missing router.
    bresp: Wire<Out>,
    /// A write's response is offered.
    bvalid: Bit<Out>,
    /// That response is taken at this edge.
    bready: Bit<In>,
    /// The byte address to read.
    araddr: Wire<In>,
    /// A read address is offered.
    arvalid: Bit<In>,
    /// That address is taken at this edge.
    arready: Bit<Out>,
    /// The word that was read.
    rdata: Wire<Out>,
    /// As `bresp`; also 2 if a router's reset swallowed the read.
    rresp: Wire<Out>,
    /// A read's result is offered.
    rvalid: Bit<Out>,
    /// That result is taken at this edge.
    rready: Bit<In>,
}

flitsmith_formats::field_names! {
    /// The ports of the bridge.
    BridgePort: clock, s_axil, irq, chain_in, chain_out
}

/// The AXI4-Lite port of the management chain. Writes are posted, one a cycle, and keep their order
/// with reads. A read goes once round the chain, and fails if a router was reset meanwhile. Any
/// access fails if its address is no whole word, or its router is not on the chain.
///
/// A read takes a cycle for each router, and two more. Every output comes from registers. Its size
/// hardly depends on the fabric.
#[derive(LogicBlock, Documented)]
pub(crate) struct Bridge {
    about: About,
    clock: Wire<In, Clock>,
    /// The AXI4-Lite port of the management registers.
    s_axil: Lite,
    /// Some router has its alarm set.
    irq: Bit<Out>,
    /// The management chain, from the stage before.
    chain_in: Wire<In>,
    /// The management chain, to the next stage, a cycle later.
    chain_out: Wire<Out>,
    has_address: Reg<bool>,
    address: Reg,
    has_data: Reg<bool>,
    data: Reg,
    /// How many wait, and their codes, the oldest lowest.
    responses: Reg,
    codes: Reg,
    /// The response to the access that starts now, if it is known to fail; that to the read under way.
    refusal: Wire<Local>,
    is_missing: Reg<bool>,
    is_there: Bit<Local>,
    answered: Bit<Local>,
    waiting_codes: Wire<Local>,
    /// The first router of each run that is on the chain, and how many follow it.
    first: Vec<Const>,
    span: Vec<Const>,
    slverr: Const,
    decerr: Const,
    _codes_bits: usize,
    /// Cycles until a read is back, while one is under way.
    countdown: Reg,
    has_result: Reg<bool>,
    result: Reg,
    failed: Reg<bool>,
    alarm: Reg<bool>,
    stage: Reg,
    wanted: Reg<Message>,
    back: Wire<Local, Message>,
    message: Wire<Local, Message>,
    target: Wire<Local>,
    posts: Bit<Local>,
    may_read: Bit<Local>,
    reads: Bit<Local>,
    word_bits: Const,
    round_trip: Const,
}

impl Bridge {
    /// For a chain of these routers, in rising order.
    pub(crate) fn new(management: &ManagementParams, routers: &[usize]) -> Self {
        let (stages, codes_bits) = (routers.len(), 2 * ((1 << PENDING_BITS) - 1));
        let runs = || routers.chunk_by(|a, b| a + 1 == *b);
        let (message, address_bits) = (Message::shape(management), management.address_bits());
        let s_axil = Lite {
            awaddr: Wire::new(address_bits),
            awvalid: Bit::default(),
            awready: Bit::default(),
            wdata: Wire::new(32),
            wvalid: Bit::default(),
            wready: Bit::default(),
            bresp: Wire::new(2),
            bvalid: Bit::default(),
            bready: Bit::default(),
            araddr: Wire::new(address_bits),
            arvalid: Bit::default(),
            arready: Bit::default(),
            rdata: Wire::new(32),
            rresp: Wire::new(2),
            rvalid: Bit::default(),
            rready: Bit::default(),
        };
        Self {
            about: About::of::<Self>("bridge"),
            clock: Wire::default(),
            s_axil,
            irq: Bit::default(),
            chain_in: Wire::new(message.bits()),
            chain_out: Wire::new(message.bits()),
            has_address: Reg::default(),
            address: Reg::data(&Word::zero(address_bits)),
            has_data: Reg::default(),
            data: Reg::data(&Word::zero(32)),
            responses: Reg::new(PENDING_BITS),
            codes: Reg::new(codes_bits),
            refusal: Wire::new(2),
            is_missing: Reg::default(),
            is_there: Bit::default(),
            answered: Bit::default(),
            waiting_codes: Wire::new(codes_bits),
            first: runs().map(|run| Const::new(run[0])).collect(),
            span: runs().map(|run| Const::new(run.len() - 1)).collect(),
            slverr: Const::new(usize::from(response::SLVERR)),
            decerr: Const::new(usize::from(response::DECERR)),
            _codes_bits: codes_bits,
            countdown: Reg::new(index_bits(stages + 2)),
            has_result: Reg::default(),
            result: Reg::new(32),
            failed: Reg::default(),
            alarm: Reg::default(),
            stage: Reg::new(message.bits()),
            wanted: Reg::data(&message),
            back: Wire::like(&message),
            message: Wire::like(&message),
            target: Wire::new(address_bits),
            posts: Bit::default(),
            may_read: Bit::default(),
            reads: Bit::default(),
            word_bits: Const::new(management.word_bits()),
            round_trip: Const::new(stages + 1),
        }
    }
}

impl Logic for Bridge {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_address, address, has_data, data, responses, countdown);
        dff_setup!(
            self, clock, has_result, result, failed, alarm, stage, wanted, codes, is_missing
        );
        self.posts.next =
            self.has_address.q.val() && self.has_data.q.val() && !self.responses.q.val().all();
        self.s_axil.awready.next = self.posts.val() || !self.has_address.q.val();
        if self.s_axil.awready.val() {
            self.has_address.d.next = self.s_axil.awvalid.val();
            self.address.d.next = self.s_axil.awaddr.val();
        }
        self.s_axil.wready.next = self.posts.val() || !self.has_data.q.val();
        if self.s_axil.wready.val() {
            self.has_data.d.next = self.s_axil.wvalid.val();
            self.data.d.next = self.s_axil.wdata.val();
        }
        self.s_axil.bresp.next = self.codes.q.val().get_bits::<FIT>(0);
        self.s_axil.bvalid.next = self.responses.q.val().any();
        self.answered.next = self.responses.q.val().any() && self.s_axil.bready.val();
        self.responses.d.next = self.responses.q.val() + self.posts.val() - self.answered.val();
        self.waiting_codes.next = self.codes.q.val();
        if self.posts.val() {
            self.waiting_codes.next = self.codes.q.val()
                | (bits(self.refusal.val(), self._codes_bits)
                    << (bits(self.responses.q.val(), 3) << 1));
        }
        self.codes.d.next = self.waiting_codes.val();
        if self.answered.val() {
            self.codes.d.next = self.waiting_codes.val() >> 2;
        }

        self.may_read.next =
            !self.posts.val() && !self.countdown.q.val().any() && !self.has_result.q.val();
        self.s_axil.arready.next = self.may_read.val();
        self.reads.next = self.may_read.val() && self.s_axil.arvalid.val();
        self.target.next = 0.into();
        self.message.next.data = 0.into();
        if self.posts.val() {
            self.target.next = self.address.q.val();
            self.message.next.data = self.data.q.val();
        } else if self.reads.val() {
            self.target.next = self.s_axil.araddr.val();
            self.countdown.d.next = self.round_trip.val();
            self.wanted.d.next = self.message.val();
            self.is_missing.d.next = !self.is_there.val();
        }
        self.is_there.next = self.message.val().router.all();
        for k in 0..self.first.len() {
            if self.message.val().router - self.first[k].val() <= self.span[k].val() {
                self.is_there.next = true;
            }
        }
        self.refusal.next = 0.into();
        if !self.is_there.val() {
            self.refusal.next = self.decerr.val();
        } else if self.target.val().get_bits::<2>(0).any() {
            self.refusal.next = self.slverr.val();
        }
        self.message.next.valid =
            (self.posts.val() || self.reads.val()) && !self.refusal.val().any();
        self.message.next.alarm = false;
        self.message.next.writes = self.posts.val();
        self.message.next.word = self.target.val().get_bits::<FIT>(2);
        self.message.next.router =
            self.target.val().get_bits::<FIT>(self.word_bits.val().index() + 2);
        self.stage.d.next = self.message.val().into();
        self.chain_out.next = self.stage.q.val();

        self.back.next = bits_as(self.chain_in.val(), &self.back);
        self.alarm.d.next = self.back.val().alarm;
        self.irq.next = self.alarm.q.val();
        if self.countdown.q.val().any() {
            self.countdown.d.next = self.countdown.q.val() - 1;
        }
        if self.countdown.q.val() == 1 {
            self.has_result.d.next = true;
            self.result.d.next = self.back.val().data;
            self.failed.d.next = !self.back.val().valid
                || self.back.val().writes
                || self.back.val().word != self.wanted.q.val().word
                || self.back.val().router != self.wanted.q.val().router;
        } else if self.s_axil.rready.val() {
            self.has_result.d.next = false;
        }
        self.s_axil.rvalid.next = self.has_result.q.val();
        self.s_axil.rdata.next = self.result.q.val();
        self.s_axil.rresp.next = (bits(self.failed.q.val(), 2) << 1) | self.is_missing.q.val();
    }
}
