//! A table of links under a header that names its columns, as spreadsheets and Gephi write it.

use super::attributes::Attributes;
use super::draft::Draft;
use super::edge_list::FIRST_COLUMNS;
use super::graph::{Edges, Graph};
use super::lines::{SAMPLE_LINES, Token};
use crate::NetError;
use flitsmith_base::rows as sheet;
use flitsmith_base::rows::DELIMITERS;

const SECOND_COLUMNS: [&str; 6] = ["target", "dst", "dest", "destination", "to", "node2"];
/// What spreadsheets and data frames write for a value that they lack.
const MISSING: [&str; 5] = ["#N/A", "N/A", "NaN", "inf", "null"];
const LONGEST_HEADER: usize = 100_000;

struct Header {
    /// Where the rows below it begin.
    end: usize,
    delimiter: u8,
    names: Vec<String>,
    ends: [usize; 2],
}

/// Each row that is neither blank nor a comment, from the offset `start` on, and its cells.
fn rows(
    text: &str,
    start: usize,
    delimiter: u8,
) -> impl Iterator<Item = (Token<'_>, Vec<Token<'_>>)> {
    let rest = Token::whole(text).place(start..text.len());
    let tokens = move |row: sheet::Row| {
        (
            rest.place(row.span),
            row.cells.into_iter().map(|cell| rest.place(cell)).collect::<Vec<_>>(),
        )
    };
    sheet::rows(rest.text, delimiter).map(tokens).filter(|(row, cells)| {
        cells.iter().any(|cell| !cell.text.is_empty())
            && (!row.text.trim_start().starts_with('#') || is_error(&cells[0]))
    })
}

fn is_error(cell: &Token) -> bool {
    MISSING.iter().any(|word| cell.is(word))
        || (cell.text.starts_with('#') && cell.text.ends_with(['!', '?']))
}

fn header(text: &str) -> Option<Header> {
    let lines = Token::whole(text)
        .lines()
        .filter(|line| !line.text.is_empty() && !line.text.starts_with('#'));
    let short = lines.take(SAMPLE_LINES).filter(|line| line.text.len() < LONGEST_HEADER);
    short.flat_map(|line| DELIMITERS.map(|delimiter| (line, delimiter))).find_map(
        |(line, delimiter)| {
            // A tab at its start is an empty cell.
            let start = text[..line.span().start].trim_end_matches('\t').len();
            let (row, cells) = rows(&text[..line.span().end], start, delimiter).next()?;
            let names: Vec<_> = cells
                .iter()
                .map(|cell| cell.text.to_lowercase().replace([' ', '-'], "_"))
                .collect();
            let is_end = |name: &str, known: &[&str]| {
                ["", "_device", "_switch", "_node", "_name", "_id"]
                    .iter()
                    .any(|end| name.strip_suffix(end).is_some_and(|stem| known.contains(&stem)))
            };
            let place = |known: &[&str]| names.iter().position(|name| is_end(name, known));
            let ends = [place(&FIRST_COLUMNS)?, place(&SECOND_COLUMNS)?];
            Some(Header { end: row.span().end, delimiter, ends, names })
        },
    )
}

/// A number is one name in all the forms that a spreadsheet gives it: `3`, `3.0`, `3E+00` or `３`.
fn name(cell: &str) -> String {
    let narrow = |c: char| match c {
        '０'..='９' => char::from(b'0' + (c as u32 - '０' as u32) as u8),
        _ => c,
    };
    let text: String = cell.chars().map(narrow).collect();
    let whole = text.strip_suffix(".0").unwrap_or(&text);
    match text.parse::<f64>() {
        _ if whole.parse::<u64>().is_ok() => whole.into(),
        Ok(number) if text.contains('+') && number.fract() == 0.0 => number.to_string(),
        _ => cell.replace("\"\"", "\""),
    }
}

pub(super) fn is_one(text: &str) -> bool {
    header(text).is_some()
}

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let mut graph = Graph::default();
    let no_header =
        || NetError::new("the file has no header", "name two of its columns `source` and `target`");
    let Header { end, delimiter, names, ends } = header(text).ok_or_else(no_header)?;
    for (row, cells) in rows(text, end, delimiter) {
        if let Some(cell) =
            ends.iter().filter_map(|&column| cells.get(column)).find(|cell| is_error(cell))
        {
            return Err(cell.error(
                format!("`{}` is a spreadsheet's error", cell.text),
                "put the router's name there",
            ));
        }
        if row.text.matches('"').count() % 2 == 1 {
            return Err(row.error(
                "a quote in this row never closes",
                "close it, or double it inside a quoted cell",
            ));
        }
        let (mut nodes, mut attributes) = ([0; 2], Attributes::default());
        for (node, column) in nodes.iter_mut().zip(ends) {
            let missing = || {
                row.error(
                    format!("this row has no `{}`", names[column]),
                    "give both ends of each link",
                )
            };
            let cell =
                cells.get(column).filter(|cell| !cell.text.is_empty()).ok_or_else(missing)?;
            *node = graph.node(&name(cell.text), *cell, &Attributes::default());
        }
        for (_, (name, cell)) in
            names.iter().zip(&cells).enumerate().filter(|(column, _)| !ends.contains(column))
        {
            // `source_type` is the source's `type`, and `src_port` is the link's `source_port`.
            let of_end = name.split_once('_').and_then(|(stem, rest)| {
                Some((
                    [&FIRST_COLUMNS[..], &SECOND_COLUMNS]
                        .iter()
                        .position(|known| known.contains(&stem))?,
                    rest,
                ))
            });
            match of_end {
                Some((end, "port")) => {
                    attributes.set(["source_port", "target_port"][end], cell.text)
                }
                Some((end, name)) => graph.attributes(nodes[end]).set(name, cell.text),
                None => attributes.set(name, cell.text),
            }
        }
        graph.edge(nodes, row, attributes, Edges::Directed)?;
    }
    graph.draft(false)
}
