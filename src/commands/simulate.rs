use super::{load, on_fabric};
use crate::arguments::{Engine, SimArgs, SpecArgs, VerifyArgs};
use crate::console::{Console, Outcome};
use flitsmith_gen::internal::StoredFolder;
use flitsmith_gen::{Error, Spec};
use flitsmith_sim::{Rtl, simulate, simulate_rtl};
use serde_json::json;
use std::path::Path;

pub fn sim(arguments: &SimArgs, console: &Console) -> Result<Outcome, Error> {
    let run = arguments.run.run();
    run.check()?;
    on_fabric(load(&arguments.spec, console)?, console, |fabric| {
        let (engine, report) = match arguments.engine {
            Engine::Model => ("model", simulate(fabric, &run, console)?),
            Engine::Rtl => {
                ("rtl", simulate_rtl(&Rtl::new(fabric, arguments.run.assembly())?, &run, console)?)
            }
        };
        let outcome = Outcome::new(&report, &report).failing(report.failure());
        Ok(outcome.with(json!({ "engine": engine, "run": run })))
    })
}

pub fn verify(arguments: &VerifyArgs, console: &Console) -> Result<Outcome, Error> {
    let run = arguments.run.run();
    run.check()?;
    let (spec, files) = match &arguments.rtl {
        Some(folder) => stored(folder, &arguments.spec, console).map(|(s, f)| (s, Some(f)))?,
        None => (load(&arguments.spec, console)?, None),
    };
    on_fabric(spec, console, |fabric| {
        let rtl = Rtl::with_files(fabric, files, arguments.run.assembly())?;
        let verdict = flitsmith_sim::verify(&rtl, &run, Some(Path::new(".")), console)?;
        let repeat = verdict.failure().map(|_| command_line());
        let failure = verdict.failure().map(|failure| {
            let fix = format!("{}\nrepeat it with: {}", failure.fix(), command_line());
            Error::new(failure.kind(), failure.to_string(), fix)
        });
        let outcome = Outcome::new(&verdict, &verdict).failing(failure);
        Ok(outcome.with(json!({ "repeat": repeat, "run": run })))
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
        let problem = format!("{} holds one router, and not a fabric", folder.display());
        return Err(Error::input(problem, "generate it without `--router-id`"));
    }
    let spec = match arguments.spec {
        Some(_) => load(arguments, console)?,
        None => stored.spec(&arguments.set)?,
    };
    Ok((spec, stored.verilog()?))
}

/// This command, quoted for a shell. A run depends on nothing else.
fn command_line() -> String {
    let words: Vec<_> =
        std::env::args_os().map(|word| word.to_string_lossy().into_owned()).collect();
    shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default()
}
