//! Loads tables and trees so that no reset, whenever it comes, lets two versions of them meet.
//!
//! While a router's `TABLES` is anything but *built*, a neighbour that is reset cannot bring its links
//! up, and ignores the rest of a load. A reset can also swallow writes that are meant for other
//! routers, so each step ends by looking for a router that says *built*, and is repeated if one does.

use super::plan::{Plan, plan};
use super::{Bus, Manager, Reroute};
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::registers::tables::{BUILT, LOADED, LOADING};
use flitsmith_formats::registers::{PAUSE, TABLES};
use flitsmith_formats::{Entry, link_state};
use flitsmith_net::RouterId;
use std::collections::BTreeSet;
use std::ops::Range;

impl Manager<'_> {
    /// Gives every router the tables and trees that suit the links which are alive.
    pub(super) async fn reload(&mut self, bus: &mut impl Bus) -> Result<Reroute, Error> {
        let mut plan = plan(self.fabric, self.dead_cables(), &self.groups)?;
        self.has_migrated = false;
        let paused_at = bus.cycles();
        let deadline = paused_at.saturating_add(self.timeout);
        let loaded = self.load_while_paused(bus, &mut plan, deadline).await;
        if !self.is_loading {
            self.resume(bus, None).await?;
        }
        loaded?;
        let resumed_at = bus.cycles();
        self.avoided = plan.avoided.clone();
        self.release(bus).await?;
        Ok(self.outcome(plan, [paused_at, resumed_at]))
    }

    /// What a caller is told of a plan that has been loaded.
    pub(super) fn outcome(&self, plan: Plan, [paused_at, resumed_at]: [u64; 2]) -> Reroute {
        let network = self.fabric.network();
        let names = network.router_names();
        let ends = self
            .avoided
            .iter()
            .filter_map(|end| Some([end.0, self.far_end(end)?.0].map(|it| names.number(it))));
        let mut cut_off: Vec<_> =
            plan.islands[1..].iter().flatten().flat_map(|&r| network.endpoints(r)).collect();
        cut_off.sort_unstable();
        let (dead_links, updown, islands) = (ends.collect(), plan.last_resort, plan.islands);
        Reroute {
            paused_at,
            resumed_at,
            migrated: self.has_migrated,
            dead_links,
            updown,
            cut_off,
            islands,
        }
    }

    async fn load_while_paused(
        &mut self,
        bus: &mut impl Bus,
        planned: &mut Plan,
        deadline: u64,
    ) -> Result<(), Error> {
        if std::mem::take(&mut self.is_built) {
            for state in [LOADING, LOADED] {
                bus.write(self.address(None, TABLES), state.into()).await?;
            }
        }
        while bus.cycles() <= deadline {
            self.claim(bus).await?;
            let mut tables = self.tables.iter().zip(&planned.tables);
            let keeps_routes = !self.is_loading
                && self.claimed.is_empty()
                && tables.all(|((old, is_known), new)| old == new && *is_known);
            if keeps_routes {
                bus.write(self.address(None, PAUSE), 1).await?;
            } else {
                self.drain(bus, deadline).await?;
                self.survey(bus).await?;
                self.inspect_claimed(bus).await?;
            }
            if self.was_reset(bus).await? {
                continue;
            } else if !keeps_routes && self.dead_cables() != planned.avoided {
                *planned = plan(self.fabric, self.dead_cables(), &self.groups)?;
            }
            let trees = self.regrow(&planned.avoided)?;
            self.is_loading = true;
            self.write_tables(bus, planned).await?;
            self.load_trees(bus, trees, deadline).await?;
            bus.write(self.address(None, TABLES), LOADED.into()).await?;
            self.await_links(bus, planned).await?;
            if self.was_reset(bus).await? {
                self.doubt_everything();
            } else if self.claimed.is_empty() || self.dead_cables() == planned.avoided {
                (self.is_loading, self.claimed) = Default::default();
                return Ok(());
            }
        }
        let problem = "routers were reset again and again while their tables were loaded";
        Err(Error::new(ErrorKind::Design, problem, "check their resets, and repair again"))
    }

    /// Takes charge of each router that has been reset. Its links stay down until it is loaded.
    pub(super) async fn claim(&mut self, bus: &mut impl Bus) -> Result<(), Error> {
        for _ in 0..self.sizes.routers {
            let Some(router) = self.first(bus, TABLES).await? else { break };
            bus.write(self.address(Some(router), TABLES), LOADING.into()).await?;
            self.inspect(bus, router).await?;
            self.claimed.insert(router);
            self.tables[router.index()].1 = false;
            self.trees.iter_mut().for_each(|(_, is_known)| *is_known = false);
        }
        Ok(())
    }

    /// Reads both ends of the links of the routers that were reset. No alarm tells whether those work.
    async fn inspect_claimed(&mut self, bus: &mut impl Bus) -> Result<(), Error> {
        let network = self.fabric.network();
        let peers = self
            .claimed
            .iter()
            .flat_map(|&router| network.links(router).map(|(_, link)| link.peer));
        for router in BTreeSet::from_iter(peers.chain(self.claimed.iter().copied())) {
            self.inspect(bus, router).await?;
        }
        Ok(())
    }

    /// Gives the links of those routers the time to come up, if the plan uses them.
    async fn await_links(&mut self, bus: &mut impl Bus, plan: &Plan) -> Result<(), Error> {
        for &router in &self.claimed {
            for (port, link) in self.fabric.network().links(router) {
                let is_used =
                    !plan.avoided.contains(&(router, port).min((link.peer, link.peer_port)));
                for _ in 0..if is_used { self.settling_reads() } else { 0 } {
                    let state = self.link_state(bus, router, port).await?;
                    if state == u32::from(link_state::UP) || self.was_reset(bus).await? {
                        break;
                    }
                }
            }
        }
        self.inspect_claimed(bus).await
    }

    pub(super) fn doubt_everything(&mut self) {
        self.tables.iter_mut().for_each(|(_, is_known)| *is_known = false);
        self.trees.iter_mut().for_each(|(_, is_known)| *is_known = false);
    }

    pub(super) async fn write_tables(
        &mut self,
        bus: &mut impl Bus,
        plan: &Plan,
    ) -> Result<(), Error> {
        for (router, table) in plan.tables.iter().enumerate() {
            let old = self.loaded_words(router);
            let (_, is_known) = std::mem::replace(&mut self.tables[router], (table.clone(), false));
            self.write_table(bus, router, is_known.then_some(&old)).await?;
        }
        Ok(())
    }

    /// Writes the words of a router's table that differ from those that it is known to hold.
    async fn write_table(
        &mut self,
        bus: &mut impl Bus,
        router: usize,
        held: Option<&[(u32, u32)]>,
    ) -> Result<(), Error> {
        for (index, word) in self.loaded_words(router).into_iter().enumerate() {
            if held.is_none_or(|held| held[index] != word) {
                bus.write(word.0, word.1).await?;
            }
        }
        self.tables[router].1 = true;
        Ok(())
    }

    /// Ends the pause of one router, or of all.
    async fn resume(&self, bus: &mut impl Bus, router: Option<RouterId>) -> Result<(), Error> {
        self.write_until(bus, self.address(router, PAUSE), 0, |pause| pause == 0).await
    }

    /// Writes a register until it reads right, as a reset may swallow a write.
    pub(super) async fn write_until(
        &self,
        bus: &mut impl Bus,
        address: u32,
        value: u32,
        is_right: impl Fn(u32) -> bool,
    ) -> Result<(), Error> {
        let deadline = bus.cycles().saturating_add(self.timeout);
        while bus.cycles() <= deadline {
            bus.write(address, value).await?;
            if is_right(bus.read(address).await?) {
                return Ok(());
            }
        }
        let problem = format!("the register at {address:#x} does not take a write");
        Err(Error::new(
            ErrorKind::Design,
            problem,
            "check that the fabric was built from this spec",
        ))
    }

    /// If all is as built again, tells the routers so: one that is reset then comes back by itself.
    async fn release(&mut self, bus: &mut impl Bus) -> Result<(), Error> {
        let trees = self.trees.iter().map(|(tree, _)| tree);
        let has_built_groups = self.groups == self.fabric.access().groups();
        if !self.avoided.is_empty() || !trees.eq(self.fabric.trees()) || !has_built_groups {
            return Ok(());
        }
        bus.write(self.address(None, TABLES), BUILT.into()).await?;
        for router in self.fabric.network().routers() {
            let address = self.address(Some(router), TABLES);
            self.write_until(bus, address, BUILT.into(), |name| name != 0).await?;
        }
        self.is_built = true;
        Ok(())
    }

    /// Writes a table that may be damaged again. Its routes stay, so frames may be under way.
    pub(super) async fn scrub(
        &mut self,
        bus: &mut impl Bus,
        router: RouterId,
    ) -> Result<(), Error> {
        if !self.tables[router.index()].1 {
            self.patch(bus, router, &self.words(router.index())).await?;
            self.tables[router.index()].1 = true;
        }
        Ok(())
    }

    /// Writes words of a router's table, by address and value, while the fabric runs.
    pub async fn patch(
        &self,
        bus: &mut impl Bus,
        router: RouterId,
        words: &[(u32, u32)],
    ) -> Result<(), Error> {
        // A pause would also open a router that has been reset, which only built words may do.
        if self.is_built {
            bus.write(self.address(Some(router), PAUSE), 1).await?;
        }
        for &(address, value) in words {
            bus.write(address, value).await?;
        }
        if self.is_built { self.resume(bus, Some(router)).await } else { Ok(()) }
    }

    /// The address and the value of each word of a router's table.
    pub fn words(&self, router: usize) -> Vec<(u32, u32)> {
        let hardware = self.fabric.hardware();
        let stride = Entry::shape(&hardware.fabric, hardware.node(RouterId::at(router)))
            .stride(&hardware.fabric);
        let first = self.sizes.first_table_word();
        self.held_words(
            router,
            first..first + (stride * hardware.fabric.table_entries()).div_ceil(32),
        )
    }

    /// The same with those of its multicast groups.
    fn loaded_words(&self, router: usize) -> Vec<(u32, u32)> {
        let groups = self.held_words(router, self.sizes.first_group_word()..self.sizes.end_word());
        [self.words(router), groups].concat()
    }

    fn held_words(&self, router: usize, words: Range<usize>) -> Vec<(u32, u32)> {
        let values = self.tables[router].0.iter_u32_digits().chain(std::iter::repeat(0));
        let values = values.skip(words.start - self.sizes.first_table_word());
        words.map(|word| self.sizes.address(Some(router), word)).zip(values).collect()
    }
}
