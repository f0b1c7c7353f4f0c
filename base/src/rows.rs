//! The rows of a CSV file, with the place of each cell.

use std::ops::Range;

/// What spreadsheets and scripts put between cells.
pub const DELIMITERS: [u8; 4] = *b",;\t|";

/// Byte ranges of the text.
#[derive(Clone, Debug)]
pub struct Row {
    /// The whole row, without its line end.
    pub span: Range<usize>,
    /// Each cell, without its quotes and padding. A quote inside one is still doubled.
    pub cells: Vec<Range<usize>>,
}

/// Every row that is not empty.
pub fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let (mut reader, mut record) = (builder.from_reader(text.as_bytes()), csv::StringRecord::new());
    std::iter::from_fn(move || {
        let start = reader.position().byte() as usize;
        reader.read_record(&mut record).ok().filter(|is_read| *is_read)?;
        let raw = text.get(start..reader.position().byte() as usize)?;
        let span = |part: &str| {
            let start = part.as_ptr() as usize - text.as_ptr() as usize;
            start..start + part.len()
        };
        let (row, is_padding) =
            (raw.trim_matches(['\r', '\n']), |c: char| c.is_whitespace() || c == '"');
        let mut rest = row;
        let locate = |cell: &str| {
            let cell = cell.trim_matches(is_padding).trim_end_matches('\u{1a}');
            let doubled = cell.contains('"').then(|| cell.replace('"', "\"\""));
            let found = doubled.as_deref().into_iter().chain([cell]);
            let (at, length) =
                { found }.find_map(|it| Some((rest.find(it)?, it.len()))).unwrap_or((0, 0));
            let (cell, after) = rest[at..].split_at(length);
            rest = after;
            span(cell)
        };
        Some(Row { cells: record.iter().map(locate).collect(), span: span(row) })
    })
}
