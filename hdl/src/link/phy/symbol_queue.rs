use crate::rtl::prelude::*;

/// A queue of symbols between two clocks. Its pointers cross in Gray code, and no reset moves them, so either clock may
/// stop at any time.
///
/// A symbol is on show three or four of the reader's cycles after it is written. Its name gives its depth and its width.
#[derive(LogicBlock, Documented)]
pub(super) struct SymbolQueue {
    about: About,
    /// The side that symbols come from.
    pub(super) writer: Wire<In, Clock>,
    /// `entering` is offered.
    pub(super) push: Bit<In>,
    /// The newest symbol.
    pub(super) entering: Wire<In>,
    /// It is taken at this edge if it is offered.
    pub(super) has_room: Bit<Out>,
    /// The side that they go to.
    pub(super) reader: Wire<In, Clock>,
    /// The oldest symbol.
    pub(super) head: Wire<Out>,
    /// There is one.
    pub(super) has_head: Bit<Out>,
    /// It leaves at this edge.
    pub(super) pop: Bit<In>,
    crossing_ram: Ram,
    written: Reg,
    written_gray: Reg,
    stores: Bit<Local>,
    next_written: Wire<Local>,
    next_fetched: Wire<Local>,
    to_reader: Synchroniser,
    fetched: Reg,
    fetched_gray: Reg,
    to_writer: Synchroniser,
    shown: Reg,
    is_shown: Reg<bool>,
    /// How the Gray codes of a full queue differ.
    lap: Const,
}

impl SymbolQueue {
    /// `depth` is a power of two.
    pub(super) fn new(symbol_bits: usize, depth: usize) -> Self {
        let pointer_bits = index_bits(depth) + 1;
        let lasting = || Reg::data(&Word::zero(pointer_bits)).starting_at_zero();
        Self {
            about: About::of::<Self>(format!("symbol_queue_{depth}x{symbol_bits}")),
            writer: Wire::default(),
            push: Bit::default(),
            entering: Wire::new(symbol_bits),
            has_room: Bit::default(),
            reader: Wire::default(),
            head: Wire::new(symbol_bits),
            has_head: Bit::default(),
            pop: Bit::default(),
            crossing_ram: Ram::between_clocks(depth, symbol_bits),
            written: lasting(),
            written_gray: lasting(),
            stores: Bit::default(),
            next_written: Wire::new(pointer_bits),
            next_fetched: Wire::new(pointer_bits),
            to_reader: Synchroniser::new(pointer_bits),
            fetched: lasting(),
            fetched_gray: lasting(),
            to_writer: Synchroniser::new(pointer_bits),
            shown: Reg::data(&Word::zero(symbol_bits)),
            is_shown: Reg::default().starting_at_zero(),
            lap: Const::new(3 * depth / 2),
        }
    }
}

impl Logic for SymbolQueue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, writer, written, written_gray);
        self.to_writer.clk.next = self.writer.val().clk;
        self.to_writer.foreign.next = self.fetched_gray.q.val();
        self.has_room.next =
            (self.written_gray.q.val() ^ self.to_writer.safe.val()) != self.lap.val();
        self.crossing_ram.clk.next = self.writer.val().clk;
        self.stores.next = self.push.val() && self.has_room.val() && !self.writer.val().rst;
        self.crossing_ram.write.next = self.stores.val();
        self.crossing_ram.write_address.next = self.written.q.val().get_bits::<FIT>(0);
        self.crossing_ram.write_data.next = self.entering.val();
        self.next_written.next = self.written.q.val() + 1;
        if self.stores.val() {
            self.written.d.next = self.next_written.val();
            self.written_gray.d.next = self.next_written.val() ^ (self.next_written.val() >> 1);
        }

        dff_setup!(self, reader, fetched, fetched_gray, shown, is_shown);
        self.to_reader.clk.next = self.reader.val().clk;
        self.to_reader.foreign.next = self.written_gray.q.val();
        self.crossing_ram.read.next = 0.into();
        self.crossing_ram.read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
        self.next_fetched.next = self.fetched.q.val() + 1;
        if self.reader.val().rst || self.pop.val() || !self.is_shown.q.val() {
            self.is_shown.d.next = false;
            if self.fetched_gray.q.val() != self.to_reader.safe.val() {
                self.is_shown.d.next = true;
                self.shown.d.next = self.crossing_ram.read_data.val();
                self.fetched.d.next = self.next_fetched.val();
                self.fetched_gray.d.next = self.next_fetched.val() ^ (self.next_fetched.val() >> 1);
            }
        }
        self.head.next = self.shown.q.val();
        self.has_head.next = self.is_shown.q.val();
    }
}
