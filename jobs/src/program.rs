//! A closed loop: for each rank, operations that wait for each other.

use crate::exchange::Exchange;
use flitsmith_base::{Error, Source};
use std::ops::Range;
use std::sync::Arc;

pub(crate) const MOST_RANKS: u64 = flitsmith_net::limits::ENDPOINTS as u64;
/// The most that all the delays of a program may add up to.
const MOST_CYCLES: u128 = 1_000_000_000_000_000_000;

/// What an operation does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Ends when the fabric has taken the last flit.
    Send {
        /// A rank.
        to: u32,
        /// The size.
        bytes: u64,
        /// What a receive may ask for.
        tag: u64,
    },
    /// Ends when a message that matches has arrived. `None` matches any.
    Receive {
        /// A rank.
        from: Option<u32>,
        /// That of the send.
        tag: Option<u64>,
    },
    /// Ends after a time.
    Delay {
        /// That time.
        cycles: u64,
        /// Delays on one processor of a rank take turns.
        processor: Option<u32>,
    },
    /// Takes part in a collective or a pattern.
    Exchange {
        /// Its place in [`Program::exchanges`].
        index: u32,
        /// This rank's place in its group.
        member: u32,
    },
    /// Never runs. Each time that an operation before it ends, it lets one more of its successors go.
    Multishot,
}

/// One node of a rank's graph.
#[derive(Clone, Debug)]
pub struct Operation {
    /// See [`Action`].
    pub action: Action,
    /// It is ready once so many of those before it have let it go.
    pub needs: u32,
    /// An offset in the text, or a node's number.
    place: u64,
    successors: Range<u32>,
}

/// An operation that waits for another.
#[derive(Clone, Copy, Debug)]
pub struct Successor {
    /// Its rank.
    pub rank: u32,
    /// Its place among the operations there.
    pub operation: u32,
    /// It waits for the other's start, and not for its end.
    pub is_after_start: bool,
}

/// A rank, and a place among its operations.
pub(crate) type Id = (u32, u32);

/// Where a program was written.
#[derive(Debug)]
pub(crate) enum Origin {
    Text(Arc<Source>),
    /// A file for each rank.
    Nodes(Vec<String>),
    BuiltIn,
}

/// See the [crate].
#[derive(Debug)]
pub struct Program {
    /// The operations of each rank.
    pub ranks: Vec<Vec<Operation>>,
    /// What several ranks do together.
    pub exchanges: Vec<Exchange>,
    /// Some rank waits for another without a message.
    pub is_coupled: bool,
    /// It is a connection matrix, which has triggers and no tags.
    pub is_matrix: bool,
    successors: Vec<Successor>,
    origin: Origin,
}

impl Program {
    /// Those that wait for an operation, in the order in which they were written.
    pub fn successors(&self, operation: &Operation) -> &[Successor] {
        &self.successors[operation.successors.start as usize..operation.successors.end as usize]
    }

    /// Where an operation of a rank was written, if it was.
    pub fn place(&self, rank: usize, operation: &Operation) -> Option<String> {
        match &self.origin {
            Origin::Text(source) => Some(source.place(operation.place as usize)),
            Origin::Nodes(files) => Some(format!("{}, node {}", files[rank], operation.place)),
            Origin::BuiltIn => None,
        }
    }
}

/// A program as far as it has been read.
#[derive(Default)]
pub(crate) struct Draft {
    pub ranks: Vec<Vec<Operation>>,
    pub exchanges: Vec<Exchange>,
    edges: Vec<(Id, Successor)>,
}

impl Draft {
    pub fn have_ranks(&mut self, count: usize) {
        self.ranks.resize(self.ranks.len().max(count), Vec::new());
    }

    pub fn add(&mut self, rank: u32, action: Action, place: u64) -> Id {
        self.have_ranks(rank as usize + 1);
        let own = &mut self.ranks[rank as usize];
        own.push(Operation { action, needs: 0, place, successors: 0..0 });
        (rank, own.len() as u32 - 1)
    }

    pub fn operation(&mut self, (rank, index): Id) -> &mut Operation {
        &mut self.ranks[rank as usize][index as usize]
    }

    /// Makes `later` wait for the end of `earlier`, or for its start.
    pub fn order(&mut self, earlier: Id, later: Id, is_after_start: bool) {
        self.operation(later).needs += 1;
        self.edges.push((earlier, Successor { rank: later.0, operation: later.1, is_after_start }));
    }

    pub fn finish(mut self, origin: Origin) -> Result<Program, Error> {
        let delay = |operation: &Operation| match operation.action {
            Action::Delay { cycles, .. } => u128::from(cycles),
            _ => 0,
        };
        let own = self.ranks.iter().flatten().map(delay);
        if own.chain(self.exchanges.iter().map(Exchange::delay)).sum::<u128>() > MOST_CYCLES {
            let problem = format!("the delays add up to more than {MOST_CYCLES} cycles");
            return Err(Error::input(problem, "shorten them, or lower ‹clock_mhz›"));
        }
        let (mut edges, mut end) = (std::mem::take(&mut self.edges), 0);
        edges.sort_by_key(|(earlier, _)| *earlier);
        for own in edges.chunk_by(|a, b| a.0 == b.0) {
            self.operation(own[0].0).successors = end..end + own.len() as u32;
            end += own.len() as u32;
        }
        Ok(Program {
            is_coupled: edges.iter().any(|((rank, _), later)| later.rank != *rank)
                || self.exchanges.iter().any(Exchange::has_rendezvous),
            is_matrix: false,
            successors: edges.into_iter().map(|(_, later)| later).collect(),
            ranks: self.ranks,
            exchanges: self.exchanges,
            origin,
        })
    }
}
