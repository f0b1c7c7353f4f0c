//! What the model has on each link in the next few cycles, for lockstep to compare.

use super::Flit;
use flitsmith_net::{Network, Port, RouterId};

/// More cycles than lie between a grant and its flit.
const CYCLES: usize = 4;

/// What leaves a router by one port in one cycle.
#[derive(Clone, Debug, Default)]
pub(crate) struct Wire {
    pub flit: Option<Flit>,
    /// Its VC.
    pub credit: Option<u8>,
}

pub(crate) struct Wires {
    radix: usize,
    cycles: [Vec<Wire>; CYCLES],
}

impl Wires {
    pub fn new(network: &Network) -> Self {
        let radix = network.max_radix();
        let idle = vec![Wire::default(); radix * network.router_count()];
        Self { radix, cycles: std::array::from_fn(|_| idle.clone()) }
    }

    pub fn at(&mut self, cycle: u64, router: RouterId, port: Port) -> &mut Wire {
        &mut self.cycles[cycle as usize % CYCLES][router.index() * self.radix + port.index()]
    }
}
