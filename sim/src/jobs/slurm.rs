//! Jobs as Slurm job arrays: submit, wait, and submit again those that left no result.

use super::{Job, Jobs, command_line};
use flitsmith_gen::internal::{digest, write_file};
use flitsmith_gen::{Error, ErrorKind, Progress};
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
    for _ in 0..TRIES {
        let arrays: Vec<_> = pending
            .chunks(LARGEST_ARRAY)
            .map(|tasks| submit(jobs, tasks, arguments))
            .collect::<Result<_, _>>()?;
        let (mut pause, mut failures) = (Duration::from_millis(200), 0);
        while !pending.is_empty() {
            let is_queued = match output(Command::new("squeue").args([
                "--noheader",
                "--format=%F",
                "--jobs",
                &arrays.join(","),
            ])) {
                // Slurm forgets a job soon after its end.
                Err(error) if error.to_string().contains("Invalid job id") => false,
                Err(error) if failures == PATIENCE => return Err(error),
                listed => {
                    failures = if listed.is_ok() { 0 } else { failures + 1 };
                    listed.ok().is_none_or(|listed| !listed.is_empty())
                }
            };
            progress.advance(pending.extract_if(.., |(_, path)| path.exists()).count() as u64);
            if !is_queued {
                break;
            }
            std::thread::sleep(pause);
            pause = pause.mul_f64(1.1).min(LONGEST_PAUSE);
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

/// Gives the array's id.
fn submit(jobs: &Jobs, tasks: &[Task], arguments: &[String]) -> Result<String, Error> {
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
    Ok(printed.lines().last().and_then(|line| line.split(';').next()).unwrap_or_default().into())
}

fn output(command: &mut Command) -> Result<String, Error> {
    let fix = "run this where `sbatch` and `squeue` work, or leave out `--slurm`";
    crate::rtl::tools::output(command).map_err(|log| Error::new(ErrorKind::Tool, log, fix))
}
