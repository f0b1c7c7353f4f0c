//! The logic that tests a fabric on a board: traffic, checks, LEDs, and a UART for a host.

mod checker;
mod console;
mod contributor;
mod generator;
mod held;
mod master;
mod pattern;
mod power_on;
mod rounds;
mod sequence;
mod tally;
mod tester;
mod top;
mod uart;

pub(crate) use held::Held;
pub(crate) use power_on::PowerOn;
pub(crate) use top::SelfTest;
