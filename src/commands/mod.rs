//! One function for each command.

mod board;
mod collective;
mod doctor;
mod generate;
mod manual;
mod rdma;
mod regress;
mod simulate;
mod study;
mod sweep;

use crate::arguments::{Command, RunArgs, SpecArgs, WorkloadArgs};
use crate::console::{Console, Outcome};
use flitsmith_base::{Error, Progress};
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::StoredFolder;
use flitsmith_sim::{JobFile, Run};
use flitsmith_spec::{Spec, starter_spec};
use flitsmith_study::Prices;
use serde_json::json;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub fn run(command: &Command, console: &Console) -> Result<Outcome, Error> {
    match command {
        Command::Init { kind } if kind.eq_ignore_ascii_case("prices") => {
            Ok(Outcome::new(Prices::TEXT, json!({ "toml": Prices::TEXT })))
        }
        Command::Init { kind } => {
            starter_spec(kind).map(|s| Outcome::new(&s, json!({ "toml": s })))
        }
        Command::Check(spec) => on_fabric(load(spec, console)?, console, |fabric| {
            if let Err(error) = flitsmith_fpga::check_boards(fabric) {
                console.note(format_args!("warning: {error}; `flitsmith synth` says what to give"));
            }
            if let Some(fault) = flitsmith_fpga::link_fault(fabric) {
                console.note(format_args!(
                    "warning: these links cannot be built: {fault}; {}",
                    fault.fix()
                ));
            }
            Ok(describe(fabric))
        }),
        Command::Gen(arguments) => generate::generate(arguments, console),
        Command::Sim(arguments) => simulate::sim(arguments, console),
        Command::Verify(arguments) => simulate::verify(arguments, console),
        Command::Sweep(arguments) => sweep::sweep(arguments, console),
        Command::Analyze(arguments) => study::analyze(arguments, console),
        Command::Explore(arguments) => study::explore(arguments, console),
        Command::Draw(arguments) => study::draw(arguments, console),
        Command::Export(arguments) => study::export(arguments, console),
        Command::Collective(arguments) => collective::collective(arguments, console),
        Command::Rdma(arguments) => rdma::rdma(arguments, console),
        Command::Synth(arguments) => board::synth(arguments, console),
        Command::Board(command) => board::board(command, console),
        Command::Regress(arguments) => regress::regress(arguments, console),
        Command::Prove(arguments) => regress::prove(arguments, console),
        Command::Task { batch, index } => {
            flitsmith_sim::campaign::jobs::run_task(batch, *index).map(|()| Outcome::default())
        }
        Command::Completions { shell } => Ok(manual::completions(*shell)),
        Command::Man => Ok(manual::man()),
        Command::Doctor => Ok(doctor::doctor()),
    }
}

fn load(arguments: &SpecArgs, console: &Console) -> Result<Spec, Error> {
    load_for(arguments, None, console)
}

/// The same, with `board` for the parts that name none.
fn load_for(arguments: &SpecArgs, board: Option<&str>, console: &Console) -> Result<Spec, Error> {
    let (path, overrides) = (arguments.spec.as_deref(), arguments.overrides.all());
    let spec = read(path, &overrides, board, console)?;
    introduce(path, &overrides, &spec, console);
    Ok(spec)
}

fn read(
    path: Option<&Path>,
    overrides: &[String],
    board: Option<&str>,
    console: &Console,
) -> Result<Spec, Error> {
    let is_blank = console.caller.as_ref().is_some_and(|caller| caller.has_blank_spec);
    let mut spec = match (path, path.map(StoredFolder::of_manifest).transpose()?.flatten()) {
        (_, Some(folder)) => folder.spec(overrides),
        (Some(path), None) => Spec::load(path, overrides),
        (None, None) if is_blank => Spec::from_toml("", overrides),
        (None, None) => Spec::built_in(overrides),
    }?;
    flitsmith_fpga::choose_links(&mut spec, board)?;
    Ok(spec)
}

/// Says what a user may not expect of a spec.
fn introduce(path: Option<&Path>, overrides: &[String], spec: &Spec, console: &Console) {
    if path.is_none() && console.caller.is_none() {
        let changed =
            if is_built_in_topology(overrides) { "" } else { ", with your topology keys" };
        console.note(format_args!(
            "No SPEC given: using the built-in example, a 72-endpoint dragonfly{changed}."
        ));
    }
    for difference in spec.booksim().iter().flat_map(|booksim| &booksim.differences) {
        console.note(format_args!("warning: {difference}"));
    }
}

/// Elaborates `spec`, and says what was understood of a topology file.
fn elaborate(spec: Spec, console: &Console) -> Result<Fabric, Error> {
    let fabric = Fabric::new(spec, console)?;
    fabric.reading().inspect(|reading| console.note(format_args!("{reading}")));
    Ok(fabric)
}

/// What to call one of several specs: its file's stem, if no other has that.
fn label(path: Option<&Path>, all: &[PathBuf], overrides: &[String]) -> String {
    let Some(path) = path else {
        return if is_built_in_topology(overrides) { "dragonfly72" } else { "fabric" }.into();
    };
    let is_unique = all.iter().filter(|other| other.file_stem() == path.file_stem()).count() == 1;
    path.file_stem().filter(|_| is_unique).unwrap_or(path.as_os_str()).display().to_string()
}

/// Each item, or one `None` if there is none.
fn each<T>(items: &[T]) -> Vec<Option<&T>> {
    if items.is_empty() { vec![None] } else { items.iter().map(Some).collect() }
}

fn is_built_in_topology(overrides: &[String]) -> bool {
    !overrides.iter().any(|text| text.trim().to_lowercase().starts_with("topology."))
}

fn warn_of_short_run(fabric: &Fabric, run: &Run, console: &Console) {
    let crossing = fabric.crossing_cycles() as u64;
    let is_finite = run.trace.is_some() || run.workload.as_ref().is_some_and(|it| it.is_finite());
    if !is_finite && (1..crossing).contains(&run.warmup) {
        console.note(format_args!(
            "warning: a packet can take {crossing} cycles to cross the idle fabric, which is longer \
             than the warm-up, so `accepted` may read low; raise `--warmup`"
        ));
    }
}

/// Reads the workload that the flags name, and says what a user may not expect of it.
fn read_workload(
    arguments: &WorkloadArgs,
    run: &RunArgs,
    console: &Console,
) -> Result<Option<Arc<JobFile>>, Error> {
    let Some(path) = &arguments.workload else { return Ok(None) };
    console.stage("reading", 0);
    let file = JobFile::read(path, arguments.settings())?;
    file.notes.iter().for_each(|note| console.note(format_args!("warning: {note}")));
    if file.is_finite() && run.cycles.or(run.warmup).is_some() {
        console.note("warning: ‹warmup› and ‹cycles› change nothing, as a program runs to its end; a job's `start_cycle` delays it");
    }
    Ok(Some(Arc::new(file)))
}

fn describe(fabric: &Fabric) -> Outcome {
    let (summary, links) = (fabric.summary(), flitsmith_fpga::board_links(fabric));
    let text = links.iter().fold(summary.to_string(), |text, link| format!("{text}\n{link}"));
    Outcome::new(text, &summary).with(serde_json::json!({ "board_links": links }))
}

/// Elaborates `spec` and does `work` on it, unless it can deadlock.
fn on_fabric(
    spec: Spec,
    console: &Console,
    work: impl FnOnce(&Fabric) -> Result<Outcome, Error>,
) -> Result<Outcome, Error> {
    let fabric = elaborate(spec, console)?;
    fabric.warnings().iter().for_each(|warning| console.note(format_args!("warning: {warning}")));
    let outcome = match fabric.check_deadlock_free() {
        Ok(()) => work(&fabric)?,
        Err(deadlock) => describe(&fabric).failing(Some(deadlock)),
    };
    let booksim = fabric.spec().booksim().map(|booksim| json!({ "booksim": booksim }));
    Ok(outcome.with(json!({ "spec": fabric.spec().resolved() })).with(booksim))
}
