//! Cuts a file into lines of words that remember where they were.

use crate::{NetError, Place};
use flitsmith_base::rows as sheet;
use flitsmith_base::rows::DELIMITERS;
use std::ops::Range;

/// The lines by which a file's form is told.
pub(super) const SAMPLE_LINES: usize = 20;
/// Three for each link of the largest network.
const MOST_WORDS: usize = 3 * crate::limits::ROUTERS * crate::limits::RADIX;
/// More marks than any name has.
const MOST_MARKS: usize = 16;

/// What a spreadsheet saves for a formula that failed. These look like comments.
const FAILED_FORMULAS: [&str; 7] =
    ["#N/A", "#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"];

/// A piece of the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    start: usize,
}

impl<'a> Token<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self { text, start: 0 }
    }

    /// The piece at `span` within this one, or an empty one.
    pub fn place(self, span: Range<usize>) -> Self {
        self.part(self.text.get(span).unwrap_or(&self.text[..0]))
    }

    /// Every line, without its padding.
    pub fn lines(self) -> impl Iterator<Item = Self> + Clone {
        self.text.split(['\n', '\r']).map(move |line| self.part(line.trim_matches(is_blank)))
    }

    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is(self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn number(self) -> Option<u64> {
        self.text.parse().ok()
    }

    pub fn error(self, problem: impl Into<String>, fix: impl Into<String>) -> NetError {
        NetError::new(problem, fix).at(Place::Text(self.span()))
    }

    /// `part`, which is a slice of this token's text, or empty.
    pub fn part(self, part: &'a str) -> Self {
        let offset = (part.as_ptr() as usize).wrapping_sub(self.text.as_ptr() as usize);
        Self { text: part, start: self.start + offset.min(self.text.len()) }
    }

    /// The words, between blanks, commas or semicolons. Double quotes keep a word together.
    pub fn words(self) -> Vec<Self> {
        let mut words = Vec::new();
        for (index, piece) in self.text.split('"').enumerate() {
            let quoted = index % 2 == 1;
            let pieces = piece.split(|c| !quoted && separates(c)).map(str::trim);
            let room = (MOST_WORDS + 1).saturating_sub(words.len());
            words.extend(
                pieces.filter(|word| !word.is_empty()).take(room).map(|word| self.part(word)),
            );
        }
        words
    }
}

fn separates(c: char) -> bool {
    c.is_whitespace() || c == ',' || c == ';'
}

pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || ['\u{feff}', '\u{1a}'].contains(&c)
}

/// What a tool has printed on its standard error, in the midst of its output.
pub(super) fn is_diagnostic(line: &str) -> bool {
    let start: String = line.trim_start().chars().take(12).collect::<String>().to_lowercase();
    let starts =
        ["ibwarn:", "ibpanic:", "iberror:", "warning: ", "error: ", "-w- ", "-e- ", "-i- ", "src/"];
    starts.iter().any(|known| start.starts_with(known))
        && !line.contains(" -- ")
        && !line.contains('{')
}

/// The offset of each `#`, `%` and `//` outside quotes.
fn comment_marks(line: &str) -> impl Iterator<Item = usize> {
    let mut is_quoted = false;
    line.match_indices(['"', '#', '%', '/']).filter_map(move |(at, mark)| {
        is_quoted ^= mark == "\"";
        let is_mark = mark == "#" || mark == "%" || line[at..].starts_with("//");
        (is_mark && !is_quoted).then_some(at)
    })
}

/// A line up to its comment. A mark in the midst of a name, as in `sw#1`, starts none.
fn without_comment(line: Token) -> Token {
    let starts_comment = |&at: &usize| {
        let word = line.text[..at].rsplit(separates).next().unwrap_or_default();
        word.ends_with(['"', '}', ')']) || word.chars().all(|c| c.is_ascii_digit() || c == '.')
    };
    let end = comment_marks(line.text).take(MOST_MARKS).find(starts_comment);
    line.part(line.text[..end.unwrap_or(line.text.len())].trim_matches(is_blank))
}

fn has_a_word(line: &Token) -> bool {
    let names_delimiter = line.text.strip_prefix("sep=").is_some_and(|rest| rest.len() <= 1);
    !names_delimiter && line.text.contains(|c: char| !separates(c) && c != '"')
}

/// The lines that have a word, without their comments.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Token<'_>> + Clone {
    Token::whole(text).lines().map(without_comment).filter(has_a_word)
}

/// A line, and its words or cells.
pub(super) struct Row<'a> {
    pub line: Token<'a>,
    pub words: Vec<Token<'a>>,
}

impl Row<'_> {
    /// How many cells are empty before its first `count` words are over.
    pub fn empty_cells(&self, count: usize) -> usize {
        let end = self.words.iter().take(count).next_back().map_or(0, |last| last.start);
        let before = self.line.place(0..end.saturating_sub(self.line.start)).text;
        let is_empty = |cell: &&str| cell.chars().all(|c| is_blank(c) || c == '"');
        before.rsplit([',', ';']).skip(1).filter(is_empty).count()
    }

    /// Its words, if there are `N` and all are whole numbers.
    pub fn numbers<const N: usize>(&self) -> Option<[u64; N]> {
        self.words
            .iter()
            .take(N + 1)
            .map(|word| word.number())
            .collect::<Option<Vec<_>>>()?
            .try_into()
            .ok()
    }
}

/// The rows of a file that has no header to tell its delimiter. Blanks separate too, unless every line
/// has that delimiter between names.
pub(super) fn rows(text: &str) -> Result<Vec<Row<'_>>, NetError> {
    let divides = |delimiter: &u8| {
        let is_divided = |line: Token| {
            let before_attributes = line.text.split('{').next().unwrap_or_default();
            before_attributes
                .split(char::from(*delimiter))
                .filter(|cell| !cell.trim().is_empty())
                .count()
                > 1
        };
        let has_name =
            |line: Token| line.words().iter().take(2).any(|word| word.text.parse::<f64>().is_err());
        let first = lines(text).take(SAMPLE_LINES);
        first.clone().all(is_divided) && { first }.any(has_name)
    };
    check_formulas(text)?;
    let (mut rows, mut words) = (Vec::new(), 0);
    match DELIMITERS[..3].iter().copied().find(divides) {
        Some(delimiter) => {
            for row in sheet::rows(text, delimiter) {
                let row = cells(Token::whole(text), &row)?;
                rows.extend(Some(row).filter(|row| !row.words.is_empty() && has_a_word(&row.line)));
                check_size(&mut words, &rows)?;
            }
        }
        None => {
            for line in lines(text) {
                rows.push(Row { line, words: line.words() });
                check_size(&mut words, &rows)?;
            }
        }
    }
    Ok(rows)
}

fn check_formulas(text: &str) -> Result<(), NetError> {
    let mut cells = text.split([',', ';', '\t', '\r', '\n', '"']);
    cells.find(|cell| FAILED_FORMULAS.contains(cell)).map_or(Ok(()), |cell| {
        let problem = format!("this cell holds the spreadsheet's error `{cell}`");
        Err(Token::whole(text).part(cell).error(problem, "mend its formula, and save again"))
    })
}

fn check_size(words: &mut usize, rows: &[Row]) -> Result<(), NetError> {
    let Some(last) = rows.last() else { return Ok(()) };
    *words += last.words.len();
    if *words <= MOST_WORDS {
        return Ok(());
    }
    let problem = format!("the file has more than the limit of {MOST_WORDS} names and numbers");
    Err(last.line.error(problem, "use a smaller network"))
}

/// The cells of a row up to its comment, without the empty ones. There `Leaf #1` is a name.
fn cells<'a>(whole: Token<'a>, row: &sheet::Row) -> Result<Row<'a>, NetError> {
    let line = whole.place(row.span.clone());
    let mut end = line.text.len();
    for at in comment_marks(line.text).take(MOST_MARKS) {
        let (before, after) =
            (&line.text[..at], line.text[at..].trim_start_matches(['#', '%', '/']));
        let cell =
            before.rsplit([',', ';', '\t']).next().unwrap_or_default().trim_matches(is_blank);
        let stands_apart = before.ends_with(char::is_whitespace);
        if before.trim_matches(is_blank).is_empty()
            || cell.parse::<f64>().is_ok()
            || (stands_apart && !after.starts_with(char::is_alphanumeric))
        {
            end = at;
            break;
        } else if stands_apart && after.starts_with(char::is_alphabetic) {
            let fix = "put a blank after the mark of a comment, or quotes round a name";
            return Err(line
                .place(at..at + 1)
                .error("this may start a comment, or be part of a name", fix));
        }
    }
    let line = line.place(0..end);
    if line.text.matches('"').count() % 2 == 1 {
        return Err(line.error(
            "a quote in this row never closes",
            "close it, or double it inside a quoted cell",
        ));
    }
    let clipped =
        row.cells.iter().map(|cell| whole.place(cell.start..cell.end.min(line.span().end)));
    let words = clipped
        .map(|cell| cell.part(cell.text.trim_matches(is_blank)))
        .filter(|cell| !cell.text.is_empty());
    Ok(Row { line, words: words.collect() })
}
