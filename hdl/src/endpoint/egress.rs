use super::isolator::Isolator;
use super::seal::Seal;
use crate::bundles::{Flit, Rx, StreamOut, Upsets};
use crate::parts::Store;
use crate::rtl::prelude::*;
use crate::{EJECTION_FLITS, FabricParams, Memory};

const ABOUT: &str = "Turns flits into an AXI4-Stream, through a short queue that covers the \
    credit loop. A flit is on the stream two cycles after it arrives. Every output comes from a \
    register.";

record! {
    /// One beat of the stream.
    Beat {
        last: bool,
        error: Word,
        src: Word,
        user: Word, keep: Word,
        data: Word,
    }
}

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct Egress {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) rx: Rx,
    pub(crate) m_axis: StreamOut,
    /// This endpoint's number.
    pub(crate) id: Wire<In>,
    pub(crate) upsets: Wire<Out, Upsets>,
    /// See [`Isolator`].
    pub(crate) isolated: Wire<In>,
    pub(crate) dropped: Bit<Out>,
    /// The sink does not take the beat that it is offered.
    pub(crate) refused: Bit<Out>,
    isolator: Vec<Isolator>,
    seal: Vec<Seal>,
    /// Of the frame that is arriving: it has begun, its source, and whether it is damaged.
    in_frame: Reg<bool>,
    source: Reg,
    damaged: Reg<bool>,
    is_damaged: Bit<Local>,
    /// A word that was beyond repair has been fetched in the frame that is being shown.
    spoilt: Reg<bool>,
    just_fetched: Reg<bool>,
    flags_errors: Const<bool>,
    ecc: Const<bool>,
    ram: Store,
    /// These have a bit more than an address, to tell full from empty.
    written: Reg,
    fetched: Reg,
    /// LUT RAM has no output register of its own.
    kept: Reg,
    showing: Reg<bool>,
    credit: Reg<bool>,
    arriving: Wire<Local, Beat>,
    beat: Wire<Local, Beat>,
    fetch: Bit<Local>,
    /// A flit is in the queue; the output can take one; it leaves the queue.
    has_flit: Bit<Local>,
    is_free: Bit<Local>,
    pops: Bit<Local>,
    block_ram: Const<bool>,
}

impl Egress {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        let flit = Flit::ejected(fabric);
        let Flit { last, src, user, keep, data, .. } = flit.clone();
        let beat =
            Beat { last, error: Word::zero(fabric.flags_errors().into()), src, user, keep, data };
        let memory = fabric.memory.for_words(EJECTION_FLITS);
        Self {
            about: About::new("egress", ABOUT),
            clock: Wire::default(),
            rx: Rx::new(&flit),
            m_axis: StreamOut::new(fabric),
            id: Wire::new(fabric.id_bits()),
            upsets: Wire::like(&Upsets::NONE),
            seal: fabric.end_to_end_crc().map(|crc| Seal::new(fabric, crc)).into_iter().collect(),
            in_frame: Reg::default(),
            source: Reg::data(&beat.src),
            damaged: Reg::default(),
            is_damaged: Bit::default(),
            spoilt: Reg::default(),
            just_fetched: Reg::default(),
            flags_errors: Const::new(fabric.flags_errors()),
            ecc: Const::new(fabric.ecc),
            ram: Store::new(
                memory,
                EJECTION_FLITS,
                beat.bits(),
                fabric.ecc.then(|| beat.span("user", "data")),
            ),
            written: Reg::new(index_bits(EJECTION_FLITS) + 1),
            fetched: Reg::new(index_bits(EJECTION_FLITS) + 1),
            kept: Reg::data(&beat.word()),
            showing: Reg::default(),
            credit: Reg::default(),
            arriving: Wire::like(&beat),
            beat: Wire::like(&beat),
            fetch: Bit::default(),
            has_flit: Bit::default(),
            is_free: Bit::default(),
            pops: Bit::default(),
            isolated: Wire::new(fabric.management.is_some().into()),
            dropped: Bit::default(),
            refused: Bit::default(),
            isolator: optional(fabric.management.is_some(), Isolator::new),
            block_ram: Const::new(memory == Memory::Block),
        }
    }
}

impl Logic for Egress {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, fetched, kept, showing, credit);
        self.arriving.next.last = self.rx.flit.val().last;
        self.arriving.next.src = self.rx.flit.val().src;
        self.arriving.next.user = self.rx.flit.val().user;
        self.arriving.next.keep = self.rx.flit.val().keep;
        self.arriving.next.data = self.rx.flit.val().data;
        dff_setup!(self, clock, in_frame, source, damaged, spoilt, just_fetched);
        self.is_damaged.next = self.damaged.q.val() || self.rx.flit.val().error.any();
        for _s in 0..self.seal.len() {
            clock!(self, clock, seal[0]);
            self.seal[0].passes.next = self.rx.flit.val().valid;
            self.seal[0].data.next = self.rx.flit.val().data;
            self.seal[0].keep.next = self.rx.flit.val().keep;
            self.seal[0].user.next = self.rx.flit.val().user;
            self.seal[0].last.next = self.rx.flit.val().last;
            self.seal[0].dest.next = self.id.val();
            self.seal[0].src.next = self.rx.flit.val().src;
            if self.seal[0].check.val() != self.rx.flit.val().check {
                self.is_damaged.next = true;
            }
        }
        self.arriving.next.error = self.is_damaged.val().into();
        // The flit that ends a cut frame does not know its source.
        if self.flags_errors.val() && self.in_frame.q.val() {
            self.arriving.next.src = self.source.q.val();
        }
        if self.rx.flit.val().valid {
            self.in_frame.d.next = !self.rx.flit.val().last;
            self.source.d.next = self.arriving.val().src;
            self.damaged.d.next = self.is_damaged.val() && !self.rx.flit.val().last;
        }

        self.ram.flips.next = 0.into();
        self.ram.clk.next = self.clock.val().clk;
        self.ram.write.next = self.rx.flit.val().valid;
        self.ram.write_address.next = self.written.q.val().get_bits::<FIT>(0);
        self.ram.write_data.next = self.arriving.val().into();
        if self.rx.flit.val().valid {
            self.written.d.next = self.written.q.val() + 1;
        }

        self.has_flit.next = self.fetched.q.val() != self.written.q.val();
        self.refused.next = self.showing.q.val() && !self.m_axis.tready.val();
        self.is_free.next = !self.refused.val();
        self.fetch.next = self.has_flit.val() && self.is_free.val();
        self.pops.next = self.fetch.val();
        self.ram.read.next = self.fetch.val();
        self.ram.read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
        if self.pops.val() {
            self.fetched.d.next = self.fetched.q.val() + 1;
        }
        if self.fetch.val() {
            self.kept.d.next = self.ram.read_data.val();
        }
        self.showing.d.next = self.fetch.val() || self.refused.val();
        self.credit.d.next = self.pops.val();
        self.rx.credit.next.vc = 0.into();
        self.rx.credit.next.valid = self.credit.q.val();

        self.beat.next = bits_as(self.kept.q.val(), &self.beat);
        if self.block_ram.val() {
            self.beat.next = bits_as(self.ram.read_data.val(), &self.beat);
        }
        self.just_fetched.d.next = self.fetch.val();
        self.ram.used.next = self.fetch.val();
        if self.block_ram.val() {
            self.ram.used.next = self.just_fetched.q.val();
        }
        self.upsets.next = self.ram.upsets.val();
        self.m_axis.error.next = self.beat.val().error;
        if self.ecc.val() {
            if self.spoilt.q.val() || (self.block_ram.val() && self.upsets.val().failed) {
                self.m_axis.error.next = 1.into();
            }
            self.spoilt.d.next = self.spoilt.q.val() || self.upsets.val().failed;
            if self.showing.q.val() && self.m_axis.tready.val() && self.m_axis.tlast.val() {
                self.spoilt.d.next = !self.block_ram.val() && self.upsets.val().failed;
            }
        }
        self.m_axis.tvalid.next = self.showing.q.val();
        self.m_axis.tlast.next = self.beat.val().last;
        self.m_axis.tid.next = self.beat.val().src;
        self.m_axis.tuser.next = self.beat.val().user;
        self.m_axis.tkeep.next = self.beat.val().keep;
        self.m_axis.tdata.next = self.beat.val().data;

        self.dropped.next = false;
        for _i in 0..self.isolator.len() {
            clock!(self, clock, isolator[0]);
            self.isolator[0].isolated.next = self.isolated.val().any();
            self.isolator[0].write.next = self.rx.flit.val().valid;
            self.isolator[0].write_address.next = self.written.q.val().get_bits::<FIT>(0);
            self.isolator[0].write_last.next = self.rx.flit.val().last;
            self.isolator[0].read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
            self.isolator[0].has_flit.next = self.has_flit.val();
            self.isolator[0].is_free.next = self.is_free.val();
            self.fetch.next = self.isolator[0].fetch.val();
            self.pops.next = self.fetch.val() || self.isolator[0].skip.val();
            self.dropped.next = self.isolator[0].dropped.val();
            if self.isolator[0].close.val() {
                self.showing.d.next = true;
            }
            if self.isolator[0].is_closing.val() {
                self.m_axis.tlast.next = true;
                self.m_axis.error.next = 1.into();
                self.m_axis.tuser.next = 0.into();
                self.m_axis.tkeep.next = 0.into();
                self.m_axis.tdata.next = 0.into();
            }
        }
    }
}
