use super::frame_crc::FrameCrc;
use super::isolator::Isolator;
use crate::bundles::{Rx, StreamOut, Upsets};
use crate::parts::Store;
use crate::rtl::prelude::*;
use flitsmith_formats::{EJECTION_FLITS, FabricParams, Flit, Memory};

record! {
    /// One beat of the stream.
    Beat {
        /// The beat ends its frame.
        last: bool,
        /// Its frame is damaged.
        error: Word,
        /// The number of its source.
        src: Word,
        /// Its `tuser`.
        user: Word,
        /// Its `tkeep`.
        keep: Word,
        /// Its `tdata`.
        data: Word,
    }
}

/// The ports of either kind of egress.
#[derive(SharedPorts, Documented)]
pub(crate) struct EgressPorts {
    pub(crate) clock: Wire<In, Clock>,
    /// From the router's output.
    pub(crate) rx: Rx,
    /// An AXI4-Stream out of the fabric.
    pub(crate) m_axis: StreamOut,
    /// The endpoint's number. Tie it to a constant.
    pub(crate) id: Wire<In>,
    /// The ECC errors that were found in this cycle.
    pub(crate) upsets: Wire<Out, Upsets>,
    /// The frames for this endpoint are discarded.
    pub(crate) isolated: Wire<In>,
    /// Pulses for each such frame.
    pub(crate) dropped: Bit<Out>,
    /// The sink does not take the beat that it is offered.
    pub(crate) refused: Bit<Out>,
}

impl EgressPorts {
    fn new(fabric: &FabricParams) -> Self {
        Self {
            clock: Wire::default(),
            rx: Rx::new(&Flit::ejected(fabric)),
            m_axis: StreamOut::new(fabric),
            id: Wire::new(fabric.id_bits()),
            upsets: Wire::like(&Upsets::NONE),
            isolated: Wire::new(fabric.management.is_some().into()),
            dropped: Bit::default(),
            refused: Bit::default(),
        }
    }
}

/// Turns flits into an AXI4-Stream.
pub(crate) type Egress = Variant<EgressPorts>;

impl Egress {
    pub(crate) fn new(fabric: &FabricParams, is_always_ready: bool) -> Self {
        if is_always_ready {
            let (about, io) =
                (About::of::<DirectEgress>("direct_egress"), EgressPorts::new(fabric));
            return Self::of(DirectEgress { about, io, credit: Reg::default() });
        }
        Self::of(QueuedEgress::new(fabric))
    }
}

/// Shows each flit as a beat to a sink that is always ready.
///
/// It adds no cycle, and has one register.
#[derive(LogicBlock, Documented)]
struct DirectEgress {
    about: About,
    io: EgressPorts,
    credit: Reg<bool>,
}

impl Logic for DirectEgress {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, credit);
        self.m_axis.tvalid.next = self.rx.flit.val().valid;
        self.m_axis.tlast.next = self.rx.flit.val().last;
        self.m_axis.tid.next = self.rx.flit.val().header.src;
        self.m_axis.tuser.next = self.rx.flit.val().user;
        self.m_axis.tkeep.next = self.rx.flit.val().keep;
        self.m_axis.tdata.next = self.rx.flit.val().data;
        self.m_axis.error.next = 0.into();
        self.credit.d.next = self.rx.flit.val().valid;
        self.rx.credit.next.vc = 0.into();
        self.rx.credit.next.valid = self.credit.q.val();
        self.upsets.next = bits_as(0, &self.upsets);
        self.dropped.next = false;
        self.refused.next = false;
    }
}

/// Turns flits into an AXI4-Stream, through a short queue that covers the credit loop.
///
/// With a register behind the queue, a flit is on the stream two cycles after it arrives.
///
/// With the stream straight from the queue, a flit is on it a cycle after it arrives.
///
/// The cost grows with the width.
#[derive(LogicBlock, Documented)]
struct QueuedEgress {
    about: About,
    io: EgressPorts,
    isolator: Optional<Isolator>,
    frame_crc: Optional<FrameCrc>,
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
    is_short: Const<bool>,
    depth: Const,
    /// The router sends no more flits than the queue has room for.
    never_overflows: Assertion,
}

impl QueuedEgress {
    fn new(fabric: &FabricParams) -> Self {
        let flit = Flit::ejected(fabric);
        let (Flit { last, user, keep, data, .. }, src) = (flit.clone(), flit.header.src.clone());
        let beat =
            Beat { last, error: Word::zero(fabric.flags_errors().into()), src, user, keep, data };
        let (memory, is_short) =
            (fabric.router.memory.for_words(EJECTION_FLITS), fabric.has_short_egress);
        let payload = fabric.router.ecc.then(|| beat.place(|it| &mut it.user).start..beat.bits());
        Self {
            about: About::of::<Self>("egress")
                .with("a register", !is_short)
                .with("the stream", is_short),
            io: EgressPorts::new(fabric),
            frame_crc: fabric.end_to_end_crc().map(|crc| FrameCrc::new(fabric, crc)).into(),
            in_frame: Reg::default(),
            source: Reg::data(&beat.src),
            damaged: Reg::default(),
            is_damaged: Bit::default(),
            spoilt: Reg::default(),
            just_fetched: Reg::default(),
            flags_errors: Const::new(fabric.flags_errors()),
            ecc: Const::new(fabric.router.ecc),
            ram: match is_short {
                true => Store::in_ram(EJECTION_FLITS, beat.bits(), payload, |bits| {
                    Ram::small(EJECTION_FLITS, bits)
                }),
                false => Store::new(memory, EJECTION_FLITS, beat.bits(), payload),
            },
            is_short: Const::new(is_short),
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
            isolator: optional(fabric.management.is_some(), Isolator::new),
            depth: Const::new(EJECTION_FLITS),
            never_overflows: Assertion::default(),
            block_ram: Const::new(memory == Memory::Block),
        }
    }
}

impl Logic for QueuedEgress {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, fetched, kept, showing, credit);
        self.arriving.next.last = self.rx.flit.val().last;
        self.arriving.next.src = self.rx.flit.val().header.src;
        self.arriving.next.user = self.rx.flit.val().user;
        self.arriving.next.keep = self.rx.flit.val().keep;
        self.arriving.next.data = self.rx.flit.val().data;
        dff_setup!(self, clock, in_frame, source, damaged, spoilt, just_fetched);
        self.is_damaged.next = self.damaged.q.val() || self.rx.flit.val().header.error.any();
        if self.frame_crc.present.val() {
            clock!(self, clock, frame_crc);
            self.frame_crc.passes.next = self.rx.flit.val().valid;
            self.frame_crc.data.next = self.rx.flit.val().data;
            self.frame_crc.keep.next = self.rx.flit.val().keep;
            self.frame_crc.user.next = self.rx.flit.val().user;
            self.frame_crc.last.next = self.rx.flit.val().last;
            self.frame_crc.dest.next = self.id.val();
            self.frame_crc.src.next = self.rx.flit.val().header.src;
            if self.frame_crc.check.val() != self.rx.flit.val().check {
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

        self.never_overflows.holds.next = !self.rx.flit.val().valid
            || (self.written.q.val() ^ self.fetched.q.val()) != self.depth.val();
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
        if self.block_ram.val() || self.is_short.val() {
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
        if self.is_short.val() {
            self.m_axis.tvalid.next = self.has_flit.val();
            self.fetch.next = self.has_flit.val() && self.m_axis.tready.val();
        }
        self.m_axis.tlast.next = self.beat.val().last;
        self.m_axis.tid.next = self.beat.val().src;
        self.m_axis.tuser.next = self.beat.val().user;
        self.m_axis.tkeep.next = self.beat.val().keep;
        self.m_axis.tdata.next = self.beat.val().data;

        self.dropped.next = false;
        if self.isolator.present.val() {
            clock!(self, clock, isolator);
            self.isolator.isolated.next = self.isolated.val().any();
            self.isolator.write.next = self.rx.flit.val().valid;
            self.isolator.write_address.next = self.written.q.val().get_bits::<FIT>(0);
            self.isolator.write_last.next = self.rx.flit.val().last;
            self.isolator.read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
            self.isolator.has_flit.next = self.has_flit.val();
            self.isolator.is_free.next = self.is_free.val();
            self.fetch.next = self.isolator.fetch.val();
            self.pops.next = self.fetch.val() || self.isolator.skip.val();
            self.dropped.next = self.isolator.dropped.val();
            if self.isolator.close.val() {
                self.showing.d.next = true;
            }
            if self.isolator.is_closing.val() {
                self.m_axis.tlast.next = true;
                self.m_axis.error.next = 1.into();
                self.m_axis.tuser.next = 0.into();
                self.m_axis.tkeep.next = 0.into();
                self.m_axis.tdata.next = 0.into();
            }
        }
    }
}
