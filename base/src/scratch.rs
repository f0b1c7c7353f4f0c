//! Temporary folders that a later run removes if this one is killed.

use crate::error::Error;
use rustix::fs::{FlockOperation, flock};
use std::fs::File;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

const PREFIX: &str = ".flitsmith-";
/// A file in the folder, which is locked for as long as its process lives.
const LOCK: &str = ".flitsmith-lock";

/// A temporary folder.
pub struct Scratch {
    folder: TempDir,
    _lock: File,
}

impl Scratch {
    /// One among the system's temporary files.
    pub fn new() -> Result<Self, Error> {
        let parent = std::env::temp_dir();
        Self::within(&parent).map_err(|error| Error::io("write", &parent, &error))
    }

    /// One in `parent`, from which those of killed runs are removed first.
    pub fn within(parent: &Path) -> std::io::Result<Self> {
        Self::remove_abandoned(parent);
        Self::beside_abandoned(parent)
    }

    pub(crate) fn beside_abandoned(parent: &Path) -> std::io::Result<Self> {
        let folder = tempfile::Builder::new().prefix(PREFIX).tempdir_in(parent)?;
        let lock = tempfile::NamedTempFile::new_in(&folder)?;
        // Where files cannot be locked, no other run takes the folder for abandoned either.
        let _ = flock(&lock, FlockOperation::NonBlockingLockExclusive);
        Ok(Self { _lock: lock.persist(folder.path().join(LOCK))?, folder })
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub(crate) fn abandoned(parent: &Path) -> impl Iterator<Item = PathBuf> {
        let entries = std::fs::read_dir(parent).into_iter().flatten().flatten();
        let own = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
        let is_free = |folder: &PathBuf| {
            File::open(folder.join(LOCK))
                .is_ok_and(|lock| flock(lock, FlockOperation::NonBlockingLockShared).is_ok())
        };
        own.map(|entry| entry.path()).filter(is_free)
    }

    pub(crate) fn remove_abandoned(parent: &Path) {
        Self::abandoned(parent).for_each(|folder| drop(std::fs::remove_dir_all(folder)));
    }
}

impl AsRef<Path> for Scratch {
    fn as_ref(&self) -> &Path {
        self.path()
    }
}
