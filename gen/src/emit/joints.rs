//! Nets that join instances whose ports may differ in width, or be missing on one side.

use super::role::StreamId;
use super::top::{Top, literal};
use flitsmith_hdl::{BusSignal, ModulePort, StreamSignal};
use std::collections::BTreeMap;

/// A signal between two instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Joint {
    /// Of an endpoint's bus, before its stage of this index.
    Bus(usize, usize, BusSignal),
    /// Of a stream at a bus's network interface.
    Stream(StreamId, StreamSignal),
}

struct Driven {
    name: String,
    width: usize,
    /// How many of its low bits are read.
    read: usize,
}

/// The joints that something drives.
#[derive(Default)]
pub struct Joints(BTreeMap<Joint, Driven>);

impl Joints {
    /// Makes a port of the top level the net of a joint. It must be known before the wires are.
    pub(super) fn expose(&mut self, joint: Joint, port: &ModulePort) {
        let read = if port.is_input { 0 } else { port.width };
        self.0.insert(joint, Driven { name: port.name.clone(), width: port.width, read });
    }

    /// Declares the wire that an instance will drive, unless the joint is a port.
    pub(super) fn declare(&mut self, top: &mut Top, joint: Joint, name: String, width: usize) {
        let wire = || Driven { name: top.wire(name, width), width, read: 0 };
        self.0.entry(joint).or_insert_with(wire);
    }

    /// What an instance's port is tied to. An input that nothing drives has the value `absent`.
    pub(super) fn tie(
        &mut self,
        top: &mut Top,
        joint: Joint,
        port: &ModulePort,
        absent: usize,
    ) -> String {
        let Some(Driven { name, width, read }) = self.0.get_mut(&joint) else {
            return literal(&absent.into(), port.width);
        };
        if port.is_input {
            *read = port.width.max(*read);
        }
        top.fitted(name, *width, port)
    }

    /// Each joint, with the name of its net.
    pub fn nets(&self) -> impl Iterator<Item = (Joint, &str)> {
        self.0.iter().map(|(joint, it)| (*joint, it.name.as_str()))
    }

    /// The bits that nothing reads.
    pub(super) fn unread(&self) -> impl Iterator<Item = String> {
        self.0.values().filter(|it| it.read < it.width).map(|it| match it.read {
            0 => it.name.clone(),
            low => format!("{}[{}:{low}]", it.name, it.width - 1),
        })
    }
}
