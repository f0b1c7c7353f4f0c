//! The random process at each source of synthetic traffic.

use super::{COPIED_SHARE, Class, Traffic};
use crate::run::NEVER;
use crate::workload::open_loop::{Arrivals, Packet, Source};
use crate::workload::replies::{READ, WRITE};
use rand::Rng;

impl Arrivals for Traffic {
    fn after(&self, source: &mut Source) -> Option<Packet> {
        let class =
            Some(&self.classes[source.class]).filter(|it| it.senders[source.id as usize])?;
        let (random, before) = (&mut *source.random, source.next);
        let goes_on = self.burst > 1.0 && source.made > 0 && !random.random_bool(1.0 / self.burst);
        let wait = if goes_on { 0 } else { pause(class, source.made == 0, random) };
        // In a burst, a packet follows the last flit of the one before.
        let spacing = if self.burst > 1.0 { before.flits } else { before.flits.min(1) };
        let created = (before.created + u64::from(spacing)).saturating_add(wait).min(NEVER);
        let dest = match self.strays {
            _ if goes_on => before.dest,
            Some((share, nowhere)) if random.random_bool(share) => nowhere,
            _ => loop {
                let dest = match !self.groups.is_empty() && random.random_bool(COPIED_SHARE) {
                    true => random.random_range(self.groups.clone()),
                    false => class.pattern.destination(source.id, random),
                };
                if self.sinks.of(source.id as usize)[dest as usize] {
                    break dest;
                }
            },
        };
        let (flits, tag) = match class.read_write {
            Some(it) if random.random_bool(it.write_fraction) => (it.request_flits[1], WRITE),
            Some(it) => (it.request_flits[0], READ),
            None => (class.lengths[random.random_range(0..class.lengths.len() as u32) as usize], 0),
        };
        Some(Packet { created, dest, flits, tag })
    }

    fn sends(&self, endpoint: usize) -> bool {
        self.classes.iter().any(|class| class.senders[endpoint])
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
