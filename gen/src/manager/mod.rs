//! Keeps a running fabric going through its management registers: routes it round dead links, brings
//! back routers that were reset, and cuts off endpoints that have stalled.

mod drain;
mod groups;
mod load;
mod migrate;
mod plan;
mod stalls;
mod trees;

pub use stalls::Stall;

use crate::elaborate::Fabric;
use flitsmith_base::Error;
use flitsmith_formats::registers::{
    ALARM, CORRECTIONS_BIT, DEAD, LINK, NAMED, OTHER_TABLES, Register, TABLES,
};
use flitsmith_formats::{ManagementParams, link_state};
use flitsmith_net::trees::Tree;
use flitsmith_net::{EndpointId, Port, RouterId};
use num_bigint::BigUint;
use serde::Serialize;
use std::collections::BTreeSet;

/// The way to a fabric's AXI4-Lite port. A simulator waits in its futures; a host can simply block.
pub trait Bus: Send {
    /// Reads the word at a byte address.
    fn read(&mut self, address: u32) -> impl Future<Output = Result<u32, Error>> + Send;

    /// Writes one. Accesses take effect in order.
    fn write(&mut self, address: u32, value: u32)
    -> impl Future<Output = Result<(), Error>> + Send;

    /// The fabric's clock cycles since some fixed time. Any other unit will do, if
    /// [`Manager::timeout`] is in it too.
    fn cycles(&self) -> u64;
}

/// What a manager did about a change in the links.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Reroute {
    /// When it paused the endpoints, by [`Bus::cycles`].
    pub paused_at: u64,
    /// When it let them go on.
    pub resumed_at: u64,
    /// Sources only moved to other path layers, between those two times, and nothing was paused.
    pub migrated: bool,
    /// The two routers of each dead cable, by the topology file's numbers if it has any.
    pub dead_links: Vec<[u32; 2]>,
    /// The spec's algorithm did not fit the VCs, so routes go up and then down.
    pub updown: bool,
    /// The endpoints that the largest part of the network can no longer reach.
    pub cut_off: Vec<usize>,
    /// The routers of each part.
    #[serde(skip)]
    pub islands: Vec<Vec<RouterId>>,
}

/// Ends of links.
type Ends = BTreeSet<(RouterId, Port)>;

/// Answers the alarms of a fabric.
pub struct Manager<'a> {
    fabric: &'a Fabric,
    sizes: ManagementParams,
    /// The longest that the fabric may take to fall quiet, by [`Bus::cycles`].
    pub timeout: u64,
    /// Whether it cuts off an endpoint that has stalled. That loses the endpoint's frames, so at
    /// first it does not.
    pub isolates: bool,
    isolated: Vec<Stall>,
    /// The ends that call their link dead.
    dead: Ends,
    /// The lower end of each cable that the tables avoid.
    avoided: Ends,
    /// By multicast group: its members.
    groups: Vec<Vec<EndpointId>>,
    /// By router: its table with its groups, and whether the router is known to hold that.
    tables: Vec<(BigUint, bool)>,
    /// By slot: its tree, and whether every router is known to hold that.
    trees: Vec<(Tree, bool)>,
    /// The routers' `TABLES` say that they are as built, so one that is reset needs no help.
    is_built: bool,
    /// They differ from that only in their substitutes.
    has_migrated: bool,
    /// The routers that were found reset, and are not loaded yet.
    claimed: BTreeSet<RouterId>,
    /// A load has begun and is not known to be whole, so the endpoints must stay paused.
    is_loading: bool,
    /// The message classes, in the order in which they are paused.
    pause_order: Vec<usize>,
}

impl<'a> Manager<'a> {
    /// For a fabric that has not been rerouted since its reset.
    pub fn new(fabric: &'a Fabric) -> Result<Self, Error> {
        let params = &fabric.hardware().fabric;
        let Some(sizes) = params.management else {
            let fix = "set `management.writable_tables = true`, or `management.enabled = true`";
            return Err(Error::input("this fabric has no management registers", fix));
        };
        let groups = fabric.access().groups();
        let built = params
            .has_writable_tables()
            .then(|| plan::plan(fabric, Ends::new(), &groups))
            .transpose()?;
        Ok(Self {
            groups,
            fabric,
            sizes,
            timeout: 1_000_000,
            isolates: false,
            isolated: Vec::new(),
            dead: Ends::new(),
            avoided: Ends::new(),
            tables: built.into_iter().flat_map(|it| it.tables).map(|table| (table, true)).collect(),
            trees: fabric.trees().iter().map(|tree| (tree.clone(), true)).collect(),
            is_built: true,
            has_migrated: false,
            claimed: BTreeSet::new(),
            is_loading: false,
            pause_order: (0..params.router.message_classes).rev().collect(),
        })
    }

    /// Fails unless the fabric's tables can be changed.
    pub fn check_writable(&self) -> Result<(), Error> {
        let fix = "set `management.writable_tables = true`";
        let fixed = || Error::input("this fabric's routing tables are fixed", fix);
        self.tables.first().map(drop).ok_or_else(fixed)
    }

    /// For a fabric whose tables and trees are not known, such as one that another program has
    /// rerouted: reads every link, and loads all anew.
    pub async fn take_over(&mut self, bus: &mut impl Bus) -> Result<Reroute, Error> {
        self.check_writable()?;
        for router in self.fabric.network().routers() {
            self.inspect(bus, router).await?;
        }
        self.is_built = false;
        self.doubt_everything();
        self.reload(bus).await
    }

    /// Answers every alarm. If the dead links have changed, or a router has lost its tables in a reset,
    /// it proves new tables and trees, lets the fabric fall quiet, loads them, and resumes.
    pub async fn repair(&mut self, bus: &mut impl Bus) -> Result<Option<Reroute>, Error> {
        let alarmed = self.survey(bus).await?;
        self.isolate_stalled(bus).await?;
        if self.check_writable().is_err() {
            return Ok(None);
        }
        let is_unfinished = self.is_loading || !self.claimed.is_empty();
        if is_unfinished || self.was_reset(bus).await? {
            return self.reload(bus).await.map(Some);
        } else if self.dead_cables() != self.avoided {
            return match self.migrate(bus).await? {
                Some(moved) if !self.was_reset(bus).await? => Ok(Some(moved)),
                _ => self.reload(bus).await.map(Some),
            };
        }
        for router in alarmed {
            self.scrub(bus, router).await?;
        }
        Ok(None)
    }

    /// The address of a register in one router, or in all.
    fn address(&self, router: Option<RouterId>, register: Register) -> u32 {
        self.sizes.address(router.map(RouterId::index), register.index)
    }

    /// The first router that a register names.
    async fn first(&self, bus: &mut impl Bus, of: Register) -> Result<Option<RouterId>, Error> {
        let value = bus.read(self.address(None, of)).await?;
        let router = RouterId(value & !NAMED);
        Ok((value & NAMED != 0 && router.index() < self.sizes.routers).then_some(router))
    }

    /// Whether some router has gone back to what it was built with, while the others have not.
    async fn was_reset(&self, bus: &mut impl Bus) -> Result<bool, Error> {
        Ok(!self.is_built && self.first(bus, TABLES).await?.is_some())
    }

    fn far_end(&self, &(router, port): &(RouterId, Port)) -> Option<(RouterId, Port)> {
        self.fabric.network().link(router, port).map(|link| (link.peer, link.peer_port))
    }

    fn dead_cables(&self) -> Ends {
        self.dead.iter().filter_map(|end| Some(self.far_end(end)?.min(*end))).collect()
    }

    /// Inspects each router whose alarm is set, and gives those.
    async fn survey(&mut self, bus: &mut impl Bus) -> Result<BTreeSet<RouterId>, Error> {
        let mut alarmed = BTreeSet::new();
        for _ in 0..self.sizes.routers {
            let Some(router) = self.first(bus, ALARM).await? else { break };
            self.inspect(bus, router).await?;
            alarmed.insert(router);
        }
        Ok(alarmed)
    }

    async fn link_state(
        &self,
        bus: &mut impl Bus,
        router: RouterId,
        port: Port,
    ) -> Result<u32, Error> {
        let word =
            bus.read(self.sizes.address(Some(router.index()), LINK.at(port.index()))).await?;
        Ok(word % (1 << CORRECTIONS_BIT))
    }

    /// Clears a router's alarm and reads its links. With ECC, the alarm may be for its table.
    async fn inspect(&mut self, bus: &mut impl Bus, router: RouterId) -> Result<(), Error> {
        bus.write(self.address(Some(router), ALARM), 0).await?;
        let Some((_, is_known)) = self.tables.get_mut(router.index()) else { return Ok(()) };
        *is_known &= !self.fabric.hardware().fabric.router.ecc;
        for (port, link) in self.fabric.network().links(router) {
            let state = self.link_state(bus, router, port).await?;
            // A link that only waits for tables comes up as soon as they are loaded.
            if state & (DEAD | OTHER_TABLES) == DEAD {
                self.dead.insert((router, port));
            } else {
                self.dead.remove(&(router, port));
            }
            // The far end raises no alarm if a reset has made it forget that the link was dead.
            if state == u32::from(link_state::UP) {
                self.dead.remove(&(link.peer, link.peer_port));
            }
        }
        Ok(())
    }
}
