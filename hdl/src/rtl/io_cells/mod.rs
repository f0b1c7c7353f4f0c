//! The primitives at the pins of a link between boards. Under `SYNTHESIS` each is made of the ECP5's cells. Otherwise it is our
//! own model of those, as the open tools have none.

mod lanes;
mod serdes;

pub(crate) use lanes::LaneCells;
pub use lanes::TAP_BITS;
pub(crate) use serdes::SerdesCells;

/// A body of Verilog, below the numbers that it names.
fn body(numbers: &[(&str, usize)], pieces: &[&str]) -> super::basics::ast::Verilog {
    let numbers = numbers.iter().map(|(name, value)| format!("localparam {name} = {value};\n"));
    super::basics::ast::Verilog::Custom(String::from_iter(numbers) + &pieces.concat())
}
