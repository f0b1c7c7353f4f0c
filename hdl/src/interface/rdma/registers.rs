use super::records::{Ops, Order, Packet, RegionWrite, Ring, Verdict};
use crate::interface::bus::{AxiIn, Failures};
use crate::rtl::prelude::*;
use flitsmith_formats::rdma::{HALF_BITS, REGISTER_BUS, WORD_BYTES, register};

record! {
    /// What the registers that can be written hold, by rising address.
    Written {
        /// `CONTROL`.
        control: Word,
        /// `MASK`.
        mask: Word,
        /// `WORK_BASE`.
        work_base: Word,
        /// `WORK_TAIL`.
        work_tail: Word,
        /// `COMPLETION_BASE`.
        completion_base: Word,
        /// `COMPLETION_HEAD`.
        completion_head: Word,
        /// `RECEIVE_BASE`.
        receive_base: Word,
        /// `RECEIVE_TAIL`.
        receive_tail: Word,
        /// `PEER`.
        peer: Word,
        /// `PAGE`.
        page: Word,
        /// `MODE`.
        mode: Word,
        /// `RECEIVE_HEAD`.
        receive_head: Word,
        /// `OPERAND`.
        operand: Word,
        /// `COMPARE`.
        compare: Word,
    }
}

// The body decodes by literals.
const _: () =
    assert!(register::STATE == 0x40 && register::RESULT == 0x50 && register::REGION == 0x100);

/// The registers of an RDMA interface, and its windows. A store to the first window becomes a put, which is
/// answered at once. A load becomes a get or an atomic, and is answered when that has ended.
///
/// A register is written two cycles after the write is taken.
#[derive(LogicBlock, Documented)]
pub(super) struct Registers {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The bus from the processor.
    pub(super) bus: AxiIn,
    /// The interrupt.
    pub(super) irq: Bit<Out>,
    /// The work queue.
    pub(super) work: Wire<Out, Ring>,
    /// The completion queue.
    pub(super) completions: Wire<Out, Ring>,
    /// The receive queue.
    pub(super) receives: Wire<Out, Ring>,
    /// No further operation of the work queue starts.
    pub(super) paused: Bit<Out>,
    /// For the regions.
    pub(super) region: Wire<Out, RegionWrite>,
    /// The lowest three bits of `STATE`.
    pub(super) state: Wire<In>,
    /// The memory refuses a completion, or the end of a receive.
    pub(super) loses: Bit<In>,
    /// The completions that have been written.
    pub(super) completed: Wire<In>,
    /// The receives that have been filled.
    pub(super) filled: Wire<In>,
    /// An access to a window.
    pub(super) packet: Wire<Out, Packet>,
    /// It is taken at this edge.
    pub(super) taken: Bit<In>,
    /// The end of one.
    pub(super) ended: Wire<In, Verdict>,
    /// What the last load gave.
    pub(super) result: Wire<In>,
    half: Vec<Reg>,
    halves: Vec<Wire<Local>>,
    written: Wire<Local, Written>,
    /// What has been taken from each channel, if anything.
    has_address: Reg<bool>,
    write_address: Reg,
    has_data: Reg<bool>,
    data: Reg,
    strobes: Reg,
    /// The first byte that has a strobe, and how many more have one.
    lane: Reg,
    len: Reg,
    is_run: Reg<bool>,
    has_read: Reg<bool>,
    read_address: Reg,
    /// A load from a window waits for a slot, or for its end.
    is_loading: Reg<bool>,
    is_awaited: Reg<bool>,
    is_answered: Reg<bool>,
    is_refused: Reg<bool>,
    has_value: Reg<bool>,
    has_no_value: Reg<bool>,
    value: Reg,
    short_status: Reg,
    has_lost: Reg<bool>,
    interrupts: Reg<bool>,
    lowest: Wire<Local>,
    highest: Wire<Local>,
    /// The strobes at which a run of them starts.
    starts: Wire<Local>,
    order: Wire<Local, Order>,
    /// The first byte of an access within its window.
    place: Wire<Local>,
    writes: Bit<Local>,
    stores: Bit<Local>,
    sets: Bit<Local>,
    is_atomic: Bit<Local>,
    op: Ops,
    failure: Failures,
    lanes: Const,
}

impl Registers {
    pub(super) fn new() -> Self {
        let [control, mask, work_base, work_tail, completion_base, completion_head] =
            [32; 6].map(Word::zero);
        let [receive_base, receive_tail, peer, page, mode, receive_head] = [32; 6].map(Word::zero);
        let [operand, compare] = [64; 2].map(Word::zero);
        let written = Written {
            control,
            mask,
            work_base,
            work_tail,
            completion_base,
            completion_head,
            receive_base,
            receive_tail,
            peer,
            page,
            mode,
            receive_head,
            operand,
            compare,
        };
        Self {
            about: About::of::<Self>("rdma_registers"),
            clock: Wire::default(),
            bus: AxiIn::new(REGISTER_BUS),
            irq: Bit::default(),
            work: Wire::like(&Ring::shape()),
            completions: Wire::like(&Ring::shape()),
            receives: Wire::like(&Ring::shape()),
            paused: Bit::default(),
            region: Wire::like(&RegionWrite::shape()),
            state: Wire::new(3),
            loses: Bit::default(),
            completed: Wire::new(HALF_BITS),
            filled: Wire::new(HALF_BITS),
            packet: Wire::like(&Packet::shape()),
            taken: Bit::default(),
            ended: Wire::like(&Verdict::shape()),
            result: Wire::new(64),
            half: many(register::STATE / 4, || Reg::new(32)),
            halves: many(register::STATE / 4, || Wire::new(32)),
            written: Wire::like(&written),
            has_address: Reg::default(),
            write_address: Reg::new(REGISTER_BUS.address_bits),
            has_data: Reg::default(),
            data: Reg::new(64),
            strobes: Reg::new(WORD_BYTES),
            lane: Reg::new(3),
            len: Reg::new(3),
            is_run: Reg::default(),
            has_read: Reg::default(),
            read_address: Reg::new(REGISTER_BUS.address_bits),
            is_loading: Reg::default(),
            is_awaited: Reg::default(),
            is_answered: Reg::default(),
            is_refused: Reg::default(),
            has_value: Reg::default(),
            has_no_value: Reg::default(),
            value: Reg::new(64),
            short_status: Reg::new(4),
            has_lost: Reg::default(),
            interrupts: Reg::default(),
            lowest: Wire::new(3),
            highest: Wire::new(3),
            starts: Wire::new(WORD_BYTES),
            order: Wire::like(&Order::shape()),
            place: Wire::new(12),
            writes: Bit::default(),
            stores: Bit::default(),
            sets: Bit::default(),
            is_atomic: Bit::default(),
            op: Ops::new(4),
            failure: Failures::new(2),
            lanes: Const::new(WORD_BYTES),
        }
    }
}

impl Logic for Registers {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(
            self,
            clock,
            has_address,
            write_address,
            has_data,
            data,
            strobes,
            lane,
            len,
            is_run
        );
        dff_setup!(
            self,
            clock,
            has_read,
            read_address,
            is_loading,
            is_awaited,
            is_answered,
            is_refused
        );
        dff_setup!(self, clock, has_value, has_no_value, value, short_status, has_lost, interrupts);
        self.written.next = bits_as(self.halves.val(), &self.written);
        self.work.next.base = self.written.val().work_base;
        self.work.next.mask = self.written.val().mask.get_bits::<15>(0);
        self.work.next.count = self.written.val().work_tail.get_bits::<16>(0);
        self.completions.next.base = self.written.val().completion_base;
        self.completions.next.mask = self.work.val().mask;
        self.completions.next.count = self.written.val().completion_head.get_bits::<16>(0);
        self.receives.next.base = self.written.val().receive_base;
        self.receives.next.mask = self.work.val().mask;
        self.receives.next.count = self.written.val().receive_tail.get_bits::<16>(0);
        self.paused.next = self.written.val().control.get_bit(0);
        self.irq.next = self.interrupts.q.val();
        self.interrupts.d.next = (self.written.val().control.get_bit(1)
            && self.completed.val() != self.completions.val().count)
            || (self.written.val().control.get_bit(2)
                && self.filled.val() != self.written.val().receive_head.get_bits::<16>(0));
        self.has_lost.d.next = self.has_lost.q.val() || self.loses.val();

        self.bus.awready.next = !self.has_address.q.val();
        self.bus.wready.next = !self.has_data.q.val();
        self.bus.arready.next = !self.has_read.q.val();
        self.bus.b.next = bits_as(0, &self.bus.b);
        self.bus.b.next.valid = self.is_answered.q.val();
        if self.is_refused.q.val() {
            self.bus.b.next.resp = self.failure.slverr.val();
        }
        self.bus.r.next = bits_as(0, &self.bus.r);
        self.bus.r.next.valid = self.has_value.q.val();
        self.bus.r.next.data = self.value.q.val();
        if self.has_no_value.q.val() {
            self.bus.r.next.resp = self.failure.slverr.val();
        }
        self.starts.next = self.bus.w.val().strb & !(self.bus.w.val().strb << 1);
        self.lowest.next = 0.into();
        self.highest.next = 0.into();
        for k in 0..self.lanes.val().index() {
            if self.starts.val().get_bit(k) {
                self.lowest.next = k.into();
            }
            if self.bus.w.val().strb.get_bit(k) {
                self.highest.next = k.into();
            }
        }
        if self.bus.aw.val().valid && !self.has_address.q.val() {
            self.has_address.d.next = true;
            self.write_address.d.next = self.bus.aw.val().addr;
        }
        if self.bus.w.val().valid && !self.has_data.q.val() {
            self.has_data.d.next = true;
            self.data.d.next = self.bus.w.val().data;
            self.strobes.d.next = self.bus.w.val().strb;
            self.lane.d.next = self.lowest.val();
            self.len.d.next = self.highest.val() - self.lowest.val();
            self.is_run.d.next = self.starts.val() == bits(1, 8) << self.lowest.val();
        }
        if self.bus.ar.val().valid && !self.has_read.q.val() {
            self.has_read.d.next = true;
            self.read_address.d.next = self.bus.ar.val().addr;
        }

        self.writes.next = self.has_address.q.val()
            && self.has_data.q.val()
            && !self.is_answered.q.val()
            && !self.is_loading.q.val();
        self.stores.next = self.writes.val()
            && self.write_address.q.val().get_bits::<2>(12) == 1
            && self.is_run.q.val();
        self.sets.next = self.writes.val() && !self.write_address.q.val().get_bits::<2>(12).any();
        if self.bus.bready.val() {
            self.is_answered.d.next = false;
        }
        if self.writes.val() && (self.taken.val() || !self.stores.val()) {
            self.has_address.d.next = false;
            self.has_data.d.next = false;
            self.is_answered.d.next = true;
            self.is_refused.d.next = !self.stores.val() && !self.sets.val();
        }
        for k in 0..self.half.len() {
            dff_setup!(self, clock, half[k]);
            self.halves[k].next = self.half[k].q.val();
            if self.sets.val()
                && self.write_address.q.val().get_bits::<9>(3) == k >> 1
                && self.strobes.q.val().get_bit(4 * (k & 1))
            {
                self.half[k].d.next = self.data.q.val().get_bits::<32>(32 * (k & 1));
            }
        }
        self.region.next = bits_as(0, &self.region);
        self.region.next.index = self.write_address.q.val().get_bits::<4>(4);
        self.region.next.data = self.data.q.val();
        if self.sets.val() && self.write_address.q.val().get_bits::<4>(8) == 1 {
            self.region.next.base =
                !self.write_address.q.val().get_bit(3) && self.strobes.q.val().get_bit(0);
            self.region.next.size =
                !self.write_address.q.val().get_bit(3) && self.strobes.q.val().get_bit(4);
            self.region.next.key =
                self.write_address.q.val().get_bit(3) && self.strobes.q.val().get_bit(0);
        }
        if self.sets.val()
            && self.write_address.q.val().get_bits::<9>(3) == 8
            && self.strobes.q.val().get_bit(4)
        {
            self.short_status.d.next = 0.into();
        } else if self.ended.val().valid && !self.short_status.q.val().any() {
            self.short_status.d.next = self.ended.val().status;
        }

        self.is_atomic.next = self.read_address.q.val().get_bit(13);
        self.packet.next = bits_as(0, &self.packet);
        self.packet.next.valid =
            self.stores.val() || (self.is_loading.q.val() && !self.is_awaited.q.val());
        self.packet.next.is_fenced = !self.written.val().mode.get_bit(11);
        self.packet.next.target = self.written.val().peer.get_bits::<16>(0);
        self.packet.next.to_register = self.is_loading.q.val();
        self.packet.next.compare = self.written.val().compare;
        self.packet.next.order = self.order.val();
        self.packet.next.ticket.is_short = true;
        self.order.next = bits_as(0, &self.order);
        self.order.next.is_inline = true;
        self.order.next.key = self.written.val().peer.get_bits::<16>(16);
        self.order.next.span = bits(self.packet.val().len, 4) + 1;
        self.order.next.offset = ((self.written.val().page >> 12) << 12) | self.place.val();
        self.order.next.op = self.op.put.val();
        self.order.next.data = self.data.q.val();
        self.place.next =
            ((self.write_address.q.val().get_bits::<12>(0) >> 3) << 3) | self.lane.q.val();
        self.packet.next.local = self.lane.q.val();
        self.packet.next.len = self.len.q.val();
        if self.is_loading.q.val() {
            self.order.next.op = self.op.get.val();
            self.order.next.data = self.written.val().operand;
            self.place.next = (self.read_address.q.val().get_bits::<12>(0) >> 3) << 3;
            self.packet.next.local = 0.into();
            self.packet.next.len = 7.into();
            if self.is_atomic.val() {
                self.order.next.op = self.written.val().mode.get_bits::<4>(0) | self.op.add.val();
                if !self.written.val().mode.get_bit(9) {
                    self.place.next = (self.read_address.q.val().get_bits::<12>(0) >> 2) << 2;
                    self.packet.next.len = 3.into();
                }
            }
        }

        if self.has_value.q.val() {
            self.has_value.d.next = !self.bus.rready.val();
            self.has_read.d.next = !self.bus.rready.val();
        } else if self.is_awaited.q.val() {
            self.value.d.next = self.result.val();
            self.has_value.d.next = self.ended.val().valid;
            self.has_no_value.d.next = self.ended.val().valid && self.ended.val().status.any();
            self.is_awaited.d.next = !self.ended.val().valid;
            self.is_loading.d.next = !self.ended.val().valid;
        } else if self.is_loading.q.val() {
            self.is_awaited.d.next = self.taken.val();
        } else if self.has_read.q.val() && self.read_address.q.val().get_bits::<2>(12).xor() {
            self.is_loading.d.next = !(self.has_address.q.val() && self.has_data.q.val());
        } else if self.has_read.q.val() {
            self.has_value.d.next = true;
            self.has_no_value.d.next = self.read_address.q.val().get_bit(13);
            self.value.d.next = 0.into();
            if self.read_address.q.val().get_bits::<11>(3) == 8 {
                self.value.d.next = (bits(self.short_status.q.val(), 64) << 32)
                    | (bits(self.has_lost.q.val(), 4) << 3)
                    | self.state.val();
            } else if self.read_address.q.val().get_bits::<11>(3) == 9 {
                self.value.d.next = (bits(self.filled.val(), 64) << 32) | self.completed.val();
            } else if self.read_address.q.val().get_bits::<11>(3) == 10 {
                self.value.d.next = self.result.val();
            }
        }
    }
}
