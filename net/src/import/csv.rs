//! A table of links under a header that names its columns, as spreadsheets and Gephi write it.

use super::draft::Draft;
use super::edge_list::FIRST_COLUMNS;
use super::graph::{Attributes, Edges, Graph};
use super::lines::Token;
use crate::NetError;

const SECOND_COLUMNS: [&str; 6] = ["target", "dst", "dest", "destination", "to", "node2"];
const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];
/// What spreadsheets and data frames write for a value that they lack.
const MISSING: [&str; 5] = ["#N/A", "N/A", "NaN", "inf", "null"];
/// The most lines of title above the header.
const TITLE_LINES: usize = 20;

struct Header {
    line: usize,
    delimiter: char,
    names: Vec<String>,
    ends: [usize; 2],
}

fn cells(line: Token, delimiter: char) -> Vec<Token> {
    let mut is_quoted = false;
    let cells = line.text.split(|c| {
        is_quoted ^= c == '"';
        c == delimiter && !is_quoted
    });
    let unquoted = cells
        .map(str::trim)
        .map(|cell| cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(cell));
    unquoted.map(|cell| line.part(cell.trim())).collect()
}

/// Every row, which goes on over line ends inside quotes. A tab at its start is an empty cell, so it stays.
fn rows(text: &str) -> impl Iterator<Item = Token<'_>> {
    let whole = Token::whole(text);
    let (mut is_quoted, mut is_comment, mut is_first) = (false, false, true);
    let ends_row = move |c| {
        is_comment |= std::mem::take(&mut is_first) && c == '#';
        is_quoted ^= c == '"' && !is_comment;
        is_first = !is_quoted && (c == '\n' || c == '\r');
        is_comment &= !is_first;
        is_first
    };
    text.split(ends_row).map(move |line| whole.part(line.trim_matches(['\u{feff}', '\u{1a}'])))
}

fn header(text: &str) -> Option<Header> {
    let lines = rows(text)
        .enumerate()
        .filter(|(_, row)| !row.text.trim().is_empty() && !row.text.starts_with('#'));
    lines.take(TITLE_LINES).flat_map(|line| DELIMITERS.map(|delimiter| (line, delimiter))).find_map(
        |((line, row), delimiter)| {
            let names: Vec<_> = cells(row, delimiter)
                .iter()
                .map(|cell| cell.text.to_lowercase().replace([' ', '-'], "_"))
                .collect();
            let is_end = |name: &str, known: &[&str]| {
                ["", "_device", "_switch", "_node", "_name", "_id"]
                    .iter()
                    .any(|end| name.strip_suffix(end).is_some_and(|stem| known.contains(&stem)))
            };
            let place = |known: &[&str]| names.iter().position(|name| is_end(name, known));
            Some(Header {
                line,
                delimiter,
                ends: [place(&FIRST_COLUMNS)?, place(&SECOND_COLUMNS)?],
                names,
            })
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
    let Some(Header { line, delimiter, names, ends }) = header(text) else {
        return graph.draft(Edges::Directed, false);
    };
    for row in rows(text).skip(line + 1) {
        let cells = cells(row, delimiter);
        let is_error = |cell: &Token| {
            MISSING.iter().any(|word| cell.text.eq_ignore_ascii_case(word))
                || (cell.text.starts_with('#') && cell.text.ends_with(['!', '?']))
        };
        if let Some(cell) =
            ends.iter().filter_map(|&column| cells.get(column)).find(|cell| is_error(cell))
        {
            return Err(cell.error(
                format!("`{}` is a spreadsheet's error", cell.text),
                "put the router's name there",
            ));
        } else if cells.iter().all(|cell| cell.text.is_empty())
            || row.text.trim_start().starts_with('#')
        {
            continue;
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
        graph.edge(nodes, row, attributes)?;
    }
    graph.draft(Edges::Directed, false)
}
