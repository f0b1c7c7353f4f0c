//! The area and clock rate of one router, of its whole node, or of one RDMA interface.

use crate::flow::cells::{Cells, Usage};
use crate::flow::tools::YOSYS;
use crate::flow::{Files, Flow, back_end};
use crate::placement::{board_of, check_family, suit};
use crate::report::{Figures, INDEX};
use crate::{Answer, Options};
use flitsmith_base::{Error, ErrorKind, Progress, write_results};
use flitsmith_constraints::Board;
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::{Role, Share, Top, literal, modules};
use flitsmith_hdl::{ClockField, Emitter, FixturePort, Module, ModulePort, NodePort, StatusPort};
use flitsmith_net::{EndpointId, RouterId};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// More than any router reaches, so that nextpnr tries its hardest.
const TARGET_MHZ: f64 = 200.0;

/// The files of a design on a fixture, and the names of the top level and of the fixture.
type Bench = (Files, [String; 2]);

/// The node, or else the router and any collective engine, with its constants tied.
fn router_bench(share: &Share, router: RouterId, options: &Options) -> Result<Bench, Error> {
    let (fabric, params, name) = (share.fabric, &share.params, share.fabric.spec().name());
    let (node, mut emitter) = (fabric.hardware().node(router), Emitter::new(name));
    let mut blocks = match options.whole_node {
        true => vec![("node", emitter.node(params, node, "node")?.clone())],
        false => vec![("router", emitter.router(params, node)?.clone())],
    };
    if let Some(sizes) = params.collective.as_ref().filter(|_| !options.whole_node) {
        blocks.push(("engine", emitter.engine(params, sizes, node)?.clone()));
    }
    let bias = params.routing.weighing().map_or(0, |weighing| weighing.bias);
    let tied = |port: &ModulePort| match (port.field(), port.field()) {
        (Some(NodePort::Routes | NodePort::Branch), _)
            if params.has_writable_tables() && !options.whole_node =>
        {
            None
        }
        (_, Some(status)) if params.management.is_none() => Some(match status {
            StatusPort::Bias => literal(&bias.into(), port.width),
            StatusPort::Flush | StatusPort::Paused => literal(&0u8.into(), port.width),
            StatusPort::Events
            | StatusPort::Stores
            | StatusPort::Stalled
            | StatusPort::Settled
            | StatusPort::Busy => String::new(),
        }),
        _ => fabric.constant(router, port).map(|value| literal(&value, port.width)),
    };
    on_fixture(name, emitter, &blocks, tied)
}

/// Joins a fixture to each port of `blocks` that is neither their clock nor `tied`.
fn on_fixture(
    name: &str,
    mut emitter: Emitter,
    blocks: &[(&str, Module)],
    tied: impl Fn(&ModulePort) -> Option<String>,
) -> Result<Bench, Error> {
    let clock = |port: &ModulePort| {
        let is_clock =
            port.field() == Some(NodePort::Clock) && port.member() == Some(ClockField::Clk);
        is_clock.then(|| port.name.clone())
    };
    // The bits of the stimulus and of the response that are taken so far.
    let (mut top, mut taken) = (
        Top::new(format!("{name}_on_fixture"), "One block on a fixture that gives it three pins."),
        [0, 0],
    );
    for (instance, module) in blocks {
        top.add(instance.to_string(), module, |_, port| {
            clock(port).or_else(|| tied(port)).unwrap_or_else(|| {
                let (bus, taken) = if port.is_input {
                    ("stimulus", &mut taken[0])
                } else {
                    ("response", &mut taken[1])
                };
                *taken += port.width;
                format!("{bus}[{}:{}]", *taken - 1, *taken - port.width)
            })
        });
    }
    let fixture = emitter.fixture(taken[0], taken[1])?.clone();
    top.add("fixture".into(), &fixture, |top, port| match port.field() {
        Some(FixturePort::Stimulus | FixturePort::Response) => {
            top.wire(port.name.clone(), port.width)
        }
        None => top.port(port.name.clone(), port, Role::Other),
    });
    Ok((modules(&emitter, &[top.module()]), [top.name, fixture.name]))
}

fn synthesise(board: &Board, (files, [top, fixture]): Bench) -> Result<(Flow<'_>, Cells), Error> {
    let mut flow = Flow::new(board, &files)?;
    flow.synthesise(&top, &fixture).map(|cells| (flow, cells))
}

/// The sum over all routers, each taken to cost what the first of its kind does.
fn total(
    share: &Share,
    board: &Board,
    (known, usage): (RouterId, Usage),
    options: &Options,
) -> Result<Usage, Error> {
    let (kind_of, mut kinds) = (&share.fabric.hardware().kind_of, BTreeMap::new());
    share
        .routers
        .iter()
        .for_each(|&router| kinds.entry(kind_of[router.index()]).or_insert((router, 0)).1 += 1);
    kinds.into_iter().try_fold(Usage::default(), |sum, (kind, (first, count))| {
        let each = if kind == kind_of[known.index()] {
            usage
        } else {
            synthesise(board, router_bench(share, first, options)?)?.1.total
        };
        Ok(sum.plus(each, count))
    })
}

/// A block that has been synthesised, and placed and routed unless the options say not to.
struct Cost<'a> {
    flow: Flow<'a>,
    figures: Figures,
    by_seed: Vec<f64>,
    failure: Option<Error>,
}

impl<'a> Cost<'a> {
    fn measure(
        board: &'a Board,
        bench: Bench,
        options: &Options,
        progress: &dyn Progress,
    ) -> Result<Self, Error> {
        options.check_folder(&[String::new()], false)?;
        YOSYS.find()?;
        (!options.synth_only).then(|| back_end(board)[0].find()).transpose()?;
        progress.stage("synthesising", 0);
        let (mut flow, cells) = synthesise(board, bench)?;
        let mut figures =
            Figures { usage: cells.total, by_part: cells.by_part.clone(), ..Figures::default() };
        let excess = cells.total.plus(cells.apart, 1).excess(board).filter(|_| !options.synth_only);
        let failure = excess.map(|it| {
            Error::new(
                ErrorKind::Design,
                format!("the design does not fit: it takes {it}"),
                cells.advice(board),
            )
        });

        let mut runs = Vec::new();
        for seed in
            (1..=options.seeds.unwrap_or(1)).filter(|_| !options.synth_only && failure.is_none())
        {
            progress.stage("placing and routing", 0);
            runs.push(flow.route(None, [TARGET_MHZ; 2], seed)?);
        }
        let by_seed = runs.iter().map(|run| run.fmax_mhz).collect();
        runs.sort_by(|a, b| a.fmax_mhz.total_cmp(&b.fmax_mhz));
        if let Some(median) = runs.get(runs.len().saturating_sub(1) / 2).cloned() {
            figures.usage.luts =
                median.luts.map_or(cells.total.luts, |luts| luts.saturating_sub(cells.apart.luts));
            (figures.fmax_mhz, figures.critical_path) = (Some(median.fmax_mhz), Some(median.path));
        }
        Ok(Self { flow, figures, by_seed, failure })
    }

    /// Writes the folder. The text has the figures between `heading` and `footing`, and the JSON has `more`.
    fn answer(
        self,
        fabric: &Fabric,
        [heading, footing]: [String; 2],
        more: &[(&str, Value)],
        options: &Options,
    ) -> Result<Answer, Error> {
        let Self { flow, figures, by_seed, failure } = self;
        let mut text = format!("{heading}\n{figures}");
        text.extend((by_seed.len() > 1).then(|| format!("by seed       {by_seed:?} MHz\n")));
        let mut json = json!(figures);
        (json["fmax_by_seed"], json["spec"]) = (by_seed.into(), fabric.spec().resolved().clone());
        more.iter().for_each(|(key, value)| json[key] = value.clone());
        write_results(options.folder, INDEX, json.clone(), flow.files("")?, options.force)?;
        Ok(Answer { text: text + &footing, json, failure })
    }
}

/// The cost of the router at position `id` alone.
pub fn router_cost(
    fabric: &Fabric,
    id: usize,
    board: Option<&str>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Answer, Error> {
    let router = fabric.router(&id.to_string())?;
    let board = &board_of(fabric, fabric.hardware().part_of[id], board)?;
    check_family(fabric, board)?;
    let share = suit(Share::whole(fabric), board);
    let cost = Cost::measure(board, router_bench(&share, router, options)?, options, progress)?;
    let all = options
        .synth_only
        .then(|| total(&share, board, (router, cost.figures.usage), options))
        .transpose()?;
    let (what, ports) = (
        if options.whole_node { "the node of router" } else { "router" },
        fabric.network().radix(router),
    );
    let heading = format!("{what} {id}, with {ports} ports, on {}", board.name);
    let footing = all.map(|Usage { luts, ffs, brams }| {
        format!("{:14}{luts:7}{ffs:7}{brams:7}\n", "all routers")
    });
    let more = [("ports", ports.into()), ("fabric", json!(all))];
    cost.answer(fabric, [heading, footing.unwrap_or_default()], &more, options)
}

/// The cost of the RDMA interface of the endpoint at position `id` alone.
pub fn rdma_cost(
    fabric: &Fabric,
    id: usize,
    board: Option<&str>,
    options: &Options,
    progress: &dyn Progress,
) -> Result<Answer, Error> {
    let absent = || {
        Error::input(
            format!("endpoint {id} has no RDMA interface"),
            "give as ‹rdma_id› the position of one with `protocol = \"rdma\"`",
        )
    };
    let mut sizes = fabric.rdma().filter(|_| fabric.is_rdma(id)).ok_or_else(absent)?;
    let router = fabric.network().router_of(EndpointId::at(id));
    let board = &board_of(fabric, fabric.hardware().part_of[router.index()], board)?;
    check_family(fabric, board)?;
    sizes.memory = suit(Share::whole(fabric), board).params.router.memory;
    let (name, mut emitter) = (fabric.spec().name(), Emitter::new(fabric.spec().name()));
    let blocks =
        [("rdma_interface", emitter.rdma(&sizes, fabric.rdma_timeout(id), "interface")?.clone())];
    let cost =
        Cost::measure(board, on_fixture(name, emitter, &blocks, |_| None)?, options, progress)?;
    let heading = format!("the RDMA interface of endpoint {id}, on {}", board.name);
    cost.answer(fabric, [heading, String::new()], &[], options)
}
