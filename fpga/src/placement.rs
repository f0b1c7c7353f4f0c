//! Which board each part is on, and the clock that they all share.

use flitsmith_base::{Error, Source, one_of};
use flitsmith_constraints::{BUILT_IN, Board, ClockSource, Family};
use flitsmith_formats::{Memory, MemoryChoice};
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::Share;
use std::path::Path;

/// A fabric, with a board for each of its parts.
pub struct Placement<'a> {
    pub(crate) fabric: &'a Fabric,
    /// By part, as are the clocks.
    pub(crate) boards: Vec<Board>,
    pub(crate) clocks: Vec<ClockSource>,
}

/// A built-in board by its name, or a board file by its path from `base`.
pub(crate) fn find_board(name: &str, base: &Path) -> Result<Board, Error> {
    let wanted = name.trim().to_lowercase().replace('_', "-");
    let source = match BUILT_IN.iter().find(|(name, _)| *name == wanted) {
        Some((name, text)) => Source::file(*name, text),
        None if base.join(name).is_file() => Source::read(&base.join(name))?,
        None => {
            let names = one_of(&wanted, BUILT_IN.map(|(name, _)| name));
            let fix = format!("give {names}; or the path of a board file");
            return Err(Error::input(format!("there is no board {name:?}"), fix));
        }
    };
    Board::parse(&source.text).map_err(|error| {
        Error::input(error.problem, "see the board files in the manual's page on boards")
            .at(&source, error.span)
    })
}

/// `flag` is for each part that names no board of its own.
pub(crate) fn board_of(fabric: &Fabric, part: usize, flag: Option<&str>) -> Result<Board, Error> {
    let (spec, part) = (fabric.spec(), &fabric.parts()[part]);
    let flagged = flag.map(|name| find_board(name, Path::new(""))).transpose()?;
    match (part.board.as_ref().filter(|(_, key)| flagged.is_none() || key != "board.name"), flagged)
    {
        (Some((name, key)), _) => {
            find_board(name, spec.base()).map_err(|error| spec.locate(error, &[key]))
        }
        (None, Some(board)) => Ok(board),
        (None, None) => {
            let names = BUILT_IN.map(|(name, _)| name).join(", ");
            Err(Error::input(
                format!("no board is named for `{}`", part.name),
                format!("add ‹board› with one of: {names}"),
            ))
        }
    }
}

/// Fails if the spec names a board that does not exist.
pub fn check_boards(fabric: &Fabric) -> Result<(), Error> {
    let mut named = fabric.parts().iter().enumerate().filter(|(_, part)| part.board.is_some());
    named.try_for_each(|(part, _)| board_of(fabric, part, None).map(drop))
}

/// Refuses what a board's family has no cells for.
pub(crate) fn check_family(fabric: &Fabric, board: &Board) -> Result<(), Error> {
    if board.fpga.family == Family::Ice40
        && !fabric.hardware().fabric.router.pipeline.has_switch_stage
    {
        let error =
            Error::input("a hop of 2 cycles needs LUT RAM, which iCE40 lacks", "give 3 or more");
        return Err(fabric.spec().locate(error, &["router.pipeline"]));
    }
    Ok(())
}

/// iCE40 has no LUT RAM. The form of a RAM does not change the fabric's timing.
pub(crate) fn suit<'a>(mut share: Share<'a>, board: &Board) -> Share<'a> {
    if board.fpga.family == Family::Ice40 {
        share.params.router.memory = MemoryChoice::Always(Memory::Block);
    }
    share
}

impl<'a> Placement<'a> {
    /// `board` is for the parts whose board the spec does not name.
    pub fn new(fabric: &'a Fabric, board: Option<&str>) -> Result<Self, Error> {
        let boards = (0..fabric.parts().len()).map(|part| board_of(fabric, part, board));
        let boards: Vec<_> = boards.collect::<Result<_, _>>()?;
        boards.iter().try_for_each(|board| check_family(fabric, board))?;
        let slowest = boards.iter().map(|board| board.clock.fabric_mhz).fold(f64::MAX, f64::min);
        let mhz = fabric.spec().clock_mhz().unwrap_or(slowest);
        let clock = |board: &Board| {
            board.clock_source(mhz).ok_or_else(|| {
                let (own, range) = (board.clock.mhz, board.pll_range());
                let problem = format!("the PLL of {} cannot make {mhz} MHz from {own}", board.name);
                let fix = format!(
                    "set `board.clock_mhz` to {own}, or to another rate from {} to {}",
                    range.start(),
                    range.end()
                );
                fabric.spec().locate(Error::input(problem, fix), &["board.clock_mhz"])
            })
        };
        Ok(Self { fabric, clocks: boards.iter().map(clock).collect::<Result<_, _>>()?, boards })
    }

    pub(crate) fn share(&self, part: usize) -> Share<'a> {
        suit(Share::part(self.fabric, part), &self.boards[part])
    }
}
