//! Writes files so that nothing of the user's is lost and no half-written file is left.

use super::digest;
use crate::Error;
use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use tempfile::TempPath;

/// Writes `bytes` to a temporary file beside `path`, which is removed unless it is persisted.
pub(super) fn stage(path: &Path, bytes: &[u8]) -> Result<TempPath, Error> {
    let directory =
        path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let write = || {
        std::fs::create_dir_all(directory)?;
        let create = |path: &Path| std::fs::File::create_new(path);
        let mut file = tempfile::Builder::new().prefix(".flitsmith-").make_in(directory, create)?;
        file.write_all(bytes)?;
        Ok(file.into_temp_path())
    };
    write().map_err(|error| Error::io("write", path, &error))
}

pub(super) fn commit(staged: TempPath, path: &Path) -> Result<(), Error> {
    staged.persist(path).map_err(|failure| Error::io("write", path, &failure.error))
}

/// Makes `directory` hold `files`, and drops those of an earlier run. The last file is the index,
/// which lists the others' digests; `written` has those of the index that is there, if one is.
///
/// A file is replaced or removed only if the old index has its digest. `force` also replaces files
/// that the index lists and that were edited since. An edited file that is dropped stays, as the user's.
pub(super) fn write_folder(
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
    for (name, known) in written.into_iter().flatten().filter(|(name, _)| is_old(name)) {
        let path = directory.join(name);
        if read_existing(&path)?.is_some_and(|old| digest(&old) == *known) {
            std::fs::remove_file(&path).map_err(|error| Error::io("remove", &path, &error))?;
        }
    }
    staged.into_iter().try_for_each(|(staged, path)| commit(staged, &path))
}

/// Writes each file that would change under a temporary name, if it may be replaced.
pub(super) fn stage_folder(
    directory: &Path,
    files: &[(String, impl AsRef<[u8]>)],
    written: Option<&BTreeMap<String, String>>,
    force: bool,
) -> Result<Vec<(TempPath, PathBuf)>, Error> {
    let (index, none) = (files.last().filter(|_| written.is_some()), BTreeMap::new());
    let written = written.unwrap_or(&none);
    let mut changed = Vec::new();
    for (name, text) in files {
        let path = directory.join(name);
        let old = read_existing(&path)?;
        match (&old, written.get(name)) {
            (Some(old), _) if old == text.as_ref() => continue,
            (None, _) => {}
            (Some(_), _) if index.is_some_and(|(index, _)| index == name) => {}
            (Some(old), Some(known)) if force || digest(old) == *known => {}
            (Some(_), Some(_)) => return Err(edited(&path)),
            (Some(_), None) => {
                let problem =
                    format!("{} is in the way, and Flitsmith did not write it", path.display());
                return Err(Error::input(problem, "move it away, or choose another folder"));
            }
        }
        changed.push((path, text));
    }
    changed.into_iter().map(|(path, text)| Ok((stage(&path, text.as_ref())?, path))).collect()
}

pub(super) fn edited(path: &Path) -> Error {
    let problem = format!("{} was edited after Flitsmith wrote it", path.display());
    Error::input(problem, "move it away, or add `--force` to lose the edits")
}

pub(super) fn read_existing(path: &Path) -> Result<Option<Vec<u8>>, Error> {
    match std::fs::symlink_metadata(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => {
            let problem = format!("{} is in the way, and is no plain file", path.display());
            Err(Error::input(problem, "move it away, or choose another folder"))
        }
        _ => std::fs::read(path).map(Some).map_err(|error| Error::io("write", path, &error)),
    }
}
