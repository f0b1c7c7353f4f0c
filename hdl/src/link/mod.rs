//! Links, and their optional layer for retry, bring-up and loss.

mod control;
mod credits;
mod end;
mod receiver;
mod sender;
mod serial;

pub(crate) use end::{Cable, LinkEnd};
pub(crate) use serial::Serial;

use crate::bundles::{Flit, Rx, Tx, Upsets};
use crate::parts::Parities;
use crate::registers::tables;
use crate::rtl::prelude::*;
use crate::{FabricParams, LinkParams, RetryParams, link_state};
use control::Control;
use credits::Ledger;
pub(crate) use receiver::Receiver;
pub(crate) use sender::Sender;

const ABOUT: &str = "One end of a link with retry. It sends a frame in every cycle, or on a serial link in every period, with a CRC over \
    all of it. Every field but the flit repeats until it changes, so no lost frame loses anything \
    else. A flit or a credit takes one cycle more to leave, and one more to arrive.";

record! {
    /// What crosses the link in one cycle, above its CRC.
    Frame {
        state: Word,
        /// Of this flit, or of the next if there is none.
        seq: Word,
        /// The last `nak` that was acted on.
        epoch: bool,
        /// The next flit wanted; `nak` toggles to ask for all from there again.
        ack: Word,
        nak: bool,
        /// The running total of one VC's credits.
        credit_vc: Word,
        credit_total: Word,
        hints: Word,
        /// The running total of each tree's queue.
        freed: Word,
        /// A flit, or zero. During bring-up it holds a zero, the state of the tables, and the signature.
        payload: Word,
    }
}

impl Frame {
    pub(crate) fn shape(fabric: &FabricParams, retry: &RetryParams) -> Self {
        Self {
            state: Word::zero(2),
            seq: Word::zero(retry.seq_bits()),
            epoch: false,
            ack: Word::zero(retry.seq_bits()),
            nak: false,
            credit_vc: Word::zero(fabric.vc_bits()),
            credit_total: Word::zero(retry.total_bits),
            hints: Word::zero(fabric.hint_bits()),
            freed: Word::zero(fabric.freed_bits()),
            payload: Word::zero(Flit::shape(fabric).bits()),
        }
    }
}

record! {
    /// A link's state, and pulses for what happens on it.
    LinkStatus {
        state: Word,
        dead: bool,
        mismatched: bool,
        other_tables: bool,
        crc_error: bool,
        retry: bool,
        dropped: bool,
        frame_out: bool,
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
            retry,
            dropped,
            frame_out,
            frame_in,
            busy,
        }
    }
}

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct LinkLayer {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// From the router's output, and to its input.
    pub(crate) rx: Rx,
    pub(crate) tx: Tx,
    pub(crate) blocked: Bit<Out>,
    /// The state of the router's tables.
    pub(crate) tables: Wire<In>,
    pub(crate) own_hints: Wire<In>,
    pub(crate) far_hints: Wire<Out>,
    pub(crate) own_freed: Wire<In>,
    pub(crate) far_freed: Wire<Out>,
    /// The cable: a frame above its CRC, which is inverted so that silence is no frame.
    pub(crate) arriving: Wire<In>,
    pub(crate) leaving: Wire<Out>,
    /// Spoils the CRC of the next frame.
    pub(crate) flip: Wire<In>,
    pub(crate) status: Wire<Out, LinkStatus>,
    pub(crate) upsets: Wire<Out, Upsets>,
    control: Control,
    sender: Sender,
    receiver: Receiver,
    ledger: Ledger,
    crc_in: Parities,
    crc_out: Parities,
    heard: Wire<Local, Frame>,
    heard_crc: Wire<Local>,
    told: Wire<Local, Frame>,
    good: Bit<Local>,
    /// A good frame from a far end that is up, as this one is or is about to be.
    live: Bit<Local>,
    is_up: Bit<Local>,
    is_down: Bit<Local>,
    cable: Reg,
    /// The cycles since the last frame, and whether one is made in this.
    waited: Reg,
    is_due: Bit<Local>,
    last_wait: Const,
    is_serial: Const<bool>,
    hints: Reg,
    freed: Reg,
    signature: Const,
    signature_low: Const,
    crc_bits: Const,
    up: Const,
    ready: Const,
    _cable_bits: usize,
}

impl LinkLayer {
    pub(crate) fn new(fabric: &FabricParams, link: LinkParams, retry: &RetryParams) -> Self {
        let (flit, frame, crc) =
            (Flit::shape(fabric), Frame::shape(fabric, retry), retry.crc(fabric));
        let cable_bits = frame.bits() + crc.bits;
        Self {
            about: About::new("link_layer", ABOUT),
            clock: Wire::default(),
            rx: Rx::new(&flit),
            tx: Tx::new(&flit),
            blocked: Bit::default(),
            own_hints: Wire::like(&frame.hints),
            far_hints: Wire::like(&frame.hints),
            own_freed: Wire::like(&frame.freed),
            far_freed: Wire::like(&frame.freed),
            arriving: Wire::new(cable_bits),
            leaving: Wire::new(cable_bits),
            status: Wire::like(&LinkStatus::shape()),
            upsets: Wire::like(&Upsets::NONE),
            tables: Wire::new(fabric.table_state_bits()),
            control: Control::new(fabric, retry),
            sender: Sender::new(fabric, retry),
            receiver: Receiver::new(fabric, retry),
            ledger: Ledger::new(fabric.slots(link.buffer_flits, true).vcs, retry),
            crc_in: Parities::crc(crc, frame.bits()),
            crc_out: Parities::crc(crc, frame.bits()),
            heard: Wire::like(&frame),
            heard_crc: Wire::new(crc.bits),
            told: Wire::like(&frame),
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
            hints: Reg::new(fabric.hint_bits()),
            freed: Reg::new(fabric.freed_bits()),
            signature: Const::new(bits(retry.hello(0), flit.bits())),
            signature_low: Const::new(1 + tables::BITS),
            crc_bits: Const::new(crc.bits),
            up: Const::new(usize::from(link_state::UP)),
            ready: Const::new(usize::from(link_state::READY)),
            _cable_bits: cable_bits,
        }
    }
}

impl Logic for LinkLayer {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, control, sender, receiver, ledger, cable);
        dff_setup!(self, clock, hints, freed, waited);
        self.is_due.next = self.waited.q.val() == self.last_wait.val();
        self.waited.d.next = self.waited.q.val() + 1;
        self.sender.is_due.next = self.is_due.val();
        self.receiver.is_due.next = self.is_due.val();
        self.heard.next = bits_as(self.arriving.val() >> self.crc_bits.val(), &self.heard);
        self.heard_crc.next = self.arriving.val().get_bits::<FIT>(0);
        self.crc_in.word.next = self.heard.val().into();
        self.good.next = (self.crc_in.check.val() ^ self.heard_crc.val()).all();
        self.is_up.next = self.control.state.val() == self.up.val();
        self.is_down.next = !self.control.state.val().any();
        self.live.next = self.good.val()
            && self.heard.val().state == self.up.val()
            && self.control.state.val() >= self.ready.val();

        self.control.good.next = self.good.val();
        self.control.far_state.next = self.heard.val().state;
        self.control.agrees.next = self.heard.val().payload >> self.signature_low.val()
            == self.signature.val() >> self.signature_low.val();
        self.control.garbled.next = !self.good.val() && self.arriving.val().any();
        self.control.tables.next = self.tables.val();
        self.control.far_tables.next = self.heard.val().payload.get_bits::<FIT>(1);
        self.control.progress.next = self.sender.progress.val();
        self.control.clean.next = !self.receiver.busy.val();

        self.sender.flit.next = self.rx.flit.val();
        self.sender.is_up.next = self.is_up.val();
        self.sender.is_down.next = self.is_down.val();
        self.sender.dead.next = self.control.dead.val();
        self.sender.live.next = self.live.val();
        self.sender.ack.next = self.heard.val().ack;
        self.sender.nak.next = self.heard.val().nak;
        self.blocked.next = self.sender.blocked.val();
        self.upsets.next = self.sender.upsets.val();

        self.ledger.vc.next = self.rx.flit.val().vc;
        self.ledger.sent.next = self.sender.is_ordinary.val() && self.sender.accepts.val();
        self.ledger.discarded.next = self.sender.is_ordinary.val() && !self.sender.accepts.val();
        self.ledger.is_down.next = self.is_down.val();
        self.ledger.live.next = self.live.val();
        self.ledger.total_vc.next = self.heard.val().credit_vc;
        self.ledger.total.next = self.heard.val().credit_total;
        self.rx.credit.next = self.ledger.credit.val();

        Tx::link(&mut self.tx, &mut self.receiver.tx);
        self.receiver.is_down.next = self.is_down.val();
        self.receiver.live.next = self.live.val();
        self.receiver.offered.next = bits_as(self.heard.val().payload, &self.rx.flit);
        self.receiver.seq.next = self.heard.val().seq;
        self.receiver.epoch.next = self.heard.val().epoch;
        self.far_hints.next = self.hints.q.val();
        if self.live.val() {
            self.hints.d.next = self.heard.val().hints;
            self.freed.d.next = self.heard.val().freed;
        } else if self.is_down.val() {
            self.freed.d.next = 0.into();
        }
        self.far_freed.next = self.freed.q.val();

        self.told.next.state = self.control.state.val();
        self.told.next.seq = self.sender.seq.val();
        self.told.next.epoch = self.sender.epoch.val();
        self.told.next.ack = self.receiver.ack.val();
        self.told.next.nak = self.receiver.nak.val();
        self.told.next.credit_vc = self.receiver.total_vc.val();
        self.told.next.credit_total = self.receiver.total.val();
        self.told.next.hints = self.own_hints.val();
        self.told.next.freed = self.own_freed.val();
        self.told.next.payload = self.signature.val() | (bits(self.tables.val(), 3) << 1);
        if self.is_up.val() {
            self.told.next.payload = self.sender.payload.val();
        }
        self.crc_out.word.next = self.told.val().into();
        self.cable.d.next = (bits(self.told.val(), self._cable_bits) << self.crc_bits.val())
            | !(self.crc_out.check.val() ^ self.flip.val());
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
            && (!self.is_serial.val() || self.arriving.val().any());
        self.status.next.retry = self.sender.rewinds.val();
        self.status.next.frame_out = self.sender.is_ordinary.val() && self.rx.flit.val().last;
        self.status.next.dropped =
            self.sender.is_ordinary.val() && self.rx.flit.val().last && !self.sender.accepts.val();
        self.status.next.frame_in = self.receiver.frame_ends.val();
        self.status.next.busy = self.receiver.busy.val();
    }
}
