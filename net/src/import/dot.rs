//! Graphviz's DOT language.

use super::draft::Draft;
use super::graph::{Attributes, Edges, Graph};
use super::lines::{Token, is_blank};
use crate::NetError;

const FORM: &str = "write statements such as `a -- b;` or `a [endpoints=2];` inside `graph { }`";
const DEEPEST: usize = 64;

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
            self.rest = self.rest.trim_start_matches(is_blank);
            let end = match self.rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => self.rest.find(['\n', '\r']),
                [b'/', b'*', ..] => self.rest[2..].find("*/").map(|at| at + 4),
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
    let mut parser = Parser { scanner: Scanner::new(text), graph: Graph::default() };
    let (counting, is_strict) = opening(&mut parser.scanner)?;
    parser.block(Defaults::default(), 0)?;
    match parser.scanner.next() {
        end if end.text.is_empty() => parser.graph.draft(counting, is_strict),
        more => Err(more.error("there is more after the graph's end", "keep one graph in a file")),
    }
}

#[derive(Clone, Default)]
struct Defaults {
    node: Attributes,
    edge: Attributes,
}

/// A node, and the port that is named with it.
type End = (usize, Option<String>);

struct Parser<'a> {
    scanner: Scanner<'a>,
    graph: Graph<'a>,
}

impl Parser<'_> {
    /// Reads statements up to the closing brace, and gives the nodes that they name.
    fn block(&mut self, mut defaults: Defaults, depth: usize) -> Result<Vec<End>, NetError> {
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
                named.extend(self.statement(&defaults, depth)?);
            }
        }
        named.sort_unstable();
        named.dedup();
        Ok(named.into_iter().map(|node| (node, None)).collect())
    }

    /// Reads a node, or a chain of edges, and gives the nodes.
    fn statement(&mut self, defaults: &Defaults, depth: usize) -> Result<Vec<usize>, NetError> {
        let (place, mut chain) = (self.scanner.peek(), vec![self.ends(defaults, depth)?]);
        while self.scanner.takes("--") || self.scanner.takes("->") {
            chain.push(self.ends(defaults, depth)?);
        }
        let mut own = Attributes::default();
        self.scanner.lists(&mut own)?;
        if let [nodes] = &chain[..] {
            nodes
                .iter()
                .for_each(|(node, _)| self.graph.attributes(*node).0.extend_from_slice(&own.0));
        }
        for step in chain.windows(2) {
            for (from, to) in
                step[0].iter().flat_map(|from| step[1].iter().map(move |to| (from, to)))
            {
                let mut attributes = Attributes([&defaults.edge.0[..], &own.0].concat());
                for (name, (_, port)) in [("tailport", from), ("headport", to)] {
                    port.iter().for_each(|port| attributes.set(name, port));
                }
                self.graph.edge([from.0, to.0], place, attributes)?;
            }
        }
        Ok(chain.into_iter().flatten().map(|(node, _)| node).collect())
    }

    /// Reads a subgraph, or nodes between commas.
    fn ends(&mut self, defaults: &Defaults, depth: usize) -> Result<Vec<End>, NetError> {
        if self.scanner.takes("subgraph") && !self.scanner.peek().is("{") {
            self.scanner.name()?;
        }
        if self.scanner.takes("{") {
            return self.block(defaults.clone(), depth + 1);
        }
        let mut ends = Vec::new();
        while ends.is_empty() || self.scanner.takes(",") {
            let place = self.scanner.peek();
            let node = self.graph.node(&self.scanner.name()?, place, &defaults.node);
            ends.push((node, self.scanner.takes(":").then(|| self.scanner.name()).transpose()?));
            self.scanner.takes(":").then(|| self.scanner.name()).transpose()?;
        }
        Ok(ends)
    }
}
