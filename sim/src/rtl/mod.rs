//! The bridge to Verilator.

pub(crate) mod bits;
mod circuit;
mod compile;
mod instance;
mod netlist;
mod streams;
pub(crate) mod tools;

pub(crate) use circuit::Net;
pub(crate) use streams::{LinkNets, RtlEngine};

use circuit::Circuit;
use compile::Toolchain;
use flitsmith_gen::{Error, Fabric, Folder, Progress};
use flitsmith_net::RouterId;
use instance::Library;
use netlist::Netlist;
use rayon::prelude::*;
use std::path::Path;

/// Up to this many router ports in all, [`Assembly::Auto`] compiles the top level.
const SMALL_FABRIC_PORTS: usize = 32;

/// How Verilator runs a fabric. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Assembly {
    /// `Top` for a small fabric, else `Nodes`.
    #[default]
    Auto,
    /// The top level, compiled whole.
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
    netlist: Netlist,
}

impl<'a> Rtl<'a> {
    /// The Verilog that `gen` writes for `fabric`.
    pub fn new(fabric: &'a Fabric, assembly: Assembly) -> Result<Self, Error> {
        Self::with_files(fabric, None, assembly)
    }

    /// With `files`, which are paths and texts, in place of the generated ones.
    #[doc(hidden)]
    pub fn with_files(
        fabric: &'a Fabric,
        files: Option<Vec<(String, String)>>,
        assembly: Assembly,
    ) -> Result<Self, Error> {
        fabric.check_deadlock_free()?;
        let toolchain = Toolchain::find()?;
        let folder = Folder::new(fabric, None)?;
        let generated = folder.files().filter(|(path, _)| path.starts_with("rtl/"));
        let generated: Vec<_> = generated.map(|(path, text)| (path.into(), text.into())).collect();
        let top_path = format!("rtl/{}.v", folder.top());
        let is_top = |(path, _): &(String, String)| *path == top_path;
        let read = |files: &[(String, String)]| Netlist::read(&files.iter().find(|f| is_top(f))?.1);
        let reference = read(&generated).expect("the top level is of the generated form");
        let mut files = files.unwrap_or(generated);

        let network = fabric.network();
        let is_small = network.endpoint_count() + 2 * network.link_count() <= SMALL_FABRIC_PORTS;
        let by_nodes = assembly == Assembly::Nodes || (assembly == Assembly::Auto && !is_small);
        let nodes = read(&files).filter(|given| by_nodes && given.is_like(&reference));
        files.retain(|file| nodes.is_none() || !is_top(file));
        Ok(Self { fabric, toolchain, files, netlist: nodes.unwrap_or_else(|| reference.whole()) })
    }

    /// Fills the cache now, so that runs in parallel do not each compile.
    pub fn compiled(self, progress: &dyn Progress) -> Result<Self, Error> {
        self.start(None, progress).map(|_| self)
    }

    pub(crate) fn fabric(&self) -> &'a Fabric {
        self.fabric
    }

    /// Compiles what the cache lacks, and resets the fabric. `traced` is able to write a waveform.
    pub(crate) fn start(
        &self,
        traced: Option<RouterId>,
        progress: &dyn Progress,
    ) -> Result<RtlEngine, Error> {
        let Netlist { units, cells, .. } = &self.netlist;
        progress.stage("compiling", units.len() as u64 + 1);
        self.toolchain.runtime()?;
        progress.advance(1);
        let open = |unit, traced| {
            let path = self.toolchain.library(unit, &self.files, traced)?;
            progress.advance(1);
            Library::open(&path, unit)
        };
        let by_unit: Vec<_> =
            units.par_iter().map(|unit| open(unit, false)).collect::<Result<_, _>>()?;
        let mut libraries: Vec<_> = cells.iter().map(|cell| by_unit[cell.unit].clone()).collect();
        if let Some(cell) = traced.map(|router| cell_of(router, cells.len())) {
            libraries[cell] = open(&units[cells[cell].unit], true)?;
        }
        Ok(RtlEngine::new(self.fabric, Circuit::new(&self.netlist, &libraries)?))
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

/// There is a cell for each router, or one for them all.
fn cell_of(router: RouterId, cells: usize) -> usize {
    router.index().min(cells - 1)
}
