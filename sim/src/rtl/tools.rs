//! Finds Verilator, the C++ compiler and the build cache, and runs the first two.

use flitsmith_base::tools::output;
use flitsmith_base::{Error, ErrorKind};
use std::path::PathBuf;
use std::process::Command;

const GET_VERILATOR: &str = "install Verilator 5.006 or later: `sudo apt install verilator g++` on \
    Debian or Ubuntu, `brew install verilator` on macOS; or set VERILATOR to its path";
const GET_COMPILER: &str = "install one: `sudo apt install g++` on Debian or Ubuntu, \
    `xcode-select --install` on macOS; or set CXX to its path";

pub(super) fn verilator() -> Command {
    let named = std::env::var_os("VERILATOR").filter(|path| !path.is_empty());
    Command::new(named.unwrap_or("verilator".into()))
}

pub(super) fn compiler() -> Result<Command, Error> {
    let target = env!("FLITSMITH_TARGET");
    let mut build = cc::Build::new();
    build.cpp(true).target(target).host(target).opt_level(0).debug(false).warnings(false);
    build.cargo_metadata(false).cargo_warnings(false).emit_rerun_if_env_changed(false);
    let found = build.no_default_flags(true).try_get_compiler();
    found
        .map(|tool| tool.to_command())
        .map_err(|error| missing("a C++ compiler", &error, GET_COMPILER))
}

fn missing(tool: &str, why: &dyn std::fmt::Display, fix: &str) -> Error {
    Error::new(ErrorKind::Tool, format!("cannot run {tool}: {why}"), fix)
}

/// What Verilator calls itself, if it is there and new enough.
pub fn verilator_version() -> Result<String, Error> {
    let version = output(verilator().arg("--version"))
        .map_err(|why| missing("Verilator", &why, GET_VERILATOR))?;
    match version.split_whitespace().nth(1).and_then(|number| number.parse::<f64>().ok()) {
        Some(5.006..) => Ok(version),
        _ => Err(Error::new(ErrorKind::Tool, format!("{version:?} is too old"), GET_VERILATOR)),
    }
}

/// What the C++ compiler calls itself, if there is one.
pub fn compiler_version() -> Result<String, Error> {
    let text = output(compiler()?.arg("--version"))
        .map_err(|why| missing("a C++ compiler", &why, GET_COMPILER))?;
    Ok(text.lines().next().unwrap_or_default().into())
}

/// Where compiled models are kept. It may be deleted at any time between runs.
pub fn cache_directory() -> PathBuf {
    let variable = |name| std::env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
    let shared = variable("XDG_CACHE_HOME").or_else(|| Some(std::env::home_dir()?.join(".cache")));
    let default = shared.map_or(".flitsmith-cache".into(), |caches| caches.join("flitsmith"));
    let directory = variable("FLITSMITH_CACHE").unwrap_or(default);
    std::path::absolute(&directory).unwrap_or(directory)
}
