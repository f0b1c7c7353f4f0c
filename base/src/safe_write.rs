//! Writes files so that nothing of the user's is lost and no half-written file is left.

use crate::content::Content;
use crate::digest::digest_of;
use crate::error::Error;
use crate::scratch::Scratch;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::Write;
use std::path::{Component, Path, PathBuf};

/// Beside the staged files: their names and digests. By this the run after a kill knows them for its own.
const JOURNAL: &str = "journal.json";

/// A file that is to be written.
pub(crate) struct Planned<'a> {
    pub name: &'a str,
    content: &'a dyn Content,
    pub digest: String,
}

impl<'a> Planned<'a> {
    pub fn new(name: &'a str, content: &'a dyn Content) -> Result<Self, Error> {
        let digest = digest_of(|hasher| content.copy_to(hasher));
        let digest = digest.map_err(|error| Error::io("write", name.as_ref(), &error))?;
        Ok(Self { name, content, digest })
    }
}

/// Replaces one file at once.
pub(crate) fn write_file(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let directory =
        path.parent().filter(|parent| *parent != Path::new("")).unwrap_or(Path::new("."));
    let write = || {
        std::fs::create_dir_all(directory)?;
        let create = |path: &Path| File::create_new(path);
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
    let files = files.iter().map(|(name, text)| Planned::new(name, text));
    write_planned(directory, &files.collect::<Result<Vec<_>, _>>()?, written, force)
}

pub(crate) fn write_planned(
    directory: &Path,
    files: &[Planned],
    written: Option<&BTreeMap<String, String>>,
    force: bool,
) -> Result<(), Error> {
    let _writing = crate::interrupt::writing();
    // Everything is on the disk before anything is replaced, so a full disk changes nothing.
    let staged = stage_folder(directory, files, written, force)?;
    let is_inside =
        |name: &str| Path::new(name).components().all(|c| matches!(c, Component::Normal(_)));
    let is_old = |name: &str| is_inside(name) && files.iter().all(|new| new.name != name);
    for (name, known) in own_files(directory, written).iter().filter(|(name, _)| is_old(name)) {
        let path = directory.join(name);
        if existing_digest(&path)?.is_some_and(|old| old == *known) {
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
    files: &[Planned],
    written: Option<&BTreeMap<String, String>>,
    force: bool,
) -> Result<Staged, Error> {
    let (index, own) = (files.last().filter(|_| written.is_some()), own_files(directory, written));
    let mut changed = Vec::new();
    for file @ Planned { name, digest, .. } in files {
        let path = directory.join(name);
        let is_listed = written.is_some_and(|written| written.contains_key(*name));
        match existing_digest(&path)? {
            Some(old) if old == *digest => continue,
            None => {}
            Some(_) if index.is_some_and(|index| index.name == *name) => {}
            Some(old) if (force && is_listed) || own.contains(&(name.to_string(), old.clone())) => {
            }
            Some(_) if is_listed => return Err(edited(&path)),
            Some(_) => {
                let problem =
                    format!("{} is in the way, and Flitsmith did not write it", path.display());
                return Err(Error::input(problem, "move it away, or choose another folder"));
            }
        }
        changed.push(file);
    }
    let stage = || {
        std::fs::create_dir_all(directory)?;
        let (scratch, mut paths) = (Scratch::beside_abandoned(directory)?, Vec::new());
        let journal: Vec<_> = changed.iter().map(|file| (file.name, &file.digest)).collect();
        std::fs::write(scratch.path().join(JOURNAL), serde_json::to_vec(&journal)?)?;
        for (index, file) in changed.iter().enumerate() {
            paths.push(directory.join(file.name));
            paths[index].parent().map(std::fs::create_dir_all).transpose()?;
            file.content.copy_to(&mut File::create(scratch.path().join(index.to_string()))?)?;
        }
        Ok(Staged { scratch, paths })
    };
    stage().map_err(|error| Error::io("write", directory, &error))
}

pub(crate) fn edited(path: &Path) -> Error {
    let problem = format!("{} was edited after Flitsmith wrote it", path.display());
    Error::input(problem, "move it away, or add ‹force› to lose the edits")
}

fn existing_digest(path: &Path) -> Result<Option<String>, Error> {
    with_existing(path, |path| {
        digest_of(|hasher| std::io::copy(&mut File::open(path)?, hasher).map(drop))
    })
}

/// What `read` gives for the file at `path`, if there is one.
pub(crate) fn with_existing<T>(
    path: &Path,
    read: fn(&Path) -> std::io::Result<T>,
) -> Result<Option<T>, Error> {
    match std::fs::symlink_metadata(path) {
        Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => {
            let problem = format!("{} is in the way, and is no plain file", path.display());
            Err(Error::input(problem, "move it away, or choose another folder"))
        }
        _ => read(path).map(Some).map_err(|error| Error::io("write", path, &error)),
    }
}
