use super::Message;
use super::counter::Counter;
use super::endpoint::EndpointRegisters;
use super::ports::{OTHER_MEMORIES, PortRegisters};
use super::table::Table;
use crate::bundles::{InputEvents, StreamStatus, Upsets, route_tables};
use crate::link::LinkStatus;
use crate::rtl::prelude::*;
use flitsmith_formats::registers::*;
use flitsmith_formats::{Entry, FabricParams, NodeParams};

/// A router's management registers, and one stage of their chain.
///
/// With writable tables, those and the trees take no write from a reset until the router is paused
/// or a manager has claimed it. So the rest of a load that a reset has cut short leaves them as
/// built.
///
/// A message is answered in the cycle that it passes, and a write shows in the next. The cost grows
/// with the radix times the width of the counters.
#[derive(LogicBlock, Documented)]
pub(crate) struct Registers {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// The router's number. Tie it to a constant.
    pub(crate) number: Wire<In>,
    /// The management chain, from the stage before.
    pub(crate) chain_in: Wire<In>,
    /// The management chain, to the next stage, a cycle later.
    pub(crate) chain_out: Wire<Out>,
    /// By port: a flit leaves.
    pub(crate) sent: Vec<Bit<In>>,
    /// By port: one of its VCs has no credit.
    pub(crate) stalled: Vec<Bit<In>>,
    /// By port: no credit is out and no flit is held.
    pub(crate) settled: Vec<Bit<In>>,
    /// What happened at one input.
    pub(crate) events: Vec<Wire<In, InputEvents>>,
    /// From one port's link layer.
    pub(crate) link: Vec<Wire<In, LinkStatus>>,
    /// From one port's replay buffer or egress queue.
    pub(crate) upsets: Vec<Wire<In, Upsets>>,
    /// By port: a flit is stored at this edge.
    pub(crate) arrives: Vec<Bit<In>>,
    /// Two places in the next flit stored at one port, each plus one, to be written wrong.
    pub(crate) upset: Vec<Wire<Out>>,
    /// The number of one of the router's endpoints.
    pub(crate) id: Vec<Wire<In>>,
    /// By endpoint: a frame from it is open in the fabric.
    pub(crate) mid_frame: Vec<Bit<In>>,
    /// From one endpoint's interface.
    pub(crate) streams: Vec<Wire<In, StreamStatus>>,
    /// By endpoint: it is cut off.
    pub(crate) isolated: Vec<Bit<Out>>,
    /// By message class: endpoints begin no frame.
    pub(crate) paused_classes: Vec<Bit<Out>>,
    /// Endpoints begin no collective operation.
    pub(crate) paused: Bit<Out>,
    /// The state of the tables and trees: 0 as built, 1 loading, 2 loaded.
    pub(crate) tables: Wire<Out>,
    /// What a detour must save, in flits times hops.
    pub(crate) bias: Wire<Out>,
    /// The routing table that reset loads.
    pub(crate) built: Wire<In>,
    /// The routing table as it is now.
    pub(crate) routes: Wire<Out>,
    /// The router's part of one tree, as reset loads it.
    pub(crate) built_branch: Vec<Wire<In>>,
    /// The same as it is now.
    pub(crate) branch: Vec<Wire<Out>>,
    /// The table of multicast groups that reset loads.
    pub(crate) built_groups: Wire<In>,
    /// The same as it is now.
    pub(crate) groups: Wire<Out>,
    /// By tree: its words are thrown away.
    pub(crate) flush: Wire<Out>,
    /// By tree: it has words on their way to a queue.
    pub(crate) trees_busy: Wire<In>,
    /// By port: a collective word is stored at this edge.
    pub(crate) term_arrives: Vec<Bit<In>>,
    /// As `upset`, for the next collective word.
    pub(crate) term_upset: Vec<Wire<Out>>,
    /// From the collective queues.
    pub(crate) term_upsets: Wire<In, Upsets>,
    tree: Vec<Table>,
    flushing: Reg,
    port: Vec<PortRegisters>,
    routing_table: Optional<Table>,
    group_table: Optional<Table>,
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
    word: Words,
    named: Const,
    first_port: Const,
    upset_trees: Const,
    radix: Const,
    endpoints: Const,
    has_detours: Const<bool>,
    is_writable: Const<bool>,
    ecc: Const<bool>,
}

symbols! {
    /// The words of the registers that a router has once.
    Words {
        id = ID.index,
        pause = PAUSE.index,
        busy = BUSY.index,
        alarm = ALARM.index,
        mid_frame = MID_FRAME.index,
        bias = BIAS.index,
        upset = UPSET.index,
        detours = DETOURS.index,
        unroutable = UNROUTABLE.index,
        corrected = CORRECTED.index,
        uncorrected = UNCORRECTED.index,
        flush = FLUSH.index,
        trees_busy = TREES_BUSY.index,
        tables = TABLES.index,
        stalled = STALLED.index,
        waiting = WAITING.index,
    }
}

// The body shifts by literals.
const _: () = assert!(MARK == 1 << 30 && PORT_WORDS == 8);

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
                fabric.table_entries() * Entry::shape(fabric, node).stride(fabric),
            )
        };
        let trees = fabric.collective.filter(|sizes| sizes.is_writable);
        let (tree_count, branch_bits) = trees.map_or((0, 0), |it| (it.trees, it.branch_bits(node)));
        let tree = |index| {
            let first = management.first_tree_word() + index * management.tree_words / tree_count;
            Table::new(management, first, branch_bits, branch_bits)
        };
        let groups = fabric.multicast.filter(|_| management.group_words > 0);
        let group_bits = groups.map_or(0, |sizes| sizes.table_bits());
        let tree_ports = if fabric.trees() > 0 { radix } else { 0 };
        let memories = || {
            many(radix, || OTHER_MEMORIES + fabric.banks(node))
                .into_iter()
                .chain([tree_ports.min(1)])
        };
        let bias = fabric.routing.weighing().map_or(0, |weighing| weighing.bias);
        Self {
            about: About::of::<Self>(format!("registers_{radix}")).with("writable", is_writable),
            clock: Wire::default(),
            number: Wire::new(management.router_bits()),
            chain_in: Wire::new(message.bits()),
            chain_out: Wire::new(message.bits()),
            sent: many(radix, Bit::default),
            stalled: many(radix, Bit::default),
            settled: many(radix, Bit::default),
            events: many(radix, || Wire::like(&InputEvents::shape(fabric.banks(node)))),
            link: many(radix, || Wire::like(&LinkStatus::shape())),
            upsets: many(radix, || Wire::like(&Upsets::NONE)),
            arrives: many(radix, Bit::default),
            upset: many(radix, || Wire::new(2 * UPSET_PLACE_BITS)),
            id: many(node.endpoints, || Wire::new(fabric.id_bits())),
            mid_frame: many(node.endpoints, Bit::default),
            paused: Bit::default(),
            streams: many(node.endpoints, || Wire::like(&StreamStatus::shape(fabric))),
            isolated: many(node.endpoints, Bit::default),
            paused_classes: many(fabric.router.message_classes, Bit::default),
            tables: Wire::new(fabric.table_state_bits()),
            endpoint: many(node.endpoints, || EndpointRegisters::new(fabric)),
            timer: Reg::new(index_bits(management.stall_timeout)),
            last_cycle: Const::new(management.stall_timeout - 1),
            stall: many(node.endpoints + 1, || Wire::new(32)),
            waiting: many(node.endpoints + 1, || Wire::new(fabric.router.message_classes)),
            mark: Reg::default(),
            state: Reg::new(fabric.table_state_bits()),
            loads: Bit::default(),
            class_pause: Reg::new(fabric.router.message_classes),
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
            port: (0..radix)
                .map(|port| {
                    PortRegisters::new(
                        has_layer(port).then(|| node.links[port - node.endpoints]),
                        fabric.banks(node),
                        management,
                    )
                })
                .collect(),
            routing_table: optional(is_writable, table),
            group_table: groups
                .map(|it| {
                    Table::new(
                        management,
                        management.first_group_word(),
                        group_bits,
                        it.stride * it.groups,
                    )
                })
                .into(),
            built_groups: Wire::new(group_bits),
            groups: Wire::new(group_bits),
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
            word: Words::new(management.word_bits()),
            named: Const::new(bits(NAMED as usize, 32)),
            first_port: Const::new(FIRST_PORT / PORT_WORDS),
            endpoints: Const::new(node.endpoints),
            has_detours: Const::new(fabric.routing.detours.is_some()),
            is_writable: Const::new(is_writable),
            ecc: Const::new(fabric.router.ecc),
        }
    }
}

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
            self.double[p].next = self.port[p].uncorrected.val();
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

        if self.asked.val().word == self.word.id.val() {
            self.value.next =
                self.named.val() | (bits(self.mark.q.val(), 32) << 30) | self.number.val();
            if self.writes.val() {
                self.mark.d.next = self.asked.val().data.get_bit(30);
            }
        } else if self.asked.val().word == self.word.pause.val() {
            self.value.next = (bits(self.class_pause.q.val(), 32) << self.first_class_bit.val())
                | self.pause.q.val();
            if self.writes.val() {
                self.pause.d.next = self.asked.val().data.get_bit(0);
                self.class_pause.d.next =
                    self.asked.val().data.get_bits::<FIT>(self.first_class_bit.val().index());
            }
        } else if self.asked.val().word == self.word.busy.val() {
            self.value.next = (self.was_busy.q.val() || self.is_busy.val()).into();
            if self.is_mine.val() && !self.asked.val().writes {
                self.was_busy.d.next = false;
            }
        } else if self.asked.val().word == self.word.alarm.val() {
            if self.alarm.q.val() {
                self.value.next = self.named.val() | self.number.val();
            }
            if self.writes.val() {
                self.alarm.d.next = false;
            }
        } else if self.asked.val().word == self.word.mid_frame.val() {
            for e in 0..self.id.len() {
                if self.mid_frame[e].val() {
                    self.value.next = self.named.val() | self.id[e].val();
                }
            }
        } else if self.asked.val().word == self.word.bias.val() {
            self.value.next = self.threshold.q.val();
            if self.writes.val() {
                self.threshold.d.next = self.asked.val().data.get_bits::<FIT>(0);
            }
        } else if self.writes.val() && self.asked.val().word == self.word.upset.val() {
            self.planted.d.next = self.asked.val().data;
        } else if self.has_detours.val() && self.asked.val().word == self.word.detours.val() {
            self.value.next = self.detours.value.val();
        } else if self.is_writable.val() && self.asked.val().word == self.word.unroutable.val() {
            self.value.next = self.unroutable.value.val();
        } else if self.ecc.val() && self.asked.val().word == self.word.corrected.val() {
            self.value.next = self.corrected.value.val();
        } else if self.ecc.val() && self.asked.val().word == self.word.uncorrected.val() {
            self.value.next = self.uncorrected.value.val();
        } else if self.asked.val().word == self.word.flush.val() {
            self.value.next = self.flushing.q.val();
            if self.writes.val() {
                self.flushing.d.next = self.asked.val().data.get_bits::<FIT>(0);
            }
        } else if self.asked.val().word == self.word.trees_busy.val() {
            self.value.next = self.trees_busy.val();
        } else if self.asked.val().word == self.word.tables.val() {
            if self.has_tables.val() && !self.state.q.val().any() {
                self.value.next = self.named.val() | self.number.val();
            }
            if self.writes.val()
                && (self.state.q.val().any()
                    || self.asked.val().data.get_bits::<2>(0) != self.loaded.val())
            {
                self.state.d.next = self.asked.val().data.get_bits::<FIT>(0);
            }
        } else if self.asked.val().word == self.word.stalled.val() {
            self.value.next = self.stall[self.endpoints.val().index()].val();
        } else if self.asked.val().word == self.word.waiting.val() {
            self.value.next = self.waiting[self.endpoints.val().index()].val();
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
        if self.routing_table.present.val() {
            clock!(self, clock, routing_table);
            self.routing_table.built.next = self.built.val();
            self.routing_table.write.next = self.loads.val();
            self.routing_table.word.next = self.asked.val().word;
            self.routing_table.data.next = self.asked.val().data;
            self.routes.next = self.routing_table.routes.val();
        }

        self.groups.next = 0.into();
        if self.group_table.present.val() {
            clock!(self, clock, group_table);
            self.group_table.built.next = self.built_groups.val();
            self.group_table.write.next = self.loads.val();
            self.group_table.word.next = self.asked.val().word;
            self.group_table.data.next = self.asked.val().data;
            self.groups.next = self.group_table.routes.val();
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
