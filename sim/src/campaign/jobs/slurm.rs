//! Jobs as Slurm job arrays: submit, wait, and submit again those that left no result.

use super::{Job, Jobs, command_line};
use flitsmith_base::{Error, ErrorKind, Progress, digest, write_file};
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

const TRIES: usize = 3;
/// Below Slurm's default `MaxArraySize`.
const LARGEST_ARRAY: usize = 1_000;
const LONGEST_PAUSE: Duration = Duration::from_secs(10);
/// How many looks at the queue may fail in a row.
const PATIENCE: usize = 20;

type Task = (Job, PathBuf);

pub(super) fn run(
    jobs: &Jobs,
    mut pending: Vec<Task>,
    arguments: &[String],
    progress: &dyn Progress,
) -> Result<(), Error> {
    let mut size = LARGEST_ARRAY;
    for _ in 0..TRIES {
        let (mut unsent, mut refusals) = (pending.clone(), 0);
        while !unsent.is_empty() {
            let mut arrays = Vec::new();
            while !unsent.is_empty() {
                let count = size.min(unsent.len());
                match submit(jobs, &unsent[..count], arguments) {
                    Ok(array) => {
                        unsent.drain(..count);
                        arrays.push(array);
                        refusals = 0;
                    }
                    Err(error) if !is_over_limit(&error) || refusals == PATIENCE => {
                        return Err(error);
                    }
                    Err(_) if !arrays.is_empty() => break,
                    Err(_) if count > 1 => size = count / 2,
                    // The user's other jobs fill the queue.
                    Err(_) => {
                        refusals += 1;
                        std::thread::sleep(LONGEST_PAUSE);
                    }
                }
            }
            wait(&arrays, &mut pending, progress)?;
        }
    }
    let Some((job, _)) = pending.first() else { return Ok(()) };
    let problem = format!(
        "{} jobs left no result in {TRIES} tries, such as `{}`",
        pending.len(),
        command_line(&job.arguments)
    );
    Err(Error::new(
        ErrorKind::Tool,
        problem,
        format!("read the logs in {}; run it again to go on", jobs.folder.display()),
    ))
}

/// Whether `sbatch` refused an array for its size, or for the limit on a user's queued jobs.
fn is_over_limit(error: &Error) -> bool {
    let text = error.to_string();
    ["MaxSubmit", "GrpSubmit", "job submit limit", "Invalid job array"]
        .iter()
        .any(|mark| text.contains(mark))
}

/// Waits until `arrays` have left the queue, and drops the tasks that have a result.
fn wait(arrays: &[Array], pending: &mut Vec<Task>, progress: &dyn Progress) -> Result<(), Error> {
    let (mut pause, mut failures) = (Duration::from_millis(200), 0);
    while !pending.is_empty() {
        let queued = arrays.iter().try_fold(false, |any, array| Ok(any || array.is_queued()?));
        failures = if queued.is_ok() { 0 } else { failures + 1 };
        progress.advance(pending.extract_if(.., |(_, path)| path.exists()).count() as u64);
        match queued {
            Ok(false) => break,
            Err(error) if failures > PATIENCE => return Err(error),
            _ => std::thread::sleep(pause),
        }
        pause = pause.mul_f64(1.1).min(LONGEST_PAUSE);
    }
    Ok(())
}

struct Array {
    id: String,
    /// Its cluster, if `sbatch` named one.
    cluster: Option<String>,
}

impl Array {
    fn is_queued(&self) -> Result<bool, Error> {
        let mut command = Command::new("squeue");
        command.args(["--noheader", "--format=%F", "--jobs", &self.id]);
        match output(command.args(self.cluster.iter().map(|name| format!("--clusters={name}")))) {
            // Slurm forgets a job soon after its end.
            Err(error) if error.to_string().contains("Invalid job id") => Ok(false),
            // With `--clusters` there is a heading in any case.
            listed => Ok(listed?.lines().any(|line| line.trim() == self.id)),
        }
    }
}

fn submit(jobs: &Jobs, tasks: &[Task], arguments: &[String]) -> Result<Array, Error> {
    let unusable = || {
        Error::input(
            format!("the path {} is not plain text", jobs.folder.display()),
            "use other folders",
        )
    };
    let text = serde_json::to_string(tasks).map_err(|_| unusable())?;
    let batch = jobs.folder.join(format!("batch-{}.json", &digest(text.as_bytes())[..24]));
    write_file(&batch, &text, None, false)?;
    let words =
        [jobs.program.to_str().ok_or_else(unusable)?, "task", batch.to_str().ok_or_else(unusable)?];
    let script = format!(
        "exec {} \"$SLURM_ARRAY_TASK_ID\"",
        shlex::try_join(words).map_err(|_| unusable())?
    );
    let mut command = Command::new("sbatch");
    command.current_dir(&jobs.folder).args([
        "--parsable",
        "--job-name=flitsmith",
        "--output=slurm-%A_%a.log",
    ]);
    let printed = output(
        command
            .arg(format!("--array=0-{}", tasks.len() - 1))
            .args(arguments)
            .args(["--wrap", &script]),
    )?;
    let mut words = printed.lines().last().unwrap_or_default().trim().split(';').map(String::from);
    Ok(Array { id: words.next().unwrap_or_default(), cluster: words.next() })
}

fn output(command: &mut Command) -> Result<String, Error> {
    let fix = "run this where `sbatch` and `squeue` work, or leave out ‹slurm›";
    flitsmith_base::tools::output(command).map_err(|log| Error::new(ErrorKind::Tool, log, fix))
}
