//! The processor at the management port. It runs the manager, plants upsets, and reads the counters.

mod audit;
mod bus;

use super::endpoints::Pause;
use super::ports::Ports;
use super::{State, Workload};
use crate::check::Recovery;
use crate::engine::BusPins;
use crate::run::Experiment;
use audit::Audit;
use bus::{Port, Shared};
use flitsmith_base::Error;
use flitsmith_formats::registers::*;
use flitsmith_formats::{ManagementParams, Stored};
use flitsmith_gen::{Bus, Manager};
use flitsmith_net::{EndpointId, RouterId};
use rand::seq::index::sample;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

/// The share of upsets that hit a writable table and not a buffer.
const TABLE_SHARE: f64 = 0.1;
/// The share of the others that hit a collective queue.
const TREE_SHARE: f64 = 0.3;

type Program<'a> = Pin<Box<dyn Future<Output = Result<Recovery, Error>> + Send + 'a>>;

/// Runs its program one cycle at a time.
pub(crate) struct Host<'a> {
    shared: Arc<Shared>,
    program: Program<'a>,
    /// What it read, once it has finished.
    pub recovery: Option<Recovery>,
}

impl<'a> Host<'a> {
    /// Whether the fabric has registers, and the run has a use for them.
    pub fn is_needed(Experiment { fabric, run, .. }: &Experiment) -> bool {
        let has_faults =
            run.faults.touches_wires() || run.faults.has_upsets() || run.faults.may_lose();
        fabric.hardware().fabric.management.is_some() && (has_faults || run.probes)
    }

    pub fn new(experiment: &'a Experiment) -> Self {
        let sizes = experiment.fabric.hardware().fabric.management.expect("a host is needed");
        let shared = Arc::<Shared>::default();
        let random = ChaCha8Rng::seed_from_u64(experiment.run.seed.rotate_left(32));
        let processor = Processor { experiment, sizes, bus: Port(shared.clone()), random };
        Self { shared, program: Box::pin(processor.run()), recovery: None }
    }
}

impl Workload for Host<'_> {
    fn step(&mut self, ports: &mut Ports) -> Result<(), Error> {
        self.shared.pins.set(BusPins { write: None, read: None, ..*ports.bus() });
        self.shared.now.set(ports.now());
        let poll = || self.program.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        if let Some(Poll::Ready(result)) = self.recovery.is_none().then(poll) {
            self.recovery = Some(result?);
        }
        *ports.bus() = self.shared.pins.get();
        *ports.pause() = self.shared.pause.get();
        Ok(())
    }

    /// It is to read the counters, and end.
    fn finish(&mut self, _: &mut Ports) {
        self.shared.must_finish.set(true);
    }

    fn state(&self, _: u64) -> State {
        let is_reading = self.shared.must_finish.get() && self.recovery.is_none();
        if is_reading { State::Busy } else { State::Serving }
    }
}

struct Processor<'a> {
    experiment: &'a Experiment<'a>,
    sizes: ManagementParams,
    bus: Port,
    random: ChaCha8Rng,
}

impl Processor<'_> {
    async fn run(mut self) -> Result<Recovery, Error> {
        let (run, shared) = (self.experiment.run, self.bus.0.clone());
        let (mut manager, mut recovery) =
            (Manager::new(self.experiment.fabric)?, Recovery::default());
        let mut audit = Audit::begin(self.experiment, self.sizes, &mut self.bus).await?;
        let (mut spoilt, mut isolated, mut has_news) = (None, Vec::new(), false);
        manager.isolates = !self.experiment.schedule.stops.is_empty();
        manager.timeout = manager.timeout.max(4 * self.experiment.longest_silence());
        loop {
            let irq = self.bus.cycle(None, None).await.irq;
            let is_back = |id: &mut u32| {
                self.experiment.schedule.stopped(*id, self.bus.cycles()) == [false; 2]
            };
            let back = isolated.extract_if(.., is_back).next();
            if let Some(id) = back {
                manager.isolate(&mut self.bus, EndpointId(id), false).await?;
                recovery.let_back_at = self.bus.cycles();
            } else if irq {
                let before = shared.pause.get();
                shared.pause.set(Pause { since: Some(self.bus.cycles()), ..before });
                let (reroute, stalls) =
                    (manager.repair(&mut self.bus).await?, manager.take_isolated());
                let has_acted = reroute.is_some() || !stalls.is_empty();
                let ended_at = if has_acted { self.bus.cycles() } else { before.ended_at };
                shared.pause.set(Pause { since: None, ended_at });
                has_news |= has_acted;
                recovery.reroutes.extend(reroute);
                for stall in stalls {
                    isolated.push(stall.endpoint as u32);
                    recovery.isolated.push(stall);
                }
            } else if shared.must_finish.get() {
                audit.finish(&mut self.bus, &mut recovery).await?;
                return Ok(Recovery { credits_restored: self.falls_quiet().await?, ..recovery });
            } else if std::mem::take(&mut has_news) {
                audit.save(&mut self.bus).await?;
            } else if run.probes {
                self.probe().await?;
            }
            for (flips, chance) in [(1, run.faults.upsets), (2, run.faults.double_upsets)] {
                if self.random.random_bool(chance) {
                    self.upset(flips, &manager, &mut spoilt).await?;
                }
            }
        }
    }

    async fn falls_quiet(&mut self) -> Result<bool, Error> {
        let deadline =
            self.bus.cycles() + self.experiment.longest_silence() + 2 * self.sizes.routers as u64;
        while self.bus.cycles() < deadline {
            if self.bus.read(self.sizes.address(None, BUSY.index)).await? == 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads any register, changes the bias and the mark, and now and then pauses for a moment. It also
    /// tries addresses that are no whole word or of no router, which must do nothing.
    async fn probe(&mut self) -> Result<(), Error> {
        let router = Some(self.random.random_range(0..=self.sizes.routers))
            .filter(|&r| r < self.sizes.routers);
        let words = [FIRST_PORT, self.sizes.first_table_word()][self.random.random_range(0..2)];
        let word = self.random.random_range(0..words);
        let pause = self.sizes.address(router, PAUSE.index);
        let paused = if self.random.random_bool(0.15) { self.random.random() } else { 0 };
        self.bus.write(pause, paused).await?;
        self.bus
            .write(self.sizes.address(router, BIAS.index), self.random.random_range(0..100))
            .await?;
        self.bus.write(self.sizes.address(router, ID.index), self.random.random()).await?;
        self.bus.read(self.sizes.address(router, word)).await?;
        if self.random.random_bool(0.1) {
            let anyone = self.random.random_range(0..1 << self.sizes.router_bits());
            let least = u32::from(
                anyone < self.sizes.routers || anyone + 1 == 1 << self.sizes.router_bits(),
            );
            let stray =
                self.sizes.address(Some(anyone), PAUSE.index) + self.random.random_range(least..4);
            self.bus.write(stray, 1).await?;
            self.bus.try_read(stray).await;
        }
        self.bus.write(pause, 0).await
    }

    /// `spoilt` is the router and the index of the one table word that is wrong; it is put right before another is hit.
    async fn upset(
        &mut self,
        flips: usize,
        manager: &Manager<'_>,
        spoilt: &mut Option<(usize, usize)>,
    ) -> Result<(), Error> {
        let (hardware, router) =
            (self.experiment.fabric.hardware(), self.random.random_range(0..self.sizes.routers));
        let (params, node) = (&hardware.fabric, hardware.node(RouterId::at(router)));
        if params.has_writable_tables() && self.random.random_bool(TABLE_SHARE) {
            let words = manager.words(router);
            let index = self.random.random_range(0..words.len());
            if let Some((router, index)) = spoilt.replace((router, index)) {
                manager
                    .patch(&mut self.bus, RouterId::at(router), &[manager.words(router)[index]])
                    .await?;
            }
            let entry_bits = flitsmith_formats::Entry::shape(params, node).stride(params).min(32);
            let low = self.random.random_range(0..32 / entry_bits) * entry_bits;
            let mask: u32 = sample(&mut self.random, entry_bits, flips)
                .iter()
                .map(|bit| 1 << (low + bit))
                .sum();
            let (address, value) = words[index];
            return manager
                .patch(&mut self.bus, RouterId::at(router), &[(address, value ^ mask)])
                .await;
        }
        let trees = params.collective.filter(|_| self.random.random_bool(TREE_SHARE));
        let word =
            trees.map_or_else(|| Stored::flit(params, node), |sizes| Stored::term(params, &sizes));
        let bits = (word.coded + word.copied).min((1 << UPSET_PLACE_BITS) - 1);
        let places = sample(&mut self.random, bits, flips).into_iter().enumerate();
        let places: usize =
            places.map(|(index, bit)| (bit + 1) << (8 + index * UPSET_PLACE_BITS)).sum();
        let value =
            places + trees.map_or(0, |_| UPSET_TREES) + self.random.random_range(0..node.radix());
        self.bus.write(self.sizes.address(Some(router), UPSET.index), value as u32).await
    }
}
