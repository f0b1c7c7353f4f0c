//! GML, as the Topology Zoo, NetworkX and igraph write it: keys with values, and lists in brackets.

use super::attributes::Attributes;
use super::draft::Draft;
use super::graph::{Edges, Graph};
use super::lines::{Token, is_blank};
use crate::NetError;

const FORM: &str = "write `node [ id 0 ]` and `edge [ source 0 target 1 ]` inside `graph [ ]`";
/// The keys before `graph`, such as `Creator` and `Version`, and their values.
const MOST_WORDS_BEFORE: usize = 16;

/// Words, strings with their quotes, and brackets.
fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let (whole, mut rest) = (Token::whole(text), text);
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(is_blank);
        while rest.starts_with('#') {
            rest =
                rest[rest.find(['\n', '\r']).unwrap_or(rest.len())..].trim_start_matches(is_blank);
        }
        let length = match rest.chars().next()? {
            '[' | ']' => Some(1),
            '"' => rest[1..].find('"').map(|at| at + 2),
            _ => rest.find(|c| is_blank(c) || c == '[' || c == ']'),
        };
        let (token, after) = rest.split_at(length.unwrap_or(rest.len()));
        rest = after;
        Some(whole.part(token))
    })
}

pub(super) fn is_one(text: &str) -> bool {
    let start: Vec<_> = tokens(text).take(MOST_WORDS_BEFORE).collect();
    let opening = start.iter().position(|token| token.is("["));
    opening.is_some_and(|at| at % 2 == 1 && start[at - 1].is("graph"))
}

/// A node or an edge, with its own ids: `id`, or `source` and `target`.
struct Item<'a> {
    place: Token<'a>,
    ids: [Option<Token<'a>>; 2],
    attributes: Attributes,
}

fn unquoted(value: Token) -> String {
    let text = value.text.trim_matches('"');
    quick_xml::escape::unescape(text).map_or(text.into(), String::from)
}

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let (mut tokens, mut open, mut items) = (tokens(text), Vec::<Token>::new(), Vec::<Item>::new());
    let (mut counting, mut graphs) = (Edges::Undirected, 0);
    while let Some(key) = tokens.next() {
        if key.is("]") {
            open.pop().ok_or_else(|| key.error("this bracket closes nothing", FORM))?;
            continue;
        }
        let value = tokens.next().filter(|value| !value.is("]") && !key.is("["));
        let value = value.ok_or_else(|| key.error(format!("`{}` has no value", key.text), FORM))?;
        let is_item = |key: Token| key.is("node") || key.is("edge");
        match (&open[..], items.last_mut()) {
            ([], _) if key.is("graph") && graphs > 0 => {
                return Err(key.error("the file has several graphs", "keep one graph in a file"));
            }
            ([], _) => graphs += usize::from(key.is("graph")),
            ([_], _) if is_item(key) && value.is("[") => {
                items.push(Item { place: key, ids: [None; 2], attributes: Attributes::default() });
            }
            ([_], _) if key.is("directed") && value.is("1") => counting = Edges::Directed,
            (&[_, kind], Some(item)) if is_item(kind) && !value.is("[") => {
                let names: &[_] = if kind.is("node") { &["id"] } else { &["source", "target"] };
                match names.iter().position(|name| key.is(name)) {
                    Some(end) => item.ids[end] = Some(value),
                    None => item.attributes.set(key.text, &unquoted(value)),
                }
            }
            _ => {}
        }
        open.extend(value.is("[").then_some(key));
    }
    match open.last() {
        Some(list) => {
            Err(list
                .error(format!("this `{}` never ends", list.text), "check that the file is whole"))
        }
        None => graph(items, counting)?.draft(false),
    }
}

fn graph(items: Vec<Item>, counting: Edges) -> Result<Graph, NetError> {
    let (mut graph, (nodes, edges)) =
        (Graph::default(), items.into_iter().partition::<Vec<_>, _>(|it| it.place.is("node")));
    for Item { place, ids, attributes } in nodes {
        let id = ids[0].ok_or_else(|| place.error("this node has no `id`", FORM))?;
        if graph.find(&unquoted(id)).is_some() {
            return Err(id.error(format!("two nodes have the id {}", id.text), "renumber one"));
        }
        graph.node(&unquoted(id), id, &attributes);
    }
    for Item { place, ids, attributes } in edges {
        let [source, target] = ids.map(|id| {
            let id =
                id.ok_or_else(|| place.error("this edge lacks its `source` or `target`", FORM))?;
            let missing = || {
                id.error(
                    format!("no node has the id {}", id.text),
                    "add that node, or correct the edge",
                )
            };
            graph.find(&unquoted(id)).ok_or_else(missing)
        });
        graph.edge([source?, target?], place, attributes, counting)?;
    }
    Ok(graph)
}
