//! A trace, played back as an open loop.

use super::open_loop::{Arrivals, Packet, Source};
use crate::run::{Experiment, Trace};
use flitsmith_base::Error;

pub(crate) struct Replay {
    /// By source, oldest first.
    packets: Vec<Vec<Packet>>,
    /// The message class that they go in, which is the last.
    class: usize,
}

impl Replay {
    pub fn new(experiment: &Experiment, trace: &Trace) -> Result<Self, Error> {
        let mut packets = vec![Vec::new(); experiment.endpoint_count];
        for &[created, source, dest, flits] in trace.rows_for(experiment.fabric)? {
            let (dest, flits) = (dest as u32, flits as u32);
            packets[source as usize].push(Packet { created, dest, flits, tag: 0 });
        }
        packets.iter_mut().for_each(|own| own.sort_by_key(|packet| packet.created));
        Ok(Self { packets, class: experiment.classes - 1 })
    }
}

impl Arrivals for Replay {
    fn after(&self, source: &mut Source) -> Option<Packet> {
        self.packets[source.id as usize]
            .get(source.made)
            .copied()
            .filter(|_| source.class == self.class)
    }

    fn sends(&self, endpoint: usize) -> bool {
        !self.packets[endpoint].is_empty()
    }

    fn end(&self) -> Option<u64> {
        let sent = |end: u64, packet: &Packet| end.max(packet.created) + u64::from(packet.flits);
        self.packets.iter().map(|own| own.iter().fold(0, sent)).max()
    }
}
