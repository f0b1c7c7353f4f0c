//! The processor at the management port. It reroutes, plants upsets, and reads the counters.

use crate::driver::Driver;
use crate::engine::BusPins;
use flitsmith_gen::{Bus, Error, Manager, Reroute};
use flitsmith_hdl::registers::*;
use flitsmith_hdl::{ManagementParams, format};
use flitsmith_net::RouterId;
use rand::seq::index::sample;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;
use std::cell::Cell;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

/// The share of upsets that hit a writable table and not a buffer.
const TABLE_SHARE: f64 = 0.1;

/// What the management registers said after a run with faults.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Recovery {
    /// Each change of the tables.
    pub reroutes: Vec<Reroute>,
    /// Frames that the routers counted as lost on a failed link, or as unroutable.
    pub dropped: u64,
    /// Words read with one wrong bit.
    pub corrected: u64,
    /// Words read with two.
    pub uncorrected: u64,
    /// No router has a credit out.
    pub credits_restored: bool,
}

#[derive(Default)]
struct Shared {
    pins: Cell<BusPins>,
    now: Cell<u64>,
    is_rerouting: Cell<bool>,
    must_finish: Cell<bool>,
}

type Program<'a> = Pin<Box<dyn Future<Output = Result<Recovery, Error>> + 'a>>;

/// Runs its program one cycle at a time.
pub(crate) struct Host<'a> {
    shared: Rc<Shared>,
    program: Program<'a>,
    pub result: Option<Result<Recovery, Error>>,
}

impl<'a> Host<'a> {
    /// There is one only if the fabric has registers and the run has a use for them.
    pub fn new(driver: &'a Driver) -> Option<Self> {
        let sizes = driver.fabric.hardware().fabric.management?;
        let (faults, shared) = (&driver.run.faults, Rc::<Shared>::default());
        let random = ChaCha8Rng::seed_from_u64(driver.run.seed.rotate_left(32));
        let processor = Processor { driver, sizes, bus: Port(shared.clone()), random };
        let is_needed = faults.touches_wires() || faults.has_upsets() || driver.run.probes;
        is_needed.then(|| Self { shared, program: Box::pin(processor.run()), result: None })
    }

    /// Takes the outputs of the cycle before `now`, and sets the inputs for it.
    pub fn step(&mut self, now: u64, pins: &mut BusPins) {
        self.shared.pins.set(BusPins { write: None, read: None, ..*pins });
        self.shared.now.set(now);
        let poll = || self.program.as_mut().poll(&mut Context::from_waker(Waker::noop()));
        if let Some(Poll::Ready(result)) = self.result.is_none().then(poll) {
            self.result = Some(result);
        }
        *pins = self.shared.pins.get();
    }

    pub fn is_rerouting(&self) -> bool {
        self.shared.is_rerouting.get()
    }

    /// The fabric has drained, so it is to read the counters and end.
    pub fn finish(&self) {
        self.shared.must_finish.set(true);
    }
}

struct Port(Rc<Shared>);

impl Port {
    /// Offers these for one cycle, and gives what the fabric showed in it.
    async fn cycle(&self, write: Option<(u32, u32)>, read: Option<u32>) -> BusPins {
        self.0.pins.set(BusPins { write, read, ..self.0.pins.get() });
        let mut is_over = false;
        let pause = |_: &mut Context| match std::mem::replace(&mut is_over, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        };
        std::future::poll_fn(pause).await;
        self.0.pins.get()
    }

    /// `None` if the fabric answers with an error.
    async fn try_read(&self, address: u32) -> Option<u32> {
        while !self.cycle(None, Some(address)).await.read_ready {}
        loop {
            if let Some((value, is_good)) = self.cycle(None, None).await.answer {
                return is_good.then_some(value);
            }
        }
    }
}

impl Bus for Port {
    /// A read that a router's reset has swallowed is tried again.
    async fn read(&mut self, address: u32) -> Result<u32, Error> {
        loop {
            if let Some(value) = self.try_read(address).await {
                return Ok(value);
            }
        }
    }

    async fn write(&mut self, address: u32, value: u32) -> Result<(), Error> {
        while !self.cycle(Some((address, value)), None).await.write_ready {}
        Ok(())
    }

    fn cycles(&self) -> u64 {
        self.0.now.get()
    }
}

struct Processor<'a> {
    driver: &'a Driver<'a>,
    sizes: ManagementParams,
    bus: Port,
    random: ChaCha8Rng,
}

impl Processor<'_> {
    async fn run(mut self) -> Result<Recovery, Error> {
        let (run, shared) = (self.driver.run, self.bus.0.clone());
        let (mut manager, mut recovery) =
            (Manager::new(self.driver.fabric).ok(), Recovery::default());
        let mut spoilt = None;
        loop {
            let irq = self.bus.cycle(None, None).await.irq;
            if let Some(manager) = manager.as_mut().filter(|_| irq) {
                shared.is_rerouting.set(true);
                recovery.reroutes.extend(manager.repair(&mut self.bus).await?);
                shared.is_rerouting.set(false);
                spoilt = None;
            } else if shared.must_finish.get() {
                return self.audit(recovery).await;
            } else if run.probes {
                self.probe().await?;
            }
            for (flips, chance) in [(1, run.faults.upsets), (2, run.faults.double_upsets)] {
                if self.random.random_bool(chance) {
                    self.upset(flips, manager.as_ref(), &mut spoilt).await?;
                }
            }
        }
    }

    /// Reads any register, and now and then changes the bias or pauses for a moment. It also tries
    /// addresses that are no whole word, which must do nothing.
    async fn probe(&mut self) -> Result<(), Error> {
        let router = Some(self.random.random_range(0..=self.sizes.routers))
            .filter(|&r| r < self.sizes.routers);
        let words = [FIRST_PORT, self.sizes.first_table_word()][self.random.random_range(0..2)];
        let word = self.random.random_range(0..words);
        let pause = self.sizes.address(router, PAUSE.index);
        self.bus.write(pause, self.random.random_bool(0.1).into()).await?;
        self.bus
            .write(self.sizes.address(router, BIAS.index), self.random.random_range(0..100))
            .await?;
        self.bus.read(self.sizes.address(router, word)).await?;
        if self.random.random_bool(0.1) {
            let stray = pause + self.random.random_range(1..4);
            self.bus.write(stray, 1).await?;
            self.bus.try_read(stray).await;
        }
        self.bus.write(pause, 0).await
    }

    /// `spoilt` is the one table word that is wrong; it is put right before another is hit.
    async fn upset(
        &mut self,
        flips: usize,
        manager: Option<&Manager<'_>>,
        spoilt: &mut Option<(u32, u32)>,
    ) -> Result<(), Error> {
        let (hardware, router) =
            (self.driver.fabric.hardware(), self.random.random_range(0..self.sizes.routers));
        let (params, node) = (&hardware.fabric, hardware.node(RouterId::at(router)));
        if let Some(manager) = manager.filter(|_| self.random.random_bool(TABLE_SHARE)) {
            let words = manager.words(router);
            let word = words[self.random.random_range(0..words.len())];
            if let Some((address, value)) = spoilt.replace(word) {
                self.bus.write(address, value).await?;
            }
            let entry_bits = format::entry(params, node).1.min(32);
            let low = self.random.random_range(0..32 / entry_bits) * entry_bits;
            let mask: u32 = sample(&mut self.random, entry_bits, flips)
                .iter()
                .map(|bit| 1 << (low + bit))
                .sum();
            return self.bus.write(word.0, word.1 ^ mask).await;
        }
        // Two wrong bits are not put right, so they are kept out of the header, which routing trusts.
        let bits =
            if flips == 1 { format::stored_bits(params, node) } else { params.data_bits.min(32) };
        let places = sample(&mut self.random, bits, flips).into_iter().enumerate();
        let places: usize =
            places.map(|(index, bit)| (bit + 1) << (8 + index * UPSET_PLACE_BITS)).sum();
        let value = places + self.random.random_range(0..node.radix());
        self.bus.write(self.sizes.address(Some(router), UPSET.index), value as u32).await
    }

    async fn audit(&mut self, mut recovery: Recovery) -> Result<Recovery, Error> {
        let (faults, sizes) = (&self.driver.run.faults, self.sizes);
        let mut cables: Vec<_> =
            self.driver.schedule.cuts.iter().map(|([a, b], _)| [*a.min(b), *a.max(b)]).collect();
        cables.sort_unstable();
        cables.dedup();
        for [from, to] in cables.into_iter().flat_map(|[a, b]| [[a, b], [b, a]]) {
            let sent = self
                .bus
                .read(sizes.address(Some(from.0.index()), FRAMES_OUT.at(from.1.index())))
                .await?;
            let came = self
                .bus
                .read(sizes.address(Some(to.0.index()), FRAMES_IN.at(to.1.index())))
                .await?;
            recovery.dropped += u64::from(sent.wrapping_sub(came)) % (1 << sizes.counter_bits);
        }
        for (register, total, is_wanted) in [
            (UNROUTABLE, &mut recovery.dropped, faults.may_lose()),
            (CORRECTED, &mut recovery.corrected, faults.has_upsets()),
            (UNCORRECTED, &mut recovery.uncorrected, faults.has_upsets()),
        ] {
            for router in (0..sizes.routers).filter(|_| is_wanted) {
                *total +=
                    u64::from(self.bus.read(sizes.address(Some(router), register.index)).await?);
            }
        }
        let deadline = self.bus.cycles() + self.driver.fabric.longest_silence() as u64;
        while !recovery.credits_restored && self.bus.cycles() < deadline + 2 * sizes.routers as u64
        {
            recovery.credits_restored = self.bus.read(sizes.address(None, BUSY.index)).await? == 0;
        }
        Ok(recovery)
    }
}
