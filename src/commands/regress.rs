use crate::arguments::{ClusterArgs, ProveArgs, RegressArgs};
use crate::console::{Console, Outcome};
use flitsmith_base::Error;
use flitsmith_sim::campaign::jobs::Jobs;
use flitsmith_sim::campaign::regress::Suite;
use std::path::Path;

pub fn jobs(folder: &Path, cluster: &ClusterArgs) -> Result<Jobs, Error> {
    Jobs::new(&folder.join("jobs"), cluster.slurm.then(|| cluster.sbatch.clone()))
}

pub fn regress(arguments: &RegressArgs, console: &Console) -> Result<Outcome, Error> {
    let suite = match (&arguments.specs[..], &arguments.list) {
        ([], None) => Suite::random(arguments.count as usize, arguments.seed).with_campaign(
            arguments.campaign.unwrap_or(arguments.count.min(100)) as usize,
            arguments.seed,
        ),
        (specs, list) => Suite::listed(specs, list.as_deref())?,
    };
    let jobs = jobs(&arguments.output, &arguments.cluster)?;
    let regression = flitsmith_sim::campaign::regress::regress(
        suite,
        &jobs,
        &arguments.output,
        arguments.force,
        console,
    )?;
    Ok(Outcome::new(&regression, &regression).failing(regression.failure()))
}

pub fn prove(arguments: &ProveArgs, console: &Console) -> Result<Outcome, Error> {
    let folders = [&arguments.rtl, &arguments.output].map(|folder| folder.as_deref());
    let proofs =
        flitsmith_fpga::prove(&arguments.only, folders[0], folders[1], arguments.force, console)?;
    Ok(Outcome::new(&proofs, &proofs).failing(proofs.failure()))
}
