//! Pin constraints in the form that each family's nextpnr reads.

use crate::{Board, Family, Pull};
use askama::Template;

/// One bit of a top level's port, and where it is.
#[derive(Clone, Debug)]
pub struct Pin {
    pub port: String,
    pub site: String,
    pub pull: Pull,
    /// It is the true pin of a differential pair.
    pub is_pair: bool,
    /// It has steep edges.
    pub is_fast: bool,
    /// The rate of the clock that it brings.
    pub clock_mhz: Option<f64>,
}

impl Pin {
    pub fn new(port: impl ToString, site: impl ToString, pull: Pull) -> Self {
        let (port, site) = (port.to_string(), site.to_string().to_uppercase());
        Self { port, site, pull, is_pair: false, is_fast: false, clock_mhz: None }
    }

    fn standard(&self, board: &Board) -> String {
        match (self.is_pair, &board.pair_standard) {
            (true, Some(standard)) => standard.to_string().to_uppercase(),
            (true, None) => board.standard_of(&self.site) + "D",
            (false, _) => board.standard_of(&self.site),
        }
    }
}

impl Pull {
    fn name(self) -> String {
        format!("{self:?}").to_uppercase()
    }
}

macro_rules! format_of {
    ($name:ident, $path:literal) => {
        #[derive(Template)]
        #[template(path = $path)]
        struct $name<'a> {
            board: &'a Board,
            pins: &'a [Pin],
        }
    };
}
format_of!(Lpf, "pins.lpf");
format_of!(Pcf, "pins.pcf");
format_of!(Cst, "pins.cst");

impl Board {
    /// The name and the text of a file that places `pins`, the held pins, and the oscillator as `osc`.
    pub fn constraints(&self, pins: &[Pin]) -> (String, String) {
        let held: Vec<_> =
            self.held_pins().map(|(port, pin, _)| Pin::new(port, pin, Pull::None)).collect();
        let (board, pins) =
            (self, &[&[Pin::new("osc", &self.clock.pin, Pull::None)], pins, &held].concat());
        match self.fpga.family {
            Family::Ecp5 => ("pins.lpf".into(), Lpf { board, pins }.to_string()),
            Family::Ice40 => ("pins.pcf".into(), Pcf { board, pins }.to_string()),
            Family::Gowin => ("pins.cst".into(), Cst { board, pins }.to_string()),
        }
    }
}
