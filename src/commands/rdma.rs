use super::{introduce, on_fabric, read, read_workload};
use crate::arguments::{Engine, RdmaArgs};
use crate::console::{Console, Outcome};
use flitsmith_base::{Error, Silent};
use flitsmith_gen::Fabric;
use flitsmith_sim::{Rtl, simulate};
use flitsmith_spec::Spec;
use serde_json::json;

pub fn rdma(arguments: &RdmaArgs, console: &Console) -> Result<Outcome, Error> {
    let (plan, spec) = (arguments.plan()?, completed(arguments, console)?);
    let mut run = arguments.run.run(&spec)?;
    run.workload = read_workload(&arguments.workload, &arguments.run, console)?;
    let has_load = arguments.run.load.is_some_and(|load| load > 0.0) || !run.class_loads.is_empty();
    if run.workload.is_none() && (has_load || run.trace.is_some()) {
        return Err(Error::input(
            "RDMA endpoints send no other traffic",
            "load the fabric with ‹in_flight›",
        ));
    }
    let engine = if arguments.lockstep { Engine::Rtl } else { arguments.engine };
    on_fabric(spec, console, |fabric| {
        if run.workload.is_some() {
            let report = simulate(fabric, &run, console)?;
            return Ok(Outcome::new(&report, &report)
                .failing(report.failure())
                .with(json!({ "run": run })));
        }
        let report = match engine {
            Engine::Model => plan.simulate(fabric, &run, console)?,
            Engine::Rtl => {
                let rtl = Rtl::new(fabric, arguments.run.assembly())?;
                plan.simulate_rtl(&rtl, &run, arguments.lockstep, console)?
            }
        };
        let outcome = Outcome::new(&report, &report).failing(report.failure());
        Ok(outcome.with(json!({ "engine": engine, "rdma": plan, "run": run })))
    })
}

/// The spec, with an interface at every endpoint if it describes none. Its VCs are then those of each class.
fn completed(arguments: &RdmaArgs, console: &Console) -> Result<Spec, Error> {
    let (path, mut overrides) = (arguments.spec.spec.as_deref(), arguments.spec.overrides.all());
    let spec = read(path, &overrides, None, console)?;
    introduce(path, &overrides, &spec, console);
    if !spec.streams().endpoints.is_empty() {
        return Ok(spec);
    }
    let (vcs, endpoints) =
        (spec.class_vcs(), Fabric::new(spec, &Silent)?.network().endpoint_count());
    overrides.push(format!("endpoint=[{}]", "{protocol='rdma'},".repeat(endpoints)));
    overrides
        .extend(vcs.map(|vcs| format!("router.vcs={}", (2 * vcs).min(flitsmith_net::limits::VCS))));
    console.note("The spec has no `[[endpoint]]`: giving each an RDMA interface, with VCs for requests and for replies.");
    read(path, &overrides, None, console)
}
