//! Formal proofs of the emitted Verilog, at small sizes. The properties are in `templates/proofs`.

use crate::bus_proofs::{manager, stage, subordinate};
use crate::flow::Files;
use crate::flow::tools::{ABC, SBY, YOSYS};
use askama::Template;
use flitsmith_base::{
    Error, ErrorKind, Progress, Silent, Source, check_results_folder, write_results,
};
use flitsmith_formats::{BeatShape, BusStage, FabricParams, NodeParams, RetryParams, Stage};
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::modules;
use flitsmith_hdl::{Emitter, Module};
use flitsmith_net::RouterId;
use flitsmith_spec::Spec;
use rayon::prelude::*;
use serde::Serialize;
use std::path::Path;
use std::process::{Command, Stdio};

const INDEX: &str = "prove.json";
const SMALL: &str = "topology = { kind = 'crossbar', ports = 2 }\nrouter = { data_bits = 8, vcs = 2, buffer_flits = 2, pipeline = 3 }";
const BYTE: BeatShape =
    BeatShape { bytes: 1, peer: 1, ordered: 0, error: 0, user: 0, lane_bytes: None, ecc: false };
const RETRY: RetryParams = RetryParams {
    replay_flits: 4,
    slack: 2,
    total_bits: 2,
    hold_cycles: 1,
    timeout: 256,
    signature: 0,
    packets: None,
    has_every_total: false,
    has_fec: false,
};

type Emit = for<'a> fn(&'a mut Emitter, &FabricParams, &NodeParams) -> Result<&'a Module, Error>;

struct Proof {
    name: &'static str,
    /// Changes to [`SMALL`].
    keys: &'static [&'static str],
    emit: Emit,
    /// It takes `DUT` for the module, `ROUTES` for the first router's table, and `defines`. `PORTS` in
    /// it joins each port to the wire of its name, which may be wider.
    bench: &'static str,
    defines: &'static str,
}

macro_rules! proofs {
    ($($name:literal $bench:literal $defines:literal $keys:tt $emit:expr;)+) => {
        &[$(Proof { name: $name, keys: &$keys, emit: $emit, defines: $defines, bench: include_str!(concat!("../templates/proofs/", $bench, ".sv")) }),+]
    };
}

const PROOFS: &[Proof] = proofs! {
    "arbiter" "arbiter" "-DN=4" [] |it, _, _| it.arbiter(4);
    "arbiter-carry" "arbiter" "-DN=16" [] |it, _, _| it.arbiter(16);
    "buffer" "router" "" [] |it, fabric, node| it.router(fabric, node);
    "buffer-block-ram" "router" "" ["router.memory=block"] |it, fabric, node| it.router(fabric, node);
    "buffer-staged" "router" "" ["router.pipeline=4"] |it, fabric, node| it.router(fabric, node);
    "buffer-staged-block-ram" "router" "" ["router.pipeline=4", "router.memory=block"] |it, fabric, node| it.router(fabric, node);
    "buffer-staged-link" "router" "-DLINK" ["router.pipeline=4", "topology.kind=mesh", "topology.dims=[2]"] |it, fabric, node| it.router(fabric, node);
    "buffer-staged-deep" "router" "-DDEEP -DFIXED" ["router.pipeline=4", "router.buffer_flits=3"] |it, fabric, node| it.router(fabric, node);
    "buffer-banked" "banked" "" ["router.pipeline=4", "router.queueing=banked", "router.vcs=1"] |it, fabric, node| it.router(fabric, node);
    "buffer-link" "router" "-DLINK" ["topology.kind=mesh", "topology.dims=[2]"] |it, fabric, node| it.router(fabric, node);
    "buffer-pooled" "router" "-DPOOLED" ["router.queueing=voq", "router.vcs=1"] |it, fabric, node| it.router(fabric, node);
    "credits-sinks" "router" "-DSINKS -DFIXED" [] |it, fabric, node| it.router(fabric, node);
    "credits" "router" "-DSINKS -DLINK" ["topology.kind=mesh", "topology.dims=[2]"] |it, fabric, node| it.router(fabric, node);
    "credits-staged" "router" "-DSINKS" ["router.pipeline=4"] |it, fabric, node| it.router(fabric, node);
    "stream" "egress" "" [] |it, fabric, node| it.adapters(fabric, node);
    "stream-block-ram" "egress" "" ["router.memory=block"] |it, fabric, node| it.adapters(fabric, node);
    "stream-widen" "stage" "-DFROM=1 -DTO=2" [] |it, _, _| it.stage(&Stage::Widen(2), BYTE, "dut");
    "stream-narrow" "stage" "-DFROM=2 -DTO=1" [] |it, _, _| it.stage(&Stage::Narrow(2), BeatShape { bytes: 2, ..BYTE }, "dut");
    "stream-store" "stage" "-DFROM=1 -DTO=1 -DDEPTH=4" [] |it, fabric, _| it.stage(&Stage::Store(2, fabric.router.memory), BYTE, "dut");
    "stream-buffer" "stage" "-DFROM=1 -DTO=1 -DDEPTH=4" [] |it, fabric, _| it.stage(&Stage::Buffer(4, fabric.router.memory), BYTE, "dut");
    "bus-manager-reads" "bus_manager" "-DREADS=1" [] |it, _, _| stage(it, manager(), [4, 4]);
    "bus-manager-writes" "bus_manager" "-DREADS=0" [] |it, _, _| stage(it, manager(), [4, 4]);
    "bus-subordinate" "bus_subordinate" "" [] |it, _, _| stage(it, subordinate(), [4, 4]);
    "bus-upsize" "bus_resizer" "-DFROM=8 -DTO=16" [] |it, _, _| stage(it, BusStage::Upsize, [1, 2]);
    "bus-downsize" "bus_resizer" "-DFROM=16 -DTO=8" [] |it, _, _| stage(it, BusStage::Downsize, [2, 1]);
    "bus-from-classic" "bus_wishbone" "-DFROM" [] |it, _, _| stage(it, BusStage::FromWishbone { is_pipelined: false }, [1, 1]);
    "bus-from-pipelined" "bus_wishbone" "-DFROM -DPIPELINED" [] |it, _, _| stage(it, BusStage::FromWishbone { is_pipelined: true }, [1, 1]);
    "bus-to-classic" "bus_wishbone" "" [] |it, _, _| stage(it, BusStage::ToWishbone { is_pipelined: false }, [1, 1]);
    "bus-to-pipelined" "bus_wishbone" "-DPIPELINED" [] |it, _, _| stage(it, BusStage::ToWishbone { is_pipelined: true }, [1, 1]);
    "bus-whole-words" "bus_whole_words" "" [] |it, _, _| stage(it, BusStage::WholeWords, [4, 4]);
    "retry" "retry" "" ["router.vcs=1", "topology.kind=mesh", "topology.dims=[2]", "link.retry=true"] |it, fabric, _| it.retry(fabric, &RETRY);
};

#[derive(Template)]
#[template(path = "proofs/proof.sby", escape = "none")]
struct Script<'a> {
    paths: Vec<&'a str>,
    defines: String,
}

#[derive(Clone, Debug, Serialize)]
struct Outcome {
    name: &'static str,
    holds: bool,
    /// Its covers are reached. They are tried only if it holds.
    covered: bool,
    seconds: f64,
}

/// Serialised, its fields are the JSON keys of `prove`. Every proof is unbounded.
#[derive(Clone, Debug, Serialize)]
pub struct Proofs {
    passed: usize,
    failed: usize,
    proofs: Vec<Outcome>,
}

impl Proof {
    fn files(&self) -> Result<Files, Error> {
        let keys: Vec<_> = self.keys.iter().map(|key| key.to_string()).collect();
        let (fabric, mut emitter) =
            (Fabric::new(Spec::from_toml(SMALL, &keys)?, &Silent)?, Emitter::new("small"));
        let Module { name: top, ports, .. } =
            (self.emit)(&mut emitter, &fabric.hardware().fabric, &fabric.hardware().kinds[0])?
                .clone();
        let ports = Vec::from_iter(ports.iter().map(|port| format!(".{0}({0})", port.name)));
        let mut files = modules(&emitter, &[]);
        files.retain(|(path, _)| path.starts_with("rtl/"));
        let mut defines = format!("-DDUT={top} {}", self.defines);
        for _ in fabric.tables().levels() {
            defines += &format!(" -DROUTES={}", fabric.table(RouterId(0), 0));
        }
        let paths = files.iter().map(|(path, _)| path.as_str()).collect();
        let script = Script { paths, defines }.to_string();
        files.extend([
            ("monitors.sv".into(), include_str!("../templates/proofs/monitors.sv").into()),
            ("axi.sv".into(), include_str!("../templates/proofs/axi.sv").into()),
            ("bench.sv".into(), self.bench.replace("PORTS", &ports.join(", "))),
            ("proof.sby".into(), script),
            ("abc.sh".into(), include_str!("../templates/proofs/abc.sh").into()),
        ]);
        Ok(files)
    }

    /// Whether the assertions of one task of its script hold, and the log.
    fn passes(&self, folder: &Path, task: &str) -> Result<(bool, String), Error> {
        let (sby, failed) = (SBY.find()?, |problem: String| {
            Error::new(ErrorKind::Tool, problem, "`flitsmith doctor` checks the tools")
        });
        let mut command = Command::new(sby);
        command
            .args(["--yosys", YOSYS.find()?, "--abc", "sh ../abc.sh", "proof.sby", task])
            .env("FLITSMITH_ABC", ABC.find()?)
            .current_dir(folder)
            .stdin(Stdio::null());
        let output =
            command.output().map_err(|error| failed(format!("cannot run `{sby}`: {error}")))?;
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let holds = output.status.success() && log.contains("DONE (PASS");
        if !holds && !log.contains("DONE (FAIL") {
            let lines: Vec<_> = log.lines().collect();
            return Err(failed(format!(
                "`{sby}` gave no verdict on `{}`:\n{}",
                self.name,
                lines[lines.len().saturating_sub(12)..].join("\n")
            )));
        }
        Ok((holds, log))
    }

    /// Gives the files and the log too. `edited` is a folder to take the files from.
    fn run(&self, edited: Option<&Path>) -> Result<(Outcome, Files), Error> {
        let (start, mut files) = (std::time::Instant::now(), self.files()?);
        let folder = flitsmith_base::Scratch::new()?;
        for (name, text) in &mut files {
            if let Some(edited) = edited {
                text.clone_from(&Source::read(&edited.join(self.name).join(&name))?.text);
            }
            let path = folder.path().join(&name);
            std::fs::create_dir_all(folder.path().join("rtl"))
                .and_then(|()| std::fs::write(&path, &text))
                .map_err(|error| Error::io("write", &path, &error))?;
        }
        let (holds, log) = self.passes(folder.path(), "prove")?;
        files.push(("sby.log".into(), log));
        let covered = holds && {
            let (is_unreached, log) = self.passes(folder.path(), "cover")?;
            files.push(("cover.log".into(), log));
            !is_unreached
        };
        let files =
            files.into_iter().map(|(name, text)| (format!("{}/{name}", self.name), text)).collect();
        Ok((
            Outcome { name: self.name, holds, covered, seconds: start.elapsed().as_secs_f64() },
            files,
        ))
    }
}

/// Runs the proofs whose names start with one of `only`, or all. `edited` is a folder that an earlier
/// run kept, to take the files from; `output` is one to keep them in.
pub fn prove(
    only: &[String],
    edited: Option<&Path>,
    output: Option<&Path>,
    force: bool,
    progress: &dyn Progress,
) -> Result<Proofs, Error> {
    let matches = |proof: &Proof, name: &String| proof.name.starts_with(&name.to_lowercase());
    if let Some(unknown) = only.iter().find(|name| !PROOFS.iter().any(|proof| matches(proof, name)))
    {
        let names: Vec<_> = PROOFS.iter().map(|proof| proof.name).collect();
        return Err(Error::input(
            format!("there is no proof {unknown:?}"),
            format!("the proofs are: {}", names.join(", ")),
        ));
    }
    let wanted: Vec<_> = PROOFS
        .iter()
        .filter(|proof| only.is_empty() || only.iter().any(|name| matches(proof, name)))
        .collect();
    let scripts: Vec<_> = wanted.iter().map(|proof| format!("{}/proof.sby", proof.name)).collect();
    let scripts: Vec<_> = scripts.iter().map(String::as_str).collect();
    output.map_or(Ok(()), |folder| check_results_folder(folder, INDEX, &scripts, force))?;
    progress.stage("proving", wanted.len() as u64);
    let runs = wanted
        .par_iter()
        .with_max_len(1)
        .map(|proof| proof.run(edited).inspect(|_| progress.advance(1)));
    let (proofs, files): (Vec<_>, Vec<_>) =
        runs.collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
    let passed = proofs.iter().filter(|proof| proof.covered).count();
    let proofs = Proofs { passed, failed: proofs.len() - passed, proofs };
    output.map_or(Ok(()), |folder| {
        write_results(folder, INDEX, serde_json::json!(proofs), files.concat(), force)
    })?;
    Ok(proofs)
}

impl Proofs {
    /// Names those that do not hold or miss a cover, if any.
    pub fn failure(&self) -> Option<Error> {
        let names: Vec<_> =
            self.proofs.iter().filter(|proof| !proof.covered).map(|proof| proof.name).collect();
        let fix = "for a waveform, remove the line `aigsmt none` from that proof.sby in the folder of `prove -o`, and run `sby` on it";
        (self.failed > 0).then(|| {
            Error::new(ErrorKind::Design, format!("these proofs fail: {}", names.join(", ")), fix)
        })
    }
}

impl std::fmt::Display for Proofs {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let verdict = |it: &Outcome| match (it.holds, it.covered) {
            (true, true) => "holds for all time, covers reached",
            (true, false) => "FAILS to reach a cover",
            (false, _) => "FAILS",
        };
        self.proofs.iter().try_for_each(|it| {
            writeln!(out, "{:18} {} ({:.0} s)", it.name, verdict(it), it.seconds)
        })
    }
}
