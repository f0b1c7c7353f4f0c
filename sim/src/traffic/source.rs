//! An open-loop source. It makes each packet only when the one before is taken, but with the time
//! that it would have had, so a backlog takes no memory.

use super::{Class, Traffic};
use crate::payload::mix;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// The notes on requests that their receiver answers in the same class.
pub(crate) const READ: u8 = u8::MAX - 2;
pub(crate) const WRITE: u8 = u8::MAX - 3;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Packet {
    pub created: u64,
    /// Decides its payload.
    pub key: u64,
    pub dest: u32,
    pub flits: u32,
    /// It asks for the in-order route.
    pub ordered: bool,
    /// Its receiver is waiting for it, by this name.
    pub note: Option<u8>,
}

pub(crate) struct Source {
    /// The oldest packet that has not been taken.
    pub next: Packet,
    id: u32,
    class: usize,
    /// How many packets it has made.
    pub made: usize,
    random: Box<ChaCha8Rng>,
}

/// Later than any run ends.
const NEVER: u64 = u64::MAX / 2;

impl Source {
    pub fn new(traffic: &Traffic, id: u32, class: usize) -> Self {
        let mut random = Box::new(ChaCha8Rng::seed_from_u64(traffic.seed));
        random.set_stream((class as u64) << 32 | u64::from(id));
        let mut source = Self { next: Packet::default(), id, class, made: 0, random };
        source.take(traffic);
        source
    }

    pub fn is_spent(&self) -> bool {
        self.next.created == NEVER
    }

    pub fn take(&mut self, traffic: &Traffic) -> Packet {
        let packet = match &traffic.trace {
            Some(trace) => trace[self.id as usize]
                .get(self.made)
                .copied()
                .filter(|_| self.class + 1 == traffic.classes.len()),
            None => {
                traffic.classes[self.class].senders[self.id as usize].then(|| self.invent(traffic))
            }
        };
        let key: u64 = self.random.random();
        let ordered = (mix(!key) as f64) < traffic.ordered * u64::MAX as f64;
        let packet = packet.unwrap_or(Packet { created: NEVER, ..Packet::default() });
        self.made += 1;
        std::mem::replace(&mut self.next, Packet { key, ordered, ..packet })
    }

    fn invent(&mut self, traffic: &Traffic) -> Packet {
        let (random, before) = (&mut *self.random, self.next);
        let class = &traffic.classes[self.class];
        let goes_on =
            traffic.burst > 1.0 && self.made > 0 && !random.random_bool(1.0 / traffic.burst);
        let wait = if goes_on { 0 } else { pause(class, self.made == 0, random) };
        // In a burst, a packet follows the last flit of the one before.
        let spacing = if traffic.burst > 1.0 { before.flits } else { before.flits.min(1) };
        let created = (before.created + u64::from(spacing)).saturating_add(wait).min(NEVER);
        let dest = match traffic.strays {
            _ if goes_on => before.dest,
            Some((share, nowhere)) if random.random_bool(share) => nowhere,
            _ => loop {
                let dest = class.pattern.destination(self.id, random);
                if traffic.sinks[dest as usize] {
                    break dest;
                }
            },
        };
        let (flits, note) = match class.read_write {
            Some(it) if random.random_bool(it.write_fraction) => (it.request_flits[1], Some(WRITE)),
            Some(it) => (it.request_flits[0], Some(READ)),
            None => {
                (class.lengths[random.random_range(0..class.lengths.len() as u32) as usize], None)
            }
        };
        Packet { created, dest, flits, note, ..Packet::default() }
    }
}

/// The cycles without a packet before the next one.
fn pause(class: &Class, is_first: bool, random: &mut impl Rng) -> u64 {
    let Some([on, off]) = class.on_off else { return failures(class.chance, random) };
    let mut waited = if is_first && random.random() { failures(on, random) } else { 0 };
    // The cycles for which it stays on.
    let mut left = failures(off, random);
    loop {
        let idle = failures(class.chance, random);
        if idle < left || waited >= NEVER {
            return waited.saturating_add(idle);
        }
        waited = waited.saturating_add(left + 1).saturating_add(failures(on, random)).min(NEVER);
        left = 1 + failures(off, random);
    }
}

/// How many trials fail before one succeeds, each with this `chance`.
fn failures(chance: f64, random: &mut impl Rng) -> u64 {
    match chance {
        1.0.. => 0,
        ..=0.0 => NEVER,
        _ => (((1.0 - random.random::<f64>()).ln() / (-chance).ln_1p()) as u64).min(NEVER),
    }
}
