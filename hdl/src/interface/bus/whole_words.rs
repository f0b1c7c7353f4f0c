use super::bundles::{AxiIn, AxiOut, Failures};
use crate::rtl::prelude::*;
use flitsmith_formats::BusShape;

/// Guards a subordinate that has no strobes. A write with none of them set does nothing, and one with
/// only some fails. A read is of the whole word that has its address.
///
/// It takes one write at a time, and adds no cycle. It has four registers.
#[derive(LogicBlock, Documented)]
pub(crate) struct WholeWords {
    about: About,
    clock: Wire<In, Clock>,
    /// Transactions of one beat.
    from: AxiIn,
    /// The bus to the subordinate.
    to: AxiOut,
    address_is_sent: Reg<bool>,
    data_is_sent: Reg<bool>,
    /// The last write was not passed on, and has no answer yet; it had some strobes.
    was_kept: Reg<bool>,
    was_partial: Reg<bool>,
    begins: Bit<Local>,
    is_whole: Bit<Local>,
    failure: Failures,
    size: Const,
}

impl WholeWords {
    pub(crate) fn new(bus: BusShape) -> Self {
        Self {
            about: About::of::<Self>("whole_words"),
            clock: Wire::default(),
            from: AxiIn::new(bus),
            to: AxiOut::new(bus),
            address_is_sent: Reg::default(),
            data_is_sent: Reg::default(),
            was_kept: Reg::default(),
            was_partial: Reg::default(),
            begins: Bit::default(),
            is_whole: Bit::default(),
            failure: Failures::new(2),
            size: Const::new(bus.size()),
        }
    }
}

impl Logic for WholeWords {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, address_is_sent, data_is_sent, was_kept, was_partial);
        self.to.ar.next = self.from.ar.val();
        self.to.ar.next.addr = (self.from.ar.val().addr >> self.size.val()) << self.size.val();
        self.from.arready.next = self.to.arready.val();
        self.from.r.next = self.to.r.val();
        self.to.rready.next = self.from.rready.val();

        self.begins.next = self.from.aw.val().valid
            && self.from.w.val().valid
            && !(self.address_is_sent.q.val() && self.data_is_sent.q.val());
        self.is_whole.next = self.from.w.val().strb.all();
        self.to.aw.next = self.from.aw.val();
        self.to.aw.next.valid =
            self.begins.val() && self.is_whole.val() && !self.address_is_sent.q.val();
        self.to.w.next = self.from.w.val();
        self.to.w.next.valid =
            self.begins.val() && self.is_whole.val() && !self.data_is_sent.q.val();
        self.from.awready.next = self.begins.val()
            && (!self.is_whole.val()
                || ((self.address_is_sent.q.val() || self.to.awready.val())
                    && (self.data_is_sent.q.val() || self.to.wready.val())));
        self.from.wready.next = self.from.awready.val();
        if self.begins.val() {
            self.address_is_sent.d.next =
                self.address_is_sent.q.val() || self.to.awready.val() || !self.is_whole.val();
            self.data_is_sent.d.next =
                self.data_is_sent.q.val() || self.to.wready.val() || !self.is_whole.val();
            self.was_kept.d.next = !self.is_whole.val();
            self.was_partial.d.next = self.from.w.val().strb.any();
        }
        self.from.b.next = self.to.b.val();
        self.to.bready.next = self.from.bready.val();
        if self.was_kept.q.val() {
            self.from.b.next.valid = true;
            self.from.b.next.resp = 0.into();
            if self.was_partial.q.val() {
                self.from.b.next.resp = self.failure.slverr.val();
            }
        }
        if self.from.b.val().valid && self.from.bready.val() {
            self.address_is_sent.d.next = false;
            self.data_is_sent.d.next = false;
            self.was_kept.d.next = false;
        }
    }
}
