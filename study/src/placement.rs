//! Where a picture puts each router, and how it bends each link.

use flitsmith_net::layout::{Form, Layout};
use flitsmith_net::{Network, RouterId};
use std::f64::consts::TAU;

pub(super) type Point = [f64; 2];

/// The distance between neighbouring routers.
pub(super) const PITCH: f64 = 10.0;
/// A graph of no known shape is spread by its distances up to this many routers, and else on a circle.
const MOST_SPREAD: usize = 1_500;

enum Bend {
    None,
    /// Links that pass over other routers bow to one side.
    Aside,
    /// Links bow towards the middle, and those inside a group away from it.
    Inward,
}

pub(super) struct Placement<'a> {
    pub points: Vec<Point>,
    bend: Bend,
    groups: &'a [usize],
}

impl<'a> Placement<'a> {
    pub fn new(network: &Network, layout: &'a Layout) -> Self {
        let (count, groups) = (network.router_count(), &layout.groups[..]);
        let is_tiered = || {
            network.cables().next().is_some() && {
                let heights = network.heights();
                network
                    .cables()
                    .all(|(router, _, link)| heights[router.index()] != heights[link.peer.index()])
            }
        };
        let (points, bend) = match &layout.form {
            Form::Grid(dims) => {
                ((0..count).map(|router| on_grid(dims, router)).collect(), Bend::Aside)
            }
            Form::Stages(width) => {
                (in_rows((0..count).map(|router| router / width).collect()), Bend::None)
            }
            Form::Cabinets(columns) => (in_cabinets(*columns, groups), Bend::Aside),
            Form::Tiers | Form::Free if is_tiered() => (
                in_rows(network.heights().into_iter().map(|height| height as usize).collect()),
                Bend::None,
            ),
            Form::Free if count <= MOST_SPREAD => (spread(network), Bend::None),
            _ => (on_circle(network, groups), Bend::Inward),
        };
        Self { points, bend, groups }
    }

    /// The control point of the curve for the `copy`th cable between two routers.
    pub fn control(&self, ends: [usize; 2], copy: usize) -> Point {
        let [from, to] = ends.map(|end| self.points[end]);
        let (middle, along) = (
            [0, 1].map(|axis| (from[axis] + to[axis]) / 2.0),
            [0, 1].map(|axis| to[axis] - from[axis]),
        );
        let (length, radius) =
            (along[0].hypot(along[1]).max(1e-9), from[0].hypot(from[1]).max(1e-9));
        let is_inside = ends[1] < self.groups.len() && self.groups[ends[0]] == self.groups[ends[1]];
        let (scale, bow) = match self.bend {
            Bend::Aside if length > 3.5 * PITCH => (1.0, 0.18 * length),
            Bend::Inward if is_inside => (1.0 + (0.9 * length / radius).min(0.5), 0.0),
            Bend::Inward => ((1.0 - 1.2 * length / radius).max(0.25), 0.0),
            _ => (1.0, 0.0),
        };
        let aside = (bow
            + copy.div_ceil(2) as f64 * if copy.is_multiple_of(2) { 2.0 } else { -2.0 })
            / length;
        [middle[0] * scale + along[1] * aside, middle[1] * scale - along[0] * aside]
    }
}

/// Dimensions go across and down in turn, each pair making tiles for the next.
fn on_grid(dims: &[usize], mut router: usize) -> Point {
    let (mut point, mut steps) = ([0.0; 2], [3.0 * PITCH; 2]);
    for (index, &dim) in dims.iter().enumerate() {
        let (axis, offset) = (index % 2, (router % dim) as f64);
        point[axis] += offset * steps[axis];
        // Tiles are staggered, so that their links do not run along their rows.
        point[1 - axis] += if index > 1 { offset * PITCH } else { 0.0 };
        (router, steps[axis]) = (router / dim, steps[axis] * (dim as f64 + 0.5));
    }
    point
}

fn in_rows(rows: Vec<usize>) -> Vec<Point> {
    let mut sizes = vec![0.0; rows.iter().max().map_or(0, |top| top + 1)];
    rows.iter().for_each(|&row| sizes[row] += 1.0);
    let (width, mut placed) =
        (1.5 * PITCH * sizes.iter().copied().fold(0.0, f64::max), vec![0.0; sizes.len()]);
    let step = (0.5 * width / sizes.len() as f64).max(4.0 * PITCH);
    let place = |row: usize| {
        placed[row] += 1.0;
        [width * (placed[row] - 0.5) / sizes[row], -step * row as f64]
    };
    rows.into_iter().map(place).collect()
}

fn around(turn: f64, radius: f64) -> Point {
    [radius * (TAU * turn).sin(), -radius * (TAU * turn).cos()]
}

fn in_cabinets(columns: usize, groups: &[usize]) -> Vec<Point> {
    let size = groups.iter().filter(|&&group| group == 0).count();
    let radius = (PITCH * size as f64 / TAU).max(PITCH);
    let place = |(router, &cabinet): (usize, &usize)| {
        let [x, y] = around((router % size) as f64 / size as f64, radius);
        [
            x + 5.0 * radius * (cabinet % columns) as f64,
            y + 5.0 * radius * (cabinet / columns) as f64,
        ]
    };
    groups.iter().enumerate().map(place).collect()
}

/// Group by group, with a gap after each. Routers without endpoints make an inner ring.
fn on_circle(network: &Network, groups: &[usize]) -> Vec<Point> {
    let count = groups.iter().max().map_or(1, |last| last + 1);
    let mut members = vec![[Vec::new(), Vec::new()]; count];
    for router in network.routers() {
        members[groups.get(router.index()).copied().unwrap_or(0)]
            [usize::from(network.endpoints(router).is_empty())]
        .push(router);
    }
    let width = members.iter().flatten().map(Vec::len).max().unwrap_or(1) as f64;
    let slots = width + if count > 1 { (width / 6.0).max(1.0) } else { 0.0 };
    let radius = (PITCH * slots * count as f64 / TAU).max(4.0 * PITCH);
    let mut points = vec![[0.0; 2]; network.router_count()];
    for (group, rings) in members.iter().enumerate() {
        for (ring, routers) in rings.iter().enumerate() {
            for (index, router) in routers.iter().enumerate() {
                let slot = width * (index as f64 + 0.5) / routers.len() as f64;
                points[router.index()] =
                    around((group as f64 + slot / slots) / count as f64, radius * [1.0, 0.8][ring]);
            }
        }
    }
    points
}

/// Pulls each pair towards a distance in proportion to its hops, ever more gently.
fn spread(network: &Network) -> Vec<Point> {
    let hops: Vec<_> = network.routers().map(|router| network.breadth_first(router).1).collect();
    let (count, longest) =
        (hops.len(), f64::from(hops.iter().flatten().copied().max().unwrap_or(0).max(1)));
    let unit = (3.0 * PITCH).max(2.5 * PITCH * (count as f64).sqrt() / longest);
    let mut points = vec![[0.0; 2]; count];
    for (place, router) in network.breadth_first(RouterId(0)).0.into_iter().enumerate() {
        points[router.index()] =
            around(place as f64 * 0.618_034, unit * (1.0 + place as f64).sqrt());
    }
    for round in 0..30 {
        let strength = longest.powi(2) * (0.02 / longest.powi(2)).powf(f64::from(round) / 29.0);
        for (a, b) in
            (1..count).rev().flat_map(|step| (0..count - step).map(move |a| (a, a + step)))
        {
            let (wanted, along) =
                (f64::from(hops[a][b]), [0, 1].map(|axis| points[b][axis] - points[a][axis]));
            let pull = (strength / wanted.powi(2)).min(1.0)
                * (1.0 - unit * wanted / along[0].hypot(along[1]).max(1e-6))
                / 2.0;
            for axis in 0..2 {
                points[a][axis] += pull * along[axis];
                points[b][axis] -= pull * along[axis];
            }
        }
    }
    points
}
