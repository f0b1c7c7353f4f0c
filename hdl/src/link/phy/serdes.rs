use super::PhyPorts;
use super::coding::Coding;
use crate::rtl::prelude::*;
use flitsmith_formats::PhyParams;

/// A receiver that has not found the clock in 2 to the power of this many cycles looks for it again.
const SEARCH_BITS: usize = 20;

/// The physical layers of the links on one dual of the ECP5's SERDES. A lane sends 20 scrambled bits in each cycle of
/// `link_clk`. It resets a receiver while that has no signal, and when it has long failed to find the clock.
///
/// Its cost grows with the links.
#[derive(LogicBlock, Documented)]
pub(super) struct SerdesPhy {
    about: About,
    io: PhyPorts,
    coding: Vec<Coding>,
    cells: SerdesCells,
    tx_unlocked: Synchroniser,
    is_silent: Synchroniser,
    rx_unlocked: Synchroniser,
    reset: Reg<bool>,
    tx_reset: Reg<bool>,
    /// By link: the cycles for which it has looked for the clock, and its resets.
    searched: Vec<Reg>,
    cdr_reset: Vec<Reg<bool>>,
    rx_reset: Vec<Reg<bool>>,
    /// What the cells get, by link.
    sent: Vec<Wire<Local>>,
    cable: Vec<Wire<Local>>,
    cdr_resets: Vec<Bit<Local>>,
    rx_resets: Vec<Bit<Local>>,
    word_bits: Const,
    last_cycles: Const,
}

impl SerdesPhy {
    pub(super) fn new(io: PhyPorts, links: &[PhyParams], dual: usize, channels: &[usize]) -> Self {
        let (count, word_bits) = (links.len(), links[0].kind.word_bits());
        Self {
            about: About::of::<Self>(format!("serdes_phy_{dual}")),
            io,
            coding: links.iter().copied().map(Coding::new).collect(),
            cells: SerdesCells::new(dual, channels),
            tx_unlocked: Synchroniser::new(1),
            is_silent: Synchroniser::new(count),
            rx_unlocked: Synchroniser::new(count),
            reset: Reg::reset_to(&true),
            tx_reset: Reg::reset_to(&true),
            searched: many(count, || Reg::new(SEARCH_BITS)),
            cdr_reset: many(count, || Reg::reset_to(&true)),
            rx_reset: many(count, || Reg::reset_to(&true)),
            sent: many(count, || Wire::new(word_bits)),
            cable: many(count, || Wire::new(word_bits + 1)),
            cdr_resets: many(count, Bit::default),
            rx_resets: many(count, Bit::default),
            word_bits: Const::new(word_bits),
            last_cycles: Const::new(bits(15, SEARCH_BITS)),
        }
    }
}

impl Logic for SerdesPhy {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, reset, tx_reset);
        self.tx_unlocked.clk.next = self.clock.val().clk;
        self.tx_unlocked.foreign.next = self.cells.tx_unlocked.val().into();
        self.is_silent.clk.next = self.clock.val().clk;
        self.is_silent.foreign.next = self.cells.is_silent.val();
        self.rx_unlocked.clk.next = self.clock.val().clk;
        self.rx_unlocked.foreign.next = self.cells.rx_unlocked.val();
        self.reset.d.next = false;
        self.tx_reset.d.next = self.tx_unlocked.safe.val().any();

        for k in 0..self.coding.len() {
            clock!(self, clock, coding[k], searched[k], cdr_reset[k], rx_reset[k]);
            self.coding[k].leaving.next = self.leaving[k].val();
            self.taken[k].next = self.coding[k].taken.val().into();
            self.arriving[k].next = self.coding[k].arriving.val();
            self.coding[k].progress.next = self.progress[k].val().any();
            self.lanes[k].next = self.coding[k].lanes.val();

            self.coding[k].tx_clk.next = self.cells.tx_clk.val().get_bit(k);
            self.sent[k].next = self.coding[k].sent.val();
            self.tx[k].next =
                self.cells.tx.val().get_bits::<FIT>(k * (self.word_bits.val().index() + 1));
            self.cable[k].next = self.rx[k].val();
            self.coding[k].rx_clk.next = self.cells.rx_clk.val().get_bit(k);
            self.coding[k].received.next =
                self.cells.received.val().get_bits::<FIT>(k * self.word_bits.val().index());

            self.searched[k].d.next = 0.into();
            if self.rx_unlocked.safe.val().get_bit(k) {
                self.searched[k].d.next = self.searched[k].q.val() + 1;
            }
            self.cdr_reset[k].d.next = self.is_silent.safe.val().get_bit(k)
                || (self.searched[k].q.val() | self.last_cycles.val()).all();
            self.rx_reset[k].d.next =
                self.is_silent.safe.val().get_bit(k) || self.rx_unlocked.safe.val().get_bit(k);
            self.cdr_resets[k].next = self.cdr_reset[k].q.val();
            self.rx_resets[k].next = self.rx_reset[k].q.val();
        }
        self.cells.link_clk.next = self.link_clk.val().any();
        self.cells.reset.next = self.reset.q.val();
        self.cells.tx_reset.next = self.tx_reset.q.val();
        self.cells.sent.next = self.sent.val();
        self.cells.rx.next = self.cable.val();
        self.cells.cdr_reset.next = self.cdr_resets.val();
        self.cells.rx_reset.next = self.rx_resets.val();
    }
}
