//! Folders of results, such as a sweep's tables and plot.

use super::{digest, safe_write};
use crate::source::Source;
use crate::{Error, VERSION};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;

/// Writes `files`, and `result` with their digests as the JSON file `index`. By that file a later
/// run knows what it may replace.
pub fn write_results(
    directory: &Path,
    index: &str,
    mut result: Value,
    files: Vec<(String, impl Into<Vec<u8>>)>,
    force: bool,
) -> Result<(), Error> {
    let mut files: Vec<(_, Vec<u8>)> =
        files.into_iter().map(|(path, text)| (path, text.into())).collect();
    let digests = files.iter().map(|(path, text)| (path, digest(text)));
    result["sha256"] = json!(digests.collect::<BTreeMap<_, _>>());
    (result["generator"], result["version"]) = ("flitsmith".into(), VERSION.into());
    files.push((index.into(), format!("{result:#}\n").into()));
    safe_write::write_folder(directory, &files, written(directory, index).as_ref(), force)
}

/// Fails now if [`write_results`] would refuse files of these names, so that no long run is lost.
pub fn check_results_folder(
    directory: &Path,
    index: &str,
    names: &[&str],
    force: bool,
) -> Result<(), Error> {
    // No earlier file has this text, so each counts as one to be replaced.
    let files: Vec<_> = names.iter().chain([&index]).map(|name| (name.to_string(), "\0")).collect();
    safe_write::stage_folder(directory, &files, written(directory, index).as_ref(), force).map(drop)
}

fn written(directory: &Path, index: &str) -> Option<BTreeMap<String, String>> {
    let mut old: Value =
        serde_json::from_str(&Source::read(&directory.join(index)).ok()?.text).ok()?;
    serde_json::from_value(old["sha256"].take()).ok().filter(|_| old["generator"] == "flitsmith")
}
