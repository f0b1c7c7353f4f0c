//! A network by its file's own names, before routers and endpoints are numbered.

use super::lines::{Token, is_diagnostic};
use crate::{LinkClass, NetError, Network, NetworkBuilder, Place, Port, RouterId, limits};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

pub(super) const LOOPBACK: &str = "cable from a router to itself";

/// Numbers sort by value and before other names, which keep the order of the file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name {
    Number(u64),
    Text(String),
}

impl From<&str> for Name {
    fn from(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Text(text.into()), Self::Number)
    }
}

impl From<Token<'_>> for Name {
    fn from(token: Token) -> Self {
        token.text.into()
    }
}

impl std::fmt::Display for Name {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}

impl Name {
    fn order(&self) -> u64 {
        if let Self::Number(number) = self { *number } else { u64::MAX }
    }
}

pub(super) struct DraftEndpoint {
    pub name: Name,
    /// What the file calls its router's port.
    pub port: Option<String>,
}

impl From<Name> for DraftEndpoint {
    fn from(name: Name) -> Self {
        Self { name, port: None }
    }
}

/// A link, as one line gives it. Each pair is for the end that it is listed from, then the other.
#[derive(Clone, Default)]
pub(super) struct Mention {
    pub latency: [Option<u16>; 2],
    pub ports: [Option<String>; 2],
    pub is_global: bool,
    /// It stands for the cable in both directions, so no other mention is of the same.
    pub is_whole: bool,
}

impl Mention {
    pub fn reversed(mut self) -> Self {
        self.latency.reverse();
        self.ports.reverse();
        self
    }

    /// Whether the other end's line could be of the same cable.
    fn matches(&self, other: &Self) -> bool {
        !self.is_whole
            && !other.is_whole
            && self
                .ports
                .iter()
                .zip(other.ports.iter().rev())
                .all(|(own, other)| own.is_none() || other.is_none() || own == other)
    }

    /// With what the other end's line adds.
    fn with(self, other: Self) -> Self {
        let Self { latency, ports, is_global, .. } = other.reversed();
        let latency = [self.latency[0].or(latency[0]), latency[1].or(self.latency[1])];
        Self {
            latency,
            ports: if self.ports[0].is_some() { self.ports } else { ports },
            is_global: self.is_global || is_global,
            is_whole: true,
        }
    }
}

pub(super) struct DraftRouter {
    name: Name,
    place: Range<usize>,
    /// Shown in place of its name.
    pub label: Option<String>,
    pub endpoints: Vec<DraftEndpoint>,
    /// Its endpoints in all, if the file counts them.
    pub count: Option<usize>,
    /// Gets no endpoints, even if the file names none.
    pub forwards_only: bool,
    /// The file draws it otherwise than the routers with several links.
    pub is_set_apart: bool,
}

impl DraftRouter {
    fn is_named_as_a_host(&self) -> bool {
        let name = self.label.clone().unwrap_or_else(|| self.name.to_string()).to_lowercase();
        let stem = name.trim_end_matches(|c: char| !c.is_alphabetic());
        stem.len() < name.len()
            && ["h", "host", "server", "srv", "pc", "gpu", "hca"].contains(&stem)
    }
}

#[derive(Default)]
pub(super) struct Draft {
    pub routers: Vec<DraftRouter>,
    index: HashMap<Name, usize>,
    /// By pair of routers, lower first: the mentions from the lower, and from the higher.
    links: BTreeMap<(usize, usize), [Vec<Mention>; 2]>,
    /// What the file has that the network lacks, and how often.
    left_out: BTreeMap<&'static str, usize>,
    /// Another reading that is as likely. It is an error, unless the user has named the format.
    pub doubt: Option<NetError>,
}

impl Draft {
    pub fn leave_out(&mut self, what: &'static str) {
        *self.left_out.entry(what).or_default() += 1;
    }

    pub fn leave_out_diagnostics(&mut self, text: &str) {
        for _ in Token::whole(text).lines().filter(|line| is_diagnostic(line.text)) {
            self.leave_out("a tool's warning, so the file may lack some nodes");
        }
    }

    /// What a user should know of this reading.
    pub fn remarks(&self) -> Vec<String> {
        let mut cables = vec![0; self.routers.len()];
        for (&(a, b), [there, back]) in &self.links {
            [a, b].iter().for_each(|&end| cables[end] += there.len().max(back.len()));
        }
        let is_suspect = |(router, cables): &(&DraftRouter, usize)| {
            *cables == 1
                && router.count.is_none()
                && (router.is_set_apart || router.is_named_as_a_host())
        };
        let has_hosts = self.routers.iter().any(|router| !router.endpoints.is_empty());
        let suspects =
            self.routers.iter().zip(cables).filter(is_suspect).map(|(router, _)| &router.name);
        let suspect = { suspects }.next().filter(|_| !has_hosts).map(|name| {
            format!(
                "no node is marked as a host, so {:?} and its like are routers",
                name.to_string()
            )
        });
        self.left_out
            .iter()
            .map(|(what, count)| format!("left out: {what} ({count})"))
            .chain(suspect)
            .collect()
    }

    /// Refuses a name with a byte that did not decode, as two names may have become one.
    fn check_names(&self) -> Result<(), NetError> {
        for router in &self.routers {
            let hosts = router.endpoints.iter().map(|endpoint| endpoint.name.to_string());
            let mut names =
                [router.name.to_string()].into_iter().chain(router.label.clone()).chain(hosts);
            if let Some(name) = names.find(|name| name.contains(char::REPLACEMENT_CHARACTER)) {
                let error = NetError::new(
                    format!("the name {name:?} has a byte that is not UTF-8"),
                    "save the file as UTF-8",
                );
                return Err(error.at(Place::Text(router.place.clone())));
            }
        }
        Ok(())
    }
    /// The index of the router called `name`, which `place` mentions.
    pub fn router(&mut self, name: Name, place: Token) -> Result<usize, NetError> {
        if let Some(&index) = self.index.get(&name) {
            return Ok(index);
        } else if self.routers.len() == limits::ROUTERS {
            let problem = format!("this is one router more than the limit of {}", limits::ROUTERS);
            return Err(place.error(problem, "use a smaller network"));
        }
        self.index.insert(name.clone(), self.routers.len());
        let (place, endpoints) = (place.span(), Vec::new());
        self.routers.push(DraftRouter {
            name,
            place,
            endpoints,
            label: None,
            count: None,
            forwards_only: false,
            is_set_apart: false,
        });
        Ok(self.routers.len() - 1)
    }

    /// Notes a link. One that is listed from both of its ends counts once.
    pub fn link(&mut self, from: Token, to: Token, latency: Option<u16>) -> Result<(), NetError> {
        let (a, b) = (self.router(from.into(), from)?, self.router(to.into(), to)?);
        self.mention([a, b], Mention { latency: [latency, None], ..Mention::default() }, to)
    }

    /// The same between routers that it has.
    pub fn mention(
        &mut self,
        [a, b]: [usize; 2],
        mention: Mention,
        to: Token,
    ) -> Result<(), NetError> {
        if a == b {
            let problem = format!("router {} is linked to itself", self.routers[a].name);
            return Err(to.error(problem, "remove the link, or name another router"));
        }
        self.links.entry((a.min(b), a.max(b))).or_default()[usize::from(a > b)].push(mention);
        Ok(())
    }

    /// For a format without parallel links: the mentions from each end are one, in which the last wins.
    pub fn merge_repeats(&mut self) {
        for mentions in self.links.values_mut().flatten() {
            let merged = mentions.drain(..).reduce(|earlier, later| Mention {
                latency: [0, 1].map(|way| later.latency[way].or(earlier.latency[way])),
                ports: [0, 1].map(|end| later.ports[end].clone().or(earlier.ports[end].clone())),
                is_global: later.is_global || earlier.is_global,
                is_whole: later.is_whole,
            });
            mentions.extend(merged);
        }
    }

    pub fn finish(mut self, endpoints_per_router: Option<usize>) -> Result<Network, NetError> {
        self.check_names()?;
        let names_endpoints = self
            .routers
            .iter()
            .any(|router| !router.endpoints.is_empty() || router.count.is_some());
        if names_endpoints && endpoints_per_router.is_some() {
            let error = NetError::new("the file places its own endpoints", "remove this key");
            return Err(error.at(Place::Key("topology.endpoints_per_router")));
        } else if names_endpoints
            && self
                .routers
                .iter()
                .all(|router| router.endpoints.is_empty() && router.count.unwrap_or(0) == 0)
        {
            return Err(NetError::new(
                "the file gives no router an endpoint",
                "give `endpoints` for each router that has any; once one has that, the others have none",
            ));
        }
        self.routers
            .iter_mut()
            .for_each(|router| router.endpoints.sort_by_key(|endpoint| endpoint.name.order()));
        let mut order: Vec<_> = (0..self.routers.len()).collect();
        order.sort_by_key(|&index| self.routers[index].name.order());
        let mut id = vec![RouterId(0); order.len()];
        order.iter().enumerate().for_each(|(place, &index)| id[index] = RouterId::at(place));
        let routers = || order.iter().map(|&index| &self.routers[index]);
        let endpoints = |router: &DraftRouter| match names_endpoints || router.forwards_only {
            true => router.endpoints.len().max(router.count.unwrap_or(0)),
            false => endpoints_per_router.unwrap_or(1),
        };
        let mut builder = NetworkBuilder::new(routers().map(endpoints).collect());
        let label =
            |router: &DraftRouter| router.label.clone().unwrap_or_else(|| router.name.to_string());
        builder.names.routers = routers().map(label).collect();
        let ids: Vec<_> = routers().map(|router| router.name.to_string()).collect();
        let are_positions =
            ids.iter().enumerate().all(|(position, id)| *id == position.to_string());
        if !are_positions && ids != builder.names.routers {
            builder.names.ids = ids;
        }
        if routers().all(|router| router.endpoints.len() == endpoints(router)) {
            builder.names.endpoints = routers()
                .flat_map(|router| &router.endpoints)
                .map(|endpoint| endpoint.name.to_string())
                .collect();
        }
        // By router: the names of its ports so far.
        let endpoint_ports = |router: &DraftRouter| {
            (0..endpoints(router)).map(|index| router.endpoints.get(index)?.port.clone()).collect()
        };
        let mut ports: Vec<Vec<_>> = routers().map(endpoint_ports).collect();
        builder.places = routers().map(|router| router.place.clone()).collect();
        // Ports follow the neighbours' numbers, whatever the order of the lines.
        let mut links: Vec<_> = self.links.iter().map(|(&(a, b), m)| (id[a], id[b], m)).collect();
        links.sort_by_key(|&(a, b, _)| (a.min(b), a.max(b)));
        for (a, b, [there, back]) in links {
            for Mention { latency, ports: names, is_global, .. } in cables(there, back) {
                builder.cable(
                    [a, b],
                    if is_global { LinkClass::Global } else { LinkClass::Local },
                    latency,
                );
                [a, b].into_iter().zip(names).for_each(|(end, name)| ports[end.index()].push(name));
            }
        }
        for (router, names) in ports.into_iter().enumerate() {
            let named =
                names.into_iter().take(limits::RADIX).enumerate().filter_map(|(port, name)| {
                    Some(((RouterId::at(router), Port::at(port)), name?))
                });
            builder.names.ports.extend(named);
        }
        builder.build()
    }
}

/// The cables between two routers, from the mentions of each end.
fn cables(there: &[Mention], back: &[Mention]) -> Vec<Mention> {
    // More than these cannot fit a router, and need no pairing to show that.
    let mut back: Vec<_> = back.iter().take(2 * limits::RADIX).cloned().collect();
    let with_match = |own: &Mention| {
        let other =
            back.iter().position(|other| own.matches(other)).map(|index| back.remove(index));
        own.clone().with(other.unwrap_or_default())
    };
    let mut cables: Vec<_> = there.iter().map(with_match).collect();
    cables.extend(back.into_iter().map(Mention::reversed));
    cables
}
