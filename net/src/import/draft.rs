//! A network by its file's own names, before routers and endpoints are numbered.

use super::lines::Token;
use crate::{LinkClass, NetError, Network, NetworkBuilder, Place, RouterId, limits};
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

/// Numbers sort by value and before other names, which keep the order of the file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Name {
    Number(u64),
    Text(String),
}

impl From<Token<'_>> for Name {
    fn from(token: Token) -> Self {
        token.number().map_or_else(|| Self::Text(token.text.into()), Self::Number)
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

pub(super) struct DraftRouter {
    name: Name,
    place: Range<usize>,
    pub endpoints: Vec<Name>,
    /// Gets no endpoints, even if the file names none.
    pub forwards_only: bool,
}

#[derive(Default)]
pub(super) struct Draft {
    pub routers: Vec<DraftRouter>,
    index: HashMap<Name, usize>,
    /// By pair of routers, lower first: each mention's latency, from the lower and from the higher.
    links: BTreeMap<(usize, usize), [Vec<Option<u16>>; 2]>,
}

impl Draft {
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
        self.routers.push(DraftRouter { name, place, endpoints, forwards_only: false });
        Ok(self.routers.len() - 1)
    }

    /// Notes a link. One that is listed from both of its ends counts once.
    pub fn link(&mut self, from: Token, to: Token, latency: Option<u16>) -> Result<(), NetError> {
        let (a, b) = (self.router(from.into(), from)?, self.router(to.into(), to)?);
        if a == b {
            let problem = format!("router {} is linked to itself", to.text);
            return Err(to.error(problem, "remove the link, or name another router"));
        }
        self.links.entry((a.min(b), a.max(b))).or_default()[usize::from(a > b)].push(latency);
        Ok(())
    }

    /// For a format without parallel links: only the last mention from each end counts.
    pub fn merge_repeats(&mut self) {
        for mentions in self.links.values_mut().flatten() {
            mentions.drain(..mentions.len().saturating_sub(1));
        }
    }

    pub fn finish(mut self, endpoints_per_router: Option<usize>) -> Result<Network, NetError> {
        let names_endpoints = self.routers.iter().any(|router| !router.endpoints.is_empty());
        if names_endpoints && endpoints_per_router.is_some() {
            let error = NetError::new("the file places its own endpoints", "remove this key");
            return Err(error.at(Place::Key("topology.endpoints_per_router")));
        }
        self.routers.iter_mut().for_each(|router| router.endpoints.sort_by_key(Name::order));
        let mut order: Vec<_> = (0..self.routers.len()).collect();
        order.sort_by_key(|&index| self.routers[index].name.order());
        let mut id = vec![RouterId(0); order.len()];
        order.iter().enumerate().for_each(|(place, &index)| id[index] = RouterId::at(place));
        let routers = || order.iter().map(|&index| &self.routers[index]);
        let endpoints = |router: &DraftRouter| match names_endpoints || router.forwards_only {
            true => router.endpoints.len(),
            false => endpoints_per_router.unwrap_or(1),
        };
        let mut builder = NetworkBuilder::new(routers().map(endpoints).collect());
        builder.router_names = routers().map(|router| router.name.to_string()).collect();
        builder.endpoint_names =
            routers().flat_map(|r| &r.endpoints).map(Name::to_string).collect();
        builder.places = routers().map(|router| router.place.clone()).collect();
        // Ports follow the neighbours' numbers, whatever the order of the lines.
        let mut links: Vec<_> = self.links.iter().map(|(&(a, b), m)| (id[a], id[b], m)).collect();
        links.sort_by_key(|&(a, b, _)| (a.min(b), a.max(b)));
        for (a, b, [there, back]) in links {
            for copy in 0..there.len().max(back.len()) {
                let latency = [there, back].map(|end| end.get(copy).copied().flatten());
                builder.cable([a, b], LinkClass::Local, latency);
            }
        }
        builder.build()
    }
}
