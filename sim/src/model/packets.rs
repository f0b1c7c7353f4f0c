//! The packets of a link between boards.

use super::Flit;
use super::link_word::{Arrival, Completes, LinkWord, Numbered, Symbol};
use crate::engine::bits::low_bits;
use crate::engine::payload::{Part, Payload};
use flitsmith_formats::symbol_kind::{BEAT, END, LAST, MORE};
use flitsmith_formats::{FabricParams, Header, PacketParams, Value};
use std::collections::VecDeque;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Gap,
    Flit,
    Status,
    Crc,
}

pub(super) struct Packer {
    sizes: PacketParams,
    payload: Payload,
    /// By field of the header: its width, and whether a frame's later flits have it too.
    fields: Vec<(usize, bool)>,
    phase: Phase,
    /// The symbols of that after the one on show, and those of the packet before it.
    left: usize,
    place: usize,
    flit: Option<Numbered>,
    status: Option<LinkWord>,
    /// The flits that may still join the packet.
    room: usize,
    has_flits: bool,
    /// A status has gone alone since the last flit; the packet's one flit came after that.
    is_idle: bool,
    is_bare: bool,
}

impl Packer {
    pub fn new(params: &FabricParams, sizes: PacketParams) -> Self {
        let header = Header::shape(params);
        let later = header.unpack(!header.word()).of_later_flit().word();
        Self {
            sizes,
            payload: Payload::of(params),
            fields: header.fields().iter().map(|it| (it.width, later.get_bit(it.low))).collect(),
            phase: Phase::Gap,
            left: 0,
            place: 0,
            flit: None,
            status: None,
            room: 0,
            has_flits: false,
            is_idle: false,
            is_bare: false,
        }
    }

    /// The symbol that is on show.
    pub fn symbol(&self) -> Symbol {
        let (kind, completes) = match (self.phase, self.left, &self.flit) {
            (Phase::Gap, ..) => (END, Completes::Nothing),
            (Phase::Crc, 0, _) => (END, Completes::Packet(self.status.clone())),
            (Phase::Flit, 0, Some(numbered)) => {
                let is_last = numbered.flit.as_ref().is_some_and(|flit| flit.last);
                (if is_last { LAST } else { BEAT }, Completes::Flit(numbered.clone()))
            }
            _ => (MORE, Completes::Nothing),
        };
        Symbol { kind, completes, place: self.place, is_damaged: false, was_wrong: false }
    }

    /// That symbol is taken. `now` is what the link layer has to say. True if its flit is taken too.
    pub fn advance(&mut self, mut now: LinkWord) -> bool {
        let (flit, sizes) = (now.flit.take(), self.sizes);
        let ends = self.left == 0 && matches!(self.phase, Phase::Gap | Phase::Crc);
        self.place = if ends { 0 } else { self.place + 1 };
        if ends {
            self.is_idle |= self.phase == Phase::Crc && !self.has_flits;
            (self.has_flits, self.room) = (false, sizes.most_flits);
        }
        let needs_gap = self.phase == Phase::Crc && sizes.phy.drops_gaps();
        let is_open = self.left == 0 && self.phase == Phase::Flit && self.room > 0;
        let may_cut =
            self.phase == Phase::Status && self.is_idle && self.left + sizes.crc_symbols() > 1;
        let mut is_taken = false;
        let (phase, symbols) = match flit {
            Some(flit) if is_open || (ends && !needs_gap) => {
                is_taken = true;
                (
                    Phase::Flit,
                    self.take(Numbered { seq: now.seq, epoch: now.epoch, flit: Some(flit) }),
                )
            }
            Some(_) if may_cut => (Phase::Gap, 1),
            _ if self.left > 0 => (self.phase, self.left),
            _ if self.phase == Phase::Status || (self.phase == Phase::Flit && self.is_bare) => {
                (Phase::Crc, sizes.crc_symbols())
            }
            _ if needs_gap => (Phase::Gap, 1),
            _ => {
                self.status = Some(now);
                (Phase::Status, sizes.status_symbols)
            }
        };
        (self.phase, self.left) = (phase, symbols - 1);
        is_taken
    }

    /// Gives the symbols that the flit takes.
    fn take(&mut self, new: Numbered) -> usize {
        let is_replay = new.epoch != self.flit.as_ref().is_some_and(|old| old.epoch);
        let old = self.flit.as_ref().and_then(|old| old.flit.as_ref());
        let follows = self.has_flits
            && !is_replay
            && old.zip(new.flit.as_ref()).is_some_and(|both| self.follows(both));
        self.is_bare = std::mem::take(&mut self.is_idle);
        let has_enough = self.sizes.most_flits - self.room + 1 >= self.sizes.enough_flits()
            && new.flit.as_ref().is_some_and(|flit| flit.last);
        self.room = if self.is_bare || is_replay || has_enough { 0 } else { self.room - 1 };
        (self.flit, self.status, self.has_flits) = (Some(new), None, true);
        if follows { self.sizes.body_symbols } else { self.sizes.flit_symbols }
    }

    /// Whether the head of a flit goes without saying after the one before.
    fn follows(&self, (old, new): (&Flit, &Flit)) -> bool {
        let mut header = self.fields.iter().zip(old.header.numbers().zip(new.header.numbers()));
        let [old_keep, new_keep] =
            [old, new].map(|flit| self.payload.lanes(Part::Keep, &flit.contents));
        !old.collective
            && !new.collective
            && (old.vc, old.group) == (new.vc, new.group)
            && header.all(|(&(width, lasts), (old, new))| {
                low_bits(if lasts { old ^ new } else { new }, width) == 0
            })
            && old_keep.eq(new_keep)
    }
}

pub(super) struct Unpacker {
    sizes: PacketParams,
    /// The symbol that came in the last cycle.
    newest: Option<Symbol>,
    /// The symbols of the record so far, and of the packet.
    length: usize,
    place: usize,
    /// What has come of the packet is not as it was sent; FEC has put some of it right; it seems to have flits.
    is_damaged: bool,
    was_wrong: bool,
    has_flits: bool,
    unchecked: Vec<Numbered>,
    checked: VecDeque<Numbered>,
}

impl Unpacker {
    pub fn new(sizes: PacketParams) -> Self {
        let (newest, length, place, is_damaged, was_wrong, has_flits, unchecked, checked) =
            Default::default();
        Self { sizes, newest, length, place, is_damaged, was_wrong, has_flits, unchecked, checked }
    }

    /// Gives what is heard in this cycle, and what the receiver is offered. `is_live` says whether a status lets its flits in.
    pub fn step(
        &mut self,
        arriving: Option<Symbol>,
        is_up: bool,
        is_live: impl Fn(&LinkWord) -> bool,
    ) -> (Arrival, Option<Numbered>) {
        let waiting = self.checked.pop_front();
        let heard = std::mem::replace(&mut self.newest, arriving)
            .map_or(Arrival::Nothing, |it| self.read(it));
        let mut alone = None;
        if !matches!(heard, Arrival::Nothing) {
            let flits = std::mem::take(&mut self.unchecked);
            if let Arrival::Word(word) = &heard
                && is_live(word)
            {
                alone = flits.is_empty().then_some(Numbered {
                    seq: word.seq,
                    epoch: word.epoch,
                    flit: None,
                });
                self.checked.extend(flits);
            }
        }
        (heard, if waiting.is_some() { waiting.filter(|_| is_up) } else { alone })
    }

    fn read(&mut self, symbol: Symbol) -> Arrival {
        self.is_damaged |= symbol.is_damaged || symbol.place != self.place;
        self.was_wrong |= symbol.was_wrong;
        let length = self.length + 1;
        (self.place, self.length) = (self.place + 1, if symbol.kind == MORE { length } else { 0 });
        if symbol.kind != END {
            self.has_flits |= symbol.kind != MORE;
            if let (Completes::Flit(flit), false) = (symbol.completes, self.is_damaged) {
                self.unchecked.push(flit);
            }
            return Arrival::Nothing;
        }
        let [is_damaged, was_wrong, has_flits] =
            [&mut self.is_damaged, &mut self.was_wrong, &mut self.has_flits].map(std::mem::take);
        self.place = 0;
        match symbol.completes {
            _ if !has_flits && length != self.sizes.tail_symbols() => Arrival::Nothing,
            Completes::Packet(status) if !is_damaged => {
                Arrival::Word(LinkWord { was_wrong, ..status.unwrap_or_else(LinkWord::bare) })
            }
            _ => Arrival::Damaged,
        }
    }
}
