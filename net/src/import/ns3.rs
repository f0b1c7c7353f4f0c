//! Two formats of ns-3: that of HPCC and SimAI, and that of its Inet reader.

use super::counted::{check_count, with_hosts};
use super::draft::Draft;
use super::lines::{Row, Token, lines, rows};
use crate::NetError;
use std::collections::HashSet;

/// Two nodes, a rate such as `100Gbps`, a delay and an error rate.
fn is_hpcc_link(words: &[Token]) -> bool {
    let rate = words.get(2).map_or(String::new(), |word| word.text.to_lowercase());
    (rate.ends_with("bps") || rate.ends_with("b/s"))
        && words[..2].iter().all(|end| end.number().is_some())
}

pub(super) fn is_hpcc(text: &str) -> bool {
    let start: Vec<_> = lines(text).take(3).map(Token::words).collect();
    start.len() == 3 && !is_hpcc_link(&start[0]) && is_hpcc_link(&start[2])
}

/// The counts of nodes, switches and links; the switches; and then the links. SimAI's counts are of
/// nodes, GPUs a server, NVSwitches, switches and links, and end with the kind of GPU.
pub(super) fn read_hpcc(text: &str) -> Result<Draft, NetError> {
    const FORM: &str =
        "start with the counts of nodes, switches and links, and then a line of the switches";
    let rows = rows(text)?;
    let [counts, switches, rest @ ..] = &rows[..] else {
        return Err(NetError::new("the file holds no network", FORM));
    };
    let numbers: Vec<_> = counts.words.iter().map_while(|word| word.number()).collect();
    let (nodes, stated_switches, stated_links) = match numbers[..] {
        [nodes, switches, links] => (nodes, switches, links),
        [nodes, _, nvswitches, switches, links] => {
            (nodes, switches.saturating_add(nvswitches), links)
        }
        _ => return Err(counts.line.error("these are not the counts of such a file", FORM)),
    };
    // HPCC's own files end in a description of the format.
    let links: Vec<_> = rest.iter().take_while(|row| is_hpcc_link(&row.words)).collect();
    let ids: HashSet<_> = switches.words.iter().filter_map(|word| word.number()).collect();
    check_count(counts.line, stated_switches, ids.len(), "switches")?;
    check_count(counts.line, stated_links, links.len(), "links")?;
    with_hosts(counts.line, nodes, links, |node| !ids.contains(&node))
}

/// The rows of an Inet file's links, if its counts fit.
fn inet_links<'a, 'b>(rows: &'b [Row<'a>]) -> Option<&'b [Row<'a>]> {
    let (counts, rest) = rows.split_first()?;
    let [nodes, links] = counts.numbers()?;
    let (places, edges) = rest.split_at_checked(nodes.try_into().ok()?)?;
    let are_in_order = places.iter().zip(0..).all(|(row, id)| row.words[0].number() == Some(id));
    (edges.len() as u64 == links && are_in_order && rest.iter().all(|row| row.words.len() == 3))
        .then_some(edges)
}

pub(super) fn is_inet(text: &str) -> bool {
    let widths = lines(text).take(3).map(|line| line.words().len());
    widths.eq([2, 3, 3]) && rows(text).is_ok_and(|rows| inet_links(&rows).is_some())
}

/// The counts of nodes and links; each node with its place; and each link with a weight.
pub(super) fn read_inet(text: &str) -> Result<Draft, NetError> {
    let (rows, mut draft) = (rows(text)?, Draft::default());
    let fix = "start with the counts of nodes and links, and give a line of three numbers for each";
    let links =
        inet_links(&rows).ok_or_else(|| NetError::new("the lines do not fit the counts", fix))?;
    for node in rows[1..rows.len() - links.len()].iter().map(|row| row.words[0]) {
        draft.router(node.into(), node)?;
    }
    links.iter().try_for_each(|row| draft.link(row.words[0], row.words[1], None))?;
    check_count(rows[0].line, (rows.len() - links.len() - 1) as u64, draft.routers.len(), "nodes")?;
    Ok(draft)
}
