//! Edge lists whose first line counts what follows: nodes and links, or hosts, switches and ports.

use super::attributes::Attributes;
use super::draft::Draft;
use super::edge_list;
use super::graph::{Edges, Graph};
use super::lines::{Row, SAMPLE_LINES, Token, lines, rows};
use crate::NetError;
use std::collections::HashSet;

pub(super) fn check_count(
    line: Token,
    stated: u64,
    found: usize,
    what: &str,
) -> Result<(), NetError> {
    if stated == found as u64 {
        return Ok(());
    }
    let problem = format!("this line counts {stated} {what}, and the file has {found}");
    Err(line
        .error(problem, "check that the file is whole; if this line is a link, add ‹from edges›"))
}

/// The draft of links between `nodes` numbered nodes, some of which are hosts.
pub(super) fn with_hosts<'a: 'b, 'b>(
    counts: Token,
    nodes: u64,
    links: impl IntoIterator<Item = &'b Row<'a>>,
    is_host: impl Fn(u64) -> bool,
) -> Result<Draft, NetError> {
    let (mut graph, mut host, mut seen) = (Graph::default(), Attributes::default(), HashSet::new());
    host.set("host", "true");
    for Row { line, words } in links {
        let [a, b] = [0, 1].map(|end| {
            let fix = || format!("give two nodes from 0 to {}", nodes.saturating_sub(1));
            let node = words.get(end).and_then(|word| word.number()).filter(|&node| node < nodes);
            let node = node
                .ok_or_else(|| line.error("this link names a node that is not counted", fix()))?;
            seen.insert(node);
            let attributes = if is_host(node) { &host } else { &Attributes::default() };
            Ok(graph.node(&node.to_string(), words[end], attributes))
        });
        graph.edge([a?, b?], *line, Attributes::default(), Edges::Directed)?;
    }
    check_count(counts, nodes, seen.len(), "nodes")?;
    graph.draft(false)
}

/// Three numbers above lines of two, but for the two sizes and the entries of a Matrix Market file.
pub(super) fn has_hosts(text: &str) -> bool {
    let mut start = lines(text).take(SAMPLE_LINES).map(|line| Row { line, words: line.words() });
    start.next().is_some_and(|row| row.numbers::<3>().is_some())
        && start.clone().count() > 1
        && start.all(|row| row.numbers::<2>().is_some())
        && !is_one(text)
}

/// The counts of hosts and switches, and a switch's ports. Hosts have the lowest numbers.
pub(super) fn read_hosts(text: &str) -> Result<Draft, NetError> {
    let (rows, fix) =
        (rows(text)?, "start with the counts of hosts, switches and ports, as in `6 3 4`");
    let counts = rows.first().and_then(|row| Some((row.line, row.numbers()?)));
    let (line, [hosts, switches, _]) =
        counts.ok_or_else(|| NetError::new("the file has no counts", fix))?;
    with_hosts(line, hosts.saturating_add(switches), &rows[1..], |node| node < hosts)
}

/// What the first rows say of the rest, if they are counts, and what that has.
struct Counts {
    rows: usize,
    stated_nodes: u64,
    stated_links: Option<u64>,
    nodes: usize,
    lines: usize,
    /// Which of the first row's two numbers name a node of the rest.
    are_nodes: Option<[bool; 2]>,
}

impl Counts {
    fn of(rows: &[Row]) -> Option<Self> {
        let [first, second, ..] = rows else { return None };
        let (skipped, stated_nodes, stated_links) =
            match (first.numbers(), first.numbers(), first.numbers()) {
                (Some([nodes]), ..) => {
                    second.numbers().map_or((1, nodes, None), |[links]| (2, nodes, Some(links)))
                }
                (_, Some([nodes, links]), _) => (1, nodes, Some(links)),
                (.., Some([height, width, links])) if height == width => (1, height, Some(links)),
                _ => return None,
            };
        let names: HashSet<_> = rows[skipped..]
            .iter()
            .flat_map(|row| row.words.iter().take(2))
            .map(|word| word.text)
            .collect();
        let are_nodes =
            first.numbers::<2>().map(|_| [0, 1].map(|end| names.contains(first.words[end].text)));
        Some(Self {
            rows: skipped,
            stated_nodes,
            stated_links,
            nodes: names.len(),
            lines: rows.len() - skipped,
            are_nodes,
        })
    }

    /// A link may be listed from both ends, and a lone count may be of either.
    fn fit(&self) -> bool {
        let counts_links =
            |count: u64| [count, count.saturating_mul(2)].contains(&(self.lines as u64));
        let counts_nodes = self.stated_nodes == self.nodes as u64;
        self.stated_links.map_or(counts_nodes || counts_links(self.stated_nodes), |links| {
            counts_nodes && counts_links(links)
        })
    }

    /// As a link, the first row would lead to a router whose number is far past all others.
    fn almost_fit(&self) -> bool {
        self.stated_nodes == self.nodes as u64
            && self.are_nodes.is_some_and(|[_, is_node]| !is_node)
            && self.stated_links > Some(self.stated_nodes + 1)
    }
}

pub(super) fn is_one(text: &str) -> bool {
    // Most edge lists start with a number that is too low to count anything.
    let first = lines(text).next().and_then(|line| line.words().first()?.number());
    first > Some(1)
        && rows(text)
            .is_ok_and(|rows| Counts::of(&rows).is_some_and(|it| it.fit() || it.almost_fit()))
}

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let mut rows = rows(text)?;
    let fix = "start with the counts of nodes and links, as in `4 5`";
    let counts = Counts::of(&rows).ok_or_else(|| NetError::new("the file has no counts", fix))?;
    let line = rows[0].line;
    if !counts.fit() {
        check_count(line, counts.stated_nodes, counts.nodes, "nodes")?;
        check_count(line, counts.stated_links.unwrap_or(0), counts.lines, "links")?;
    }
    let mut draft = edge_list::read_rows(text, rows.split_off(counts.rows))?;
    // The last link of a path that is listed downwards has those very numbers.
    let may_be_a_link = counts.are_nodes.is_some_and(|ends| ends[1])
        && counts.stated_links < Some(counts.stated_nodes);
    let fix = "add ‹from counted-edges› if it counts the nodes and the links, or else ‹from edges›";
    draft.doubt = may_be_a_link.then(|| line.error("this line may be counts, or a link", fix));
    Ok(draft)
}
