//! Opens a folder of format 1 with the network that it was built from.

use flitsmith_base::Source;
use flitsmith_net::import::import;
use flitsmith_net::{Network, RouterId};
use serde::Deserialize;
use serde_json::Value;
use std::sync::Arc;

#[derive(Deserialize)]
struct PortMap {
    routers: Vec<Router>,
    endpoints: Vec<Endpoint>,
}

#[derive(Deserialize)]
struct Router {
    id: u32,
    name: Option<String>,
    links: Vec<Link>,
}

#[derive(Deserialize)]
struct Link {
    peer: u32,
}

#[derive(Deserialize)]
struct Endpoint {
    router: u32,
}

impl PortMap {
    fn endpoints(&self) -> Vec<usize> {
        let mut counts = vec![0; self.routers.len()];
        for endpoint in &self.endpoints {
            counts.get_mut(endpoint.router as usize).into_iter().for_each(|count| *count += 1);
        }
        counts
    }

    /// Failed links and described endpoints are in the map, but not in the file.
    fn may_be_of(&self, network: &Network, spec: &Value) -> bool {
        let failed = failed_links(spec).count();
        let ends: usize = self.routers.iter().map(|router| router.links.len()).sum();
        let has_links = |router: &Router| {
            router
                .links
                .iter()
                .all(|link| !network.ports_to(RouterId(router.id), RouterId(link.peer)).is_empty())
        };
        network.router_count() == self.routers.len()
            && self.routers.iter().zip(0..).all(|(router, id)| router.id == id && has_links(router))
            && network.link_count() <= ends / 2 + failed
            && (!spec["endpoint"].is_null() || network.endpoint_count() == self.endpoints.len())
    }

    /// As DOT. Its failed links are put back, so that the spec can take them out.
    fn text(&self, spec: &Value) -> String {
        let places_endpoints = spec["topology"]["endpoints_per_router"].is_null();
        let mut text = String::from("graph {\n");
        for (router, endpoints) in self.routers.iter().zip(self.endpoints()) {
            let label = Value::from(router.name.clone().unwrap_or_default());
            let endpoints =
                if places_endpoints { format!(", endpoints={endpoints}") } else { String::new() };
            text += &format!("{} [label={label}{endpoints}]\n", router.id);
        }
        let links = self
            .routers
            .iter()
            .flat_map(|router| router.links.iter().map(|link| [router.id, link.peer]));
        text.extend(
            links
                .filter(|[a, b]| a < b)
                .chain(failed_links(spec))
                .map(|[a, b]| format!("{a} -- {b}\n")),
        );
        text + "}\n"
    }
}

fn failed_links(spec: &Value) -> impl Iterator<Item = [u32; 2]> {
    let failed = &spec["topology"]["failed_links"];
    failed.as_array().map_or(std::slice::from_ref(failed), Vec::as_slice).iter().filter_map(
        |cable| {
            let text = cable.to_string();
            let mut numbers =
                text.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse().ok());
            let (a, b): (u32, u32) = numbers.next().zip(numbers.next())?;
            Some([a.min(b), a.max(b)])
        },
    )
}

/// The folder's copy of its topology file; or, where that now reads as another network, the one in the
/// manifest's port map.
pub(super) fn topology(copy: Arc<Source>, spec: &Value, manifest: &Source) -> Arc<Source> {
    let Ok(map) = serde_json::from_str::<PortMap>(&manifest.text) else { return copy };
    let each = spec["topology"]["endpoints_per_router"].as_u64().map(|count| count.max(1) as usize);
    match import(&copy.text, each).is_ok_and(|network| map.may_be_of(&network, spec)) {
        true => copy,
        false => Source::file(&manifest.name, &map.text(spec)),
    }
}
