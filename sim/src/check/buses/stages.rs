//! The stages of one bus in lockstep with their models.

use super::nets::{Nets, Place};
use crate::engine::bits::low_bits;
use crate::model::bus::{BusModel, Inputs, Requests, model_of};
use flitsmith_formats::{BusParams, BusStage};
use flitsmith_gen::Fabric;
use flitsmith_gen::elaborate::BusEndpoint;
use flitsmith_gen::emit::StreamId;
use std::fmt::Debug;

pub(super) struct Stages<'a> {
    buses: BusParams,
    pub bus: &'a BusEndpoint,
    models: Vec<Box<dyn BusModel>>,
    /// The one into the fabric, and the other.
    streams: [StreamId; 2],
}

fn same<T: PartialEq + Debug>(what: &str, model: &T, rtl: &T) -> Result<(), String> {
    let fault = || format!("{what} is {model:x?} in the model, and {rtl:x?} in the RTL");
    (model == rtl).then_some(()).ok_or_else(fault)
}

/// Compares the fields of two values one by one.
macro_rules! fields {
    ($model:expr, $rtl:expr, $($field:ident),+) => {
        $(same(concat!("`", stringify!($field), "`"), &$model.$field, &$rtl.$field)?;)+
    };
}

impl<'a> Stages<'a> {
    pub fn new(fabric: &Fabric, buses: BusParams, bus: &'a BusEndpoint) -> Self {
        let models = bus.stages.iter().map(|(stage, shapes)| model_of(buses, stage, *shapes));
        let streams = [true, false].map(|is_inbound| fabric.bus_stream(bus, is_inbound));
        Self { buses, bus, models: models.collect(), streams }
    }

    /// The bus before the stage `index`.
    pub fn place(&self, index: usize) -> Place {
        let shape = match index == self.bus.user_side() {
            true => self.bus.shape,
            false => self.bus.stages.get(index).map_or(self.bus.shape, |(_, shapes)| shapes[0]),
        };
        Place(self.bus.endpoint, index, shape)
    }

    /// The longest timeout of its network interface.
    pub fn timeout(&self) -> usize {
        let timeout = |(stage, _): &(BusStage, _)| match *stage {
            BusStage::Manager { timeout, .. } if self.buses.is_lossy() => timeout,
            BusStage::Subordinate { timeout, .. } => timeout,
            _ => 0,
        };
        self.bus.stages.iter().map(timeout).sum()
    }

    pub fn reset(&mut self) {
        self.models.iter_mut().for_each(|model| model.reset());
    }

    /// Compares each stage before an edge, and takes that edge. Says whether one has timed out.
    pub fn step(&mut self, nets: &Nets) -> Result<bool, String> {
        let places = Vec::from_iter((0..=self.models.len()).map(|index| self.place(index)));
        let buses = Vec::from_iter(places.iter().map(|&at| (nets.requests(at), nets.answers(at))));
        let (bytes, tag_bits) = (self.buses.sent.bytes, self.buses.tag_bits());
        let [(sent, sent_ready), (received, received_ready)] =
            self.streams.map(|id| nets.stream(id, bytes, tag_bits));
        let interface = if self.bus.window.is_some() { 0 } else { self.models.len() - 1 };
        for (index, model) in self.models.iter_mut().enumerate() {
            let ((from, answers), (requests, to)) = (&buses[index], &buses[index + 1]);
            let mut own = model.step(&Inputs { from, to, received: received.as_ref(), sent_ready });
            cut_addresses(&mut own.to, places[index + 1].2.address_bits);
            let mut compare = || {
                fields!(own.from, answers, aw_ready, w_ready, ar_ready, b, r, ending, stall);
                fields!(own.to, requests, aw, w, ar, b_ready, r_ready, cyc, transfer);
                if index == interface {
                    if let Some((model, rtl)) = own.sent.as_mut().zip(sent.as_ref()) {
                        model.peer = model.peer.or(rtl.peer);
                        if std::mem::take(&mut model.is_blank) {
                            model
                                .bytes
                                .iter_mut()
                                .zip(&rtl.bytes)
                                .for_each(|(own, it)| own.0 = it.0);
                        }
                    }
                    same("the beat for the fabric", &own.sent, &sent)?;
                    same("`tready`", &own.received_ready, &received_ready)?;
                }
                Ok(())
            };
            compare().map_err(|fault: String| format!("at stage {index}, {fault}"))?;
        }
        Ok(self.models[interface].has_timed_out())
    }
}

/// A subordinate's port may lack the high bits.
fn cut_addresses(requests: &mut Requests, width: usize) {
    let commands = [&mut requests.aw, &mut requests.ar].into_iter().flatten();
    let addresses = commands.map(|it| &mut it.address);
    for address in addresses.chain(requests.transfer.as_mut().map(|it| &mut it.address)) {
        *address = low_bits(*address, width);
    }
}
