//! The management registers and their chain.

use super::Model;
use super::endpoint::Endpoint;
use super::upsets::UpsetRegister;
use super::wiring::FarEnd;
use crate::engine::bits::low_bits;
use crate::engine::{Pins, StreamPins};
use flitsmith_formats::ManagementParams;
use flitsmith_formats::registers::*;
use flitsmith_net::RouterId;

#[derive(Clone, Copy)]
pub(super) struct Message {
    pub writes: bool,
    pub router: usize,
    pub word: usize,
    pub data: u32,
}

/// One stage of the chain: a message, and whether a router so far has its alarm set.
pub(super) type Stage = (Option<Message>, bool);

/// One router's registers.
#[derive(Default)]
pub(super) struct Registers {
    /// By word. The alarm counts as a counter that is set if it is not zero.
    counters: Vec<u32>,
    pub pause: u32,
    pub tables: u8,
    mark: u32,
    /// By stream, for its source and its sink: the ticks for which the fabric has waited for it.
    pub waits: Vec<[usize; 2]>,
    was_busy: bool,
    pub upset: UpsetRegister,
    /// A write that routing is not to feel until the flits of its own cycle have been routed.
    pending: Option<Message>,
    stage: Stage,
}

impl Registers {
    pub fn new(sizes: &ManagementParams, streams: usize) -> Self {
        Self {
            counters: vec![0; sizes.first_table_word()],
            waits: vec![[0; 2]; streams],
            ..Self::default()
        }
    }
}

impl Model<'_> {
    /// Adds one to a counter, which a read shows from `cycle` on.
    #[inline]
    pub(super) fn count(&mut self, cycle: u64, router: u32, word: usize) {
        if self.params.management.is_some() {
            self.events.add(cycle, (router, word));
        }
    }

    /// The first shard has the bridge, at which the chain begins and ends.
    pub(super) fn step_management(&mut self, now: u64, pins: &mut Pins) {
        let Some(sizes) = self.params.management else { return };
        for (router, word) in self.events.take(now) {
            let counter = &mut self.nodes[router as usize].registers.counters[word];
            *counter = counter.wrapping_add(1);
        }
        let before = self.chain_input.unwrap_or(self.chain_output());
        let mut passing = if self.shard == 0 { (self.bridge.stage, false) } else { before };
        for index in 0..self.nodes.len() {
            self.apply_write(index, &sizes);
            let onward = self.step_registers(index, &sizes, passing, &pins.streams);
            passing = std::mem::replace(&mut self.nodes[index].registers.stage, onward);
        }
        if self.shard == 0 {
            self.bridge.step(now, &sizes, before, &mut pins.bus);
        }
    }

    /// The shard's last stage of the chain.
    pub(super) fn chain_output(&self) -> Stage {
        self.nodes.last().map(|node| node.registers.stage).unwrap_or_default()
    }

    fn apply_write(&mut self, index: usize, sizes: &ManagementParams) {
        let node = &mut self.nodes[index];
        let Some(Message { word, data, .. }) = node.registers.pending.take() else { return };
        let takes_tables = node.registers.pause & 1 == 1 || node.registers.tables != tables::BUILT;
        let endpoints = &mut self.adapters[node.adapters.clone()];
        let group_word =
            word.checked_sub(sizes.first_group_word()).filter(|&it| it < sizes.group_words);
        if let Some(own) = group_word.filter(|_| takes_tables) {
            self.multicast[index].write(own, data);
        }
        if let Some((engine, trees)) = self.engines.get_mut(index).zip(self.params.collective) {
            engine.write(
                sizes,
                trees.branch_bits(
                    self.fabric.hardware().node(RouterId::at(self.first_router + index)),
                ),
                word,
                data,
                takes_tables,
            );
        }
        if word == PAUSE.index {
            let classes = (data >> FIRST_CLASS_BIT) % (1 << self.params.router.message_classes);
            node.registers.pause = classes << FIRST_CLASS_BIT | data & 1;
            endpoints
                .iter_mut()
                .for_each(|it| it.pause(if data & 1 == 1 { u32::MAX } else { classes }));
        } else if word == ID.index {
            node.registers.mark = data & MARK;
        } else if word == TABLES.index && self.params.table_state_bits() > 0 {
            if (node.registers.tables, data as u8 % 4) != (tables::BUILT, tables::LOADED) {
                node.registers.tables = data as u8 % 4;
            }
        } else if let Some(port) = (0..endpoints.len()).find(|&port| word == ISOLATE.at(port)) {
            endpoints[port].isolate(data & 1 == 1);
        } else if word == BIAS.index {
            node.bias = data % (1 << self.params.bias_bits());
        } else if word == UPSET.index && self.params.router.ecc {
            node.registers.upset = UpsetRegister(data);
        } else if let Some((table, word)) = node
            .table
            .as_mut()
            .zip(word.checked_sub(sizes.first_table_word()))
            .filter(|_| takes_tables)
        {
            table.write(word, data);
        }
    }

    fn step_registers(
        &mut self,
        index: usize,
        sizes: &ManagementParams,
        (mut message, alarm): Stage,
        pins: &[StreamPins],
    ) -> Stage {
        let is_busy = self.is_busy(index);
        let everyone = (1 << sizes.router_bits()) - 1;
        let own = message
            .as_mut()
            .filter(|it| it.router == self.first_router + index || it.router == everyone);
        let value = own.as_ref().map(|message| self.read(index, sizes, message.word, pins));
        let node = &mut self.nodes[index];
        let registers = &mut node.registers;
        let alarm = alarm || registers.counters[ALARM.index] != 0;
        registers.was_busy |= is_busy;
        match own.zip(value) {
            Some((message, _)) if message.writes && message.word == ALARM.index => {
                registers.counters[ALARM.index] = 0
            }
            Some((message, _)) if message.writes => registers.pending = Some(*message),
            Some((message, value)) => {
                let was_busy =
                    message.word == BUSY.index && std::mem::take(&mut registers.was_busy);
                message.data =
                    if message.data == 0 { value | u32::from(was_busy) } else { message.data };
            }
            None => {}
        }
        for port in 0..node.ports.len() {
            let stalls = &mut registers.counters[STALLS.at(port)];
            *stalls =
                stalls.wrapping_add(self.routers.credit_state(node.ports.start + port).0.into());
        }
        (message, alarm)
    }

    fn read(
        &self,
        index: usize,
        sizes: &ManagementParams,
        word: usize,
        pins: &[StreamPins],
    ) -> u32 {
        let (node, name) = (&self.nodes[index], NAMED | self.router_id(index).0);
        let count = node.registers.counters.get(word).copied().unwrap_or(0);
        let port = word.checked_sub(FIRST_PORT).map(|word| word / PORT_WORDS);
        let far_end = port.and_then(|port| self.far_ends[node.ports.clone()].get(port));
        let mut ingresses =
            self.adapters[node.adapters.clone()].iter().flat_map(Endpoint::ingresses);
        match far_end {
            Some(&FarEnd::Layer { cable }) if word % PORT_WORDS == LINK.index => {
                self.cables[cable as usize].link.status() | count << CORRECTIONS_BIT
            }
            Some(&FarEnd::Endpoint(at)) if word % PORT_WORDS == ISOLATE.index => {
                self.adapters[at as usize].is_isolated().into()
            }
            _ if word == ID.index => name | node.registers.mark,
            _ if word == PAUSE.index => node.registers.pause,
            _ if word == TABLES.index => {
                name * u32::from(
                    self.params.table_state_bits() > 0 && node.registers.tables == tables::BUILT,
                )
            }
            _ if word == STALLED.index => self.worst_stall(index),
            _ if word == WAITING.index => self.waiting_classes(index, pins),
            _ if word == ALARM.index => name * u32::from(count != 0),
            _ if word == MID_FRAME.index => {
                ingresses.rfind(|it| it.is_mid_frame()).map_or(0, |it| NAMED | it.id)
            }
            _ if word == BIAS.index => node.bias,
            _ if word == FLUSH.index || word == TREES_BUSY.index => {
                self.engines.get(index).map_or(0, |engine| engine.flags()[word - FLUSH.index])
            }
            _ => {
                let (all, index) =
                    if port.is_some() { (OF_PORT, word % PORT_WORDS) } else { (OF_ROUTER, word) };
                let counter = all.iter().find(|register| register.index == index);
                low_bits(count.into(), counter.map_or(0, |&counter| sizes.bits_of(counter))) as u32
            }
        }
    }

    /// Whether a frame is under way at a router, or one of its credits is out.
    pub(super) fn is_busy(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        let is_in_use = |(port, far_end): (usize, &FarEnd)| {
            !self.routers.credit_state(node.ports.start + port).1
                || self.multicast.get(index).is_some_and(|engine| !engine.is_settled(port))
                || match *far_end {
                    FarEnd::Endpoint(at) => {
                        !self.adapters[at as usize].ingresses().all(|it| it.is_settled())
                    }
                    FarEnd::Layer { cable } => self.cables[cable as usize].link.is_busy(),
                    FarEnd::Router { .. } => false,
                }
        };
        self.far_ends[node.ports.clone()].iter().enumerate().any(is_in_use)
    }
}
