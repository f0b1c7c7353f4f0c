use super::{load, on_fabric, read_workload, warn_of_short_run};
use crate::arguments::{DetailArgs, Engine, SimArgs, VerifyArgs};
use crate::console::{Console, Outcome};
use flitsmith_base::{Content, Error, OnDisk, Scratch, check_results_folder, write_contents};
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::StoredFolder;
use flitsmith_report::{PAGE, Page};
use flitsmith_sim::rtl::{compiler_version, verilator_version};
use flitsmith_sim::{Assembly, Details, Report, Rtl, Run, simulate, simulate_rtl, trace_rtl};
use serde_json::json;
use std::path::Path;

const INDEX: &str = "run.json";
const MESSAGES: &str = "messages.csv";
const PACKETS: &str = "packets.csv";
const WAVEFORM: &str = "waveform.vcd";

pub fn sim(arguments: &SimArgs, console: &Console) -> Result<Outcome, Error> {
    if arguments.waveform && matches!(arguments.engine, Engine::Model) {
        return Err(Error::input("only the Verilog has a waveform", "add `--engine rtl`"));
    }
    check_output(&arguments.details, arguments.waveform)?;
    let spec = load(&arguments.spec, console)?;
    let mut run = arguments.run.run(&spec)?;
    run.workload = read_workload(&arguments.workload, &arguments.run, console)?;
    (run.keeps_records, run.keeps_packets) =
        (arguments.details.output.is_some(), arguments.details.packets);
    on_fabric(spec, console, |fabric| {
        warn_of_short_run(fabric, &run, console);
        let scratch = arguments.waveform.then(Scratch::new).transpose()?;
        let waveform = scratch.as_ref().map(|folder| OnDisk(folder.path().join(WAVEFORM)));
        let report = match (arguments.engine, &waveform) {
            (Engine::Model, _) => simulate(fabric, &run, console)?,
            (Engine::Rtl, Some(OnDisk(path))) => {
                trace_rtl(&Rtl::new(fabric, Assembly::Top)?, &run, path, console)?
            }
            (Engine::Rtl, None) => {
                simulate_rtl(&Rtl::new(fabric, arguments.run.assembly())?, &run, console)?
            }
        };
        if !report.settled && report.completion_cycles.is_some() {
            console.note("warning: the programs ended before the other jobs had filled the fabric; give them a `start_cycle`");
        } else if !report.settled {
            console.note(format_args!(
                "warning: the figures have not settled in {} cycles, so the status and the latency \
                 may change in a longer run; raise ‹cycles›",
                report.measured_cycles
            ));
        }
        let outcome = Outcome::new(&report, &report).failing(report.failure());
        let outcome = outcome.with(json!({ "engine": arguments.engine, "run": run }));
        with_details(outcome, &arguments.details, (fabric, &run), &report, waveform.as_ref())
    })
}

fn check_output(arguments: &DetailArgs, has_waveform: bool) -> Result<(), Error> {
    let mut names = [&Details::FILES[..], &[PAGE, MESSAGES]].concat();
    names.extend(
        arguments.packets.then_some(PACKETS).into_iter().chain(has_waveform.then_some(WAVEFORM)),
    );
    let check = |folder| check_results_folder(folder, INDEX, &names, arguments.force);
    arguments.output.as_deref().map_or(Ok(()), check)
}

fn with_details(
    outcome: Outcome,
    arguments: &DetailArgs,
    (fabric, run): (&Fabric, &Run),
    report: &Report,
    waveform: Option<&OnDisk>,
) -> Result<Outcome, Error> {
    if let Some(folder) = &arguments.output {
        let mut result = outcome.json();
        result["spec"] = fabric.spec().resolved().clone();
        let (mut page, mut texts) = (Page::new(fabric.spec().name()), report.details.files());
        page.add_run("", fabric, run, report);
        texts.push((PAGE.into(), page.to_html()));
        let texts = texts.iter().map(|(name, text)| (name.as_str(), text as &dyn Content));
        let records = [(MESSAGES, &report.records.messages), (PACKETS, &report.records.packets)];
        let records = records
            .into_iter()
            .filter_map(|(name, rows)| Some((name, rows.as_ref()? as &dyn Content)));
        let waveform = waveform.map(|file| (WAVEFORM, file as &dyn Content));
        write_contents(
            folder,
            INDEX,
            result,
            texts.chain(records).chain(waveform).collect(),
            arguments.force,
        )?;
    }
    Ok(outcome.with(arguments.details.then_some(&report.details)))
}

pub fn verify(arguments: &VerifyArgs, console: &Console) -> Result<Outcome, Error> {
    check_output(&arguments.details, false)?;
    let folder = arguments.rtl.as_deref().map(open_whole).transpose()?;
    let (spec, files) = match &folder {
        Some(folder) if arguments.spec.spec.is_some() => {
            (load(&arguments.spec, console)?, Some(folder.verilog()?))
        }
        Some(folder) => (folder.spec(&arguments.spec.overrides.all())?, Some(folder.verilog()?)),
        None => (load(&arguments.spec, console)?, None),
    };
    let mut run = arguments.run.run(&spec)?;
    run.workload = read_workload(&arguments.workload, &arguments.run, console)?;
    (run.keeps_records, run.keeps_packets) =
        (arguments.details.output.is_some(), arguments.details.packets);
    on_fabric(spec, console, |fabric| {
        warn_of_short_run(fabric, &run, console);
        // Verilog of another release is right or wrong only by the model of that release.
        let foreign = folder.as_ref().filter(|folder| folder.is_of_another_release());
        if foreign.is_some() {
            // Reported here, these cannot be taken for a fault of the folder.
            verilator_version().and(compiler_version())?;
            flitsmith_sim::simulate(fabric, &run, console)?;
        }
        let explain = |error| foreign.map_or(error, regenerate);
        let rtl = Rtl::with_files(fabric, files, arguments.run.assembly()).map_err(explain)?;
        arguments.lint.then(|| rtl.lint()).transpose()?;
        let rtl = if arguments.coverage { rtl.covered() } else { rtl };
        let waveforms = foreign.is_none().then_some(Path::new("."));
        let verdict = flitsmith_sim::verify(&rtl, &run, waveforms, console).map_err(explain)?;
        if let Some(folder) = foreign.filter(|_| verdict.mismatch.is_some()) {
            return Err(regenerate(folder));
        }
        // A run depends on nothing else.
        let line = shlex::try_join(console.words.iter().map(String::as_str)).unwrap_or_default();
        let repeat = verdict.failure().map(|_| &line);
        let failure = verdict.failure().map(|failure| {
            let fix = format!("{}\nrepeat it with: {line}", failure.fix());
            Error::new(failure.kind(), failure.to_string(), fix)
        });
        let outcome = Outcome::new(&verdict, &verdict).failing(failure);
        let outcome = outcome
            .with(json!({ "repeat": repeat, "run": run }))
            .with(rtl.into_coverage().map(|lines| json!({ "coverage": lines })));
        with_details(outcome, &arguments.details, (fabric, &run), &verdict.report, None)
    })
}

/// A folder that `gen` wrote for a whole fabric.
fn open_whole(path: &Path) -> Result<StoredFolder, Error> {
    let folder = StoredFolder::open(path)?;
    if !folder.is_whole() {
        let problem = format!("{} holds one router or one part, and not a fabric", path.display());
        return Err(Error::input(problem, "generate it without `--router-id` or `--part`"));
    }
    Ok(folder)
}

fn regenerate(folder: &StoredFolder) -> Error {
    let manifest = folder.manifest();
    let paths =
        [manifest.as_path(), manifest.parent().unwrap_or(&manifest)].map(Path::to_string_lossy);
    let command = shlex::try_join(["flitsmith", "gen", &paths[0], "-o", &paths[1]]);
    let problem = format!(
        "{} has the router of another release, which this model does not describe",
        paths[1]
    );
    Error::input(problem, format!("generate it again: {}", command.unwrap_or_default()))
}
