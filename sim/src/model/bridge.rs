//! The AXI4-Lite port at the ends of the management chain.

use super::management::{Message, Stage};
use crate::engine::BusPins;
use flitsmith_formats::ManagementParams;
use flitsmith_formats::registers::response::{DECERR, OKAY, SLVERR};

#[derive(Default)]
pub(super) struct Bridge {
    write: Option<(u32, u32)>,
    written: Option<u8>,
    /// The cycle in which the read under way is back, and its response if it fails.
    due: Option<(u64, u8)>,
    answer: Option<(u32, u8)>,
    irq: bool,
    pub stage: Option<Message>,
}

/// The message for an access, or the response that refuses it.
fn decode(sizes: &ManagementParams, writes: bool, address: u32, data: u32) -> Result<Message, u8> {
    let index = address as usize / 4;
    let (router, word) = (index >> sizes.word_bits(), index % (1 << sizes.word_bits()));
    if (sizes.routers..(1 << sizes.router_bits()) - 1).contains(&router) {
        return Err(DECERR);
    }
    address.is_multiple_of(4).then_some(Message { writes, router, word, data }).ok_or(SLVERR)
}

impl Bridge {
    /// `back` is the end of the chain.
    pub fn step(&mut self, now: u64, sizes: &ManagementParams, back: Stage, pins: &mut BusPins) {
        let read_ready = self.write.is_none() && self.due.is_none() && self.answer.is_none();
        let (written, answer, irq) = (self.written, self.answer.take(), self.irq);
        *pins = BusPins { write_ready: true, written, read_ready, answer, irq, ..*pins };
        let posted = std::mem::replace(&mut self.write, pins.write);
        let posted = posted.map(|(address, data)| decode(sizes, true, address, data));
        let read = pins.read.filter(|_| read_ready).map(|at| decode(sizes, false, at, 0));
        self.stage = posted.or(read).and_then(Result::ok);
        (self.written, self.irq) = (posted.map(|access| access.err().unwrap_or(OKAY)), back.1);
        if let Some((_, refusal)) = self.due.take_if(|(due, _)| *due == now) {
            self.answer = Some(back.0.map_or((0, refusal), |message| (message.data, OKAY)));
        }
        let due =
            |read: Result<_, u8>| (now + sizes.routers as u64 + 1, read.err().unwrap_or(SLVERR));
        self.due = read.map(due).or(self.due);
    }
}
