//! Routes a running fabric round its dead links, through its management registers.

mod plan;
mod trees;

use crate::{Error, ErrorKind, Fabric};
use flitsmith_hdl::registers::{ALARM, BUSY, DEAD, LINK, MID_FRAME, NAMED, PAUSE};
use flitsmith_hdl::{ManagementParams, format};
use flitsmith_net::trees::Tree;
use flitsmith_net::{Port, RouterId};
use num_bigint::BigUint;
use serde::Serialize;
use std::collections::BTreeSet;

/// The way to a fabric's AXI4-Lite port. A simulator waits in its futures; a host can simply block.
pub trait Bus {
    /// Reads the word at a byte address.
    fn read(&mut self, address: u32) -> impl Future<Output = Result<u32, Error>>;

    /// Writes one. Accesses take effect in order.
    fn write(&mut self, address: u32, value: u32) -> impl Future<Output = Result<(), Error>>;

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
    /// The two routers of each dead cable.
    pub dead_links: Vec<[u32; 2]>,
    /// The spec's algorithm did not fit the VCs, so routes go up and then down.
    pub updown: bool,
    /// The endpoints that the largest part of the network can no longer reach.
    pub cut_off: Vec<usize>,
    /// The routers of each part.
    #[serde(skip)]
    pub islands: Vec<Vec<RouterId>>,
}

/// Keeps the routing tables of a fabric fit for the links that are alive.
pub struct Manager<'a> {
    fabric: &'a Fabric,
    sizes: ManagementParams,
    /// The longest that the fabric may take to fall quiet, by [`Bus::cycles`].
    pub timeout: u64,
    /// The ends that call their link dead.
    dead: BTreeSet<(RouterId, Port)>,
    /// The lower end of each cable that the tables avoid.
    avoided: BTreeSet<(RouterId, Port)>,
    /// By router: its table, and whether the router is known to hold that.
    tables: Vec<(BigUint, bool)>,
    /// By slot: its tree, and whether that has been written.
    trees: Vec<(Tree, bool)>,
}

impl<'a> Manager<'a> {
    /// For a fabric that has not been rerouted since its reset.
    pub fn new(fabric: &'a Fabric) -> Result<Self, Error> {
        let params = &fabric.hardware().fabric;
        let Some(sizes) = params.management.filter(|_| params.has_writable_tables()) else {
            let fix = "set `management.writable_tables = true`";
            return Err(Error::input("this fabric's routing tables are fixed", fix));
        };
        let tables =
            fabric.network().routers().map(|router| (fabric.table(router, 0), true)).collect();
        let (dead, avoided) = Default::default();
        Ok(Self {
            fabric,
            sizes,
            timeout: 1_000_000,
            dead,
            avoided,
            tables,
            trees: fabric.trees().iter().map(|tree| (tree.clone(), false)).collect(),
        })
    }

    /// For a fabric whose tables and trees are not known, such as one that another program has
    /// rerouted: reads every link, and loads all anew.
    pub async fn take_over(&mut self, bus: &mut impl Bus) -> Result<Reroute, Error> {
        for router in self.fabric.network().routers() {
            self.inspect(bus, router).await?;
        }
        self.trees.iter_mut().for_each(|(_, is_written)| *is_written = true);
        self.reroute(bus, self.dead_cables()).await
    }

    fn far_end(&self, &(router, port): &(RouterId, Port)) -> Option<(RouterId, Port)> {
        self.fabric.network().link(router, port).map(|link| (link.peer, link.peer_port))
    }

    fn dead_cables(&self) -> BTreeSet<(RouterId, Port)> {
        self.dead.iter().filter_map(|end| Some(self.far_end(end)?.min(*end))).collect()
    }

    /// Answers every alarm. If the dead links have changed, it proves new tables and trees, lets the fabric
    /// fall quiet, loads them, and resumes.
    pub async fn repair(&mut self, bus: &mut impl Bus) -> Result<Option<Reroute>, Error> {
        self.survey(bus).await?;
        let cables = self.dead_cables();
        if cables == self.avoided {
            self.load(bus, self.tables.iter().map(|t| t.0.clone()).collect()).await?;
            return self.swap_trees(bus, self.regrow(&cables)?).await.map(|()| None);
        }
        self.reroute(bus, cables).await.map(Some)
    }

    async fn reroute(
        &mut self,
        bus: &mut impl Bus,
        cables: BTreeSet<(RouterId, Port)>,
    ) -> Result<Reroute, Error> {
        let network = self.fabric.network();
        let (plan, trees) = (plan::plan(self.fabric, &cables)?, self.regrow(&cables)?);
        let (pause, paused_at) = (self.sizes.address(None, PAUSE.index), bus.cycles());
        bus.write(pause, 1).await?;
        let load = async {
            self.await_quiet(bus).await?;
            self.load(bus, plan.tables).await?;
            self.load_trees(bus, trees).await
        };
        let loaded = load.await;
        bus.write(pause, 0).await.and(loaded)?;
        let dead_links =
            cables.iter().filter_map(|end| Some([end.0.0, self.far_end(end)?.0.0])).collect();
        let mut cut_off: Vec<_> =
            plan.islands[1..].iter().flatten().flat_map(|&r| network.endpoints(r)).collect();
        cut_off.sort_unstable();
        self.avoided = cables;
        let (updown, islands) = (plan.last_resort, plan.islands);
        Ok(Reroute { paused_at, resumed_at: bus.cycles(), dead_links, updown, cut_off, islands })
    }

    /// Clears each alarm and reads its router's links. That router's table may be damaged, and a
    /// neighbour may have been reset, so their tables are no longer known.
    async fn survey(&mut self, bus: &mut impl Bus) -> Result<(), Error> {
        let network = self.fabric.network();
        for _ in network.routers() {
            let alarm = bus.read(self.sizes.address(None, ALARM.index)).await?;
            let router = RouterId(alarm & !NAMED);
            if alarm & NAMED == 0 || router.index() >= network.router_count() {
                break;
            }
            self.inspect(bus, router).await?;
        }
        Ok(())
    }

    async fn inspect(&mut self, bus: &mut impl Bus, router: RouterId) -> Result<(), Error> {
        let network = self.fabric.network();
        bus.write(self.sizes.address(Some(router.index()), ALARM.index), 0).await?;
        self.tables[router.index()].1 = false;
        for (port, link) in network.links(router) {
            let address = self.sizes.address(Some(router.index()), LINK.at(port.index()));
            if bus.read(address).await? & DEAD != 0 {
                self.dead.insert((router, port));
            } else {
                self.dead.remove(&(router, port));
            }
            self.tables[link.peer.index()].1 = false;
        }
        Ok(())
    }

    /// Each read says whether any router was busy since the read before, so a flit cannot slip past.
    async fn await_quiet(&self, bus: &mut impl Bus) -> Result<(), Error> {
        let (busy, deadline) =
            (self.sizes.address(None, BUSY.index), bus.cycles().saturating_add(self.timeout));
        bus.read(busy).await?;
        while bus.read(busy).await? != 0 {
            if bus.cycles() > deadline {
                let stuck = bus.read(self.sizes.address(None, MID_FRAME.index)).await?;
                let (cause, fix) = match stuck {
                    0 => ("a sink is not taking its frames".into(), "make every sink ready"),
                    _ => (
                        format!("endpoint {} is in mid-frame", stuck & !NAMED),
                        "let it end its frame",
                    ),
                };
                let problem = format!("the fabric did not fall quiet in time: {cause}");
                return Err(Error::new(ErrorKind::Design, problem, fix));
            }
        }
        Ok(())
    }

    /// Writes the words that differ from what the routers hold, or may.
    async fn load(&mut self, bus: &mut impl Bus, tables: Vec<BigUint>) -> Result<(), Error> {
        for (router, table) in tables.into_iter().enumerate() {
            let old = self.words(router);
            let (_, is_known) = std::mem::replace(&mut self.tables[router], (table, false));
            for ((address, new), (_, old)) in self.words(router).into_iter().zip(old) {
                if new != old || !is_known {
                    bus.write(address, new).await?;
                }
            }
            self.tables[router].1 = true;
        }
        Ok(())
    }

    /// The address and the value of each word of a router's table.
    #[doc(hidden)]
    pub fn words(&self, router: usize) -> Vec<(u32, u32)> {
        let hardware = self.fabric.hardware();
        let stride = format::entry(&hardware.fabric, hardware.node(RouterId::at(router))).1;
        let values = self.tables[router].0.iter_u32_digits().chain(std::iter::repeat(0));
        let address = |word| self.sizes.address(Some(router), self.sizes.first_table_word() + word);
        (0..(stride * hardware.fabric.digits[1]).div_ceil(32)).map(address).zip(values).collect()
    }
}
