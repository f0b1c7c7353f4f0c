//! A workload as a user gives it: a file of jobs, or of one program.

use crate::exchange::Algorithm;
use crate::flow_sizes::FlowSizes;
use crate::job::{Endpoints, Job, Work};
use crate::pattern::Pattern;
use crate::program::{MOST_RANKS, Program};
use crate::settings::{SIZE_SCALES, Settings, TimeUnit};
use crate::{chakra, goal, htsim};
use flitsmith_base::{Error, Source};
use flitsmith_spec::{Reader, read_toml};
use serde::Serialize;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// A job has one of these keys.
const KINDS: [&str; 4] = ["traffic", "workload", "pattern", "flow_sizes"];
const PATTERN_KEYS: [&str; 5] = ["bytes", "iterations", "compute_cycles", "window", "dims"];
const FORMATS: &str = "a GOAL schedule, an htsim connection matrix or a Chakra trace";
const MOST_PACKET_FLITS: u64 = 65_536;

/// The jobs of a run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct JobFile {
    /// Where it was read from.
    pub file: String,
    /// How.
    #[serde(flatten)]
    pub settings: Settings,
    /// There is at least one.
    #[serde(skip)]
    pub jobs: Vec<Job>,
    /// What a user may not expect of it.
    #[serde(skip)]
    pub notes: Vec<String>,
}

/// What a text holds.
enum Format {
    Jobs,
    Goal,
    Htsim,
}

impl Format {
    /// By the first line that only one of them could have.
    fn of(source: &Source) -> Option<Self> {
        source.text.lines().find_map(|line| {
            let line = line.trim_start();
            let word =
                line.trim_start_matches(['[', ' ']).split([' ', '\t', ']', '=', '.']).next()?;
            match word.to_lowercase().as_str() {
                "job" | "jobs" => Some(Self::Jobs),
                "num_ranks" | "rank" => Some(Self::Goal),
                "nodes" | "connections" => Some(Self::Htsim),
                _ if line.starts_with("/*") || line.starts_with("//") => Some(Self::Goal),
                _ => (line.starts_with(char::is_numeric) && line.contains("->"))
                    .then_some(Self::Htsim),
            }
        })
    }
}

impl JobFile {
    /// Reads a job file, a GOAL schedule or an htsim matrix, told apart by content, or the `.et` file of
    /// any rank of a Chakra trace. A program by itself is one job, on the lowest endpoints.
    pub fn read(path: &Path, settings: Settings) -> Result<Self, Error> {
        settings.check()?;
        let file = path.display().to_string();
        let mut all = Self { file, settings, jobs: Vec::new(), notes: Vec::new() };
        match text(path)? {
            Some(source) if matches!(Format::of(&source), Some(Format::Jobs)) => {
                let mut fault = None;
                let read = read_toml(&source, |reader| all.read_jobs(reader, path, &mut fault));
                read.and(fault.map_or(Ok(()), Err))?;
            }
            source => {
                let work = Work::Program(program(path, source, &settings, &mut all.notes)?);
                let stem = chakra::stem(path).map_or(path, Path::new).file_stem();
                all.jobs.push(Job {
                    name: stem.unwrap_or_default().display().to_string(),
                    endpoints: Endpoints::Placed { count: work.ranks(), is_random: false },
                    work,
                    load: None,
                    packet_flits: None,
                    start_cycle: 0,
                    class: 0,
                    ordered: None,
                    is_congestor: false,
                    places: Vec::new(),
                });
            }
        }
        Ok(all)
    }

    /// Whether any job comes to an end by itself.
    pub fn is_finite(&self) -> bool {
        self.jobs.iter().any(Job::is_finite)
    }

    /// Whether any job takes its load from the run.
    pub fn follows_load(&self) -> bool {
        self.jobs.iter().any(|job| !job.is_finite() && job.load.is_none())
    }

    /// The same with its congestors silent, if it has any.
    pub fn without_congestors(&self) -> Option<Self> {
        let mut quiet = self.jobs.iter().any(|job| job.is_congestor).then(|| self.clone())?;
        for job in quiet.jobs.iter_mut().filter(|job| job.is_congestor) {
            job.load = Some(0.0);
        }
        Some(quiet)
    }

    /// `fault` takes the first that lies in another file.
    fn read_jobs(&mut self, reader: &mut Reader, path: &Path, fault: &mut Option<Error>) {
        reader.number_or("format", 1..=flitsmith_spec::FORMAT, 1);
        for index in 0..reader.count("job") {
            let job = self.job(reader, index, path, fault);
            if self.jobs.iter().any(|other| other.name == job.name) {
                let problem = format!("two jobs are called {:?}", job.name);
                reader.refuse(&format!("job[{index}].name"), problem, "rename one");
            }
            self.jobs.push(job);
        }
        if self.jobs.is_empty() {
            reader.refuse("job", format!("{} has no job", self.file), "head each one `[[job]]`");
        }
    }

    fn job(
        &mut self,
        reader: &mut Reader,
        index: usize,
        path: &Path,
        fault: &mut Option<Error>,
    ) -> Job {
        let key = |name: &str| format!("job[{index}].{name}");
        let located = ["name", "endpoints", "class"].into_iter().chain(KINDS);
        let places: Vec<_> = located
            .filter_map(|name| reader.place(&key(name)).map(|(source, span)| (name, source, span)))
            .collect();
        let given: Vec<_> =
            KINDS.into_iter().filter(|it| reader.place(&key(it)).is_some()).collect();
        if given.len() != 1 {
            let at = given.get(1).or(places.first().map(|(name, ..)| name)).unwrap_or(&"");
            let problem = format!("job {index} must have one of `{}`", KINDS.join("`, `"));
            reader.refuse(&key(at), problem, "give it exactly one; jobs may share endpoints");
        }
        let settings = self.settings_of(reader, &key);
        let [traffic, workload, _, flow_sizes] = KINDS.map(|name| reader.text(&key(name)));
        let beside = |name: &str| -> PathBuf { path.with_file_name(name.replace('\\', "/")) };
        let work = match (workload, flow_sizes) {
            (Some(name), _) => text(&beside(&name))
                .and_then(|source| program(&beside(&name), source, &settings, &mut self.notes))
                .map(Work::Program),
            (_, Some(name)) => FlowSizes::read(&beside(&name), &settings).map(Work::Flows),
            _ if given.contains(&"pattern") => {
                Ok(Work::Pattern(Pattern::read(reader, key, &settings)))
            }
            _ => Ok(Work::Traffic(traffic.unwrap_or_default())),
        };
        let work = work.unwrap_or_else(|error| {
            fault.get_or_insert(error);
            Work::Traffic(String::new())
        });
        if !matches!(work, Work::Pattern(_)) {
            PATTERN_KEYS.iter().for_each(|name| reader.needs(&key(name), "pattern"));
        }
        let share = |value: &Value| value.as_f64().filter(|it| (0.0..=1.0).contains(it));
        let flits = |value: &Value| {
            Some(value.as_u64().filter(|it| (1..=MOST_PACKET_FLITS).contains(it))? as u32)
        };
        let job = Job {
            name: reader.text(&key("name")).unwrap_or(format!("job {index}")),
            endpoints: endpoints(reader, &key, work.ranks()),
            load: reader.optional(&key("load"), "a number from 0 to 1", share),
            packet_flits: reader.optional(
                &key("packet_flits"),
                &format!("a whole number from 1 to {MOST_PACKET_FLITS}, or a list of them"),
                |value| match value.as_array().filter(|all| !all.is_empty()) {
                    Some(all) => all.iter().map(flits).collect(),
                    None => Some(vec![flits(value)?]),
                },
            ),
            start_cycle: reader.number_or(&key("start_cycle"), 0..=1 << 50, 0) as u64,
            class: reader.number_or(&key("class"), 0..=255, 0),
            ordered: reader.optional(
                &key("ordered"),
                "true, false or a share from 0 to 1",
                |value| share(value).or(value.as_bool().map(f64::from)),
            ),
            is_congestor: reader.flag(&key("congestor"), false),
            work,
            places,
        };
        if job.is_finite() {
            for name in ["load", "congestor"] {
                reader.needs(&key(name), "traffic` or `flow_sizes");
            }
        } else {
            reader.needs(&key("start_cycle"), "workload` or `pattern");
        }
        job
    }

    fn settings_of(&self, reader: &mut Reader, key: &impl Fn(&str) -> String) -> Settings {
        let scale = |value: &Value| value.as_f64().filter(|it| SIZE_SCALES.contains(it));
        let size_scale = reader.optional(&key("size_scale"), "a factor, such as 0.01", scale);
        let start_unit = reader.optional_choice(&key("start_unit"), &TimeUnit::ALL);
        let collectives = reader.optional_choice(&key("collectives"), &Algorithm::ALL);
        Settings {
            size_scale: size_scale.unwrap_or(self.settings.size_scale),
            start_unit: start_unit.or(self.settings.start_unit),
            collectives: collectives.unwrap_or(self.settings.collectives),
            ..self.settings
        }
    }
}

fn endpoints(
    reader: &mut Reader,
    key: &impl Fn(&str) -> String,
    ranks: Option<usize>,
) -> Endpoints {
    let is_random = reader.choice(&key("placement"), &[("linear", false), ("random", true)]);
    match reader.optional(&key("endpoints"), "", |value| Some(value.is_number())) {
        None => Endpoints::Placed { count: ranks, is_random },
        Some(true) => {
            let count = reader.optional_number(&key("endpoints"), 1..=MOST_RANKS as usize);
            Endpoints::Placed { count, is_random }
        }
        Some(false) => {
            reader.needs(&key("placement"), "endpoints = COUNT");
            Endpoints::Listed(
                reader.ranges(&key("endpoints"), MOST_RANKS as usize).unwrap_or_default(),
            )
        }
    }
}

/// That of a file, unless it is a trace.
fn text(path: &Path) -> Result<Option<Arc<Source>>, Error> {
    chakra::stem(path).is_none().then(|| Source::read(path)).transpose()
}

fn program(
    path: &Path,
    text: Option<Arc<Source>>,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Arc<Program>, Error> {
    let Some(source) = text else { return chakra::read(path, settings, notes).map(Arc::new) };
    match Format::of(&source) {
        Some(Format::Goal) => goal::read(&source, settings, notes).map(Arc::new),
        Some(Format::Htsim) => htsim::read(&source, settings, notes).map(Arc::new),
        Some(Format::Jobs) => {
            let problem = format!("{} is a job file, and no program", source.name);
            Err(Error::input(problem, format!("give {FORMATS}")))
        }
        None => {
            let problem = "the file has no `[[job]]`, `num_ranks` or `Nodes`";
            Err(Error::input(problem, format!("give a job file, {FORMATS}")).at(&source, 0..0))
        }
    }
}
