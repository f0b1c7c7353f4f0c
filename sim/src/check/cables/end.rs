//! What stands in a router's place at one end of a link between boards: a source of flits, and a sink.

use crate::engine::bits::get;
use crate::engine::layout::{Bits, FlitLayout};
use crate::rtl::Chip;
use flitsmith_formats::{FabricParams, Flit, Header, LinkParams, Value};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use smallvec::SmallVec;
use std::collections::VecDeque;

/// The cycles from a flit's arrival at a router until its credit leaves.
const CREDIT_CYCLES: u64 = 3;
const FRAME_FLITS: [usize; 8] = [1, 1, 2, 4, 9, 40, 100, 300];

/// A packed flit.
pub(super) type Bytes = SmallVec<[u8; 32]>;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Traffic {
    None,
    /// One frame of one flit.
    One,
    /// One flow of frames without end, whose sink keeps up.
    Long,
    /// Frames of all lengths on all the VCs, with pauses at the sink.
    Mixed,
}

#[derive(Clone, Default)]
struct Vc {
    credits: usize,
    /// Sending: the frame's next flit, the flits that it has yet to send, and whether the link is to discard those.
    next: Bytes,
    left: usize,
    is_cut: bool,
    /// Receiving: a frame has begun.
    is_open: bool,
}

/// A flit that is to arrive, unless the link goes down first.
pub(super) struct Sent {
    pub bytes: Bytes,
    /// How often the link had gone down before it.
    pub deaths: u64,
    pub cycle: u64,
}

/// What an end shows in a cycle.
pub(super) struct Seen {
    /// The link has just come up here.
    pub has_risen: bool,
    pub flit: Option<Bytes>,
}

pub(super) struct End {
    layout: FlitLayout,
    bits: usize,
    error: Bits,
    /// The fields that only a frame's first flit has.
    first_only: Vec<Bits>,
    own_slots: usize,
    /// `flit_in`, `credit_out`, `blocked`, `flit_out`, `credit_in` and `up`.
    pins: [usize; 6],
    pub traffic: Traffic,
    vcs: Vec<Vc>,
    vc: usize,
    /// Each credit that it owes, with the first cycle for that.
    owed: VecDeque<(u64, u64)>,
    pub is_up: bool,
    pub deaths: u64,
    pub sent: VecDeque<Sent>,
    pub cycle: u64,
}

fn set(bytes: &mut [u8], bits: &Bits, mut value: impl FnMut() -> u64) {
    for low in bits.clone().step_by(56) {
        let (mask, span) =
            ((1u64 << (bits.end - low).min(56)) - 1, low / 8..(low / 8 + 8).min(bytes.len()));
        let mut old = [0; 8];
        old[..span.len()].copy_from_slice(&bytes[span.clone()]);
        let new = u64::from_le_bytes(old) & !(mask << (low % 8)) | (value() & mask) << (low % 8);
        bytes[span.clone()].copy_from_slice(&new.to_le_bytes()[..span.len()]);
    }
}

impl End {
    pub fn new(params: &FabricParams, link: LinkParams, chip: &Chip) -> Self {
        let (flit, layout, header) =
            (Flit::on_link(params), FlitLayout::new(params), Header::shape(params));
        let later = header.unpack(!header.word()).of_later_flit().word();
        let fields =
            layout.header.iter().zip(header.fields()).filter(|(_, own)| !later.get_bit(own.low));
        let slots = params.slots(link.buffer_flits, true);
        let mut end = Self {
            first_only: fields.map(|(field, _)| field.low..field.low + field.width).collect(),
            layout,
            bits: flit.bits(),
            error: flit.place(|it| &mut it.header.error),
            own_slots: slots.own + slots.shared / slots.vcs,
            pins: ["flit_in", "credit_out", "blocked", "flit_out", "credit_in", "up"]
                .map(|name| chip.pin(name)),
            traffic: Traffic::None,
            vcs: vec![Vc::default(); slots.vcs],
            vc: 0,
            owed: VecDeque::new(),
            is_up: false,
            deaths: 0,
            sent: VecDeque::new(),
            cycle: 0,
        };
        end.forget();
        end
    }

    /// What a reset does to a router.
    fn forget(&mut self) {
        self.vcs.fill(Vc { credits: self.own_slots, ..Vc::default() });
        self.owed.clear();
        self.deaths += u64::from(std::mem::take(&mut self.is_up));
    }

    /// It has all its credits, and no more to send.
    pub fn is_settled(&self) -> bool {
        self.sent.is_empty()
            && self.vcs.iter().all(|vc| vc.credits == self.own_slots && vc.left == 0)
    }

    /// Reads the outputs and sets the inputs, before a rising edge. An error says what is wrong with those outputs.
    pub fn step(
        &mut self,
        chip: &mut Chip,
        is_reset: bool,
        random: &mut ChaCha8Rng,
    ) -> Result<Seen, &'static str> {
        let [flit_in, credit_out, blocked, flit_out, credit_in, up] = self.pins;
        self.cycle += 1;
        chip.bytes_mut(flit_in).fill(0);
        chip.set(credit_in, 0);
        if is_reset {
            self.forget();
            return Ok(Seen { has_risen: false, flit: None });
        }
        let was_up = std::mem::replace(&mut self.is_up, chip.get(up) == 1);
        self.deaths += u64::from(was_up && !self.is_up);
        if let (credit, 1) = (chip.get(credit_out) as usize, chip.get(credit_out) & 1) {
            let vc = self.vcs.get_mut(credit >> 1).filter(|vc| vc.credits < self.own_slots);
            vc.ok_or("a credit came that was not due")?.credits += 1;
        }

        let pauses = self.traffic == Traffic::Mixed && self.cycle % 4_096 < 256;
        if let Some(&(_, vc)) = self.owed.front().filter(|(due, _)| *due <= self.cycle && !pauses) {
            self.owed.pop_front();
            chip.set(credit_in, vc << 1 | 1);
        }
        let mut flit = (chip.bytes(flit_out)[0] & 1 == 1)
            .then(|| Bytes::from(&chip.bytes(flit_out)[..self.bits.div_ceil(8)]));
        if let Some(bytes) = &flit {
            let [vc, last, error] = [&self.layout.vc, &self.layout.last, &self.error]
                .map(|it| get(bytes, it.start, it.len()));
            self.owed.push_back((self.cycle + CREDIT_CYCLES, vc));
            let was_open = self
                .vcs
                .get_mut(vc as usize)
                .map(|it| std::mem::replace(&mut it.is_open, last == 0));
            if !was_up && !self.is_up {
                let closes = was_open == Some(true) && last & error == 1;
                flit = closes.then_some(None).ok_or("a flit came over a link that is down")?;
            }
        }

        if let Some(bytes) = self.next_flit(chip.get(blocked) == 0, random) {
            chip.bytes_mut(flit_in)[..bytes.len()].copy_from_slice(&bytes);
            if self.is_up && !self.vcs[self.vc].is_cut {
                self.sent.push_back(Sent { bytes, deaths: self.deaths, cycle: self.cycle });
            }
        }
        self.vcs.iter_mut().for_each(|vc| vc.is_cut = vc.left > 0 && (vc.is_cut || !self.is_up));
        Ok(Seen { has_risen: self.is_up && !was_up, flit })
    }

    fn next_flit(&mut self, may_send: bool, random: &mut ChaCha8Rng) -> Option<Bytes> {
        let (layout, is_mixed) = (&self.layout, self.traffic == Traffic::Mixed);
        let is_stuck = self.vcs[self.vc].credits == 0 || self.vcs[self.vc].left == 0;
        if (is_stuck && self.traffic != Traffic::Long) || (is_mixed && random.random_ratio(1, 64)) {
            self.vc = random.random_range(0..self.vcs.len());
        }
        let vc = &mut self.vcs[self.vc];
        if !may_send || vc.credits == 0 || (vc.left == 0 && self.traffic == Traffic::None) {
            return None;
        } else if vc.left == 0 {
            vc.next = std::iter::repeat_n(0, self.bits.div_ceil(8)).collect();
            layout
                .header
                .iter()
                .for_each(|it| set(&mut vc.next, &(it.low..it.low + it.width), || random.random()));
            set(&mut vc.next, &self.error, || 0);
            set(&mut vc.next, &layout.vc, || self.vc as u64);
            vc.next[0] |= 1;
            vc.left = match self.traffic {
                Traffic::Mixed => FRAME_FLITS[random.random_range(0..FRAME_FLITS.len())],
                Traffic::Long => 1_024,
                Traffic::None | Traffic::One => 1,
            };
            self.traffic = if self.traffic == Traffic::One { Traffic::None } else { self.traffic };
        }
        (vc.left, vc.credits) = (vc.left - 1, vc.credits - 1);
        let ([data, keep, user], mut bytes) = (&layout.beat, vc.next.clone());
        [data, user, &layout.check]
            .into_iter()
            .for_each(|bits| set(&mut bytes, bits, || random.random()));
        let is_sparse = is_mixed && random.random_ratio(1, 32);
        set(&mut bytes, keep, || if is_sparse { random.random() } else { u64::MAX });
        set(&mut bytes, &layout.last, || (vc.left == 0).into());
        self.first_only.iter().for_each(|bits| set(&mut vc.next, bits, || 0));
        Some(bytes)
    }
}
