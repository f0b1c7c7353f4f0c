//! A board's top level: its PLL, its reset and its pins, round the self-test or a user's design.

use crate::Placement;
use askama::Template;
use flitsmith_base::Error;
use flitsmith_constraints::{Active, Board, ClockSource, Family, Pin, Pll, Pull, link_constraints};
use flitsmith_formats::PhyKind;
use flitsmith_gen::emit::{LINK_CLOCK, Role, Top, known, literal, modules};
use flitsmith_hdl::{Emitter, Module, ModulePort, PowerOnPort};

#[derive(Template)]
#[template(path = "pll.v")]
struct PllCell<'a> {
    name: &'a str,
    board: &'a Board,
    source: ClockSource,
}

impl PllCell<'_> {
    /// The loop filter of an iCE40, by the rate at its phase detector.
    fn filter_range(pll: &Pll) -> usize {
        1 + [17.0, 26.0, 44.0, 66.0, 101.0].iter().filter(|&&mhz| pll.detector_mhz >= mhz).count()
    }
}

/// The Verilog of one board.
pub(crate) struct Design {
    /// Paths and texts, `files.f` and the pin constraints among them.
    pub files: Vec<(String, String)>,
    /// All but the PLL and the reset. Its text is empty if the user's files have it.
    pub core: Module,
    pub top: Module,
    /// The names of a module and of a file.
    pub pll: String,
    pub constraints: String,
}

impl Placement<'_> {
    /// A top level that has the wires `clk` and `rst`, and the module of its PLL.
    pub(crate) fn frame(
        &self,
        part: usize,
        name: &str,
        emitter: &mut Emitter,
    ) -> Result<(Top, Module), Error> {
        let (board, source) = (&self.boards[part], self.clocks[part]);
        let pll_name = format!("{name}_pll");
        let mut ports = vec![
            ModulePort::new("osc", 1, true, "From the board's oscillator."),
            ModulePort::new("clk", 1, false, "The fabric's clock."),
            ModulePort::new("locked", 1, false, "That clock is stable."),
        ];
        ports.extend(
            source.has_link_clock.then(|| ModulePort::new(LINK_CLOCK, 1, false, "Twice as fast.")),
        );
        let pll_cell = Module {
            text: PllCell { name: &pll_name, board, source }.to_string(),
            name: pll_name.clone(),
            ports,
        };
        let mut top = Top::new(
            format!("{name}_board"),
            "A board's top level: its clock, its reset and its pins.",
        );
        top.add("pll".into(), &pll_cell, |top, port| match port.is_input {
            true => top.port(port.name.clone(), port, Role::Other),
            false => top.wire(port.name.clone(), 1),
        });
        let rests_high = board.button.as_ref().is_some_and(|button| button.active == Active::Low);
        top.add("power_on".into(), emitter.power_on(rests_high)?, |top, port| {
            match known(port.field()) {
                PowerOnPort::Rst => top.wire(port.name.clone(), 1),
                PowerOnPort::Button if board.button.is_some() => {
                    top.port(port.name.clone(), port, Role::Other)
                }
                PowerOnPort::Button => literal(&0u8.into(), 1),
                PowerOnPort::Clk | PowerOnPort::Locked => port.name.clone(),
            }
        });
        Ok((top, pll_cell))
    }

    /// The ports that stand for the cables of a SERDES in simulation. On a board they lead nowhere.
    pub(crate) fn unplaced_ports(&self, part: usize) -> Vec<String> {
        let ends =
            self.share(part).phy_ends().into_iter().filter(|end| end.phy.kind == PhyKind::Serdes);
        ends.flat_map(|end| ["tx", "rx"].map(|way| format!("{}_{way}", end.name()))).collect()
    }

    /// The pins that a top level can have by their names alone.
    pub(crate) fn named_pins(&self, part: usize) -> Result<Vec<Pin>, Error> {
        let (board, mut pins) = (&self.boards[part], self.link_pins(part)?);
        pins.extend([
            Pin::new("uart_tx", &board.uart.tx, Pull::None),
            Pin::new("uart_rx", &board.uart.rx, Pull::Up),
        ]);
        let leds = board.leds.pins.iter().enumerate();
        pins.extend(leds.map(|(index, pin)| Pin::new(format!("led{index}"), pin, Pull::None)));
        pins.extend(board.button.iter().map(|button| Pin::new("button", &button.pin, button.pull)));
        Ok(pins)
    }

    /// Adds the held pins to a [`frame`](Self::frame) that has `core` in it, and places its ports.
    /// `inner` are the other modules that `emitter` lacks.
    pub(crate) fn finish(
        &self,
        part: usize,
        (mut top, pll): (Top, Module),
        core: Module,
        mut inner: Vec<Module>,
        mut emitter: Emitter,
    ) -> Result<Design, Error> {
        let (board, mut pins) = (&self.boards[part], self.named_pins(part)?);
        pins.retain(|pin| top.ports.iter().any(|port| port.name == port_of(pin)));
        for (port, _, level) in board.held_pins() {
            let held = emitter.held(level == Active::High)?;
            top.add(format!("{port}_driver"), held, |top, like| {
                top.port(port.clone(), like, Role::Other)
            });
        }
        let (top, constraints, pll_name) =
            (top.module(), board.constraints(&pins), pll.name.clone());
        inner.extend(Some(core.clone()).filter(|it| !it.text.is_empty()));
        inner.extend([pll, top.clone()]);
        let mut files = modules(&emitter, &inner);
        files.push(constraints.clone());
        files.extend(link_constraints(&self.link_timing(part)));
        Ok(Design { files, core, top, pll: pll_name, constraints: constraints.0 })
    }
}

/// What a port is tied to that leads nowhere.
pub(crate) fn nowhere(port: &ModulePort) -> String {
    if port.is_input { literal(&0u8.into(), port.width) } else { String::new() }
}

/// The port that a pin is a bit of.
pub(crate) fn port_of(pin: &Pin) -> &str {
    pin.port.split('[').next().unwrap_or_default()
}
