//! From a spec to a [`Fabric`]: its network, its routes and their proof, and its hardware's parameters.

mod access;
mod buses;
mod constants;
mod endpoints;
pub(crate) mod groups;
mod hardware;
pub mod label;
mod latency;
mod one_way;
mod parts;
mod rdma;
mod routes;
pub(crate) mod routing_params;
mod summary;
pub mod table_file;
mod timing;
pub(crate) mod trees;

pub use access::Access;
pub use buses::{BusEndpoint, Buses};
pub use hardware::Hardware;
pub use parts::Part;
pub use summary::{MapEntry, Summary};

use flitsmith_base::{Error, ErrorKind, Progress};
use flitsmith_net::import::Imported;
use flitsmith_net::layout::Layout;
use flitsmith_net::multicast::Groups;
use flitsmith_net::trees::Tree;
use flitsmith_net::{
    Channel, Level, NetError, Network, Port, RouterId, RouterNames, Tables, Topology, limits, prove,
};
use flitsmith_spec::{Shape, Spec};
use std::collections::BTreeMap;
use table_file::TableFile;

/// A network with its routing tables, its hardware's parameters, and the result of the proof.
pub struct Fabric {
    spec: Spec,
    network: Network,
    tables: Tables,
    hardware: Hardware,
    trees: Vec<Tree>,
    groups: Option<Groups>,
    parts: Vec<Part>,
    coordinates: Vec<Level>,
    layout: Layout,
    /// By endpoint: the index of its `[[endpoint]]`.
    pub(crate) descriptions: BTreeMap<usize, usize>,
    access: Access,
    pub(crate) longest_route: usize,
    pub(crate) deadlock: Option<Deadlock>,
    reading: Option<String>,
}

/// Why the proof failed.
pub(crate) struct Deadlock {
    pub cycle: Vec<Channel>,
    /// For each channel, the entry of a user's table that makes it wait for the next.
    causes: Vec<Option<String>>,
    /// The fewest VCs with which it passes, if any number does.
    pub vcs_needed: Option<usize>,
}

impl Fabric {
    /// Elaborates `spec`. A fabric that can deadlock is still returned, so that it can be described;
    /// it cannot be generated or simulated.
    pub fn new(spec: Spec, progress: &dyn Progress) -> Result<Self, Error> {
        match spec.shape().clone() {
            Shape::Family(family) => Self::from_topology(spec, &*family, progress),
            Shape::File(file) => {
                let Imported { network, summary, .. } =
                    file.import().map_err(|fault| spec.network_error(fault))?;
                let reading = Some(format!("Read {} as {summary}.", file.source.name));
                Ok(Self { reading, ..Self::from_topology(spec, &network, progress)? })
            }
        }
    }

    fn from_topology(
        mut spec: Spec,
        topology: &dyn Topology,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        progress.stage("routing", 0);
        let network =
            routes::network(&spec, topology).map_err(|fault| spec.network_error(fault))?;

        let mut descriptions = endpoints::place(&spec, &network)?;
        one_way::direct(&mut spec, &network, &mut descriptions);
        let access = Access::new(&spec, &network, &descriptions)?;
        spec.add_bus_classes(&network)?;

        let own = spec
            .routing()
            .table
            .as_ref()
            .map(|(source, selection)| {
                Ok::<_, Error>((TableFile::read(source, &network, spec.format())?, *selection))
            })
            .transpose()?;
        let tables = match &own {
            Some((file, selection)) => file.tables(&network, *selection),
            None => routes::tables(&spec, topology, &network),
        };
        let (tables, file) =
            (tables.map_err(|fault| spec.network_error(fault))?, own.map(|(file, _)| file));
        let classes = spec.router().message_classes;
        let layers = tables.layers() * classes;
        if layers > limits::VCS {
            let problem =
                format!("routing this network takes {layers} VCs; the limit is {}", limits::VCS);
            return Err(Error::input(
                problem,
                if classes > 1 {
                    "use fewer message classes, or routing that needs fewer VCs"
                } else {
                    "add links to shorten its paths"
                },
            ));
        }
        let vcs = spec.vcs().unwrap_or(layers);
        spec.fit(&network, vcs);
        progress.stage("proving", network.router_count() as u64);
        let proof =
            prove(&network, &tables, &|| progress.advance(1)).map_err(|fault| match &file {
                Some(file) => file.explain(&network, &fault),
                None => {
                    Error::new(ErrorKind::Design, fault.to_string(), "correct the routing tables")
                }
            })?;
        let deadlock = proof.cycle(vcs / classes).map(|cycle| Deadlock {
            causes: (0..cycle.len())
                .map(|at| {
                    file.as_ref()?.cause(
                        &network,
                        &tables.vc_ranges(vcs / classes)[0],
                        [cycle[at], cycle[(at + 1) % cycle.len()]],
                    )
                })
                .collect(),
            cycle,
            vcs_needed: (vcs + classes..=limits::VCS)
                .step_by(classes)
                .find(|&vcs| proof.cycle(vcs / classes).is_none()),
        });
        let (parts, part_of) = parts::assign(&spec, &network)?;
        spec.widen_user(routing_params::steering_bits(&spec, &tables))?;
        let hardware = Hardware::new(
            &spec,
            &network,
            (&tables, &proof),
            vcs,
            part_of,
            &descriptions,
            &access,
        )?;
        spec.check_pipeline(&hardware.fabric)?;
        let trees = trees::grow(&spec, &network, &hardware)?;
        let groups = groups::grow(&network, &hardware, &Default::default(), access.groups())?;
        let longest_route = proof.longest_route();
        // With rails, the endpoints' routers have the numbers that the family gives its own.
        let has_all = spec.arrangement().failed_routers.is_empty();
        let family =
            topology.structure().map_or(0, |it| it.levels().iter().map(|it| it.radix).product());
        let is_even = has_all
            && network
                .routers()
                .take(family)
                .all(|it| network.endpoints(it).len() == network.endpoints(RouterId(0)).len());
        let layout =
            if spec.arrangement().is_plain() { topology.layout() } else { Layout::default() };
        let coordinates =
            topology.structure().filter(|_| is_even).map_or(Vec::new(), |family| family.levels());
        Ok(Self {
            spec,
            network,
            tables,
            hardware,
            trees,
            groups,
            parts,
            coordinates,
            layout,
            descriptions,
            access,
            longest_route,
            deadlock,
            reading: None,
        })
    }

    /// A line that says what was understood of the topology file, if there is one.
    pub fn reading(&self) -> Option<&str> {
        self.reading.as_deref()
    }

    /// The spec, with the number of VCs filled in.
    pub fn spec(&self) -> &Spec {
        &self.spec
    }

    /// The routers, endpoints and links.
    pub fn network(&self) -> &Network {
        &self.network
    }

    /// The routing tables, which are the ones that were proven and the ones that are emitted.
    pub fn tables(&self) -> &Tables {
        &self.tables
    }

    /// How its family is drawn and put into cabinets.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The parameters of its hardware.
    pub fn hardware(&self) -> &Hardware {
        &self.hardware
    }

    /// Which of its endpoints can send to which.
    pub fn access(&self) -> &Access {
        &self.access
    }

    /// Its collective trees, as they are built.
    pub fn trees(&self) -> &[Tree] {
        &self.trees
    }

    /// Its multicast groups, as they are built.
    pub fn groups(&self) -> Option<&Groups> {
        self.groups.as_ref()
    }

    /// Its share of each board; one if it has no `[[part]]`.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// The digits of a router's number in its family, which the tables need not follow.
    pub fn coordinates(&self) -> &[Level] {
        &self.coordinates
    }

    /// The most links that any packet crosses; with detours, a bound on that.
    pub fn longest_route(&self) -> usize {
        self.longest_route
    }

    /// The router that a user calls `name`.
    pub fn router(&self, name: &str) -> Result<RouterId, Error> {
        let router = self.network.router_names().find(name);
        router.map_err(|NetError { problem, fix, .. }| Error::input(problem, fix))
    }

    /// Both ends of the cable that a user calls `A:B` or `A:B.N`.
    pub fn cable(&self, name: &str) -> Result<[(RouterId, Port); 2], Error> {
        let names = self.network.router_names();
        let ends = RouterNames::cable(name, |end| names.find(end))
            .and_then(|name| self.network.cable(name));
        ends.map_err(|NetError { problem, fix, .. }| Error::input(problem, fix))
    }

    /// `router 3`, with what an imported file calls it if that differs.
    pub(crate) fn router_label(&self, router: RouterId) -> String {
        label::router(&self.network, router)
    }

    /// Whether its routing knows the load of every link, as no hardware can.
    pub fn sees_every_queue(&self) -> bool {
        self.tables.detours().is_some_and(|detours| detours.is_global)
    }

    /// Fails if it can deadlock, or if only the model can run it.
    pub fn check_buildable(&self) -> Result<(), Error> {
        self.check_deadlock_free()?;
        let problem = "`ugal-g` knows every queue at once, so no hardware can do it";
        let error = Error::input(problem, "use `ugal`, or run it in the model as a yardstick");
        if self.sees_every_queue() {
            Err(self.spec.locate(error, &["routing.algorithm"]))
        } else {
            Ok(())
        }
    }

    /// Fails, showing the dependency cycle, if the fabric can deadlock.
    pub fn check_deadlock_free(&self) -> Result<(), Error> {
        let Some(Deadlock { cycle, causes, vcs_needed }) = &self.deadlock else { return Ok(()) };
        let vcs = self.hardware.fabric.vcs;
        let mut problem = format!(
            "the routes can deadlock with {vcs} VC{}; each channel of this dependency cycle can \
             wait for the next, and the last for the first:",
            if vcs == 1 { "" } else { "s" }
        );
        for (Channel { router, port, vc, .. }, cause) in cycle.iter().zip(causes) {
            let peer = self.network.link(*router, *port).map(|link| self.router_label(link.peer));
            let (from, port) =
                (self.router_label(*router), label::port(&self.network, *router, *port));
            problem += &format!("\n  {from} {port} VC {vc} -> {}", peer.unwrap_or_default());
            problem.extend(cause.iter().map(|entry| format!(", by {entry}")));
        }
        let fix = match vcs_needed {
            Some(vcs) => {
                format!("{vcs} VCs would do: set `router.vcs = {vcs}`, or leave the key out")
            }
            None if self.spec.routing().table.is_some() => {
                "move one of these entries to another class or port".into()
            }
            None => "no number of VCs helps; choose another routing algorithm".into(),
        };
        Err(self.spec.locate(Error::new(ErrorKind::Design, problem, fix), &["router.vcs"]))
    }

    /// Things that work, but probably not as well as the user hopes.
    pub fn warnings(&self) -> Vec<String> {
        let shortfall = self.hardware.worst_credit_loop(&self.network);
        let warning = shortfall.map(|(flits, cycles)| {
            format!(
                "a VC has {flits} slots for a credit loop of {cycles} cycles, so it cannot fill its \
                 link alone; raise `buffer_flits` for full rate"
            )
        });
        warning.into_iter().collect()
    }
}
