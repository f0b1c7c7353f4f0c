//! One link a line: two routers, and perhaps a weight or attributes, which are ignored.

use super::draft::Draft;
use super::lines::{Token, lines};
use super::netbench::Header;
use crate::NetError;

pub(super) const FORM: &str = "write one link a line, as two router numbers or names: `0 1`; in a table with a header, call those columns `source` and `target`";

/// Starts a comment that gives a router, and how many endpoints it has.
pub(crate) const ENDPOINTS_MARK: &str = "# endpoints_of_router";

/// What people put between the two ends of a link.
const ARROWS: [&str; 9] = ["-", "--", "->", "<->", "<-", "-->", "=>", ":", "→"];

/// What spreadsheets and graph tools call the first column.
pub(super) const FIRST_COLUMNS: [&str; 4] = ["source", "src", "from", "node1"];

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let (mut header, mut links) = (Header::default(), Vec::new());
    let mut lines = lines(text).peekable();
    let mut is_first = true;
    while let Some(line) = lines.next() {
        if !line.text.contains("=>") && header.read(line)? {
            continue;
        }
        let mut words = line.words();
        if words.get(1).is_some_and(|word| ARROWS.contains(&word.text)) {
            words.remove(1);
        }
        let is_numeric = |words: &[Token]| words.iter().take(2).all(|word| word.number().is_some());
        let is_heading = FIRST_COLUMNS.iter().any(|name| words[0].is(name))
            || (words.iter().all(|word| word.number().is_none())
                && lines.peek().is_some_and(|next| is_numeric(&next.words())));
        if !(std::mem::take(&mut is_first) && is_heading) {
            links.push(link(line, &words)?);
        }
    }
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
    Ok(draft)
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
    match words {
        [a, b] => Ok([*a, *b]),
        [a, b, extra] if is_annotation(extra) => Ok([*a, *b]),
        [a, b, extra, ..] if extra.text.starts_with('{') => Ok([*a, *b]),
        [_] => Err(line.error("a link needs two routers, and this line has one", FORM)),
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
