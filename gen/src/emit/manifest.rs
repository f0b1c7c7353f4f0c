//! `manifest.json`: what a folder holds, for programs and for Flitsmith itself.

use super::{MANIFEST, Share, TABLE_COPY, TOPOLOGY_COPY, Top, migration};
use flitsmith_base::{Error, Source, VERSION, digest};
use flitsmith_formats::{Entry, Value as _};
use flitsmith_net::{EndpointId, Port};
use flitsmith_spec::{FORMAT, Loaded, Spec};
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(super) fn text(
    share: &Share,
    top: &Top,
    router_id: Option<usize>,
    files: &[(String, String)],
) -> String {
    let fabric = share.fabric;
    let (network, params) = (fabric.network(), &fabric.hardware().fabric);
    let routers = share.routers.iter().copied();
    let endpoints = routers.clone().flat_map(|router| {
        network.endpoints(router).enumerate().map(move |(port, id)| {
            let own = fabric.described(id).and_then(|it| it.name.as_deref());
            let name = own.or(network.endpoint_name(EndpointId::at(id)));
            json!({ "id": fabric.access().number(id), "position": id, "name": name, "router": router.0, "port": port, "port_name": network.port_name(router, Port::at(port)) })
        })
    });
    let routers = routers.map(|router| {
        let links = network.links(router).map(|(port, link)| {
            json!({ "port": port.0, "port_name": network.port_name(router, port), "peer": link.peer.0, "peer_port": link.peer_port.0 })
        });
        let (name, links) = (network.router_name(router), links.collect::<Value>());
        let mut about = json!({ "id": router.0, "name": name, "links": links });
        if params.has_writable_tables() {
            let entry = Entry::shape(params, fabric.hardware().node(router));
            let (fields, stride) = (entry.fields(), entry.stride(params));
            let fields = fields.iter().map(|it| (it.name(), json!({ "low": it.low, "width": it.width })));
            about["table_entry"] = json!({ "stride": stride, "fields": fields.collect::<Value>() });
        }
        about
    });
    let digests = files.iter().map(|(path, text)| (path, digest(text.as_bytes())));
    let manifest = json!({
        "generator": "flitsmith",
        "version": VERSION,
        "format": FORMAT,
        "top": top.name,
        "router_id": router_id,
        "part": share.part.map(|index| &fabric.parts()[index].name),
        "spec": fabric.spec().resolved(),
        "widths": {
            "tdata": params.router.data_bits,
            "tkeep": params.keep_bits(),
            "tdest": fabric.number_bits(),
            "tid": fabric.number_bits(),
            "tuser": fabric.spec().router().user_bits,
        },
        "ports": top.ports,
        "endpoints": endpoints.collect::<Value>(),
        "address_map": fabric.address_map(),
        "multicast": Vec::from_iter((0..params.groups()).map(|group| json!({ "id": fabric.access().number(params.endpoints + group) }))),
        "routers": routers.collect::<Value>(),
        "sha256": digests.collect::<BTreeMap<_, _>>(),
    });
    format!("{manifest:#}\n")
}

#[derive(Deserialize)]
struct Manifest {
    generator: String,
    version: String,
    format: usize,
    router_id: Option<usize>,
    part: Option<String>,
    spec: Value,
    sha256: BTreeMap<String, String>,
}

/// A folder that `gen` wrote, as it is on the disk now.
pub struct StoredFolder {
    directory: PathBuf,
    source: Arc<Source>,
    manifest: Manifest,
}

impl StoredFolder {
    /// Reads the manifest in `directory`.
    pub fn open(directory: &Path) -> Result<Self, Error> {
        let path = directory.join(MANIFEST);
        let refuse = |why: String| {
            let problem =
                format!("{} is not a manifest that Flitsmith can read: {why}", path.display());
            Error::input(problem, "name a folder that `flitsmith gen` wrote")
        };
        let text = std::fs::read_to_string(&path).map_err(|error| refuse(error.to_string()))?;
        let source = Source::file(path.display().to_string(), &text);
        let manifest: Manifest =
            serde_json::from_str(&source.text).map_err(|e| refuse(e.to_string()))?;
        if manifest.generator != "flitsmith" {
            return Err(refuse("another program wrote it".into()));
        } else if manifest.format > FORMAT {
            return Err(refuse(format!(
                "its format, {}, is from a newer version",
                manifest.format
            )));
        }
        Ok(Self { directory: directory.into(), source, manifest })
    }

    /// The spec that it was generated from, with `overrides`.
    pub fn spec(&self, overrides: &[String]) -> Result<Spec, Error> {
        let copy = |name| {
            self.digests()
                .contains_key(name)
                .then(|| Source::read(&self.directory.join(name)))
                .transpose()
        };
        let mut loaded =
            Loaded { topology: copy(TOPOLOGY_COPY)?, table: copy(TABLE_COPY)?, custom: None };
        if self.manifest.format == 1 && self.is_whole() {
            loaded.topology = loaded
                .topology
                .map(|copy| migration::topology(copy, &self.manifest.spec, &self.source));
        }
        Spec::from_manifest(&self.source, &self.manifest.spec, overrides, loaded)
    }

    /// The folder that `path` is the manifest of, if it has that name.
    pub fn of_manifest(path: &Path) -> Result<Option<Self>, Error> {
        path.parent().filter(|_| path.ends_with(MANIFEST)).map(Self::open).transpose()
    }

    /// The path of its manifest.
    pub fn manifest(&self) -> PathBuf {
        self.directory.join(MANIFEST)
    }

    /// Whether another release wrote it, whose router may differ from this one's model.
    pub fn is_of_another_release(&self) -> bool {
        self.manifest.format != FORMAT || self.manifest.version != VERSION
    }

    /// Whether it holds a whole fabric and not one router or part.
    pub fn is_whole(&self) -> bool {
        self.manifest.router_id.is_none() && self.manifest.part.is_none()
    }

    /// The path and contents of each file that `files.f` lists.
    pub fn verilog(&self) -> Result<Vec<(String, String)>, Error> {
        let list = Source::read(&self.directory.join("files.f"))?;
        let lines = list.text.lines().map(str::trim);
        let paths = lines
            .filter(|line| !line.is_empty() && !line.starts_with("//") && !line.starts_with('#'));
        paths
            .map(|path| Ok((path.into(), Source::read(&self.directory.join(path))?.text.clone())))
            .collect()
    }

    /// By path: the digest of each file as it was written.
    pub(super) fn digests(&self) -> &BTreeMap<String, String> {
        &self.manifest.sha256
    }
}
