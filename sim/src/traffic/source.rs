//! An open-loop source. It makes each packet only when the one before is taken, but with the time
//! that it would have had, so a backlog takes no memory.

use super::Traffic;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Packet {
    pub created: u64,
    /// Decides its payload.
    pub key: u64,
    pub dest: u32,
    pub flits: u32,
}

pub(crate) struct Source {
    /// The oldest packet that has not been taken.
    pub next: Packet,
    id: u32,
    random: Box<ChaCha8Rng>,
}

/// Later than any run ends.
const NEVER: u64 = u64::MAX / 2;

impl Source {
    pub fn new(traffic: &Traffic, id: u32) -> Self {
        let mut random = Box::new(ChaCha8Rng::seed_from_u64(traffic.seed));
        random.set_stream(id.into());
        let mut source =
            Self { next: Packet { created: 0, key: 0, dest: 0, flits: 0 }, id, random };
        source.make(traffic, 0);
        source
    }

    pub fn take(&mut self, traffic: &Traffic) -> Packet {
        let packet = self.next;
        self.make(traffic, packet.created + 1);
        packet
    }

    fn make(&mut self, traffic: &Traffic, earliest: u64) {
        let random = &mut *self.random;
        let created = earliest.saturating_add(failures(traffic.rate, random)).min(NEVER);
        let dest = match traffic.strays {
            Some((share, nowhere)) if random.random_bool(share) => nowhere,
            _ => traffic.pattern.destination(self.id, random),
        };
        let flits = traffic.lengths[random.random_range(0..traffic.lengths.len() as u32) as usize];
        self.next = Packet { created, key: random.random(), dest, flits };
    }
}

/// How many trials fail before one succeeds, each with this `chance`.
fn failures(chance: f64, random: &mut impl Rng) -> u64 {
    match chance {
        1.0.. => 0,
        ..=0.0 => NEVER,
        _ => ((1.0 - random.random::<f64>()).ln() / (-chance).ln_1p()) as u64,
    }
}
