use super::uart::{DIVISOR_BITS, Uart};
use crate::rtl::prelude::*;

/// Takes requests from a UART, and answers each that has a good check. A first byte always begins a
/// new request.
///
/// A request takes 11 bytes on the line, and its answer 7. Its size is fixed.
#[derive(LogicBlock, Documented)]
pub(super) struct Console {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The cycles of one bit on the UART, less one; at least 3.
    pub(super) bit_cycles: Wire<In>,
    /// From the host.
    pub(super) rx: Bit<In>,
    /// To the host.
    pub(super) tx: Bit<Out>,
    /// There is a request. It stays until it is `done`.
    pub(super) pending: Bit<Out>,
    /// It is a write.
    pub(super) writes: Bit<Out>,
    /// Its address.
    pub(super) address: Wire<Out>,
    /// The word to write.
    pub(super) data: Wire<Out>,
    /// The request has been carried out.
    pub(super) done: Bit<In>,
    /// It succeeded.
    pub(super) okay: Bit<In>,
    /// The word that was read.
    pub(super) result: Wire<In>,
    uart: Uart,
    word: Reg,
    /// Whether the request writes; then whether it succeeded.
    flag: Reg<bool>,
    sum: Reg,
    to_hear: Reg,
    to_tell: Reg,
    waiting: Reg<bool>,
    turned: Wire<Local>,
    told: Wire<Local>,
}

impl Console {
    pub(super) fn new() -> Self {
        Self {
            about: About::of::<Self>("console"),
            clock: Wire::default(),
            bit_cycles: Wire::new(DIVISOR_BITS),
            rx: Bit::default(),
            tx: Bit::default(),
            pending: Bit::default(),
            writes: Bit::default(),
            address: Wire::new(31),
            data: Wire::new(32),
            done: Bit::default(),
            okay: Bit::default(),
            result: Wire::new(32),
            uart: Uart::new(),
            word: Reg::data(&Word::zero(63)),
            flag: Reg::default(),
            sum: Reg::new(7),
            to_hear: Reg::new(4),
            to_tell: Reg::new(3),
            waiting: Reg::default(),
            turned: Wire::new(7),
            told: Wire::new(8),
        }
    }
}

impl Logic for Console {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, uart);
        dff_setup!(self, clock, word, flag, sum, to_hear, to_tell, waiting);
        self.uart.bit_cycles.next = self.bit_cycles.val();
        self.uart.rx.next = self.rx.val();
        self.tx.next = self.uart.tx.val();
        self.pending.next = self.waiting.q.val();
        self.writes.next = self.flag.q.val();
        self.data.next = self.word.q.val().get_bits::<FIT>(0);
        self.address.next = self.word.q.val().get_bits::<FIT>(32);
        self.turned.next = (self.sum.q.val() << 1) | (self.sum.q.val() >> 6);

        self.told.next = bits(self.word.q.val(), 7);
        if self.to_tell.q.val() == 7 {
            self.told.next = bits(self.flag.q.val(), 8) | 192;
        } else if self.to_tell.q.val() == 1 {
            self.told.next = self.sum.q.val();
        }
        self.uart.byte_out.next = self.told.val();
        self.uart.send.next = self.to_tell.q.val().any();

        if self.waiting.q.val() {
            self.sum.d.next = 0.into();
            if self.done.val() {
                self.waiting.d.next = false;
                self.word.d.next = self.result.val();
                self.flag.d.next = self.okay.val();
                self.to_tell.d.next = 7.into();
            }
        } else if self.to_tell.q.val().any() {
            if self.uart.idle.val() {
                self.to_tell.d.next = self.to_tell.q.val() - 1;
                self.sum.d.next = self.turned.val() + bits(self.told.val(), 7);
                if self.to_tell.q.val() != 7 {
                    self.word.d.next = self.word.q.val() >> 7;
                }
            }
        } else if self.uart.received.val() {
            if self.uart.byte_in.val().get_bit(7) {
                self.flag.d.next = self.uart.byte_in.val().get_bit(0);
                self.sum.d.next = bits(self.uart.byte_in.val(), 7);
                self.to_hear.d.next = 10.into();
            } else if self.to_hear.q.val() == 1 {
                self.waiting.d.next = self.uart.byte_in.val() == self.sum.q.val();
                self.to_hear.d.next = 0.into();
            } else if self.to_hear.q.val().any() {
                self.word.d.next =
                    (self.word.q.val() >> 7) | (bits(self.uart.byte_in.val(), 63) << 56);
                self.sum.d.next = self.turned.val() + bits(self.uart.byte_in.val(), 7);
                self.to_hear.d.next = self.to_hear.q.val() - 1;
            }
        }
    }
}
