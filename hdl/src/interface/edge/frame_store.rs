use super::Beat;
use super::beat_queue::BeatQueue;
use crate::rtl::prelude::*;
use flitsmith_formats::{BeatShape, MemoryChoice, stored_beats};

/// Store and forward: a frame starts to leave only once its last beat is here, so a source that
/// pauses holds nothing in the fabric. A frame that is too long is taken and dropped.
///
/// With screening, it drops the frames that are damaged, and takes it that none is too long.
///
/// A frame's first beat is on offer two cycles after its last is taken. The cost is mostly its RAM.
#[derive(LogicBlock, Documented)]
pub(crate) struct FrameStore {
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
    /// Pulses once for each frame that is too long.
    oversize: Bit<Out>,
    queue: BeatQueue,
    /// These have a bit more than an address. `whole` is the end of the last complete frame.
    written: Reg,
    whole: Reg,
    dropping: Reg<bool>,
    dropped: Reg<bool>,
    /// The number of a frame's last possible beat, and the bytes that it may keep.
    last_beat: Const,
    last_bytes: Const,
    screens: Const<bool>,
}

impl FrameStore {
    /// For frames of up to `largest` bytes. The RAM holds two.
    pub(crate) fn new(shape: BeatShape, largest: usize, memory: MemoryChoice) -> Self {
        Self::of_depth(shape, largest, stored_beats(largest, shape.bytes), memory)
    }

    /// One that screens frames of up to so many `beats`, a power of two.
    pub(crate) fn screening(shape: BeatShape, beats: usize, memory: MemoryChoice) -> Self {
        Self {
            about: About::of::<Self>(format!("frame_screen_{beats}")).with("screening", true),
            screens: Const::new(true),
            ..Self::of_depth(shape, beats * shape.bytes, beats, memory)
        }
    }

    fn of_depth(shape: BeatShape, largest: usize, depth: usize, memory: MemoryChoice) -> Self {
        let beat = Beat::shape(shape);
        let width = index_bits(depth) + 1;
        Self {
            about: About::of::<Self>(format!("frame_store_{largest}")),
            clock: Wire::default(),
            from: Wire::like(&beat),
            from_ready: Bit::default(),
            to: Wire::like(&beat),
            to_ready: Bit::default(),
            oversize: Bit::default(),
            queue: BeatQueue::new(shape, depth, memory),
            written: Reg::new(width),
            whole: Reg::new(width),
            dropping: Reg::default(),
            dropped: Reg::default(),
            last_beat: Const::new((largest - 1) / shape.bytes),
            last_bytes: Const::new((largest - 1) % shape.bytes + 1),
            screens: Const::new(false),
        }
    }
}

impl Logic for FrameStore {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, whole, dropping, dropped);
        clock!(self, clock, queue);
        self.queue.from.next = self.from.val();
        self.queue.written.next = self.written.q.val();
        self.queue.readable.next = self.whole.q.val();
        self.queue.to_ready.next = self.to_ready.val();
        self.from_ready.next = self.queue.from_ready.val();
        self.to.next = self.queue.to.val();
        self.oversize.next = self.dropped.q.val();
        self.dropped.d.next = false;
        if self.from.val().valid && self.from_ready.val() {
            if self.dropping.q.val() {
                self.dropping.d.next = !self.from.val().last;
            } else if self.screens.val() && self.from.val().last && self.from.val().error.any() {
                self.written.d.next = self.whole.q.val();
            } else if !self.screens.val()
                && self.written.q.val() - self.whole.q.val() == self.last_beat.val()
                && (!self.from.val().last || (self.from.val().keep >> self.last_bytes.val()).any())
            {
                self.dropping.d.next = !self.from.val().last;
                self.dropped.d.next = true;
                self.written.d.next = self.whole.q.val();
            } else {
                self.written.d.next = self.written.q.val() + 1;
                if self.from.val().last {
                    self.whole.d.next = self.written.q.val() + 1;
                }
            }
        }
    }
}
