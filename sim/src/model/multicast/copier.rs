//! The multicast frames of one message class at one router.

use crate::model::Flit;
use flitsmith_formats::{EJECTION_FLITS, MulticastParams, NodeParams};
use std::collections::VecDeque;

/// What one port has for the class.
#[derive(Default)]
pub(super) struct Port {
    /// The flits that have come by its link, and the oldest, which takes a cycle to get to the head.
    pub queue: VecDeque<Flit>,
    pub head: Option<Flit>,
    /// The credits that the far end is owed for those that have left.
    pub owed: usize,
    pub credits: usize,
    slots: usize,
    /// The credits that a frame needs to begin.
    to_begin: usize,
}

impl Port {
    pub fn is_settled(&self) -> bool {
        self.credits == self.slots
    }
}

/// A port whose flit can go, and a bit for each port that gets a copy.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub input: usize,
    pub targets: u128,
}

pub(super) struct Copier {
    pub ports: Vec<Port>,
    endpoints: usize,
    /// The frame that has begun.
    open: Option<Choice>,
    /// The port that comes first in the round robin.
    first: usize,
}

impl Copier {
    pub fn new(sizes: &MulticastParams, node: &NodeParams) -> Self {
        let port = |index| {
            let (slots, to_begin) = match index < node.endpoints {
                true => (EJECTION_FLITS, 1),
                false => (sizes.slots, sizes.frame_flits),
            };
            Port { credits: slots, slots, to_begin, ..Port::default() }
        };
        Self {
            ports: (0..node.radix()).map(port).collect(),
            endpoints: node.endpoints,
            open: None,
            first: 0,
        }
    }

    /// `offered` gives the group of an endpoint's flit, and `groups` has the ports of each group.
    pub fn choose(&self, offered: impl Fn(usize) -> Option<u8>, groups: &[u128]) -> Option<Choice> {
        let group = |input: usize| match input < self.endpoints {
            true => offered(input),
            false => self.ports[input].head.as_ref().map(|flit| flit.group),
        };
        let all_have = |targets: u128, least: fn(&Port) -> usize| {
            let mut ports = self.ports.iter().enumerate();
            ports.all(|(index, port)| targets >> index & 1 == 0 || port.credits >= least(port))
        };
        if let Some(open) = self.open {
            return group(open.input).and(all_have(open.targets, |_| 1).then_some(open));
        }
        (self.first..self.ports.len()).chain(0..self.first).find_map(|input| {
            let back = u128::from(input >= self.endpoints) << input;
            let targets = groups[usize::from(group(input)?)] & !back;
            all_have(targets, |port| port.to_begin).then_some(Choice { input, targets })
        })
    }

    /// Sends the flit of `choice`. `take` gives that of an endpoint.
    pub fn send(
        &mut self,
        choice: Choice,
        take: impl FnOnce(usize) -> Option<Flit>,
    ) -> Option<Flit> {
        let port = &mut self.ports[choice.input];
        let flit = port.head.take().inspect(|_| port.owed += 1).or_else(|| take(choice.input))?;
        for (index, port) in self.ports.iter_mut().enumerate() {
            port.credits -= usize::from(choice.targets >> index & 1 == 1);
        }
        (self.open, self.first) = ((!flit.last).then_some(choice), choice.input + 1);
        Some(flit)
    }

    /// Moves a flit to each head that is free.
    pub fn advance(&mut self) {
        for port in self.ports.iter_mut().filter(|port| port.head.is_none()) {
            port.head = port.queue.pop_front();
        }
    }
}
