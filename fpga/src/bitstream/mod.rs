//! From a fabric to a bitstream for each of its boards.

mod flash;
mod netlist;

pub use flash::flash;

use crate::cabling::part_index;
use crate::flow::cells::{SHRINK, Usage};
use crate::flow::tools::{IVERILOG, YOSYS};
use crate::flow::{Flow, back_end};
use crate::report::{Figures, INDEX};
use crate::{Answer, Options, Placement};
use flitsmith_base::{Error, ErrorKind, Progress, write_results};
use flitsmith_constraints::Family;
use flitsmith_formats::Stored;
use rayon::prelude::*;
use serde_json::json;
use std::ops::Range;

/// A miss within this share of the clock is tried again with another seed.
const NEAR_MISS: f64 = 0.88;

#[derive(Default)]
struct Built {
    figures: Figures,
    bitstream: Option<String>,
    files: Vec<(String, Vec<u8>)>,
    failure: Option<Error>,
}

/// Why a part has no bitstream, if its best placement `reached` that clock.
fn missed_timing(name: &str, reached: f64, mhz: f64) -> Error {
    let (miss, fix): (String, String) = if reached >= mhz {
        (
            "a path is too short for its hold time".into(),
            "raise ‹seeds›, or see nextpnr.log for the path".into(),
        )
    } else {
        let slower = (0.95 * reached).floor();
        (
            format!("it reaches {reached} MHz, not {mhz:.2}"),
            format!("set `board.clock_mhz = {slower}`, or raise `router.pipeline`"),
        )
    };
    Error::new(ErrorKind::Design, format!("`{name}` misses timing: {miss}"), fix)
}

impl Placement<'_> {
    /// Refuses at once a part whose output registers and buffers alone are too much.
    fn check_size(&self, part: usize) -> Result<(), Error> {
        let (share, hardware) = (self.share(part), self.fabric.hardware());
        let node = |&router| {
            let node = hardware.node(router);
            node.radix() * Stored::flit(&share.params, node).coded
        };
        let bits: usize = share.routers.iter().map(node).sum();
        let Some(excess) = Usage { luts: 2 * bits, ffs: bits, brams: 0 }.excess(&self.boards[part])
        else {
            return Ok(());
        };
        Err(Error::new(
            ErrorKind::Design,
            format!("`{}` does not fit: it takes at least {excess}", share.name()),
            SHRINK,
        ))
    }

    /// Refuses a part whose links' clocks nextpnr has no buffers for.
    fn check_clock_buffers(&self, part: usize) -> Result<(), Error> {
        let board = &self.boards[part];
        if !board.is_gw5() || self.share(part).cables().next().is_none() {
            return Ok(());
        }
        Err(Error::input(
            format!(
                "nextpnr has one clock buffer for {}, and a link to another board needs a second",
                board.name
            ),
            "choose another board for this part, or build what `gen --part` gives with Gowin's tools",
        ))
    }

    /// All of them, or the one that a user's design holds.
    fn wanted_parts(&self, options: &Options) -> Result<Range<usize>, Error> {
        match options.design.as_ref().map(|user| user.part) {
            Some(Some(name)) => part_index(self.fabric, name).map(|part| part..part + 1),
            Some(None) if self.boards.len() > 1 => {
                let names = Vec::from_iter(self.fabric.parts().iter().map(|it| it.name.as_str()));
                let fix = format!("add ‹part› with one of: {}", names.join(", "));
                Err(Error::input("the fabric has several parts, and a design holds one", fix))
            }
            _ => Ok(0..self.boards.len()),
        }
    }

    /// The folder of a part's files, if it needs one.
    fn prefix(&self, part: usize) -> String {
        let name = &self.fabric.parts()[part].name;
        if self.boards.len() > 1 { format!("{name}/") } else { String::new() }
    }

    fn build(
        &self,
        part: usize,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Built, Error> {
        let (board, mhz) = (&self.boards[part], self.clocks[part].mhz);
        // The word clocks of a SERDES have no constraint of their own.
        let other_mhz = if self.unplaced_ports(part).is_empty() { mhz } else { 2.0 * mhz };
        let design = match &options.design {
            Some(user) => self.user_design(part, user)?,
            None => self.design(part)?,
        };
        let (name, mut built, mut flow) =
            (&self.fabric.parts()[part].name, Built::default(), Flow::new(board, &design.files)?);
        let prefix = self.prefix(part);
        let mut steps = || {
            progress.stage(&format!("synthesising {name}"), 0);
            let cells = flow.synthesise(&design.top.name, &design.pll)?;
            (built.figures.usage, built.figures.by_part) = (cells.total, cells.by_part.clone());
            if let Some(excess) = cells.total.excess(board) {
                return Err(Error::new(
                    ErrorKind::Design,
                    format!("`{name}` does not fit: it takes {excess}"),
                    cells.advice(board),
                ));
            } else if options.check_netlist
                && board.fpga.family == Family::Ecp5
                && cells.total.brams > 0
            {
                return Err(Error::input(
                    "Yosys has no model of the ECP5's block RAM",
                    "set `router.memory = \"lut\"`",
                ));
            } else if options.check_netlist {
                netlist::check(
                    &mut flow,
                    &design,
                    board,
                    1_500 + 2 * self.fabric.longest_silence().next_power_of_two(),
                )?;
            }
            for seed in (1..=options.seeds.unwrap_or(3)).filter(|_| !options.synth_only) {
                progress.stage(&format!("placing and routing {name}"), 0);
                let routed = flow.route(Some(&design.constraints), [mhz, other_mhz], seed)?;
                if built.figures.fmax_mhz < Some(routed.fmax_mhz) {
                    built.figures.usage.luts = routed.luts.unwrap_or(cells.total.luts);
                    (built.figures.fmax_mhz, built.figures.critical_path) =
                        (Some(routed.fmax_mhz), Some(routed.path));
                }
                if routed.fmax_mhz >= mhz && routed.meets_hold {
                    built.bitstream = Some(format!("{prefix}{}", flow.pack(name)?));
                    return Ok(());
                } else if routed.fmax_mhz < NEAR_MISS * mhz && options.seeds.is_none() {
                    break;
                }
            }
            built.figures.fmax_mhz.map_or(Ok(()), |reached| Err(missed_timing(name, reached, mhz)))
        };
        built.failure = match steps() {
            Err(error) if error.kind() != ErrorKind::Design => return Err(error),
            outcome => outcome.err(),
        };
        Ok(Built { files: flow.files(&prefix)?, ..built })
    }
}

/// Builds each part, and fills the folder. If one fails, the folder gets no bitstream.
pub fn build(
    placement: &Placement,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Answer, Error> {
    let (parts, cabling) = (placement.wanted_parts(options)?, placement.cabling()?);
    parts.clone().try_for_each(|part| placement.check_size(part))?;
    if !options.synth_only {
        parts.clone().try_for_each(|part| placement.check_clock_buffers(part))?;
    }
    let prefixes: Vec<_> = parts.clone().map(|part| placement.prefix(part)).collect();
    options.check_folder(&prefixes, !options.synth_only)?;
    if options.check_netlist && placement.boards.len() > 1 {
        return Err(Error::input(
            "one board's netlist cannot pass its self-test without the others",
            "leave out ‹check_netlist›",
        ));
    }
    for board in &placement.boards {
        if options.check_netlist && board.fpga.family == Family::Gowin {
            return Err(Error::input(
                "a Gowin netlist cannot be simulated",
                "leave out ‹check_netlist›",
            ));
        }
        let tools = back_end(board).into_iter().filter(|_| !options.synth_only);
        for tool in
            [YOSYS].into_iter().chain(tools).chain(options.check_netlist.then_some(IVERILOG))
        {
            tool.find()?;
        }
    }
    let built = parts.clone().into_par_iter().map(|part| placement.build(part, options, progress));
    let built: Vec<_> = built.collect::<Result<_, _>>()?;
    let failure = built.iter().find_map(|part| part.failure.clone());
    let (mut text, mut rows, mut files) = (
        String::new(),
        Vec::new(),
        Vec::from_iter(cabling.map(|(name, text)| (name, text.into()))),
    );
    for (index, mut part) in parts.zip(built) {
        if let Some(name) = part.bitstream.take_if(|_| failure.is_some()) {
            part.files.retain(|(path, _)| *path != name);
        }
        let (name, board, mhz) = (
            &placement.fabric.parts()[index].name,
            &placement.boards[index],
            placement.clocks[index].mhz,
        );
        let path =
            part.bitstream.as_ref().map(|file| options.folder.join(file).display().to_string());
        text += &format!("{name} on {} at {mhz:.2} MHz\n{}", board.name, part.figures);
        text += &path.as_ref().map_or("\n".into(), |path| format!("bitstream     {path}\n\n"));
        let mut row = json!({
            "name": name,
            "board": board.name.to_string(),
            "loader": board.loader.as_ref().map(ToString::to_string),
            "endpoints": placement.share(index).endpoints().len(),
            "clock_mhz": mhz,
            "bitstream": path,
            "file": part.bitstream,
        });
        json!(part.figures)
            .as_object()
            .into_iter()
            .flatten()
            .for_each(|(key, value)| row[key] = value.clone());
        rows.push(row);
        files.extend(part.files);
    }
    let json = json!({ "parts": rows, "spec": placement.fabric.spec().resolved() });
    write_results(options.folder, INDEX, json.clone(), files, options.force)?;
    Ok(Answer { text, json, failure })
}
