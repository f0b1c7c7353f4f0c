use crate::bundles::Upsets;
use crate::parts::{Incrementer, Store};
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, Flit, Memory, RetryParams};

/// The sending half of link retry. It numbers flits and keeps them until they are acknowledged.
/// When asked, it goes back to the first that is missing. A frame that meets a link which is not up
/// is discarded to its end, even if the link returns meanwhile.
///
/// A flit passes in the same cycle unless others wait before it. The replay buffer grows with the
/// width times the link's round trip.
#[derive(LogicBlock, Documented)]
pub(crate) struct Sender {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// From the router's output.
    pub(super) flit: Wire<In, Flit>,
    /// That flit is kept and not discarded.
    pub(super) accepts: Bit<Out>,
    /// There is a flit, and it takes a VC.
    pub(super) is_ordinary: Bit<Out>,
    /// The replay buffer can take only the flits that are already granted.
    pub(super) blocked: Bit<Out>,
    /// The link is up.
    pub(super) is_up: Bit<In>,
    /// The link is down.
    pub(super) is_down: Bit<In>,
    /// The link has been declared dead, so flits are discarded and not held up.
    pub(super) dead: Bit<In>,
    /// A good link word arrives.
    pub(super) live: Bit<In>,
    /// The sequence number that the far end expects next.
    pub(super) ack: Wire<In>,
    /// The far end toggles this to ask for a replay.
    pub(super) nak: Bit<In>,
    /// The far end has acknowledged a flit, or has all of them.
    pub(super) progress: Bit<Out>,
    /// The far end asks for a replay, which begins a cycle later.
    pub(super) rewinds: Bit<Out>,
    /// `payload` is taken at this edge.
    pub(super) is_due: Bit<In>,
    /// A packed flit; zero if there is none or the link is not up.
    pub(super) payload: Wire<Out>,
    /// Its sequence number.
    pub(super) seq: Wire<Out>,
    /// The last `nak` that was acted on.
    pub(super) epoch: Bit<Out>,
    /// The ECC errors that were found in this cycle.
    pub(super) upsets: Wire<Out, Upsets>,
    replay: Store,
    written: Reg,
    cursor: Reg,
    acked: Reg,
    after_written: Incrementer,
    after_cursor: Incrementer,
    /// The last `nak` that was heard, and the last that was acted on.
    heard_nak: Reg<bool>,
    last_nak: Reg<bool>,
    goes_back: Bit<Local>,
    full: Reg<bool>,
    /// By VC: a frame has begun; it is being discarded.
    in_frame: Vec<Reg<bool>>,
    dropping: Vec<Reg<bool>>,
    stays_open: Vec<Bit<Local>>,
    vc: Wire<Local>,
    /// No flit waits to be sent; one can be read, which is two cycles after it was written in both forms of RAM.
    /// These are registers, as the whole link word and its CRC wait for them.
    is_caught_up: Reg<bool>,
    replays: Reg<bool>,
    /// The router's flit is sent at once.
    passes: Bit<Local>,
    /// After this cycle, none of the flits that were written before it has yet to be sent.
    has_sent_all: Bit<Local>,
    replayed: Wire<Local, Flit>,
    next_cursor: Wire<Local>,
    most_kept: Const,
    capacity: Const,
    /// The replay buffer has room for each flit that is kept.
    never_overflows: Assertion,
    block_ram: Const<bool>,
    ecc: Const<bool>,
    may_wait: Const<bool>,
}

impl Sender {
    pub(crate) fn new(fabric: &FabricParams, retry: &RetryParams) -> Self {
        let (flit, seq_bits) = (Flit::on_link(fabric), retry.seq_bits());
        let payload = flit.payload();
        let memory = fabric.replay_memory(retry.replay_flits);
        Self {
            about: About::of::<Self>(format!("link_sender_{}", retry.replay_flits)),
            clock: Wire::default(),
            flit: Wire::like(&flit),
            accepts: Bit::default(),
            is_ordinary: Bit::default(),
            blocked: Bit::default(),
            is_up: Bit::default(),
            is_down: Bit::default(),
            dead: Bit::default(),
            live: Bit::default(),
            ack: Wire::new(seq_bits),
            nak: Bit::default(),
            progress: Bit::default(),
            rewinds: Bit::default(),
            is_due: Bit::default(),
            may_wait: Const::new(retry.packets.is_some()),
            payload: Wire::new(flit.bits()),
            seq: Wire::new(seq_bits),
            epoch: Bit::default(),
            upsets: Wire::like(&Upsets::NONE),
            replay: Store::new(
                memory,
                retry.replay_flits,
                flit.bits() - 1,
                fabric.router.ecc.then_some(payload.start - 1..payload.end - 1),
            ),
            written: Reg::new(seq_bits),
            cursor: Reg::new(seq_bits),
            acked: Reg::new(seq_bits),
            after_written: Incrementer::new(seq_bits),
            after_cursor: Incrementer::new(seq_bits),
            heard_nak: Reg::default(),
            last_nak: Reg::default(),
            goes_back: Bit::default(),
            full: Reg::reset_to(&true),
            in_frame: many(fabric.link_vcs(), Reg::default),
            dropping: many(fabric.link_vcs(), Reg::default),
            stays_open: many(fabric.link_vcs(), Bit::default),
            vc: Wire::like(&flit.vc),
            is_caught_up: Reg::reset_to(&true),
            replays: Reg::default(),
            passes: Bit::default(),
            has_sent_all: Bit::default(),
            replayed: Wire::like(&flit),
            next_cursor: Wire::new(seq_bits),
            capacity: Const::new(retry.replay_flits),
            never_overflows: Assertion::default(),
            most_kept: Const::new(retry.replay_flits - retry.slack),
            block_ram: Const::new(memory == Memory::Block),
            ecc: Const::new(fabric.router.ecc),
        }
    }
}

impl Logic for Sender {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            written,
            cursor,
            acked,
            heard_nak,
            last_nak,
            full,
            is_caught_up,
            replays
        );
        self.vc.next = self.flit.val().vc;
        self.is_ordinary.next =
            self.flit.val().valid && !self.flit.val().reduction.collective.any();
        self.accepts.next = self.flit.val().valid
            && self.is_up.val()
            && (self.flit.val().reduction.collective.any()
                || !self.dropping[self.vc.val().index()].q.val());
        for v in 0..self.in_frame.len() {
            clock!(self, clock, in_frame[v], dropping[v]);
            self.stays_open[v].next = self.in_frame[v].q.val();
            if self.is_ordinary.val() && self.vc.val() == v {
                self.stays_open[v].next = !self.flit.val().last;
            }
            self.in_frame[v].d.next = self.stays_open[v].val();
            self.dropping[v].d.next =
                self.stays_open[v].val() && (self.dropping[v].q.val() || !self.is_up.val());
        }
        self.never_overflows.holds.next =
            !self.accepts.val() || self.written.q.val() - self.acked.q.val() != self.capacity.val();
        self.blocked.next = self.full.q.val();
        self.full.d.next = !self.dead.val()
            && (!self.is_up.val()
                || self.written.q.val() - self.acked.q.val() > self.most_kept.val());

        self.replay.clk.next = self.clock.val().clk;
        self.replay.write.next = self.accepts.val();
        self.replay.write_address.next = self.written.q.val().get_bits::<FIT>(0);
        self.replay.write_data.next = self.flit.val().to_bits().get_bits::<FIT>(1);
        self.replay.flips.next = 0.into();
        self.replay.read.next = true;
        self.replay.read_address.next = self.cursor.q.val().get_bits::<FIT>(0);
        if self.block_ram.val() {
            self.replay.read_address.next = self.next_cursor.val().get_bits::<FIT>(0);
        }
        self.replay.used.next = self.replays.q.val();
        self.upsets.next = self.replay.upsets.val();
        self.replayed.next =
            bits_as((bits_as(self.replay.read_data.val(), &self.payload) << 1) | 1, &self.replayed);
        if self.ecc.val() && self.upsets.val().failed {
            self.replayed.next.header.error = 1.into();
        }

        self.after_written.value.next = self.written.q.val();
        self.after_written.down.next = false;
        self.after_cursor.value.next = self.cursor.q.val();
        self.after_cursor.down.next = false;
        self.passes.next = self.accepts.val() && self.is_caught_up.q.val();
        self.payload.next = 0.into();
        if self.replays.q.val() && self.is_up.val() {
            self.payload.next = self.replayed.val().into();
        } else if self.passes.val() {
            self.payload.next = self.flit.val().into();
        }
        self.next_cursor.next = self.cursor.q.val();
        self.has_sent_all.next = self.is_caught_up.q.val();
        if self.may_wait.val() && !self.is_due.val() {
            self.replay.used.next = false;
        } else if self.replays.q.val() {
            self.next_cursor.next = self.after_cursor.result.val();
            self.has_sent_all.next = self.after_cursor.result.val() == self.written.q.val();
        } else if self.passes.val() {
            self.next_cursor.next = self.after_cursor.result.val();
        }
        self.seq.next = self.cursor.q.val();
        self.epoch.next = self.last_nak.q.val();

        self.rewinds.next = self.live.val() && self.nak.val() != self.heard_nak.q.val();
        self.goes_back.next = self.heard_nak.q.val() != self.last_nak.q.val();
        self.last_nak.d.next = self.heard_nak.q.val();
        self.progress.next = self.live.val()
            && (self.ack.val() != self.acked.q.val() || self.acked.q.val() == self.written.q.val());
        if self.goes_back.val() {
            self.next_cursor.next = self.acked.q.val();
            self.has_sent_all.next = self.acked.q.val() == self.written.q.val();
        }
        self.replays.d.next = !self.has_sent_all.val();
        self.is_caught_up.d.next = self.has_sent_all.val() && !self.accepts.val();
        if self.passes.val() && !self.goes_back.val() && (!self.may_wait.val() || self.is_due.val())
        {
            self.is_caught_up.d.next = true;
        }
        if self.live.val() {
            self.acked.d.next = self.ack.val();
            self.heard_nak.d.next = self.nak.val();
        }
        self.cursor.d.next = self.next_cursor.val();
        if self.accepts.val() {
            self.written.d.next = self.after_written.result.val();
        }
        if self.is_down.val() {
            self.written.d.next = 0.into();
            self.is_caught_up.d.next = true;
            self.replays.d.next = false;
            self.cursor.d.next = 0.into();
            self.acked.d.next = 0.into();
            self.heard_nak.d.next = false;
            self.last_nak.d.next = false;
        }
    }
}
