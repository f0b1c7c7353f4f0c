use crate::bundles::Upsets;
use crate::parts::{Store, UpsetMask};
use crate::rtl::prelude::*;
use flitsmith_formats::registers::UPSET_PLACE_BITS;
use flitsmith_formats::trees::{CollectiveParams, status};
use flitsmith_formats::{FabricParams, Memory, Term};

/// The queue of one tree at one port. Its sender knows its room from the running total of the words
/// that have left its RAM.
///
/// With ECC, a word that is beyond repair goes on as zero, with a status that says so.
///
/// A word is at its head two cycles after it arrives. The cost grows with the depth times the
/// width.
#[derive(LogicBlock, Documented)]
pub(super) struct TreeQueue {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// A word for some tree.
    pub(super) arriving: Wire<In, Term>,
    /// That word is for this queue.
    pub(super) accepts: Bit<In>,
    /// The head leaves at this edge.
    pub(super) pop: Bit<In>,
    /// Empties the queue, and starts its total again.
    pub(super) clear: Bit<In>,
    /// The oldest word.
    pub(super) head: Wire<Out, Term>,
    /// The port is a child's in this tree.
    pub(super) is_child: Bit<In>,
    /// The head, which counts as being there if the port is a child's.
    pub(super) operand: Wire<Out, Term>,
    /// The running total of the words that have left the RAM.
    pub(super) freed: Wire<Out>,
    /// The RAM can take a word.
    pub(super) has_room: Bit<Out>,
    /// The tree's present era.
    pub(super) era: Wire<In>,
    /// There is a head, and it is of that era.
    pub(super) is_current: Bit<Out>,
    /// There is a head, and it reports a fault.
    pub(super) is_fault: Bit<Out>,
    /// Two places in the arriving word, each plus one, that are to be written wrong.
    pub(super) upset: Wire<In>,
    /// The ECC errors of the word that has just become the head.
    pub(super) upsets: Wire<Out, Upsets>,
    ram: Store,
    mask: UpsetMask,
    /// The word that the RAM gives, as it is stored and as it goes on.
    read: Wire<Local, Term>,
    checked: Wire<Local, Term>,
    just_fetched: Reg<bool>,
    found: Reg<Upsets>,
    damaged: Const,
    written: Reg,
    fetched: Reg,
    /// LUT RAM has no output register of its own.
    kept: Reg,
    showing: Reg<bool>,
    fetch: Bit<Local>,
    word: Wire<Local>,
    depth: Const,
    block_ram: Const<bool>,
    ecc: Const<bool>,
}

impl TreeQueue {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        let (term, memory) =
            (Term::queued(fabric, sizes), fabric.router.memory.for_words(sizes.buffer_flits));
        let payload = term.payload();
        let payload = fabric.router.ecc.then_some(payload.start - 1..payload.end - 1);
        let ram = Store::new(memory, sizes.buffer_flits, term.bits() - 1, payload);
        Self {
            about: About::of::<Self>("collective_queue").with("ECC", fabric.router.ecc),
            clock: Wire::default(),
            arriving: Wire::like(&term),
            accepts: Bit::default(),
            pop: Bit::default(),
            clear: Bit::default(),
            head: Wire::like(&term),
            is_child: Bit::default(),
            operand: Wire::like(&Term::operand(fabric, sizes)),
            freed: Wire::new(sizes.total_bits()),
            has_room: Bit::default(),
            era: Wire::like(&term.era),
            is_current: Bit::default(),
            is_fault: Bit::default(),
            upset: Wire::new(2 * UPSET_PLACE_BITS),
            upsets: Wire::like(&Upsets::NONE),
            mask: UpsetMask::new(&ram),
            ram,
            read: Wire::like(&term),
            checked: Wire::like(&term),
            just_fetched: Reg::default(),
            found: Reg::reset_to(&Upsets::NONE),
            damaged: Const::new(bits(usize::from(status::DAMAGED), fabric.status_bits())),
            ecc: Const::new(fabric.router.ecc),
            written: Reg::new(sizes.total_bits()),
            fetched: Reg::new(sizes.total_bits()),
            kept: Reg::data(&Word::zero(term.bits() - 1)),
            showing: Reg::default(),
            fetch: Bit::default(),
            word: Wire::new(term.bits()),
            depth: Const::new(sizes.buffer_flits),
            block_ram: Const::new(memory == Memory::Block),
        }
    }
}

impl Logic for TreeQueue {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, written, fetched, kept, showing);
        self.ram.clk.next = self.clock.val().clk;
        self.ram.write.next = self.accepts.val();
        self.ram.write_address.next = self.written.q.val().get_bits::<FIT>(0);
        self.ram.write_data.next = self.arriving.val().to_bits().get_bits::<FIT>(1);
        if self.accepts.val() {
            self.written.d.next = self.written.q.val() + 1;
        }
        self.fetch.next = !self.clear.val()
            && self.fetched.q.val() != self.written.q.val()
            && (self.pop.val() || !self.showing.q.val());
        self.ram.read.next = self.fetch.val();
        self.ram.read_address.next = self.fetched.q.val().get_bits::<FIT>(0);
        if self.fetch.val() {
            self.fetched.d.next = self.fetched.q.val() + 1;
            self.kept.d.next = self.checked.val().to_bits().get_bits::<FIT>(1);
        }
        self.read.next = bits_as(bits_as(self.ram.read_data.val(), &self.word) << 1, &self.read);
        self.checked.next = self.read.val();
        if self.ecc.val() && self.ram.is_damaged.val() {
            self.checked.next.status = self.read.val().status | self.damaged.val();
            self.checked.next.data = 0.into();
            self.checked.next.index = 0.into();
        }
        clock!(self, clock, just_fetched, found);
        self.mask.places.next = self.upset.val();
        self.ram.flips.next = self.mask.flips.val();
        self.just_fetched.d.next = self.fetch.val();
        self.found.d.next = self.ram.upsets.val();
        self.ram.used.next = self.fetch.val();
        self.upsets.next = self.found.q.val();
        self.showing.d.next = self.fetch.val() || (self.showing.q.val() && !self.pop.val());
        if self.clear.val() {
            self.written.d.next = 0.into();
            self.fetched.d.next = 0.into();
            self.showing.d.next = false;
        }
        self.freed.next = self.fetched.q.val();
        self.has_room.next = (self.written.q.val() ^ self.fetched.q.val()) != self.depth.val();

        self.word.next = self.kept.q.val();
        if self.block_ram.val() {
            self.word.next = self.checked.val().to_bits().get_bits::<FIT>(1);
            self.ram.used.next = self.just_fetched.q.val();
            self.upsets.next = self.ram.upsets.val();
        }
        self.head.next = bits_as(self.word.val() << 1, &self.head);
        self.head.next.valid = self.showing.q.val();
        self.operand.next = bits_as(self.head.val(), &self.operand);
        self.operand.next.valid = self.is_child.val();
        self.is_current.next = self.showing.q.val() && self.head.val().era == self.era.val();
        self.is_fault.next = self.showing.q.val() && self.head.val().status.get_bits::<3>(0).any();
    }
}
