//! What lies between a router and the wires of one link. Both variants carry the sideband whole, and
//! fill in only its credits.

use super::credit_recovery::CreditRecovery;
use super::credit_totals::CreditTotals;
use super::layer::{LinkLayer, LinkStatus};
use super::symbol_pacer::SymbolPacer;
use crate::bundles::{Rx, Tx, Upsets};
use crate::parts::Delay;
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, Flit, LinkParams, RetryParams, Sideband, field_names};

field_names! {
    /// The wires of a link at a node.
    CablePort: flit_in, sideband_in, word_in, flip, flit_out, sideband_out, word_out, up, taken, progress, arrived, faulty
}

/// A link's wires: link words if it has retry, and flits and a sideband if not.
#[derive(LogicInterface, Documented)]
pub(crate) struct Cable {
    /// A packed flit from the far end; bit 0 says that there is one.
    flit_in: Wire<In>,
    /// What the far end tells this one.
    sideband_in: Wire<In, Sideband>,
    /// A link word from the far end, above its CRC. Between boards: a symbol, below a bit that says that there is one.
    pub(super) word_in: Wire<In>,
    /// Spoils the CRC of the next link word, for the self-test.
    pub(super) flip: Wire<In>,
    /// A packed flit for the far end; bit 0 says that there is one.
    flit_out: Wire<Out>,
    /// What this end tells the far one.
    sideband_out: Wire<Out, Sideband>,
    /// The same for the far end. For a PHY, it is only the symbol that is next.
    pub(super) word_out: Wire<Out>,
    /// The link is up.
    pub(super) up: Wire<Out>,
    /// The PHY takes the symbol at this edge.
    pub(super) taken: Wire<In>,
    /// The link has made progress, so the PHY need not train again.
    pub(super) progress: Wire<Out>,
    /// A symbol has arrived, for the self-test.
    arrived: Wire<Out>,
    /// A packet has arrived with wrong bits, for the self-test.
    faulty: Wire<Out>,
}

impl Cable {
    pub(crate) fn new(fabric: &FabricParams, link: LinkParams) -> Self {
        let (mut flit, mut heard, mut word) =
            (Flit::on_link(fabric).bits(), Sideband::shape(fabric, None), 0);
        if let Some(retry) = link.layer(fabric) {
            (flit, heard, word) = (0, heard.without_bits(), retry.cable_bits(fabric));
        }
        let told = if link.reports { heard.clone() } else { heard.for_transit_router() };
        let test_bits = usize::from(fabric.has_flips && word > 0);
        let [on_board, on_phy] =
            [link.board.is_some(), link.board.is_some_and(|it| it.has_phy)].map(usize::from);
        Self {
            flit_in: Wire::new(flit),
            sideband_in: Wire::like(&heard),
            word_in: Wire::new(word + on_board),
            flip: Wire::new(test_bits),
            flit_out: Wire::new(flit),
            sideband_out: Wire::like(&told),
            word_out: Wire::new(word + on_board - on_phy),
            up: Wire::new(test_bits.max(on_board)),
            taken: Wire::new(on_phy),
            progress: Wire::new(on_phy),
            arrived: Wire::new(on_phy.min(test_bits)),
            faulty: Wire::new(on_phy.min(test_bits)),
        }
    }
}

#[derive(SharedPorts, Documented)]
pub(crate) struct LinkEndPorts {
    pub(crate) clock: Wire<In, Clock>,
    /// The link's wires.
    pub(crate) cable: Cable,
    /// From the router's output.
    pub(crate) rx: Rx,
    /// To the router's input.
    pub(crate) tx: Tx,
    /// What the node tells the far end, apart from credits.
    pub(crate) own: Wire<In, Sideband>,
    /// What the far end has last told it.
    pub(crate) far_sideband: Wire<Out, Sideband>,
    /// The state of the router's tables, which the far end must share for the link to come up.
    pub(crate) tables: Wire<In>,
    /// The link can take only the flits that are already granted.
    pub(crate) blocked: Bit<Out>,
    /// The link is about to come up, or the far end has other tables.
    pub(crate) is_pending: Bit<Out>,
    /// The link has failed, and discards what it is given.
    pub(crate) dead: Bit<Out>,
    /// For the management registers.
    pub(crate) status: Wire<Out, LinkStatus>,
    /// Of the replay buffer.
    pub(crate) upsets: Wire<Out, Upsets>,
}

pub(crate) type LinkEnd = Variant<LinkEndPorts>;

impl LinkEnd {
    pub(crate) fn new(fabric: &FabricParams, link: LinkParams) -> Self {
        let (flit, retry) = (Flit::on_link(fabric), link.layer(fabric));
        let sideband = Sideband::shape(fabric, retry.as_ref());
        let io = LinkEndPorts {
            clock: Wire::default(),
            cable: Cable::new(fabric, link),
            rx: Rx::new(&flit),
            tx: Tx::new(&flit),
            own: Wire::like(&sideband),
            far_sideband: Wire::like(&sideband),
            tables: Wire::new(fabric.table_state_bits()),
            blocked: Bit::default(),
            is_pending: Bit::default(),
            dead: Bit::default(),
            status: Wire::like(&LinkStatus::shape()),
            upsets: Wire::like(&Upsets::NONE),
        };
        match retry {
            Some(retry) => Self::of(RetryEnd::new(io, fabric, link, &retry)),
            None => Self::of(PlainEnd {
                about: About::of::<PlainEnd>("link_end").inline(),
                io,
                flits: Delay::of_flagged("flit", &flit, link.latency - 1),
                sideband: Delay::new("sideband", &sideband, link.latency - 1),
            }),
        }
    }
}

/// One end of a link without retry. It packs what leaves and unpacks what arrives. For a link of n cycles
/// it has n - 1 registers for each arriving bit.
#[derive(LogicBlock, Documented)]
struct PlainEnd {
    about: About,
    io: LinkEndPorts,
    flits: Delay<Flit>,
    sideband: Delay<Sideband>,
}

impl Logic for PlainEnd {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, flits, sideband);
        self.cable.flit_out.next = self.rx.flit.val().into();
        self.cable.sideband_out.next = self.own.val();
        self.cable.sideband_out.next.credit = self.tx.credit.val().into();

        self.flits.entering.next = self.cable.flit_in.val();
        self.sideband.entering.next = self.cable.sideband_in.val().into();
        self.tx.flit.next = self.flits.leaving.val();
        self.far_sideband.next = self.sideband.leaving.val();
        self.rx.credit.next = bits_as(self.sideband.leaving.val().credit, &self.rx.credit);

        self.blocked.next = false;
        self.is_pending.next = false;
        self.dead.next = false;
        self.status.next = bits_as(0, &self.status);
        self.upsets.next = bits_as(0, &self.upsets);
    }
}

/// One end of a link with retry. Flits go through the link layer, and credits travel in the sideband as
/// running totals.
///
/// A flit or a credit takes one cycle more to leave than without retry, and one more to arrive. Its cost
/// grows with the width, the VCs and the link's round trip.
#[derive(LogicBlock, Documented)]
struct RetryEnd {
    about: About,
    io: LinkEndPorts,
    words: Delay<Word>,
    pacer: Optional<SymbolPacer>,
    layer: LinkLayer,
    totals: CreditTotals,
    recovery: CreditRecovery,
    told: Wire<Local, Sideband>,
    heard: Wire<Local, Sideband>,
    last_heard: Reg<Sideband>,
    lasting: Const,
    has_every_total: Const<bool>,
    valid_bit: Const,
}

impl RetryEnd {
    fn new(io: LinkEndPorts, fabric: &FabricParams, link: LinkParams, retry: &RetryParams) -> Self {
        let sideband = io.own.val();
        let name = if link.board.is_some() { "board_link_end" } else { "link_end" };
        Self {
            about: About::of::<Self>(name).qualified(format!("latency_{}", link.latency)),
            words: Delay::new(
                "link_word",
                &io.cable.word_in.val(),
                link.latency - 1 - usize::from(link.fec),
            ),
            pacer: retry
                .packets
                .filter(|_| link.board.is_some_and(|it| !it.has_phy))
                .map(|it| SymbolPacer::new(it.phy))
                .into(),
            has_every_total: Const::new(retry.has_every_total),
            valid_bit: Const::new(retry.cable_bits(fabric)),
            io,
            layer: LinkLayer::new(fabric, retry),
            totals: CreditTotals::new(fabric, retry),
            recovery: CreditRecovery::new(fabric, retry),
            told: Wire::like(&sideband),
            heard: Wire::like(&sideband),
            last_heard: Reg::reset_to(&sideband),
            lasting: Const::new(sideband.lasting_bits()),
        }
    }
}

impl Logic for RetryEnd {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, words, layer, totals, recovery);
        dff_setup!(self, clock, last_heard);
        self.words.entering.next = self.cable.word_in.val();
        self.layer.arriving.next = self.words.leaving.val();
        self.cable.word_out.next = self.layer.leaving.val();
        self.layer.is_taken.next = self.cable.taken.val().any();
        if self.pacer.present.val() {
            clock!(self, clock, pacer);
            self.pacer.symbol.next = self.layer.leaving.val();
            self.layer.is_taken.next = self.pacer.takes.val();
            self.cable.word_out.next = self.pacer.sent.val();
        }
        self.cable.progress.next = self.layer.progress.val().into();
        self.cable.arrived.next =
            self.cable.word_in.val().get_bit(self.valid_bit.val().index()).into();
        self.cable.faulty.next = self.layer.faulty.val().into();
        self.layer.flip.next = self.cable.flip.val();
        self.layer.tables.next = self.tables.val();
        self.layer.flit.next = self.rx.flit.val();
        Tx::link(&mut self.io.tx, &mut self.layer.tx);

        self.totals.credit.next = self.tx.credit.val();
        self.totals.is_down.next = self.layer.is_down.val();

        self.told.next = self.own.val();
        if self.has_every_total.val() {
            self.told.next.credit = self.totals.every_total.val();
        } else {
            self.told.next.credit = self.totals.report.val().into();
        }
        self.layer.own_sideband.next = self.told.val().into();

        self.heard.next = bits_as(self.layer.far_sideband.val(), &self.heard);
        if self.layer.live.val() {
            self.last_heard.d.next = self.heard.val();
        } else if self.layer.is_down.val() {
            self.last_heard.d.next =
                bits_as(self.last_heard.q.val().to_bits() & self.lasting.val(), &self.heard);
        }
        self.far_sideband.next = self.last_heard.q.val();

        self.recovery.vc.next = self.rx.flit.val().vc;
        self.recovery.sent.next = self.layer.sent.val();
        self.recovery.discarded.next = self.layer.discarded.val();
        self.recovery.is_down.next = self.layer.is_down.val();
        self.recovery.live.next = self.layer.live.val();
        self.recovery.report.next = bits_as(self.heard.val().credit, &self.recovery.report);
        self.recovery.every_total.next = self.heard.val().credit.get_bits::<FIT>(0);
        self.rx.credit.next = self.recovery.credit.val();

        self.blocked.next = self.layer.blocked.val();
        self.status.next = self.layer.status.val();
        self.upsets.next = self.layer.upsets.val();
        self.dead.next = self.status.val().dead;
        self.is_pending.next = self.status.val().other_tables
            || !(self.status.val().state.all() || self.status.val().dead);
        self.cable.up.next = self.status.val().state.all().into();
    }
}
