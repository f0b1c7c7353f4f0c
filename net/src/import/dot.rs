//! Graphviz's DOT language.

use super::attributes::{Attributes, COMPASS};
use super::draft::Draft;
use super::graph::{Edges, Graph};
use super::lines::{Token, is_blank, is_diagnostic};
use crate::NetError;
use std::collections::{BTreeSet, HashMap};

const FORM: &str = "write statements such as `a -- b;` or `a [endpoints=2];` inside `graph { }`";
const DEEPEST: usize = 64;
/// A subgraph of such a name holds hosts.
const HOST_GROUPS: [&str; 3] = ["hosts", "servers", "endpoints"];

/// Cuts the text into names, quoted strings and marks, and skips the comments.
#[derive(Clone, Copy)]
struct Scanner<'a> {
    whole: Token<'a>,
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    fn new(text: &'a str) -> Self {
        Self { whole: Token::whole(text), rest: text }
    }

    /// Empty at the end.
    fn next(&mut self) -> Token<'a> {
        loop {
            let after_blanks = self.rest.trim_start_matches(is_blank);
            let skipped = &self.rest[..self.rest.len() - after_blanks.len()];
            let starts_line =
                skipped.contains(['\n', '\r']) || self.rest.len() == self.whole.text.len();
            self.rest = after_blanks;
            let line = || self.rest.split(['\n', '\r']).next().unwrap_or_default();
            let end = match self.rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => self.rest.find(['\n', '\r']),
                [b'/', b'*', ..] => self.rest[2..].find("*/").map(|at| at + 4),
                _ if starts_line && is_diagnostic(line()) => Some(line().len()),
                _ => break,
            };
            self.rest = &self.rest[end.unwrap_or(self.rest.len())..];
        }
        let (mut is_escaped, mut depth) = (false, 0);
        let length = match self.rest.as_bytes() {
            [b'-', b'-' | b'>', ..] => Some(2),
            [b'"', ..] => self.rest[1..]
                .find(|c| {
                    let ends = c == '"' && !is_escaped;
                    is_escaped = c == '\\' && !is_escaped;
                    ends
                })
                .map(|at| at + 2),
            [b'<', ..] => self
                .rest
                .find(|c| {
                    depth += i32::from(c == '<') - i32::from(c == '>');
                    depth == 0
                })
                .map(|at| at + 1),
            [first, ..] if *first == b'-' || is_of_name(char::from(*first)) => {
                let end = self.rest.char_indices().skip(1).find(|(_, c)| !is_of_name(*c));
                Some(end.map_or(self.rest.len(), |(at, _)| at))
            }
            _ => None,
        };
        let (token, rest) = self.rest.split_at(length.unwrap_or(self.rest.len().min(1)));
        self.rest = rest;
        self.whole.part(token)
    }

    fn peek(mut self) -> Token<'a> {
        self.next()
    }

    fn takes(&mut self, word: &str) -> bool {
        let is_next = self.peek().is(word);
        is_next.then(|| self.next()).is_some()
    }

    fn expect(&mut self, word: &str) -> Result<(), NetError> {
        if self.takes(word) { Ok(()) } else { Err(unexpected(self.peek(), &format!("`{word}`"))) }
    }

    fn name(&mut self) -> Result<String, NetError> {
        let mut name = String::new();
        loop {
            let token = self.next();
            name += &match token.text.as_bytes() {
                [b'"', .., b'"'] => token.text[1..token.text.len() - 1]
                    .replace("\\\n", "")
                    .split("\\\\")
                    .map(|piece| piece.replace("\\\"", "\""))
                    .collect::<Vec<_>>()
                    .join("\\"),
                [b'<', .., b'>'] => token.text[1..token.text.len() - 1].into(),
                _ if token.text.ends_with(is_of_name) => token.text.into(),
                _ => return Err(unexpected(token, "a name")),
            };
            if !self.takes("+") {
                return Ok(name);
            }
        }
    }

    /// Adds any lists such as `[a=1, b=2]`.
    fn lists(&mut self, attributes: &mut Attributes) -> Result<(), NetError> {
        while self.takes("[") {
            while !self.takes("]") {
                let name = self.name()?;
                attributes.set(&name, &if self.takes("=") { self.name()? } else { "true".into() });
                let _ = self.takes(",") || self.takes(";");
            }
        }
        Ok(())
    }
}

fn is_of_name(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '.' || (!c.is_ascii() && !is_blank(c))
}

fn unexpected(token: Token, wanted: &str) -> NetError {
    let found = match token.text {
        "" => "the end of the file".into(),
        "\"" => "a quote that never closes".into(),
        text => format!("`{}`", text.chars().take(40).collect::<String>()),
    };
    token.error(format!("expected {wanted}, found {found}"), FORM)
}

/// Reads up to the opening brace, and says how edges count and whether the graph is strict.
fn opening(scanner: &mut Scanner) -> Result<(Edges, bool), NetError> {
    let (is_strict, is_directed) = (scanner.takes("strict"), scanner.takes("digraph"));
    if !is_directed {
        scanner.expect("graph")?;
    }
    if !scanner.peek().is("{") {
        scanner.name()?;
    }
    scanner.expect("{")?;
    Ok((if is_directed { Edges::Directed } else { Edges::Undirected }, is_strict))
}

pub(super) fn is_one(text: &str) -> bool {
    opening(&mut Scanner::new(text)).is_ok()
}

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let mut scanner = Scanner::new(text);
    let (counting, is_strict) = opening(&mut scanner)?;
    let mut parser =
        Parser { scanner, counting, graph: Graph::default(), subgraphs: HashMap::new() };
    parser.block(&mut Subgraph::default(), 0)?;
    let more = parser.scanner.next();
    if !more.text.is_empty() {
        return Err(more.error("there is more after the graph's end", "keep one graph in a file"));
    }
    let mut draft = parser.graph.draft(is_strict)?;
    draft.leave_out_diagnostics(text);
    Ok(draft)
}

#[derive(Clone, Default)]
struct Defaults {
    node: Attributes,
    edge: Attributes,
}

/// One that has a name can be opened again, and then goes on from where it was.
#[derive(Default)]
struct Subgraph {
    defaults: Defaults,
    nodes: BTreeSet<usize>,
}

/// A node, and the port that is named with it.
type End = (usize, Option<String>);

struct Parser<'a> {
    scanner: Scanner<'a>,
    graph: Graph<'a>,
    counting: Edges,
    subgraphs: HashMap<String, Subgraph>,
}

impl Parser<'_> {
    /// Reads statements up to the closing brace, and gives the nodes that they name.
    fn block(
        &mut self,
        Subgraph { defaults, .. }: &mut Subgraph,
        depth: usize,
    ) -> Result<Vec<usize>, NetError> {
        if depth == DEEPEST {
            return Err(self
                .scanner
                .peek()
                .error(format!("subgraphs are nested more than {DEEPEST} deep"), "flatten them"));
        }
        let mut named = Vec::new();
        while !self.scanner.takes("}") {
            let mut ahead = self.scanner;
            if self.scanner.takes("node") {
                self.scanner.lists(&mut defaults.node)?;
            } else if self.scanner.takes("edge") {
                self.scanner.lists(&mut defaults.edge)?;
            } else if self.scanner.takes("graph") {
                self.scanner.lists(&mut Attributes::default())?;
            } else if ahead.name().is_ok() && ahead.takes("=") {
                ahead.name()?;
                self.scanner = ahead;
            } else if !self.scanner.takes(";") {
                named.extend(self.statement(defaults, depth)?);
            }
        }
        named.sort_unstable();
        named.dedup();
        Ok(named)
    }

    /// Reads a node, or a chain of edges, and gives the nodes.
    fn statement(&mut self, defaults: &Defaults, depth: usize) -> Result<Vec<usize>, NetError> {
        let (place, mut chain) = (self.scanner.peek(), vec![self.ends(defaults, depth, false)?]);
        while self.scanner.takes("--") || self.scanner.takes("->") {
            chain.push(self.ends(defaults, depth, true)?);
        }
        let mut own = Attributes::default();
        self.scanner.lists(&mut own)?;
        if let [nodes] = &chain[..] {
            nodes.iter().for_each(|(node, _)| self.graph.attributes(*node).add(&own));
        }
        for step in chain.windows(2) {
            for (from, to) in
                step[0].iter().flat_map(|from| step[1].iter().map(move |to| (from, to)))
            {
                let mut attributes = defaults.edge.clone();
                attributes.add(&own);
                for (name, (_, port)) in [("source_port", from), ("target_port", to)] {
                    port.iter().for_each(|port| attributes.set(name, port));
                }
                self.graph.edge([from.0, to.0], place, attributes, self.counting)?;
            }
        }
        Ok(chain.into_iter().flatten().map(|(node, _)| node).collect())
    }

    /// Reads a subgraph, or nodes between commas. `is_target` says that an edge leads to them.
    fn ends(
        &mut self,
        defaults: &Defaults,
        depth: usize,
        is_target: bool,
    ) -> Result<Vec<End>, NetError> {
        let is_named = self.scanner.takes("subgraph") && !self.scanner.peek().is("{");
        let name = is_named.then(|| self.scanner.name()).transpose()?;
        if self.scanner.takes("{") {
            return self.subgraph(name, defaults, depth, is_target);
        }
        let mut ends = Vec::new();
        while ends.is_empty() || self.scanner.takes(",") {
            let place = self.scanner.peek();
            let node = self.graph.node(&self.scanner.name()?, place, &defaults.node);
            let port = self.scanner.takes(":").then(|| self.scanner.name()).transpose()?;
            let compass = self.scanner.takes(":").then(|| self.scanner.name()).transpose()?;
            ends.push((
                node,
                port.filter(|port| compass.is_some() || !COMPASS.contains(&port.as_str())),
            ));
        }
        Ok(ends)
    }

    /// Reads one from its opening brace on. An edge joins all its nodes, those of earlier openings too.
    fn subgraph(
        &mut self,
        name: Option<String>,
        defaults: &Defaults,
        depth: usize,
        is_target: bool,
    ) -> Result<Vec<End>, NetError> {
        let earlier = name.as_ref().and_then(|name| self.subgraphs.remove(name));
        let mut own = earlier
            .unwrap_or_else(|| Subgraph { defaults: defaults.clone(), ..Subgraph::default() });
        let named = self.block(&mut own, depth + 1)?;
        let role =
            name.as_deref().map(|name| name.trim_start_matches("cluster").trim_start_matches('_'));
        for &node in named.iter().filter(|_| {
            role.is_some_and(|role| HOST_GROUPS.contains(&role.to_lowercase().as_str()))
        }) {
            self.graph.attributes(node).set("host", "true");
        }
        own.nodes.extend(&named);
        let is_linked = is_target || self.scanner.peek().is("--") || self.scanner.peek().is("->");
        let nodes = if is_linked { own.nodes.iter().copied().collect() } else { named };
        self.subgraphs.extend(name.map(|name| (name, own)));
        Ok(nodes.into_iter().map(|node| (node, None)).collect())
    }
}
