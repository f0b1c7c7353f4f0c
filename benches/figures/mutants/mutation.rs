//! One wrong operator or constant in a generated folder.

use std::fmt;
use std::path::{Path, PathBuf};

const SWAPS: [(&str, &str); 14] = [
    (" & ", " | "),
    (" | ", " & "),
    (" ^ ", " | "),
    (" + ", " - "),
    (" - ", " + "),
    (" == ", " != "),
    (" != ", " == "),
    (" < ", " >= "),
    (" > ", " <= "),
    (" >= ", " < "),
    (" << ", " >> "),
    ("~", ""),
    ("1'b0", "1'b1"),
    ("1'b1", "1'b0"),
];

pub struct Mutation {
    /// Its name in `rtl`, and its text without the mutation.
    pub file: String,
    pub original: String,
    at: usize,
    swap: (&'static str, &'static str),
}

/// Puts the file back when it is dropped.
pub struct Planted<'a>(PathBuf, &'a str);

impl Drop for Planted<'_> {
    fn drop(&mut self) {
        std::fs::write(&self.0, self.1).expect("the file was there");
    }
}

pub fn module_in(file: &str) -> &str {
    file.trim_start_matches("rtl/").trim_end_matches(".v")
}

impl Mutation {
    /// Every one that the folder's modules allow, leaving out comments, assertions and the lines that only quiet lint.
    pub fn all(folder: &Path) -> Vec<Self> {
        let (list, mut all) =
            (std::fs::read_to_string(folder.join("files.f")).expect("gen wrote it"), Vec::new());
        for file in list.lines() {
            let original = std::fs::read_to_string(folder.join(file)).expect("gen wrote it");
            let assertions = original.find("`ifdef FLITSMITH_ASSERTIONS");
            let body = original.find("\n);").unwrap_or(original.len())
                ..assertions.unwrap_or(original.len());
            for (swap, at) in SWAPS
                .iter()
                .flat_map(|&swap| original.match_indices(swap.0).map(move |(at, _)| (swap, at)))
            {
                let statement = original[..at].rsplit(';').next().unwrap_or_default();
                let line = original[..at].rsplit('\n').next().unwrap_or_default();
                if body.contains(&at) && !line.contains("//") && !statement.contains("wire unused")
                {
                    all.push(Self { file: file.into(), original: original.clone(), at, swap });
                }
            }
        }
        all
    }

    pub fn text(&self) -> String {
        [&self.original[..self.at], self.swap.1, &self.original[self.at + self.swap.0.len()..]]
            .concat()
    }

    /// `None` unless the folder has the same module.
    pub fn plant(&self, folder: &Path) -> Option<Planted<'_>> {
        let path = folder.join(&self.file);
        std::fs::read_to_string(&path).ok().filter(|text| *text == self.original)?;
        std::fs::write(&path, self.text()).expect("the file was there");
        Some(Planted(path, &self.original))
    }
}

impl fmt::Display for Mutation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let (before, after) =
            (&self.original[..self.at], &self.original[self.at + self.swap.0.len()..]);
        let statement = format!(
            "{}«{} to {}»{}",
            before.rsplit(';').next().unwrap_or_default(),
            self.swap.0,
            self.swap.1,
            after.split(';').next().unwrap_or_default()
        );
        write!(out, "{}: {}", self.file, statement.split_whitespace().collect::<Vec<_>>().join(" "))
    }
}
