//! Flits and credits on their way, filed under the cycle in which their receiver first sees them.

use super::Flit;
use flitsmith_net::{Port, RouterId};

/// A port of a router.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub router: RouterId,
    pub port: Port,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Event {
    /// For an input.
    Flit(Place, Flit),
    /// For a VC of an output.
    Credit(Place, u8),
    /// For a VC of an endpoint, by its index in the shard.
    IngressCredit(u32, u8),
}

pub(super) struct Calendar {
    /// A ring whose length is a power of two.
    days: Vec<Vec<Event>>,
}

impl Calendar {
    /// For events up to `reach` cycles ahead.
    pub fn new(reach: usize) -> Self {
        Self { days: vec![Vec::new(); (reach + 1).next_power_of_two()] }
    }

    pub fn add(&mut self, cycle: u64, event: Event) {
        self.day(cycle).push(event);
    }

    pub fn take(&mut self, cycle: u64) -> impl Iterator<Item = Event> {
        self.day(cycle).drain(..)
    }

    fn day(&mut self, cycle: u64) -> &mut Vec<Event> {
        let index = cycle as usize & (self.days.len() - 1);
        &mut self.days[index]
    }
}
