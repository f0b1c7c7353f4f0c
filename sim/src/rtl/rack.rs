//! Modules in Verilator that each have a clock of their own, and the cables between them.

use super::cable::Cable;
use super::chip::Chip;
use crate::engine::bits::get;
use flitsmith_base::Error;
use flitsmith_formats::PhyParams;
use flitsmith_gen::emit::LINK_CLOCK;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

struct Board {
    chip: Chip,
    link_clock: Option<usize>,
    /// In ns.
    period: f64,
    next_edge: f64,
    /// Which quarter of a cycle that begins.
    quarter: usize,
    /// The cycles for which its reset stays high.
    resetting: u32,
}

/// A cable, and the board and the pin at each end.
struct Joint {
    cable: Cable,
    from: (usize, usize),
    to: (usize, usize),
    taps: Option<usize>,
}

/// Boards and their cables.
pub struct Rack {
    boards: Vec<Board>,
    joints: Vec<Joint>,
    random: ChaCha8Rng,
    /// The board whose rising edge is next.
    due: Option<usize>,
}

impl Rack {
    /// Each chip has a clock of so many MHz, and starts in reset.
    pub fn new(chips: impl IntoIterator<Item = (Chip, f64)>, seed: u64) -> Self {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let board = |(chip, mhz): (Chip, f64)| {
            let (link_clock, period) = (chip.find(LINK_CLOCK), 1e3 / mhz);
            Board {
                chip,
                link_clock,
                period,
                next_edge: random.random::<f64>() * period,
                quarter: 0,
                resetting: 0,
            }
        };
        let mut rack = Self {
            boards: chips.into_iter().map(board).collect(),
            joints: Vec::new(),
            random,
            due: None,
        };
        (0..rack.boards.len()).for_each(|board| rack.reset(board));
        rack
    }

    /// Adds one direction of a cable, between ports of two boards, and gives its index. `taps` is the probe of the receiver's
    /// delay lines, if it has any.
    pub fn join(&mut self, phy: PhyParams, ends: [(usize, &str); 2], taps: &str) -> usize {
        let [from, to] = ends.map(|(board, port)| (board, self.boards[board].chip.pin(port)));
        self.joints.push(Joint {
            cable: Cable::new(phy),
            from,
            to,
            taps: self.boards[to.0].chip.find(taps),
        });
        self.plug(self.joints.len() - 1, 0.0);
        self.joints.len() - 1
    }

    /// Joins all the wires of a cable, with `skew` bit times between the shortest and the longest.
    pub fn plug(&mut self, cable: usize, skew: f64) {
        let Joint { cable, from, .. } = &mut self.joints[cable];
        cable.plug(self.boards[from.0].period, skew, &mut self.random);
    }

    /// A cable, by its index.
    pub fn cable(&mut self, cable: usize) -> &mut Cable {
        &mut self.joints[cable].cable
    }

    /// A board's chip.
    pub fn chip(&mut self, board: usize) -> &mut Chip {
        &mut self.boards[board].chip
    }

    pub(crate) fn set_clock(&mut self, board: usize, mhz: f64) {
        self.boards[board].period = 1e3 / mhz;
    }

    /// Holds a board's reset high for its next few cycles.
    pub fn reset(&mut self, board: usize) {
        self.boards[board].resetting = 4;
    }

    /// Whether a board's reset is high at its next edge.
    pub fn is_reset(&self, board: usize) -> bool {
        self.boards[board].resetting > 0
    }

    /// Runs until a board's clock is about to rise, and gives that board. Its inputs can then be set.
    pub fn next_cycle(&mut self) -> Result<usize, Error> {
        if let Some(board) = self.due.take() {
            self.clock(board)?;
        }
        loop {
            let boards = self.boards.iter().map(|board| board.next_edge).enumerate();
            let (board, soonest) = boards.min_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default();
            for Joint { cable, to, taps, .. } in &mut self.joints {
                let chip = &mut self.boards[to.0].chip;
                while cable.next_edge().is_some_and(|time| time <= soonest) {
                    let tap = |low, width| taps.map_or(0, |pin| get(chip.bytes(pin), low, width));
                    let wires = cable.receive(tap, &mut self.random);
                    chip.set(to.1, wires);
                    chip.settle()?;
                }
            }
            if self.boards[board].quarter == 0 {
                self.due = Some(board);
                return Ok(board);
            }
            self.clock(board)?;
        }
    }

    /// Takes the next edge of a board's clocks.
    fn clock(&mut self, index: usize) -> Result<(), Error> {
        let board = &mut self.boards[index];
        board
            .link_clock
            .into_iter()
            .for_each(|pin| board.chip.set(pin, (board.quarter.is_multiple_of(2)).into()));
        board.chip.edge(board.quarter < 2, board.resetting > 0)?;
        for joint in self.joints.iter_mut().filter(|joint| joint.from.0 == index) {
            joint.cable.send(board.next_edge, board.chip.get(joint.from.1));
        }
        board.resetting = board.resetting.saturating_sub((board.quarter == 0).into());
        let quarters = if board.link_clock.is_some() { 1 } else { 2 };
        board.quarter = (board.quarter + quarters) % 4;
        board.next_edge += board.period * quarters as f64 / 4.0;
        Ok(())
    }
}
