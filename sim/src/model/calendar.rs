//! Things on their way, filed under the cycle in which their receiver first sees them.

pub(super) struct Calendar<T> {
    /// A ring whose length is a power of two.
    days: Vec<Vec<T>>,
    shard: u32,
    /// By shard: what is for it, with its cycle.
    outboxes: Vec<Vec<(u64, T)>>,
}

impl<T> Calendar<T> {
    /// For things up to `reach` cycles ahead, in one of `shards`.
    pub fn new(reach: usize, shard: usize, shards: usize) -> Self {
        let days = (0..(reach + 1).next_power_of_two()).map(|_| Vec::new()).collect();
        Self { days, shard: shard as u32, outboxes: (0..shards).map(|_| Vec::new()).collect() }
    }

    #[inline]
    pub fn add(&mut self, cycle: u64, thing: T) {
        self.day(cycle).push(thing);
    }

    #[inline]
    pub fn post(&mut self, shard: u32, cycle: u64, thing: T) {
        match shard == self.shard {
            true => self.add(cycle, thing),
            false => self.outboxes[shard as usize].push((cycle, thing)),
        }
    }

    pub fn take(&mut self, cycle: u64) -> impl Iterator<Item = T> {
        self.day(cycle).drain(..)
    }

    pub fn retain(&mut self, keep: impl Fn(&T) -> bool) {
        self.days.iter_mut().for_each(|day| day.retain(&keep));
    }

    /// Takes what `other` has posted to this shard.
    pub fn collect(&mut self, other: &mut Self) {
        let posted = other.outboxes[self.shard as usize].drain(..);
        posted.for_each(|(cycle, thing)| self.add(cycle, thing));
    }

    #[inline]
    pub fn day(&mut self, cycle: u64) -> &mut Vec<T> {
        let index = cycle as usize & (self.days.len() - 1);
        &mut self.days[index]
    }
}
