//! A network as an SVG picture.

use super::map::Map;
use askama::Template;
use flitsmith_base::{Error, Sheet};
use flitsmith_gen::Fabric;
use flitsmith_gen::elaborate::label;
use flitsmith_net::trees::Tree;
use flitsmith_net::{Link, LinkClass, Network, Port, RouterId};
use std::collections::HashMap;
use std::path::Path;

const MOST_LINKS: usize = 200_000;
/// Up to this many links each has a tooltip, and up to this many routers each has its name beside it.
const MOST_TIPS: usize = 3_000;
const MOST_NAMES: usize = 100;
const LONGEST_NAME: usize = 26;
/// The room for the title, in pixels.
const HEADING: f64 = 60.0;
const BLUE: &str = "#2166ac";
const ORANGE: &str = "#e07b00";
const GREY: &str = "#9aa3ad";
/// A colour for each fifth of a full link.
const LOADS: [(&str, &str); 5] = [
    ("#b8c4d0", "load to 0.2"),
    ("#4393c3", "to 0.4"),
    ("#e6b800", "to 0.6"),
    ("#f46d43", "to 0.8"),
    ("#a50026", "to 1"),
];

/// What colours the links.
#[derive(Clone, Copy, Debug)]
pub enum Overlay<'a> {
    /// Their class.
    Classes,
    /// The loads in the `links.csv` of a run.
    Loads(&'a Path),
    /// The collective tree of this number.
    Tree(usize),
}

struct Stroke {
    colour: &'static str,
    width: f64,
    opacity: f64,
    curves: Vec<(String, Option<String>)>,
}

struct Dot {
    x: String,
    y: String,
    colour: &'static str,
    tip: String,
    number: Option<u32>,
    name: Option<String>,
}

#[derive(Template)]
#[template(path = "network.svg", escape = "html")]
struct Picture {
    width: f64,
    height: f64,
    title: String,
    legend: Vec<(&'static str, &'static str)>,
    strokes: Vec<Stroke>,
    dots: Vec<Dot>,
    radius: f64,
    font: f64,
    /// Of the names, in degrees.
    slant: i32,
}

enum Paint<'a> {
    Classes,
    Loads(HashMap<(RouterId, Port), f64>),
    Tree(&'a Tree),
}

impl<'a> Paint<'a> {
    fn new(fabric: &'a Fabric, overlay: Overlay) -> Result<Self, Error> {
        match overlay {
            Overlay::Classes => Ok(Self::Classes),
            Overlay::Loads(path) => read_loads(path, fabric.network()).map(Self::Loads),
            Overlay::Tree(index) => fabric.trees().get(index).map(Self::Tree).ok_or_else(|| {
                Error::input(
                    format!("the fabric has no tree {index}"),
                    format!(
                        "set `collective.trees = {}`, or choose a lower number",
                        index.saturating_add(1)
                    ),
                )
            }),
        }
    }

    /// In the order in which they are drawn.
    fn colours(&self) -> Vec<(&'static str, &'static str)> {
        match self {
            Self::Classes => vec![(ORANGE, "global link"), (BLUE, "link")],
            Self::Loads(_) => LOADS.into(),
            Self::Tree(_) => vec![(GREY, "other link"), (ORANGE, "tree link")],
        }
    }

    /// A cable's index among those. Its load is that of its busier direction.
    fn of_cable(&self, router: RouterId, port: Port, link: &Link) -> usize {
        let ends = [(router, port), (link.peer, link.peer_port)];
        match self {
            Self::Classes => usize::from(link.class != LinkClass::Global),
            Self::Loads(loads) => {
                ends.iter().map(|end| (loads[end] * 5.0 - 1e-9) as usize).fold(0, usize::max)
            }
            Self::Tree(tree) => ends
                .iter()
                .any(|(router, port)| tree.branches[router.index()].parent == Some(*port))
                .into(),
        }
    }

    fn of_router(&self, network: &Network, router: RouterId) -> &'static str {
        match self {
            Self::Tree(tree) if tree.root == router => LOADS[4].0,
            Self::Tree(tree) if tree.branches[router.index()].children.is_empty() => GREY,
            _ if network.endpoints(router).is_empty() => "#6b7785",
            _ => "#1b2733",
        }
    }
}

fn read_loads(path: &Path, network: &Network) -> Result<HashMap<(RouterId, Port), f64>, Error> {
    let path = if path.is_dir() { path.join("links.csv") } else { path.into() };
    let (sheet, mut loads) =
        (Sheet::read(&path, &[&["router"], &["port"], &["peer"], &["load"]])?, HashMap::new());
    for row in 0..sheet.rows() {
        let number = |column, end: usize| {
            sheet.number(row, column, &(0..=end as u64 - 1)).map(|number| number as usize)
        };
        let router = RouterId::at(number(0, network.router_count())?);
        let (port, peer) =
            (Port::at(number(1, network.radix(router))?), number(2, network.router_count())?);
        if network.link(router, port).is_none_or(|link| link.peer.index() != peer) {
            return Err(sheet.refuse(row, 2, "the loads of a run of this same network"));
        }
        let load = sheet
            .text(row, 3)
            .replace(',', ".")
            .parse()
            .ok()
            .filter(|load| (0.0..=1.0).contains(load));
        loads.insert(
            (router, port),
            load.ok_or_else(|| sheet.refuse(row, 3, "a number from 0 to 1"))?,
        );
    }
    let problem = format!(
        "{} has {} of this network's {} link directions",
        sheet.name(),
        loads.len(),
        2 * network.link_count()
    );
    if loads.len() == 2 * network.link_count() {
        Ok(loads)
    } else {
        Err(Error::input(problem, "give the loads of a run of this same network"))
    }
}

/// The picture.
pub fn draw(fabric: &Fabric, overlay: Overlay) -> Result<String, Error> {
    let (network, paint) = (fabric.network(), Paint::new(fabric, overlay)?);
    let (routers, links) = (network.router_count(), network.link_count());
    if links > MOST_LINKS {
        return Err(Error::input(
            format!("the network has {links} links; a picture takes up to {MOST_LINKS}"),
            "draw a smaller one of its family",
        ));
    }

    let name = |router: RouterId| {
        network
            .router_name(router)
            .filter(|name| routers <= MOST_NAMES && *name != router.to_string())
    };
    let longest_name = network
        .routers()
        .filter_map(name)
        .map(|name| name.chars().count().min(LONGEST_NAME))
        .max()
        .unwrap_or(0);
    let Map { size, radius, routers: points, cables } =
        Map::new(fabric, HEADING, 6.0 * longest_name as f64);

    let colours = paint.colours();
    let mut strokes: Vec<_> = colours
        .iter()
        .map(|&(colour, _)| Stroke { colour, width: 0.0, opacity: 0.0, curves: Vec::new() })
        .collect();
    let plain = |text: String| text.replace(char::is_control, " ");
    for ((router, port, link), curve) in network.cables().zip(cables) {
        let end = |router, port| {
            format!("{} {}", label::router(network, router), label::port(network, router, port))
        };
        let tip = (links <= MOST_TIPS)
            .then(|| plain(format!("{} to {}", end(router, port), end(link.peer, link.peer_port))));
        strokes[paint.of_cable(router, port, link)].curves.push((curve, tip));
    }
    // The more links a colour has, the finer they are, so that a crowd shows as a shade.
    for stroke in &mut strokes {
        let room = (300.0 / stroke.curves.len().max(1) as f64).sqrt();
        (stroke.width, stroke.opacity) =
            ((1.1 * room).clamp(0.45, 2.2), (0.75 * room).clamp(0.08, 0.9));
    }

    let dot = |router: RouterId| {
        let [x, y] = points[router.index()].clone();
        let tip = plain(format!(
            "{}, {} endpoints",
            label::router(network, router),
            network.endpoints(router).len()
        ));
        let name = name(router).map(|name| plain(name.chars().take(LONGEST_NAME).collect()));
        Dot {
            x,
            y,
            colour: paint.of_router(network, router),
            tip,
            number: (radius > 6.0).then_some(router.0),
            name,
        }
    };
    let used = colours
        .into_iter()
        .zip(&strokes)
        .filter(|(_, stroke)| matches!(paint, Paint::Loads(_)) || !stroke.curves.is_empty());
    let picture = Picture {
        width: size[0],
        height: size[1],
        title: format!(
            "{}: {routers} routers, {} endpoints, {links} links",
            fabric.spec().resolved()["topology"]["kind"]
                .as_str()
                .filter(|kind| *kind != "file")
                .unwrap_or(fabric.spec().name()),
            network.endpoint_count()
        ),
        legend: used.map(|(key, _)| key).collect(),
        dots: network.routers().map(dot).collect(),
        radius,
        font: radius.clamp(7.0, 12.0),
        slant: if longest_name > 6 { 50 } else { 0 },
        strokes,
    };
    Ok(format!("{picture}\n"))
}
