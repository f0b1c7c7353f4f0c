use super::{introduce, on_fabric, read};
use crate::arguments::{CollectiveArgs, Engine};
use crate::console::{Console, Outcome};
use flitsmith_base::Error;
use flitsmith_sim::{Collective, Rtl};
use flitsmith_spec::Spec;
use serde_json::json;

pub fn collective(arguments: &CollectiveArgs, console: &Console) -> Result<Outcome, Error> {
    let plan = arguments.plan()?;
    let spec = completed(arguments, &plan, console)?;
    let mut run = arguments.run.run(&spec)?;
    (run.load, run.cycles) = (arguments.run.load.unwrap_or(0.0), arguments.run.cycles.unwrap_or(1));
    let engine = if arguments.lockstep { Engine::Rtl } else { arguments.engine };
    on_fabric(spec, console, |fabric| {
        let report = match engine {
            Engine::Model => plan.simulate(fabric, &run, console)?,
            Engine::Rtl => {
                let rtl = Rtl::new(fabric, arguments.run.assembly())?;
                plan.simulate_rtl(&rtl, &run, arguments.lockstep, console)?
            }
        };
        let outcome = Outcome::new(&report, &report).failing(report.failure());
        Ok(outcome.with(json!({ "engine": engine, "collective": plan, "run": run })))
    })
}

/// The spec, with what the run needs added to those keys that the user left out.
fn completed(
    arguments: &CollectiveArgs,
    plan: &Collective,
    console: &Console,
) -> Result<Spec, Error> {
    let (path, mut overrides) = (arguments.spec.spec.as_deref(), arguments.spec.overrides.all());
    let spec = read(path, &overrides, None, console)?;
    introduce(path, &overrides, &spec, console);
    let given = &spec.resolved()["collective"];
    let mut additions = Vec::from_iter((given["trees"] == 0).then_some(("trees", json!(1))));
    let is_barrier = plan.op.trim().eq_ignore_ascii_case("barrier");
    for (key, name) in
        [("ops", &plan.op), ("types", &plan.datatype)].into_iter().filter(|_| !is_barrier)
    {
        let (name, mut list) =
            (name.trim().to_lowercase(), given[key].as_array().cloned().unwrap_or_default());
        if !["all", "barrier", "broadcast"].contains(&name.as_str()) && !list.contains(&json!(name))
        {
            list.push(json!(name));
            additions.push((key, list.into()));
        }
    }
    for (key, value) in
        additions.iter().filter(|(key, _)| !spec.has_key(&format!("collective.{key}")))
    {
        console.note(format_args!("The spec has no `collective.{key}`: using {value}."));
        overrides.push(format!("collective.{key}={value}"));
    }
    read(path, &overrides, None, console)
}
