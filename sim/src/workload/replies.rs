//! Endpoints that answer the requests of an open loop.

use super::message::Message;
use super::open_loop::OpenLoop;
use super::ports::Ports;
use super::{State, Workload};
use crate::engine::bits::mix;
use crate::run::Experiment;
use flitsmith_base::Error;
use std::ops::Range;

/// The tags of BookSim's reads and writes, which are answered in their own class.
pub(super) const READ: u32 = 1;
pub(super) const WRITE: u32 = 2;
const REPLY: u32 = 3;

pub(crate) struct Replies<'a> {
    experiment: &'a Experiment<'a>,
    requests: OpenLoop<'a>,
    /// The endpoints that take no further request until they have sent their reply.
    owing: Vec<usize>,
}

impl<'a> Replies<'a> {
    pub fn new(experiment: &'a Experiment, requests: OpenLoop<'a>) -> Self {
        Self { experiment, requests, owing: Vec::new() }
    }

    /// Whether any packet of a run is answered.
    pub fn are_needed(Experiment { run, .. }: &Experiment) -> bool {
        run.replies || run.classes.iter().any(|class| class.read_write.is_some())
    }
}

impl Workload for Replies<'_> {
    fn start(&mut self, ports: &mut Ports) -> Result<(), Error> {
        self.experiment.fabric.check_replies()?;
        self.requests.start(ports)
    }

    fn step(&mut self, ports: &mut Ports) -> Result<(), Error> {
        for id in Vec::from_iter(self.owing.extract_if(.., |id| ports.is_idle(*id, 0))) {
            ports.hold(id, self.experiment.classes - 1, 0)?;
        }
        self.requests.step(ports)
    }

    fn receive(&mut self, request: Message, ports: &mut Ports) -> Result<(), Error> {
        let (Message { source, dest, class, tag, .. }, run) = (request, self.experiment.run);
        let (now, sizes) = (ports.now(), run.classes.get(class).or(run.classes.last()));
        let key = mix(mix(now) ^ (class << 32 | dest) as u64);
        let reply = |flits| Message { tag: REPLY, ..Message::filler(dest, source, flits, key) };
        if run.replies && class + 1 == self.experiment.classes && tag != REPLY {
            self.owing.push(dest);
            ports.hold(dest, class, u64::MAX)?;
            ports.enqueue(reply(run.packet_flits[0]), now);
        } else if let (READ | WRITE, Some(sizes)) = (tag, sizes.and_then(|it| it.read_write)) {
            let flits = sizes.reply_flits[usize::from(tag == WRITE)];
            ports.enqueue(Message { class, ordered: false, ..reply(flits) }, now);
        }
        Ok(())
    }

    fn reset(&mut self, endpoints: Range<usize>) {
        self.owing.retain(|id| !endpoints.contains(id));
    }

    fn finish(&mut self, ports: &mut Ports) {
        self.requests.finish(ports);
    }

    fn state(&self, now: u64) -> State {
        self.requests.state(now)
    }

    fn fork(&self) -> Option<Box<dyn Workload + '_>> {
        Some(Box::new(Self::new(self.experiment, self.requests.unstarted())))
    }
}
