//! The topology, the routing function and the buffers.

use super::Numbering;
use super::settings::Settings;
use flitsmith_base::Error;
use serde_json::json;

/// By topology, the routing functions that Flitsmith has, and its names for them.
const ROUTINGS: &[(&[&str], &str, &str)] = &[
    (&["mesh", "torus"], "dor", "minimal"),
    (&["mesh", "torus"], "dim_order", "minimal"),
    (&["mesh"], "xy_yx", "o1turn"),
    (&["mesh", "torus"], "min_adapt", "minimal-adaptive"),
    (&["mesh", "torus", "flatfly"], "valiant", "valiant"),
    (&["cmesh"], "dor_no_express", "minimal"),
    (&["cmesh"], "xy_yx_no_express", "o1turn"),
    (&["flatfly"], "ran_min", "minimal"),
    (&["flatfly"], "xyyx", "o1turn"),
    (&["flatfly", "dragonflynew"], "ugal", "ugal-l"),
    (&["mesh"], "romm", "romm"),
    (&["fattree"], "nca", "spray"),
    (&["fattree"], "anca", "minimal-adaptive"),
    (&["fly", "single"], "dest_tag", "minimal"),
    (
        &["mesh", "torus", "flatfly", "fattree", "fly", "single", "dragonflynew", "anynet"],
        "min",
        "minimal",
    ),
];

pub(super) fn translate(settings: &mut Settings) -> Result<Numbering, Error> {
    let kind = settings.take("topology").unwrap_or("torus").to_lowercase();
    let numbering = match kind.as_str() {
        "anynet" => anynet(settings)?,
        _ => family(settings, &kind)?,
    };
    let routings = || ROUTINGS.iter().filter(|(kinds, ..)| kinds.contains(&kind.as_str()));
    if let Some(name) = settings.take("routing_function") {
        let Some((.., ours)) = routings().find(|(_, known, _)| name.eq_ignore_ascii_case(known))
        else {
            let names: Vec<_> = routings().map(|(_, name, _)| *name).collect();
            let expected = format!("one that Flitsmith has for `{kind}`: {}", names.join(", "));
            return Err(settings.refuse("routing_function", &expected));
        };
        settings.set("routing.algorithm", "routing_function", *ours);
    }
    let vcs = settings.number("num_vcs", 1..=u32::MAX, 16)?;
    let flits = settings.number("vc_buf_size", 1..=u32::MAX, 8)?;
    settings.set("router.vcs", "num_vcs", vcs);
    settings.set("router.buffer_flits", "vc_buf_size", flits);
    Ok(numbering)
}

/// Its routes are those of the least latency on links.
fn anynet(settings: &mut Settings) -> Result<Numbering, Error> {
    let path =
        settings.take("network_file").ok_or_else(|| settings.refuse("network_file", "a path"))?;
    settings.set("topology.kind", "topology", "file");
    settings.set("topology.path", "network_file", path);
    settings.set("routing.weights", "topology", "delay");
    settings.set("routing.router_delay", "topology", 0);
    Ok(Numbering::Names)
}

fn family(settings: &mut Settings, kind: &str) -> Result<Numbering, Error> {
    let (k, n) = (settings.number("k", 1..=32_768, 8)?, settings.number("n", 1..=15, 2)?);
    let (dims, mut numbering) = (json!(vec![k; n]), Numbering::Routers);
    let (ours, keys) = match kind {
        "mesh" => ("mesh", json!({ "topology.dims": dims })),
        "torus" => {
            let latency = 1 + settings.number("use_noc_latency", 0..=1, 1)?;
            ("torus", json!({ "topology.dims": dims, "link.latency": latency }))
        }
        "cmesh" if n != 2 => return Err(settings.refuse("n", "`n = 2;` for cmesh")),
        "cmesh" => {
            if settings.number("c", 1..=128, 1)? != 4 {
                return Err(settings.refuse("c", "`c = 4;` for cmesh"));
            }
            numbering = Numbering::Tiles { routers: k, width: 2, height: 2 };
            let latency = 1 + settings.number("use_noc_latency", 0..=1, 1)?;
            (
                "mesh",
                json!({ "topology.dims": dims, "topology.endpoints_per_router": 4, "link.latency": latency }),
            )
        }
        "flatfly" => {
            let c = settings.number("c", 1..=128, 1)?;
            let (width, height) =
                (settings.number("xr", 1..=128, 1)?, settings.number("yr", 1..=128, 1)?);
            if width * height == c {
                numbering = Numbering::Tiles {
                    routers: settings.number("x", 1..=32_768, 8)?,
                    width,
                    height,
                };
            }
            if settings.number("use_noc_latency", 0..=1, 1)? == 1 {
                let how = "BookSim's links take longer the further they span, and ours take one cycle, so its latency is higher";
                settings.differ(&["use_noc_latency"], how.into());
            }
            (
                "flattened-butterfly",
                json!({ "topology.dims": dims, "topology.endpoints_per_router": c }),
            )
        }
        "fattree" => ("fat-tree", json!({ "topology.arity": k, "topology.levels": n })),
        "fly" if n > 1 => (
            "butterfly",
            json!({ "topology.arity": k, "topology.stages": n, "topology.one_way": true }),
        ),
        "dragonflynew" if n != 1 => {
            return Err(settings.refuse("n", &format!("`n = 1;` for {kind}")));
        }
        "fly" => ("crossbar", json!({ "topology.ports": k })),
        "single" => {
            ("crossbar", json!({ "topology.ports": settings.number("in_ports", 2..=128, 5)? }))
        }
        "dragonflynew" => {
            let sizes = json!({
                "topology.routers_per_group": 2 * k,
                "topology.global_links": k,
                "topology.arrangement": "absolute",
                "link.local.latency": 10,
                "link.global.latency": 100,
            });
            ("dragonfly", sizes)
        }
        _ => {
            let kinds = "one of: mesh, torus, cmesh, flatfly, fattree, dragonflynew, anynet, fly";
            return Err(settings.refuse("topology", kinds));
        }
    };
    settings.set("topology.kind", "topology", ours);
    for (key, value) in keys.as_object().into_iter().flatten() {
        settings.set(key, "k", value.clone());
    }
    Ok(numbering)
}
