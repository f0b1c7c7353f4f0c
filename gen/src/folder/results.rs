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
    mut files: Vec<(String, String)>,
    force: bool,
) -> Result<(), Error> {
    let digests = files.iter().map(|(path, text)| (path, digest(text.as_bytes())));
    result["sha256"] = json!(digests.collect::<BTreeMap<_, _>>());
    (result["generator"], result["version"]) = ("flitsmith".into(), VERSION.into());
    files.push((index.into(), format!("{result:#}\n")));
    let old = Source::read(&directory.join(index)).ok();
    let old = old.and_then(|old| serde_json::from_str::<Value>(&old.text).ok());
    let old = old.filter(|old| old["generator"] == "flitsmith");
    let written = old.and_then(|mut old| serde_json::from_value(old["sha256"].take()).ok());
    safe_write::write_folder(directory, &files, written.as_ref(), force)
}
