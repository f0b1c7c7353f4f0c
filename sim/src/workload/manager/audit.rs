//! Adds up the fault counters of the routers, across their resets.

use super::bus::Port;
use crate::check::Recovery;
use crate::run::Ends;
use crate::run::Experiment;
use flitsmith_base::Error;
use flitsmith_formats::ManagementParams;
use flitsmith_formats::registers::*;
use flitsmith_gen::Bus;
use flitsmith_net::{EndpointId, RouterId};
use std::collections::{BTreeMap, BTreeSet};

/// By router and word: what a counter last read, and what it has counted over all resets.
type Totals = BTreeMap<usize, BTreeMap<usize, (u32, u64)>>;

pub(super) struct Audit {
    sizes: ManagementParams,
    totals: Totals,
    /// By cable that is cut: the frames that it had taken and did not deliver.
    swallowed: BTreeMap<Ends, u64>,
    /// The routers that were found reset, whose counts no longer match their neighbours'.
    restarted: BTreeSet<usize>,
    /// Routers may be reset, so each gets a mark that a reset clears.
    has_marks: bool,
}

impl Audit {
    /// It reads only the counters that the faults of the run can move, as a read takes many cycles.
    pub async fn begin(
        experiment: &Experiment<'_>,
        sizes: ManagementParams,
        bus: &mut Port,
    ) -> Result<Self, Error> {
        let (faults, schedule, network) =
            (&experiment.run.faults, &experiment.schedule, experiment.fabric.network());
        let of_routers = [
            (UNROUTABLE, faults.may_lose()),
            (CORRECTED, faults.has_upsets()),
            (UNCORRECTED, faults.has_upsets()),
        ];
        let of_routers = of_routers.into_iter().filter(|(_, is_wanted)| *is_wanted);
        let of_routers =
            of_routers.flat_map(|(it, _)| (0..sizes.routers).map(move |router| (router, it.index)));
        let at_resets = schedule.resets.iter().flat_map(|&(_, router)| {
            network
                .links(router)
                .map(move |(port, link)| [(router, port), (link.peer, link.peer_port)])
        });
        let cables: Vec<_> = schedule.cuts.iter().map(|(ends, _)| *ends).chain(at_resets).collect();
        let endpoints = schedule.stops.iter().map(|stop| {
            let router = network.router_of(EndpointId(stop.endpoint));
            (router, stop.endpoint as usize - network.endpoints(router).start)
        });
        let ports =
            cables.iter().flatten().map(|(router, port)| (*router, port.index())).chain(endpoints);
        let mut totals = Totals::new();
        for (router, word) in of_routers.chain(ports.map(|(at, port)| (at.index(), DROPS.at(port))))
        {
            totals.entry(router).or_default().insert(word, (0, 0));
        }
        let has_marks = !schedule.resets.is_empty();
        if has_marks {
            bus.write(sizes.address(None, ID.index), MARK).await?;
        }
        let swallowed = cables.iter().map(|[a, b]| ([*a.min(b), *a.max(b)], 0)).collect();
        Ok(Self { sizes, totals, swallowed, restarted: BTreeSet::new(), has_marks })
    }

    /// Reads the counters now, if a reset could take them away before the end.
    pub async fn save(&mut self, bus: &mut Port) -> Result<(), Error> {
        if self.has_marks { self.read_all(bus, false).await } else { Ok(()) }
    }

    /// Reads the counters of a fabric that has drained.
    pub async fn finish(mut self, bus: &mut Port, recovery: &mut Recovery) -> Result<(), Error> {
        self.read_all(bus, true).await?;
        recovery.dropped = self.swallowed.values().sum();
        for (&word, (_, total)) in self.totals.values().flatten() {
            *match word {
                _ if word == CORRECTED.index => &mut recovery.corrected,
                _ if word == UNCORRECTED.index => &mut recovery.uncorrected,
                _ => &mut recovery.dropped,
            } += total;
        }
        Ok(())
    }

    async fn read_all(&mut self, bus: &mut Port, is_quiet: bool) -> Result<(), Error> {
        let mut swallowed = Vec::new();
        for &[a, b] in self.swallowed.keys() {
            let both =
                [self.gap(bus, [a, b], is_quiet).await?, self.gap(bus, [b, a], is_quiet).await?];
            swallowed.extend(both[0].zip(both[1]).map(|(there, back)| ([a, b], there + back)));
        }
        for router in Vec::from_iter(self.totals.keys().copied()) {
            self.read_router(bus, router).await?;
        }
        let is_reset = |(router, _): &(RouterId, _)| self.restarted.contains(&router.index());
        swallowed.retain(|(ends, _)| !ends.iter().any(is_reset));
        self.swallowed.extend(swallowed);
        Ok(())
    }

    async fn read_router(&mut self, bus: &mut Port, router: usize) -> Result<(), Error> {
        let (id, counters) =
            (self.sizes.address(Some(router), ID.index), self.totals.entry(router).or_default());
        loop {
            let mut values = Vec::new();
            for &word in counters.keys() {
                values.push(bus.read(self.sizes.address(Some(router), word)).await?);
            }
            if !self.has_marks || bus.read(id).await? & MARK != 0 {
                for ((last, total), value) in counters.values_mut().zip(values) {
                    *total += u64::from(value.wrapping_sub(std::mem::replace(last, value)));
                }
                return Ok(());
            }
            bus.write(id, MARK).await?;
            self.restarted.insert(router);
            counters.values_mut().for_each(|(last, _)| *last = 0);
        }
    }

    /// The frames that one end put on a cable and the other did not get, unless frames are moving.
    /// Those are few, so the difference is right however often the counters have wrapped.
    async fn gap(
        &self,
        bus: &mut Port,
        [from, to]: Ends,
        is_quiet: bool,
    ) -> Result<Option<u64>, Error> {
        let mut values = [0; 6];
        let reads = [
            (from, LINK),
            (from, DROPS),
            (from, FRAMES_OUT),
            (to, FRAMES_IN),
            (from, DROPS),
            (from, LINK),
        ];
        for (value, ((router, port), register)) in values.iter_mut().zip(reads) {
            *value = bus
                .read(self.sizes.address(Some(router.index()), register.at(port.index())))
                .await?;
        }
        let [link, drops, sent, came, later_drops, later_link] = values;
        let gap =
            u64::from(sent.wrapping_sub(drops).wrapping_sub(came)) % (1 << self.sizes.counter_bits);
        Ok((is_quiet || (link & later_link & DEAD != 0 && drops == later_drops)).then_some(gap))
    }
}
