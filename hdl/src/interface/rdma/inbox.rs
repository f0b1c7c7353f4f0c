use super::records::Datum;
use crate::interface::edge::Beat;
use crate::parts::Fifo;
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{INBOX_WORDS, RdmaParams};

record! {
    /// A word that has arrived.
    Arrival {
        /// It ends its frame.
        last: bool,
        /// It is damaged.
        error: Word,
        /// Its source.
        peer: Word,
        /// Its bytes.
        data: Word,
    }
}

/// The words that have come in one message class. It shows the first of a frame apart from the others, and
/// discards what is left of a frame once its reader asks for the next.
///
/// A word is on show a cycle after it comes.
#[derive(LogicBlock, Documented)]
pub(super) struct Inbox {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A beat from the fabric.
    pub(super) received: Wire<In, Beat>,
    /// It is taken at this edge.
    pub(super) received_ready: Bit<Out>,
    /// The reader takes the first word of the next frame as soon as there is one.
    pub(super) is_between: Bit<In>,
    /// It gets one at this edge, which is not damaged.
    pub(super) begins: Bit<Out>,
    /// That word's source.
    pub(super) peer: Wire<Out>,
    /// That word, or the next of its frame. Past the end of the frame it is a damaged one.
    pub(super) word: Wire<Out, Datum>,
    /// The next is taken at this edge.
    pub(super) taken: Bit<In>,
    /// It holds no word.
    pub(super) is_empty: Bit<Out>,
    queue: Fifo<Arrival>,
    is_open: Reg<bool>,
    pops: Bit<Local>,
}

impl Inbox {
    pub(super) fn new(sizes: &RdmaParams) -> Self {
        let beat = Beat::shape(sizes.received);
        let Beat { last, error, peer, data, .. } = beat.clone();
        Self {
            about: About::of::<Self>("rdma_inbox"),
            clock: Wire::default(),
            received: Wire::like(&beat),
            received_ready: Bit::default(),
            is_between: Bit::default(),
            begins: Bit::default(),
            peer: Wire::like(&peer),
            word: Wire::like(&Datum::shape()),
            taken: Bit::default(),
            is_empty: Bit::default(),
            queue: Fifo::new(&Arrival { last, error, peer, data }, INBOX_WORDS),
            is_open: Reg::default(),
            pops: Bit::default(),
        }
    }
}

impl Logic for Inbox {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, queue);
        dff_setup!(self, clock, is_open);
        self.received_ready.next = self.queue.has_room.val();
        self.queue.push.next = self.received.val().valid && self.queue.has_room.val();
        self.queue.entering.next.last = self.received.val().last;
        self.queue.entering.next.error = self.received.val().error;
        self.queue.entering.next.peer = self.received.val().peer;
        self.queue.entering.next.data = self.received.val().data;
        self.is_empty.next = !self.queue.has_head.val();
        self.begins.next = self.is_between.val()
            && self.queue.has_head.val()
            && !self.is_open.q.val()
            && !self.queue.head.val().error.any();
        self.peer.next = self.queue.head.val().peer;
        self.word.next.valid = self.queue.has_head.val() || !self.is_open.q.val();
        self.word.next.last = self.queue.head.val().last;
        self.word.next.error = !self.is_open.q.val() || self.queue.head.val().error.any();
        self.word.next.data = self.queue.head.val().data;
        self.pops.next = self.queue.has_head.val()
            && (self.is_between.val() || (self.taken.val() && self.is_open.q.val()));
        self.queue.pop.next = self.pops.val();
        if self.pops.val() {
            self.is_open.d.next = !self.queue.head.val().last;
        }
    }
}
