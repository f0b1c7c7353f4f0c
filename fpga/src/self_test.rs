//! The two top levels of a board: the fabric beside its self-test, and that with a clock and pins.

use crate::Placement;
use crate::description::Description;
use askama::Template;
use flitsmith_constraints::{Active, Board, ClockSource, Family, Pin, Pll, Pull};
use flitsmith_gen::internal::{Net, Share, Top, literal, modules, split_port};
use flitsmith_gen::{Error, ErrorKind};
use flitsmith_hdl::self_test_map::{MOST_ENDPOINTS, SelfTestParams};
use flitsmith_hdl::{Emitter, Module, ModulePort};
use flitsmith_net::{Port, RouterId};

pub(crate) const BAUD: u32 = 115_200;
/// The self-test's LEDs.
const LEDS: usize = 4;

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
    /// All but the PLL and the reset.
    pub core: Module,
    pub top: Module,
    /// The names of a module and of a file.
    pub pll: String,
    pub constraints: String,
}

/// The ends of links whose frames the self-test can spoil, in the order of their indices.
pub(crate) fn spoilable(share: &Share) -> Vec<(RouterId, Port)> {
    let ends = share.ends().map(|(router, port, _)| (router, port));
    ends.filter(|&(router, port)| share.fabric.hardware().link(router, port).retry.is_some())
        .collect()
}

fn core(share: &Share, mhz: f64, emitter: &mut Emitter) -> Result<[Module; 2], Error> {
    let (fabric, endpoints, ends) = (share.fabric, share.endpoints(), spoilable(share));
    if endpoints.len().max(share.routers.len()) > MOST_ENDPOINTS {
        let problem = format!(
            "`{}` does not fit: it has {} routers and {} endpoints, and a board takes {MOST_ENDPOINTS} of each at most",
            share.name(),
            share.routers.len(),
            endpoints.len()
        );
        return Err(Error::new(
            ErrorKind::Design,
            problem,
            "shrink the topology, or spread it over boards with `[[part]]`",
        ));
    }
    let sizes = SelfTestParams {
        endpoints: endpoints.clone(),
        links: ends.len(),
        patience: fabric.longest_silence(),
        trees: fabric
            .trees()
            .iter()
            .map(|tree| tree.members.iter().map(|id| id.index()).collect())
            .collect(),
        description: Description::new(share, mhz).words(),
    };
    let inner = share.top(emitter)?.module();
    let about = "The fabric, and the logic that tests it.";
    let (mut top, trees) = (Top::new(format!("{}_core", inner.name), about), sizes.trees.len());
    let mut joined = Vec::new();
    top.add("self_test".into(), emitter.self_test(&share.params, &sizes)?, |top, port| {
        let of_link = port
            .name
            .split_once('_')
            .and_then(|(signal, index)| Some((signal, ends.get(index.parse::<usize>().ok()?)?)));
        let name = match (of_link, split_port(&port.name)) {
            (Some((signal, (router, port))), _) => format!("r{router}_p{port}_{signal}"),
            (_, Some(("s_axil", _, signal))) => format!("s_axil_{signal}"),
            (_, Some(("coll", index, signal))) => {
                format!(
                    "{}coll_{}_{}_{}",
                    &signal[..2],
                    endpoints[index / trees],
                    index % trees,
                    &signal[2..]
                )
            }
            (_, Some((bundle, index, signal))) => format!("{bundle}_{}_{signal}", endpoints[index]),
            _ => return top.port(port.name.clone(), port),
        };
        joined.push(name.clone());
        let width = inner.ports.iter().find(|it| it.name == name).map_or(port.width, |it| it.width);
        let wire = top.wire(name, width);
        if port.width < width { format!("{wire}[{}:0]", port.width - 1) } else { wire }
    });
    top.add("fabric".into(), &inner, |top, port| match port.name.as_str() {
        name if joined.contains(&port.name) => name.into(),
        name if ["clk", "rst", "_tx", "_rx"].iter().any(|end| name.ends_with(end)) => {
            top.port(name.into(), port)
        }
        // It tests message class 0, without `tuser`.
        _ if port.is_input => literal(&0u8.into(), port.width),
        _ => String::new(),
    });
    Ok([inner, top.module()])
}

impl Placement<'_> {
    pub(crate) fn design(&self, part: usize) -> Result<Design, Error> {
        let (mut share, board, source) = (self.share(part), &self.boards[part], self.clocks[part]);
        // Every endpoint has a checker, whichever way its user's streams go.
        (share.params.has_flips, share.params.send_only) = (true, Vec::new());
        let (name, mut pins) = (share.name(), self.link_pins(part)?);
        let mut emitter = Emitter::new(&name);
        let [inner, core] = core(&share, source.mhz, &mut emitter)?;

        let bit = |name: &str, is_input| ModulePort { name: name.into(), width: 1, is_input };
        let (pll_name, ports) = (
            format!("{name}_pll"),
            vec![bit("osc", true), bit("clk", false), bit("locked", false)],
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
            true => top.port(port.name.clone(), port),
            false => top.wire(port.name.clone(), 1),
        });
        let rests_high = board.button.as_ref().is_some_and(|button| button.active == Active::Low);
        top.add("power_on".into(), emitter.power_on(rests_high)?, |top, port| {
            match port.name.as_str() {
                "rst" => top.wire("rst".into(), 1),
                "button" if board.button.is_some() => top.port("button".into(), port),
                "button" => literal(&0u8.into(), 1),
                name => name.into(),
            }
        });
        let leds = board.leds.pins.len().min(LEDS);
        top.add("core".into(), &core, |top, port| match port.name.as_str() {
            "bit_cycles" => literal(
                &((source.mhz * 1e6 / f64::from(BAUD)).round() as u32 - 1).into(),
                port.width,
            ),
            "dark" => literal(
                &if board.leds.active == Active::Low { u8::MAX } else { 0 }.into(),
                port.width,
            ),
            "leds" => {
                let led = |index: usize| format!("led{index}");
                top.ports.extend((0..leds).map(|index| Net {
                    name: led(index),
                    direction: "output",
                    width: 1,
                }));
                (leds..LEDS).for_each(|index| drop(top.wire(led(index), 1)));
                format!("{{{}}}", (0..LEDS).rev().map(led).collect::<Vec<_>>().join(", "))
            }
            "clk" | "rst" => port.name.clone(),
            name => top.port(name.into(), port),
        });

        pins.extend([
            Pin::new("uart_tx", &board.uart.tx, Pull::None),
            Pin::new("uart_rx", &board.uart.rx, Pull::Up),
        ]);
        pins.extend(
            (0..leds)
                .map(|index| Pin::new(format!("led{index}"), &board.leds.pins[index], Pull::None)),
        );
        pins.extend(board.button.iter().map(|button| Pin::new("button", &button.pin, button.pull)));
        for (port, _, level) in board.held_pins() {
            let held = emitter.held(level == Active::High)?;
            top.add(format!("{port}_driver"), held, |top, like| top.port(port.clone(), like));
        }
        let (top, constraints) = (top.module(), board.constraints(&pins));
        let mut files = modules(&emitter, &[inner, core.clone(), pll_cell, top.clone()]);
        files.push(constraints.clone());
        Ok(Design { files, core, top, pll: pll_name, constraints: constraints.0 })
    }
}
