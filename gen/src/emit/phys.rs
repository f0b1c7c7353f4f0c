//! The PHYs of a part's links to other boards.

use super::role::Role;
use super::top::Top;
use super::wiring::{Share, known};
use flitsmith_base::Error;
use flitsmith_formats::{PhyKind, PhyParams};
use flitsmith_hdl::{Emitter, PhyPort};
use flitsmith_net::{Port, RouterId};
use std::collections::BTreeMap;

/// The name of the port for the clock of gearing cells and of a SERDES.
pub const LINK_CLOCK: &str = "link_clk";

/// A part's end of a link to another board.
#[derive(Clone, Copy)]
pub struct CableEnd {
    /// The router that has it.
    pub router: RouterId,
    /// The port there.
    pub port: Port,
    /// The sizes of its PHY.
    pub phy: PhyParams,
}

impl CableEnd {
    /// What the names of its ports and its PHY start with.
    pub fn name(&self) -> String {
        format!("r{}_p{}", self.router, self.port)
    }
}

impl Share<'_> {
    /// Those of [`cables`](Self::cables) that have a PHY.
    pub fn phy_ends(&self) -> Vec<CableEnd> {
        let end = |(router, port, _)| {
            let packets = self.fabric.hardware().link(router, port).packets(&self.params)?;
            Some(CableEnd { router, port, phy: packets.phy })
        };
        self.cables().filter(|_| self.part.is_some()).filter_map(end).collect()
    }

    /// Each link has an instance of its own, except that those on one dual of the SERDES share one.
    pub(super) fn add_phys(&self, top: &mut Top, emitter: &mut Emitter) -> Result<(), Error> {
        let mut groups = BTreeMap::<_, (Vec<_>, Vec<_>)>::new();
        for (index, end) in self.phy_ends().into_iter().enumerate() {
            let is_serdes = end.phy.kind == PhyKind::Serdes;
            let number = self.serdes_channels.get(index).copied().unwrap_or(index);
            let (ends, channels) =
                groups.entry(if is_serdes { number / 2 } else { index }).or_default();
            ends.push(end);
            channels.push(number % 2);
        }
        for (dual, (ends, channels)) in groups {
            let (name, sizes) = (ends[0].name(), Vec::from_iter(ends.iter().map(|end| end.phy)));
            let module = emitter.phy(&self.params, &sizes, (dual, &channels), &name)?;
            top.add(format!("{name}_phy"), module, |top, port| {
                let (end, field) = (&ends[port.index()], known(port.field()));
                let net = |signal: &str| format!("{}_{signal}", end.name());
                match field {
                    PhyPort::Clock => port.signal().into(),
                    PhyPort::LinkClk => top.port(LINK_CLOCK.into(), port, Role::LinkClock),
                    PhyPort::Leaving => net("frame_out"),
                    PhyPort::Arriving => net("frame_in"),
                    PhyPort::Taken => net("taken_in"),
                    PhyPort::Progress => net("progress_out"),
                    PhyPort::Lanes => {
                        top.port(net("lanes"), port, Role::Lanes(end.router, end.port))
                    }
                    PhyPort::Tx | PhyPort::Rx => top.port(net(port.signal()), port, Role::Pins),
                }
            });
        }
        Ok(())
    }
}
