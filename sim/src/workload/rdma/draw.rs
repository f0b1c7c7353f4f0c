//! Where a run keeps its bytes, and how it makes up an operation.

use super::driver::Work;
use super::memory::{FAULTY, FIRST_BUFFER};
use super::{Kind, Rdma};
use flitsmith_formats::rdma::{flag, op, right, status};
use rand::Rng;
use std::ops::Range;

/// The word that fetch-adds and compare-swaps share, and the first zone. Each operation has a zone to itself
/// at each end.
pub(super) const COUNTER: u32 = FIRST_BUFFER;
pub(super) const FIRST_ZONE: u32 = 2 * FIRST_BUFFER;
/// A zone's bytes beyond the largest operation's, so that it can start anywhere in two pages.
pub(super) const SLACK: u32 = 2 * 4_096;
const MOST_PIECES: u32 = 3;

/// Each region's key, bytes and rights: for all the zones, for one that is only read, and for faulty memory.
pub(super) const REGIONS: [(u32, Range<u32>, usize); 3] = [
    (0x1230, FIRST_BUFFER..FAULTY, right::READ | right::WRITE | right::ATOMIC),
    (0x4561, FIRST_BUFFER + 3..FIRST_BUFFER + 9_003, right::READ),
    (0x789f, FAULTY..FAULTY + 0x80_0000, right::READ | right::WRITE | right::ATOMIC),
];

/// An operation, with the status that it must have.
pub(super) struct Drawn {
    pub work: Work,
    pub is_short: bool,
    pub expected: usize,
}

impl Rdma {
    /// An operation for `target`, between the zones at these two addresses.
    pub(super) fn draw(
        &self,
        kind: Kind,
        target: u32,
        [local, remote]: [u32; 2],
        random: &mut impl Rng,
    ) -> Drawn {
        let (key, bytes) = (REGIONS[0].0, self.bytes as u32);
        let mut work = Work {
            target,
            key,
            offset: remote - FIRST_BUFFER,
            pieces: vec![[local, bytes]],
            ..Work::default()
        };
        let mut is_short = !self.queued && bytes <= 8 && kind != Kind::Send;
        match kind {
            Kind::Put | Kind::Get | Kind::Send => {
                work.op = [op::PUT, op::GET, op::SEND][kind as usize]
            }
            Kind::FetchAdd | Kind::CompareSwap => {
                work.op = if kind == Kind::FetchAdd { op::ADD } else { op::COMPARE_SWAP };
                work.flags = flag::FETCH | if bytes == 8 { flag::WIDE } else { 0 };
                (work.offset, work.operand) = (COUNTER - FIRST_BUFFER, 1);
            }
            Kind::All if random.random_bool(0.4) => {
                is_short = small(&mut work, random) && !self.queued
            }
            Kind::Mixed | Kind::All => {
                transfer(&mut work, random);
                is_short = false;
            }
        }
        if work.op == op::SEND {
            work.offset = 0;
        }
        let is_spoilt = kind == Kind::All && random.random_bool(0.25);
        let expected =
            if is_spoilt { spoil(&mut work, is_short, bytes, random) } else { status::OK };
        Drawn { work, is_short, expected }
    }
}

/// Makes it a put, a get or a send of up to its bytes.
fn transfer(work: &mut Work, random: &mut impl Rng) {
    let [mut local, most] = work.pieces.remove(0);
    let mut left = (f64::from(most + 1).powf(random.random()) as u32).clamp(1, most);
    work.op = random.random_range(op::PUT..=op::SEND);
    work.flags = if random.random_bool(0.1) { flag::FENCE } else { 0 };
    work.offset += random.random_range(0..SLACK / 2);
    for more in (0..random.random_range(1..=MOST_PIECES.min(left))).rev() {
        let length = if more == 0 { left } else { random.random_range(1..=left - more) };
        local += random.random_range(1..SLACK / MOST_PIECES);
        work.pieces.push([local, length]);
        (local, left) = (local + length, left - length);
    }
}

/// Makes it any atomic, or a put or a get within a word. Says whether it is to take the short path.
fn small(work: &mut Work, random: &mut impl Rng) -> bool {
    let (is_wide, local) = (random.random(), work.pieces[0][0] + random.random_range(0..SLACK / 2));
    let (bytes, lane) = if is_wide { (8, 0) } else { (4, 4 * random.random_range(0..2)) };
    let ops = if random.random_bool(0.3) { op::PUT..=op::GET } else { op::ADD..=op::COMPARE_SWAP };
    work.op = random.random_range(ops);
    work.flags = random.random_range(0..16) & !flag::WIDE | if is_wide { flag::WIDE } else { 0 };
    (work.operand, work.compare) = random.random();
    let skipped = if work.op < op::ADD { random.random_range(0..bytes) } else { 0 };
    work.offset += 8 * random.random_range(0..SLACK / 16) + lane + skipped;
    work.pieces = vec![[local, bytes - skipped]];
    random.random()
}

/// Makes it one that must fail, and gives the status. A receive has room for `most` bytes.
fn spoil(work: &mut Work, is_short: bool, most: u32, random: &mut impl Rng) -> usize {
    let (is_send, is_copy, bytes) =
        (work.op == op::SEND, work.op < op::ADD && !is_short, work.bytes());
    let (place, piece) = ((work.key, work.offset), |it: [u32; 2]| Some(vec![it]));
    let (status, place, pieces) = match random.random_range(0..10) {
        0 => {
            work.target |= 0x8000;
            (status::NO_TARGET, place, None)
        }
        1 if !is_short => {
            work.op = [0, 4, 7, 17][random.random_range(0..4)];
            (status::INVALID, place, piece(work.pieces[0]))
        }
        2 if is_copy => {
            (status::INVALID, place, piece(if random.random() { [FIRST_ZONE, 0] } else { [!0, 2] }))
        }
        3 if is_copy => (status::LOCAL_MEMORY, place, piece([FAULTY + 5, bytes])),
        4 | 5 if is_send => (status::NO_RECEIVE, (0, 1), None),
        _ if is_send => (status::OUT_OF_BOUNDS, place, piece([FIRST_ZONE, most + 1])),
        4 if work.op != op::GET => (status::NO_RIGHT, (REGIONS[1].0, 8), None),
        5 if work.op == op::GET && is_copy => {
            let offset = (REGIONS[1].1.len() as u32 + 1).saturating_sub(bytes);
            (status::OUT_OF_BOUNDS, (REGIONS[1].0, offset), None)
        }
        6 => (
            status::OUT_OF_BOUNDS,
            (work.key, if bytes > 8 { 4u32.wrapping_sub(bytes) } else { !7 }),
            None,
        ),
        7 if !is_short && !is_copy => (status::MISALIGNED, (work.key, work.offset + 2), None),
        8 => (status::REMOTE_MEMORY, (REGIONS[2].0, work.offset % SLACK), None),
        _ => (status::BAD_KEY, (work.key ^ 1 << random.random_range(2..16), work.offset), None),
    };
    (work.key, work.offset) = place;
    pieces.into_iter().for_each(|pieces| work.pieces = pieces);
    status
}
