use crate::rtl::prelude::*;

pub(super) const DIVISOR_BITS: usize = 12;

/// A UART with 8 data bits, no parity and one stop bit.
///
/// A byte takes ten bit times. Its size is fixed.
#[derive(LogicBlock, Documented)]
pub(super) struct Uart {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The cycles of one bit, less one; at least 3.
    pub(super) bit_cycles: Wire<In>,
    /// The line from the host. It needs no relation to the clock.
    pub(super) rx: Bit<In>,
    /// The line to the host.
    pub(super) tx: Bit<Out>,
    /// Pulses when a byte has arrived.
    pub(super) received: Bit<Out>,
    /// That byte.
    pub(super) byte_in: Wire<Out>,
    /// Sends `byte_out`, if the UART is idle.
    pub(super) send: Bit<In>,
    /// The byte to send.
    pub(super) byte_out: Wire<In>,
    /// No byte is being sent.
    pub(super) idle: Bit<Out>,
    sampler: Synchroniser,
    rx_timer: Reg,
    rx_left: Reg,
    rx_bits: Reg,
    rx_done: Reg<bool>,
    tx_timer: Reg,
    tx_left: Reg,
    /// Inverted, so that the line is high at power-on.
    tx_bits: Reg,
}

impl Uart {
    pub(super) fn new() -> Self {
        Self {
            about: About::of::<Self>("uart"),
            clock: Wire::default(),
            bit_cycles: Wire::new(DIVISOR_BITS),
            rx: Bit::default(),
            tx: Bit::default(),
            received: Bit::default(),
            byte_in: Wire::new(8),
            send: Bit::default(),
            byte_out: Wire::new(8),
            idle: Bit::default(),
            sampler: Synchroniser::new(1),
            rx_timer: Reg::new(DIVISOR_BITS),
            rx_left: Reg::new(4),
            rx_bits: Reg::new(8),
            rx_done: Reg::default(),
            tx_timer: Reg::new(DIVISOR_BITS),
            tx_left: Reg::new(4),
            tx_bits: Reg::new(9),
        }
    }
}

impl Logic for Uart {
    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, rx_timer, rx_left, rx_bits, rx_done, tx_timer, tx_left, tx_bits);
        self.sampler.clk.next = self.clock.val().clk;
        self.sampler.foreign.next = (!self.rx.val()).into();
        self.rx_done.d.next = false;
        self.rx_timer.d.next = self.rx_timer.q.val() - 1;
        if !self.rx_left.q.val().any() {
            self.rx_timer.d.next = self.bit_cycles.val() >> 1;
            if self.sampler.safe.val().any() {
                self.rx_left.d.next = 10.into();
            }
        } else if !self.rx_timer.q.val().any() {
            self.rx_timer.d.next = self.bit_cycles.val();
            self.rx_left.d.next = self.rx_left.q.val() - 1;
            if self.rx_left.q.val() == 1 {
                self.rx_done.d.next = !self.sampler.safe.val().any();
            } else if self.rx_left.q.val() == 10 && !self.sampler.safe.val().any() {
                self.rx_left.d.next = 0.into();
            } else {
                self.rx_bits.d.next =
                    (self.rx_bits.q.val() >> 1) | (bits(!self.sampler.safe.val(), 8) << 7);
            }
        }
        self.received.next = self.rx_done.q.val();
        self.byte_in.next = self.rx_bits.q.val();

        self.idle.next = !self.tx_left.q.val().any();
        self.tx.next = !self.tx_bits.q.val().get_bit(0);
        self.tx_timer.d.next = self.tx_timer.q.val() - 1;
        if self.idle.val() {
            self.tx_timer.d.next = self.bit_cycles.val();
            if self.send.val() {
                self.tx_bits.d.next = (bits(!self.byte_out.val(), 9) << 1) | 1;
                self.tx_left.d.next = 10.into();
            }
        } else if !self.tx_timer.q.val().any() {
            self.tx_timer.d.next = self.bit_cycles.val();
            self.tx_bits.d.next = self.tx_bits.q.val() >> 1;
            self.tx_left.d.next = self.tx_left.q.val() - 1;
        }
    }
}
