//! One function for each command.

mod doctor;
mod generate;
mod simulate;

use crate::arguments::{Command, SpecArgs};
use crate::console::{Console, Outcome};
use flitsmith_gen::{Error, Fabric, Spec, starter_spec};
use serde_json::json;

pub fn run(command: &Command, console: &Console) -> Result<Outcome, Error> {
    match command {
        Command::Init { kind } => {
            starter_spec(kind).map(|s| Outcome::new(&s, json!({ "toml": s })))
        }
        Command::Check(spec) => {
            on_fabric(load(spec, console)?, console, |fabric| Ok(describe(fabric)))
        }
        Command::Gen(arguments) => generate::generate(arguments, console),
        Command::Sim(arguments) => simulate::sim(arguments, console),
        Command::Verify(arguments) => simulate::verify(arguments, console),
        Command::Doctor => Ok(doctor::doctor()),
    }
}

fn load(arguments: &SpecArgs, console: &Console) -> Result<Spec, Error> {
    let Some(path) = &arguments.spec else {
        console.note("No SPEC given: using the built-in example, a 72-endpoint dragonfly.");
        return Spec::built_in(&arguments.set);
    };
    Spec::load(path, &arguments.set)
}

fn describe(fabric: &Fabric) -> Outcome {
    let summary = fabric.summary();
    Outcome::new(&summary, &summary)
}

/// Elaborates `spec` and does `work` on it, unless it can deadlock.
fn on_fabric(
    spec: Spec,
    console: &Console,
    work: impl FnOnce(&Fabric) -> Result<Outcome, Error>,
) -> Result<Outcome, Error> {
    let fabric = Fabric::new(spec, console)?;
    fabric.warnings().iter().for_each(|warning| console.note(format_args!("warning: {warning}")));
    let outcome = match fabric.check_deadlock_free() {
        Ok(()) => work(&fabric)?,
        Err(deadlock) => describe(&fabric).failing(Some(deadlock)),
    };
    Ok(outcome.with(json!({ "spec": fabric.spec().resolved() })))
}
