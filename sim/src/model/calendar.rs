//! Things on their way, filed under the cycle in which their receiver first sees them.

use std::iter::once_with;

pub(super) struct Calendar<T> {
    /// A ring whose length is a power of two.
    days: Vec<Vec<T>>,
    shard: u32,
    /// By shard: what is for it, and what has come from it, each with its cycle.
    outboxes: Vec<Vec<(u64, T)>>,
    inboxes: Vec<Vec<(u64, T)>>,
}

impl<T> Calendar<T> {
    /// For things up to `reach` cycles ahead, in one of `shards`.
    pub fn new(reach: usize, shard: usize, shards: usize) -> Self {
        let days = (0..(reach + 1).next_power_of_two()).map(|_| Vec::new()).collect();
        let [outboxes, inboxes] = [(); 2].map(|()| (0..shards).map(|_| Vec::new()).collect());
        Self { days, shard: shard as u32, outboxes, inboxes }
    }

    #[inline(always)]
    pub fn add(&mut self, cycle: u64, thing: T) {
        self.day(cycle).push(thing);
    }

    #[inline(always)]
    pub fn post(&mut self, shard: u32, cycle: u64, thing: T) {
        self.post_with(shard, cycle, || thing);
    }

    /// The same for a large thing, which is made in its place and not copied there.
    #[inline(always)]
    pub fn post_with(&mut self, shard: u32, cycle: u64, make: impl FnOnce() -> T) {
        match shard == self.shard {
            true => self.day(cycle).extend(once_with(make)),
            false => self.outboxes[shard as usize].extend(once_with(|| (cycle, make()))),
        }
    }

    pub fn take(&mut self, cycle: u64) -> impl Iterator<Item = T> {
        self.day(cycle).drain(..)
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.days.iter_mut().for_each(|day| day.retain(&mut keep));
    }

    /// Takes what `other` has posted to this shard. It is for [`file`](Self::file) to sort, on the shard's own thread.
    pub fn collect(&mut self, other: &mut Self) {
        let (inbox, outbox) =
            (&mut self.inboxes[other.shard as usize], &mut other.outboxes[self.shard as usize]);
        if inbox.is_empty() { std::mem::swap(inbox, outbox) } else { inbox.append(outbox) }
    }

    pub fn file(&mut self) {
        let mask = self.days.len() - 1;
        for inbox in &mut self.inboxes {
            inbox.drain(..).for_each(|(cycle, thing)| self.days[cycle as usize & mask].push(thing));
        }
    }

    #[inline(always)]
    pub fn day(&mut self, cycle: u64) -> &mut Vec<T> {
        let index = cycle as usize & (self.days.len() - 1);
        &mut self.days[index]
    }
}
