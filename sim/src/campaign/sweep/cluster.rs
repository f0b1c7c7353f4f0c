//! A sweep whose runs are jobs on a cluster.

use super::{Curve, Sample, Sweep};
use crate::campaign::jobs::{Job, Jobs};
use crate::run::Run;
use flitsmith_base::{Error, ErrorKind, Progress, invocation};
use flitsmith_gen::Fabric;
use serde::Deserialize;
use std::sync::Mutex;

/// Follows the search with the results so far, taking a missing run to be stable, and has Slurm do
/// the missing ones, until none is missing. Each is this process's own command, with `--point`.
pub fn on_cluster(
    jobs: &Jobs,
    sweep: &Sweep,
    runs: &[Run],
    fabrics: &[Fabric],
    progress: &dyn Progress,
) -> Result<Vec<Curve>, Error> {
    let own: Vec<_> = invocation::words()
        .iter()
        .skip(1)
        .map(|word| word.to_string_lossy().into_owned())
        .collect();
    let directory =
        std::env::current_dir().map_err(|error| Error::io("read", ".".as_ref(), &error))?;
    loop {
        let missing = Mutex::new(Vec::new());
        let curve = |(index, fabric): (usize, &Fabric)| {
            let inputs = fabric.spec().digest();
            sweep.curve_of(runs[index].seed, &|(load, seed)| {
                let point =
                    ["--point".into(), index.to_string(), load.to_string(), seed.to_string()];
                let job = Job {
                    arguments: [&own[..], &point].concat(),
                    directory: directory.clone(),
                    inputs: inputs.clone(),
                };
                let Some(result) = jobs.result(&job) else {
                    missing.lock().expect("no holder panics").push(job);
                    return Ok(Sample::default());
                };
                let text = |key: &str| result[key].as_str().unwrap_or_default();
                Sample::deserialize(&result)
                    .map_err(|_| Error::new(ErrorKind::Design, text("error"), text("fix")))
            })
        };
        let curves = fabrics.iter().enumerate().map(curve).collect::<Result<_, _>>()?;
        match &missing.into_inner().expect("no holder panics")[..] {
            [] => return Ok(curves),
            missing => jobs.run(missing, progress)?,
        }
    }
}
