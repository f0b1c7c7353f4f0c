//! Verilator's line and toggle coverage, by kind of module and line.

use super::instance::Instance;
use flitsmith_gen::Error;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

/// By module and line: whether its block ran, or a bit of the signal that it declares changed. Names
/// and lines are without their numbers, so that fabrics of all sizes add up.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage(pub BTreeMap<String, BTreeMap<String, bool>>);

/// The line up to any expression, without ranges and numbers.
fn plain(line: &str) -> String {
    let words = line
        .split("<=")
        .next()
        .unwrap_or(line)
        .split_whitespace()
        .filter(|word| !word.starts_with('['));
    words
        .collect::<Vec<_>>()
        .join(" ")
        .replace(|c: char| c.is_ascii_digit() || c == ',' || c == ';', "")
}

/// The first word of a module's name, and the next ones up to a size: `fabric_credits_2x8_v2` is
/// `credits`.
fn kind(path: &str, prefix: &str) -> Option<String> {
    let name =
        path.rsplit('/').next()?.strip_suffix(".v")?.strip_prefix(prefix)?.strip_prefix('_')?;
    let mut words = name.split('_');
    let first = words.next();
    let rest = words.take_while(|word| !word.contains(|c: char| c.is_ascii_digit()));
    Some(first.into_iter().chain(rest).collect::<Vec<_>>().join("_"))
}

impl Coverage {
    /// Adds what `other` has covered.
    pub fn merge(&mut self, other: Self) {
        for (module, lines) in other.0 {
            let own = self.0.entry(module).or_default();
            lines.into_iter().for_each(|(line, is_hit)| *own.entry(line).or_default() |= is_hit);
        }
    }

    /// `files` are those that `instance` was built from, and `prefix` starts their modules' names.
    pub(super) fn add(
        &mut self,
        instance: &mut Instance,
        files: &[(String, String)],
        prefix: &str,
    ) -> Result<(), Error> {
        let folder = super::tools::scratch()?;
        let path = folder.path().join("coverage.dat");
        instance.cover(&path);
        let text =
            std::fs::read_to_string(&path).map_err(|error| Error::io("read", &path, &error))?;
        // A point is `C '` and fields, each a key between the bytes 1 and 2 and a value; then its count.
        let point = |line: &str| {
            let (fields, count) = line.strip_prefix("C '")?.rsplit_once("' ")?;
            let value = |key: &str| {
                fields
                    .split('\u{1}')
                    .find_map(|field| field.strip_prefix(key)?.strip_prefix('\u{2}'))
            };
            Some((
                (
                    value("f")?.split_once('/')?.0.parse::<usize>().ok()?,
                    value("l")?.parse::<usize>().ok()?,
                ),
                count != "0",
            ))
        };
        let mut points = HashMap::<_, bool>::new();
        text.lines()
            .filter_map(point)
            .for_each(|(place, is_hit)| *points.entry(place).or_default() |= is_hit);
        for (index, (path, text)) in files.iter().enumerate() {
            let Some(module) = kind(path, prefix) else { continue };
            let lines = text
                .lines()
                .zip(1..)
                .filter_map(|(line, number)| Some((points.get(&(index, number))?, plain(line))));
            lines.for_each(|(is_hit, line)| {
                *self.0.entry(module.clone()).or_default().entry(line).or_default() |= is_hit
            });
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::kind;

    #[test]
    fn a_kind_drops_the_sizes_and_is_never_empty() {
        assert_eq!(kind("rtl/f_link_sender_16_v2.v", "f").unwrap(), "link_sender");
        assert_eq!(kind("rtl/f_ecp5_lut_mux_32.v", "f").unwrap(), "ecp5_lut_mux");
    }
}
