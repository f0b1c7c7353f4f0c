//! What goes into a file: bytes in memory, or rows that were too many to keep there.

use crate::error::Error;
use std::fmt;
use std::fs::File;
use std::io::{self, BufWriter, Seek, Write};
use std::sync::{Arc, Mutex, PoisonError};

/// Can be written out any number of times.
pub trait Content {
    /// Writes all of it.
    fn copy_to(&self, out: &mut dyn Write) -> io::Result<()>;
}

impl<T: AsRef<[u8]>> Content for T {
    fn copy_to(&self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(self.as_ref())
    }
}

/// What the file at this path has.
pub struct OnDisk(pub std::path::PathBuf);

impl Content for OnDisk {
    fn copy_to(&self, out: &mut dyn Write) -> io::Result<()> {
        io::copy(&mut File::open(&self.0)?, out).map(drop)
    }
}

/// Text in a temporary file that has no name, so that a kill leaves nothing behind. Its clones share it.
#[derive(Clone, Debug)]
pub struct Spool(Arc<Mutex<BufWriter<File>>>);

fn unwritable(error: io::Error) -> Error {
    Error::io("write to", &std::env::temp_dir(), &error)
}

impl Spool {
    /// One that starts with `text`.
    pub fn new(text: &str) -> Result<Self, Error> {
        let file = tempfile::tempfile().map_err(unwritable)?;
        let spool = Self(Arc::new(Mutex::new(BufWriter::new(file))));
        spool.add(format_args!("{text}")).map(|()| spool)
    }

    /// Adds text at its end.
    pub fn add(&self, text: fmt::Arguments) -> Result<(), Error> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).write_fmt(text).map_err(unwritable)
    }
}

impl Content for Spool {
    fn copy_to(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut file = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        file.rewind()?;
        io::copy(file.get_mut(), out).map(drop)
    }
}

impl PartialEq for Spool {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
