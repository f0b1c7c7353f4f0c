//! A network with some of its cables gone.

use crate::network::Names;
use crate::{NetError, Network, NetworkBuilder, Place, Port, RouterId};
use std::collections::BTreeSet;
use std::str::FromStr;

/// A cable as users name it: `A:B` by its routers, or `A:B.N` among parallel ones, from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CableName {
    ends: [u32; 2],
    copy: Option<usize>,
}

impl CableName {
    /// The cable between the routers at these positions.
    pub(crate) fn between(ends: [RouterId; 2], copy: Option<usize>) -> Self {
        Self { ends: ends.map(|end| end.0), copy }
    }

    /// It as text, with each router as `spell` gives it.
    pub fn spelt(self, spell: impl Fn(RouterId) -> String) -> String {
        let copy = self.copy.map_or(String::new(), |copy| format!(".{copy}"));
        self.ends.map(|end| spell(RouterId(end))).join(":") + &copy
    }
}

impl FromStr for CableName {
    type Err = NetError;

    fn from_str(text: &str) -> Result<Self, NetError> {
        let parse = || {
            let (ends, copy) = text.split_once('.').map_or((text, None), |(a, b)| (a, Some(b)));
            let (a, b) = ends.split_once(':')?;
            let copy = copy.map(|copy| copy.trim().parse()).transpose().ok()?;
            Some(Self { ends: [a.trim().parse().ok()?, b.trim().parse().ok()?], copy })
        };
        let fix = "write two router numbers as `0:1`, or `0:1.2` to pick among parallel cables";
        parse().ok_or_else(|| NetError::new(format!("{text:?} names no cable"), fix))
    }
}

/// Routers that can still reach each other, as a network of their own.
#[derive(Debug)]
#[non_exhaustive]
pub struct Island {
    /// Its routers, in order, by their numbers in the whole.
    pub routers: Vec<RouterId>,
    /// By router and port of the island: that port in the whole.
    pub ports: Vec<Vec<Port>>,
    /// `None` if it has fewer than two endpoints, and so nothing to route.
    pub network: Option<Network>,
}

impl Network {
    /// Both ends of a cable. Without a number, it is the first between its routers.
    pub fn cable(&self, name: CableName) -> Result<[(RouterId, Port); 2], NetError> {
        let ([a, b], count) = (name.ends.map(RouterId), self.router_count());
        if a.max(b).index() >= count {
            let fix = format!("give routers from 0 to {}", count - 1);
            return Err(NetError::new(format!("there is no router {}", a.max(b)), fix));
        }
        let (ports, copy) = (self.ports_to(a, b), name.copy.unwrap_or(0));
        let found = ports.iter().nth(copy).and_then(|port| Some((port, self.link(a, port)?)));
        if let Some((port, link)) = found {
            return Ok([(a, port), (b, link.peer_port)]);
        }
        let names = self.router_names();
        let peers: BTreeSet<_> = self.neighbours(a).collect();
        let peers: Vec<_> = peers.into_iter().map(|peer| names.spelling(peer)).collect();
        let [a, b] = [a, b].map(|end| names.spelling(end));
        match ports.len() {
            0 => {
                let fix = format!("router {a} has cables to {}", peers.join(", "));
                Err(NetError::new(format!("no cable joins routers {a} and {b}"), fix))
            }
            count => {
                let fix = format!("give a cable from 0 to {}", count - 1);
                Err(NetError::new(format!("routers {a} and {b} have no cable {copy}"), fix))
            }
        }
    }

    /// The network without the routers that a user calls so, and without their endpoints. The others keep
    /// their names, or take their former numbers as names.
    pub fn without_routers(&self, failed: &[String]) -> Result<Self, NetError> {
        let (names, at_key) =
            (self.router_names(), |it: NetError| it.at(Place::Key("topology.failed_routers")));
        let failed: BTreeSet<_> =
            failed.iter().map(|it| names.find(it)).collect::<Result<_, _>>().map_err(at_key)?;
        let kept = Vec::from_iter(self.routers().filter(|router| !failed.contains(router)));
        let mut builder =
            NetworkBuilder::new(kept.iter().map(|&it| self.endpoints(it).len()).collect());
        let name =
            |&router: &RouterId| self.router_name(router).map_or(router.to_string(), String::from);
        builder.names.routers = kept.iter().map(name).collect();
        builder.names.ids = kept.iter().map(|&router| names.spelling(router)).collect();
        let endpoints = kept.iter().flat_map(|&router| self.endpoints(router));
        builder.names.endpoints =
            endpoints.filter_map(|id| self.names.endpoints.get(id).cloned()).collect();
        for (router, _, link) in self.cables() {
            if let [Ok(a), Ok(b)] = [router, link.peer].map(|end| kept.binary_search(&end)) {
                builder.cable([a, b].map(RouterId::at), link.class, self.latencies(link));
            }
        }
        builder.build().map_err(at_key)
    }

    /// What is left without the cables that have an end in `dead`, the most endpoints first.
    pub fn islands(&self, dead: &BTreeSet<(RouterId, Port)>) -> Vec<Island> {
        let live = |router| {
            let is_dead = move |port, link: &crate::Link| {
                dead.contains(&(router, port)) || dead.contains(&(link.peer, link.peer_port))
            };
            self.links(router).filter(move |(port, link)| !is_dead(*port, link))
        };
        let (mut seen, mut islands) = (vec![false; self.router_count()], Vec::new());
        for start in self.routers() {
            let (mut routers, mut pending) = (Vec::new(), vec![start]);
            while let Some(router) = pending.pop() {
                if !std::mem::replace(&mut seen[router.index()], true) {
                    routers.push(router);
                    pending.extend(live(router).map(|(_, link)| link.peer));
                }
            }
            routers.sort_unstable();
            let inner = |router| RouterId::at(routers.partition_point(|&other| other < router));
            let endpoints: Vec<_> = routers.iter().map(|&r| self.endpoints(r).len()).collect();
            let mut ports: Vec<Vec<_>> =
                endpoints.iter().map(|&n| (0..n).map(Port::at).collect()).collect();
            let mut builder = NetworkBuilder::new(endpoints);
            for &router in &routers {
                for (port, link) in live(router).filter(|(_, link)| link.peer > router) {
                    let ends = [inner(router), inner(link.peer)];
                    builder.cable(ends, link.class, self.latencies(link));
                    ports[ends[0].index()].push(port);
                    ports[ends[1].index()].push(link.peer_port);
                }
            }
            if routers.len() == self.router_count() {
                let renamed = |&router: &RouterId| {
                    let kept = ports[router.index()].iter().enumerate();
                    kept.filter_map(move |(new, &old)| {
                        Some(((router, Port::at(new)), self.port_name(router, old)?.into()))
                    })
                };
                builder.names = Names {
                    ports: routers.iter().flat_map(renamed).collect(),
                    ..self.names().clone()
                };
            }
            if !routers.is_empty() {
                islands.push(Island { routers, ports, network: builder.build().ok() });
            }
        }
        let size = |island: &Island| island.network.as_ref().map_or(0, Network::endpoint_count);
        islands.sort_by_key(|island| std::cmp::Reverse(size(island)));
        islands
    }
}
