//! Keeps the history of the ports and the path of each packet, whenever the shards meet.

use crate::check::records::SHORTEST_STRETCH;
use crate::check::scoreboard::Arrived;
use crate::check::{PortHistory, Records, Series};
use crate::engine::Engine;
use crate::engine::monitor::{Departure, ports};
use crate::run::Experiment;
use crate::workload::Endpoints;
use flitsmith_base::{Error, Spool, csv_cell};
use flitsmith_net::{EndpointId, Port, RouterId};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::fmt::Write;
use std::ops::Range;

/// The most cycles between two looks at the ports.
const LONGEST_PERIOD: u64 = 64;

/// The router that a packet has left, its source, its destination's address, and its last word.
type Sighting = (RouterId, u32, u32, u64);

pub(super) struct Recorder<'a> {
    experiment: &'a Experiment<'a>,
    ports: Vec<(RouterId, Port)>,
    history: Option<PortHistory>,
    /// The cycle of the last look, and each port's flits until then.
    seen_at: u64,
    flits: Vec<u64>,
    packets: Option<Spool>,
    /// The cycles and the ports of packets that have not arrived, oldest first.
    departures: FxHashMap<Sighting, VecDeque<(u64, Port)>>,
}

impl<'a> Recorder<'a> {
    /// `None` if the run keeps nothing.
    pub fn new(experiment: &'a Experiment) -> Result<Option<Self>, Error> {
        let (run, network) = (experiment.run, experiment.fabric.network());
        if !run.keeps_records && !run.keeps_packets {
            return Ok(None);
        }
        let ports: Vec<_> = ports(network, network.routers()).collect();
        let has_history = run.keeps_records && ports.len() <= Records::MOST_PORTS;
        let header = "job,source,dest,class,flits,created,begun,arrived,latency,path\n";
        Ok(Some(Self {
            experiment,
            history: has_history
                .then(|| PortHistory { flits: Series::new(ports.len()), queued: None }),
            seen_at: 0,
            flits: vec![0; ports.len()],
            packets: run.keeps_packets.then(|| Spool::new(header)).transpose()?,
            departures: FxHashMap::default(),
            ports,
        }))
    }

    /// The cycle after `now` in which the shards must meet for it.
    pub fn due(&self, now: u64) -> u64 {
        let stretch = self.history.as_ref().map_or(u64::MAX, |history| history.flits.stretch());
        let period = (stretch / SHORTEST_STRETCH).min(LONGEST_PERIOD);
        (now / period + 1) * period
    }

    /// The run has passed over idle cycles, up to `now`.
    pub fn skip_to(&mut self, engines: &mut [impl Engine], Range { start, end }: Range<u64>) {
        self.look(engines, start);
        self.seen_at = end;
    }

    /// Takes what has happened before the cycle `now`, which the engines call `now - lead`.
    pub fn meet(
        &mut self,
        engines: &mut [impl Engine],
        endpoints: &mut [Endpoints],
        (now, lead): (u64, u64),
    ) -> Result<(), Error> {
        if now >= self.due(self.seen_at) {
            self.look(engines, now);
        }
        let Some(packets) = self.packets.clone() else { return Ok(()) };
        let mut first = 0;
        for monitor in engines.iter_mut().map(Engine::monitor) {
            for Departure { port, cycle, flit } in
                monitor.departures.iter_mut().flat_map(std::mem::take)
            {
                let (router, port) = self.ports[first + port];
                let own = self.departures.entry((router, flit.source, flit.dest, flit.word));
                own.or_default().push_back((cycle.wrapping_add(lead), port));
            }
            first += monitor.counts.flits.len();
        }
        let mut arrived: Vec<_> =
            endpoints.iter_mut().flat_map(|it| it.recorded.drain(..)).collect();
        arrived.sort_by_key(|(packet, _)| packet.cycle);
        arrived.iter().try_for_each(|(packet, word)| self.write(&packets, packet, *word))
    }

    fn look(&mut self, engines: &mut [impl Engine], now: u64) {
        let cycles = std::mem::replace(&mut self.seen_at, now)..now;
        let Some(history) = self.history.as_mut().filter(|_| !cycles.is_empty()) else { return };
        history.flits.reach(now);
        let mut first = 0;
        for engine in engines {
            let queued = engine.queued();
            for (port, &flits) in (first..).zip(queued.iter().flatten()).filter(|(_, it)| **it > 0)
            {
                let series = history.queued.get_or_insert_with(|| Series::new(self.ports.len()));
                series.spread(port, cycles.clone(), flits.into());
            }
            let all = &engine.monitor().counts.all_flits;
            for (port, &flits) in (first..).zip(all) {
                let before = std::mem::replace(&mut self.flits[port], flits);
                if flits > before {
                    history.flits.add(port, now - 1, flits - before);
                }
            }
            first += all.len();
        }
    }

    /// Follows a packet from its source, by the ports that its last flit has left.
    fn write(&mut self, file: &Spool, packet: &Arrived, word: u64) -> Result<(), Error> {
        let (Arrived { sent, cycle }, Experiment { fabric, run, .. }) = (packet, self.experiment);
        let (network, dest) = (fabric.network(), EndpointId(sent.dest));
        let (address, mut path) = (fabric.hardware().address(network, dest), String::new());
        let mut router = network.router_of(EndpointId(sent.source));
        while router != network.router_of(dest) {
            let key = (router, sent.source, address, word);
            let Some((left, port)) = self.departures.get_mut(&key).and_then(VecDeque::pop_front)
            else {
                break;
            };
            if self.departures[&key].is_empty() {
                self.departures.remove(&key);
            }
            let _ = write!(path, "{router}:{port}@{left} ");
            router = network.link(router, port).map_or(router, |link| link.peer);
        }
        let job = sent
            .job
            .zip(run.workload.as_ref())
            .map(|(job, file)| &file.jobs[usize::from(job)].name);
        file.add(format_args!(
            "{},{},{dest},{},{},{},{},{cycle},{},{path}{router}\n",
            job.map_or(String::new(), |name| csv_cell(name)),
            sent.source,
            sent.class,
            sent.flits,
            sent.created,
            sent.begun,
            cycle - sent.created
        ))
    }

    pub fn finish(mut self, engines: &mut [impl Engine], now: u64) -> Records {
        self.look(engines, now);
        Records { ports: self.history, packets: self.packets, ..Records::default() }
    }
}
