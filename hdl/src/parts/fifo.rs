use crate::rtl::prelude::*;

/// A short queue of records, whose oldest is always on show.
///
/// A record is on show a cycle after it enters. The cost grows with the width, up to 16 records.
#[derive(LogicBlock, Documented)]
pub(crate) struct Fifo<T: Value> {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// `entering` joins the queue at this edge. It must have room.
    pub(crate) push: Bit<In>,
    /// The newest record.
    pub(crate) entering: Wire<In, T>,
    /// It is not full.
    pub(crate) has_room: Bit<Out>,
    /// `head` leaves at this edge. It must be there.
    pub(crate) pop: Bit<In>,
    /// The oldest record.
    pub(crate) head: Wire<Out, T>,
    /// It is not empty.
    pub(crate) has_head: Bit<Out>,
    ram: Ram,
    /// These have a bit more than an address, to tell full from empty.
    written: Reg,
    taken: Reg,
    depth: Const,
}

impl<T: Value> Fifo<T> {
    /// `depth` is a power of two.
    pub(crate) fn new(shape: &T, depth: usize) -> Self {
        Self {
            about: About::of::<Self>(format!("fifo_{depth}x{}", shape.bits())),
            clock: Wire::default(),
            push: Bit::default(),
            entering: Wire::like(shape),
            has_room: Bit::default(),
            pop: Bit::default(),
            head: Wire::like(shape),
            has_head: Bit::default(),
            ram: Ram::small(depth, shape.bits()),
            written: Reg::new(index_bits(depth) + 1),
            taken: Reg::new(index_bits(depth) + 1),
            depth: Const::new(depth),
        }
    }
}

impl<T: Value> Logic for Fifo<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, taken);
        self.ram.clk.next = self.clock.val().clk;
        self.ram.write.next = self.push.val();
        self.ram.write_address.next = self.written.q.val().get_bits::<FIT>(0);
        self.ram.write_data.next = self.entering.val().into();
        self.ram.read.next = 0.into();
        self.ram.read_address.next = self.taken.q.val().get_bits::<FIT>(0);
        self.head.next = bits_as(self.ram.read_data.val(), &self.head);
        self.has_head.next = self.written.q.val() != self.taken.q.val();
        self.has_room.next = (self.written.q.val() ^ self.taken.q.val()) != self.depth.val();
        if self.push.val() {
            self.written.d.next = self.written.q.val() + 1;
        }
        if self.pop.val() {
            self.taken.d.next = self.taken.q.val() + 1;
        }
    }
}
