//! A table in a CSV file, as spreadsheets and scripts save it. Every cell remembers its place.

use crate::Error;
use crate::source::Source;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::Arc;

const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

/// The wanted columns of each row of data.
#[derive(Debug)]
pub struct Sheet {
    source: Arc<Source>,
    names: Vec<&'static str>,
    /// By row, then wanted column.
    cells: Vec<Range<u32>>,
}

impl Sheet {
    /// `columns` gives the names that each wanted column may have in a header row. Without such a
    /// row they come in that order. Anything above the header is a title.
    pub fn read(path: &Path, columns: &[&[&'static str]]) -> Result<Self, Error> {
        Self::parse(Source::read(path)?, columns)
    }

    pub(crate) fn parse(source: Arc<Source>, columns: &[&[&'static str]]) -> Result<Self, Error> {
        let text = source.text.as_str();
        let names: Vec<_> = columns.iter().map(|names| names[0]).collect();
        let form = format!("give the columns {}", names.join(", "));
        let is_blank = |c: char| c.is_whitespace() || c == '"' || DELIMITERS.contains(&c);
        let lines = text.lines().filter(|line| !line.trim_start_matches(is_blank).is_empty());
        let span = |part: &str| {
            let start = part.as_ptr() as usize - text.as_ptr() as usize;
            start..start + part.len()
        };
        let header = lines.clone().take(20).enumerate().find_map(|(index, line)| {
            let cells = split(line.trim_start_matches('#'), delimiter(line));
            let has =
                |names: &[&str], cell: &str| names.iter().any(|n| n.eq_ignore_ascii_case(cell));
            let place = |names: &&[&str]| cells.iter().position(|cell| has(names, cell));
            Some((index + 1, delimiter(line), columns.iter().map(place).collect::<Option<_>>()?))
        });
        // A spreadsheet's `#N/A` or `#REF!` is a bad cell, and no comment.
        let is_data = |line: &&str| {
            let first = split(line, delimiter(line))[0];
            !first.starts_with('#') || first == "#N/A" || first.ends_with(['!', '?'])
        };
        let (skipped, delimiter, places): (_, _, Vec<_>) = header.unwrap_or_else(|| {
            (0, lines.clone().find(is_data).and_then(delimiter), (0..columns.len()).collect())
        });
        let mut cells = Vec::new();
        for line in lines.skip(skipped).filter(is_data) {
            let row = split(line, delimiter);
            for (name, &place) in names.iter().zip(&places) {
                let missing = || Error::input(format!("this row has no `{name}`"), &form);
                let cell = span(row.get(place).ok_or_else(|| missing().at(&source, span(line)))?);
                cells.push(cell.start as u32..cell.end as u32);
            }
        }
        if cells.is_empty() {
            return Err(Error::input("the file has no rows", form).at(&source, 0..0));
        }
        Ok(Self { source, names, cells })
    }

    /// The file's name.
    pub fn name(&self) -> &str {
        &self.source.name
    }

    /// How many rows of data it has.
    pub fn rows(&self) -> usize {
        self.cells.len() / self.names.len()
    }

    fn span(&self, row: usize, column: usize) -> Range<usize> {
        let cell = &self.cells[row * self.names.len() + column];
        cell.start as usize..cell.end as usize
    }

    /// The file and the line of a row.
    pub fn place(&self, row: usize) -> String {
        self.source.place(self.span(row, 0).start)
    }

    /// A cell, without its quotes and padding.
    pub fn text(&self, row: usize, column: usize) -> &str {
        &self.source.text[self.span(row, column)]
    }

    /// Refuses a cell, which should be as `expected` says.
    pub fn refuse(&self, row: usize, column: usize, expected: &str) -> Error {
        let problem = format!("`{}` cannot be {:?}", self.names[column], self.text(row, column));
        Error::input(problem, format!("give {expected}")).at(&self.source, self.span(row, column))
    }

    /// A cell as a whole number, which may end in `.0` or have an exponent.
    pub fn number(
        &self,
        row: usize,
        column: usize,
        range: &RangeInclusive<u64>,
    ) -> Result<u64, Error> {
        let text = self.text(row, column);
        let whole = [".0", ".00"].iter().find_map(|end| text.strip_suffix(end)).unwrap_or(text);
        let scaled = text.parse::<f64>().ok().filter(|n| text.contains(['e', 'E']) && *n >= 0.0);
        let scaled = scaled.filter(|number| number.fract() == 0.0).map(|number| number as u64);
        whole.parse().ok().or(scaled).filter(|number| range.contains(number)).ok_or_else(|| {
            self.refuse(
                row,
                column,
                &format!("a whole number from {} to {}", range.start(), range.end()),
            )
        })
    }
}

/// The commonest of the delimiters; without any, blanks separate the cells.
fn delimiter(line: &str) -> Option<char> {
    let present = DELIMITERS.into_iter().filter(|&mark| line.contains(mark));
    present.max_by_key(|&mark| line.matches(mark).count())
}

fn split(line: &str, delimiter: Option<char>) -> Vec<&str> {
    let Some(delimiter) = delimiter else { return line.split_whitespace().collect() };
    let mut is_quoted = false;
    let cells = line.split(|c| {
        is_quoted ^= c == '"';
        c == delimiter && !is_quoted
    });
    cells.map(|cell| cell.trim().trim_matches('"').trim()).collect()
}
