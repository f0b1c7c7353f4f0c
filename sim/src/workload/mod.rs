//! Whatever stands at the endpoints: synthetic traffic, a trace, jobs, replies, collectives, the manager,
//! or a user's own program.

mod collective;
mod endpoints;
pub(crate) mod jobs;
mod manager;
mod message;
mod open_loop;
mod ports;
pub(crate) mod rdma;
mod replies;
mod trace;
mod traffic;

pub(crate) use collective::Collectives;
pub use collective::{Collective, CollectiveFault, CollectiveReport};
pub(crate) use endpoints::Endpoints;
pub(crate) use manager::Host;
pub use message::Message;
pub(crate) use open_loop::{Arrivals, OpenLoop};
pub use ports::Ports;
pub use rdma::{Rdma, RdmaReport};
pub(crate) use replies::Replies;
pub(crate) use trace::Replay;
pub(crate) use traffic::Traffic;
pub use traffic::demand;

use flitsmith_base::Error;
use std::ops::Range;

/// A program at the endpoints of a fabric. It runs on either engine: see
/// [`simulate_workload`](crate::simulate_workload).
///
/// An error from any method ends the run with that error.
///
/// ```
/// use flitsmith_gen::{Error, Fabric, Silent, Spec};
/// use flitsmith_sim::{Message, Ports, Run, State, Workload, simulate_workload};
///
/// struct Greeting(Vec<u8>);
///
/// impl Workload for Greeting {
///     fn start(&mut self, ports: &mut Ports) -> Result<(), Error> {
///         ports.send(Message::new(0, 71, "hello, fabric"))
///     }
///
///     fn receive(&mut self, message: Message, _: &mut Ports) -> Result<(), Error> {
///         self.0 = message.bytes;
///         Ok(())
///     }
///
///     fn state(&self, _now: u64) -> State {
///         if self.0.is_empty() { State::Waiting } else { State::Done }
///     }
/// }
///
/// let (fabric, mut greeting) = (Fabric::new(Spec::built_in(&[])?, &Silent)?, Greeting(vec![]));
/// simulate_workload(&fabric, &Run::default(), &mut greeting, &Silent)?;
/// assert_eq!(greeting.0, b"hello, fabric");
/// # Ok::<(), Error>(())
/// ```
pub trait Workload: Send {
    /// Is called once, before the first cycle.
    fn start(&mut self, _ports: &mut Ports) -> Result<(), Error> {
        Ok(())
    }

    /// Is called at the start of each cycle. What it sends can enter the fabric in that cycle.
    fn step(&mut self, _ports: &mut Ports) -> Result<(), Error> {
        Ok(())
    }

    /// Takes one of its own messages, in the cycle in which the last beat has arrived. One that a
    /// fault has damaged never comes.
    fn receive(&mut self, _message: Message, _ports: &mut Ports) -> Result<(), Error> {
        Ok(())
    }

    /// Is called every 100 cycles, before the step of that cycle. The [forks](Self::fork) are called one
    /// after the other while none runs, so that here they can pool what they know.
    fn meet(&mut self, _ports: &mut Ports) -> Result<(), Error> {
        Ok(())
    }

    /// These endpoints were reset with their router, and have lost what they had yet to send.
    fn reset(&mut self, _endpoints: Range<usize>) {}

    /// Is called once, when the run ends. It can send no more, but is stepped on while a drained fabric
    /// settles, and for as long as it is [`State::Busy`].
    fn finish(&mut self, _ports: &mut Ports) {}

    /// What it needs of the run from the cycle `now` on.
    fn state(&self, now: u64) -> State;

    /// The share of all its work that is done, from 0 to 1, if it can tell. Of forks, only the first is asked.
    fn progress(&self) -> Option<f64> {
        None
    }

    /// A copy that has not started, for one shard of the fabric, so that threads need to meet less often.
    ///
    /// If there is one, copies run in place of this workload, even on one thread. Each may use only its
    /// own [`Ports::endpoints`]. They are dropped after the run, so have them put their results in
    /// something that they share.
    fn fork(&self) -> Option<Box<dyn Workload + '_>> {
        None
    }
}

/// What a [`Workload`] needs of the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum State {
    /// It has more to do of its own accord, so the run goes on.
    Busy,
    /// The same, but it has nothing to do before this cycle unless a message arrives. The run may
    /// skip the cycles until then.
    IdleUntil(u64),
    /// It needs a message. The run fails if none can come.
    Waiting,
    /// It takes every cycle for as long as other workloads go on, and needs no more.
    Serving,
    /// It has finished. The run ends when all have, and the fabric is empty.
    Done,
    /// It has found a fault, and stays in this state. The run stops within 100 cycles, and its report
    /// says so. To stop at once, return an error.
    Failed,
}

impl State {
    /// Whether it would let the run end.
    pub(crate) fn is_over(self) -> bool {
        matches!(self, Self::Done | Self::Serving)
    }
}
