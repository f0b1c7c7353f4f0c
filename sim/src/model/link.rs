//! One end of a link with retry.

use super::link_word::{Arrival, LinkWord, Numbered};
use super::packets::{Packer, Unpacker};
use super::{Flit, Totals};
use flitsmith_formats::link_state::{DOWN, HELLO, READY, UP};
use flitsmith_formats::registers::tables::LOADING;
use flitsmith_formats::registers::{DEAD, MISMATCHED, OTHER_TABLES};
use flitsmith_formats::{FabricParams, HeaderValues, REFRESH_PERIOD, RetryParams};
use std::collections::VecDeque;
use std::sync::Arc;

/// What a router has for each link word to carry beside its flit.
pub(super) struct Sideband {
    pub hints: Option<Arc<[u8]>>,
    pub freed: Totals,
    pub tables: u8,
}

/// What a link gives its router in a cycle, and what it counts.
#[derive(Default)]
pub(super) struct Delivery {
    pub flit: Option<Flit>,
    pub credit: Option<u8>,
    pub hints: Option<Arc<[u8]>>,
    pub freed: Option<Totals>,
    pub crc_error: bool,
    pub corrected: bool,
    pub retry: bool,
    pub dropped: bool,
    pub frame_in: bool,
}

#[derive(Clone, Copy, Default)]
struct Vc {
    /// Sending: a frame has begun, and it is being discarded.
    in_frame: bool,
    dropping: bool,
    /// Flits that the far end has not paid for, its last total, and credits due to the router.
    unpaid: u16,
    heard: u16,
    owed: u16,
    /// Receiving: a frame has begun, flits in the router, and the total that has left it.
    open: bool,
    held: u16,
    freed: u16,
}

pub(super) struct Link {
    sizes: RetryParams,
    pub state: u8,
    pub dead: bool,
    pub blocked: bool,
    /// On the cable in this cycle; nothing just after a reset, or between two symbols.
    pub leaving: Arrival,
    /// Between boards.
    packets: Option<Box<(Packer, Unpacker)>>,
    timer: usize,
    /// Damaged words in a row while it was not up, and whether anything came in this timeout.
    unreadable: usize,
    has_heard: bool,
    other_tables: bool,
    vcs: Vec<Vc>,
    /// Unacknowledged flits with the cycles that they came in. The first has the number `acked`.
    kept: VecDeque<(Flit, u64)>,
    acked: u16,
    cursor: u16,
    /// The far end's last `nak`, and the last that was acted on, which follows it a cycle later.
    far_nak: bool,
    epoch: bool,
    expected: u16,
    nak: bool,
    /// The VC that is paid next, and the one whose total is repeated next.
    pay_turn: usize,
    tell_turn: usize,
    age: usize,
}

impl Link {
    pub fn new(params: &FabricParams, sizes: RetryParams) -> Self {
        Self {
            sizes,
            state: DOWN,
            dead: false,
            blocked: true,
            leaving: Arrival::Nothing,
            packets: sizes.packets.map(|it| (Packer::new(params, it), Unpacker::new(it)).into()),
            timer: 0,
            unreadable: 0,
            has_heard: false,
            other_tables: false,
            vcs: vec![Vc::default(); params.link_vcs()],
            kept: VecDeque::new(),
            acked: 0,
            cursor: 0,
            far_nak: false,
            epoch: false,
            expected: 0,
            nak: false,
            pay_turn: 0,
            tell_turn: 0,
            age: 0,
        }
    }

    pub fn seq_bits(&self) -> usize {
        self.sizes.seq_bits()
    }

    pub fn has_symbols(&self) -> bool {
        self.packets.is_some()
    }

    /// The value of its register.
    pub fn status(&self) -> u32 {
        let flags = [
            (self.dead, DEAD),
            (self.unreadable >= 3, MISMATCHED),
            (self.other_tables, OTHER_TABLES),
        ];
        flags.iter().filter(|flag| flag.0).fold(self.state.into(), |status, flag| status | flag.1)
    }

    /// It is on its way up, or waits for a manager.
    pub fn is_pending(&self) -> bool {
        self.other_tables || (self.state != UP && !self.dead)
    }

    pub fn is_busy(&self) -> bool {
        self.vcs.iter().any(|vc| vc.open || vc.held > 0)
    }

    /// `from_router` is a flit from its output and a credit from its input.
    pub fn step(
        &mut self,
        now: u64,
        (flit, credit): (Option<Flit>, Option<u8>),
        Sideband { hints, freed, tables }: Sideband,
        arriving: Arrival,
    ) -> Delivery {
        let state = self.state;
        let is_live = |far: &LinkWord| far.state == UP && state >= READY;
        let (mut arriving, mut offer) = (arriving, None);
        if let Some((_, unpacker)) = self.packets.as_deref_mut() {
            let symbol = if let Arrival::Symbol(symbol) = arriving { Some(*symbol) } else { None };
            (arriving, offer) = unpacker.step(symbol, state == UP, is_live);
        } else if let Arrival::Word(far) = &mut arriving
            && is_live(far)
        {
            offer = Some(Numbered { seq: far.seq, epoch: far.epoch, flit: far.flit.take() });
        }
        let is_missing = !self.has_symbols() || matches!(arriving, Arrival::Damaged);
        self.listen(&arriving, tables);
        let arriving = if let Arrival::Word(frame) = &arriving { Some(frame) } else { None };
        self.age += 1;
        let live = arriving.filter(|far| is_live(far) && !far.is_bare);
        let progress = live.is_some_and(|far| far.ack != self.acked || self.kept.is_empty());
        let is_clean = self.state != DOWN || !self.is_busy();
        let is_full = self.kept.len() + self.sizes.slack > self.sizes.replay_flits;
        self.blocked = !self.dead && (self.state != UP || is_full);
        let mut out = Delivery {
            corrected: arriving.is_some_and(|word| word.was_wrong),
            crc_error: self.state == UP && arriving.is_none() && is_missing,
            ..Default::default()
        };
        out.credit = self.pay();
        out.hints = live.and_then(|far| far.hints.clone());
        out.freed = live.map(|far| far.freed).or((self.state == DOWN).then(Totals::default));

        let (seq, epoch, ack, nak) = (self.cursor, self.epoch, self.expected, self.nak);
        out.flit = self.receive(offer);
        out.frame_in = self.state != DOWN && out.flit.as_ref().is_some_and(Flit::ends_frame);
        let (credit_vc, credit_total) = self.tell(credit);
        self.keep(now, flit, &mut out);
        let word = |link: &Self| LinkWord {
            is_bare: false,
            was_wrong: false,
            state,
            seq,
            epoch,
            ack,
            nak,
            credit_vc,
            credit_total,
            every_total: link
                .has_symbols()
                .then(|| Arc::new(link.vcs.iter().map(|vc| vc.freed).collect())),
            hints,
            freed,
            flit: link.next_flit(now).filter(|_| state == UP).cloned(),
            tables,
        };
        self.send(word);
        if self.epoch != self.far_nak {
            (self.epoch, self.cursor) = (self.far_nak, self.acked);
        }
        out.retry = live.is_some_and(|far| self.hear(far));
        if self.state == DOWN {
            self.forget();
        }
        let may_join = |far: &LinkWord| far.tables == tables && tables != LOADING;
        let far = arriving.filter(|far| self.state != HELLO || may_join(far));
        self.advance(far.map(|frame| frame.state), progress, is_clean);
        out
    }

    /// Notes why the link may not be coming up.
    fn listen(&mut self, arriving: &Arrival, tables: u8) {
        if self.timer + 1 == self.sizes.timeout && !std::mem::take(&mut self.has_heard) {
            let was_counting = matches!(arriving, Arrival::Damaged) && self.state != UP;
            (self.unreadable, self.other_tables) =
                (self.unreadable * usize::from(was_counting), false);
        }
        self.has_heard |= !matches!(arriving, Arrival::Nothing);
        match arriving {
            Arrival::Word(far) => {
                self.unreadable = 0;
                if self.state == HELLO && [HELLO, READY].contains(&far.state) {
                    self.other_tables = far.tables != tables;
                }
            }
            Arrival::Damaged => self.unreadable += usize::from(self.state != UP),
            Arrival::Nothing | Arrival::Symbol(_) => {}
        }
    }

    fn wrapped(value: u16, bits: usize) -> u16 {
        (u32::from(value) % (1 << bits)) as u16
    }

    fn pay(&mut self) -> Option<u8> {
        let count = self.vcs.len();
        let vc = (0..count)
            .map(|step| (self.pay_turn + step) % count)
            .find(|&vc| self.vcs[vc].owed > 0)?;
        self.vcs[vc].owed -= 1;
        self.pay_turn = vc + 1;
        Some(vc as u8)
    }

    /// The flit for the router: the next in sequence, or one that ends a cut frame.
    fn receive(&mut self, offer: Option<Numbered>) -> Option<Flit> {
        let flit = if self.state == DOWN {
            let vc = self.vcs.iter().rposition(|vc| vc.open && vc.held == 0)?;
            Flit {
                vc: vc as u8,
                last: true,
                header: HeaderValues { error: true, ..HeaderValues::default() },
                ..Flit::default()
            }
        } else {
            let far = offer?;
            self.nak ^= far.seq != self.expected && far.epoch == self.nak;
            let flit = far.flit.filter(|_| far.seq == self.expected)?;
            self.expected = Self::wrapped(self.expected + 1, self.seq_bits());
            flit
        };
        if !flit.collective {
            let vc = &mut self.vcs[usize::from(flit.vc)];
            (vc.open, vc.held) = (!flit.last, vc.held + 1);
        }
        Some(flit)
    }

    /// Takes a credit from the router, and chooses the total that is sent.
    fn tell(&mut self, credit: Option<u8>) -> (u8, u16) {
        if let Some(vc) = credit.map(|vc| &mut self.vcs[usize::from(vc)]) {
            (vc.held, vc.freed) = (vc.held - 1, Self::wrapped(vc.freed + 1, self.sizes.total_bits));
        }
        let is_prompt = !self.age.is_multiple_of(REFRESH_PERIOD);
        let vc = credit.filter(|_| is_prompt).unwrap_or_else(|| {
            let next = (self.tell_turn + 1) % self.vcs.len();
            std::mem::replace(&mut self.tell_turn, next) as u8
        });
        (vc, self.vcs[usize::from(vc)].freed)
    }

    /// Keeps or discards the router's flit.
    fn keep(&mut self, now: u64, mut flit: Option<Flit>, out: &mut Delivery) {
        if let Some(flit) = flit.take_if(|flit| flit.collective) {
            self.kept.extend((self.state == UP).then_some((flit, now)));
        } else if let Some(flit) = flit {
            let vc = &mut self.vcs[usize::from(flit.vc)];
            vc.in_frame = !flit.last;
            if self.state == UP && !vc.dropping {
                vc.unpaid += 1;
                self.kept.push_back((flit, now));
            } else {
                (vc.owed, out.dropped) = (vc.owed + 1, flit.last);
            }
        }
        self.vcs
            .iter_mut()
            .for_each(|vc| vc.dropping = vc.in_frame && (vc.dropping || self.state != UP));
    }

    /// A flit goes straight through, or else can be read back two cycles later.
    fn next_flit(&self, now: u64) -> Option<&Flit> {
        let place = Self::wrapped(self.cursor.wrapping_sub(self.acked), self.seq_bits());
        self.kept.get(place.into()).filter(|(_, came)| came + 1 != now).map(|(flit, _)| flit)
    }

    /// Works out what is on the cable in the next cycle. `word` makes what the link has to say.
    fn send(&mut self, word: impl FnOnce(&Self) -> LinkWord) {
        let cycles = self.sizes.packets.map_or(1, |it| it.phy.symbol_cycles);
        let is_due = !self.has_symbols() || (self.age > 1 && (self.age - 1).is_multiple_of(cycles));
        let (word, is_sent) = (is_due.then(|| word(self)), self.age.is_multiple_of(cycles));
        let mut is_taken = word.as_ref().is_some_and(|word| word.flit.is_some());
        self.leaving = match self.packets.as_deref_mut() {
            None => word.map_or(Arrival::Nothing, Arrival::Word),
            Some((packer, _)) => {
                is_taken = word.is_some_and(|word| packer.advance(word));
                if is_sent { Arrival::Symbol(packer.symbol().into()) } else { Arrival::Nothing }
            }
        };
        self.cursor = Self::wrapped(self.cursor + u16::from(is_taken), self.seq_bits());
    }

    /// Takes the far end's acknowledgement and credits, and says whether it asks for a replay.
    fn hear(&mut self, far: &LinkWord) -> bool {
        let arrived = Self::wrapped(far.ack.wrapping_sub(self.acked), self.seq_bits());
        self.kept.drain(..usize::from(arrived));
        self.acked = far.ack;
        let one =
            far.every_total.is_none().then_some((usize::from(far.credit_vc), far.credit_total));
        for (vc, total) in
            far.every_total.iter().flat_map(|all| all.iter().copied().enumerate()).chain(one)
        {
            let vc = &mut self.vcs[vc];
            let paid = Self::wrapped(total.wrapping_sub(vc.heard), self.sizes.total_bits);
            (vc.heard, vc.unpaid, vc.owed) = (total, vc.unpaid - paid, vc.owed + paid);
        }
        std::mem::replace(&mut self.far_nak, far.nak) != far.nak
    }

    fn forget(&mut self) {
        self.kept.clear();
        (self.acked, self.cursor, self.expected) = (0, 0, 0);
        (self.far_nak, self.epoch, self.nak) = (false, false, false);
        for vc in &mut self.vcs {
            *vc = Vc { owed: vc.owed + vc.unpaid, unpaid: 0, heard: 0, freed: 0, ..*vc };
        }
    }

    fn advance(&mut self, far: Option<u8>, progress: bool, is_clean: bool) {
        let (waited, expired) = (self.timer, self.timer + 1 == self.sizes.timeout);
        self.timer = if expired { 0 } else { waited + 1 };
        self.dead |= expired;
        match (self.state, far) {
            (DOWN, _) if waited >= self.sizes.hold_cycles && is_clean => self.state = HELLO,
            (HELLO, Some(HELLO | READY)) => self.state = READY,
            (READY, Some(READY | UP)) => (self.state, self.dead, self.timer) = (UP, false, 0),
            (READY, Some(DOWN)) => self.state = HELLO,
            (READY, _) if expired => self.state = DOWN,
            (UP, far) if expired || far.is_some_and(|far| far < READY) => {
                (self.state, self.dead, self.timer) = (DOWN, true, 0);
            }
            (UP, _) if progress => self.timer = 0,
            _ => {}
        }
    }
}
