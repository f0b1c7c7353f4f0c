//! The logic that tests a fabric on a board: traffic, checks, LEDs, and a UART for a host.

mod cable_meter;
mod checker;
mod console;
mod contributor;
mod event_counter;
mod generator;
mod held;
mod master;
mod pattern;
mod power_on;
mod rounds;
mod sequence;
mod tester;
mod top;
mod uart;

pub(crate) use held::Held;
pub(crate) use power_on::PowerOn;
pub use power_on::PowerOnPort;
pub(crate) use top::SelfTest;
pub use top::SelfTestPort;
