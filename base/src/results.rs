//! Folders of results, such as a sweep's tables and plot.

use crate::content::Content;
use crate::digest::digest;
use crate::error::Error;
use crate::safe_write::Planned;
use crate::source::Source;
use crate::{VERSION, safe_write};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Writes `files`, and `result` with their digests as the JSON file `index`. By that file a later
/// run knows what it may replace.
pub fn write_results(
    directory: &Path,
    index: &str,
    result: Value,
    files: Vec<(String, impl Content)>,
    force: bool,
) -> Result<(), Error> {
    let files = files.iter().map(|(name, content)| (name.as_str(), content as &dyn Content));
    write_contents(directory, index, result, files.collect(), force)
}

/// The same for files of several kinds.
pub fn write_contents(
    directory: &Path,
    index: &str,
    mut result: Value,
    files: Vec<(&str, &dyn Content)>,
    force: bool,
) -> Result<(), Error> {
    let files = files.into_iter().map(|(name, content)| Planned::new(name, content));
    let mut files: Vec<_> = files.collect::<Result<_, _>>()?;
    result["sha256"] = json!(BTreeMap::from_iter(files.iter().map(|it| (it.name, &it.digest))));
    (result["generator"], result["version"]) = ("flitsmith".into(), VERSION.into());
    let text = format!("{result:#}\n");
    files.push(Planned::new(index, &text)?);
    safe_write::write_planned(directory, &files, written(directory, index).as_ref(), force)
}

/// Fails now if [`write_results`] would refuse files of these names, so that no long run is lost.
pub fn check_results_folder(
    directory: &Path,
    index: &str,
    names: &[&str],
    force: bool,
) -> Result<(), Error> {
    // No earlier file has this text, so each counts as one to be replaced.
    let files = names.iter().chain([&index]).map(|name| Planned::new(name, &"\0"));
    let files: Vec<_> = files.collect::<Result<_, _>>()?;
    let paths: Vec<_> = files.iter().map(|file| directory.join(file.name)).collect();
    let folders = paths.iter().flat_map(|path| path.ancestors().skip(1));
    let new: BTreeSet<_> = folders.filter(|folder| !folder.exists()).collect();
    let written = written(directory, index);
    let checked = safe_write::stage_folder(directory, &files, written.as_ref(), force).map(drop);
    for folder in new.into_iter().rev() {
        let _ = std::fs::remove_dir(folder);
    }
    checked
}

/// Writes one file. In a format that has comments, which `comment` opens and closes, a last line with
/// its digest lets a later run replace it.
pub fn write_file(
    path: &Path,
    text: &str,
    comment: Option<[&str; 2]>,
    force: bool,
) -> Result<(), Error> {
    const MARK: &str = "Written by Flitsmith; sha256 ";
    let signed = |text: &str| match comment {
        Some([open, close]) => format!("{text}{open} {MARK}{}{close}\n", digest(text.as_bytes())),
        None => text.into(),
    };
    let (new, old) = (
        signed(text),
        safe_write::with_existing(path, |path| std::fs::read(path))?
            .map(|old| String::from_utf8_lossy(&old).into_owned()),
    );
    if let Some(old) = old.filter(|old| *old != new) {
        let body = &old[..old.trim_end().rfind('\n').map_or(0, |end| end + 1)];
        if !old[body.len()..].contains(MARK) {
            let problem = format!(
                "{} is in the way, and has no mark that Flitsmith wrote it",
                path.display()
            );
            return Err(Error::input(problem, "move it away, or choose another name"));
        } else if signed(body) != old && !force {
            return Err(safe_write::edited(path));
        }
    }
    let _writing = crate::interrupt::writing();
    safe_write::write_file(path, new.as_bytes())
}

fn written(directory: &Path, index: &str) -> Option<BTreeMap<String, String>> {
    let mut old: Value =
        serde_json::from_str(&Source::read(&directory.join(index)).ok()?.text).ok()?;
    serde_json::from_value(old["sha256"].take()).ok().filter(|_| old["generator"] == "flitsmith")
}
