//! A network in pixels.

use super::placement::{PITCH, Placement, Point};
use flitsmith_gen::Fabric;
use flitsmith_net::{Link, Port, RouterId};

/// The longer side of the network.
const SIDE: f64 = 960.0;

/// Where a picture has each router and each cable.
pub struct Map {
    /// Its width and its height.
    pub size: [f64; 2],
    /// That of a router.
    pub radius: f64,
    /// Each router's x and y.
    pub routers: Vec<[String; 2]>,
    /// Each cable as an SVG path, in the network's order.
    pub cables: Vec<String>,
}

impl Map {
    /// Leaves room for a `heading` above, and for `names` to the right and below.
    pub fn new(fabric: &Fabric, heading: f64, names: f64) -> Self {
        let network = fabric.network();
        let placement = Placement::new(network, fabric.layout());
        let curve = |(router, port, link): (RouterId, Port, &Link)| {
            let ends = [router.index(), link.peer.index()];
            let copy = network
                .ports_to(router, link.peer)
                .iter()
                .take_while(|&other| other < port)
                .count();
            [placement.points[ends[0]], placement.control(ends, copy), placement.points[ends[1]]]
        };
        let curves: Vec<_> = network.cables().map(curve).collect();
        let crests = curves.iter().map(|[a, control, b]| {
            [0, 1].map(|axis| (a[axis] + 2.0 * control[axis] + b[axis]) / 4.0)
        });
        let frame =
            Frame::new(placement.points.iter().copied().chain(crests).collect(), heading, names);
        let path = |points: &[Point; 3]| {
            let [from, control, to] = points.map(|point| frame.place(point).join(" "));
            format!("M{from}Q{control} {to}")
        };
        Self {
            size: frame.size,
            radius: (0.36 * PITCH * frame.scale).clamp(1.2, 14.0),
            routers: placement.points.iter().map(|&point| frame.place(point)).collect(),
            cables: curves.iter().map(path).collect(),
        }
    }
}

/// Fits points into the picture.
struct Frame {
    low: Point,
    scale: f64,
    heading: f64,
    size: Point,
}

impl Frame {
    const MARGIN: f64 = 30.0;

    /// `more` is room to the right and below.
    fn new(points: Vec<Point>, heading: f64, more: f64) -> Self {
        let low =
            [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(f64::MAX, f64::min));
        let extent = [0, 1]
            .map(|axis| points.iter().map(|point| point[axis] - low[axis]).fold(0.0, f64::max));
        let scale = (SIDE / extent[0].max(extent[1])).min(5.0);
        let side = |axis: usize| (extent[axis] * scale + 2.0 * Self::MARGIN + more).ceil();
        Self { low, scale, heading, size: [side(0).max(680.0), side(1) + heading] }
    }

    fn place(&self, point: Point) -> [String; 2] {
        [0, 1].map(|axis| {
            format!(
                "{:.1}",
                (point[axis] - self.low[axis]) * self.scale
                    + Self::MARGIN
                    + [0.0, self.heading][axis]
            )
        })
    }
}
