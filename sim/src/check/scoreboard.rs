//! Checks that each packet arrives once, intact, at the right place and in order. It sees only the
//! streams, and knows nothing of routers.

use super::envelope::Envelope;
use crate::engine::bits::mix;
use crate::engine::payload::Contents;
use rustc_hash::FxHashMap;
use serde::Serialize;
use smallvec::SmallVec;
use std::collections::VecDeque;
use std::collections::hash_map::Entry;
use std::sync::Arc;

/// What the scoreboard saw over a whole run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Packets {
    /// Begun by their sources.
    pub injected: u64,
    /// Arrived intact.
    pub delivered: u64,
    /// Never arrived intact, and was not taken for good either.
    pub lost: u64,
    /// Frames that arrived with their error output high. Their packets count as lost.
    pub flagged: u64,
    /// Arrived again.
    pub duplicated: u64,
    /// Arrived damaged, or at the wrong endpoint.
    pub corrupted: u64,
    /// Arrived after a later packet between the same two endpoints.
    pub reordered: u64,
    /// Did so although both were promised order. Only this kind of overtaking is a fault.
    pub misordered: u64,
}

impl Packets {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            injected: self.injected + other.injected,
            delivered: self.delivered + other.delivered,
            lost: self.lost + other.lost,
            flagged: self.flagged + other.flagged,
            duplicated: self.duplicated + other.duplicated,
            corrupted: self.corrupted + other.corrupted,
            reordered: self.reordered + other.reordered,
            misordered: self.misordered + other.misordered,
        }
    }
}

/// How many delivered frames are remembered, to tell a duplicate from damage.
const REMEMBERED: usize = 4_096;

/// A hash of the beats of a frame so far, their source included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Digest(u64);

impl Digest {
    #[inline]
    pub fn with(self, source: u32, beat: &Contents) -> Self {
        Self(mix(self.0.wrapping_add(u64::from(source) << 1 | 1)) ^ beat.hash())
    }
}

/// A packet that a source has begun to send.
#[derive(Clone, Debug, Default)]
pub(crate) struct Sent {
    pub source: u32,
    pub dest: u32,
    pub class: u8,
    pub flits: u32,
    pub digest: Digest,
    pub created: u64,
    pub begun: u64,
    /// It may not overtake another that is ordered.
    pub ordered: bool,
    /// It is a copy of a multicast frame. Those keep their order only among themselves.
    pub is_copy: bool,
    /// It was begun in the measured cycles.
    pub measured: bool,
    /// The workload that sent it, its tag, and whether it has no bytes of that workload's.
    pub owner: u8,
    pub tag: u32,
    pub is_filler: bool,
    /// The job that it is of, and the message that it is a frame of.
    pub job: Option<u16>,
    pub envelope: Option<Arc<Envelope>>,
    /// A later packet has arrived; one did that was promised not to.
    pub is_passed: bool,
    pub is_wronged: bool,
}

/// A packet, and the cycle in which its last beat came.
#[derive(Clone)]
pub(crate) struct Arrived {
    pub sent: Sent,
    pub cycle: u64,
}

/// A source, a destination and a message class.
type Flow = (u32, u32, u8);

/// The packets on their way to some of the endpoints.
#[derive(Default)]
pub(crate) struct Scoreboard {
    /// Oldest first.
    expected: FxHashMap<Flow, SmallVec<[Sent; 1]>>,
    recent: VecDeque<Digest>,
    /// `lost` counts those still on their way.
    pub packets: Packets,
}

impl Scoreboard {
    pub fn expect(&mut self, sent: Sent) {
        self.expected.entry((sent.source, sent.dest, sent.class)).or_default().push(sent);
        self.packets.injected += 1;
        self.packets.lost += 1;
    }

    /// Takes a whole frame, and gives the packet that it is, if it is a good one.
    pub fn arrive(&mut self, flow: Flow, digest: Digest) -> Option<Sent> {
        let found = match self.expected.entry(flow) {
            Entry::Occupied(queue) => identify(queue.get(), digest).map(|place| (queue, place)),
            Entry::Vacant(_) => None,
        };
        let Some((mut queue, place)) = found else {
            self.reject(flow, digest);
            return None;
        };
        let sent = queue.get_mut().remove(place);
        let twins = queue.get_mut().iter_mut().filter(|twin| twin.digest == digest);
        // Either of two that look alike may be the one that is lost.
        twins.for_each(|twin| twin.begun = twin.begun.min(sent.begun));
        for earlier in queue.get_mut()[..place].iter_mut().filter(|it| it.is_copy == sent.is_copy) {
            earlier.is_passed = true;
            earlier.is_wronged |= earlier.ordered && sent.ordered;
        }
        if queue.get().is_empty() {
            queue.remove();
        }
        if self.recent.len() == REMEMBERED {
            self.recent.pop_front();
        }
        self.recent.push_back(digest);
        self.packets.delivered += 1;
        self.packets.lost -= 1;
        self.packets.reordered += u64::from(sent.is_passed);
        self.packets.misordered += u64::from(sent.is_wronged);
        Some(sent)
    }

    /// The packets that have not arrived.
    pub fn missing(&self) -> impl Iterator<Item = &Sent> {
        self.expected.values().flatten()
    }

    /// Counts a frame that nothing expects. A damaged one is taken for the oldest of its flow.
    fn reject(&mut self, flow: Flow, digest: Digest) {
        if self.recent.contains(&digest) {
            self.packets.duplicated += 1;
            return;
        }
        self.packets.corrupted += 1;
        if let Some(queue) = self.expected.get_mut(&flow).filter(|queue| !queue.is_empty()) {
            queue.remove(0);
            self.packets.lost -= 1;
        }
    }
}

/// Which packet has this digest. Of several that look alike it is the oldest that keeps the order, so
/// an order is found broken only if no way of telling them apart would keep it.
fn identify(queue: &[Sent], digest: Digest) -> Option<usize> {
    let oldest =
        |test: fn(&Sent) -> bool| queue.iter().position(|it| it.digest == digest && test(it));
    let due = queue.iter().position(|sent| sent.ordered && !sent.is_wronged);
    (due.filter(|&place| queue[place].digest == digest))
        .or_else(|| oldest(|sent| !sent.ordered))
        .or_else(|| oldest(|sent| !sent.is_wronged))
        .or_else(|| oldest(|_| true))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sends frames 1 and 2 from endpoint 0 to endpoint 1, and delivers `arrivals`.
    fn counts(arrivals: &[(u32, u64)]) -> [u64; 5] {
        let mut board = Scoreboard::default();
        for digest in [1, 2].map(Digest) {
            board.expect(Sent { dest: 1, digest, ordered: true, ..Sent::default() });
        }
        for &(dest, digest) in arrivals {
            board.arrive((0, dest, 0), Digest(digest));
        }
        let Packets { delivered, lost, duplicated, corrupted, reordered, .. } = board.packets;
        [delivered, lost, duplicated, corrupted, reordered]
    }

    #[test]
    fn each_fault_has_its_own_count() {
        assert_eq!(counts(&[(1, 1), (1, 2)]), [2, 0, 0, 0, 0]);
        assert_eq!(counts(&[(1, 1)]), [1, 1, 0, 0, 0]);
        assert_eq!(counts(&[(1, 1), (1, 1), (1, 2)]), [2, 0, 1, 0, 0]);
        assert_eq!(counts(&[(1, 9), (1, 2)]), [1, 0, 0, 1, 0]);
        assert_eq!(counts(&[(1, 2), (1, 1)]), [2, 0, 0, 0, 1]);
    }

    #[test]
    fn only_an_ordered_packet_that_passes_another_is_misordered() {
        for (first, second, misordered) in [(true, true, 1), (true, false, 0), (false, true, 0)] {
            let mut board = Scoreboard::default();
            for (digest, ordered) in [(Digest(1), first), (Digest(2), second)] {
                board.expect(Sent { dest: 1, digest, ordered, ..Sent::default() });
            }
            board.arrive((0, 1, 0), Digest(2));
            board.arrive((0, 1, 0), Digest(1));
            assert_eq!((board.packets.reordered, board.packets.misordered), (1, misordered));
        }
    }

    #[test]
    fn packets_that_look_alike_are_held_to_their_order_too() {
        for (arrivals, misordered) in [([1, 2, 1], 0), ([1, 1, 2], 1), ([2, 1, 1], 1)] {
            let mut board = Scoreboard::default();
            for digest in [1, 2, 1].map(Digest) {
                board.expect(Sent { dest: 1, digest, ordered: true, ..Sent::default() });
            }
            for digest in arrivals {
                board.arrive((0, 1, 0), Digest(digest));
            }
            assert_eq!((board.packets.delivered, board.packets.misordered), (3, misordered));
        }
    }

    #[test]
    fn an_unordered_packet_is_not_taken_for_an_ordered_one_that_looks_like_it() {
        for arrivals in [[1, 2, 1], [1, 1, 2]] {
            let mut board = Scoreboard::default();
            for (digest, ordered) in [(Digest(1), false), (Digest(1), true), (Digest(2), true)] {
                board.expect(Sent { dest: 1, digest, ordered, ..Sent::default() });
            }
            for digest in arrivals {
                board.arrive((0, 1, 0), Digest(digest));
            }
            assert_eq!((board.packets.delivered, board.packets.misordered), (3, 0));
        }
    }

    #[test]
    fn a_packet_that_looks_like_a_lost_one_is_not_taken_to_be_lost_late() {
        let mut board = Scoreboard::default();
        for begun in [10, 900] {
            board.expect(Sent { dest: 1, digest: Digest(1), begun, ..Sent::default() });
        }
        board.arrive((0, 1, 0), Digest(1));
        assert_eq!(board.missing().map(|sent| sent.begun).collect::<Vec<_>>(), [10]);
    }

    #[test]
    fn a_frame_at_the_wrong_endpoint_is_damage_there_and_lost_at_its_own() {
        assert_eq!(counts(&[(1, 1), (7, 2)]), [1, 1, 0, 1, 0]);
    }

    #[test]
    fn a_digest_covers_the_source_the_beats_and_their_order() {
        let of = |source, words: &[u64]| {
            words.iter().fold(Digest::default(), |sum, &it| sum.with(source, &Contents::filler(it)))
        };
        for other in [of(2, &[5, 6]), of(3, &[5, 7]), of(3, &[6, 5]), of(3, &[5, 6, 6])] {
            assert_ne!(of(3, &[5, 6]), other);
        }
    }
}
