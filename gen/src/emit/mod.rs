//! From a [`Fabric`] to a [`Folder`]: its top levels, and the files that go with the Verilog.

mod bus_ports;
mod buses;
mod companions;
mod edges;
mod integration;
mod interfaces;
mod joints;
mod manifest;
mod migration;
mod phys;
mod rdma;
mod register_map;
mod role;
mod shell;
mod top;
mod wiring;

pub use bus_ports::absent_value;
pub use edges::{Chain, Edges, Placed, StagePin, Tie};
pub use joints::{Joint, Joints};
pub use manifest::StoredFolder;
pub use phys::{CableEnd, LINK_CLOCK};
pub use role::RdmaBus;
pub use role::{Domain, MemberId, Role, StreamId};
pub use shell::Shell;
pub use top::{Net, Top, literal};
pub use wiring::{Share, known};

use crate::elaborate::Fabric;
use flitsmith_base::Error;
use flitsmith_hdl::{Emitter, Module};
use flitsmith_spec::Shape;
use std::path::Path;

const MANIFEST: &str = "manifest.json";
/// Where a folder keeps an imported topology and a user's table, so that it can be verified on its own.
const TOPOLOGY_COPY: &str = "topology.txt";
const TABLE_COPY: &str = "table.csv";

/// The files of a generated folder, in memory. The same spec always gives the same bytes.
pub struct Folder {
    /// The module that has the nodes, which is the top one unless endpoints are described.
    core: String,
    edges: Option<Edges>,
    shell: Shell,
    /// Those that are written in Rust-HDL.
    modules: Vec<Module>,
    /// Paths and contents.
    files: Vec<(String, String)>,
}

impl Folder {
    /// The whole fabric, or the one router `router_id` with its endpoints, its links being ports.
    pub fn new(fabric: &Fabric, router_id: Option<usize>) -> Result<Self, Error> {
        let wanted = router_id.map(|id| fabric.router(&id.to_string())).transpose()?;
        let mut share = Share::whole(fabric);
        share.routers.retain(|router| wanted.is_none_or(|id| *router == id));
        Self::of_share(&share, router_id, Vec::new())
    }

    /// With `extra` files, which are paths and texts.
    pub fn of_share(
        share: &Share,
        router_id: Option<usize>,
        extra: Vec<(String, String)>,
    ) -> Result<Self, Error> {
        let (fabric, name) = (share.fabric, share.name());
        fabric.check_buildable()?;
        let mut emitter = Emitter::new(&name);
        let (mut top, edges) = (share.top(&mut emitter)?, Edges::new(share, &mut emitter)?);
        let mut tops = Vec::from_iter(edges.iter().map(|edges| edges.top.module()));
        let is_bare = fabric.descriptions.is_empty() && edges.is_none();
        if !is_bare {
            top.name += "_core";
        }
        let (bench, core_name) = (
            companions::bench(share, &top).map(|text| (format!("tb/{name}_tb.v"), text)),
            top.name.clone(),
        );
        let mut shell = match is_bare {
            true => Shell { top, joints: Joints::default(), rdma: Vec::new() },
            false => {
                tops.push(top.module());
                Shell::new(share, &top, edges.as_ref(), &mut emitter)?
            }
        };
        shell.top.attributes = interfaces::attributes(share, &shell.top);
        let top = &shell.top;
        tops.push(top.module());
        let mut files = modules(&emitter, &tops);
        let sources = files
            .iter()
            .map(|(path, _)| path.as_str())
            .filter(|path| path.starts_with("rtl/"))
            .collect();
        files.extend(integration::files(share, top, edges.as_ref(), sources, bench.is_some()));
        files.push(("README.md".into(), companions::readme(share, bench.is_some())));
        files.extend(bench.into_iter().chain(extra).chain(rdma::library(fabric)));
        let management = fabric.hardware().fabric.management.iter();
        files.extend(management.flat_map(|sizes| register_map::files(fabric, sizes)));
        if let Shape::File(file) = fabric.spec().shape() {
            files.push((TOPOLOGY_COPY.into(), file.source.text.clone()));
        }
        files.extend(
            fabric
                .spec()
                .routing()
                .table
                .iter()
                .map(|(source, _)| (TABLE_COPY.into(), source.text.clone())),
        );
        files.push((MANIFEST.into(), manifest::text(share, top, router_id, &files)));
        Ok(Self { core: core_name, edges, shell, modules: emitter.modules().into(), files })
    }

    /// The top module's name.
    pub fn top(&self) -> &str {
        &self.shell.top.name
    }

    /// The name of the module that has the nodes. It is the top one unless endpoints are described.
    pub fn core(&self) -> &str {
        &self.core
    }

    /// The modules below the top levels.
    pub fn modules(&self) -> &[Module] {
        &self.modules
    }

    /// Its top level, and the stages of the endpoints' streams if there are any.
    pub fn into_tops(self) -> (Shell, Option<Edges>) {
        (self.shell, self.edges)
    }

    /// Each file's path within the folder, and its contents.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, text)| (path.as_str(), text.as_str()))
    }

    /// Writes the folder, replacing what an earlier run left there and touching nothing else.
    /// Generated files that were edited since are replaced only with `force`.
    pub fn write(&self, directory: &Path, force: bool) -> Result<(), Error> {
        let stored = StoredFolder::open(directory).ok();
        flitsmith_base::write_folder(
            directory,
            &self.files,
            stored.as_ref().map(|s| s.digests()),
            force,
        )
    }
}

/// A file in `rtl` for each of the emitter's modules and each of `more`, and `files.f`.
pub fn modules(emitter: &Emitter, more: &[Module]) -> Vec<(String, String)> {
    let file = |module: &Module| (format!("rtl/{}.v", module.name), module.text.clone());
    let mut files: Vec<_> = emitter.modules().iter().chain(more).map(file).collect();
    files.push(("files.f".into(), files.iter().map(|(path, _)| format!("{path}\n")).collect()));
    files
}
