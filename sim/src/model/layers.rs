//! How a source picks a frame's path layer.

use flitsmith_formats::{FLOW_FACTORS, FLOWLETS, HeaderValues, LayerChoice, LayerParams};

/// What one input from an endpoint remembers.
#[derive(Clone, Default)]
pub(super) struct Chooser {
    turn: usize,
    /// By flow: its layer, and the period in which its last frame began.
    flowlets: [Option<(usize, u64)>; FLOWLETS],
}

/// A frame's first flit, as it arrives.
pub(super) struct Frame<'a> {
    pub header: &'a HeaderValues,
    /// The destination's port at its router.
    pub port: usize,
    pub is_short: bool,
    pub user: u64,
    pub random: u64,
    /// The cycles since its router's reset.
    pub age: u64,
}

impl Chooser {
    pub fn pick(&mut self, layers: &LayerParams, frame: &Frame) -> usize {
        let (count, HeaderValues { src, dest, ordered, .. }) = (layers.count, *frame.header);
        let flow = (src as usize * FLOW_FACTORS[0] + dest as usize * FLOW_FACTORS[1]) % 256;
        let (among, drawn) =
            (|count: usize| flow * count / 256, frame.random as usize % 256 * count / 256);
        match layers.choice {
            LayerChoice::Destination => frame.port % count,
            _ if ordered => among(count),
            LayerChoice::Flow => among(count),
            LayerChoice::Random => drawn,
            LayerChoice::Length if frame.is_short => among(count / 2),
            LayerChoice::Length => count / 2 + among(count.div_ceil(2)),
            LayerChoice::User => Some(frame.user as usize % count.next_power_of_two())
                .filter(|&it| it < count)
                .unwrap_or(0),
            LayerChoice::RoundRobin => {
                let next = (self.turn + 1) % count;
                std::mem::replace(&mut self.turn, next)
            }
            LayerChoice::Flowlet => {
                let (known, period) =
                    (&mut self.flowlets[among(FLOWLETS)], frame.age / layers.period as u64);
                let layer = known.filter(|it| it.1 + 1 >= period).map_or(drawn, |it| it.0);
                known.insert((layer, period)).0
            }
        }
    }
}
