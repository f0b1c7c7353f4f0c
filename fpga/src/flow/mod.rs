//! Runs Yosys, nextpnr and a packer in a scratch folder, and keeps a script of what was run.

pub(crate) mod cells;
pub(crate) mod timing;
pub(crate) mod tools;

use askama::Template;
use cells::Cells;
use flitsmith_base::{Error, ErrorKind, Scratch};
use flitsmith_constraints::{Board, Family};
use flitsmith_hdl::ECP5_CELLS;
use serde_json::Value;
use std::process::{Command, Stdio};
use timing::Routed;
use tools::*;

/// How much of the end of a failed tool's output is shown.
const SHOWN_LINES: usize = 12;
/// What nextpnr says when a design is too large or too tangled.
const NO_ROOM: [&str; 5] = [
    "Failed to find a route",
    "Unable to place cell",
    "Unable to find legal placement",
    "Failed to expand region",
    "Failed to route",
];

/// What it says of a cell that only Yosys knows, whatever the design's size.
const FOREIGN_CELL: &str = "cell type '$";

#[derive(Template)]
#[template(path = "build.sh")]
struct Script<'a> {
    steps: &'a [String],
}

/// Paths and texts.
pub(crate) type Files = Vec<(String, String)>;

pub(crate) struct Flow<'a> {
    board: &'a Board,
    folder: Scratch,
    /// The files to keep, which start with those that it was given.
    kept: Vec<String>,
    steps: Vec<String>,
}

/// The placer and the packer of a board's family.
pub(crate) fn back_end(board: &Board) -> [Tool; 2] {
    match board.fpga.family {
        Family::Ecp5 => [NEXTPNR_ECP5, ECPPACK],
        Family::Ice40 => [NEXTPNR_ICE40, ICEPACK],
        Family::Gowin => [NEXTPNR_GOWIN, GOWIN_PACK],
    }
}

/// The line of a Yosys script that reads a file. It can include the fabric's headers.
fn read_command(path: &str) -> String {
    match path.starts_with("rtl/") {
        true => format!("read_verilog {path}\n"),
        false if path.to_lowercase().ends_with(".sv") => format!("read_verilog -sv -I. {path}\n"),
        false => format!("read_verilog -I. {path}\n"),
    }
}

impl<'a> Flow<'a> {
    pub fn new(board: &'a Board, files: &[(String, String)]) -> Result<Self, Error> {
        let folder = Scratch::new()?;
        let mut flow = Self { board, folder, kept: Vec::new(), steps: Vec::new() };
        files.iter().try_for_each(|(name, text)| flow.write(name, text)).map(|()| flow)
    }

    pub fn write(&mut self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.folder.path().join(name);
        self.keep(name);
        let written = std::fs::create_dir_all(path.parent().unwrap_or(&path))
            .and_then(|()| std::fs::write(&path, text));
        written.map_err(|error| Error::io("write", &path, &error))
    }

    pub fn keep(&mut self, name: &str) {
        self.kept.retain(|kept| kept != name);
        self.kept.push(name.into());
    }

    fn read(&self, name: &str) -> Result<Vec<u8>, Error> {
        let lost = |error| {
            Error::new(
                ErrorKind::Tool,
                format!("a tool did not write {name}: {error}"),
                "check the disk's free space",
            )
        };
        std::fs::read(self.folder.path().join(name)).map_err(lost)
    }

    fn json(&self, name: &str) -> Result<Value, Error> {
        let garbled = |error| {
            Error::new(
                ErrorKind::Tool,
                format!("a tool wrote a bad {name}: {error}"),
                "run `flitsmith doctor`",
            )
        };
        serde_json::from_slice(&self.read(name)?).map_err(garbled)
    }

    /// Runs a program with arguments that hold no blank, and gives its standard output.
    pub fn run(&mut self, program: &str, arguments: &str) -> Result<String, Error> {
        // Only the last try at placing is a step of the script.
        self.steps.retain(|step| !(step.contains("nextpnr") && step.starts_with(program)));
        self.steps.push(format!("{program} {arguments}"));
        let mut command = Command::new(program);
        command.args(arguments.split_whitespace()).current_dir(&self.folder).stdin(Stdio::null());
        let failed = |kind, problem: String| {
            Error::new(kind, problem, "`flitsmith doctor` checks the tools")
        };
        let output = command
            .output()
            .map_err(|error| failed(ErrorKind::Tool, format!("cannot run `{program}`: {error}")))?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let lines: Vec<_> = log.lines().collect();
        let end = lines[lines.len().saturating_sub(SHOWN_LINES)..].join("\n");
        match output.status.success() {
            true => Ok(log),
            false
                if NO_ROOM.iter().any(|sign| log.contains(sign)) && !log.contains(FOREIGN_CELL) =>
            {
                Err(Error::new(
                    ErrorKind::Design,
                    format!("the design does not fit:\n{end}"),
                    cells::SHRINK,
                ))
            }
            false
                if self.kept.iter().any(|name| name.starts_with("src/"))
                    && log.contains("ERROR:") =>
            {
                let fix = "correct your sources or constraints; `src/` stands for the folder of each source";
                Err(Error::input(format!("`{program}` refuses the design:\n{end}"), fix))
            }
            false => Err(failed(
                ErrorKind::Tool,
                format!("`{program}` failed ({}):\n{end}", output.status),
            )),
        }
    }

    /// The ports of each module in a user's `sources`, as Yosys lists them.
    pub fn modules(&mut self, sources: &[String]) -> Result<Value, Error> {
        let script = String::from_iter(sources.iter().map(|path| read_command(path)));
        self.write("ports.ys", &format!("{script}blackbox *\nwrite_json ports.json\n"))?;
        self.run(YOSYS.find()?, "-q ports.ys")?;
        Ok(self.json("ports.json")?["modules"].take())
    }

    /// Synthesises the files in `files.f`. The module `apart` is not merged with the rest.
    pub fn synthesise(&mut self, top: &str, apart: &str) -> Result<Cells, Error> {
        let sources = String::from_utf8_lossy(&self.read("files.f")?).into_owned();
        let mut script = match self.board.fpga.family {
            Family::Ecp5 => format!("verilog_defines -D{ECP5_CELLS}\n"),
            _ => String::new(),
        };
        script.extend(sources.lines().map(read_command));
        script += &format!("setattr -mod -set keep_hierarchy 1 {apart}\n");
        let command = match self.board.fpga.family {
            Family::Ecp5 => "synth_ecp5",
            Family::Ice40 => "synth_ice40",
            Family::Gowin if self.board.fpga.package.to_string().starts_with("GW2") => {
                "synth_gowin -family gw2a -nowidelut -noiopads"
            }
            Family::Gowin if self.board.is_gw5() => "synth_gowin -family gw5a -nowidelut -noiopads",
            Family::Gowin => "synth_gowin -nowidelut -noiopads",
        };
        script += &match self.board.fpga.family {
            // Left to itself, it gives pads to the module that is kept apart too.
            Family::Gowin => format!(
                "{command} -top {top} -setundef\niopadmap -bits -inpad IBUF O:I -outpad OBUF I:O {top}\nblackbox =A:whitebox\n"
            ),
            _ => format!("{command} -top {top}\n"),
        };
        // These cells only record the hierarchy, and an older nextpnr rejects them.
        script += "delete t:$scopeinfo\nwrite_json netlist.json\n";
        self.write("synth.ys", &script)?;
        self.run(YOSYS.find()?, "-q -l yosys.log synth.ys")?;
        self.keep("yosys.log");
        Ok(Cells::count(&self.json("netlist.json")?["modules"], top, apart))
    }

    /// Places and routes for a clock of `mhz`, and `other_mhz` for each that no constraint or PLL gives a rate. Without `constraints`, pins go anywhere.
    pub fn route(
        &mut self,
        constraints: Option<&str>,
        [mhz, other_mhz]: [f64; 2],
        seed: u32,
    ) -> Result<Routed, Error> {
        let fpga = &self.board.fpga;
        let (device, package) = (&fpga.device, &fpga.package);
        let (own, flag) = match fpga.family {
            Family::Ecp5 => (
                format!(
                    "--{device} --package {package} --speed {} --textcfg routed.txt",
                    fpga.speed.unwrap_or(6)
                ),
                "--lpf ",
            ),
            Family::Ice40 => (format!("--{device} --package {package} --asc routed.txt"), "--pcf "),
            Family::Gowin => (
                format!("--device {device} --vopt family={package} --write routed.json"),
                "--vopt cst=",
            ),
        };
        let pins = constraints.map_or(String::new(), |file| format!(" {flag}{file}"));
        let common =
            "--timing-allow-fail --json netlist.json --report report.json -q -l nextpnr.log";
        let warnings = self.run(
            back_end(self.board)[0].find()?,
            &format!("{own}{pins} --freq {other_mhz:.2} --seed {seed} {common}"),
        )?;
        self.keep("nextpnr.log");
        Ok(Routed::new(&self.json("report.json")?, &warnings, mhz))
    }

    /// Makes the bitstream, and gives its file's name.
    pub fn pack(&mut self, stem: &str) -> Result<String, Error> {
        let (extension, arguments) = match self.board.fpga.family {
            Family::Ecp5 => ("bit", "--compress routed.txt".into()),
            Family::Ice40 => ("bin", "routed.txt".into()),
            Family::Gowin => {
                let pins = if self.board.is_gw5() { "--cpu_as_gpio " } else { "" };
                ("fs", format!("{pins}-d {} routed.json -o", self.board.fpga.package))
            }
        };
        let name = format!("{stem}.{extension}");
        self.run(back_end(self.board)[1].find()?, &format!("{arguments} {name}"))?;
        self.keep(&name);
        Ok(name)
    }

    /// The files to keep, and the script, each under `prefix`.
    pub fn files(mut self, prefix: &str) -> Result<Vec<(String, Vec<u8>)>, Error> {
        self.write("build.sh", &Script { steps: &self.steps }.to_string())?;
        self.kept.iter().map(|name| Ok((format!("{prefix}{name}"), self.read(name)?))).collect()
    }
}
