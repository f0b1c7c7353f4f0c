//! Which kind of link a fabric's boards get, and which of their wires each link takes.

use crate::Placement;
use crate::placement::{clocks_of, find_board, named_board};
use flitsmith_base::{Error, Silent};
use flitsmith_constraints::{Board, Family, Wire, Wires};
use flitsmith_formats::PhyKind;
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::Share;
use flitsmith_spec::Spec;
use std::path::Path;

const KIND: &str = "link.board.kind";
const LANES: &str = "link.board.lanes";

/// Gives the links between boards the fastest kind that needs no more of the user, unless the spec names one. While a part's
/// board is unknown, they are what any board can have. `board` is for the parts whose board the spec does not name.
pub fn choose_links(spec: &mut Spec, board: Option<&str>) -> Result<(), Error> {
    let parts = 0..spec.boards().parts.len();
    if parts.len() < 2 {
        return Ok(());
    }
    board.map(|name| find_board(name, Path::new(""))).transpose()?;
    let boards = parts.map(|part| named_board(spec, part, board).ok().flatten());
    match boards.collect::<Option<Vec<_>>>() {
        None => spec.choose_single_wires(),
        Some(boards) if spec.boards().is_kind_open => spec.choose_phy(fastest(spec, &boards)),
        Some(_) => {}
    }
    Ok(())
}

fn fastest(spec: &Spec, boards: &[Board]) -> PhyKind {
    let has_lanes = |fabric: Fabric| {
        boards
            .iter()
            .enumerate()
            .all(|(part, it)| Share::part(&fabric, part).cables().count() <= it.serdes.len())
    };
    let has_serdes = boards.iter().all(|board| !board.serdes.is_empty())
        && (!spec.has_key(LANES) || spec.boards().phy.lanes == 1)
        && clocks_of(spec, boards, PhyKind::Serdes).is_ok()
        && Fabric::new(spec.clone(), &Silent).is_ok_and(has_lanes);
    match boards.iter().all(|board| board.fpga.family == Family::Ecp5) {
        _ if has_serdes => PhyKind::Serdes,
        true => PhyKind::Ddr,
        false => PhyKind::Sdr,
    }
}

/// The wires of the first `links` links of a board, from pins that are all alike; `None` if it has too few.
fn in_turn(pins: &[Wire], links: usize, wires: usize) -> Option<Vec<Wires>> {
    let split =
        |both: &[Wire]| Wires { outputs: both[..wires].into(), inputs: both[wires..].into() };
    Some(pins.get(..2 * wires * links)?.chunks(2 * wires).map(split).collect())
}

/// The same from outputs and inputs.
fn from_both(all: &Wires, links: usize, wires: usize) -> Option<Vec<Wires>> {
    let [outputs, inputs] =
        [&all.outputs, &all.inputs].map(|it| Some(it.get(..wires * links)?.chunks(wires)));
    Some(
        outputs?
            .zip(inputs?)
            .map(|(outputs, inputs)| Wires { outputs: outputs.into(), inputs: inputs.into() })
            .collect(),
    )
}

impl Placement<'_> {
    fn links_of(&self, part: usize) -> usize {
        Share::part(self.fabric, part).cables().count()
    }

    /// By part and link: its wires. They are pairs if every board has enough of those.
    pub(crate) fn link_wires(&self) -> Result<Vec<Vec<Wires>>, Error> {
        let (keys, parts) = (self.fabric.spec().boards(), 0..self.boards.len());
        let (kind, wires) = (keys.phy.kind, keys.phy.wires());
        let pairs = |part: usize| from_both(&self.boards[part].pairs, self.links_of(part), wires);
        if keys.takes_pairs
            && matches!(kind, PhyKind::Sdr | PhyKind::Ddr)
            && let Some(all) = parts.clone().map(pairs).collect()
        {
            return Ok(all);
        }
        let mut all: Vec<_> = parts.map(|part| self.own_wires(part)).collect::<Result<_, _>>()?;
        if kind == PhyKind::Geared
            && !(keys.takes_pairs && all.iter().flatten().all(Wires::are_pairs))
        {
            let each =
                all.iter_mut().flatten().flat_map(|it| it.outputs.iter_mut().chain(&mut it.inputs));
            each.for_each(|wire| *wire = Wire::Pin(wire.pins()[0].clone()));
        }
        Ok(all)
    }

    /// Those of one part, apart from its `pairs`.
    fn own_wires(&self, part: usize) -> Result<Vec<Wires>, Error> {
        let (board, links, phy) =
            (&self.boards[part], self.links_of(part), self.fabric.spec().boards().phy);
        let (name, wires) = (&self.fabric.parts()[part].name, phy.wires());
        let refuse = |problem: String, fix: String, key| {
            self.fabric.spec().locate(Error::input(problem, fix), &[key])
        };
        let too_few = |count: usize, what: &str| {
            let problem = format!(
                "{} has {what} for {count} of the links of `{name}`, which has {links}",
                board.name
            );
            refuse(problem, format!("set `{KIND} = \"ddr\"`"), KIND)
        };
        let fewer_lanes = |most_wires: usize| match most_wires {
            0 | 1 if phy.kind == PhyKind::Geared => format!("set `{KIND} = \"ddr\"`"),
            0 | 1 => "choose parts with fewer links between them".into(),
            wires => format!("set `{LANES} = {}`", wires - 1),
        };
        match phy.kind {
            PhyKind::Serdes => {
                let lanes = board
                    .serdes
                    .get(..links)
                    .ok_or_else(|| too_few(board.serdes.len(), "SERDES lanes"))?;
                let pair = |pins: &[_; 2]| vec![Wire::Pair(pins.clone())];
                Ok(lanes
                    .iter()
                    .map(|it| Wires { outputs: pair(&it.tx), inputs: pair(&it.rx) })
                    .collect())
            }
            PhyKind::Geared => {
                let ports = board
                    .gearing
                    .get(..links)
                    .ok_or_else(|| too_few(board.gearing.len(), "gearing cells"))?;
                let cut = |port: &Wires| {
                    let most = port.outputs.len().min(port.inputs.len());
                    let problem = format!(
                        "{} has gearing cells for {most} wires each way, and not {wires}",
                        board.name
                    );
                    from_both(port, 1, wires)
                        .into_iter()
                        .flatten()
                        .next()
                        .ok_or_else(|| refuse(problem, fewer_lanes(most), LANES))
                };
                ports.iter().map(cut).collect()
            }
            PhyKind::Sdr | PhyKind::Ddr => {
                let pins = Vec::from_iter(board.link_pins.iter().cloned().map(Wire::Pin));
                in_turn(&pins, links, wires).ok_or_else(|| {
                    let (needed, count) = (2 * wires * links, pins.len());
                    let problem = format!(
                        "`{name}` needs {needed} pins for its links, and {} has {count}",
                        board.name
                    );
                    refuse(problem, fewer_lanes(count / links / 2), LANES)
                })
            }
        }
    }
}

/// Why the links cannot be built on the boards that the spec names, if it names them all.
pub fn link_fault(fabric: &Fabric) -> Option<Error> {
    let parts = fabric.parts().len();
    let is_named = |part| named_board(fabric.spec(), part, None).is_ok_and(|it| it.is_some());
    let placement =
        (parts > 1 && (0..parts).all(is_named)).then(|| Placement::new(fabric, None))?;
    placement.and_then(|it| it.link_wires()).err()
}
