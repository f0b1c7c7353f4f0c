//! The configurations of a regression: random ones, or a user's.

use super::case::Case;
use super::faults::Trial;
use super::{draw, faults};
use flitsmith_base::{Error, Source, digest};
use flitsmith_spec::Spec;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::path::{Path, PathBuf};

const MOST_SHRINKS: usize = 150;
/// The flags of `verify` that take no value, and those that take a path to read.
const SWITCHES: [&str; 6] = ["--lint", "--coverage", "--details", "--force", "--json", "--replies"];
const PATH_FLAGS: [&str; 2] = ["--rtl", "--trace"];

impl Case {
    fn drawn(choices: &[usize]) -> Option<Self> {
        draw::configuration(choices).map(|(spec, arguments)| Self {
            spec: Some(spec),
            arguments,
            inputs: String::new(),
        })
    }

    /// Its paths are made absolute, from `base`.
    fn given(words: Vec<String>, base: &Path) -> Self {
        let split = |word: String| match word.split_once('=') {
            Some((flag, value)) if flag.starts_with("--") => vec![flag.into(), value.into()],
            _ => vec![word],
        };
        let mut arguments: Vec<_> = words.into_iter().flat_map(split).collect();
        let (mut paths, mut overrides) = (Vec::new(), Vec::new());
        for index in 0..arguments.len() {
            let before = index.checked_sub(1).map_or("", |before| arguments[before].as_str());
            let is_value = before.starts_with('-') && !SWITCHES.contains(&before);
            if before == "--set" {
                overrides.push(arguments[index].clone());
            } else if PATH_FLAGS.contains(&before)
                || !(is_value || arguments[index].starts_with('-'))
            {
                let path = base.join(&arguments[index]);
                let path = std::path::absolute(&path).unwrap_or(path);
                arguments[index] = path.display().to_string();
                paths.push(path);
            }
        }
        let digest = |path: &PathBuf| {
            Spec::load(path, &overrides).map_or_else(|_| contents(path), |it| it.digest())
        };
        Self { spec: None, arguments, inputs: paths.iter().map(digest).collect() }
    }
}

/// A digest of a file, or of the manifest and the Verilog of a generated folder.
fn contents(path: &Path) -> String {
    let verilog = std::fs::read_dir(path.join("rtl"))
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    let mut files: Vec<_> =
        verilog.chain([path.into(), path.join("manifest.json"), path.join("files.f")]).collect();
    files.sort();
    digest(&files.iter().flat_map(std::fs::read).flatten().collect::<Vec<_>>())
}

/// The cases, in the order that they are reported.
pub struct Suite {
    pub(super) cases: Vec<Case>,
    pub(super) trials: Vec<Trial>,
    /// For each random case, the ways to simplify it.
    trees: Vec<Box<dyn ValueTree<Value = Vec<usize>>>>,
}

impl Suite {
    /// `count` configurations that Flitsmith accepts. A larger count starts with the same ones.
    pub fn random(count: usize, seed: u64) -> Self {
        let mut runner =
            TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
        let trees = std::iter::from_fn(|| draw::ranges().new_tree(&mut runner).ok());
        let legal = trees.filter_map(|tree| {
            Some((Case::drawn(&tree.current())?, Box::new(tree) as Box<dyn ValueTree<Value = _>>))
        });
        let (cases, trees) = legal.take(count).unzip();
        Self { cases, trees, trials: Vec::new() }
    }

    /// The same, with a fault campaign of so many runs in lockstep.
    pub fn with_campaign(self, lockstep: usize, seed: u64) -> Self {
        Self { trials: faults::trials(lockstep, seed), ..self }
    }

    /// Each of `specs` with the default run, and each line of `list`, whose paths are relative to it.
    pub fn listed(specs: &[PathBuf], list: Option<&Path>) -> Result<Self, Error> {
        specs.iter().try_for_each(|path| Spec::load(path, &[]).map(drop))?;
        let mut cases: Vec<_> = specs
            .iter()
            .map(|path| Case::given(vec![path.display().to_string()], Path::new("")))
            .collect();
        if let Some(path) = list {
            let (source, mut start) = (Source::read(path)?, 0);
            for line in source.text.split('\n') {
                let unclosed = || {
                    Error::input(
                        "this line has a quote that never closes",
                        "write the arguments as for a shell",
                    )
                    .at(&source, start..start + line.len())
                };
                let words = shlex::split(line).ok_or_else(unclosed)?;
                let words: Vec<_> = words
                    .into_iter()
                    .skip_while(|word| word == "flitsmith" || word == "verify")
                    .collect();
                cases.extend(
                    (!words.is_empty()).then(|| Case::given(words, path.parent().unwrap_or(path))),
                );
                start += line.len() + 1;
            }
        }
        let empty = || {
            Error::input(
                "the list has no configuration",
                "write the arguments of one `verify` on each line",
            )
        };
        if cases.is_empty() {
            Err(empty())
        } else {
            Ok(Self { cases, trees: Vec::new(), trials: Vec::new() })
        }
    }

    /// The simplest form of a failing case that is found to fail too.
    pub(super) fn shrink(
        &mut self,
        index: usize,
        mut fails: impl FnMut(&Case) -> Result<bool, Error>,
    ) -> Result<Case, Error> {
        let mut simplest = self.cases[index].clone();
        let Some(tree) = self.trees.get_mut(index) else { return Ok(simplest) };
        let mut has_next = tree.simplify();
        for _ in 0..MOST_SHRINKS {
            if !has_next {
                break;
            }
            has_next = match Case::drawn(&tree.current()) {
                Some(case) if fails(&case)? => {
                    simplest = case;
                    tree.simplify()
                }
                _ => tree.complicate() || tree.simplify(),
            };
        }
        Ok(simplest)
    }
}
