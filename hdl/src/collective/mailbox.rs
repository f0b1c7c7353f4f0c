use super::records::Term;
use crate::bundles::Upsets;
use crate::parts::{Store, UpsetMask};
use crate::registers::UPSET_PLACE_BITS;
use crate::rtl::prelude::*;
use crate::trees::{CollectiveParams, status};
use crate::{FabricParams, Memory};

const ABOUT: &str = "The queue of one tree at one port. A word is at its head two cycles after it \
    arrives. Its sender knows its room from the running total of the words that have left its RAM. \
    With ECC, a word that is beyond repair goes on as zero, with a status that says so.";

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(super) struct Mailbox {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    pub(super) arriving: Wire<In, Term>,
    /// The arriving word is for this queue.
    pub(super) accepts: Bit<In>,
    pub(super) pop: Bit<In>,
    pub(super) clear: Bit<In>,
    pub(super) head: Wire<Out, Term>,
    /// The head, which counts as being there if the port is a child's.
    pub(super) is_child: Bit<In>,
    pub(super) operand: Wire<Out, Term>,
    pub(super) freed: Wire<Out>,
    pub(super) has_room: Bit<Out>,
    /// There is a head: one of this era; one that reports a fault.
    pub(super) era: Wire<In>,
    pub(super) is_current: Bit<Out>,
    pub(super) is_fault: Bit<Out>,
    /// See [`UpsetMask`]; it is for the arriving word.
    pub(super) upset: Wire<In>,
    /// For the word that has just become the head.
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

impl Mailbox {
    pub(super) fn new(fabric: &FabricParams, sizes: &CollectiveParams) -> Self {
        let (term, memory) =
            (Term::queued(fabric, sizes), fabric.memory.for_words(sizes.buffer_flits));
        let payload = term.span("data", "index");
        let payload = fabric.ecc.then_some(payload.start - 1..payload.end - 1);
        let ram = Store::new(memory, sizes.buffer_flits, term.bits() - 1, payload);
        Self {
            about: About::new("collective_mailbox", ABOUT),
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
            ecc: Const::new(fabric.ecc),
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

impl Logic for Mailbox {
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
