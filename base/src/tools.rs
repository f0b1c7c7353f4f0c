//! Finds and runs outside programs.

use std::path::PathBuf;
use std::process::{Command, Stdio};

/// How much of a failed tool's output is shown.
const SHOWN_LINES: usize = 20;

/// Where a program is on the PATH.
pub fn on_path(name: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// Runs `command` and gives its standard output, or else what went wrong.
pub fn output(command: &mut Command) -> Result<String, String> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().map_err(|e| format!("`{name}`: {e}"))?;
    if output.status.success() {
        return Ok(String::from_utf8_lossy(&output.stdout).trim().into());
    }
    let log = String::from_utf8_lossy(&output.stderr);
    let lines: Vec<_> = log.lines().take(SHOWN_LINES).collect();
    Err(format!("`{name}` failed ({}):\n{}", output.status, lines.join("\n")))
}
