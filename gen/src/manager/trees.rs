//! Rewrites collective trees.

use super::{Bus, Ends, Manager};
use crate::elaborate::trees;
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::registers::{FLUSH, TREES_BUSY};
use flitsmith_net::EndpointId;
use flitsmith_net::trees::Tree;
use std::collections::BTreeSet;

impl Manager<'_> {
    /// Gives the tree in `slot` new members. Its operations in flight end with a timeout.
    pub async fn set_tree(
        &mut self,
        bus: &mut impl Bus,
        slot: usize,
        members: &[EndpointId],
    ) -> Result<(), Error> {
        self.check_writable()?;
        let (network, members) =
            (self.fabric.network(), BTreeSet::from_iter(members.iter().copied()));
        let is_known = members.last().is_some_and(|last| last.index() < network.endpoint_count());
        if slot >= self.trees.len() || !is_known {
            let (slots, endpoints) = (self.trees.len(), network.endpoint_count());
            let fix =
                format!("give a slot below {slots}, and one or more endpoints below {endpoints}");
            return Err(Error::input("that tree or its members do not exist", fix));
        }
        let mut grower = trees::grower(network, self.fabric.hardware(), &self.avoided);
        let tree = grower.grow(&Vec::from_iter(members), None).ok_or_else(|| {
            Error::new(
                ErrorKind::Design,
                "dead links part these members",
                "leave out those cut off",
            )
        })?;
        self.trees[slot] = (trees::proven(tree, network)?, false);
        self.reload(bus).await.map(drop)
    }

    /// By slot, the tree that avoids the dead links: the built one if it can, else the present one,
    /// else a new one. One whose members are parted stays, so that it gives timeouts and no result that
    /// lacks a member.
    pub(super) fn regrow(&self, dead: &Ends) -> Result<Vec<Tree>, Error> {
        let network = self.fabric.network();
        let mut grower = trees::grower(network, self.fabric.hardware(), dead);
        let is_whole = |tree: &Tree| {
            dead.iter().all(|(router, port)| {
                let branch = tree.branches[router.index()];
                branch.parent != Some(*port) && branch.children.iter().all(|child| child != *port)
            })
        };
        let choose = |((tree, _), built): (&(Tree, bool), &Tree)| {
            let old =
                [built, tree].into_iter().find(|it| it.members == tree.members && is_whole(it));
            let new = old.cloned().or_else(|| grower.grow(&tree.members, None));
            trees::proven(new.unwrap_or_else(|| tree.clone()), network)
        };
        self.trees.iter().zip(self.fabric.trees()).map(choose).collect()
    }

    /// Loads those of `trees` that the routers may not hold, unless a router is reset first. The
    /// endpoints must be paused, or a word could reach a router that is still flushing.
    pub(super) async fn load_trees(
        &mut self,
        bus: &mut impl Bus,
        trees: Vec<Tree>,
        deadline: u64,
    ) -> Result<(), Error> {
        let is_new = |(slot, tree): &(usize, Tree)| {
            let (old, is_known) = &self.trees[*slot];
            !is_known || old != tree
        };
        let changes: Vec<_> = trees.into_iter().enumerate().filter(is_new).collect();
        let mask = changes.iter().map(|(slot, _)| 1 << slot).sum();
        if mask == 0 {
            return Ok(());
        }
        let (routers, words) =
            (self.fabric.network().routers(), self.sizes.tree_words / self.trees.len());
        changes.iter().for_each(|(slot, _)| self.trees[*slot].1 = false);
        bus.write(self.address(None, FLUSH), mask).await?;
        for router in routers.clone() {
            while bus.read(self.address(Some(router), TREES_BUSY)).await? & mask != 0 {
                if self.was_reset(bus).await? {
                    return Ok(());
                } else if bus.cycles() > deadline {
                    let problem = format!("the trees of router {router} did not empty in time");
                    let fix = "check that router's links, and repair again";
                    return Err(Error::new(ErrorKind::Design, problem, fix));
                }
            }
        }
        for (slot, tree) in changes {
            for router in routers.clone() {
                let packed = trees::packed(self.fabric.hardware(), &tree, router);
                let first = self.sizes.first_tree_word() + slot * words;
                for (word, value) in
                    (first..first + words).zip(packed.iter_u32_digits().chain(std::iter::repeat(0)))
                {
                    bus.write(self.sizes.address(Some(router.index()), word), value).await?;
                }
            }
            self.trees[slot] = (tree, true);
        }
        bus.write(self.address(None, FLUSH), 0).await
    }
}
