//! The management registers, their chain, and the AXI4-Lite port.

use super::Model;
use super::endpoint::Endpoint;
use super::wiring::FarEnd;
use crate::engine::BusPins;
use flitsmith_hdl::ManagementParams;
use flitsmith_hdl::registers::*;
use flitsmith_net::RouterId;

#[derive(Clone, Copy)]
struct Message {
    writes: bool,
    router: usize,
    word: usize,
    data: u32,
}

/// One stage of the chain: a message, and whether a router so far has its alarm set.
type Stage = (Option<Message>, bool);

/// One router's registers.
#[derive(Default)]
pub(super) struct Registers {
    /// By word. The alarm counts as a counter that is set if it is not zero.
    counters: Vec<u32>,
    pub paused: bool,
    was_busy: bool,
    pub planted: u32,
    /// A write that routing is not to feel until the flits of its own cycle have been routed.
    pending: Option<Message>,
    stage: Stage,
}

impl Registers {
    pub fn new(sizes: &ManagementParams) -> Self {
        Self { counters: vec![0; sizes.first_table_word()], ..Self::default() }
    }
}

#[derive(Default)]
pub(super) struct Bridge {
    pub pins: BusPins,
    write: Option<(u32, u32)>,
    written: bool,
    /// The cycle in which the read under way is back.
    due: Option<u64>,
    answer: Option<(u32, bool)>,
    irq: bool,
    stage: Option<Message>,
}

impl Bridge {
    /// `back` is the end of the chain.
    fn step(&mut self, now: u64, sizes: &ManagementParams, back: Stage) {
        let read_ready = self.write.is_none() && self.due.is_none() && self.answer.is_none();
        let (written, answer, irq) = (self.written, self.answer.take(), self.irq);
        self.pins = BusPins { write_ready: true, written, read_ready, answer, irq, ..self.pins };
        let message = |writes, address: u32, data| {
            let index = address as usize / 4;
            address.is_multiple_of(4).then_some(Message {
                writes,
                router: index >> sizes.word_bits(),
                word: index % (1 << sizes.word_bits()),
                data,
            })
        };
        let posted = std::mem::replace(&mut self.write, self.pins.write);
        let read = self.pins.read.filter(|_| read_ready);
        self.stage = posted
            .map(|(to, data)| message(true, to, data))
            .or(read.map(|at| message(false, at, 0)))
            .flatten();
        (self.written, self.irq) = (posted.is_some(), back.1);
        if self.due.take_if(|due| *due == now).is_some() {
            self.answer = Some(back.0.map_or((0, false), |message| (message.data, true)));
        }
        self.due = read.map(|_| now + sizes.routers as u64 + 1).or(self.due);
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

    /// A fabric with registers is never cut into shards.
    pub(super) fn step_management(&mut self, now: u64) {
        let Some(sizes) = self.params.management else { return };
        for (router, word) in self.events.take(now) {
            let counter = &mut self.sites[router as usize].registers.counters[word];
            *counter = counter.wrapping_add(1);
        }
        let mut passing = (self.bridge.stage, false);
        for index in 0..self.sites.len() {
            self.apply_write(index, &sizes);
            let onward = self.step_registers(index, &sizes, passing);
            passing = std::mem::replace(&mut self.sites[index].registers.stage, onward);
        }
        self.bridge.step(now, &sizes, passing);
    }

    fn apply_write(&mut self, index: usize, sizes: &ManagementParams) {
        let site = &mut self.sites[index];
        let Some(Message { word, data, .. }) = site.registers.pending.take() else { return };
        if let Some((engine, trees)) = self.engines.get_mut(index).zip(self.params.collective) {
            engine.write(
                sizes,
                trees.branch_bits(self.fabric.hardware().node(RouterId::at(index))),
                word,
                data,
            );
        }
        if word == PAUSE.index {
            site.registers.paused = data & 1 == 1;
            self.adapters[site.adapters.clone()].iter_mut().for_each(|it| it.pause(data & 1 == 1));
        } else if word == BIAS.index {
            site.bias = data % (1 << self.params.bias_bits());
        } else if word == UPSET.index && self.params.ecc {
            site.registers.planted = data;
        } else if let Some((table, word)) =
            site.table.as_mut().zip(word.checked_sub(sizes.first_table_word()))
        {
            table.write(word, data);
        }
    }

    fn step_registers(
        &mut self,
        index: usize,
        sizes: &ManagementParams,
        (mut message, alarm): Stage,
    ) -> Stage {
        let is_busy = self.is_busy(index);
        let everyone = (1 << sizes.router_bits()) - 1;
        let own = message.as_mut().filter(|it| it.router == index || it.router == everyone);
        let value = own.as_ref().map(|message| self.read(index, sizes, message.word));
        let site = &mut self.sites[index];
        let registers = &mut site.registers;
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
        for port in 0..site.ports.len() {
            let stalls = &mut registers.counters[STALLS.at(port)];
            *stalls = stalls.wrapping_add(site.router.credit_state(port).0.into());
        }
        (message, alarm)
    }

    fn read(&self, index: usize, sizes: &ManagementParams, word: usize) -> u32 {
        let (site, name) = (&self.sites[index], NAMED | index as u32);
        let count = site.registers.counters.get(word).copied().unwrap_or(0);
        let port = word.checked_sub(FIRST_PORT).map(|word| word / PORT_WORDS);
        let far_end = port.and_then(|port| self.far_ends[site.ports.clone()].get(port));
        let mut ingresses =
            self.adapters[site.adapters.clone()].iter().flat_map(Endpoint::ingresses);
        match far_end {
            Some(&FarEnd::Layer { cable, .. }) if word % PORT_WORDS == LINK.index => {
                let link = &self.cables[cable as usize].link;
                u32::from(link.state) | u32::from(link.dead) << 2
            }
            _ if word == ID.index => name,
            _ if word == PAUSE.index => site.registers.paused.into(),
            _ if word == ALARM.index => name * u32::from(count != 0),
            _ if word == MID_FRAME.index => {
                ingresses.rfind(|it| it.is_mid_frame()).map_or(0, |it| NAMED | it.id)
            }
            _ if word == BIAS.index => site.bias,
            _ if word == FLUSH.index || word == TREES_BUSY.index => {
                self.engines.get(index).map_or(0, |engine| engine.flags()[word - FLUSH.index])
            }
            _ => (u64::from(count) % (1 << sizes.counter_bits)) as u32,
        }
    }

    /// Whether a frame is under way at a router, or one of its credits is out.
    pub(super) fn is_busy(&self, index: usize) -> bool {
        let site = &self.sites[index];
        let is_in_use = |(port, far_end): (usize, &FarEnd)| {
            !site.router.credit_state(port).1
                || match *far_end {
                    FarEnd::Endpoint(at) => {
                        !self.adapters[at as usize].ingresses().all(|it| it.is_settled())
                    }
                    FarEnd::Layer { cable, .. } => self.cables[cable as usize].link.is_busy(),
                    FarEnd::Router { .. } => false,
                }
        };
        self.far_ends[site.ports.clone()].iter().enumerate().any(is_in_use)
    }
}
