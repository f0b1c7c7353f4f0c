//! A run or a sweep as one HTML file that needs no other. The page's script draws it from JSON, and
//! puts every name in as text.

use askama::Template;
use flitsmith_gen::Fabric;
use flitsmith_gen::elaborate::label;
use flitsmith_net::{EndpointId, Port, RouterId};
use flitsmith_sim::{Curve, PortHistory, Report, Run, Series, Timeline};
use flitsmith_study::Map;
use serde_json::{Value, json};

/// The name of the file.
pub const PAGE: &str = "report.html";

/// What the page shows.
pub struct Page {
    title: String,
    runs: Vec<Value>,
    sweep: Value,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Html<'a> {
    title: &'a str,
    style: &'a str,
    data: String,
    script: &'a str,
}

impl Page {
    /// An empty one.
    pub fn new(title: &str) -> Self {
        Self { title: title.into(), runs: Vec::new(), sweep: Value::Null }
    }

    /// Adds a run that [kept its records](Run::keeps_records).
    pub fn add_run(&mut self, name: &str, fabric: &Fabric, run: &Run, report: &Report) {
        let (records, cycles) = (&report.records, report.total_cycles);
        let timeline = |it: &Timeline| {
            let rows = |series: &Series| {
                Value::from_iter((0..it.ends.len()).map(|row| json!(series.row(row, cycles))))
            };
            json!({
                "job": it.job, "step": it.step, "stretch": it.computing.stretch(), "ends": it.ends,
                "computing": rows(&it.computing), "sending": rows(&it.sending),
            })
        };
        self.runs.push(json!({
            "name": name,
            "traffic": run.workload.as_ref().map_or(&run.traffic, |it| &it.file),
            "clock_mhz": run.workload.as_ref().map(|it| it.settings.clock_mhz),
            "result": report,
            "failure": report.failure().map(|failure| failure.to_string()),
            "map": records.ports.as_ref().map(|history| map(fabric, history, cycles)),
            "timelines": Value::from_iter(records.timelines.iter().map(timeline)),
        }));
    }

    /// Adds the points of a sweep, and its plot as SVG.
    pub fn add_sweep(&mut self, curves: &[(String, Curve)], plot: Option<&String>) {
        self.sweep = json!({ "curves": curves, "plot": plot });
    }

    /// The file.
    pub fn to_html(&self) -> String {
        // In JSON a `<` can only be inside a string, where it could end the script's element.
        let data =
            json!({ "runs": self.runs, "sweep": self.sweep }).to_string().replace('<', "\\u003c");
        let (style, script) =
            (include_str!("../templates/report.css"), include_str!("../templates/report.js"));
        Html { title: &self.title, style, data, script }.to_string()
    }
}

fn map(fabric: &Fabric, history: &PortHistory, cycles: u64) -> Value {
    let (network, map) = (fabric.network(), Map::new(fabric, 0.0, 0.0));
    let (mut firsts, mut ports) = (Vec::new(), Vec::new());
    for router in network.routers() {
        firsts.push(ports.len());
        for port in (0..network.radix(router)).map(Port::at) {
            // A row ends with its last sum that is not zero.
            let row = |series: &Series| {
                let all = series.row(ports.len(), cycles);
                json!(all[..all.iter().rposition(|sum| *sum > 0).map_or(0, |last| last + 1)])
            };
            ports.push(json!({
                "router": router.0,
                "name": label::port(network, router, port),
                "to": far_end(fabric, router, port),
                "flits": network.link(router, port).map(|_| row(&history.flits)),
                "queued": history.queued.as_ref().map_or(json!([]), row),
            }));
        }
    }
    let router = |(router, [x, y]): (RouterId, &[String; 2])| json!({ "name": label::router(network, router), "x": x, "y": y });
    let cables = network.cables().zip(&map.cables).map(|((router, port, link), path)| {
        let ends = [(router, port), (link.peer, link.peer_port)];
        json!({ "path": path, "ports": ends.map(|(router, port)| firsts[router.index()] + port.index()) })
    });
    json!({
        "size": map.size,
        "radius": map.radius,
        "stretch": history.flits.stretch(),
        "has_queues": history.queued.is_some(),
        "routers": Value::from_iter(network.routers().zip(&map.routers).map(router)),
        "cables": Value::from_iter(cables),
        "ports": ports,
    })
}

fn far_end(fabric: &Fabric, router: RouterId, port: Port) -> String {
    let network = fabric.network();
    let endpoint = || {
        let id = EndpointId::at(network.endpoints(router).start + port.index());
        network
            .endpoint_name(id)
            .map_or(format!("endpoint {id}"), |name| format!("endpoint {id} ({name:?})"))
    };
    network.link(router, port).map_or_else(endpoint, |link| label::router(network, link.peer))
}
