//! The generated folder.

mod companions;
mod manifest;
mod register_map;
pub(crate) mod results;
mod safe_write;
mod wiring;

pub use manifest::{StoredFolder, digest};

use crate::spec::Shape;
use crate::{Error, Fabric};
use flitsmith_hdl::Emitter;
use flitsmith_net::RouterId;
use std::path::Path;
use wiring::Top;

/// What the deadlock proof takes for granted.
pub(crate) const ASSUMPTIONS: &str = "The proof assumes that a source finishes each frame that it \
    starts, and that a sink accepts without waiting to send.";

const MANIFEST: &str = "manifest.json";
/// Where a folder keeps an imported topology, so that it can be verified on its own.
const TOPOLOGY_COPY: &str = "topology.txt";

/// The files of a generated folder, in memory. The same spec always gives the same bytes.
pub struct Folder {
    top: String,
    /// Paths and contents.
    files: Vec<(String, String)>,
}

impl Folder {
    /// The whole fabric, or the one router `router_id` with its endpoints, its links being ports.
    pub fn new(fabric: &Fabric, router_id: Option<usize>) -> Result<Self, Error> {
        let (network, name) = (fabric.network(), fabric.spec().name());
        let count = network.router_count();
        if let Some(id) = router_id.filter(|&id| id >= count) {
            let fix = format!("give a `--router-id` from 0 to {}", count - 1);
            return Err(Error::input(format!("there is no router {id}"), fix));
        }
        fabric.check_deadlock_free()?;
        let routers = router_id.map_or(0..count, |id| id..id + 1);
        let [first, last] =
            [routers.start, routers.end - 1].map(|r| network.endpoints(RouterId::at(r)));
        let endpoints = first.start..last.end;

        let mut emitter = Emitter::new(name);
        let top = Top::new(fabric, routers.clone(), &mut emitter)?;
        let modules =
            emitter.modules().iter().map(|module| (module.name.as_str(), module.text.clone()));
        let modules = modules.chain([(name, top.to_string())]);
        let mut files: Vec<_> =
            modules.map(|(name, text)| (format!("rtl/{name}.v"), text)).collect();
        files.push(("files.f".into(), files.iter().map(|(path, _)| format!("{path}\n")).collect()));
        if !endpoints.is_empty() {
            files.push((
                format!("tb/{name}_tb.v"),
                companions::bench(fabric, &top, endpoints.clone()),
            ));
        }
        files.push(("README.md".into(), companions::readme(fabric, &routers, endpoints)));
        let management = fabric.hardware().fabric.management.iter();
        files.extend(management.flat_map(|sizes| register_map::files(fabric, sizes)));
        if let Shape::File { source, .. } = &fabric.spec().shape {
            files.push((TOPOLOGY_COPY.into(), source.text.clone()));
        }
        files.push((MANIFEST.into(), manifest::text(fabric, &top, router_id, routers, &files)));
        Ok(Self { top: name.into(), files })
    }

    /// The top module's name.
    pub fn top(&self) -> &str {
        &self.top
    }

    /// Each file's path within the folder, and its contents.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().map(|(path, text)| (path.as_str(), text.as_str()))
    }

    /// Writes the folder, replacing what an earlier run left there and touching nothing else.
    /// Generated files that were edited since are replaced only with `force`.
    pub fn write(&self, directory: &Path, force: bool) -> Result<(), Error> {
        let stored = StoredFolder::open(directory).ok();
        safe_write::write_folder(
            directory,
            &self.files,
            stored.as_ref().map(|s| s.digests()),
            force,
        )
    }
}
