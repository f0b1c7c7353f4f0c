//! Chakra's execution traces.

mod file;

pub(crate) use file::stem;

use crate::exchange::{Collective, Exchange};
use crate::program::{Action, Draft, Id, MOST_RANKS, Origin, Program};
use crate::settings::{Settings, TimeUnit};
use file::Node;
use flitsmith_base::{Error, ErrorKind};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, HashMap};
use std::path::Path;
use std::sync::Arc;

const MOST_NODES: usize = 20_000_000;
const REPAIR: &str = "correct the trace";

/// The kinds of node that are not just a time.
const INVALID: i32 = 0;
const METADATA: i32 = 1;
const SEND: i32 = 5;
const RECEIVE: i32 = 6;
const COLLECTIVE: i32 = 7;

/// By `comm_type`.
const COLLECTIVES: [Collective; 10] = {
    use Collective::*;
    [
        Allreduce,
        Reduce,
        Allgather,
        Gather,
        Scatter,
        Broadcast,
        Alltoall,
        ReduceScatter,
        ReduceScatter,
        Barrier,
    ]
};

/// One rank's part in a collective.
struct Call {
    operation: Id,
    node: u64,
    collective: Collective,
    bytes: u64,
}

struct Trace<'a> {
    settings: &'a Settings,
    files: Vec<String>,
    draft: Draft,
    nodes: usize,
    /// By process group, then rank: the calls in their order. The group without a name has every rank.
    groups: BTreeMap<Option<String>, BTreeMap<u32, Vec<Call>>>,
    has_dimensions: bool,
}

/// `path` is the file of any rank. `notes` gains what a user may not expect.
pub(crate) fn read(
    path: &Path,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Program, Error> {
    let paths = file::siblings(path)?;
    if paths.len() as u64 > MOST_RANKS {
        return Err(Error::input(format!("the trace has more than {MOST_RANKS} ranks"), REPAIR));
    }
    let files = paths.iter().map(|path| path.display().to_string()).collect();
    let (draft, groups) = Default::default();
    let mut trace = Trace { settings, files, draft, nodes: 0, groups, has_dimensions: false };
    trace.draft.have_ranks(paths.len());
    (0..).zip(&paths).try_for_each(|(rank, path)| trace.rank(rank, path))?;
    for (group, (name, mut calls)) in (0..).zip(std::mem::take(&mut trace.groups)) {
        for rank in (0..paths.len() as u32).filter(|_| name.is_none()) {
            calls.entry(rank).or_default();
        }
        trace.group(group, calls)?;
    }
    if trace.has_dimensions {
        let note = "`involved_dim` is not read, so a collective without `pg_name` spans all ranks";
        notes.push(format!("{}: {note}", path.display()));
    }
    trace.draft.finish(Origin::Nodes(trace.files))
}

impl Trace<'_> {
    fn refuse(&self, rank: u32, node: u64, problem: &str, fix: &str) -> Error {
        Error::input(format!("{}, node {node}: {problem}", self.files[rank as usize]), fix)
    }

    fn rank(&mut self, rank: u32, path: &Path) -> Result<(), Error> {
        let (mut places, mut waits, mut calls) = (HashMap::new(), Vec::new(), HashMap::new());
        file::nodes(path, |node| {
            self.nodes += 1;
            if self.nodes > MOST_NODES {
                let problem = format!("the trace has more than {MOST_NODES} nodes");
                return Err(self.refuse(rank, node.id, &problem, "trace fewer steps"));
            }
            let operation = self.draft.add(rank, self.action(rank, &node)?, node.id);
            if places.insert(node.id, operation.1).is_some() {
                return Err(self.refuse(rank, node.id, "two nodes have this number", REPAIR));
            } else if node.kind == COLLECTIVE {
                let collective = COLLECTIVES[self.number(rank, &node, "comm_type", 10)? as usize];
                let bytes =
                    if collective == Collective::Barrier { 0 } else { self.size(rank, &node)? };
                let group = node.text("pg_name").filter(|name| !name.is_empty());
                self.has_dimensions |=
                    group.is_none() && node.flags("involved_dim").contains(&false);
                calls.insert(
                    operation.1,
                    (group, Call { operation, node: node.id, collective, bytes }),
                );
            }
            waits.push((node.id, node.data_dependencies, node.control_dependencies));
            Ok(())
        })?;
        let mut successors = vec![Vec::new(); waits.len()];
        for (later, (id, data, control)) in (0..).zip(&waits) {
            if let Some(missing) = data.iter().find(|earlier| !places.contains_key(earlier)) {
                let problem = format!("it depends on node {missing}, which is not in the file");
                return Err(self.refuse(rank, *id, &problem, REPAIR));
            }
            // A converted trace names the callers that it has left out, and a root names itself.
            let control = control.iter().filter(|earlier| *earlier != id);
            for &earlier in data.iter().chain(control).filter_map(|earlier| places.get(earlier)) {
                self.draft.order((rank, earlier), (rank, later), false);
                successors[earlier as usize].push(later);
            }
        }
        let ids: Vec<_> = waits.iter().map(|(id, ..)| *id).collect();
        for (group, call) in issue_order(&ids, &successors).iter().filter_map(|it| calls.remove(it))
        {
            self.groups.entry(group).or_default().entry(rank).or_default().push(call);
        }
        Ok(())
    }

    fn number(&self, rank: u32, node: &Node, name: &str, end: u64) -> Result<u64, Error> {
        let number = node.number(name).ok_or_else(|| format!("it has no `{name}`"));
        let fitted = number.and_then(|number| {
            let fitted = u64::try_from(number).ok().filter(|number| *number < end);
            fitted.ok_or_else(|| format!("`{name}` is {number}, and must be from 0 to {}", end - 1))
        });
        fitted.map_err(|problem| self.refuse(rank, node.id, &problem, REPAIR))
    }

    fn size(&self, rank: u32, node: &Node) -> Result<u64, Error> {
        let bytes = self.settings.bytes(self.number(rank, node, "comm_size", u64::MAX)?);
        bytes.map_err(|error| self.refuse(rank, node.id, &error.to_string(), "lower ‹size_scale›"))
    }

    /// A collective's is filled in once its group is known.
    fn action(&self, rank: u32, node: &Node) -> Result<Action, Error> {
        let peer =
            |name| Ok::<_, Error>(self.number(rank, node, name, self.files.len() as u64)? as u32);
        let tag = node.number("comm_tag").unwrap_or(0) as u64;
        Ok(match node.kind {
            SEND => Action::Send { to: peer("comm_dst")?, bytes: self.size(rank, node)?, tag },
            RECEIVE => Action::Receive { from: Some(peer("comm_src")?), tag: Some(tag) },
            INVALID | METADATA | COLLECTIVE => Action::Delay { cycles: 0, processor: None },
            _ => Action::Delay {
                cycles: self.settings.cycles(node.microseconds as f64, TimeUnit::Us),
                processor: Some((node.number("is_cpu_op") == Some(1)).into()),
            },
        })
    }

    /// Makes one exchange of the n-th call of each rank.
    fn group(&mut self, group: u32, calls: BTreeMap<u32, Vec<Call>>) -> Result<(), Error> {
        let members = Arc::from_iter(calls.keys().copied());
        for turn in 0..calls.values().map(Vec::len).max().unwrap_or(0) {
            let own = || {
                (0..).zip(calls.values()).filter_map(|(at, all)| Some((at, all, all.get(turn)?)))
            };
            let Some((.., first)) = own().max_by_key(|(.., call)| call.bytes) else { continue };
            let (collective, index) = (first.collective, self.draft.exchanges.len() as u32);
            for (member, all, call) in own() {
                if call.collective != collective {
                    let (name, rank) = (call.collective.name(), first.operation.0);
                    let problem = format!(
                        "the program can never finish: it calls {name} where rank {rank} calls {}",
                        collective.name()
                    );
                    let problem =
                        self.refuse(call.operation.0, call.node, &problem, "").to_string();
                    let fix = "give the ranks of a group the same collectives in the same order";
                    return Err(Error::new(ErrorKind::Design, problem, fix));
                }
                self.draft.operation(call.operation).action = Action::Exchange { index, member };
                if let Some(before) = turn.checked_sub(1) {
                    self.draft.order(all[before].operation, call.operation, false);
                }
            }
            let is_by_piece = matches!(collective, Collective::Allgather | Collective::Gather);
            let pieces = if is_by_piece { calls.len() as u64 } else { 1 };
            self.draft.exchanges.push(Exchange {
                name: collective.name(),
                group,
                members: Arc::clone(&members),
                bytes: Settings::default().bytes(first.bytes * pieces)?,
                phases: collective.phases(self.settings.collectives),
                iterations: 1,
            });
        }
        Ok(())
    }
}

/// The operations after all that they depend on, and otherwise by `ids`. Those on a circle come last.
fn issue_order(ids: &[u64], successors: &[Vec<u32>]) -> Vec<u32> {
    let mut needs = vec![0; ids.len()];
    successors.iter().flatten().for_each(|&later| needs[later as usize] += 1);
    let entry = |index: u32| Reverse((ids[index as usize], index));
    let free = (0..ids.len() as u32).filter(|&index| needs[index as usize] == 0);
    let (mut ready, mut order) = (BinaryHeap::from_iter(free.map(entry)), Vec::new());
    while let Some(Reverse((_, index))) = ready.pop() {
        order.push(index);
        for &later in &successors[index as usize] {
            needs[later as usize] -= 1;
            ready.extend((needs[later as usize] == 0).then(|| entry(later)));
        }
    }
    order.extend((0..ids.len() as u32).filter(|&index| needs[index as usize] > 0));
    order
}
