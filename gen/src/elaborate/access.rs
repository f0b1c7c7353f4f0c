//! Which endpoints can send to which, and the numbers that users know them by.

use flitsmith_base::{Error, one_of};
use flitsmith_net::{EndpointId, Network, Port, PortSet, RouterId, Tables};
use flitsmith_spec::{BusRole, EndpointSpec, Spec};
use std::collections::{BTreeMap, BTreeSet};

/// Each stream may have a table with an entry for each endpoint.
const MOST_ENDPOINTS: usize = 1_024;

/// Endpoints are given by their positions in the network.
pub struct Access {
    /// By position, and then by multicast group, if some number differs from its place here.
    numbers: Option<Vec<usize>>,
    /// For each bus, and each stream that has `reaches`: where it may send.
    lists: BTreeMap<usize, BTreeSet<usize>>,
    /// Those with a bus or an RDMA interface.
    buses: BTreeSet<usize>,
    receive_only: BTreeSet<usize>,
    send_only: BTreeSet<usize>,
    endpoints: usize,
    /// By multicast group: its members, in order.
    groups: Vec<Vec<usize>>,
}

/// The described endpoints by position, each with the index of its table in the spec.
struct Described<'a> {
    spec: &'a Spec,
    indices: &'a BTreeMap<usize, usize>,
}

impl Described<'_> {
    fn iter(&self) -> impl Iterator<Item = (usize, &EndpointSpec)> {
        self.indices.iter().map(|(&id, &index)| (id, &self.spec.streams().endpoints[index]))
    }

    fn all(&self, is_wanted: impl Fn(&EndpointSpec) -> bool) -> BTreeSet<usize> {
        self.iter().filter(|(_, it)| is_wanted(it)).map(|(id, _)| id).collect()
    }

    fn refuse(&self, id: usize, keys: &[&str], problem: String, fix: String) -> Error {
        self.spec.locate_endpoint(Error::input(problem, fix), self.indices[&id], keys)
    }

    /// Pinned numbers first. Any other endpoint has its position, or else the lowest number left.
    fn numbers(&self, count: usize) -> Option<Vec<usize>> {
        let pinned = BTreeMap::from_iter(self.iter().filter_map(|(id, it)| Some((id, it.number?))));
        pinned.iter().find(|(id, number)| id != number)?;
        let taken = BTreeSet::from_iter(pinned.values().copied());
        let is_left = |number: &usize| {
            !taken.contains(number) && (*number >= count || pinned.contains_key(number))
        };
        let mut left = (0..).filter(is_left);
        let mut unpinned = |id| if taken.contains(&id) { left.next() } else { Some(id) };
        (0..count).map(|id| pinned.get(&id).copied().or_else(|| unpinned(id))).collect()
    }
}

impl Access {
    pub(super) fn new(
        spec: &Spec,
        network: &Network,
        indices: &BTreeMap<usize, usize>,
    ) -> Result<Self, Error> {
        let (described, count) = (Described { spec, indices }, network.endpoint_count());
        let mut access = Self {
            numbers: described.numbers(count),
            lists: BTreeMap::new(),
            buses: described.all(|it| !it.has_streams()),
            receive_only: described.all(|it| !it.sends),
            send_only: described.all(|it| !it.receives),
            endpoints: count,
            groups: Vec::new(),
        };
        let is_renumbered = access.numbers.is_some();
        let needs_tables = |it: &EndpointSpec| {
            !it.has_streams() || it.reaches.is_some() || (is_renumbered && it.number.is_some())
        };
        if let Some(&id) = described.all(needs_tables).first().filter(|_| count > MOST_ENDPOINTS) {
            let problem = format!(
                "buses, RDMA, `reaches` and moved numbers work among up to {MOST_ENDPOINTS} endpoints, and there are {count}"
            );
            let keys = ["reaches", "number", "protocol"];
            return Err(described.refuse(id, &keys, problem, "use a smaller network".into()));
        }
        access.add_groups(spec)?;
        let managers = described.all(|it| it.bus.is_some_and(|bus| bus.role == BusRole::Manager));
        let peers = described.all(|it| it.rdma.is_some());
        access.lists.extend(peers.iter().map(|&id| (id, peers.clone())));
        let subordinates = &(&access.buses - &managers) - &peers;
        for (id, endpoint) in described.iter() {
            let list = match &endpoint.reaches {
                Some(names) => {
                    let find = |name: &String| access.find(&described, count, id, name);
                    names.iter().map(find).collect::<Result<_, _>>()?
                }
                None if managers.contains(&id) => subordinates.clone(),
                None => continue,
            };
            let is_possible = |dest: &usize| match managers.contains(&id) {
                true => subordinates.contains(dest),
                false => access.takes_streams(*dest),
            };
            if let Some(&dest) = list.iter().find(|dest| !is_possible(dest)) {
                let kind = if managers.contains(&id) { "subordinate" } else { "stream's sink" };
                let name =
                    described.iter().find(|it| it.0 == dest).and_then(|it| it.1.name.clone());
                let problem = format!("`{}` is no {kind}", name.unwrap_or(dest.to_string()));
                return Err(described.refuse(id, &["reaches"], problem, "leave it out".into()));
            }
            access.lists.insert(id, list);
        }
        for &id in &subordinates {
            let askers = managers.iter().copied().filter(|manager| access.reaches(*manager, id));
            access.lists.insert(id, askers.collect());
        }
        let Some(&id) = access.buses.iter().find(|id| access.lists[id].is_empty()) else {
            return Ok(access);
        };
        let (problem, fix) = match managers.contains(&id) {
            true => ("this manager has no subordinate", "add one"),
            false => ("no manager reaches this subordinate", "add one, or name it in `reaches`"),
        };
        Err(described.refuse(id, &["name", "role"], problem.into(), fix.into()))
    }

    /// Gives each `[[multicast]]` its members and its number.
    fn add_groups(&mut self, spec: &Spec) -> Result<(), Error> {
        let (groups, mut numbers) = (
            &spec.multicast().groups,
            Vec::from_iter((0..self.endpoints).map(|id| self.number(id))),
        );
        let positions: BTreeMap<_, _> = numbers.iter().copied().zip(0..).collect();
        let first = numbers.iter().max().map_or(0, |highest| highest + 1);
        for (index, group) in groups.iter().enumerate() {
            let refuse = |key: &str, problem: String, fix: &str| {
                let keys = [key, "members"].map(|key| format!("multicast[{index}].{key}"));
                spec.locate(Error::input(problem, fix), &[&keys[0], &keys[1]])
            };
            let position = |number| match positions.get(&number) {
                Some(&id) if self.takes_streams(id) => Ok(id),
                Some(_) => Err(refuse(
                    "members",
                    format!("endpoint {number} is no stream's sink"),
                    "leave it out",
                )),
                None => Err(refuse(
                    "members",
                    format!("there is no endpoint {number}"),
                    &format!("give numbers of endpoints; the highest is {}", first - 1),
                )),
            };
            let members = group.members.iter().cloned().flatten().map(position);
            let members = members.collect::<Result<BTreeSet<_>, _>>()?;
            let number = group.number.unwrap_or(first + index);
            if numbers.contains(&number) {
                return Err(refuse(
                    "number",
                    format!("the number {number} is taken"),
                    "give this group another `number`",
                ));
            } else if number != numbers.len() && self.endpoints > MOST_ENDPOINTS {
                let problem =
                    format!("a group's number can be moved among up to {MOST_ENDPOINTS} endpoints");
                return Err(refuse("number", problem, "remove the key"));
            }
            numbers.push(number);
            self.groups.push(Vec::from_iter(members));
        }
        self.numbers = Some(numbers).filter(|all| !all.iter().copied().eq(0..all.len()));
        Ok(())
    }

    /// The members of a multicast group, if `dest` stands for one. Groups follow the last position.
    pub fn members(&self, dest: usize) -> Option<&[usize]> {
        self.groups.get(dest.checked_sub(self.endpoints)?).map(Vec::as_slice)
    }

    pub(crate) fn groups(&self) -> Vec<Vec<EndpointId>> {
        self.groups
            .iter()
            .map(|members| members.iter().copied().map(EndpointId::at).collect())
            .collect()
    }

    /// The endpoint that `name` stands for in the `reaches` of `source`.
    fn find(
        &self,
        described: &Described,
        count: usize,
        source: usize,
        name: &str,
    ) -> Result<usize, Error> {
        let names = || described.iter().filter_map(|(id, it)| Some((id, it.name.as_deref()?)));
        let named = names().find(|(_, known)| known.eq_ignore_ascii_case(name)).map(|it| it.0);
        let numbered = || (0..count).find(|&id| name.parse() == Ok(self.number(id)));
        named.or_else(numbered).ok_or_else(|| {
            let fix = format!("give a number, or {}", one_of(name, names().map(|it| it.1)));
            described.refuse(source, &["reaches"], format!("there is no endpoint {name:?}"), fix)
        })
    }

    pub(crate) fn takes_streams(&self, endpoint: usize) -> bool {
        !self.send_only.contains(&endpoint) && !self.buses.contains(&endpoint)
    }

    /// The `tdest` and `tid` of an endpoint.
    pub fn number(&self, endpoint: usize) -> usize {
        self.numbers.as_ref().map_or(endpoint, |numbers| numbers[endpoint])
    }

    /// The highest number, if any differs from its position.
    pub(crate) fn highest_moved_number(&self) -> Option<usize> {
        self.numbers.as_ref()?.iter().copied().max()
    }

    /// Whether the fabric is built to carry frames from one endpoint to another, or to each member of a group.
    pub fn reaches(&self, source: usize, dest: usize) -> bool {
        if let Some(members) = self.members(dest) {
            return members.iter().all(|&member| self.reaches(source, member));
        }
        match self.lists.get(&source) {
            Some(list) => list.contains(&dest),
            None => !self.receive_only.contains(&source) && self.takes_streams(dest),
        }
    }

    /// Whether that depends on more than the direction of each.
    pub fn is_restricted(&self) -> bool {
        !self.lists.is_empty()
    }

    /// Whether the source of a stream needs a stage that looks its `tdest` up.
    pub(crate) fn looks_up(&self, source: usize) -> bool {
        let is_filtered = !self.buses.is_empty() || self.lists.contains_key(&source);
        !self.buses.contains(&source) && (self.numbers.is_some() || is_filtered)
    }

    /// Those of `turns` that frames can take, unless that is all. `tables` are those that never change.
    pub(super) fn used_turns(
        &self,
        network: &Network,
        tables: Option<&Tables>,
        turns: &[Vec<PortSet>],
    ) -> Option<Vec<Vec<PortSet>>> {
        if !self.is_restricted() && self.receive_only.is_empty() && self.send_only.is_empty() {
            return None;
        }
        let is_direct =
            |it: &&Tables| it.detours().is_none() && !it.has_both_orders() && it.path_layers() == 1;
        if let Some(tables) = tables.filter(is_direct).filter(|_| self.is_restricted()) {
            return Some(self.walked_turns(network, tables));
        }
        let of_router = |(router, inputs): (RouterId, &Vec<PortSet>)| {
            let own = network.endpoints(router);
            let endpoint = |port: usize| own.clone().nth(port);
            let is_used = |input, output: &Port| match (endpoint(input), endpoint(output.index())) {
                (Some(source), Some(dest)) => self.reaches(source, dest),
                (Some(source), None) => !self.receive_only.contains(&source),
                (None, dest) => dest.is_none_or(|dest| !self.send_only.contains(&dest)),
            };
            let used = |(input, all): (usize, &PortSet)| {
                all.iter().filter(|output| is_used(input, output)).collect()
            };
            inputs.iter().enumerate().map(used).collect()
        };
        Some(network.routers().zip(turns).map(of_router).collect())
    }

    /// Follows the tables from each source to each endpoint that it reaches.
    fn walked_turns(&self, network: &Network, tables: &Tables) -> Vec<Vec<PortSet>> {
        let mut turns =
            Vec::from_iter(network.routers().map(|it| vec![PortSet(0); network.radix(it)]));
        let place = |endpoint| {
            let router = network.router_of(EndpointId::at(endpoint));
            (router, Port::at(endpoint - network.endpoints(router).start))
        };
        for dest in 0..network.endpoint_count() {
            let ((last, exit), mut seen) = (place(dest), BTreeSet::new());
            let (entry_at, sources) = (tables.towards(last), 0..network.endpoint_count());
            let mut open = Vec::from_iter(sources.filter(|&it| self.reaches(it, dest)).map(place));
            while let Some((router, input)) = open.pop() {
                let outputs = entry_at(router).map_or(exit.into(), |entry| entry.ports);
                turns[router.index()][input.index()] |= outputs;
                if seen.insert(router) {
                    let links = outputs.iter().filter_map(|port| network.link(router, port));
                    open.extend(links.map(|link| (link.peer, link.peer_port)));
                }
            }
        }
        turns
    }
}
