//! Carries the messages of jobs as sends of the model's RDMA interfaces.

use super::driver::{ENTRIES, Event, Work};
use super::memory::{FIRST_BUFFER, Memory};
use super::node::Node;
use crate::run::Experiment;
use crate::workload::Ports;
use flitsmith_base::Error;
use flitsmith_formats::rdma::{op, status};
use std::collections::{BTreeMap, VecDeque};

/// The longest message, which is the size of every receive.
const MOST_BYTES: u32 = 1 << 31;

/// What has become of a message.
pub(crate) enum News<T> {
    /// Its source has its completion.
    Sent(T),
    Arrived(T),
}

/// A node, with its messages that are not posted yet, each with its target and its bytes, and those that are.
type Station<T> = (Node, VecDeque<(u32, u32, T)>, VecDeque<T>);

/// `T` stands for a message.
pub(crate) struct Carrier<'a, T> {
    experiment: &'a Experiment<'a>,
    /// By endpoint.
    stations: BTreeMap<u32, Station<T>>,
    /// By source and target: the messages that are posted and have not arrived.
    posted: BTreeMap<[u32; 2], VecDeque<T>>,
}

impl<'a, T: Clone> Carrier<'a, T> {
    pub fn new(experiment: &'a Experiment, endpoints: impl Iterator<Item = u32>) -> Self {
        let station = |id: u32| {
            let mut node = Node::new(experiment, id as usize, Memory::new(0, false), (None, false));
            (0..ENTRIES)
                .for_each(|_| node.driver.offer(&mut node.memory, [FIRST_BUFFER, MOST_BYTES]));
            (id, (node, VecDeque::new(), VecDeque::new()))
        };
        Self { experiment, stations: endpoints.map(station).collect(), posted: BTreeMap::new() }
    }

    pub fn is_busy(&self) -> bool {
        let is_busy = |(node, waiting, open): &Station<T>| {
            !(node.driver.is_idle() && waiting.is_empty() && open.is_empty())
        };
        self.stations.values().any(is_busy)
    }

    /// Queues a message between two of its endpoints. An empty one has one byte.
    pub fn send(
        &mut self,
        [source, target]: [u32; 2],
        bytes: u64,
        message: T,
    ) -> Result<(), Error> {
        let too_long = || {
            let problem = format!(
                "a message of {bytes} bytes is too long for RDMA; the limit is {MOST_BYTES}"
            );
            Error::input(problem, "lower ‹size_scale›")
        };
        let bytes =
            u32::try_from(bytes.max(1)).ok().filter(|&it| it <= MOST_BYTES).ok_or_else(too_long)?;
        self.stations.entry(source).and_modify(|it| it.1.push_back((target, bytes, message)));
        Ok(())
    }

    /// Their router has been reset, so their messages are lost.
    pub fn reset(&mut self, endpoints: std::ops::Range<usize>) {
        for (_, (node, waiting, open)) in
            self.stations.range_mut(endpoints.start as u32..endpoints.end as u32)
        {
            node.reset(self.experiment).expect("the model takes any reset");
            (*waiting, *open) = Default::default();
        }
    }

    pub fn step(&mut self, ports: &mut Ports) -> Result<Vec<News<T>>, Error> {
        let (mut news, mut events, mut ready) = (Vec::new(), Vec::new(), Vec::new());
        for (&id, (node, waiting, open)) in &mut self.stations {
            node.step(self.experiment, ports, &mut events)?;
            news.extend(events.drain(..).filter_map(|event| match event {
                Event::Completed(status) => {
                    open.pop_front().filter(|_| status == status::OK).map(News::Sent)
                }
                Event::Received { source, .. } => {
                    self.posted.get_mut(&[source, id])?.pop_front().map(News::Arrived)
                }
                Event::Accessed { .. } => None,
            }));
            let may_post = node.driver.has_room(1) && !node.is_gone;
            ready.extend(waiting.front().filter(|_| may_post).map(|it| [id, it.0]));
        }
        for ends @ [source, target] in ready {
            let Some((peer, ..)) = self.stations.get_mut(&target).filter(|it| it.0.has_receive())
            else {
                continue;
            };
            peer.sends += 1;
            let Some((node, waiting, open)) = self.stations.get_mut(&source) else { continue };
            let Some((_, bytes, message)) = waiting.pop_front() else { continue };
            let work = Work {
                op: op::SEND,
                target,
                pieces: vec![[FIRST_BUFFER, bytes]],
                ..Work::default()
            };
            node.driver.post(&mut node.memory, &work);
            open.push_back(message.clone());
            self.posted.entry(ends).or_default().push_back(message);
        }
        Ok(news)
    }
}
