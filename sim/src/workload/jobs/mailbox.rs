//! Matches a rank's receives with its messages, as MPI does: each in the order posted, or sent.

use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// A source and a tag. `None` is any.
pub(super) type Filter = (Option<u32>, Option<u64>);

/// The filters that let a message through.
fn filters((from, tag): (u32, u64)) -> [Filter; 4] {
    [(Some(from), Some(tag)), (Some(from), None), (None, Some(tag)), (None, None)]
}

/// The age and the value of the oldest entry under a filter.
fn oldest<T: Copy>(entries: &BTreeMap<(Filter, u64), T>, filter: Filter) -> Option<(u64, T)> {
    entries.range((filter, 0)..=(filter, u64::MAX)).next().map(|((_, age), it)| (*age, *it))
}

#[derive(Default)]
pub(super) struct Mailbox {
    /// The receives that wait, each with its operation.
    posted: BTreeMap<(Filter, u64), u32>,
    /// The messages that wait, each under all its filters.
    unexpected: BTreeMap<(Filter, u64), (u32, u64)>,
    entries: u64,
    /// By source: the sequence number that is matched next. Those that have overtaken it wait with their tags.
    due: FxHashMap<u32, u64>,
    ahead: FxHashMap<(u32, u64), u64>,
}

impl Mailbox {
    /// Posts a receive, and says whether a message was there for it.
    pub fn post(&mut self, filter: Filter, operation: u32) -> bool {
        let Some((age, message)) = oldest(&self.unexpected, filter) else {
            self.entries += 1;
            self.posted.insert((filter, self.entries), operation);
            return false;
        };
        for filter in filters(message) {
            self.unexpected.remove(&(filter, age));
        }
        true
    }

    /// Takes a message. `matched` gets each receive that ends.
    pub fn deliver(&mut self, from: u32, tag: u64, sequence: u64, mut matched: impl FnMut(u32)) {
        self.ahead.insert((from, sequence), tag);
        let due = self.due.entry(from).or_default();
        while let Some(tag) = self.ahead.remove(&(from, *due)) {
            (*due, self.entries) = (*due + 1, self.entries + 1);
            let all = filters((from, tag));
            match all.iter().filter_map(|&it| Some((oldest(&self.posted, it)?, it))).min() {
                Some(((age, operation), filter)) => {
                    self.posted.remove(&(filter, age));
                    matched(operation);
                }
                None => self.unexpected.extend(all.map(|it| ((it, self.entries), (from, tag)))),
            }
        }
    }

    /// The receive that has waited longest.
    pub fn waiting(&self) -> Option<(Filter, u32)> {
        let first = self.posted.iter().min_by_key(|((_, age), _)| age);
        first.map(|((filter, _), operation)| (*filter, *operation))
    }

    /// The source and the tag of each message that no receive has taken.
    pub fn unmatched(&self) -> impl Iterator<Item = (u32, u64)> {
        self.unexpected.range(..=((None, None), u64::MAX)).map(|(_, message)| *message)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_receive_that_fits_takes_the_message_that_was_sent_first() {
        let (mut mailbox, mut ended) = (Mailbox::default(), Vec::new());
        for (operation, filter) in (0..).zip([(Some(1), Some(7)), (None, None), (Some(1), None)]) {
            assert!(!mailbox.post(filter, operation));
        }
        mailbox.deliver(1, 7, 1, |it| ended.push(it));
        assert_eq!(ended, [0; 0]);
        mailbox.deliver(1, 8, 0, |it| ended.push(it));
        mailbox.deliver(2, 8, 0, |it| ended.push(it));
        assert_eq!((ended, mailbox.waiting()), (vec![1, 0], Some(((Some(1), None), 2))));
        assert_eq!(Vec::from_iter(mailbox.unmatched()), [(2, 8)]);
        assert!(!mailbox.post((None, Some(7)), 3) && mailbox.post((None, Some(8)), 4));
        assert_eq!(mailbox.unmatched().count(), 0);
    }
}
