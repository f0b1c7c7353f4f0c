use super::{load, on_fabric, warn_of_short_run};
use crate::arguments::{DetailArgs, Engine, SimArgs, SpecArgs, VerifyArgs};
use crate::console::{Console, Outcome};
use flitsmith_base::{Error, check_results_folder, write_results};
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::StoredFolder;
use flitsmith_sim::{Details, Report, Rtl, simulate, simulate_rtl};
use flitsmith_spec::Spec;
use serde_json::json;
use std::path::Path;

const INDEX: &str = "run.json";

pub fn sim(arguments: &SimArgs, console: &Console) -> Result<Outcome, Error> {
    check_output(&arguments.details)?;
    let spec = load(&arguments.spec, console)?;
    let run = arguments.run.run(&spec)?;
    on_fabric(spec, console, |fabric| {
        warn_of_short_run(fabric, &run, console);
        let report = match arguments.engine {
            Engine::Model => simulate(fabric, &run, console)?,
            Engine::Rtl => {
                simulate_rtl(&Rtl::new(fabric, arguments.run.assembly())?, &run, console)?
            }
        };
        if !report.settled {
            console.note(format_args!(
"warning: the figures have not settled in {} cycles, so the status and the latency may change in a longer run; raise `--cycles`",
report.measured_cycles
));
        }
        let outcome = Outcome::new(&report, &report).failing(report.failure());
        let outcome = outcome.with(json!({ "engine": arguments.engine, "run": run }));
        with_details(outcome, &arguments.details, fabric, &report)
    })
}

fn check_output(arguments: &DetailArgs) -> Result<(), Error> {
    let check = |folder| check_results_folder(folder, INDEX, &Details::FILES, arguments.force);
    arguments.output.as_deref().map_or(Ok(()), check)
}

fn with_details(
    outcome: Outcome,
    arguments: &DetailArgs,
    fabric: &Fabric,
    report: &Report,
) -> Result<Outcome, Error> {
    if let Some(folder) = &arguments.output {
        let mut result = outcome.json();
        result["spec"] = fabric.spec().resolved().clone();
        write_results(folder, INDEX, result, report.details.files(), arguments.force)?;
    }
    Ok(outcome.with(arguments.details.then_some(&report.details)))
}

pub fn verify(arguments: &VerifyArgs, console: &Console) -> Result<Outcome, Error> {
    check_output(&arguments.details)?;
    let (spec, files) = match &arguments.rtl {
        Some(folder) => stored(folder, &arguments.spec, console).map(|(s, f)| (s, Some(f)))?,
        None => (load(&arguments.spec, console)?, None),
    };
    let run = arguments.run.run(&spec)?;
    on_fabric(spec, console, |fabric| {
        warn_of_short_run(fabric, &run, console);
        let rtl = Rtl::with_files(fabric, files, arguments.run.assembly())?;
        arguments.lint.then(|| rtl.lint()).transpose()?;
        let rtl = if arguments.coverage { rtl.covered() } else { rtl };
        let verdict = flitsmith_sim::verify(&rtl, &run, Some(Path::new(".")), console)?;
        let repeat = verdict.failure().map(|_| command_line());
        let failure = verdict.failure().map(|failure| {
            let fix = format!("{}\nrepeat it with: {}", failure.fix(), command_line());
            Error::new(failure.kind(), failure.to_string(), fix)
        });
        let outcome = Outcome::new(&verdict, &verdict).failing(failure);
        let outcome = outcome
            .with(json!({ "repeat": repeat, "run": run }))
            .with(rtl.into_coverage().map(|lines| json!({ "coverage": lines })));
        with_details(outcome, &arguments.details, fabric, &verdict.report)
    })
}

/// The spec to verify a `gen` folder against, and the folder's Verilog.
fn stored(
    folder: &Path,
    arguments: &SpecArgs,
    console: &Console,
) -> Result<(Spec, Vec<(String, String)>), Error> {
    let stored = StoredFolder::open(folder)?;
    if !stored.is_whole() {
        let problem =
            format!("{} holds one router or one part, and not a fabric", folder.display());
        return Err(Error::input(problem, "generate it without `--router-id` or `--part`"));
    }
    let spec = match arguments.spec {
        Some(_) => load(arguments, console)?,
        None => stored.spec(&arguments.overrides.all())?,
    };
    Ok((spec, stored.verilog()?))
}

/// This command, quoted for a shell. A run depends on nothing else.
fn command_line() -> String {
    let words: Vec<_> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
