//! Writes files so that nothing of the user's is lost and no half-written file is left.

use crate::digest::digest;
use crate::error::Error;
use crate::scratch::Scratch;
use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Component, Path, PathBuf};

/// Beside the staged files: their names and digests. By this the run after a kill knows them for its own.
const JOURNAL: &str = "journal.json";

/// Replaces one file at once.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let directory =
        path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let write = || {
        std::fs::create_dir_all(directory)?;
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut file = tempfile::Builder::new().prefix(".flitsmith-").make_in(directory, create)?;
        file.write_all(bytes)?;
        Ok(file.persist(path).map(drop)?)
    };
    write().map_err(|error| Error::io("write", path, &error))
}

/// Makes `directory` hold `files`, and drops those of an earlier run. The last file is the index,
/// which lists the others' digests; `written` has those of the index that is there, if one is.
///
/// A file is replaced or removed only if the old index has its digest. `force` also replaces files
/// that the index lists and that were edited since. An edited file that is dropped stays, as the user's.
pub fn write_folder(
    directory: &Path,
    files: &[(String, impl AsRef<[u8]>)],
    written: Option<&BTreeMap<String, String>>,
    force: bool,
) -> Result<(), Error> {
    let _writing = crate::interrupt::writing();
    // Everything is on the disk before anything is replaced, so a full disk changes nothing.
    let staged = stage_folder(directory, files, written, force)?;
    let is_inside =
        |name: &str| Path::new(name).components().all(|c| matches!(c, Component::Normal(_)));
    let is_old = |name: &str| is_inside(name) && files.iter().all(|(new, _)| new != name);
    for (name, known) in own_files(directory, written).iter().filter(|(name, _)| is_old(name)) {
        let path = directory.join(name);
        if read_existing(&path)?.is_some_and(|old| digest(&old) == *known) {
            std::fs::remove_file(&path).map_err(|error| Error::io("remove", &path, &error))?;
        }
    }
    for (index, path) in staged.paths.iter().enumerate() {
        let from = staged.scratch.path().join(index.to_string());
        std::fs::rename(from, path).map_err(|error| Error::io("write", path, &error))?;
    }
    Scratch::remove_abandoned(directory);
    Ok(())
}

/// Files that are named by their place in `paths`.
pub(crate) struct Staged {
    scratch: Scratch,
    paths: Vec<PathBuf>,
}

/// The names and digests in the index, and of what killed runs were writing.
fn own_files(
    directory: &Path,
    written: Option<&BTreeMap<String, String>>,
) -> BTreeSet<(String, String)> {
    let journal = |folder: PathBuf| -> Option<Vec<(String, String)>> {
        serde_json::from_slice(&std::fs::read(folder.join(JOURNAL)).ok()?).ok()
    };
    let interrupted = Scratch::abandoned(directory).filter_map(journal).flatten();
    interrupted.chain(written.cloned().unwrap_or_default()).collect()
}

/// Writes each file that would change to a temporary folder, if it may be replaced.
pub(crate) fn stage_folder(
    directory: &Path,
    files: &[(String, impl AsRef<[u8]>)],
    written: Option<&BTreeMap<String, String>>,
    force: bool,
) -> Result<Staged, Error> {
    let (index, own) = (files.last().filter(|_| written.is_some()), own_files(directory, written));
    let mut changed = Vec::new();
    for (name, text) in files {
        let path = directory.join(name);
        let is_listed = written.is_some_and(|written| written.contains_key(name));
        match read_existing(&path)? {
            Some(old) if old == text.as_ref() => continue,
            None => {}
            Some(_) if index.is_some_and(|(index, _)| index == name) => {}
            Some(old) if (force && is_listed) || own.contains(&(name.clone(), digest(&old))) => {}
            Some(_) if is_listed => return Err(edited(&path)),
            Some(_) => {
                let problem =
                    format!("{} is in the way, and Flitsmith did not write it", path.display());
                return Err(Error::input(problem, "move it away, or choose another folder"));
            }
        }
        changed.push((name, text.as_ref()));
    }
    let stage = || {
        std::fs::create_dir_all(directory)?;
        let (scratch, mut paths) = (Scratch::beside_abandoned(directory)?, Vec::new());
        let journal: Vec<_> = changed.iter().map(|(name, text)| (name, digest(text))).collect();
        std::fs::write(scratch.path().join(JOURNAL), serde_json::to_vec(&journal)?)?;
        for (index, (name, text)) in changed.iter().enumerate() {
            paths.push(directory.join(name));
            paths[index].parent().map(std::fs::create_dir_all).transpose()?;
            std::fs::write(scratch.path().join(index.to_string()), text)?;
        }
        Ok(Staged { scratch, paths })
    };
    stage().map_err(|error| Error::io("write", directory, &error))
}

pub(crate) fn edited(path: &Path) -> Error {
    let problem = format!("{} was edited after Flitsmith wrote it", path.display());
    Error::input(problem, "move it away, or add ‹force› to lose the edits")
}

pub(crate) fn read_existing(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match std::fs::symlink_metadata(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => {
            let problem = format!("{} is in the way, and is no plain file", path.display());
            Err(Error::input(problem, "move it away, or choose another folder"))
        }
        _ => std::fs::read(path).map(Some).map_err(|error| Error::io("write", path, &error)),
    }
}
