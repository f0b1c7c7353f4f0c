use crate::bundles::{Flit, Rx, StreamOut};
use crate::rtl::prelude::*;
use crate::{EJECTION_FLITS, FabricParams, Memory};

const ABOUT: &str = "Turns flits into an AXI4-Stream, through a short queue that covers the \
    credit loop. A flit is on the stream two cycles after it arrives. Every output comes from a \
    register.";

record! {
    /// One beat of the stream.
    Beat {
        last: bool,
        src: Word,
        keep: Word,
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
    ram: Ram,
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
    block_ram: Const<bool>,
}

impl Egress {
    pub(crate) fn new(fabric: &FabricParams) -> Self {
        let flit = Flit::ejected(fabric);
        let Flit { last, src, keep, data, .. } = flit.clone();
        let beat = Beat { last, src, keep, data };
        let memory = fabric.memory.for_words(EJECTION_FLITS);
        Self {
            about: About::new("egress", ABOUT),
            clock: Wire::default(),
            rx: Rx::new(&flit),
            m_axis: StreamOut::new(fabric),
            ram: Ram::new(memory, EJECTION_FLITS, beat.bits()),
            written: Reg::new(index_bits(EJECTION_FLITS) + 1),
            fetched: Reg::new(index_bits(EJECTION_FLITS) + 1),
            kept: Reg::data(&beat.word()),
            showing: Reg::default(),
            credit: Reg::default(),
            arriving: Wire::like(&beat),
            beat: Wire::like(&beat),
            fetch: Bit::default(),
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
        self.arriving.next.keep = self.rx.flit.val().keep;
        self.arriving.next.data = self.rx.flit.val().data;
        self.ram.clk.next = self.clock.val().clk;
        self.ram.write.next = self.rx.flit.val().valid;
        self.ram.write_address.next = self.written.q.val().get_bits::<FIT>(0);
        self.ram.write_data.next = self.arriving.val().into();
        if self.rx.flit.val().valid {
            self.written.d.next = self.written.q.val() + 1;
        }

        self.fetch.next = self.fetched.q.val() != self.written.q.val()
            && (self.m_axis.tready.val() || !self.showing.q.val());
        self.ram.read.next = self.fetch.val().into();
        self.ram.read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
        if self.fetch.val() {
            self.fetched.d.next = self.fetched.q.val() + 1;
            self.kept.d.next = self.ram.read_data.val();
        }
        self.showing.d.next =
            self.fetch.val() || (self.showing.q.val() && !self.m_axis.tready.val());
        self.credit.d.next = self.fetch.val();
        self.rx.credit.next.valid = self.credit.q.val();

        self.beat.next = bits_as(self.kept.q.val(), &self.beat);
        if self.block_ram.val() {
            self.beat.next = bits_as(self.ram.read_data.val(), &self.beat);
        }
        self.m_axis.tvalid.next = self.showing.q.val();
        self.m_axis.tlast.next = self.beat.val().last;
        self.m_axis.tid.next = self.beat.val().src;
        self.m_axis.tkeep.next = self.beat.val().keep;
        self.m_axis.tdata.next = self.beat.val().data;
    }
}
