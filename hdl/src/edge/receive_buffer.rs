use super::Beat;
use super::beat_queue::BeatQueue;
use crate::MemoryChoice;
use crate::params::edge::{BeatShape, buffered_beats};
use crate::rtl::prelude::*;

const ABOUT: &str = "A queue before a sink. It takes frames at the fabric's rate, so that they do not \
    wait in the fabric for a sink that is slow. A beat is on offer two cycles after it arrives.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct ReceiveBuffer {
    about: About,
    clock: Wire<In, Clock>,
    from: Wire<In, Beat>,
    from_ready: Bit<Out>,
    to: Wire<Out, Beat>,
    to_ready: Bit<In>,
    queue: BeatQueue,
    written: Reg,
}

impl ReceiveBuffer {
    pub(crate) fn new(shape: BeatShape, capacity: usize, memory: MemoryChoice) -> Self {
        let (beat, depth) = (Beat::shape(shape), buffered_beats(capacity, shape.bytes));
        Self {
            about: About::new(format!("receive_buffer_{}", depth * shape.bytes), ABOUT),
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
