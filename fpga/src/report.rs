//! What the commands of this crate are asked for, and what they give back.

use crate::UserDesign;
use crate::flow::cells::Usage;
use crate::flow::timing::CriticalPath;
use flitsmith_base::{Error, Source, check_results_folder};
use serde::Serialize;
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;

pub(crate) const INDEX: &str = "synth.json";

/// How far a build goes, and where it writes.
pub struct Options<'a> {
    /// The folder for its files.
    pub folder: &'a Path,
    /// It may replace generated files that were edited.
    pub force: bool,
    /// How many placements to try.
    pub seeds: Option<u32>,
    /// It stops after Yosys.
    pub synth_only: bool,
    /// It runs the self-test on the netlist.
    pub check_netlist: bool,
    /// A router's cost includes its adapters, link layers and registers.
    pub whole_node: bool,
    /// What takes the place of the self-test.
    pub design: Option<UserDesign<'a>>,
}

impl Options<'_> {
    /// Fails now if the folder would refuse the results, whose paths start with `prefixes`, or would
    /// lose a bitstream to a run that makes none.
    pub(crate) fn check_folder(&self, prefixes: &[String], packs: bool) -> Result<(), Error> {
        let index = Source::read(&self.folder.join(INDEX)).ok();
        let old: Value =
            index.and_then(|it| serde_json::from_str(&it.text).ok()).unwrap_or_default();
        if !packs && !self.force && old["parts"][0]["file"].is_string() {
            let problem =
                format!("{} holds a bitstream, and this run makes none", self.folder.display());
            return Err(Error::input(problem, "choose another folder, or add ‹force› to lose it"));
        }
        let names =
            |prefix| ["build.sh", "files.f", "synth.ys"].map(|name| format!("{prefix}{name}"));
        let names: Vec<_> = prefixes.iter().flat_map(names).collect();
        check_results_folder(
            self.folder,
            INDEX,
            &Vec::from_iter(names.iter().map(String::as_str)),
            self.force,
        )
    }
}

/// What a command has to say: its text, its JSON, and whether the design failed.
pub struct Answer {
    /// For a person to read.
    pub text: String,
    /// The same for a program.
    pub json: Value,
    /// The check that failed, if one did.
    pub failure: Option<Error>,
}

#[derive(Default, Serialize)]
pub(crate) struct Figures {
    #[serde(flatten)]
    pub usage: Usage,
    pub fmax_mhz: Option<f64>,
    pub by_part: BTreeMap<&'static str, Usage>,
    pub critical_path: Option<CriticalPath>,
}

impl std::fmt::Display for Figures {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        writeln!(out, "{:14}{:>7}{:>7}{:>7}", "", "LUTs", "FFs", "BRAMs")?;
        for (part, Usage { luts, ffs, brams }) in
            self.by_part.iter().chain([(&"total", &self.usage)])
        {
            writeln!(out, "{part:14}{luts:7}{ffs:7}{brams:7}")?;
        }
        let timing = self.fmax_mhz.zip(self.critical_path.as_ref());
        timing.map_or(Ok(()), |(mhz, path)| {
            writeln!(out, "clock rate    {mhz} MHz\ncritical path {path}")
        })
    }
}
