use super::Beat;
use super::beat_queue::BeatQueue;
use crate::rtl::prelude::*;
use flitsmith_formats::{BeatShape, MemoryChoice, buffered_beats};

/// A queue before a sink. It takes frames at the fabric's rate, so that they do not wait in the
/// fabric for a sink that is slow.
///
/// A beat is on offer two cycles after it is taken. The cost is a RAM of the bytes in its name.
#[derive(LogicBlock, Documented)]
pub(crate) struct ReceiveBuffer {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The beat that is offered. It is taken at an edge at which `from_ready` is high.
    pub(crate) from: Wire<In, Beat>,
    /// The stage takes a beat at this edge. It does not depend on `from`.
    pub(crate) from_ready: Bit<Out>,
    /// The beat that the stage offers. It stays until it is taken.
    pub(crate) to: Wire<Out, Beat>,
    /// The next stage takes that beat at this edge.
    pub(crate) to_ready: Bit<In>,
    queue: BeatQueue,
    written: Reg,
}

impl ReceiveBuffer {
    pub(crate) fn new(shape: BeatShape, capacity: usize, memory: MemoryChoice) -> Self {
        let (beat, depth) = (Beat::shape(shape), buffered_beats(capacity, shape.bytes));
        Self {
            about: About::of::<Self>(format!("receive_buffer_{}", depth * shape.bytes)),
            clock: Wire::default(),
            from: Wire::like(&beat),
            from_ready: Bit::default(),
            to: Wire::like(&beat),
            to_ready: Bit::default(),
            queue: BeatQueue::new(shape, depth, memory),
            written: Reg::new(index_bits(depth) + 1),
        }
    }
}

impl Logic for ReceiveBuffer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, queue, written);
        self.queue.from.next = self.from.val();
        self.queue.written.next = self.written.q.val();
        self.queue.readable.next = self.written.q.val();
        self.queue.to_ready.next = self.to_ready.val();
        self.from_ready.next = self.queue.from_ready.val();
        self.to.next = self.queue.to.val();
        self.written.d.next =
            self.written.q.val() + (self.from.val().valid && self.from_ready.val());
    }
}
