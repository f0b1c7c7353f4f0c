//! Nodes and edges with attributes, as GraphML, DOT and CSV have them, and what those attributes mean.

use super::draft::{Draft, DraftEndpoint, Mention, Name};
use super::lines::Token;
use crate::{NetError, limits};
use std::collections::HashMap;

/// An attribute with one of these names and one of [`HOSTS`] as its value marks a host.
const KINDS: [&str; 6] = ["type", "kind", "role", "class", "nodetype", "node_type"];
const HOSTS: [&str; 9] =
    ["host", "server", "endpoint", "terminal", "node", "hca", "ca", "nic", "compute"];
/// More nodes or edges than any network within the limits has.
const MOST_ITEMS: usize = limits::ROUTERS * limits::RADIX;

/// By name in lower case; a later one wins.
#[derive(Clone, Default)]
pub(super) struct Attributes(pub Vec<(String, String)>);

impl Attributes {
    pub fn set(&mut self, name: &str, value: &str) {
        self.0.push((name.trim().to_lowercase(), value.trim().into()));
    }

    fn get(&self, names: &[&str]) -> Option<&str> {
        let found = self
            .0
            .iter()
            .rev()
            .find(|(name, value)| names.contains(&name.as_str()) && !value.is_empty());
        found.map(|(_, value)| value.as_str())
    }

    /// Graphviz writes `\N` for a label that is the node's own name.
    fn label(&self) -> Option<&str> {
        self.get(&["label", "name"]).filter(|label| *label != "\\N")
    }

    fn is_host(&self) -> bool {
        let is = |names: &[&str], values: &[&str]| {
            self.get(names)
                .is_some_and(|value| values.iter().any(|it| it.eq_ignore_ascii_case(value)))
        };
        KINDS.iter().any(|kind| is(&[kind], &HOSTS))
            || is(&["host", "is_host", "ishost", "server", "endpoint"], &["true", "yes", "1"])
    }
}

struct Node<'a> {
    name: String,
    place: Token<'a>,
    attributes: Attributes,
}

struct Edge<'a> {
    ends: [usize; 2],
    place: Token<'a>,
    attributes: Attributes,
}

/// How edges count.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Edges {
    /// One that is listed from both ends counts once.
    #[default]
    Directed,
    /// Each is a cable, unless every one is listed from both ends.
    Undirected,
}

#[derive(Default)]
pub(super) struct Graph<'a> {
    nodes: Vec<Node<'a>>,
    index: HashMap<String, usize>,
    edges: Vec<Edge<'a>>,
}

pub(super) fn endpoint_count(text: &str, place: Token) -> Result<usize, NetError> {
    whole(text).filter(|&count| count <= limits::RADIX).ok_or_else(|| {
        place.error(
            format!("a router cannot have {text:?} endpoints"),
            format!("give 0 to {}", limits::RADIX),
        )
    })
}

fn whole(text: &str) -> Option<usize> {
    text.strip_suffix(".0").unwrap_or(text).parse().ok()
}

impl<'a> Graph<'a> {
    /// The index of a node. One that is new starts with `defaults`.
    pub fn node(&mut self, name: &str, place: Token<'a>, defaults: &Attributes) -> usize {
        self.find(name).unwrap_or_else(|| {
            self.index.insert(name.into(), self.nodes.len());
            self.nodes.push(Node { name: name.into(), place, attributes: defaults.clone() });
            self.nodes.len() - 1
        })
    }

    pub fn find(&self, name: &str) -> Option<usize> {
        self.index.get(name).copied()
    }

    pub fn attributes(&mut self, node: usize) -> &mut Attributes {
        &mut self.nodes[node].attributes
    }

    pub fn edge(
        &mut self,
        ends: [usize; 2],
        place: Token<'a>,
        attributes: Attributes,
    ) -> Result<(), NetError> {
        if self.edges.len() == MOST_ITEMS {
            return Err(place.error(
                format!("this is one edge more than the limit of {MOST_ITEMS}"),
                "use a smaller network",
            ));
        }
        self.edges.push(Edge { ends, place, attributes });
        Ok(())
    }

    fn is_mirrored(&self) -> bool {
        let mut balance = HashMap::new();
        for &Edge { ends: [a, b], .. } in &self.edges {
            *balance.entry((a.min(b), a.max(b))).or_insert(0) += if a < b { 1 } else { -1 };
        }
        balance.values().all(|&excess| excess == 0)
    }

    /// With `is_strict`, two nodes have one cable at most.
    pub fn draft(&self, counting: Edges, is_strict: bool) -> Result<Draft, NetError> {
        let (mut draft, mut routers) = (Draft::default(), Vec::new());
        for Node { name, place, attributes } in &self.nodes {
            // `01` and `1` are two nodes.
            let own = Some(Name::from(name.as_str()))
                .filter(|own| own.to_string() == *name)
                .unwrap_or(Name::Text(name.clone()));
            let router = (!attributes.is_host()).then(|| draft.router(own, *place)).transpose()?;
            if let Some(router) = router.map(|index| &mut draft.routers[index]) {
                router.label = attributes.label().map(String::from);
                router.count = attributes
                    .get(&["endpoints"])
                    .map(|count| endpoint_count(count, *place))
                    .transpose()?;
            }
            routers.push(router);
        }
        if draft.routers.is_empty() {
            return Err(NetError::new(
                "the file holds no router",
                "add nodes that are not hosts, and edges between them",
            ));
        }
        let is_each_a_cable = counting == Edges::Undirected && (is_strict || !self.is_mirrored());
        // By host and router: the cables listed from the host, and from the router.
        let mut listed = HashMap::<_, [usize; 2]>::new();
        for edge in &self.edges {
            let (mut ends, mut mention) = (edge.ends, edge.mention()?);
            if is_each_a_cable && ends[0] > ends[1] {
                (ends, mention) = ([ends[1], ends[0]], mention.reversed());
            }
            let (side, router) = match ends.map(|end| routers[end]) {
                [Some(a), Some(b)] => {
                    draft.mention([a, b], mention, edge.place)?;
                    continue;
                }
                [Some(router), None] => (0, router),
                [None, Some(router)] => (1, router),
                [None, None] => {
                    let fix = "link each to a router, or make a host that forwards a router with `endpoints=1`";
                    return Err(edge.place.error("two hosts are linked", fix));
                }
            };
            let (host, counts) =
                (&self.nodes[ends[1 - side]], listed.entry((ends[1 - side], router)).or_default());
            counts[side] += 1;
            if counts[side] > counts[1 - side] && (!is_strict || counts[side] == 1) {
                let name = Name::from(host.attributes.label().unwrap_or(&host.name));
                draft.routers[router]
                    .endpoints
                    .push(DraftEndpoint { name, port: mention.ports[side].take() });
            }
        }
        let linked: std::collections::HashSet<_> = listed.keys().map(|(host, _)| *host).collect();
        if let Some(alone) =
            (0..routers.len()).find(|node| routers[*node].is_none() && !linked.contains(node))
        {
            let Node { name, place, .. } = &self.nodes[alone];
            return Err(place.error(
                format!("the host {name:?} has no link"),
                "link it to a router, or remove it",
            ));
        }
        if is_strict {
            draft.merge_repeats();
        }
        Ok(draft)
    }
}

impl Edge<'_> {
    fn mention(&self) -> Result<Mention, NetError> {
        let cycles = |name| {
            let read = |text| {
                let cycles = whole(text).filter(|cycles| (1..=limits::LATENCY).contains(cycles));
                let fix = || format!("give 1 to {} cycles", limits::LATENCY);
                cycles
                    .map(|cycles| cycles as u16)
                    .ok_or_else(|| self.place.error(format!("`{name}` cannot be {text:?}"), fix()))
            };
            self.attributes.get(&[name]).map(read).transpose()
        };
        let there = cycles("cycles")?;
        let ports =
            [["source_port", "sourceport", "tailport"], ["target_port", "targetport", "headport"]];
        Ok(Mention {
            latency: [there, cycles("cycles_back")?.or(there)],
            ports: ports.map(|names| self.attributes.get(&names).map(String::from)),
            is_global: self
                .attributes
                .get(&["class"])
                .is_some_and(|class| class.eq_ignore_ascii_case("global")),
        })
    }
}
