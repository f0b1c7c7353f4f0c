//! Numbers packets by their targets, and lets them into the window.

use super::packet::{Owner, Packet};
use super::window::Window;
use flitsmith_formats::rdma::{RdmaParams, SEQ_BITS, SLOTS, status};

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Idle,
    Looking,
    Waiting,
    Greeting,
}

pub(super) struct Admitter {
    peers: Vec<bool>,
    /// By target that has answered a hello: its next sequence number.
    numbers: Vec<Option<u32>>,
    /// The cycles for which that is still being cleared.
    clearing: usize,
    phase: Phase,
    /// 0 for the windows, and 1 for the work queue.
    source: usize,
    is_unreachable: bool,
    is_locked: bool,
}

impl Admitter {
    pub fn new(sizes: &RdmaParams) -> Self {
        Self {
            peers: sizes.peers.clone(),
            numbers: vec![None; 1 << sizes.sent.peer],
            clearing: 1 << sizes.sent.peer,
            phase: Phase::Idle,
            source: 0,
            is_unreachable: false,
            is_locked: false,
        }
    }

    /// Every target is to be greeted again. It follows the step of its cycle.
    pub fn forget(&mut self) {
        self.numbers.fill(None);
        self.clearing = self.numbers.len();
    }

    /// Gives the packet that enters the window, and the source whose offer that takes. `greeted` has the
    /// status of a hello that ends, and the number in its reply.
    pub fn step(
        &mut self,
        offers: [Option<Packet>; 2],
        window: &Window,
        greeted: Option<(usize, u32)>,
    ) -> Option<(Packet, Option<usize>)> {
        let is_clearing = self.clearing > 0;
        self.clearing = self.clearing.saturating_sub(1);
        if self.phase == Phase::Idle {
            self.source = offers.iter().position(Option::is_some)?;
        }
        let packet = offers[self.source]?;
        match (self.phase, greeted) {
            (Phase::Greeting, Some((status, latest))) => {
                (self.is_unreachable, self.phase) = (status != status::OK, Phase::Looking);
                if status == status::OK {
                    self.number(packet.target, latest + 2 * SLOTS as u32);
                }
            }
            (Phase::Waiting, _) if is_clearing => self.phase = Phase::Looking,
            (Phase::Waiting, _) => return self.admit(packet, window),
            (Phase::Idle | Phase::Looking, _) if !is_clearing => self.phase = Phase::Waiting,
            _ => {}
        }
        None
    }

    fn number(&mut self, target: u32, next: u32) {
        self.numbers[target as usize] = Some(next % (1 << SEQ_BITS));
    }

    fn admit(&mut self, mut packet: Packet, window: &Window) -> Option<(Packet, Option<usize>)> {
        match packet.fault {
            status::OK if self.peers.get(packet.target as usize) != Some(&true) => {
                packet.fault = status::NO_TARGET
            }
            status::OK if self.is_unreachable => packet.fault = status::TIMEOUT,
            status::OK => match self.numbers[packet.target as usize] {
                Some(seq) => packet.seq = seq,
                None => packet = packet.greeting(),
            },
            _ => {}
        }
        let waits = packet.is_alone() || packet.is_fenced || self.is_locked;
        if !window.has_room() || (waits && !window.is_empty()) {
            return None;
        }
        (self.is_locked, self.is_unreachable) = (packet.is_alone(), false);
        if packet.owner == Owner::Hello {
            self.phase = Phase::Greeting;
            return Some((packet, None));
        } else if packet.fault == status::OK {
            self.number(packet.target, packet.seq + 1);
        }
        self.phase = Phase::Idle;
        Some((packet, Some(self.source)))
    }
}
