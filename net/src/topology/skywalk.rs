use super::random::{Pairs, first_connected, regular, stream};
use crate::layout::{Form, Layout};
use crate::{LinkClass, NetError, Network, NetworkBuilder, Place, RouterId, Topology, limits};
use rand::seq::SliceRandom;

/// The pairs of more cabinets than this take too long to list.
const MOST_CABINETS: usize = 2_048;

/// Random links between cabinets on a grid, which keep to its rows and columns where they can.
#[derive(Clone, Debug)]
pub struct Skywalk {
    grid: [usize; 2],
    routers_per_cabinet: usize,
    links: [usize; 2],
    cycles_per_cabinet: usize,
    seed: u64,
    endpoints_per_router: usize,
}

impl Skywalk {
    /// `grid` is the columns and rows of cabinets. `links` are a router's inside its cabinet, and the
    /// most that it has to others. Such a link takes 1 cycle, and `cycles_per_cabinet` more for each
    /// column and row that it spans; with 0 it has the latency of its class.
    pub fn new(
        grid: [usize; 2],
        routers_per_cabinet: usize,
        links: [usize; 2],
        cycles_per_cabinet: usize,
        seed: u64,
        endpoints_per_router: usize,
    ) -> Self {
        Self { grid, routers_per_cabinet, links, cycles_per_cabinet, seed, endpoints_per_router }
    }

    fn draw(&self, draw: u64) -> Result<Network, NetError> {
        let ([columns, rows], size, [local, global]) =
            (self.grid, self.routers_per_cabinet, self.links);
        let (cabinets, random) = (columns * rows, &mut stream(self.seed, draw));
        let mut builder = NetworkBuilder::new(vec![self.endpoints_per_router; cabinets * size]);
        for first in (0..cabinets).map(|cabinet| cabinet * size) {
            regular(size, local, Pairs::new(), random)
                .into_iter()
                .for_each(|(a, b)| builder.join(first + a, first + b));
        }
        let apart = |a: usize, b: usize| {
            [(a % columns).abs_diff(b % columns), (a / columns).abs_diff(b / columns)]
        };
        let mut pairs: Vec<_> =
            (0..cabinets).flat_map(|a| (a + 1..cabinets).map(move |b| [a, b])).collect();
        // By cabinet: the ports that are taken, which its routers give in turn.
        let mut taken = vec![0; cabinets];
        while !pairs.is_empty() {
            pairs.shuffle(random);
            pairs.sort_by_key(|&[a, b]| !apart(a, b).contains(&0));
            pairs.retain(|&[a, b]| {
                let has_ports = taken[a].max(taken[b]) < size * global;
                if has_ports {
                    let ends =
                        [a, b].map(|cabinet| RouterId::at(cabinet * size + taken[cabinet] % size));
                    let cycles = (1 + apart(a, b).iter().sum::<usize>() * self.cycles_per_cabinet)
                        .min(limits::LATENCY);
                    builder.cable(
                        ends,
                        LinkClass::Global,
                        [(cycles > 1).then_some(cycles as u16); 2],
                    );
                    (taken[a], taken[b]) = (taken[a] + 1, taken[b] + 1);
                }
                has_ports
            });
        }
        builder.build()
    }
}

impl Topology for Skywalk {
    fn layout(&self) -> Layout {
        let ([columns, rows], size) = (self.grid, self.routers_per_cabinet);
        Layout::grouped(
            Form::Cabinets(columns),
            (0..columns * rows * size).map(|router| router / size),
        )
    }

    fn network(&self) -> Result<Network, NetError> {
        let (cabinets, size) =
            (self.grid[0].saturating_mul(self.grid[1]), self.routers_per_cabinet);
        let (routers, each) = (cabinets.saturating_mul(size), self.endpoints_per_router);
        limits::check_size(
            routers,
            routers.saturating_mul(each),
            self.links.into_iter().fold(each, usize::saturating_add),
        )?;
        if cabinets > MOST_CABINETS {
            let problem = format!("there are {cabinets} cabinets; the limit is {MOST_CABINETS}");
            return Err(
                NetError::new(problem, "put more routers in each").at(Place::Key("topology.dims"))
            );
        } else if self.links[0] >= size {
            let problem = format!(
                "a cabinet of {size} routers has too few for {} local links each",
                self.links[0]
            );
            return Err(NetError::new(problem, "lower `local_links`")
                .at(Place::Key("topology.local_links")));
        }
        first_connected(|draw| self.draw(draw))
    }
}
