use crate::rtl::prelude::*;
use flitsmith_formats::EJECTION_FLITS;

/// Decides what becomes of the flits in an egress queue. While the endpoint is isolated they are
/// discarded, each frame to its end. A frame that the sink has seen a part of is closed with one
/// more beat. A beat that is on offer is never withdrawn.
///
/// It adds no latency, and has a register for each slot of the queue.
#[derive(LogicBlock, Documented)]
pub(super) struct Isolator {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The endpoint is cut off.
    pub(super) isolated: Bit<In>,
    /// A flit enters the queue at this edge.
    pub(super) write: Bit<In>,
    /// Its slot.
    pub(super) write_address: Wire<In>,
    /// It ends its frame.
    pub(super) write_last: Bit<In>,
    /// The slot of the oldest flit.
    pub(super) read_address: Wire<In>,
    /// The queue is not empty.
    pub(super) has_flit: Bit<In>,
    /// The stream can take another beat.
    pub(super) is_free: Bit<In>,
    /// The oldest flit goes to the stream.
    pub(super) fetch: Bit<Out>,
    /// The oldest flit is discarded.
    pub(super) skip: Bit<Out>,
    /// That ends its frame.
    pub(super) dropped: Bit<Out>,
    /// The stream is to show a closing beat from the next cycle.
    pub(super) close: Bit<Out>,
    /// The beat on the stream is such a one.
    pub(super) is_closing: Bit<Out>,
    /// By slot. The queue's RAM cannot be read for this, as it may hold the beat on offer.
    last: Vec<Reg<bool>>,
    ends: Bit<Local>,
    /// The frame at the head is being discarded; the sink has a part of it.
    skipping: Reg<bool>,
    open: Reg<bool>,
    must_close: Reg<bool>,
    closing: Reg<bool>,
}

impl Isolator {
    pub(super) fn new() -> Self {
        Self {
            about: About::of::<Self>("isolator"),
            clock: Wire::default(),
            isolated: Bit::default(),
            write: Bit::default(),
            write_address: Wire::new(index_bits(EJECTION_FLITS)),
            write_last: Bit::default(),
            read_address: Wire::new(index_bits(EJECTION_FLITS)),
            has_flit: Bit::default(),
            is_free: Bit::default(),
            fetch: Bit::default(),
            skip: Bit::default(),
            dropped: Bit::default(),
            close: Bit::default(),
            is_closing: Bit::default(),
            last: many(EJECTION_FLITS, || Reg::data(&false)),
            ends: Bit::default(),
            skipping: Reg::default(),
            open: Reg::default(),
            must_close: Reg::default(),
            closing: Reg::default(),
        }
    }
}

impl Logic for Isolator {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, skipping, open, must_close, closing);
        for k in 0..self.last.len() {
            dff_setup!(self, clock, last[k]);
            if self.write.val() && self.write_address.val() == k {
                self.last[k].d.next = self.write_last.val();
            }
        }
        self.ends.next = self.last[self.read_address.val().index()].q.val();
        self.skip.next = self.has_flit.val() && (self.isolated.val() || self.skipping.q.val());
        self.dropped.next = self.skip.val() && self.ends.val();
        self.close.next = self.must_close.q.val() && self.is_free.val();
        self.fetch.next = self.has_flit.val()
            && self.is_free.val()
            && !self.skip.val()
            && !self.must_close.q.val();
        self.is_closing.next = self.closing.q.val();
        if self.close.val() {
            self.must_close.d.next = false;
            self.closing.d.next = true;
        }
        if self.skip.val() {
            self.skipping.d.next = !self.ends.val();
            self.open.d.next = false;
            if self.open.q.val() {
                self.must_close.d.next = true;
            }
        } else if self.fetch.val() {
            self.open.d.next = !self.ends.val();
            self.closing.d.next = false;
        }
    }
}
