//! A program's collectives on the routers' trees.

use crate::engine::{MemberPins, Offer};
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::trees::{TYPES, op, status};
use flitsmith_gen::Fabric;
use flitsmith_jobs::{Collective, Exchange, Program};
use std::collections::BTreeMap;

/// An exchange as an operation of a tree.
#[derive(Clone, Copy)]
pub(super) struct TreeCall {
    pub tree: usize,
    collective: Collective,
    op: u8,
    datatype: u8,
    words: u64,
}

/// The call of each exchange that needs one. Each group gets a tree that is not yet `taken`.
pub(super) fn calls(
    fabric: &Fabric,
    program: &Program,
    endpoints: &[u32],
    taken: &mut Vec<usize>,
) -> Result<Vec<Option<TreeCall>>, Error> {
    let mut trees = BTreeMap::new();
    let call = |exchange: &Exchange| {
        let Some(collective) = exchange.in_routers() else { return Ok(None) };
        let tree = match trees.get(&exchange.group) {
            Some(tree) => *tree,
            None => free_tree(fabric, exchange, endpoints, taken)?,
        };
        trees.insert(exchange.group, tree);
        let op = match collective {
            Collective::Barrier => op::BARRIER,
            Collective::Broadcast => op::BROADCAST,
            _ => op::SUM,
        };
        let sizes = fabric.hardware().fabric.collective.expect("the fabric has a tree");
        let bits = |datatype: &u8| match TYPES[usize::from(*datatype)].ends_with("64") {
            true => sizes.value_bits() as u64,
            false => 32,
        };
        let widest = (0..TYPES.len() as u8).rev().filter(|&it| sizes.has(op, it)).max_by_key(bits);
        let datatype = widest.ok_or_else(|| {
            Error::input("the trees are built without `sum`", "add it to `collective.ops`")
        })?;
        let words = (8 * exchange.bytes).div_ceil(bits(&datatype)).max(1);
        Ok(Some(TreeCall { tree, collective, op, datatype, words }))
    };
    program.exchanges.iter().map(call).collect()
}

fn free_tree(
    fabric: &Fabric,
    exchange: &Exchange,
    endpoints: &[u32],
    taken: &mut Vec<usize>,
) -> Result<usize, Error> {
    let mut members: Vec<_> =
        exchange.members.iter().map(|&rank| endpoints[rank as usize]).collect();
    members.sort_unstable();
    let suits = |index: &usize| {
        !taken.contains(index) && fabric.trees()[*index].members.iter().map(|id| &id.0).eq(&members)
    };
    let tree = (0..fabric.trees().len()).find(suits).inspect(|tree| taken.push(*tree));
    tree.ok_or_else(|| {
        let problem =
            format!("no tree is free for the {} of {} endpoints", exchange.name, members.len());
        let fix = match members.len() == fabric.network().endpoint_count() {
            true => format!("set `collective.trees = {}`", fabric.trees().len() + 1),
            false => {
                format!("add a `[[collective.tree]]` with `members = {members:?}` to the spec")
            }
        };
        Error::input(problem, fix)
    })
}

/// One rank's part in a call.
pub(super) struct Contribution {
    pub call: TreeCall,
    is_passive: bool,
    offered: u64,
}

impl Contribution {
    pub fn new(call: TreeCall, is_root: bool) -> Self {
        let has_root = matches!(call.collective, Collective::Broadcast | Collective::Reduce);
        Self { call, is_passive: has_root && !is_root, offered: 0 }
    }

    /// Takes the outputs of the cycle before, and says whether it is done.
    pub fn observe(&self, pins: &mut MemberPins) -> Result<bool, Error> {
        if self.offered == 0 {
            return Ok(false);
        }
        let has_sent = pins.offered.take_if(|_| pins.fabric_ready).is_some_and(|offer| offer.last);
        match pins.shown.filter(|_| pins.sink_ready) {
            Some(answer) if answer.status & status::FAULTS != 0 => Err(Error::new(
                ErrorKind::Design,
                format!(
                    "a {} has failed on tree {}: a member came too late, or a fault has struck",
                    self.call.collective.name(),
                    self.call.tree
                ),
                "raise `collective.timeout` above the most that one rank is behind another",
            )),
            // Every member gives zeros.
            Some(answer) if answer.data != 0 && self.call.op != op::BARRIER => Err(Error::new(
                ErrorKind::Design,
                format!(
                    "a {} on tree {} has given a wrong result",
                    self.call.collective.name(),
                    self.call.tree
                ),
                "set `link.retry = true` to have links correct their errors",
            )),
            _ if self.is_passive && self.call.collective == Collective::Reduce => Ok(has_sent),
            answer => Ok(answer.is_some_and(|answer| answer.last)),
        }
    }

    /// Sets the inputs for this cycle.
    pub fn offer(&mut self, pins: &mut MemberPins, (source_stalls, sink_stalls): (bool, bool)) {
        let TreeCall { op, datatype, words, .. } = self.call;
        pins.sink_ready = !sink_stalls;
        if pins.offered.is_none() && !source_stalls && self.offered < words {
            self.offered += 1;
            let last = self.offered == words;
            pins.offered = Some(Offer { data: 0, last, op, datatype, passive: self.is_passive });
        }
    }
}
