//! Rewrites collective trees.

use super::{Bus, Manager};
use crate::{Error, ErrorKind, forest};
use flitsmith_hdl::registers::{ALARM, FLUSH, PAUSE, TREES_BUSY};
use flitsmith_net::trees::Tree;
use flitsmith_net::{EndpointId, Port, RouterId};
use std::collections::BTreeSet;

impl Manager<'_> {
    /// Gives the tree in `slot` new members. Its operations in flight end with a timeout.
    pub async fn set_tree(
        &mut self,
        bus: &mut impl Bus,
        slot: usize,
        members: &[EndpointId],
    ) -> Result<(), Error> {
        let (network, members) =
            (self.fabric.network(), BTreeSet::from_iter(members.iter().copied()));
        let is_known = members.last().is_some_and(|last| last.index() < network.endpoint_count());
        if slot >= self.trees.len() || !is_known {
            let (slots, endpoints) = (self.trees.len(), network.endpoint_count());
            let fix =
                format!("give a slot below {slots}, and one or more endpoints below {endpoints}");
            return Err(Error::input("that tree or its members do not exist", fix));
        }
        let mut grower = forest::grower(network, self.fabric.hardware(), &self.avoided);
        let tree = grower.grow(&Vec::from_iter(members), None).ok_or_else(|| {
            Error::new(
                ErrorKind::Design,
                "dead links part these members",
                "leave out those cut off",
            )
        })?;
        self.swap_trees(bus, vec![(slot, forest::proven(tree, network)?)]).await
    }

    /// Loads trees while the fabric runs.
    pub(super) async fn swap_trees(
        &mut self,
        bus: &mut impl Bus,
        changes: Vec<(usize, Tree)>,
    ) -> Result<(), Error> {
        let pause = self.sizes.address(None, PAUSE.index);
        if changes.is_empty() {
            return Ok(());
        }
        bus.write(pause, 1).await?;
        let loaded = self.load_trees(bus, changes).await;
        bus.write(pause, 0).await.and(loaded)
    }

    /// The trees to load: those that cross a dead link, and those that a router's reset may have put
    /// back as they were built. One whose members are parted stays, so that it gives timeouts and no
    /// result that lacks a member.
    pub(super) fn regrow(
        &self,
        dead: &BTreeSet<(RouterId, Port)>,
    ) -> Result<Vec<(usize, Tree)>, Error> {
        let network = self.fabric.network();
        let (mut grower, mut changes) =
            (forest::grower(network, self.fabric.hardware(), dead), Vec::new());
        for (slot, (tree, is_written)) in self.trees.iter().enumerate() {
            let is_cut = dead.iter().any(|(router, port)| {
                let branch = tree.branches[router.index()];
                branch.parent == Some(*port) || branch.children.iter().any(|child| child == *port)
            });
            let new = match is_cut {
                true => grower.grow(&tree.members, None),
                false => is_written.then(|| tree.clone()),
            };
            changes.extend(
                new.map(|tree| forest::proven(tree, network)).transpose()?.map(|it| (slot, it)),
            );
        }
        Ok(changes)
    }

    /// The endpoints must be paused, or a word could reach a router that is still flushing.
    pub(super) async fn load_trees(
        &mut self,
        bus: &mut impl Bus,
        changes: Vec<(usize, Tree)>,
    ) -> Result<(), Error> {
        let mask = changes.iter().map(|(slot, _)| 1 << slot).sum();
        if mask == 0 {
            return Ok(());
        }
        let (flush, deadline) =
            (self.sizes.address(None, FLUSH.index), bus.cycles().saturating_add(self.timeout));
        let (routers, words) =
            (self.fabric.network().routers(), self.sizes.tree_words / self.trees.len());
        bus.write(flush, mask).await?;
        for router in routers.clone() {
            let busy = self.sizes.address(Some(router.index()), TREES_BUSY.index);
            while bus.read(busy).await? & mask != 0 {
                if bus.cycles() > deadline {
                    let problem = format!("the trees of router {router} did not empty in time");
                    let fix = "check that router's links, and try again";
                    return Err(Error::new(ErrorKind::Design, problem, fix));
                }
            }
        }
        for (slot, tree) in changes {
            for router in routers.clone() {
                let packed = forest::packed(self.fabric.hardware(), &tree, router);
                let first = self.sizes.first_tree_word() + slot * words;
                for (word, value) in
                    (first..first + words).zip(packed.iter_u32_digits().chain(std::iter::repeat(0)))
                {
                    bus.write(self.sizes.address(Some(router.index()), word), value).await?;
                }
            }
            self.trees[slot] = (tree, true);
        }
        bus.write(flush, 0).await?;
        // When this read is back, the write has passed every router. An alarm may mean that a router
        // was reset meanwhile, so the trees wait for the repair that answers it.
        match bus.read(self.sizes.address(None, ALARM.index)).await? {
            0 => Ok(()),
            _ => bus.write(flush, mask).await,
        }
    }
}
