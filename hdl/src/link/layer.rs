use super::control::Control;
use super::control::LinkStates;
use super::framer::{FramerPorts, WordFramer};
use super::packet::PacketFramer;
use super::receiver::Receiver;
use super::sender::Sender;
use crate::bundles::{Tx, Upsets};

use crate::rtl::prelude::*;
use flitsmith_formats::LinkWord;
use flitsmith_formats::registers::tables;
use flitsmith_formats::{FabricParams, Flit, RetryParams};

record! {
    /// A link's state, and pulses for what happens on it.
    LinkStatus {
        /// 0 down, 1 hello, 2 ready, 3 up.
        state: Word,
        /// The link has been declared dead.
        dead: bool,
        /// The far end was built with other parameters.
        mismatched: bool,
        /// The far end's tables are in another state.
        other_tables: bool,
        /// Pulses for a link word that was damaged or missing.
        crc_error: bool,
        /// Pulses for one that was put right.
        corrected: bool,
        /// Pulses when the far end asks for a replay.
        retry: bool,
        /// Pulses for a frame that was discarded.
        dropped: bool,
        /// Pulses for a frame that was given to the link.
        frame_out: bool,
        /// Pulses for a frame that arrived whole.
        frame_in: bool,
        /// Flits that it has delivered are still in the router, or a frame has yet to be ended.
        busy: bool,
    }
}

impl LinkStatus {
    pub(crate) fn shape() -> Self {
        let [dead, mismatched, other_tables, crc_error, retry, dropped, frame_out, frame_in, busy] =
            [false; 9];
        Self {
            state: Word::zero(2),
            dead,
            mismatched,
            other_tables,
            crc_error,
            corrected: false,
            retry,
            dropped,
            frame_out,
            frame_in,
            busy,
        }
    }
}

/// The link layer: go-back-N retry under a CRC. Each link word carries a flit or none, an
/// acknowledgement, and a sideband whose contents it does not know. All but the flit repeat until
/// they change, so a lost word loses nothing else.
///
/// With a link in one chip, it sends a word in every cycle.
///
/// With a link between boards, a packet takes the place of many words.
///
/// With FEC, an arriving word is first corrected, which takes a cycle more.
///
/// A flit takes one cycle to leave and one to arrive. The cost grows with the width times the
/// link's round trip.
#[derive(LogicBlock, Documented)]
pub(crate) struct LinkLayer {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// From the router's output.
    pub(crate) flit: Wire<In, Flit>,
    /// That flit takes a VC, and is kept for the link.
    pub(crate) sent: Bit<Out>,
    /// That flit takes a VC, and is discarded because the link is not up.
    pub(crate) discarded: Bit<Out>,
    /// To the router's input.
    pub(crate) tx: Tx,
    /// The link can take only the flits that are already granted.
    pub(crate) blocked: Bit<Out>,
    /// The state of the router's tables.
    pub(crate) tables: Wire<In>,
    /// For the next link word.
    pub(crate) own_sideband: Wire<In>,
    /// From the arriving link word. It means something only with `live`.
    pub(crate) far_sideband: Wire<Out>,
    /// A good word arrives from a far end that is up, as this one is or is about to be.
    pub(crate) live: Bit<Out>,
    /// The link is down.
    pub(crate) is_down: Bit<Out>,
    /// From the far end: a link word, or a symbol below a bit that says that there is one.
    pub(crate) arriving: Wire<In>,
    /// For the far end: a link word or a symbol.
    pub(crate) leaving: Wire<Out>,
    /// That symbol is taken at this edge.
    pub(crate) is_taken: Bit<In>,
    /// Something arrives whose CRC holds. If the link is up, that also acknowledges a flit, or none is waiting for it.
    pub(crate) progress: Bit<Out>,
    /// Something arrives whose CRC fails, or that FEC has put right.
    pub(crate) faulty: Bit<Out>,
    /// Spoils the CRC of the next link word.
    pub(crate) flip: Wire<In>,
    /// For the management registers.
    pub(crate) status: Wire<Out, LinkStatus>,
    /// The ECC errors that were found in this cycle.
    pub(crate) upsets: Wire<Out, Upsets>,
    control: Control,
    sender: Sender,
    receiver: Receiver,

    framer: Variant<FramerPorts>,
    heard: Wire<Local, LinkWord>,
    both_up: Bit<Local>,
    is_up: Bit<Local>,
    signature: Const,
    in_signature: Const,
    state: LinkStates,
}

impl LinkLayer {
    pub(crate) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        let (flit, word) = (Flit::on_link(fabric), LinkWord::shape(fabric, retry));
        let framer = match &retry.packets {
            Some(sizes) => Variant::of(PacketFramer::new(fabric, retry, sizes)),
            None => Variant::of(WordFramer::new(fabric, retry)),
        };
        let hello_bits = retry.hello_bits(fabric);
        Self {
            about: About::of::<Self>("link_layer")
                .with("a link in", retry.packets.is_none())
                .with("a link between", retry.packets.is_some())
                .with("FEC", retry.has_fec)
                .qualified(format!("of_{}_flits", retry.replay_flits)),
            clock: Wire::default(),
            flit: Wire::like(&flit),
            sent: Bit::default(),
            discarded: Bit::default(),
            tx: Tx::new(&flit),
            blocked: Bit::default(),
            own_sideband: Wire::like(&word.sideband),
            far_sideband: Wire::like(&word.sideband),
            arriving: Wire::like(&framer.arriving.val()),
            leaving: Wire::like(&framer.leaving.val()),
            is_taken: Bit::default(),
            faulty: Bit::default(),
            status: Wire::like(&LinkStatus::shape()),
            upsets: Wire::like(&Upsets::NONE),
            tables: Wire::new(fabric.table_state_bits()),
            control: Control::new(fabric, retry),
            sender: Sender::new(fabric, retry),
            receiver: Receiver::new(fabric, retry),

            framer,
            heard: Wire::like(&word),
            both_up: Bit::default(),
            progress: Bit::default(),
            live: Bit::default(),
            is_up: Bit::default(),
            is_down: Bit::default(),
            flip: Wire::new(fabric.has_flips.into()),
            signature: Const::new(bits(retry.hello(0), hello_bits)),
            in_signature: Const::new(bits((u32::MAX as usize) << (1 + tables::BITS), hello_bits)),
            state: LinkStates::new(2),
        }
    }
}

impl Logic for LinkLayer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, control, sender, receiver, framer);
        self.framer.arriving.next = self.arriving.val();
        self.heard.next = self.framer.heard.val();

        self.faulty.next = self.framer.garbled.val() || self.framer.corrected.val();
        self.is_up.next = self.control.state.val() == self.state.up.val();
        self.is_down.next = self.control.state.val() == self.state.down.val();
        self.both_up.next = self.framer.good.val()
            && self.heard.val().state == self.state.up.val()
            && self.control.state.val() >= self.state.ready.val();
        self.framer.live.next = self.both_up.val();
        self.live.next = self.both_up.val() && self.framer.has_status.val();

        self.control.good.next = self.framer.good.val();
        self.control.far_state.next = self.heard.val().state;
        self.control.agrees.next =
            !((self.framer.far_hello.val() ^ self.signature.val()) & self.in_signature.val()).any();
        self.control.garbled.next = self.framer.garbled.val();
        self.control.tables.next = self.tables.val();
        self.control.far_tables.next = self.framer.far_hello.val().get_bits::<FIT>(1);
        self.control.progress.next = self.sender.progress.val();
        self.progress.next =
            self.sender.progress.val() || (self.framer.good.val() && !self.is_up.val());
        self.control.clean.next = !self.receiver.busy.val();

        self.sender.flit.next = self.flit.val();
        self.sender.is_up.next = self.is_up.val();
        self.sender.is_down.next = self.is_down.val();
        self.sender.dead.next = self.control.dead.val();
        self.sender.live.next = self.live.val();
        self.sender.ack.next = self.heard.val().ack;
        self.sender.nak.next = self.heard.val().nak;
        self.blocked.next = self.sender.blocked.val();
        self.sender.is_due.next = self.framer.takes.val();
        self.upsets.next = bits_as(
            self.sender.upsets.val().to_bits() | self.framer.upsets.val().to_bits(),
            &self.upsets,
        );

        self.sent.next = self.sender.is_ordinary.val() && self.sender.accepts.val();
        self.discarded.next = self.sender.is_ordinary.val() && !self.sender.accepts.val();

        Tx::link(&mut self.tx, &mut self.receiver.tx);
        self.receiver.is_down.next = self.is_down.val();
        self.receiver.live.next = self.framer.offers.val();
        self.receiver.offered.next = bits_as(self.framer.offer.val().payload, &self.flit);
        self.receiver.seq.next = self.framer.offer.val().seq;
        self.receiver.epoch.next = self.framer.offer.val().epoch;
        self.far_sideband.next = self.heard.val().sideband;

        self.framer.told.next.state = self.control.state.val();
        self.framer.told.next.seq = self.sender.seq.val();
        self.framer.told.next.epoch = self.sender.epoch.val();
        self.framer.told.next.ack = self.receiver.ack.val();
        self.framer.told.next.nak = self.receiver.nak.val();
        self.framer.told.next.sideband = self.own_sideband.val();
        self.framer.told.next.payload = self.sender.payload.val();
        self.framer.is_up.next = self.is_up.val();
        self.framer.hello.next = self.signature.val() | (bits(self.tables.val(), 3) << 1);
        self.framer.flip.next = self.flip.val();
        self.framer.is_taken.next = self.is_taken.val();
        self.leaving.next = self.framer.leaving.val();

        self.status.next.state = self.control.state.val();
        self.status.next.dead = self.control.dead.val();
        self.status.next.mismatched = self.control.mismatched.val();
        self.status.next.other_tables = self.control.other_tables.val();
        self.status.next.crc_error = self.is_up.val() && self.framer.missed.val();
        self.status.next.corrected = self.framer.corrected.val();
        self.status.next.retry = self.sender.rewinds.val();
        self.status.next.frame_out = self.sender.is_ordinary.val() && self.flit.val().last;
        self.status.next.dropped =
            self.sender.is_ordinary.val() && self.flit.val().last && !self.sender.accepts.val();
        self.status.next.frame_in = self.receiver.frame_ends.val();
        self.status.next.busy = self.receiver.busy.val();
    }
}
