//! The bridge to Verilator.

mod cable;
mod chip;
mod circuit;
mod compile;
pub(crate) mod coverage;
mod engine;
mod instance;
mod interfaces;
pub(crate) mod links;
mod netlist;
mod rack;
mod rdma;
mod tools;

pub use cable::{Cable, Loose};
pub use chip::Chip;
pub(crate) use circuit::Circuit;
pub use coverage::Coverage;
pub(crate) use engine::RtlEngine;
pub use rack::Rack;
pub(crate) use rdma::RdmaChip;
pub use tools::{cache_directory, compiler_version, verilator_version};

use crate::run::Run;
pub(crate) use compile::Build;
use compile::Toolchain;
use flitsmith_base::{Error, Progress};
use flitsmith_gen::emit::{Edges, Shell, Top};
use flitsmith_gen::{Fabric, Folder};
use flitsmith_net::RouterId;
use instance::Library;
use netlist::Netlist;
use rayon::prelude::*;
use std::path::Path;
use std::sync::Mutex;

/// Up to this many router ports in all, [`Assembly::Auto`] compiles the top level.
const SMALL_FABRIC_PORTS: usize = 32;

/// How Verilator runs a fabric. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Assembly {
    /// `Top` for a small fabric, else `Nodes`.
    #[default]
    Auto,
    /// The top level, compiled whole, unless a run puts faults on its wires.
    Top,
    /// Each kind of node compiled once, and its instances wired and tied as the top level's file
    /// says. A top level that has been given logic of its own is compiled whole.
    Nodes,
}

/// A fabric's Verilog, ready for Verilator.
pub struct Rtl<'a> {
    fabric: &'a Fabric,
    toolchain: Toolchain,
    /// Paths and texts.
    files: Vec<(String, String)>,
    top_path: String,
    whole: Netlist,
    /// Absent if the top level has been given logic of its own.
    nodes: Option<Netlist>,
    prefers_nodes: bool,
    /// The top level, and the files of every level.
    shell: Shell,
    all_files: Vec<(String, String)>,
    /// If it is measured.
    coverage: Option<Mutex<Coverage>>,
    /// The stages at the endpoints, and the files for them.
    edges: Option<(Edges, Vec<(String, String)>)>,
}

impl<'a> Rtl<'a> {
    /// The Verilog that `gen` writes for `fabric`.
    pub fn new(fabric: &'a Fabric, assembly: Assembly) -> Result<Self, Error> {
        Self::with_files(fabric, None, assembly)
    }

    /// With `files`, which are paths and texts, in place of the generated ones.
    pub fn with_files(
        fabric: &'a Fabric,
        files: Option<Vec<(String, String)>>,
        assembly: Assembly,
    ) -> Result<Self, Error> {
        fabric.check_buildable()?;
        let toolchain = Toolchain::find()?;
        let folder = Folder::new(fabric, None)?;
        let generated = folder.files().filter(|(path, _)| path.starts_with("rtl/"));
        let generated: Vec<_> = generated.map(|(path, text)| (path.into(), text.into())).collect();
        let [top_path, shell_path, edges_path] =
            [folder.core(), folder.top(), &format!("{}_edges", folder.top())]
                .map(|name| format!("rtl/{name}.v"));
        let is_top = |(path, _): &(String, String)| *path == top_path;
        let read = |files: &[(String, String)]| {
            Netlist::read(&files.iter().find(|f| is_top(f))?.1, folder.modules())
        };
        let reference = read(&generated).expect("the top level is of the generated form");
        let words = |files: &[(String, String)]| {
            Some(
                files
                    .iter()
                    .find(|file| file.0 == shell_path)?
                    .1
                    .split_whitespace()
                    .collect::<String>(),
            )
        };
        if shell_path != top_path
            && files.as_ref().is_some_and(|files| words(files) != words(&generated))
        {
            let problem =
                format!("{shell_path} was edited, and `verify` runs only the modules inside it");
            return Err(Error::input(
                problem,
                "generate it again, and put your own logic in a module above it",
            ));
        }
        let mut files = files.unwrap_or(generated);
        let (all_files, nodes) = (files.clone(), read(&files).filter(|it| it.is_like(&reference)));
        files.retain(|(path, _)| *path != shell_path || *path == top_path);
        let (shell, edges) = folder.into_tops();
        let edges = edges.map(|edges| {
            (edges, files.iter().filter(|(path, _)| *path != top_path).cloned().collect())
        });
        files.retain(|(path, _)| *path != edges_path);

        let network = fabric.network();
        let is_small = network.endpoint_count() + 2 * network.link_count() <= SMALL_FABRIC_PORTS;
        let prefers_nodes =
            assembly == Assembly::Nodes || (assembly == Assembly::Auto && !is_small);

        Ok(Self {
            fabric,
            toolchain,
            files,
            whole: reference.whole(),
            nodes,
            prefers_nodes,
            shell,
            all_files,
            coverage: None,
            edges,
            top_path,
        })
    }

    /// Fills the cache for runs like `run` now, so that several in parallel do not each compile.
    pub fn compiled(self, run: &Run, progress: &dyn Progress) -> Result<Self, Error> {
        self.start(run, None, Build::Fast, progress).map(|_| self)
    }

    /// Fails on any warning from `verilator --lint-only -Wall`.
    pub fn lint(&self) -> Result<(), Error> {
        compile::lint(&self.all_files)
    }

    /// The same, measuring what `verify` covers.
    pub fn covered(self) -> Self {
        Self { coverage: Some(Mutex::default()), ..self }
    }

    /// What has been covered, if that was measured.
    pub fn into_coverage(self) -> Option<Coverage> {
        self.coverage?.into_inner().ok()
    }

    fn build(&self, wanted: Build) -> Build {
        if self.coverage.is_some() { Build::Covered } else { wanted }
    }

    fn sources(&self, as_nodes: bool) -> Vec<(String, String)> {
        self.files.iter().filter(|(path, _)| !as_nodes || *path != self.top_path).cloned().collect()
    }

    /// Notes what a run has covered.
    pub(crate) fn cover(&self, engine: &mut RtlEngine, run: &Run) -> Result<(), Error> {
        let as_nodes = self.nodes.is_some() && (self.prefers_nodes || run.faults.touches_wires());
        self.add_coverage(&mut engine.circuit.instances, &self.sources(as_nodes))
    }

    pub(crate) fn cover_edges(&self, chip: &mut chip::Chip) -> Result<(), Error> {
        self.edges.iter().try_for_each(|(_, files)| {
            self.add_coverage(std::slice::from_mut(&mut chip.instance), files)
        })
    }

    pub(crate) fn cover_whole(&self, chip: &mut chip::Chip) -> Result<(), Error> {
        self.add_coverage(std::slice::from_mut(&mut chip.instance), &self.all_files)
    }

    fn add_coverage(
        &self,
        instances: &mut [instance::Instance],
        files: &[(String, String)],
    ) -> Result<(), Error> {
        let Some(Ok(mut coverage)) = self.coverage.as_ref().map(Mutex::lock) else { return Ok(()) };
        instances
            .iter_mut()
            .try_for_each(|instance| coverage.add(instance, files, self.fabric.spec().name()))
    }

    /// The stages at the endpoints, if there are any, compiled.
    pub(crate) fn edges(&self) -> Result<Option<(&Edges, chip::Chip)>, Error> {
        let compile = |(edges, files): &(Edges, Vec<_>)| {
            chip::Chip::probing(
                &edges.top.module(),
                &probes(&edges.top),
                files,
                0,
                self.build(Build::Quick),
            )
        };
        self.edges.as_ref().map(|both| Ok((&both.0, compile(both)?))).transpose()
    }

    /// The top level with all that is in it, compiled.
    pub(crate) fn whole(&self) -> Result<(&Shell, chip::Chip), Error> {
        let (top, build) = (&self.shell.top, self.build(Build::Quick));
        let chip = chip::Chip::probing(&top.module(), &probes(top), &self.all_files, 0, build)?;
        Ok((&self.shell, chip))
    }

    /// The interface of each RDMA endpoint, compiled and reset.
    pub(crate) fn rdma(&self) -> Result<Vec<RdmaChip>, Error> {
        let (mut chips, files): (Vec<RdmaChip>, _) = (Vec::new(), self.sources(true));
        for (index, (id, module)) in self.shell.rdma.iter().enumerate() {
            let alike = self.shell.rdma[..index].iter().position(|it| it.1.name == module.name);
            let chip = match alike {
                Some(other) => chips[other].chip.twin(*id),
                None => Chip::probing(module, &[], &files, *id, self.build(Build::Fast))?,
            };
            chips.push(RdmaChip::new(module, chip)?);
        }
        Ok(chips)
    }

    pub(crate) fn cover_rdma(&self, chips: Vec<RdmaChip>) -> Result<(), Error> {
        let mut instances = Vec::from_iter(chips.into_iter().map(|it| it.chip.instance));
        self.add_coverage(&mut instances, &self.sources(true))
    }

    pub(crate) fn fabric(&self) -> &'a Fabric {
        self.fabric
    }

    /// Compiles what the cache lacks, and resets the fabric. `traced` is able to write a waveform.
    pub(crate) fn start(
        &self,
        run: &Run,
        traced: Option<RouterId>,
        build: Build,
        progress: &dyn Progress,
    ) -> Result<RtlEngine, Error> {
        let needs_nodes = run.faults.touches_wires();
        let nodes = self.nodes.as_ref().filter(|_| self.prefers_nodes || needs_nodes);
        if needs_nodes && nodes.is_none() {
            let problem = "faults cannot be put on the wires of a top level that has been edited";
            return Err(Error::input(problem, "generate it again, or run without those faults"));
        }
        let netlist @ Netlist { units, cells, .. } = nodes.unwrap_or(&self.whole);
        let (files, build) = (self.sources(nodes.is_some()), self.build(build));
        progress.stage("compiling", units.len() as u64 + 1);
        self.toolchain.runtime()?;
        progress.advance(1);
        let open = |unit, build| {
            let path = self.toolchain.library(unit, &files, build)?;
            progress.advance(1);
            Library::open(&path, unit)
        };
        let by_unit: Vec<_> =
            units.par_iter().map(|unit| open(unit, build)).collect::<Result<_, _>>()?;
        let mut libraries: Vec<_> = cells.iter().map(|cell| by_unit[cell.unit].clone()).collect();
        if let Some(cell) = traced.map(|router| cell_of(router, cells.len())) {
            libraries[cell] = open(&units[cells[cell].unit], Build::Traced)?;
        }
        Ok(RtlEngine::new(self.fabric, Circuit::new(netlist, &libraries)?))
    }
}

impl RtlEngine {
    /// Writes a waveform of the router that it was started for, until it is dropped.
    pub fn trace(&mut self, router: RouterId, path: &Path) {
        let instances = &mut self.circuit.instances;
        let cell = cell_of(router, instances.len());
        instances[cell].trace(path);
    }
}

/// The names and the widths of a module's wires.
fn probes(top: &Top) -> Vec<(String, usize)> {
    top.wires.iter().map(|wire| (wire.name.clone(), wire.width)).collect()
}

/// There is a cell for each router, or one for them all.
fn cell_of(router: RouterId, cells: usize) -> usize {
    router.index().min(cells - 1)
}
