//! Verilator's line and toggle coverage, bit by bit and size by size.

use super::instance::Instance;
use flitsmith_base::Error;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, HashMap};

/// By kind of module, and by line of one size of it: a `1` for each block that ran and each bit that
/// changed, and a `0` for each other. Lines that differ only in their numbers are joined end to end.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage(pub BTreeMap<String, BTreeMap<String, String>>);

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

/// A module's name without the fabric's, and without the number that tells two of one name apart.
fn sized<'a>(path: &'a str, prefix: &str) -> Option<&'a str> {
    let name =
        path.rsplit('/').next()?.strip_suffix(".v")?.strip_prefix(prefix)?.strip_prefix('_')?;
    let versioned = name.rsplit_once("_v").filter(|(_, number)| number.parse::<u32>().is_ok());
    Some(versioned.map_or(name, |(name, _)| name))
}

/// The first word of such a name, and the next ones up to a size: `credits_2x8` is `credits`.
fn kind(name: &str) -> String {
    let mut words = name.split('_');
    let first = words.next();
    let rest = words.take_while(|word| !word.contains(|c: char| c.is_ascii_digit()));
    first.into_iter().chain(rest).collect::<Vec<_>>().join("_")
}

impl Coverage {
    /// Adds what `other` has covered.
    pub fn merge(&mut self, other: Self) {
        for (module, lines) in other.0 {
            lines.into_iter().for_each(|(line, hits)| self.mark(&module, line, &hits));
        }
    }

    fn mark(&mut self, kind: &str, line: String, hits: &str) {
        let own = self.0.entry(kind.into()).or_default().entry(line).or_insert_with(|| hits.into());
        *own = own.chars().zip(hits.chars()).map(|(old, new)| old.max(new)).collect();
    }

    /// `files` are those that `instance` was built from, and `prefix` starts their modules' names.
    pub(super) fn add(
        &mut self,
        instance: &mut Instance,
        files: &[(String, String)],
        prefix: &str,
    ) -> Result<(), Error> {
        let folder = flitsmith_base::Scratch::new()?;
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
                [value("n")?, value("o")?].join(" "),
                count != "0",
            ))
        };
        // The instances of a module add up.
        let mut points = HashMap::<_, BTreeMap<_, bool>>::new();
        for (place, bit, is_hit) in text.lines().filter_map(point) {
            *points.entry(place).or_default().entry(bit).or_default() |= is_hit;
        }
        for (index, (path, text)) in files.iter().enumerate() {
            let Some(name) = sized(path, prefix) else { continue };
            let mut lines = BTreeMap::<_, String>::new();
            for (line, number) in text.lines().zip(1..) {
                if let Some(bits) = points.get(&(index, number)) {
                    let hits = bits.values().map(|&is_hit| if is_hit { '1' } else { '0' });
                    lines.entry(plain(line)).or_default().extend(hits);
                }
            }
            for (line, hits) in lines {
                self.mark(&kind(name), format!("{name}: {line} ({})", hits.len()), &hits);
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::{Coverage, kind, sized};

    #[test]
    fn a_kind_drops_the_sizes_and_is_never_empty() {
        assert_eq!(sized("rtl/f_link_sender_16_v2.v", "f"), Some("link_sender_16"));
        assert_eq!(kind("link_sender_16"), "link_sender");
        assert_eq!(kind("ecp5_lut_mux_32"), "ecp5_lut_mux");
    }

    #[test]
    fn runs_add_up_bit_by_bit_and_sizes_stay_apart() {
        let mut coverage = Coverage::default();
        for (line, hits) in [("q_4: a (3)", "100"), ("q_8: a (3)", "010"), ("q_4: a (3)", "001")] {
            coverage.mark("q", line.into(), hits);
        }
        assert!(coverage.0["q"].values().eq(["101", "010"]));
    }
}
