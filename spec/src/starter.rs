//! The commented specs that `flitsmith init` prints.

use super::families::FAMILIES;
use askama::Template;
use flitsmith_base::{Error, one_of};

#[derive(Template)]
#[template(path = "starter.toml")]
struct Starter<'a> {
    kind: &'a str,
    name: String,
    keys: &'a str,
}

/// The kinds of topology that have a starter spec.
pub fn topology_kinds() -> impl Iterator<Item = &'static str> {
    FAMILIES.iter().map(|(kind, ..)| *kind)
}

/// A commented spec for a small network of this kind, which works as it is.
pub fn starter_spec(kind: &str) -> Result<String, Error> {
    let wanted = kind.to_lowercase().replace('_', "-");
    let sections = include_str!("../templates/starters.toml").split("\n\n");
    let mut starters =
        sections.filter_map(|section| section.trim().strip_prefix('[')?.split_once("]\n"));
    match starters.find(|(kind, _)| *kind == wanted) {
        Some((kind, keys)) => Ok(format!(
            "{}\n",
            Starter { kind, name: format!("my_{}", kind.replace('-', "_")), keys }
        )),
        None if wanted == "file" => Err(Error::input(
            "a topology file needs no spec",
            "give the file itself as SPEC, as in `flitsmith check network.edges`",
        )),
        None => {
            let fix = format!("give {}", one_of(&wanted, topology_kinds()));
            Err(Error::input(format!("`{kind}` is no kind of topology"), fix))
        }
    }
}
