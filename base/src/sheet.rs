//! A table in a CSV file, as spreadsheets and scripts save it. Every cell remembers its place.

use crate::error::Error;
use crate::rows::{DELIMITERS, Row, rows};
use crate::source::Source;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::Arc;

/// The most lines of title above a header.
const TITLE_LINES: usize = 20;
/// Columns that only number or describe the rows.
const REMARKS: [&str; 8] = ["", "unnamed: 0", "index", "id", "row", "comment", "note", "notes"];

/// The wanted columns of each row of data.
#[derive(Debug)]
pub struct Sheet {
    source: Arc<Source>,
    names: Vec<&'static str>,
    /// By row, then wanted column.
    cells: Vec<Range<u32>>,
    /// The first cell that is in no wanted column: of the header, or else of a row.
    surplus: Option<Range<usize>>,
    has_header: bool,
}

/// Where the rows of data begin, what divides them, and which cells are wanted.
struct Layout {
    start: usize,
    delimiter: Option<u8>,
    places: Vec<usize>,
    unknown: Option<Range<usize>>,
}

impl Sheet {
    /// `columns` gives the names that each wanted column may have in a header row. Without such a
    /// row they come in that order. Anything above the header is a title.
    pub fn read(path: &Path, columns: &[&[&'static str]]) -> Result<Self, Error> {
        Self::parse(Source::read(path)?, columns)
    }

    /// Whether `source` has a header with all of `columns`.
    pub fn has(source: &Source, columns: &[&[&'static str]]) -> bool {
        header(&source.text, columns).is_some()
    }

    /// As [`read`](Self::read), from text that has been read.
    pub fn parse(source: Arc<Source>, columns: &[&[&'static str]]) -> Result<Self, Error> {
        let text = source.text.as_str();
        let names: Vec<_> = columns.iter().map(|names| names[0]).collect();
        let form = format!("give the columns {}", names.join(", "));
        let found = header(text, columns);
        let has_header = found.is_some();
        let Layout { start, delimiter, places, unknown: mut surplus } =
            found.unwrap_or_else(|| {
                let first = text
                    .lines()
                    .find(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'));
                Layout {
                    start: 0,
                    delimiter: first.and_then(delimiter),
                    places: (0..columns.len()).collect(),
                    unknown: None,
                }
            });
        // A spreadsheet's `#N/A` or `#REF!` is a bad cell, and no comment.
        let is_data = |row: &Row| {
            let first = row.cells.first().map_or("", |cell| &text[cell.clone()]);
            row.cells.iter().any(|cell| !cell.is_empty())
                && (!first.starts_with('#') || first == "#N/A" || first.ends_with(['!', '?']))
        };
        let mut cells = Vec::new();
        for row in split(text, start..text.len(), delimiter).filter(is_data) {
            if text[row.span.clone()].matches('"').count() % 2 == 1 {
                let error =
                    Error::input("a quote in this row never closes", "close it, or remove it");
                return Err(error.at(&source, row.span.start..row.span.start));
            }
            for (name, &place) in names.iter().zip(&places) {
                let missing = || Error::input(format!("this row has no `{name}`"), &form);
                let cell =
                    row.cells.get(place).ok_or_else(|| missing().at(&source, row.span.clone()))?;
                cells.push(cell.start as u32..cell.end as u32);
            }
            let extra = row.cells.into_iter().skip(places.len()).find(|cell| !cell.is_empty());
            surplus = surplus
                .or(extra.filter(|cell| !has_header && !text[cell.clone()].starts_with('#')));
        }
        if cells.is_empty() {
            return Err(Error::input("the file has no rows", form).at(&source, 0..0));
        }
        Ok(Self { source, names, cells, surplus, has_header })
    }

    /// Refuses a file with more columns than the wanted ones, as they might change what it means.
    pub fn without_others(self) -> Result<Self, Error> {
        let (Some(cell), names) = (self.surplus.clone(), self.names.join(", ")) else {
            return Ok(self);
        };
        let error = match self.has_header {
            true => Error::input(
                format!("the column {:?} is unknown", &self.source.text[cell.clone()]),
                format!("remove it, or call it `comment`; the columns are {names}"),
            ),
            false => Error::input(
                format!(
                    "this row has more than {} columns, and no header says which is which",
                    self.names.len()
                ),
                format!("add a header that names {names}, and calls any other column `comment`"),
            ),
        };
        Err(error.at(&self.source, cell))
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
fn delimiter(line: &str) -> Option<u8> {
    let count = |mark: &u8| line.bytes().filter(|byte| byte == mark).count();
    DELIMITERS.into_iter().filter(|mark| count(mark) > 0).max_by_key(count)
}

fn header(text: &str, columns: &[&[&str]]) -> Option<Layout> {
    let lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.take(TITLE_LINES).find_map(|line| {
        let (span, delimiter) = (span_of(line.trim_start_matches('#'), text), delimiter(line));
        let cells = split(text, span.clone(), delimiter).next()?.cells;
        let has = |names: &[&str], cell: &Range<usize>| {
            names.iter().any(|name| name.eq_ignore_ascii_case(&text[cell.clone()]))
        };
        let place = |names: &&[&str]| cells.iter().position(|cell| has(names, cell));
        let places: Vec<_> = columns.iter().map(place).collect::<Option<_>>()?;
        let is_unknown = |(place, cell): &(usize, &Range<usize>)| {
            !places.contains(place) && !has(&REMARKS, cell)
        };
        let unknown = cells.iter().enumerate().find(is_unknown).map(|(_, cell)| cell.clone());
        Some(Layout { start: span.end, delimiter, places, unknown })
    })
}

fn span_of(part: &str, text: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    start..start + part.len()
}

/// The rows in a span of `text`.
fn split(
    text: &str,
    span: Range<usize>,
    delimiter: Option<u8>,
) -> Box<dyn Iterator<Item = Row> + '_> {
    let (part, shift) =
        (&text[span.clone()], move |it: Range<usize>| span.start + it.start..span.start + it.end);
    match delimiter {
        Some(delimiter) => Box::new(rows(part, delimiter).map(move |row| Row {
            span: shift(row.span),
            cells: row.cells.into_iter().map(shift).collect(),
        })),
        None => Box::new(part.lines().map(|line| Row {
            span: span_of(line, text),
            cells:
                line.split_whitespace().map(|word| span_of(word.trim_matches('"'), text)).collect(),
        })),
    }
}
