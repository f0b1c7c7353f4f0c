//! Many configurations, each through lint and lockstep, and a campaign of faults.

mod case;
mod draw;
mod faults;
mod suite;

pub use suite::Suite;

use crate::campaign::jobs::{Job, Jobs, command_line};
use crate::rtl::Coverage;
use askama::Template;
use case::Case;
use faults::Trial;
use flitsmith_base::{
    Error, ErrorKind, Progress, check_results_folder, digest, write_file, write_results,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

const INDEX: &str = "regress.json";
const FILES: [&str; 3] = ["junit.xml", "coverage.csv", "uncovered.txt"];
/// Shrinking a failure takes dozens of builds, and many failures usually have one cause.
const MOST_SHRUNK: usize = 3;

#[derive(Clone, Debug, Serialize)]
struct Outcome {
    name: String,
    seconds: f64,
    error: Option<String>,
    /// The command that repeats it, or its simplest form.
    repeat: String,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Lines {
    lines: usize,
    covered: usize,
}

/// What the fault campaign found.
#[derive(Clone, Debug, Default, Serialize)]
struct Campaign {
    model_runs: usize,
    lockstep_runs: usize,
    /// Over all its runs, so that it shows if the faults had no effect.
    reroutes: usize,
    isolated: usize,
    packets_lost: u64,
    results_checked: u64,
    failures: Vec<Outcome>,
}

/// Serialised, its fields are the JSON keys of `regress`.
#[derive(Clone, Debug, Serialize)]
pub struct Regression {
    passed: usize,
    failed: usize,
    /// The share of lines that are covered in every bit, and that of single bits and blocks.
    coverage: f64,
    bit_coverage: f64,
    modules: BTreeMap<String, Lines>,
    cases: Vec<Outcome>,
    campaign: Campaign,
    #[serde(skip)]
    folder: String,
}

#[derive(Template)]
#[template(path = "junit.xml", escape = "html")]
struct Junit<'a> {
    passed: usize,
    failed: usize,
    cases: &'a [Outcome],
}

/// The arguments of `flitsmith`. A random spec is written beside the results of the jobs.
fn arguments(command: &str, case: &Case, jobs: &Jobs) -> Result<Vec<String>, Error> {
    let write = |text: &String| {
        let path = jobs.folder().join(format!("{}.toml", &digest(text.as_bytes())[..12]));
        write_file(&path, text, None, false).map(|()| path.display().to_string())
    };
    let spec = case.spec.as_ref().map(write).transpose()?;
    let lint = (command == "verify").then(|| "--lint".into());
    Ok([command.into()].into_iter().chain(spec).chain(case.arguments.clone()).chain(lint).collect())
}

fn error_of(result: &Value) -> Option<String> {
    result["error"].as_str().map(|text| text.replace(char::is_control, " "))
}

fn run_campaign(trials: &[Trial], jobs: &Jobs, progress: &dyn Progress) -> Result<Campaign, Error> {
    let job = |trial: &Trial| {
        let arguments = arguments(trial.command, &trial.case, jobs)?;
        Ok(Job { arguments, directory: jobs.folder().into(), inputs: String::new() })
    };
    let all: Vec<_> = trials.iter().map(job).collect::<Result<_, Error>>()?;
    jobs.run(&all, progress)?;
    let mut campaign = Campaign::default();
    for (index, (trial, job)) in trials.iter().zip(&all).enumerate() {
        let result = jobs.run_here(job)?;
        let traffic = result.get("background").unwrap_or(&result);
        let count = |key: &str| traffic["recovery"][key].as_array().map_or(0, Vec::len);
        *(if trial.is_lockstep {
            &mut campaign.lockstep_runs
        } else {
            &mut campaign.model_runs
        }) += 1;
        campaign.reroutes += count("reroutes");
        campaign.isolated += count("isolated");
        campaign.packets_lost += traffic["packets"]["lost"].as_u64().unwrap_or(0);
        campaign.results_checked += result["results_checked"].as_u64().unwrap_or(0);
        campaign.failures.extend(error_of(&result).map(|error| Outcome {
            name: format!("campaign {index}"),
            seconds: result["seconds"].as_f64().unwrap_or(0.0),
            error: Some(error),
            repeat: command_line(&job.arguments),
        }));
    }
    Ok(campaign)
}

/// Runs `suite`, shrinks what fails, and writes the results to `folder`.
pub fn regress(
    mut suite: Suite,
    jobs: &Jobs,
    folder: &Path,
    force: bool,
    progress: &dyn Progress,
) -> Result<Regression, Error> {
    check_results_folder(folder, INDEX, &FILES, force)?;
    std::fs::create_dir_all(jobs.folder()).map_err(|error| Error::io("write", folder, &error))?;
    let job = |case: &Case, is_covered: bool| {
        let arguments = arguments("verify", case, jobs)?
            .into_iter()
            .chain(is_covered.then(|| "--coverage".into()))
            .collect();
        Ok::<_, Error>(Job {
            arguments,
            directory: jobs.folder().into(),
            inputs: case.inputs.clone(),
        })
    };
    let all: Vec<_> = suite.cases.iter().map(|case| job(case, true)).collect::<Result<_, _>>()?;
    jobs.run(&all, progress)?;

    let (mut coverage, mut cases, mut failed) = (Coverage::default(), Vec::new(), 0);
    for (index, own) in all.iter().enumerate() {
        let (result, mut case) = (jobs.run_here(own)?, suite.cases[index].clone());
        coverage.merge(Coverage::deserialize(&result["coverage"]).unwrap_or_default());
        let error = error_of(&result);
        failed += usize::from(error.is_some());
        if error.is_some() && failed <= MOST_SHRUNK {
            progress.stage("shrinking a failure", 0);
            case = suite
                .shrink(index, |case| Ok(jobs.run_here(&job(case, false)?)?["exit_status"] != 0))?;
        }
        let name = if case.spec.is_some() {
            format!("random {index}")
        } else {
            case.arguments.join(" ").replace(char::is_control, " ")
        };
        cases.push(Outcome {
            name,
            seconds: result["seconds"].as_f64().unwrap_or(0.0),
            error,
            repeat: command_line(&arguments("verify", &case, jobs)?),
        });
    }

    let campaign = run_campaign(&suite.trials, jobs, progress)?;
    let count = |lines: &BTreeMap<_, String>| Lines {
        lines: lines.len(),
        covered: lines.values().filter(|hits| !hits.contains('0')).count(),
    };
    let modules: BTreeMap<_, _> =
        coverage.0.iter().map(|(module, lines)| (module.clone(), count(lines))).collect();
    let [covered, lines] = [|it: &Lines| it.covered, |it: &Lines| it.lines]
        .map(|of| modules.values().map(of).sum::<usize>());
    let (passed, share) = (cases.len() - failed, covered as f64 / lines.max(1) as f64);
    let table =
        modules.iter().map(|(module, it)| format!("{module},{},{}\n", it.lines, it.covered));
    let all_lines = || coverage.0.values().flatten();
    let missed = all_lines().filter(|(_, hits)| hits.contains('0'));
    let missed = missed.map(|(line, hits)| format!("{line} {hits}\n"));
    let [hit, points] = [&['1'][..], &['0', '1']]
        .map(|signs| all_lines().map(|(_, hits)| hits.matches(signs).count()).sum::<usize>());
    let texts = [
        format!(
            "{}\n",
            Junit {
                passed,
                failed: failed + campaign.failures.len(),
                cases: &[&cases[..], &campaign.failures].concat()
            }
        ),
        format!("module,lines,covered\n{}", table.collect::<String>()),
        missed.collect(),
    ];
    let regression = Regression {
        passed,
        failed,
        coverage: share,
        bit_coverage: hit as f64 / points.max(1) as f64,
        modules,
        cases,
        campaign,
        folder: folder.display().to_string(),
    };
    write_results(
        folder,
        INDEX,
        json!(regression),
        FILES.map(String::from).into_iter().zip(texts).collect(),
        force,
    )?;
    Ok(regression)
}

impl Regression {
    fn failures(&self) -> impl Iterator<Item = &Outcome> {
        self.cases.iter().filter(|case| case.error.is_some()).chain(&self.campaign.failures)
    }

    /// The first case that failed, if any did.
    pub fn failure(&self) -> Option<Error> {
        let (error, repeat) =
            self.failures().find_map(|case| case.error.as_ref().zip(Some(&case.repeat)))?;
        let runs = self.cases.len() + self.campaign.model_runs + self.campaign.lockstep_runs;
        let problem =
            format!("{} of {runs} runs failed; the first: {error}", self.failures().count());
        Some(Error::new(ErrorKind::Design, problem, format!("repeat it with: {repeat}")))
    }
}

impl fmt::Display for Regression {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for case in self.failures() {
            writeln!(out, "failed    {}", case.repeat)?;
        }
        writeln!(out, "passed    {} of {}", self.passed, self.cases.len())?;
        let Campaign { model_runs, lockstep_runs, failures, .. } = &self.campaign;
        if *model_runs > 0 {
            let failed = failures.len();
            writeln!(
                out,
                "campaign  {model_runs} runs in the model and {lockstep_runs} in lockstep, {failed} failed"
            )?;
        }
        let [lines, bits] = [self.coverage, self.bit_coverage].map(|share| 100.0 * share);
        if !self.cases.is_empty() {
            writeln!(out, "coverage  {lines:.1}% of lines, {bits:.1}% of bits")?;
        }
        write!(out, "Wrote {} and {INDEX} to {}.", FILES.join(", "), self.folder)
    }
}
