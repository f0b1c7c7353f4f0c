use super::records::Posting;
use crate::interface::edge::{Beat, BeatQueue};
use crate::rtl::prelude::*;
use flitsmith_formats::BeatShape;
use flitsmith_formats::rdma::{FRAME_WORDS, OUTBOX_WORDS, RdmaParams};

/// The frames that wait for the fabric in one message class. One that has data from memory leaves only once
/// it is whole, so that neither the fabric nor the memory ever waits for the other.
///
/// A word is on offer two cycles after it may leave. The cost is mostly its RAM.
#[derive(LogicBlock, Documented)]
pub(super) struct Outbox {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The next word.
    pub(super) posting: Wire<In, Posting>,
    /// There is room for the longest frame.
    pub(super) has_room: Bit<Out>,
    /// It holds no word.
    pub(super) is_empty: Bit<Out>,
    /// A beat for the fabric.
    pub(super) sent: Wire<Out, Beat>,
    /// It is taken at this edge.
    pub(super) sent_ready: Bit<In>,
    queue: BeatQueue,
    /// These have a bit more than an address.
    written: Reg,
    committed: Reg,
    taken: Reg,
    most_held: Const,
    peer_bits: Const,
}

impl Outbox {
    pub(super) fn new(sizes: &RdmaParams) -> Self {
        let pointer = || Reg::new(index_bits(OUTBOX_WORDS) + 1);
        // Every byte is kept, so the RAM has `peer` and the data as one field, and no `keep`.
        let stored = BeatShape { peer: sizes.sent.peer + 64, ..BeatShape::default() };
        Self {
            about: About::of::<Self>("rdma_outbox"),
            clock: Wire::default(),
            posting: Wire::like(&Posting::shape(sizes)),
            has_room: Bit::default(),
            is_empty: Bit::default(),
            sent: Wire::like(&Beat::shape(sizes.sent)),
            sent_ready: Bit::default(),
            queue: BeatQueue::new(stored, OUTBOX_WORDS, sizes.memory),
            written: pointer(),
            committed: pointer(),
            taken: pointer(),
            most_held: Const::new(OUTBOX_WORDS - FRAME_WORDS),
            peer_bits: Const::new(sizes.sent.peer),
        }
    }
}

impl Logic for Outbox {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, queue);
        dff_setup!(self, clock, written, committed, taken);
        self.has_room.next = self.written.q.val() - self.taken.q.val() <= self.most_held.val();
        self.is_empty.next = self.written.q.val() == self.taken.q.val();
        self.queue.from.next = bits_as(0, &self.queue.from);
        self.queue.from.next.valid = self.posting.val().valid;
        self.queue.from.next.last = self.posting.val().last;
        self.queue.from.next.peer = self.posting.val().to_bits().get_bits::<FIT>(4);
        self.queue.written.next = self.written.q.val();
        self.queue.readable.next = self.committed.q.val();
        self.queue.to_ready.next = self.sent_ready.val();
        self.sent.next = bits_as(0, &self.sent);
        self.sent.next.valid = self.queue.to.val().valid;
        self.sent.next.last = self.queue.to.val().last;
        self.sent.next.peer = self.queue.to.val().peer.get_bits::<FIT>(0);
        self.sent.next.keep = 255.into();
        self.sent.next.data =
            self.queue.to.val().peer.get_bits::<FIT>(self.peer_bits.val().index());
        if self.posting.val().valid {
            self.written.d.next = self.written.q.val() + 1;
            if self.posting.val().aborts {
                self.written.d.next = self.committed.q.val();
            } else if self.posting.val().commits {
                self.committed.d.next = self.written.q.val() + 1;
            }
        }
        if self.queue.to.val().valid && self.sent_ready.val() {
            self.taken.d.next = self.taken.q.val() + 1;
        }
    }
}
