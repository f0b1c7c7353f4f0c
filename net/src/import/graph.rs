//! Nodes and edges with attributes, as GraphML, GML, DOT and CSV have them.

use super::attributes::{Attributes, Key, Role};
use super::draft::{Draft, DraftEndpoint, LOOPBACK, Mention, Name};
use super::lines::Token;
use crate::{NetError, limits};
use std::collections::{HashMap, HashSet};

/// More nodes or edges than any network within the limits has.
const MOST_ITEMS: usize = limits::ROUTERS * limits::RADIX;
/// Each of a router's cables from both ends, and each of those repeated.
const MOST_EDGES_A_NODE: usize = 4 * limits::RADIX;

struct Node<'a> {
    name: String,
    place: Token<'a>,
    attributes: Attributes,
    edges: usize,
}

struct Edge<'a> {
    ends: [usize; 2],
    place: Token<'a>,
    attributes: Attributes,
    counting: Edges,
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
            self.nodes.push(Node {
                name: name.into(),
                place,
                attributes: defaults.clone(),
                edges: 0,
            });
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
        counting: Edges,
    ) -> Result<(), NetError> {
        for end in ends {
            let Node { name, edges, .. } = &mut self.nodes[end];
            *edges += 1;
            if *edges > MOST_EDGES_A_NODE {
                let problem =
                    format!("{name:?} has more links than the limit of {} ports", limits::RADIX);
                return Err(place.error(problem, "give it fewer links"));
            }
        }
        if self.edges.len() == MOST_ITEMS {
            return Err(place.error(
                format!("this is one edge more than the limit of {MOST_ITEMS}"),
                "use a smaller network",
            ));
        }
        self.edges.push(Edge { ends, place, attributes, counting });
        Ok(())
    }

    fn is_mirrored(&self) -> bool {
        let mut balance = HashMap::new();
        let is_undirected =
            |edge: &&Edge| edge.counting == Edges::Undirected && edge.ends[0] != edge.ends[1];
        for &Edge { ends: [a, b], .. } in self.edges.iter().filter(is_undirected) {
            *balance.entry((a.min(b), a.max(b))).or_insert(0) += if a < b { 1 } else { -1 };
        }
        balance.values().all(|&excess| excess == 0)
    }

    /// Whether a node has a shape that none with several neighbours has.
    fn set_apart(&self) -> impl Fn(&Node) -> bool {
        let shape = |node: &Node| node.attributes.get(Key::Shape).map(String::from);
        let inner: HashSet<_> =
            self.nodes.iter().filter(|node| node.edges > 2).map(shape).collect();
        move |node| !inner.is_empty() && !inner.contains(&shape(node))
    }

    /// With `is_strict`, two nodes have one cable at most.
    pub fn draft(&self, is_strict: bool) -> Result<Draft, NetError> {
        let (mut draft, mut routers, is_set_apart) =
            (Draft::default(), Vec::new(), self.set_apart());
        let has_switches =
            self.nodes.iter().any(|node| node.attributes.role() == Some(Role::Switch));
        for node @ Node { name, place, attributes, .. } in &self.nodes {
            let is_host = match attributes.role() {
                Some(Role::Host) => true,
                Some(Role::Node) => has_switches,
                _ => false,
            };
            // `01` and `1` are two nodes.
            let own = Some(Name::from(name.as_str()))
                .filter(|own| own.to_string() == *name)
                .unwrap_or(Name::Text(name.clone()));
            let router = (!is_host).then(|| draft.router(own, *place)).transpose()?;
            if let Some(router) = router.map(|index| &mut draft.routers[index]) {
                router.label = attributes.label().map(String::from);
                router.is_set_apart = is_set_apart(node);
                router.count = attributes
                    .get(Key::Endpoints)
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
        let are_whole = is_strict || !self.is_mirrored();
        // By host and router: the cables listed from the host, and from the router.
        let mut listed = HashMap::<_, [usize; 2]>::new();
        for edge in &self.edges {
            let (mut ends, mut mention) = (edge.ends, edge.mention()?);
            mention.is_whole = are_whole && edge.counting == Edges::Undirected;
            if ends[0] == ends[1] {
                draft.leave_out(LOOPBACK);
                continue;
            } else if mention.is_whole && ends[0] > ends[1] {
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
        let linked: HashSet<_> = listed.keys().map(|(host, _)| *host).collect();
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
        let cycles = |key, name| {
            let read = |text| {
                let cycles = whole(text).filter(|cycles| (1..=limits::LATENCY).contains(cycles));
                let fix = || format!("give 1 to {} cycles", limits::LATENCY);
                cycles
                    .map(|cycles| cycles as u16)
                    .ok_or_else(|| self.place.error(format!("`{name}` cannot be {text:?}"), fix()))
            };
            self.attributes.get(key).map(read).transpose()
        };
        let there = cycles(Key::Cycles, "cycles")?;
        Ok(Mention {
            latency: [there, cycles(Key::CyclesBack, "cycles_back")?.or(there)],
            ports: [Key::SourcePort, Key::TargetPort]
                .map(|key| self.attributes.get(key).map(String::from)),
            is_global: self
                .attributes
                .get(Key::Class)
                .is_some_and(|class| class.eq_ignore_ascii_case("global")),
            is_whole: false,
        })
    }
}
