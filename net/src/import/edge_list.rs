//! One link a line: two routers, and perhaps a weight or attributes, which are ignored.

use super::draft::Draft;
use super::lines::{Row, Token, rows};
use super::netbench::Header;
use crate::NetError;
use std::collections::HashSet;

pub(super) const FORM: &str = "write one link a line, as two router numbers or names: `0 1`; in a table with a header, call those columns `source` and `target`";

/// Starts a comment that gives a router, and how many endpoints it has.
pub(crate) const ENDPOINTS_MARK: &str = "# endpoints_of_router";

/// What people put between the two ends of a link, the longest first.
const ARROWS: [&str; 9] = ["<->", "-->", "->", "<-", "=>", "--", "→", "-", ":"];
/// Two ends, an arrow, a weight, and one more to show that there are too many.
const MOST_WORDS_A_LINK: usize = 5;

/// What spreadsheets and graph tools call the first column.
pub(super) const FIRST_COLUMNS: [&str; 4] = ["source", "src", "from", "node1"];

/// What they call a column that only numbers the rows.
const INDEX_COLUMNS: [&str; 9] =
    ["id", "index", "idx", "no", "no.", "row", "link", "edge", "unnamed: 0"];

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    read_rows(text, rows(text)?)
}

pub(super) fn read_rows(text: &str, rows: Vec<Row>) -> Result<Draft, NetError> {
    let (mut header, mut rest) = (Header::default(), Vec::new());
    for row in rows {
        if row.line.text.contains("=>") || row.line.text.contains('{') || !header.read(row.line)? {
            rest.push(row);
        }
    }
    let (is_indexed, is_headed) = heading(&rest);
    let rows = &rest[usize::from(is_headed)..];
    let gaps = |row: &Row| row.empty_cells(usize::from(is_indexed) + 2);
    let margin = rest.iter().map(gaps).min();
    if let Some(row) = rows.iter().find(|row| Some(gaps(row)) > margin) {
        return Err(row.line.error("this row has an empty cell", "fill it in, or remove the row"));
    }
    let links = rows.iter().map(|row| link(row.line, &row.words[usize::from(is_indexed)..]));
    let links = links.collect::<Result<Vec<_>, _>>()?;
    if links.is_empty() {
        return Err(NetError::new("the file holds no link", FORM));
    }
    if let Some(mark) = links.iter().flatten().find(|end| !end.text.contains(char::is_alphanumeric))
    {
        return Err(mark.error(format!("`{}` is no router's name", mark.text), FORM));
    }
    check_one_kind_of_name(&links)?;
    let mut draft = header.apply(&links)?;
    place_endpoints(text, &mut draft)?;
    if !is_indexed && may_be_indexed(rows) {
        let fix = "put the header `index,source,target` above it if so; if the third column is a weight, add ‹from edges›";
        draft.doubt =
            Some(rows[0].words[0].error("the first column may only number the rows", fix));
    }
    Ok(draft)
}

/// Whether the first column only numbers the rows, and whether the first row names the columns.
fn heading(rows: &[Row]) -> (bool, bool) {
    let Some(first) = rows.first() else { return (false, false) };
    let second = rows.get(1).unwrap_or(first);
    let is_number = |word: &Token| word.number().is_some();
    let is_among = |names: &[&str]| names.iter().any(|name| first.words[0].is(name));
    let has_blank_corner = rows.iter().any(|row| row.empty_cells(1) + 1 == first.empty_cells(1))
        || (first.words.len() + 1 == second.words.len() && first.line.text.starts_with('\t'));
    let is_named = !first.words.iter().chain(&ends(&first.words)).any(is_number);
    let is_indexed = (has_blank_corner && (is_named || first.words[0].is("0")))
        || (is_named
            && is_among(&INDEX_COLUMNS)
            && first.words.len() > 2
            && is_number(&second.words[0]));
    let is_above_numbers = is_named && ends(&second.words).iter().take(2).all(is_number);
    let is_in_no_link =
        |word: &Token| rows[1..].iter().flat_map(|row| &row.words).all(|it| it.text != word.text);
    let is_apart =
        matches!(first.words[..], [u, v, ..] if u.is("u") && v.is("v") && is_in_no_link(&u));
    (is_indexed, is_indexed || is_above_numbers || is_apart || is_among(&FIRST_COLUMNS))
}

/// Whether the first of three columns counts the rows, and the others would make an edge list too.
fn may_be_indexed(rows: &[Row]) -> bool {
    let Some(numbers) = rows.iter().map(Row::numbers).collect::<Option<Vec<[u64; 3]>>>() else {
        return false;
    };
    let [firsts, seconds] =
        [1, 2].map(|column| numbers.iter().map(|row| row[column]).collect::<HashSet<_>>());
    let routers = firsts.union(&seconds).count() as u64;
    let counts_rows =
        numbers.iter().zip(numbers[0][0].min(1)..).all(|(row, index)| row[0] == index);
    counts_rows
        && seconds.len() > 2
        && numbers.iter().all(|&[_, a, b]| a != b && a.max(b) <= routers)
}

/// The words of a line, without an arrow between the first two, whether or not it has blanks round it.
fn ends<'a>(words: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut words = words[..words.len().min(MOST_WORDS_A_LINK)].to_vec();
    if words.get(1).is_some_and(|word| ARROWS.contains(&word.text)) {
        words.remove(1);
        return words;
    }
    let Some(&first) = words.first() else { return words };
    let split = |arrow: &&str| {
        let (a, b) = first.text.split_once(arrow)?;
        let are_numbers = [a, b].iter().all(|end| end.parse::<u64>().is_ok());
        // A name may have a hyphen or a colon of its own.
        let is_arrow = arrow.contains(['>', '<', '→'])
            || (words.len() == 1 && (are_numbers || *arrow == "--"));
        is_arrow.then(|| [a, b].map(|end| first.part(end.trim())))
    };
    if let Some(pair) = ARROWS.iter().find_map(split) {
        words.splice(..1, pair.into_iter().filter(|end| !end.text.is_empty()));
    }
    words
}

/// Heeds the comments by which `export` says how many endpoints each router has.
fn place_endpoints(text: &str, draft: &mut Draft) -> Result<(), NetError> {
    for line in Token::whole(text).lines() {
        let words = line.text.strip_prefix(ENDPOINTS_MARK).map(|rest| line.part(rest).words());
        if let Some(&[router, count]) = words.as_deref() {
            let index = draft.router(router.into(), router)?;
            draft.routers[index].count = Some(super::graph::endpoint_count(count.text, count)?);
        }
    }
    Ok(())
}

fn link<'a>(line: Token<'a>, words: &[Token<'a>]) -> Result<[Token<'a>; 2], NetError> {
    let is_annotation =
        |word: &Token| word.text.starts_with('{') || word.text.parse::<f64>().is_ok();
    match &ends(words)[..] {
        [a, b] => Ok([*a, *b]),
        [a, b, extra] if is_annotation(extra) => Ok([*a, *b]),
        [a, b, extra, ..] if extra.text.starts_with('{') => Ok([*a, *b]),
        [] | [_] => Err(line.error("a link needs two routers, and this line has one", FORM)),
        _ => Err(line.error("this line has more than two routers and a weight", FORM)),
    }
}

/// A lone name among numbers is far more often a slip than a router.
fn check_one_kind_of_name(links: &[[Token; 2]]) -> Result<(), NetError> {
    let names: Vec<_> = links.iter().flatten().filter(|word| word.number().is_none()).collect();
    match names[..] {
        [name] if links.len() > 1 => Err(name.error(
            format!("`{}` is no router number", name.text),
            "write a whole number from 0 up, as on the other lines",
        )),
        _ => Ok(()),
    }
}
