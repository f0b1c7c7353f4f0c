//! The physical layer of a link between boards. `flitsmith_formats::PhyParams` has its sizes and the format of its training.

mod bench;
mod coding;
mod deserialiser;
mod forwarded;
mod lane;
mod reset_bridge;
mod scrambler;
mod serdes;
mod serialiser;
mod striping;
mod supervisor;
mod symbol_queue;
mod tuner;

pub(crate) use bench::BenchEnd;
pub use bench::BenchPort;

use crate::rtl::prelude::*;
use flitsmith_formats::{PhyKind, PhyParams};

flitsmith_formats::field_names! {
    /// The ports of a PHY.
    PhyPort: clock, link_clk, leaving, taken, arriving, progress, lanes, tx, rx
}

/// The ports of the PHYs of one or two links.
#[derive(SharedPorts, Documented)]
pub(crate) struct PhyPorts {
    clock: Wire<In, Clock>,
    /// At twice the rate of `clk`, from the same oscillator.
    link_clk: Wire<In>,
    /// From the link layer: the symbol that is next.
    leaving: Vec<Wire<In>>,
    /// That is taken at this edge.
    taken: Vec<Wire<Out>>,
    /// To the link layer: a symbol, below a bit that says that there is one.
    arriving: Vec<Wire<Out>>,
    /// The link has made progress.
    progress: Vec<Wire<In>>,
    /// A bit for each lane that it receives on, for the self-test.
    lanes: Vec<Wire<Out>>,
    /// To the cable, with the clock in bit 0.
    tx: Vec<Wire<Out>>,
    /// From the cable, with the clock in bit 0. It needs no relation to `clk`.
    rx: Vec<Wire<In>>,
}

impl PhyPorts {
    fn new(links: &[PhyParams], shows_lanes: bool) -> Self {
        fn each<D>(links: &[PhyParams], width: impl Fn(&PhyParams) -> usize) -> Vec<Wire<D>> {
            links.iter().map(width).map(Wire::new).collect()
        }
        Self {
            clock: Wire::default(),
            link_clk: Wire::new(links[0].kind.has_link_clock().into()),
            leaving: each(links, |it| it.symbol_bits),
            taken: each(links, |_| 1),
            arriving: each(links, |it| it.symbol_bits + 1),
            progress: each(links, |_| 1),
            lanes: each(links, |it| if shows_lanes { it.lanes } else { 0 }),
            tx: each(links, |it| it.port_bits()),
            rx: each(links, |it| it.port_bits()),
        }
    }
}

pub(crate) type Phy = Variant<PhyPorts>;

impl Phy {
    /// For one link with a forwarded clock, or for those on the `channels` of one `dual` of the SERDES.
    pub(crate) fn new(
        links: &[PhyParams],
        (dual, channels): (usize, &[usize]),
        shows_lanes: bool,
    ) -> Self {
        let io = PhyPorts::new(links, shows_lanes);
        match links[0].kind {
            PhyKind::Sdr => Self::of(forwarded::SdrPhy::new(io, links[0])),
            PhyKind::Ddr | PhyKind::Geared => Self::of(forwarded::DdrPhy::new(io, links[0])),
            PhyKind::Serdes => Self::of(serdes::SerdesPhy::new(io, links, dual, channels)),
        }
    }
}
