//! A pseudo-terminal at the far end of a simulated board's UART.

use flitsmith_base::{Error, ErrorKind};
use serialport::{SerialPort, TTYPort};
use std::collections::VecDeque;
use std::io::{Read, Write};

/// A simulated UART is this quick, as a simulation is slow.
pub(super) const BIT_CYCLES: u64 = 4;
/// A start bit, a byte, a stop bit and a rest.
const FRAME_BITS: u64 = 11;
/// Cycles between two looks at the terminal.
const POLL_CYCLES: u64 = 64;

pub(super) struct Terminal {
    pub path: String,
    near: TTYPort,
    /// Held open, so that the terminal outlives each host.
    _far: TTYPort,
    waiting: VecDeque<u8>,
    cycle: u64,
    /// A byte in each direction, and the cycle in which it began.
    sending: Option<(u8, u64)>,
    hearing: Option<(u8, u64)>,
}

impl Terminal {
    pub fn open() -> Result<Self, Error> {
        let refuse = |error| {
            Error::new(
                ErrorKind::Tool,
                format!("cannot make a pseudo-terminal: {error}"),
                "check /dev/ptmx",
            )
        };
        let (near, far) = TTYPort::pair().map_err(refuse)?;

        let path = far.name().unwrap_or_default();
        Ok(Self {
            path,
            near,
            _far: far,
            waiting: VecDeque::new(),
            cycle: 0,
            sending: None,
            hearing: None,
        })
    }

    /// Takes the board's output in one cycle, and gives its input.
    pub fn step(&mut self, tx: bool) -> bool {
        self.cycle += 1;
        if self.cycle.is_multiple_of(POLL_CYCLES)
            && self.waiting.is_empty()
            && self.near.bytes_to_read().is_ok_and(|count| count > 0)
        {
            let mut bytes = [0; 64];
            let count = self.near.read(&mut bytes).unwrap_or(0);
            self.waiting.extend(&bytes[..count]);
        }
        self.hearing = self.hearing.or((!tx).then_some((0, self.cycle)));
        if let Some((byte, began)) = self
            .hearing
            .as_mut()
            .filter(|(_, began)| (self.cycle - *began) % BIT_CYCLES == BIT_CYCLES / 2)
        {
            if (self.cycle - *began) / BIT_CYCLES < 9 {
                *byte = *byte >> 1 | u8::from(tx) << 7;
            } else {
                // With no host to read them, bytes are lost as on a real line.
                let _ = self.near.write(&[*byte]);
                self.hearing = None;
            }
        }
        let is_busy = |(_, began): &(u8, u64)| self.cycle < began + FRAME_BITS * BIT_CYCLES;
        self.sending =
            self.sending.filter(is_busy).or_else(|| Some((self.waiting.pop_front()?, self.cycle)));
        self.sending.is_none_or(|(byte, began)| {
            (u64::from(byte) << 1 | 3 << 9) >> ((self.cycle - began) / BIT_CYCLES) & 1 == 1
        })
    }
}
