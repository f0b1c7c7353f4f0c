//! GraphML: `node` and `edge` elements, whose `data` the `key` elements name.

use super::attributes::Attributes;
use super::draft::Draft;
use super::graph::{Edges, Graph};
use super::lines::{Token, is_blank};
use crate::NetError;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use std::collections::HashMap;

const DEEPEST: usize = 64;
const FIX: &str = "check that the file is whole, and is GraphML as its tool wrote it";

pub(super) fn is_one(text: &str) -> bool {
    text.trim_start_matches(is_blank).starts_with('<')
}

/// An element that is open, with its XML attributes, and the text and the data inside it so far.
struct Element<'a> {
    name: String,
    place: Token<'a>,
    own: HashMap<String, String>,
    text: String,
    data: Attributes,
}

impl<'a> Element<'a> {
    fn new(start: &BytesStart, place: Token<'a>) -> Result<Self, NetError> {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let attribute = |found: Result<quick_xml::events::attributes::Attribute, _>| {
            let attribute = found.ok()?;
            Some((
                text(attribute.key.as_ref()),
                unescape(&text(&attribute.value)).ok()?.into_owned(),
            ))
        };
        let own = start.attributes().map(attribute).collect::<Option<_>>();
        let own = own.ok_or_else(|| place.error("this element has a damaged attribute", FIX))?;
        Ok(Self {
            name: text(start.local_name().as_ref()).to_lowercase(),
            place,
            own,
            text: String::new(),
            data: Attributes::default(),
        })
    }

    fn need(&self, name: &str) -> Result<&str, NetError> {
        let missing = || self.place.error(format!("this `{}` has no `{name}`", self.name), FIX);
        self.own.get(name).map(String::as_str).ok_or_else(missing)
    }
}

#[derive(Default)]
struct Document<'a> {
    graph: Graph<'a>,
    /// By id: a key's name.
    keys: HashMap<String, String>,
    /// Of nodes, and of edges.
    defaults: [Attributes; 2],
    /// They wait for the end, as a node may follow its edges.
    edges: Vec<Element<'a>>,
    is_directed: bool,
    graphs: usize,
}

impl<'a> Document<'a> {
    fn close(
        &mut self,
        element: Element<'a>,
        parent: Option<&mut Element>,
    ) -> Result<(), NetError> {
        match (element.name.as_str(), parent) {
            ("key", _) => {
                let id = element.need("id")?;
                let name = element.own.get("attr.name").map_or(id, String::as_str);
                for (kind, defaults) in ["node", "edge"].into_iter().zip(&mut self.defaults) {
                    if element.own.get("for").is_none_or(|given| given == kind || given == "all") {
                        defaults.set(name, &element.text);
                    }
                }
                self.keys.insert(id.into(), name.into());
            }
            ("default", Some(key)) => key.text = element.text,
            ("data", Some(owner)) => {
                let key = element.need("key")?;
                owner.data.set(self.keys.get(key).map_or(key, String::as_str), &element.text);
                owner.data.add(&element.data);
            }
            // yEd keeps a node's name deep inside its graphics.
            ("nodelabel", Some(parent)) => parent.data.set("label", &element.text),
            ("node", _) => {
                let id = element.need("id")?;
                if self.graph.find(id).is_some() {
                    return Err(element
                        .place
                        .error(format!("two nodes have the id {id:?}"), "rename one"));
                }
                let node = self.graph.node(id, element.place, &self.defaults[0]);
                self.graph.attributes(node).add(&element.data);
            }
            ("edge", _) => self.edges.push(element),
            ("hyperedge", _) => {
                return Err(element
                    .place
                    .error("a hyperedge is no link", "replace it with a router and edges"));
            }
            ("graph", _) if self.graphs > 0 => {
                return Err(element.place.error(
                    "the file has several graphs, or nested ones",
                    "save one flat graph; in yEd, ungroup the nodes",
                ));
            }
            ("graph", _) => {
                self.graphs += 1;
                self.is_directed =
                    element.own.get("edgedefault").is_some_and(|default| default == "directed");
            }
            (_, Some(parent)) => parent.data.add(&element.data),
            _ => {}
        }
        Ok(())
    }

    fn finish(mut self) -> Result<Draft, NetError> {
        for edge in &self.edges {
            let end = |name| {
                let id = edge.need(name)?;
                self.graph.find(id).ok_or_else(|| {
                    edge.place.error(
                        format!("no node has the id {id:?}"),
                        "add that node, or correct the edge",
                    )
                })
            };
            let (ends, mut attributes) =
                ([end("source")?, end("target")?], self.defaults[1].clone());
            edge.own.iter().for_each(|(name, value)| attributes.set(name, value));
            attributes.add(&edge.data);
            let is_directed = edge
                .own
                .get("directed")
                .map_or(self.is_directed, |own| own == "true" || own == "1");
            self.graph.edge(
                ends,
                edge.place,
                attributes,
                if is_directed { Edges::Directed } else { Edges::Undirected },
            )?;
        }
        self.graph.draft(false)
    }
}

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let whole = Token::whole(text).part(text.trim_start_matches(is_blank));
    let (mut reader, mut document, mut open) =
        (Reader::from_str(whole.text), Document::default(), Vec::<Element>::new());
    reader.config_mut().expand_empty_elements = true;
    loop {
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let place = whole.place(start..(reader.buffer_position() as usize).max(start));
        let content = match event
            .map_err(|error| place.error(format!("the XML is damaged: {error}"), FIX))?
        {
            Event::Start(_) if open.len() == DEEPEST => {
                return Err(place.error(
                    format!("elements are nested more than {DEEPEST} deep"),
                    "save one flat graph",
                ));
            }
            Event::Start(start) => {
                open.push(Element::new(&start, place)?);
                continue;
            }
            Event::End(_) => {
                open.pop().map_or(Ok(()), |element| document.close(element, open.last_mut()))?;
                continue;
            }
            Event::Text(_) => place.text.into(),
            Event::CData(data) => String::from_utf8_lossy(&data).into_owned(),
            Event::GeneralRef(_) => unescape(place.text)
                .map_err(|_| place.error("this entity is unknown", FIX))?
                .into_owned(),
            Event::Eof => break,
            _ => continue,
        };
        open.last_mut().into_iter().for_each(|element| element.text += &content);
    }
    match open.last() {
        Some(element) => {
            Err(element.place.error(format!("this `{}` never ends", element.name), FIX))
        }
        None => document.finish(),
    }
}
