//! Turns a Verilog module into a shared library, through a cache that is keyed by content.
//!
//! A build happens in a folder of its own and only its result is moved into the cache, so runs can
//! share the cache, and one that is interrupted leaves nothing that another would use.

use super::netlist::{Role, Unit};
use super::tools;
use super::tools::cache_directory;
use askama::Template;
use flitsmith_base::tools::output;
use flitsmith_base::{Error, ErrorKind, Scratch, digest};
use rayon::prelude::*;
use std::path::{Path, PathBuf};

const VERILATOR_FLAGS: &str = "--cc --top-module harness --prefix Vharness --Mdir . -O3 -Wno-fatal \
    -Wno-lint -Wno-style --no-timing --x-assign fast --x-initial unique --output-split 20000 \
    --output-split-cfuncs 400 --no-decoration";
const COMPILER_FLAGS: &str = "-std=gnu++17 -fPIC -w -pthread -fvisibility=hidden -DVL_USER_FATAL -DVL_USER_STOP -DVL_TIME_CONTEXT";
const RUNTIME: [&str; 4] = ["verilated", "verilated_cov", "verilated_threads", "verilated_vcd_c"];
/// Generated C++ is compiled in batches of about this size, as each pays for Verilator's headers.
const BATCH_BYTES: u64 = 3_000_000;

#[derive(Template)]
#[template(path = "harness.v")]
struct Harness<'a> {
    unit: &'a Unit,
}

#[derive(Template)]
#[template(path = "shim.cpp")]
struct Shim<'a> {
    unit: &'a Unit,
}

/// What a compiled model is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Build {
    /// Long runs.
    Fast,
    /// A run so short that optimising would take longer. So are the next two.
    Quick,
    Traced,
    Covered,
}

/// Verilator and a C++ compiler, both known to run.
pub(super) struct Toolchain {
    /// All that a result depends on, apart from its sources.
    identity: String,
    include: PathBuf,
    cache: PathBuf,
}

impl Toolchain {
    pub fn find() -> Result<Self, Error> {
        let versions = [tools::verilator_version()?, tools::compiler_version()?];
        let root =
            output(tools::verilator().args(["--getenv", "VERILATOR_ROOT"])).map_err(failed)?;
        let command = tools::compiler()?;
        let compiler = (command.get_program(), command.get_args().collect::<Vec<_>>());
        Ok(Self {
            identity: format!("{versions:?} {compiler:?} {VERILATOR_FLAGS} {COMPILER_FLAGS}"),
            include: Path::new(&root).join("include"),
            cache: cache_directory(),
        })
    }

    /// Compiles Verilator's own library, unless the cache has it.
    pub fn runtime(&self) -> Result<PathBuf, Error> {
        let flags = ["-O1", "-DVM_COVERAGE=1"];
        self.cached("runtime", &format!("{RUNTIME:?} {flags:?}"), "o", |folder| {
            let includes = RUNTIME.map(|name| format!("{name}.cpp"));
            self.compile(folder, "result", &includes, &flags)
        })
    }

    /// The library for `unit`. `files` are the paths and texts of the Verilog.
    pub fn library(
        &self,
        unit: &Unit,
        files: &[(String, String)],
        build: Build,
    ) -> Result<PathBuf, Error> {
        let (harness, shim) = (Harness { unit }.to_string(), Shim { unit }.to_string());
        let sources = files.iter().map(|(_, text)| text).chain([&harness, &shim]);
        let content: Vec<_> = sources.map(|text| digest(text.as_bytes())).collect();
        self.cached("model", &format!("{content:?} {build:?}"), "so", |folder| {
            write(&folder.join("shim.cpp"), &shim)?;
            verilate(folder, files, &harness, build)?;
            let [trace, cover] = [("TRACE", Build::Traced), ("COVERAGE", Build::Covered)]
                .map(|(name, wanted)| format!("-DVM_{name}={}", u8::from(build == wanted)));
            let batches =
                batches(folder, build).map_err(|error| Error::io("read", folder, &error))?;
            let objects = batches.par_iter().enumerate().map(|(index, (level, sources))| {
                self.compile(folder, &format!("batch{index}"), sources, &[level, &trace, &cover])
            });
            let objects: Vec<_> = objects.collect::<Result<_, _>>()?;
            let mut link = tools::compiler()?;
            link.current_dir(folder).args(["-shared", "-pthread", "-o", "result"]);
            output(link.args(objects).arg(self.runtime()?)).map_err(failed)?;
            Ok(folder.join("result"))
        })
    }

    fn cached(
        &self,
        kind: &str,
        content: &str,
        extension: &str,
        build: impl FnOnce(&Path) -> Result<PathBuf, Error>,
    ) -> Result<PathBuf, Error> {
        let key = digest(format!("{} {content}", self.identity).as_bytes());
        let path = self.cache.join(format!("{kind}-{}.{extension}", &key[..32]));
        if path.exists() {
            return Ok(path);
        }
        let unusable = |error| {
            let problem = format!("cannot write the build cache {}: {error}", self.cache.display());
            Error::input(problem, "set FLITSMITH_CACHE to a folder that has room")
        };
        std::fs::create_dir_all(&self.cache).map_err(unusable)?;
        let folder = Scratch::within(&self.cache).map_err(unusable)?;
        std::fs::rename(build(folder.path())?, &path).map_err(unusable)?;
        Ok(path)
    }

    /// Compiles `sources` as one unit.
    fn compile(
        &self,
        folder: &Path,
        name: &str,
        sources: &[String],
        flags: &[&str],
    ) -> Result<PathBuf, Error> {
        let (source, object) = (format!("{name}.cc"), format!("{name}.o"));
        let includes: String =
            sources.iter().map(|file| format!("#include \"{file}\"\n")).collect();
        write(&folder.join(&source), &includes)?;
        let mut command = tools::compiler()?;
        command.current_dir(folder).args(COMPILER_FLAGS.split(' ')).args(flags);
        command.arg("-I").arg(&self.include).arg("-I").arg(self.include.join("vltstd"));
        output(command.args(["-c", &source, "-o", &object])).map_err(failed)?;
        Ok(folder.join(object))
    }
}

/// Writes the Verilog under plain names, each in a folder named by its index, and `files.f`.
fn write_sources(folder: &Path, files: &[(String, String)]) -> Result<(), Error> {
    let plain = |c: char| if c.is_ascii_alphanumeric() || c == '.' { c } else { '_' };
    let mut list = String::new();
    for (index, (path, text)) in files.iter().enumerate() {
        let name = Path::new(path).file_name().unwrap_or_default().to_string_lossy();
        let name = format!("{index}/{}", name.chars().map(plain).collect::<String>());
        write(&folder.join(&name), text)?;
        list += &format!("{name}\n");
    }
    write(&folder.join("files.f"), &list)
}

fn verilate(
    folder: &Path,
    files: &[(String, String)],
    harness: &str,
    build: Build,
) -> Result<(), Error> {
    write(&folder.join("harness.v"), harness)?;
    write_sources(folder, files)?;
    let mut command = tools::verilator();
    command.current_dir(folder).args(VERILATOR_FLAGS.split(' ')).args([
        "harness.v",
        "-f",
        "files.f",
    ]);
    command.args::<&[_], _>(match build {
        Build::Traced => &["--trace", "--trace-max-width", "4096"],
        // Each bit of each instance has code of its own, so wider signals would take minutes.
        // With gate optimisation, only the last instance of a module would count.
        Build::Covered => &[
            "--coverage-line",
            "--coverage-toggle",
            "--coverage-max-width",
            "8",
            "-fno-inline",
            "-fno-gate",
        ],
        Build::Fast | Build::Quick => &[],
    });
    output(&mut command).map(drop).map_err(failed)
}

/// Fails on any warning of Verilator's.
pub(super) fn lint(files: &[(String, String)]) -> Result<(), Error> {
    let folder = Scratch::new()?;
    write_sources(folder.path(), files)?;
    let linted = output(tools::verilator().current_dir(folder.path()).args([
        "--lint-only",
        "-Wall",
        "-f",
        "files.f",
    ]));
    linted.map(drop).map_err(|log| match log.contains("%Warning") {
        true => Error::new(
            ErrorKind::Design,
            log,
            "undo any edits to the Verilog, or else please report it with the spec",
        ),
        false => failed(log),
    })
}

/// The generated C++, in batches with their optimisation level. What runs only once gets none.
fn batches(folder: &Path, build: Build) -> std::io::Result<Vec<(&'static str, Vec<String>)>> {
    let mut batches = Vec::new();
    for (level, is_slow) in [("-O1", false), ("-O0", true)] {
        let mut files = Vec::new();
        for entry in std::fs::read_dir(folder)? {
            let entry = entry?;
            let name = entry.file_name().to_string_lossy().into_owned();
            let runs_once =
                build != Build::Fast || name.contains("__Slow") || name.contains("__Syms");
            if name.ends_with(".cpp") && runs_once == is_slow {
                files.push((entry.metadata()?.len(), name));
            }
        }
        files.sort_by(|a, b| b.cmp(a));
        let bytes: u64 = files.iter().map(|(bytes, _)| bytes).sum();
        let mut loads = vec![(0, Vec::new()); bytes.div_ceil(BATCH_BYTES) as usize];
        for (bytes, name) in files {
            if let Some((load, names)) = loads.iter_mut().min() {
                *load += bytes;
                names.push(name);
            }
        }
        batches.extend(loads.into_iter().map(|(_, names)| (level, names)));
    }
    Ok(batches)
}

fn write(path: &Path, text: &str) -> Result<(), Error> {
    let parent = path.parent().unwrap_or(path);
    let written = std::fs::create_dir_all(parent).and_then(|()| std::fs::write(path, text));
    written.map_err(|error| Error::io("write", path, &error))
}

fn failed(log: String) -> Error {
    let fix = "correct any edits to the Verilog; `flitsmith doctor` checks the tools";
    Error::new(ErrorKind::Tool, log, fix)
}
