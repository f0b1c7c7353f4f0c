//! The two sides of a stage in Verilator, and how they compare with its model.

use crate::model::{Piece, StageModel};
use crate::rtl::bits::get;
use crate::rtl::chip::Chip;
use flitsmith_gen::internal::Placed;
use flitsmith_hdl::{BeatShape, Stage};

/// One side of a stage.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    stage: &'a Placed,
    name: &'static str,
    shape: BeatShape,
}

impl Side<'_> {
    pub fn net(&self, field: &str) -> Option<&str> {
        self.stage.nets.get(&format!("{}_{field}", self.name)).map(String::as_str)
    }

    fn pin(&self, chip: &Chip, field: &str) -> Option<usize> {
        chip.find(self.net(field)?)
    }

    /// A net that is no pin is a constant bit.
    pub fn get(&self, chip: &Chip, field: &str) -> u64 {
        self.net(field)
            .map_or(0, |net| chip.find(net).map_or(net.ends_with('1').into(), |pin| chip.get(pin)))
    }

    pub fn piece(&self, chip: &Chip) -> Option<Piece> {
        let [valid, last, ordered, error, peer] =
            ["valid", "last", "ordered", "error", "peer"].map(|field| self.get(chip, field));
        let [data, keep, user] = ["data", "keep", "user"]
            .map(|field| self.pin(chip, field).map_or(&[][..], |pin| chip.bytes(pin)));
        let user =
            (0..self.shape.lanes()).map(|lane| get(user, lane * self.shape.user, self.shape.user));
        let bytes = (0..self.shape.bytes).map(|at| (data[at], keep[at / 8] >> (at % 8) & 1 == 1));
        (valid == 1).then(|| Piece {
            bytes: bytes.collect(),
            last: last == 1,
            ordered: ordered == 1,
            error: error == 1,
            peer,
            user: user.collect(),
        })
    }

    pub fn set(&self, chip: &mut Chip, field: &str, value: u64) {
        self.pin(chip, field).into_iter().for_each(|pin| chip.set(pin, value));
    }

    pub fn offer(&self, chip: &mut Chip, piece: Option<&Piece>) {
        self.set(chip, "valid", piece.is_some().into());
        let Some(piece) = piece else { return };
        fields(piece).into_iter().for_each(|(field, value)| self.set(chip, field, value));
        self.set(
            chip,
            "keep",
            piece.bytes.iter().rev().fold(0, |keep, byte| keep << 1 | u64::from(byte.1)),
        );
        if let Some(pin) = self.pin(chip, "user") {
            let (bytes, width) = (chip.bytes_mut(pin), self.shape.user);
            bytes.fill(0);
            for at in 0..width * piece.user.len() {
                bytes[at / 8] |= ((piece.user[at / width] >> (at % width) & 1) as u8) << (at % 8);
            }
        }
        if let Some(pin) = self.pin(chip, "data") {
            chip.bytes_mut(pin).iter_mut().zip(&piece.bytes).for_each(|(old, new)| *old = new.0);
        }
    }
}

fn fields(piece: &Piece) -> [(&'static str, u64); 4] {
    [
        ("last", piece.last.into()),
        ("ordered", piece.ordered.into()),
        ("error", piece.error.into()),
        ("peer", piece.peer),
    ]
}

pub(super) fn sides(stage: &Placed) -> [Side<'_>; 2] {
    let shapes = [("from", stage.shape), ("to", stage.stage.after(stage.shape))];
    shapes.map(|(name, shape)| Side { stage, name, shape })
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
    same(from.net("ready"), model.is_ready(is_taken).into(), from.get(chip, "ready"))?;
    same(to.net("valid"), model.shown.is_some().into(), to.get(chip, "valid"))?;
    if let (Stage::Store(..), Some(net)) = (stage.stage, stage.nets.get("oversize")) {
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
        .try_for_each(|(&model, &rtl)| same(to.net("user"), model, rtl))?;
    own.bytes.iter().zip(&shown.bytes).try_for_each(|(model, rtl)| {
        same(to.net("keep"), model.1.into(), rtl.1.into())
            .and_then(|()| same(to.net("data"), model.0.into(), rtl.0.into()))
    })
}
