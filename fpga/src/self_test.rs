//! A board's fabric beside its self-test.

use crate::Placement;
use crate::board_top::{Design, nowhere};
use crate::description::Description;
use flitsmith_base::{Error, ErrorKind};
use flitsmith_constraints::Active;
use flitsmith_formats::self_test_map::{MOST_ENDPOINTS, SelfTestParams};
use flitsmith_gen::emit::{Domain, MemberId, Role, Share, StreamId, Top, known, literal};
use flitsmith_hdl::{CablePort, Emitter, ModulePort, SelfTestPort};
use flitsmith_net::{Port, RouterId};
use std::collections::HashMap;

pub(crate) const BAUD: u32 = 115_200;
/// The self-test's LEDs.
const LEDS: usize = 4;

/// The ends of links whose frames the self-test can spoil, in the order of their indices.
pub(crate) fn spoilable(share: &Share) -> Vec<(RouterId, Port)> {
    let ends = share.ends().map(|(router, port, _)| (router, port));
    ends.filter(|&(router, port)| share.fabric.hardware().link(router, port).retry.is_some())
        .collect()
}

/// The fabric, and that beside its self-test. `own_ports` gets the ports of the latter that are the self-test's.
fn core(
    share: &Share,
    mhz: f64,
    emitter: &mut Emitter,
    own_ports: &mut HashMap<String, SelfTestPort>,
) -> Result<[Top; 2], Error> {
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
    let cables = share.phy_ends();
    let sizes = SelfTestParams {
        endpoints: endpoints.clone(),
        links: ends.len(),
        patience: fabric.longest_silence(),
        trees: fabric
            .trees()
            .iter()
            .map(|tree| tree.members.iter().map(|id| id.index()).collect())
            .collect(),
        cables: cables.iter().map(|end| end.phy.lanes).collect(),
        description: Description::new(share, mhz).words(),
    };
    let inner = share.top(emitter)?;
    let about = "The fabric, and the logic that tests it.";
    let (mut top, trees) = (Top::new(format!("{}_core", inner.name), about), sizes.trees.len());
    let mut joined = Vec::new();
    top.add("self_test".into(), emitter.self_test(&share.params, &sizes)?, |top, port| {
        let (field, index) = (known(port.field()), port.index());
        let cable = |wire| Role::Cable(ends[index].0, ends[index].1, wire);
        let role = match field {
            SelfTestPort::Clock => return top.clock(&Domain::default(), known(port.member())),
            SelfTestPort::BitCycles
            | SelfTestPort::UartRx
            | SelfTestPort::UartTx
            | SelfTestPort::Dark
            | SelfTestPort::Leds => {
                own_ports.insert(port.name.clone(), field);
                return top.port(port.name.clone(), port, Role::Other);
            }
            SelfTestPort::SAxis | SelfTestPort::MAxis => {
                let stream = StreamId {
                    endpoint: endpoints[index],
                    class: 0,
                    is_inbound: field == SelfTestPort::SAxis,
                };
                Role::Stream(stream, known(port.member()))
            }
            SelfTestPort::SColl | SelfTestPort::MColl => {
                let (endpoint, tree) = (endpoints[index / trees], index % trees);
                Role::Collective(
                    MemberId { endpoint, tree, is_inbound: field == SelfTestPort::SColl },
                    known(port.member()),
                )
            }
            SelfTestPort::SAxil => Role::Management(port.signal().into()),
            SelfTestPort::Flip => cable(CablePort::Flip),
            SelfTestPort::Up => cable(CablePort::Up),
            SelfTestPort::Arrived => {
                Role::Cable(cables[index].router, cables[index].port, CablePort::Arrived)
            }
            SelfTestPort::Faulty => {
                Role::Cable(cables[index].router, cables[index].port, CablePort::Faulty)
            }
            SelfTestPort::Lanes => Role::Lanes(cables[index].router, cables[index].port),
        };
        // The fabric lacks an input that nothing in it reads.
        let Some(net) = inner.ports.iter().find(|net| net.role == role) else {
            return String::new();
        };
        joined.push(role);
        let wire = top.wire(net.name.clone(), net.width);
        if port.width < net.width { format!("{wire}[{}:0]", port.width - 1) } else { wire }
    });
    top.nest("fabric".into(), &inner, |top, port| match port.role {
        _ if joined.contains(&port.role) => port.name.clone(),
        Role::Clock(..) | Role::LinkClock | Role::Pins => top.forward(port),
        // It tests message class 0, without `tuser`.
        _ => nowhere(&port.as_port()),
    });
    Ok([inner, top])
}

impl Placement<'_> {
    pub(crate) fn design(&self, part: usize) -> Result<Design, Error> {
        let (mut share, board, source) = (self.share(part), &self.boards[part], self.clocks[part]);
        // Every endpoint has a checker, whichever way its user's streams go.
        (share.params.has_flips, share.params.send_only) = (true, Vec::new());
        (share.has_every_turn, share.params.has_short_egress) = (true, false);
        let name = share.name();
        let mut emitter = Emitter::new(&name);
        let mut own_ports = HashMap::new();
        let [inner, core] = core(&share, source.mhz, &mut emitter, &mut own_ports)?;
        let (mut top, pll) = self.frame(part, &name, &mut emitter)?;
        let (leds, unplaced) = (board.leds.pins.len().min(LEDS), self.unplaced_ports(part));
        top.nest("core".into(), &core, |top, port| match own_ports.get(&port.name) {
            Some(SelfTestPort::BitCycles) => literal(
                &((source.mhz * 1e6 / f64::from(BAUD)).round() as u32 - 1).into(),
                port.width,
            ),
            Some(SelfTestPort::Dark) => literal(
                &if board.leds.active == Active::Low { u8::MAX } else { 0 }.into(),
                port.width,
            ),
            Some(SelfTestPort::Leds) => {
                let led = |index: usize| format!("led{index}");
                let pin = ModulePort::new("", 1, false, "To an LED's pin.");
                (0..leds).for_each(|index| drop(top.port(led(index), &pin, Role::Other)));
                (leds..LEDS).for_each(|index| drop(top.wire(led(index), 1)));
                format!("{{{}}}", (0..LEDS).rev().map(led).collect::<Vec<_>>().join(", "))
            }
            _ if matches!(port.role, Role::Clock(..) | Role::LinkClock) => port.name.clone(),
            _ if unplaced.contains(&port.name) => nowhere(&port.as_port()),
            _ => top.forward(port),
        });

        let (core, inner) = (core.module(), inner.module());
        self.finish(part, (top, pll), core, vec![inner], emitter)
    }
}
