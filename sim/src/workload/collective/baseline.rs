//! Finds the quickest allreduce among the endpoints, and times it a few times.

use super::Figures;
use super::allreduce::{Algorithm, Allreduce};
use crate::workload::{Message, Ports};
use flitsmith_net::EndpointId;

pub(super) struct Baseline<'a> {
    members: &'a [EndpointId],
    flits: u32,
    times: usize,
    /// See [`Algorithm::candidates`].
    untried: Vec<(u64, Algorithm)>,
    running: Option<Allreduce<'a>>,
}

impl<'a> Baseline<'a> {
    pub fn new(members: &'a [EndpointId], flits: u32, times: usize) -> Self {
        Self {
            members,
            flits,
            times,
            untried: Algorithm::candidates(members.len(), flits),
            running: None,
        }
    }

    /// Takes one cycle, and says whether it is done.
    pub fn step(&mut self, arrived: &[Message], ports: &mut Ports, figures: &mut Figures) -> bool {
        let best = figures.baselines.first().copied().unwrap_or(u64::MAX);
        if self.running.is_none() {
            let rival = self.untried.pop().filter(|(least, _)| *least < best).map(|(_, it)| it);
            let again = figures.baseline.filter(|_| figures.baselines.len() < self.times);
            self.running =
                rival.or(again).map(|it| Allreduce::start(it, self.members, self.flits, ports));
        }
        let is_done = self.running.is_none();
        if let Some(finished) = self.running.take_if(|running| running.step(arrived, ports)) {
            let cycles = ports.now() - finished.started;
            if figures.baseline == Some(finished.algorithm) {
                figures.baselines.push(cycles);
            } else if cycles < best {
                (figures.baseline, figures.baselines) = (Some(finished.algorithm), vec![cycles]);
            }
        }
        is_done
    }
}
