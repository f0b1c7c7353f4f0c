use crate::rtl::prelude::*;
use flitsmith_formats::Memory;
use flitsmith_formats::rdma::RdmaParams;

/// A record for each endpoint. After a reset, and when asked, it sets the first fields of all to zero, a record
/// a cycle.
///
/// A record comes a cycle after it is asked for, and stays until the next is. The cost is mostly its RAM.
#[derive(LogicBlock, Documented)]
pub(super) struct PeerTable<T: Value> {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// It begins to clear at this edge.
    pub(super) clears: Bit<In>,
    /// It is clearing, and takes no write.
    pub(super) is_clearing: Bit<Out>,
    /// A record is fetched at this edge.
    pub(super) reads: Bit<In>,
    /// Whose.
    pub(super) read_peer: Wire<In>,
    /// That record.
    pub(super) found: Wire<Out, T>,
    /// A record is stored at this edge.
    pub(super) writes: Bit<In>,
    /// Whose.
    pub(super) written_peer: Wire<In>,
    /// That record.
    pub(super) written: Wire<In, T>,
    ram: Ram,
    /// The records that are clear; its top bit is set once all are.
    cleared: Reg,
    record: Wire<Local>,
    top: Const,
    /// The bits of a record that need no clearing.
    uncleared: Const,
}

impl<T: Value> PeerTable<T> {
    /// It clears the lowest `cleared_bits` of each record. Records of one bit stay out of block RAM, which is slow.
    pub(super) fn new(shape: &T, cleared_bits: usize, sizes: &RdmaParams) -> Self {
        let (peer_bits, width) = (sizes.sent.peer, shape.bits());
        Self {
            about: About::of::<Self>(format!("rdma_peer_table_{width}")),
            clock: Wire::default(),
            clears: Bit::default(),
            is_clearing: Bit::default(),
            reads: Bit::default(),
            read_peer: Wire::new(peer_bits),
            found: Wire::like(shape),
            writes: Bit::default(),
            written_peer: Wire::new(peer_bits),
            written: Wire::like(shape),
            ram: match sizes.has_block_tables() && (width > 1 || !sizes.has_lut_ram()) {
                true => Ram::new(Memory::Block, 1 << peer_bits, width),
                false => Ram::registered(1 << peer_bits, width),
            },
            cleared: Reg::new(peer_bits + 1),
            record: Wire::new(width),
            top: Const::new(peer_bits),
            uncleared: Const::new(Word::concat([
                Word::zero(cleared_bits),
                !Word::zero(width - cleared_bits),
            ])),
        }
    }
}

impl<T: Value> Logic for PeerTable<T> {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, cleared);
        self.is_clearing.next = !self.cleared.q.val().get_bit(self.top.val().index());
        self.ram.clk.next = self.clock.val().clk;
        self.ram.read.next = self.reads.val().into();
        self.ram.read_address.next = self.read_peer.val();
        self.found.next = bits_as(self.ram.read_data.val(), &self.found);
        self.ram.write.next = self.writes.val() || self.is_clearing.val();
        self.ram.write_address.next = self.written_peer.val();
        self.record.next = self.written.val().into();
        self.ram.write_data.next = self.record.val();
        if self.is_clearing.val() {
            self.ram.write_address.next = self.cleared.q.val().get_bits::<FIT>(0);
            self.ram.write_data.next = self.record.val() & self.uncleared.val();
            self.cleared.d.next = self.cleared.q.val() + 1;
        }
        if self.clears.val() {
            self.cleared.d.next = 0.into();
        }
    }
}
