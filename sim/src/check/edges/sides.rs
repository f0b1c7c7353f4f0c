//! The two sides of a stage in Verilator, and how they compare with its model.

use crate::engine::bits::get;
use crate::model::{StageModel, WideBeat};
use crate::rtl::Chip;
use flitsmith_formats::{BeatShape, Stage};
use flitsmith_gen::emit::{Placed, StagePin, Tie};
use flitsmith_hdl::BeatField;
use flitsmith_hdl::BeatField::{Data, Error, Keep, Last, Ordered, Peer, User, Valid};

/// One side of a stage.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    stage: &'a Placed,
    /// 0 for the side that takes beats, and 1 for the other.
    index: usize,
    shape: BeatShape,
}

/// A signal of one side.
#[derive(Clone, Copy)]
pub(super) enum Signal {
    Field(BeatField),
    Ready,
}

impl From<BeatField> for Signal {
    fn from(field: BeatField) -> Self {
        Self::Field(field)
    }
}

fn name(tie: &Tie) -> Option<&str> {
    match tie {
        Tie::Port(name, _) | Tie::Wire(name) => Some(name),
        Tie::Constant(_) => None,
    }
}

impl Side<'_> {
    fn tie(&self, signal: Signal) -> Option<&Tie> {
        self.stage.ties.get(&match signal {
            Signal::Field(field) => StagePin::Beat(self.index, field),
            Signal::Ready => StagePin::Ready(self.index),
        })
    }

    /// Whether it is driven from outside the module.
    pub fn is_port(&self) -> bool {
        matches!(self.tie(Valid.into()), Some(Tie::Port(..)))
    }

    pub fn net(&self, signal: impl Into<Signal>) -> Option<&str> {
        name(self.tie(signal.into())?)
    }

    fn pin(&self, chip: &Chip, signal: impl Into<Signal>) -> Option<usize> {
        chip.find(self.net(signal)?)
    }

    pub fn get(&self, chip: &Chip, signal: impl Into<Signal> + Copy) -> u64 {
        match self.tie(signal.into()) {
            Some(&Tie::Constant(level)) => level.into(),
            _ => self.pin(chip, signal).map_or(0, |pin| chip.get(pin)),
        }
    }

    pub fn piece(&self, chip: &Chip) -> Option<WideBeat> {
        let [valid, last, ordered, error, peer] =
            [Valid, Last, Ordered, Error, Peer].map(|field| self.get(chip, field));
        let [data, keep, user] = [Data, Keep, User]
            .map(|field| self.pin(chip, field).map_or(&[][..], |pin| chip.bytes(pin)));
        let user =
            (0..self.shape.lanes()).map(|lane| get(user, lane * self.shape.user, self.shape.user));
        let bytes = (0..self.shape.bytes).map(|at| (data[at], keep[at / 8] >> (at % 8) & 1 == 1));
        (valid == 1).then(|| WideBeat {
            bytes: bytes.collect(),
            last: last == 1,
            ordered: ordered == 1,
            error: error == 1,
            peer,
            user: user.collect(),
        })
    }

    pub fn set(&self, chip: &mut Chip, field: impl Into<Signal>, value: u64) {
        self.pin(chip, field).into_iter().for_each(|pin| chip.set(pin, value));
    }

    pub fn offer(&self, chip: &mut Chip, piece: Option<&WideBeat>) {
        self.set(chip, Valid, piece.is_some().into());
        let Some(piece) = piece else { return };
        fields(piece).into_iter().for_each(|(field, value)| self.set(chip, field, value));
        if let Some(pin) = self.pin(chip, Keep) {
            for (old, eight) in chip.bytes_mut(pin).iter_mut().zip(piece.bytes.chunks(8)) {
                *old = eight.iter().rfold(0, |keep, byte| keep << 1 | u8::from(byte.1));
            }
        }
        if let Some(pin) = self.pin(chip, User) {
            let (bytes, width) = (chip.bytes_mut(pin), self.shape.user);
            bytes.fill(0);
            for at in 0..width * piece.user.len() {
                bytes[at / 8] |= ((piece.user[at / width] >> (at % width) & 1) as u8) << (at % 8);
            }
        }
        if let Some(pin) = self.pin(chip, Data) {
            chip.bytes_mut(pin).iter_mut().zip(&piece.bytes).for_each(|(old, new)| *old = new.0);
        }
    }
}

fn fields(piece: &WideBeat) -> [(BeatField, u64); 4] {
    [
        (Last, piece.last.into()),
        (Ordered, piece.ordered.into()),
        (Error, piece.error.into()),
        (Peer, piece.peer),
    ]
}

pub(super) fn sides(stage: &Placed) -> [Side<'_>; 2] {
    let shapes = [(0, stage.shape), (1, stage.stage.after(stage.shape))];
    shapes.map(|(index, shape)| Side { stage, index, shape })
}

pub(super) fn compare(
    chip: &Chip,
    stage: &Placed,
    model: &StageModel,
    is_taken: bool,
) -> Result<(), (String, u64, u64)> {
    let [from, to] = sides(stage);
    let same = |net: Option<&str>, model: u64, rtl: u64| {
        if model == rtl { Ok(()) } else { Err((net.unwrap_or_default().into(), model, rtl)) }
    };
    same(from.net(Signal::Ready), model.is_ready(is_taken).into(), from.get(chip, Signal::Ready))?;
    same(to.net(Valid), model.shown.is_some().into(), to.get(chip, Valid))?;
    if let (Stage::Store(..), Some(net)) =
        (&stage.stage, stage.ties.get(&StagePin::Oversize).and_then(name))
    {
        same(Some(net), model.oversize.into(), chip.get(chip.pin(net)))?;
    }
    let Some((own, shown)) = model.shown.as_ref().zip(to.piece(chip)) else {
        return Ok(());
    };
    fields(own)
        .into_iter()
        .zip(fields(&shown))
        .try_for_each(|((field, model), (_, rtl))| same(to.net(field), model, rtl))?;
    own.user
        .iter()
        .zip(&shown.user)
        .try_for_each(|(&model, &rtl)| same(to.net(User), model, rtl))?;
    own.bytes.iter().zip(&shown.bytes).try_for_each(|(model, rtl)| {
        same(to.net(Keep), model.1.into(), rtl.1.into())
            .and_then(|()| same(to.net(Data), model.0.into(), rtl.0.into()))
    })
}
