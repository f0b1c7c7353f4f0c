//! `topology.traffic`: a matrix, in a file or in the spec.

use super::reader::Reader;
use serde_json::Value;
use std::path::Path;

pub(super) const KEY: &str = "topology.traffic";
const EXPECTED: &str =
    "the path of a matrix with a row of numbers for each group, or a list of such rows";

/// A line of names above the numbers, and a name before each row's, are left out.
fn rows(text: &str) -> Result<Vec<Vec<f64>>, usize> {
    let is_separator = |c: char| c.is_whitespace() || ",;\"".contains(c);
    let finite = |word: &str| word.parse().ok().filter(|it: &f64| it.is_finite());
    let mut rows = Vec::new();
    for (index, line) in text.lines().enumerate() {
        let words = line
            .split('#')
            .next()
            .unwrap_or_default()
            .split(is_separator)
            .filter(|it| !it.is_empty());
        let numbers = words.map(finite).skip_while(Option::is_none);
        let row: Vec<_> = numbers.collect::<Option<_>>().ok_or(index + 1)?;
        rows.extend((!row.is_empty()).then_some(row));
    }
    Ok(rows)
}

/// Puts the numbers in the resolved spec, so that a manifest needs no other file.
pub(super) fn read(keys: &mut Reader, base: &Path) {
    keys.require(KEY, EXPECTED);
    let matrix = match keys.given(KEY).is_some_and(Value::is_string) {
        true => keys.file(KEY, base, None).and_then(|file| {
            let refuse = |line| {
                let problem = format!("line {line} of {} has more than numbers", file.name);
                keys.refuse(KEY, problem, "give a number for each group, between blanks or commas")
            };
            rows(&file.text).map_err(refuse).ok()
        }),
        false => keys.optional(KEY, EXPECTED, |value| serde_json::from_value(value.clone()).ok()),
    };
    keys.note(KEY, matrix);
}
