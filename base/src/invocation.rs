//! How this process was started, so that it can start itself again.

use crate::error::Error;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::OnceLock;

static SCRIPT: OnceLock<Vec<OsString>> = OnceLock::new();

/// The command runs inside an interpreter. `words` are the path of its script, and the arguments.
pub fn is_script(words: Vec<OsString>) {
    SCRIPT.get_or_init(|| words);
}

/// The command's name and its arguments.
pub fn words() -> Vec<OsString> {
    SCRIPT.get().cloned().unwrap_or_else(|| std::env::args_os().collect())
}

/// The file that runs the command.
pub fn program() -> Result<PathBuf, Error> {
    let script = SCRIPT.get().and_then(|words| words.first()).map(std::path::absolute);
    (script.unwrap_or_else(std::env::current_exe))
        .map_err(|error| Error::io("read", "this program's path".as_ref(), &error))
}
