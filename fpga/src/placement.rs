//! Which board each part is on, and the clock that they all share.

use flitsmith_base::{Error, Source, one_of};
use flitsmith_constraints::{BUILT_IN, Board, ClockSource, Family};
use flitsmith_formats::{Memory, MemoryChoice, PhyKind};
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::Share;
use flitsmith_spec::Spec;
use std::path::Path;

/// The fabric's clocks at which a SERDES has 1.6 to 3.2 Gbit/s.
const SERDES_MHZ: std::ops::RangeInclusive<f64> = 40.0..=80.0;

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

/// The board of the `part`-th `[[part]]`, or of a spec that has none. `flag` is for each that names no board of its own.
pub(crate) fn named_board(
    spec: &Spec,
    part: usize,
    flag: Option<&str>,
) -> Result<Option<Board>, Error> {
    let flagged = flag.map(|name| find_board(name, Path::new(""))).transpose()?;
    let own = spec
        .boards()
        .parts
        .get(part)
        .and_then(|it| Some((it.board.as_ref()?, format!("part[{part}].board"))));
    let common = spec
        .boards()
        .name
        .as_ref()
        .filter(|_| flagged.is_none())
        .map(|name| (name, "board.name".into()));
    let Some((name, key)) = own.or(common) else { return Ok(flagged) };
    find_board(name, spec.base()).map(Some).map_err(|error| spec.locate(error, &[&key]))
}

/// The same for a part that must have one.
pub(crate) fn board_of(fabric: &Fabric, part: usize, flag: Option<&str>) -> Result<Board, Error> {
    match (named_board(fabric.spec(), part, flag)?, &fabric.parts()[part]) {
        (Some(board), _) => Ok(board),
        (None, part) => {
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
    check_kind(fabric, board)
}

/// Refuses a kind of link that a board's family has no cells for.
fn check_kind(fabric: &Fabric, board: &Board) -> Result<(), Error> {
    let kind = fabric.spec().boards().phy.kind;
    if fabric.parts().len() < 2 || kind == PhyKind::Sdr || board.fpga.family == Family::Ecp5 {
        return Ok(());
    }
    let problem = format!(
        "a `{}` link needs the I/O cells of an ECP5, which {} lacks",
        kind.name(),
        board.name
    );
    Err(fabric
        .spec()
        .locate(Error::input(problem, "set `link.board.kind = \"sdr\"`"), &["link.board.kind"]))
}

/// iCE40 has no LUT RAM. The form of a RAM does not change the fabric's timing.
pub(crate) fn suit<'a>(mut share: Share<'a>, board: &Board) -> Share<'a> {
    if board.fpga.family == Family::Ice40 {
        share.params.router.memory = MemoryChoice::Always(Memory::Block);
    }
    share.serdes_channels = board.serdes.iter().map(|lane| lane.channel).collect();
    share
}

/// By board: where its clock comes from, if links of this `kind` join them.
pub(crate) fn clocks_of(
    spec: &Spec,
    boards: &[Board],
    kind: PhyKind,
) -> Result<Vec<ClockSource>, Error> {
    let slowest = boards.iter().map(|board| board.clock.fabric_mhz).fold(f64::MAX, f64::min);
    let mhz = spec.clock_mhz().unwrap_or(slowest);
    let has_link_clock = boards.len() > 1 && kind.has_link_clock();
    let refuse = |problem, fix| spec.locate(Error::input(problem, fix), &["board.clock_mhz"]);
    let clock = |board: &Board| {
        board.clock_source(mhz, has_link_clock).ok_or_else(|| {
            let (own, name) = (board.clock.mhz, &board.name);
            if has_link_clock {
                let problem =
                    format!("{name} cannot make twice {mhz} MHz from {own}, for its links");
                return refuse(problem, format!("set `board.clock_mhz = {slowest}`"));
            }
            let others = board
                .pll_range()
                .map(|it| format!(", or to another rate from {} to {}", it.start(), it.end()));
            let fix = format!("set `board.clock_mhz` to {own}{}", others.unwrap_or_default());
            refuse(format!("{name} cannot make {mhz} MHz from {own}"), fix)
        })
    };
    let clocks: Vec<_> = boards.iter().map(clock).collect::<Result<_, _>>()?;
    let is_apart = |a: &&ClockSource| clocks.iter().any(|b| a.mhz / b.mhz > kind.most_ratio());
    if let Some(fast) = clocks.iter().find(is_apart) {
        let problem = format!(
            "one board makes {:.3} MHz and another less, and a SERDES needs the same rate",
            fast.mhz
        );
        return Err(refuse(problem, "set `board.clock_mhz = 50`".into()));
    } else if boards.len() > 1 && kind == PhyKind::Serdes && !SERDES_MHZ.contains(&mhz) {
        let (least, most) = SERDES_MHZ.into_inner();
        let fix = format!("give {least} to {most}, or set `link.board.kind = \"ddr\"`");
        return Err(refuse(format!("a SERDES cannot run at 40 times {mhz} MHz"), fix));
    }
    Ok(clocks)
}

impl<'a> Placement<'a> {
    /// `board` is for the parts whose board the spec does not name.
    pub fn new(fabric: &'a Fabric, board: Option<&str>) -> Result<Self, Error> {
        let boards = (0..fabric.parts().len()).map(|part| board_of(fabric, part, board));
        let boards: Vec<_> = boards.collect::<Result<_, _>>()?;
        boards.iter().try_for_each(|board| check_family(fabric, board))?;
        let clocks = clocks_of(fabric.spec(), &boards, fabric.spec().boards().phy.kind)?;
        Ok(Self { fabric, clocks, boards })
    }

    pub(crate) fn share(&self, part: usize) -> Share<'a> {
        suit(Share::part(self.fabric, part), &self.boards[part])
    }
}
