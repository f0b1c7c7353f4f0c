use super::Message;
use super::counter::Counter;
use super::endpoint::EndpointRegisters;
use super::ports::{MEMORIES, PortRegisters};
use super::table::Table;
use crate::bundles::{Entry, InputEvents, StreamStatus, Upsets, route_tables};
use crate::link::LinkStatus;
use crate::registers::*;
use crate::rtl::prelude::*;
use crate::{FabricParams, NodeParams};

const ABOUT: &str = "A router's management registers, and one stage of their chain. A message is \
    answered in the cycle that it passes, and a write shows in the next. Tables and trees take no write \
    from a reset until the router is paused or a manager has claimed it, so the rest of a load that a \
    reset has cut short leaves them as built.";

/// See [`ABOUT`]. The vectors are by port.
#[derive(LogicBlock)]
pub(crate) struct Registers {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) number: Wire<In>,
    pub(crate) chain_in: Wire<In>,
    pub(crate) chain_out: Wire<Out>,
    pub(crate) sent: Vec<Bit<In>>,
    pub(crate) stalled: Vec<Bit<In>>,
    /// No credit is out and no flit is held, on the way in or out.
    pub(crate) settled: Vec<Bit<In>>,
    pub(crate) events: Vec<Wire<In, InputEvents>>,
    pub(crate) link: Vec<Wire<In, LinkStatus>>,
    /// Of a replay buffer or an egress queue.
    pub(crate) upsets: Vec<Wire<In, Upsets>>,
    /// A flit is being stored, with these bits wrong.
    pub(crate) arrives: Vec<Bit<In>>,
    pub(crate) upset: Vec<Wire<Out>>,
    /// By endpoint.
    pub(crate) id: Vec<Wire<In>>,
    pub(crate) mid_frame: Vec<Bit<In>>,
    pub(crate) streams: Vec<Wire<In, StreamStatus>>,
    pub(crate) isolated: Vec<Bit<Out>>,
    /// By message class; and for the trees.
    pub(crate) paused_classes: Vec<Bit<Out>>,
    pub(crate) paused: Bit<Out>,
    /// The state of the tables and trees.
    pub(crate) tables: Wire<Out>,
    pub(crate) bias: Wire<Out>,
    /// The one table, if it is writable.
    pub(crate) built: Wire<In>,
    pub(crate) routes: Wire<Out>,
    /// By tree.
    pub(crate) built_branch: Vec<Wire<In>>,
    pub(crate) branch: Vec<Wire<Out>>,
    pub(crate) flush: Wire<Out>,
    pub(crate) trees_busy: Wire<In>,
    /// As `arrives`, `upset` and `upsets`, for the collective queues.
    pub(crate) term_arrives: Vec<Bit<In>>,
    pub(crate) term_upset: Vec<Wire<Out>>,
    pub(crate) term_upsets: Wire<In, Upsets>,
    tree: Vec<Table>,
    flushing: Reg,
    port: Vec<PortRegisters>,
    table: Vec<Table>,
    detours: Counter,
    unroutable: Counter,
    corrected: Counter,
    uncorrected: Counter,
    stage: Reg,
    endpoint: Vec<EndpointRegisters>,
    /// Counts the cycles between two ticks of the endpoints' stall timers.
    timer: Reg,
    last_cycle: Const,
    /// What `STALLED` and `WAITING` read for the endpoints below each.
    stall: Vec<Wire<Local>>,
    waiting: Vec<Wire<Local>>,
    mark: Reg<bool>,
    state: Reg,
    loads: Bit<Local>,
    class_pause: Reg,
    first_class_bit: Const,
    loaded: Const,
    has_tables: Const<bool>,
    pause: Reg<bool>,
    was_busy: Reg<bool>,
    alarm: Reg<bool>,
    were_dead: Reg,
    threshold: Reg,
    planted: Reg,
    asked: Wire<Local, Message>,
    answer: Wire<Local, Message>,
    is_mine: Bit<Local>,
    writes: Bit<Local>,
    value: Wire<Local>,
    is_busy: Bit<Local>,
    detoured: Vec<Bit<Local>>,
    discarded: Vec<Bit<Local>>,
    dead: Vec<Bit<Local>>,
    quiet: Vec<Bit<Local>>,
    single: Vec<Wire<Local>>,
    double: Vec<Wire<Local>>,
    named: Const,
    first_port: Const,
    upset_trees: Const,
    radix: Const,
    endpoints: Const,
    has_detours: Const<bool>,
    is_writable: Const<bool>,
    ecc: Const<bool>,
}

// The body's `match` takes only literals.
const _: () = assert!(
    ID.index == 0
        && PAUSE.index == 1
        && BUSY.index == 2
        && ALARM.index == 3
        && MID_FRAME.index == 4
        && BIAS.index == 5
        && UPSET.index == 6
        && DETOURS.index == 7
        && UNROUTABLE.index == 8
        && CORRECTED.index == 9
        && UNCORRECTED.index == 10
        && FLUSH.index == 11
        && TREES_BUSY.index == 12
        && TABLES.index == 13
        && STALLED.index == 14
        && WAITING.index == 15
        && MARK == 1 << 30
        && PORT_WORDS == 8
);

impl Registers {
    pub(crate) fn new(
        fabric: &FabricParams,
        node: &NodeParams,
        management: &ManagementParams,
    ) -> Self {
        let (radix, message) = (node.radix(), Message::shape(management));
        let counter = |sources, register| Counter::new(sources, management.bits_of(register));
        let has_layer = |port: usize| {
            port >= node.endpoints && node.links[port - node.endpoints].retry.is_some()
        };
        let is_writable = fabric.has_writable_tables();
        let table_bits = if is_writable { route_tables(fabric, node)[0].val().bits() } else { 0 };
        let table = || {
            Table::new(
                management,
                management.first_table_word(),
                table_bits,
                fabric.digits[1] * Entry::shape(fabric, node).stride(fabric),
            )
        };
        let trees = fabric.collective.filter(|sizes| sizes.is_writable);
        let (tree_count, branch_bits) = trees.map_or((0, 0), |it| (it.trees, it.branch_bits(node)));
        let tree = |index| {
            let first = management.first_tree_word() + index * management.tree_words / tree_count;
            Table::new(management, first, branch_bits, branch_bits)
        };
        let tree_ports = if fabric.trees() > 0 { radix } else { 0 };
        let memories = || many(radix, || MEMORIES).into_iter().chain([tree_ports.min(1)]);
        let bias = fabric.routing.weighing().map_or(0, |weighing| weighing.bias);
        Self {
            about: About::new(format!("registers_{radix}"), ABOUT),
            clock: Wire::default(),
            number: Wire::new(management.router_bits()),
            chain_in: Wire::new(message.bits()),
            chain_out: Wire::new(message.bits()),
            sent: many(radix, Bit::default),
            stalled: many(radix, Bit::default),
            settled: many(radix, Bit::default),
            events: many(radix, || Wire::like(&InputEvents::NONE)),
            link: many(radix, || Wire::like(&LinkStatus::shape())),
            upsets: many(radix, || Wire::like(&Upsets::NONE)),
            arrives: many(radix, Bit::default),
            upset: many(radix, || Wire::new(2 * UPSET_PLACE_BITS)),
            id: many(node.endpoints, || Wire::new(fabric.id_bits())),
            mid_frame: many(node.endpoints, Bit::default),
            paused: Bit::default(),
            streams: many(node.endpoints, || Wire::like(&StreamStatus::shape(fabric))),
            isolated: many(node.endpoints, Bit::default),
            paused_classes: many(fabric.message_classes, Bit::default),
            tables: Wire::new(fabric.table_state_bits()),
            endpoint: many(node.endpoints, || EndpointRegisters::new(fabric)),
            timer: Reg::new(index_bits(management.stall_timeout)),
            last_cycle: Const::new(management.stall_timeout - 1),
            stall: many(node.endpoints + 1, || Wire::new(32)),
            waiting: many(node.endpoints + 1, || Wire::new(fabric.message_classes)),
            mark: Reg::default(),
            state: Reg::new(fabric.table_state_bits()),
            loads: Bit::default(),
            class_pause: Reg::new(fabric.message_classes),
            first_class_bit: Const::new(FIRST_CLASS_BIT),
            loaded: Const::new(usize::from(tables::LOADED)),
            has_tables: Const::new(fabric.table_state_bits() > 0),
            bias: Wire::new(fabric.bias_bits()),
            built: Wire::new(table_bits),
            routes: Wire::new(table_bits),
            built_branch: many(tree_count, || Wire::new(branch_bits)),
            branch: many(tree_count, || Wire::new(branch_bits)),
            flush: Wire::new(tree_count),
            trees_busy: Wire::new(fabric.trees()),
            term_arrives: many(tree_ports, Bit::default),
            term_upset: many(tree_ports, || Wire::new(2 * UPSET_PLACE_BITS)),
            term_upsets: Wire::like(&Upsets::NONE),
            upset_trees: Const::new(UPSET_TREES),
            radix: Const::new(radix),
            tree: (0..tree_count).map(tree).collect(),
            flushing: Reg::new(tree_count),
            port: (0..radix).map(|port| PortRegisters::new(has_layer(port), management)).collect(),
            table: optional(is_writable, table),
            detours: counter(radix, DETOURS),
            unroutable: counter(radix, UNROUTABLE),
            corrected: counter(memories().sum(), CORRECTED),
            uncorrected: counter(memories().sum(), UNCORRECTED),
            stage: Reg::new(message.bits()),
            pause: Reg::default(),
            was_busy: Reg::default(),
            alarm: Reg::default(),
            were_dead: Reg::new(radix),
            threshold: Reg::reset_to(&bits(bias, fabric.bias_bits())),
            planted: Reg::new(32),
            asked: Wire::like(&message),
            answer: Wire::like(&message),
            is_mine: Bit::default(),
            writes: Bit::default(),
            value: Wire::new(32),
            is_busy: Bit::default(),
            detoured: many(radix, Bit::default),
            discarded: many(radix, Bit::default),
            dead: many(radix, Bit::default),
            quiet: many(radix, Bit::default),
            single: memories().map(Wire::new).collect(),
            double: memories().map(Wire::new).collect(),
            named: Const::new(bits(NAMED as usize, 32)),
            first_port: Const::new(FIRST_PORT / PORT_WORDS),
            endpoints: Const::new(node.endpoints),
            has_detours: Const::new(fabric.routing.detours.is_some()),
            is_writable: Const::new(is_writable),
            ecc: Const::new(fabric.ecc),
        }
    }
}

#[allow(clippy::collapsible_match, reason = "a hardware body has no match guards")]
impl Logic for Registers {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, detours, unroutable, corrected, uncorrected, stage, were_dead);
        dff_setup!(self, clock, pause, was_busy, alarm, threshold, planted, flushing);
        dff_setup!(self, clock, timer, mark, state, class_pause);
        self.asked.next = bits_as(self.chain_in.val(), &self.asked);
        self.is_mine.next = self.asked.val().valid
            && (self.asked.val().router == self.number.val() || self.asked.val().router.all());
        self.writes.next = self.is_mine.val() && self.asked.val().writes;
        self.paused.next = self.pause.q.val();
        for c in 0..self.paused_classes.len() {
            self.paused_classes[c].next = self.pause.q.val() || self.class_pause.q.val().get_bit(c);
        }
        self.tables.next = self.state.q.val();
        self.loads.next = self.writes.val() && (self.pause.q.val() || self.state.q.val().any());
        self.bias.next = self.threshold.q.val();

        self.value.next = 0.into();
        self.is_busy.next = !self.quiet.val().all();
        for p in 0..self.port.len() {
            clock!(self, clock, port[p]);
            self.port[p].sent.next = self.sent[p].val();
            self.port[p].stalled.next = self.stalled[p].val();
            self.port[p].link.next = self.link[p].val();
            self.port[p].word.next = self.asked.val().word.get_bits::<FIT>(0);
            if self.asked.val().word >> 3 == self.first_port.val() + p {
                self.value.next = self.port[p].value.val();
            }
            self.port[p].events.next = self.events[p].val();
            self.port[p].upsets.next = self.upsets[p].val();
            self.detoured[p].next = self.port[p].detoured.val();
            self.discarded[p].next = self.port[p].discarded.val();
            self.dead[p].next = self.port[p].dead.val();
            self.single[p].next = self.port[p].single.val();
            self.double[p].next = self.port[p].double.val();
            self.quiet[p].next = self.settled[p].val() && !self.port[p].busy.val();
            self.upset[p].next = 0.into();
            if self.planted.q.val().get_bits::<8>(0) == p {
                self.upset[p].next = self.planted.q.val().get_bits::<FIT>(8);
                if self.arrives[p].val() {
                    self.planted.d.next = 0.into();
                }
            }
        }
        self.single[self.radix.val().index()].next = self.term_upsets.val().corrected.into();
        self.double[self.radix.val().index()].next = self.term_upsets.val().failed.into();
        for p in 0..self.term_upset.len() {
            self.term_upset[p].next = 0.into();
            if self.planted.q.val().get_bits::<8>(0) == self.upset_trees.val() + p {
                self.term_upset[p].next = self.planted.q.val().get_bits::<FIT>(8);
                if self.term_arrives[p].val() {
                    self.planted.d.next = 0.into();
                }
            }
        }
        self.timer.d.next = self.timer.q.val() + 1;
        if self.timer.q.val() == self.last_cycle.val() {
            self.timer.d.next = 0.into();
        }
        self.stall[0].next = 0.into();
        self.waiting[0].next = 0.into();
        for e in 0..self.endpoint.len() {
            clock!(self, clock, endpoint[e]);
            self.endpoint[e].id.next = self.id[e].val();
            self.endpoint[e].streams.next = self.streams[e].val();
            self.endpoint[e].tick.next = self.timer.q.val() == self.last_cycle.val();
            self.endpoint[e].word.next = self.asked.val().word.get_bits::<FIT>(0);
            self.endpoint[e].data.next = self.asked.val().data.get_bit(0);
            self.endpoint[e].write.next = false;
            if self.asked.val().word >> 3 == self.first_port.val() + e {
                self.endpoint[e].write.next = self.writes.val();
                self.value.next = self.port[e].value.val() | self.endpoint[e].value.val();
            }
            self.isolated[e].next = self.endpoint[e].isolated.val();
            self.endpoint[e].worst_before.next = self.stall[e].val();
            self.stall[e + 1].next = self.endpoint[e].worst.val();
            self.waiting[e + 1].next = self.waiting[e].val() | self.endpoint[e].waiting.val();
        }
        self.detours.events.next = self.detoured.val();
        self.unroutable.events.next = self.discarded.val();
        self.corrected.events.next = self.single.val();
        self.uncorrected.events.next = self.double.val();
        self.was_busy.d.next = self.was_busy.q.val() || self.is_busy.val();

        match self.asked.val().word.index() {
            0 => {
                self.value.next =
                    self.named.val() | (bits(self.mark.q.val(), 32) << 30) | self.number.val();
                if self.writes.val() {
                    self.mark.d.next = self.asked.val().data.get_bit(30);
                }
            }
            1 => {
                self.value.next = (bits(self.class_pause.q.val(), 32)
                    << self.first_class_bit.val())
                    | self.pause.q.val();
                if self.writes.val() {
                    self.pause.d.next = self.asked.val().data.get_bit(0);
                    self.class_pause.d.next =
                        self.asked.val().data.get_bits::<FIT>(self.first_class_bit.val().index());
                }
            }
            2 => {
                self.value.next = (self.was_busy.q.val() || self.is_busy.val()).into();
                if self.is_mine.val() && !self.asked.val().writes {
                    self.was_busy.d.next = false;
                }
            }
            3 => {
                if self.alarm.q.val() {
                    self.value.next = self.named.val() | self.number.val();
                }
                if self.writes.val() {
                    self.alarm.d.next = false;
                }
            }
            4 => {
                for e in 0..self.id.len() {
                    if self.mid_frame[e].val() {
                        self.value.next = self.named.val() | self.id[e].val();
                    }
                }
            }
            5 => {
                self.value.next = self.threshold.q.val();
                if self.writes.val() {
                    self.threshold.d.next = self.asked.val().data.get_bits::<FIT>(0);
                }
            }
            6 => {
                if self.writes.val() {
                    self.planted.d.next = self.asked.val().data;
                }
            }
            7 => {
                if self.has_detours.val() {
                    self.value.next = self.detours.value.val();
                }
            }
            8 => {
                if self.is_writable.val() {
                    self.value.next = self.unroutable.value.val();
                }
            }
            9 => {
                if self.ecc.val() {
                    self.value.next = self.corrected.value.val();
                }
            }
            10 => {
                if self.ecc.val() {
                    self.value.next = self.uncorrected.value.val();
                }
            }
            11 => {
                self.value.next = self.flushing.q.val();
                if self.writes.val() {
                    self.flushing.d.next = self.asked.val().data.get_bits::<FIT>(0);
                }
            }
            12 => self.value.next = self.trees_busy.val(),
            13 => {
                if self.has_tables.val() && !self.state.q.val().any() {
                    self.value.next = self.named.val() | self.number.val();
                }
                if self.writes.val()
                    && (self.state.q.val().any()
                        || self.asked.val().data.get_bits::<2>(0) != self.loaded.val())
                {
                    self.state.d.next = self.asked.val().data.get_bits::<FIT>(0);
                }
            }
            14 => self.value.next = self.stall[self.endpoints.val().index()].val(),
            15 => self.value.next = self.waiting[self.endpoints.val().index()].val(),
            _ => {}
        }
        self.were_dead.d.next = self.dead.val();
        if self.dead.val() != self.were_dead.q.val() || (self.ecc.val() && self.double.val().any())
        {
            self.alarm.d.next = true;
        }

        for e in 0..self.endpoint.len() {
            if self.endpoint[e].alarm.val() {
                self.alarm.d.next = true;
            }
        }
        self.routes.next = 0.into();
        for _t in 0..self.table.len() {
            clock!(self, clock, table[0]);
            self.table[0].built.next = self.built.val();
            self.table[0].write.next = self.loads.val();
            self.table[0].word.next = self.asked.val().word;
            self.table[0].data.next = self.asked.val().data;
            self.routes.next = self.table[0].routes.val();
        }

        self.flush.next = self.flushing.q.val();
        for t in 0..self.tree.len() {
            clock!(self, clock, tree[t]);
            self.tree[t].built.next = self.built_branch[t].val();
            self.tree[t].write.next = self.loads.val();
            self.tree[t].word.next = self.asked.val().word;
            self.tree[t].data.next = self.asked.val().data;
            self.branch[t].next = self.tree[t].routes.val();
        }

        self.answer.next = self.asked.val();
        self.answer.next.alarm = self.asked.val().alarm || self.alarm.q.val();
        if self.is_mine.val() && !self.asked.val().writes && !self.asked.val().data.any() {
            self.answer.next.data = self.value.val();
        }
        self.stage.d.next = self.answer.val().into();
        self.chain_out.next = self.stage.q.val();
    }
}
