//! The sizes of the multicast engine.

use super::{FabricParams, MemoryChoice};
use crate::word::index_bits;

/// The most multicast groups that a fabric has.
pub const MOST_GROUPS: usize = 256;
/// On a link that both want, unicast and multicast each go first for this many cycles; a power of two.
pub const PHASE_CYCLES: usize = 16;
/// A link with multicast credits out rests once in this many cycles, so that they can come back beside
/// the router's; a power of two.
pub const GAP_PERIOD: usize = 128;
/// The cycles of a credit's loop that are not on the link.
const LOOP_CYCLES: usize = 10;
const MOST_COVERED_CYCLES: usize = 960;
const MOST_LUT_SLOTS: usize = 32;

/// The sizes of the multicast engine.
#[derive(Clone, Copy, Debug)]
pub struct MulticastParams {
    /// How many groups there are.
    pub groups: usize,
    /// The longest frame that is copied.
    pub frame_flits: usize,
    /// The depth of the queue for each link and message class; a power of two.
    pub slots: usize,
    /// The bits from one group's ports to the next group's in a router's table; a power of two.
    pub stride: usize,
}

impl MulticastParams {
    /// For links of up to `latency` cycles, and routers of up to `radix` ports.
    pub fn new(groups: usize, frame_flits: usize, latency: usize, radix: usize) -> Self {
        let covered = (2 * latency + LOOP_CYCLES).min(MOST_COVERED_CYCLES);
        let slots = (frame_flits + covered).next_power_of_two();
        Self { groups, frame_flits, slots, stride: radix.next_power_of_two() }
    }

    /// The width of a router's table of groups, as it is addressed.
    pub fn table_bits(&self) -> usize {
        self.stride << index_bits(self.groups)
    }

    /// The registers that the table takes, if it is writable.
    pub fn table_words(&self) -> usize {
        (self.stride * self.groups).div_ceil(32)
    }

    /// The form of a queue's RAM.
    pub fn memory(&self, choice: MemoryChoice) -> MemoryChoice {
        MemoryChoice::Always(choice.beyond(MOST_LUT_SLOTS, self.slots))
    }
}

impl FabricParams {
    /// How many multicast groups the fabric has.
    pub fn groups(&self) -> usize {
        self.multicast.map_or(0, |sizes| sizes.groups)
    }

    /// The group that a destination stands for, if any. Groups are numbered on from the endpoints.
    pub fn group(&self, dest: usize) -> Option<usize> {
        dest.checked_sub(self.endpoints).filter(|&group| group < self.groups())
    }

    /// The message classes, or none without multicast.
    pub fn multicast_classes(&self) -> usize {
        self.multicast.map_or(0, |_| self.router.message_classes)
    }

    /// The VCs of a link: the router's, and then one for each message class of multicast.
    pub fn link_vcs(&self) -> usize {
        self.vcs + self.multicast_classes()
    }
}
