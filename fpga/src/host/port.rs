//! Requests and replies over a serial port.

use crate::self_test::BAUD;
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::self_test_map::{REPLY, START, check};
use serialport::{ClearBuffer, SerialPort};
use std::time::{Duration, Instant};

const TRIES: usize = 3;
const PATIENCE: Duration = Duration::from_millis(1_500);
const REPLY_BYTES: usize = 7;

pub(super) struct Port {
    pub name: String,
    serial: Box<dyn SerialPort>,
}

impl Port {
    pub fn open(name: &str) -> Result<Self, Error> {
        let serial = serialport::new(name, BAUD).timeout(PATIENCE / 10).open().map_err(|error| {
            let fix = "give the board's serial port, such as /dev/ttyUSB0, or one that `flitsmith board sim` prints";
            Error::input(format!("cannot open {name}: {error}"), fix)
        })?;
        Ok(Self { name: name.into(), serial })
    }

    pub fn read(&mut self, address: u32) -> Result<u32, Error> {
        self.access(false, address, 0)
    }

    pub fn write(&mut self, address: u32, value: u32) -> Result<(), Error> {
        self.access(true, address, value).map(drop)
    }

    pub fn fault(&self, problem: &str) -> Error {
        let fix = format!(
            "check the cable, and that the board holds a bitstream from `flitsmith synth`; the rate is {BAUD} baud"
        );
        Error::new(ErrorKind::Tool, format!("{}: {problem}", self.name), fix)
    }

    fn access(&mut self, writes: bool, address: u32, data: u32) -> Result<u32, Error> {
        let word = u64::from(address) << 32 | u64::from(data);
        let mut request = vec![START | u8::from(writes)];
        request.extend((0..9).map(|group| (word >> (7 * group)) as u8 & 0x7f));
        request.push(request.iter().fold(0, |sum, &byte| check(sum, byte)));
        let mut has_heard = false;
        for _ in 0..TRIES {
            let _ = self.serial.clear(ClearBuffer::Input);
            self.serial
                .write_all(&request)
                .map_err(|error| self.fault(&format!("cannot write to the port: {error}")))?;
            match self.reply(&mut has_heard)? {
                Some((true, value)) => return Ok(value),
                Some(_) => {
                    return Err(self.fault(&format!("the board has no register at {address:#x}")));
                }
                None => {}
            }
        }
        Err(self.fault(if has_heard {
            "the board's answers are garbled"
        } else {
            "the board does not answer"
        }))
    }

    /// The `okay` and the value of the first good reply that comes in time.
    fn reply(&mut self, has_heard: &mut bool) -> Result<Option<(bool, u32)>, Error> {
        let (deadline, mut bytes) = (Instant::now() + PATIENCE, Vec::new());
        while Instant::now() < deadline {
            let mut byte = [0];
            match self.serial.read(&mut byte) {
                Ok(1) => *has_heard = true,
                Err(error) if error.kind() == std::io::ErrorKind::TimedOut => continue,
                _ => return Err(self.fault("the port has closed")),
            }
            bytes.push(byte[0]);
            let Some([first, groups @ .., sum]) = bytes.last_chunk::<REPLY_BYTES>() else {
                continue;
            };
            let is_framed =
                *first & !1 == START | REPLY && groups.iter().all(|byte| byte & START == 0);
            if is_framed
                && groups.iter().fold(check(0, *first), |sum, &byte| check(sum, byte)) == *sum
            {
                let value =
                    groups.iter().rev().fold(0, |value, &byte| value << 7 | u32::from(byte));
                return Ok(Some((first & 1 == 1, value)));
            }
        }
        Ok(None)
    }
}
