//! Runs of this program as jobs, here or on a cluster. Each result is a file named by a digest of its
//! job, so what was done before an interruption is not done again.

mod slurm;

use flitsmith_base::invocation::program;
use flitsmith_base::{Error, ErrorKind, Progress, digest, write_file};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// One run of `flitsmith --json`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Job {
    /// Its arguments.
    pub arguments: Vec<String>,
    /// Where it runs.
    pub directory: PathBuf,
    /// Whatever else its result depends on, such as the contents of a spec.
    pub inputs: String,
}

/// A folder of results, and the way to get more.
pub struct Jobs {
    folder: PathBuf,
    program: PathBuf,
    /// Tells one build of the program from another.
    build: String,
    /// The arguments of `sbatch`, if Slurm is to run them.
    slurm: Option<Vec<String>>,
}

impl Jobs {
    /// The folder is made once there is a result for it.
    pub fn new(folder: &Path, slurm: Option<Vec<String>>) -> Result<Self, Error> {
        let (program, folder) = (
            program()?,
            std::path::absolute(folder).map_err(|error| Error::io("write", folder, &error))?,
        );
        let build = program
            .metadata()
            .map(|file| format!("{} {:?}", file.len(), file.modified().ok()))
            .unwrap_or_default();
        Ok(Self { folder, program, build, slurm })
    }

    /// Where its files are.
    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn path(&self, job: &Job) -> PathBuf {
        self.folder
            .join(format!("{}.json", &digest(format!("{} {job:?}", self.build).as_bytes())[..24]))
    }

    /// The JSON that a job printed, with its `exit_status` and `seconds`, if it has been done.
    pub fn result(&self, job: &Job) -> Option<Value> {
        serde_json::from_slice(&std::fs::read(self.path(job)).ok()?).ok()
    }

    /// Does a job here, unless it has been done.
    pub(crate) fn run_here(&self, job: &Job) -> Result<Value, Error> {
        self.result(job).map_or_else(|| execute(&self.program, job, &self.path(job)), Ok)
    }

    /// Does those of `jobs` that have not been done.
    pub fn run(&self, jobs: &[Job], progress: &dyn Progress) -> Result<(), Error> {
        let pending: Vec<_> = jobs
            .iter()
            .map(|job| (job.clone(), self.path(job)))
            .filter(|(_, path)| !path.exists())
            .collect();
        progress.stage("running jobs", pending.len() as u64);
        match &self.slurm {
            Some(arguments) => slurm::run(self, pending, arguments, progress),
            None => pending
                .iter()
                .par_bridge()
                .try_for_each(|(job, _)| self.run_here(job).map(|_| progress.advance(1))),
        }
    }
}

/// A job that is killed, or whose tool fails, leaves no result, so it can be tried again.
fn execute(program: &Path, job: &Job, path: &Path) -> Result<Value, Error> {
    let (start, mut command) = (std::time::Instant::now(), Command::new(program));
    command.args(&job.arguments).arg("--json").current_dir(&job.directory).stdin(Stdio::null());
    let output = command.output().map_err(|error| Error::io("read", &job.directory, &error))?;
    let log = String::from_utf8_lossy(&output.stderr);
    let printed = serde_json::from_slice(&output.stdout).ok().filter(Value::is_object);
    let mut result = printed.unwrap_or_else(|| serde_json::json!({ "error": log.trim() }));
    let Some(status @ (0 | 1 | 101)) = output.status.code() else {
        let (problem, fix) = (
            result["error"].as_str().unwrap_or_default(),
            result["fix"].as_str().unwrap_or("run it again to go on"),
        );
        let kind = if output.status.code() == Some(2) { ErrorKind::Input } else { ErrorKind::Tool };
        return Err(Error::new(
            kind,
            format!("`{}` stopped ({}): {problem}", command_line(&job.arguments), output.status),
            fix,
        ));
    };
    (result["exit_status"], result["seconds"]) =
        (status.into(), start.elapsed().as_secs_f64().into());
    // Another run may have done the same job meanwhile.
    write_file(path, &result.to_string(), None, false)
        .or_else(|error| if path.is_file() { Ok(()) } else { Err(error) })?;
    Ok(result)
}

/// `flitsmith` with these arguments, quoted for a shell.
pub(crate) fn command_line(arguments: &[String]) -> String {
    format!(
        "flitsmith {}",
        shlex::try_join(arguments.iter().map(String::as_str)).unwrap_or_default()
    )
}

/// Does one job of a batch that was given to Slurm.
pub fn run_task(batch: &Path, index: usize) -> Result<(), Error> {
    let bytes = std::fs::read(batch).map_err(|error| Error::io("read", batch, &error))?;
    let tasks: Vec<(Job, PathBuf)> = serde_json::from_slice(&bytes).unwrap_or_default();
    let missing = || {
        Error::input(
            format!("{} has no task {index}", batch.display()),
            "leave this command to ‹slurm›",
        )
    };
    let (job, path) = tasks.get(index).ok_or_else(missing)?;
    execute(&program()?, job, path).map(drop)
}
