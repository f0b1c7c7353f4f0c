//! A user in an empty folder.

use serde_json::Value;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

pub const REPOSITORY: &str = env!("CARGO_MANIFEST_DIR");

/// Those that take no value.
const FLAGS: [&str; 13] = [
    "--waveform",
    "--packets",
    "--whole-node",
    "--equal-buffers",
    "--synth-only",
    "--check-netlist",
    "--json",
    "--details",
    "--lint",
    "--slurm",
    "--coverage",
    "--replies",
    "--force",
];

pub struct User {
    folder: TempDir,
    variables: Vec<(&'static str, String)>,
}

impl User {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("a user ").tempdir().unwrap();
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("models");
        Self { folder, variables: vec![("FLITSMITH_CACHE", cache.display().to_string())] }
    }

    pub fn with(mut self, variable: &'static str, value: impl Into<String>) -> Self {
        self.variables.push((variable, value.into()));
        self
    }

    pub fn path(&self, file: &str) -> PathBuf {
        self.folder.path().join(file)
    }

    pub fn read(&self, file: &str) -> String {
        std::fs::read_to_string(self.path(file)).unwrap_or_else(|error| panic!("{file}: {error}"))
    }

    pub fn write(&self, file: &str, text: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        std::fs::write(self.path(file), text).unwrap();
    }

    /// Writes a shell script that can be run.
    pub fn script(&self, file: &str, text: &str) {
        self.write(file, format!("#!/bin/sh\n{text}\n"));
        std::fs::set_permissions(self.path(file), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// Replaces the one place in `file` that has `old`.
    pub fn edit(&self, file: &str, old: &str, new: &str) {
        let text = self.read(file);
        assert_eq!(text.matches(old).count(), 1, "`{old}` in:\n{text}");
        self.write(file, text.replace(old, new));
    }

    /// Runs `flitsmith`. A word such as `router.vcs=4` stands for `--set router.vcs=4`, and
    /// `examples/` and `tests/` are the repository's.
    pub fn run(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    /// The same, not yet started.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flitsmith"));
        let mut is_value = false;
        for word in shlex::split(line).unwrap() {
            if word.contains('=') && !is_value && !word.starts_with(['-', '.']) {
                command.arg("--set");
            }
            is_value = word.starts_with("--") && !FLAGS.contains(&word.as_str());
            let is_example = word.starts_with("examples/") || word.starts_with("tests/");
            command.arg(if is_example { format!("{REPOSITORY}/{word}") } else { word });
        }
        command.current_dir(&self.folder).envs(self.variables.clone());
        command
    }

    /// The JSON of a command that must exit with `status`.
    pub fn exits(&self, status: i32, line: &str) -> Value {
        let output = self.run(&format!("{line} --json"));
        let log = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "flitsmith {line}\n{log}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        self.exits(0, line)
    }

    /// The number at a JSON pointer of a command's result.
    pub fn figure(&self, line: &str, pointer: &str) -> f64 {
        number(&self.json(line), pointer)
    }

    /// All that a command which must exit with `status` writes to standard error.
    pub fn complaint(&self, status: i32, line: &str) -> String {
        let output = self.run(line);
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        assert_eq!(output.status.code(), Some(status), "flitsmith {line}\n{log}");
        log
    }

    /// Runs an outside tool in `folder`, which must succeed, and gives all that it printed.
    pub fn tool(&self, folder: &str, line: &str) -> String {
        let words = shlex::split(line).unwrap();
        let mut command = Command::new(&words[0]);
        command.args(&words[1..]).current_dir(self.path(folder)).envs(self.variables.clone());
        let output = command.output().unwrap_or_else(|e| panic!("{line}: {e}; run `make tools`"));
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert!(output.status.success(), "{line}\n{log}");
        log
    }
}

pub fn number(result: &Value, pointer: &str) -> f64 {
    result.pointer(pointer).and_then(Value::as_f64).unwrap_or_else(|| panic!("{pointer}: {result}"))
}

/// The files in a folder of the repository, by their paths from its root.
pub fn files_in(folder: &str) -> Vec<String> {
    let entries =
        std::fs::read_dir(Path::new(REPOSITORY).join(folder)).unwrap().map(Result::unwrap);
    let files = entries.filter(|entry| entry.path().is_file());
    let mut paths: Vec<_> =
        files.map(|f| format!("{folder}/{}", f.file_name().display())).collect();
    paths.sort();
    paths
}

/// Declares one test for each row, which calls `$check` with the row's value.
macro_rules! cases {
    ($check:ident: $($name:ident => $row:expr,)+) => {$(
        #[test]
        fn $name() {
            $check($row);
        }
    )+};
}
pub(crate) use cases;
