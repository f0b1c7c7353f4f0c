//! The ways to come by a [`Spec`].

use super::entries::Entries;
use super::topology::FORMAT_KEY;
use super::{CUSTOM, Loaded, Spec, booksim};
use flitsmith_base::{Error, Source};
use flitsmith_net::import::is_marked;
use flitsmith_net::{Routing, Topology};
use serde_json::Value;
use std::path::Path;
use std::sync::Arc;

const BUILT_IN: &str = "name = \"dragonfly72\"

[topology]
kind = \"dragonfly\"
routers_per_group = 4
global_links = 2
endpoints_per_router = 2

[router]
vcs = 4
";

impl Spec {
    /// Reads a TOML spec, a topology file or a BookSim configuration, told apart by content. Each
    /// override is `KEY=VALUE`.
    pub fn load(path: &Path, overrides: &[String]) -> Result<Self, Error> {
        let source = Source::read(path)?;
        let base = path.parent().unwrap_or(Path::new(""));
        let names_format = overrides.iter().any(|text| key_of(text) == FORMAT_KEY);
        let is_topology = is_marked(&source.text)
            || (names_format && !source.text.to_lowercase().contains("topology"));
        if !is_topology && booksim::is_booksim(&source.text) {
            let (entries, book) = booksim::translate(&source)?;
            let spec = Self::resolve(entries, overrides, base, Loaded::default())?;
            return Ok(Self { booksim: Some(book), ..spec });
        } else if !is_topology && is_toml(&source.text) {
            return Self::resolve(Entries::from_toml(&source)?, overrides, base, Loaded::default());
        }
        let mut entries = Entries::default();
        entries.put(&source, "topology.kind", "file".into());
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        entries.put(&source, "topology.path", name.into());
        Self::resolve(
            entries,
            overrides,
            base,
            Loaded { topology: Some(source), ..Loaded::default() }.unless(overrides),
        )
    }

    /// Reads the text of a TOML spec. Paths in it are relative to the working directory.
    pub fn from_toml(text: &str, overrides: &[String]) -> Result<Self, Error> {
        Self::resolve(
            Entries::from_toml(&Source::file("spec", text))?,
            overrides,
            Path::new(""),
            Loaded::default(),
        )
    }

    /// A spec with a program's own topology and routing. `text` is TOML with any of the other keys.
    pub fn custom(
        text: &str,
        topology: impl Topology + Send + 'static,
        routing: impl Routing + Send + Sync + 'static,
    ) -> Result<Self, Error> {
        let source = Source::file("spec", text);
        let mut entries = Entries::from_toml(&source)?;
        if entries.get("topology.kind").is_none() {
            entries.put(&source, "topology.kind", CUSTOM.into());
        }
        Self::resolve(
            entries,
            &[],
            Path::new(""),
            Loaded { custom: Some((Arc::new(topology), Arc::new(routing))), ..Loaded::default() },
        )
    }

    /// The built-in example: a dragonfly with 72 endpoints.
    pub fn built_in(overrides: &[String]) -> Result<Self, Error> {
        let entries = Entries::from_toml(&Source::file("the built-in spec", BUILT_IN))?;
        Self::resolve(entries, overrides, Path::new(""), Loaded::default())
    }

    /// From the resolved spec in a manifest, and the folder's copies of the files that it names.
    pub fn from_manifest(
        manifest: &Arc<Source>,
        spec: &Value,
        overrides: &[String],
        loaded: Loaded,
    ) -> Result<Self, Error> {
        if spec["topology"]["kind"] == CUSTOM {
            let fix = "verify it from that program, with `flitsmith_sim::verify`";
            return Err(Error::input(
                format!("{} is of a topology that only a Rust program knows", manifest.name),
                fix,
            ));
        }
        Self::resolve(
            Entries::from_json(manifest, spec),
            overrides,
            Path::new(""),
            loaded.unless(overrides),
        )
    }
}

impl Loaded {
    /// Without the files in whose place an override names another.
    fn unless(self, overrides: &[String]) -> Self {
        let keeps = |name| overrides.iter().all(|text| key_of(text) != name);
        let topology = self.topology.filter(|_| keeps("topology.path"));
        Self { topology, table: self.table.filter(|_| keeps("routing.path")), ..self }
    }
}

fn key_of(text: &str) -> String {
    text.split('=').next().unwrap_or_default().trim().to_lowercase()
}

/// A spec has a table heading, or starts with a key that no edge list or spreadsheet starts with.
fn is_toml(text: &str) -> bool {
    let mut lines =
        text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let is_key = |key: &str| {
        let key = key.trim().to_lowercase();
        !["tors", "servers", "switches", "autoextended", "sep"].contains(&key.as_str())
            && key.starts_with(|c: char| c.is_alphabetic() || c == '"')
    };
    // A matrix may have its rows in brackets.
    let is_heading = |line: &str| {
        line.starts_with('[')
            && !line.trim_start_matches(['[', ' ']).starts_with(|c: char| c.is_ascii_digit())
    };
    let starts_with_key = lines.clone().next().and_then(|line| line.split_once('='));
    starts_with_key.is_some_and(|(key, _)| is_key(key)) || lines.any(is_heading)
}
