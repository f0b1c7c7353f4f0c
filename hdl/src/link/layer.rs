use super::control::Control;
use super::control::LinkStates;
use super::fec::{FecDecoder, FecEncoder};
use super::receiver::Receiver;
use super::sender::Sender;
use crate::bundles::{Tx, Upsets};
use crate::parts::{CrcCheck, Parities};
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
/// With a parallel link, it sends a word in every cycle.
///
/// With a serial link, it sends a word whenever the serialiser has had time for the one before.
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
    /// A link word is made in this cycle.
    pub(crate) is_due: Bit<Out>,
    /// A link word above its CRC, which is inverted so that silence is no word.
    pub(crate) arriving: Wire<In>,
    /// The same, for the far end.
    pub(crate) leaving: Wire<Out>,
    /// Spoils the CRC of the next link word.
    pub(crate) flip: Wire<In>,
    /// For the management registers.
    pub(crate) status: Wire<Out, LinkStatus>,
    /// The ECC errors that were found in this cycle.
    pub(crate) upsets: Wire<Out, Upsets>,
    control: Control,
    sender: Sender,
    receiver: Receiver,

    encoder: Optional<FecEncoder>,
    decoder: Optional<FecDecoder>,
    /// The arriving word after those, and the leaving one before them.
    received: Wire<Local>,
    checked: Wire<Local>,
    crc_in: CrcCheck,
    crc_out: Parities,
    heard: Wire<Local, LinkWord>,
    told: Wire<Local, LinkWord>,
    /// The payload until the link is up.
    hello: Wire<Local>,
    good: Bit<Local>,
    is_up: Bit<Local>,
    cable: Reg,
    /// The cycles since the last link word.
    waited: Reg,
    last_wait: Const,
    is_serial: Const<bool>,

    signature: Const,
    in_signature: Const,
    crc_bits: Const,
    state: LinkStates,
    _checked_bits: usize,
}

impl LinkLayer {
    pub(crate) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        let (flit, word, crc) =
            (Flit::on_link(fabric), LinkWord::shape(fabric, retry), retry.crc(fabric));
        let (cable_bits, checked_bits) = (retry.cable_bits(fabric), retry.checked_bits(fabric));
        Self {
            about: About::of::<Self>("link_layer")
                .with("a parallel", retry.period == 1)
                .with("a serial", retry.period > 1)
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
            arriving: Wire::new(cable_bits),
            leaving: Wire::new(cable_bits),
            status: Wire::like(&LinkStatus::shape()),
            upsets: Wire::like(&Upsets::NONE),
            tables: Wire::new(fabric.table_state_bits()),
            control: Control::new(fabric, retry),
            sender: Sender::new(fabric, retry),
            receiver: Receiver::new(fabric, retry),

            encoder: retry.fec(fabric).map(FecEncoder::new).into(),
            decoder: retry.fec(fabric).map(FecDecoder::new).into(),
            received: Wire::new(checked_bits),
            checked: Wire::new(checked_bits),
            crc_in: CrcCheck::new(crc, word.bits()),
            crc_out: Parities::crc(crc, word.bits()),
            heard: Wire::like(&word),
            told: Wire::like(&word),
            hello: Wire::like(&word.payload),
            good: Bit::default(),
            live: Bit::default(),
            is_up: Bit::default(),
            is_down: Bit::default(),
            cable: Reg::new(cable_bits),
            flip: Wire::new(fabric.has_flips.into()),
            waited: Reg::new(index_bits(retry.period)),
            is_due: Bit::default(),
            last_wait: Const::new(retry.period - 1),
            is_serial: Const::new(retry.period > 1),

            signature: Const::new(bits(retry.hello(0), flit.bits())),
            in_signature: Const::new(bits((u32::MAX as usize) << (1 + tables::BITS), flit.bits())),
            crc_bits: Const::new(crc.bits),
            state: LinkStates::new(2),
            _checked_bits: checked_bits,
        }
    }
}

impl Logic for LinkLayer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, control, sender, receiver, cable);
        dff_setup!(self, clock, waited);
        self.is_due.next = self.waited.q.val() == self.last_wait.val();
        self.waited.d.next = self.waited.q.val() + 1;
        self.sender.is_due.next = self.is_due.val();

        self.received.next = self.arriving.val().get_bits::<FIT>(0);
        self.status.next.corrected = false;
        if self.decoder.present.val() {
            clock!(self, clock, decoder);
            self.decoder.coded.next = self.arriving.val();
            self.received.next = self.decoder.word.val();
            self.status.next.corrected = self.decoder.was_wrong.val() && self.good.val();
        }
        self.heard.next = bits_as(self.received.val() >> self.crc_bits.val(), &self.heard);
        self.crc_in.received.next = self.received.val();
        self.good.next = self.crc_in.good.val();
        self.is_up.next = self.control.state.val() == self.state.up.val();
        self.is_down.next = self.control.state.val() == self.state.down.val();
        self.live.next = self.good.val()
            && self.heard.val().state == self.state.up.val()
            && self.control.state.val() >= self.state.ready.val();

        self.control.good.next = self.good.val();
        self.control.far_state.next = self.heard.val().state;
        self.control.agrees.next =
            !((self.heard.val().payload ^ self.signature.val()) & self.in_signature.val()).any();
        self.control.garbled.next = !self.good.val() && self.received.val().any();
        self.control.tables.next = self.tables.val();
        self.control.far_tables.next = self.heard.val().payload.get_bits::<FIT>(1);
        self.control.progress.next = self.sender.progress.val();
        self.control.clean.next = !self.receiver.busy.val();

        self.sender.flit.next = self.flit.val();
        self.sender.is_up.next = self.is_up.val();
        self.sender.is_down.next = self.is_down.val();
        self.sender.dead.next = self.control.dead.val();
        self.sender.live.next = self.live.val();
        self.sender.ack.next = self.heard.val().ack;
        self.sender.nak.next = self.heard.val().nak;
        self.blocked.next = self.sender.blocked.val();
        self.upsets.next = self.sender.upsets.val();

        self.sent.next = self.sender.is_ordinary.val() && self.sender.accepts.val();
        self.discarded.next = self.sender.is_ordinary.val() && !self.sender.accepts.val();

        Tx::link(&mut self.tx, &mut self.receiver.tx);
        self.receiver.is_down.next = self.is_down.val();
        self.receiver.live.next = self.live.val();
        self.receiver.offered.next = bits_as(self.heard.val().payload, &self.flit);
        self.receiver.seq.next = self.heard.val().seq;
        self.receiver.epoch.next = self.heard.val().epoch;
        self.far_sideband.next = self.heard.val().sideband;

        self.told.next.state = self.control.state.val();
        self.told.next.seq = self.sender.seq.val();
        self.told.next.epoch = self.sender.epoch.val();
        self.told.next.ack = self.receiver.ack.val();
        self.told.next.nak = self.receiver.nak.val();
        self.told.next.sideband = self.own_sideband.val();
        self.hello.next = self.signature.val() | (bits(self.tables.val(), 3) << 1);
        if self.is_up.val() {
            self.hello.next = 0.into();
        }
        self.told.next.payload = self.sender.payload.val() | self.hello.val();
        self.crc_out.word.next = self.told.val().into();
        self.checked.next = (bits(self.told.val(), self._checked_bits) << self.crc_bits.val())
            | !(self.crc_out.check.val() ^ self.flip.val());
        self.cable.d.next = self.checked.val();
        if self.encoder.present.val() {
            self.encoder.word.next = self.checked.val();
            self.cable.d.next = self.encoder.coded.val();
        }
        if self.is_serial.val() {
            if self.is_due.val() {
                self.waited.d.next = 0.into();
            } else {
                self.cable.d.next = 0.into();
            }
        }
        self.leaving.next = self.cable.q.val();

        self.status.next.state = self.control.state.val();
        self.status.next.dead = self.control.dead.val();
        self.status.next.mismatched = self.control.mismatched.val();
        self.status.next.other_tables = self.control.other_tables.val();
        self.status.next.crc_error = self.is_up.val()
            && !self.good.val()
            && (!self.is_serial.val() || self.received.val().any());
        self.status.next.retry = self.sender.rewinds.val();
        self.status.next.frame_out = self.sender.is_ordinary.val() && self.flit.val().last;
        self.status.next.dropped =
            self.sender.is_ordinary.val() && self.flit.val().last && !self.sender.accepts.val();
        self.status.next.frame_in = self.receiver.frame_ends.val();
        self.status.next.busy = self.receiver.busy.val();
    }
}
