//! The nets of the AXI4-Lite port.

use super::Interface;
use crate::engine::Pins;
use crate::engine::bits::{get, put};
use crate::rtl::circuit::{Circuit, Net};

pub(super) struct BusNets {
    /// In the order in which [`drive`](Self::drive) and [`sample`](Self::sample) take them.
    inputs: [Net; 8],
    outputs: [Net; 8],
    irq: Net,
}

impl BusNets {
    pub fn new(circuit: &Circuit) -> Self {
        let net = |name| circuit.net(&format!("s_axil_{name}"));
        Self {
            inputs: [
                "awvalid", "wvalid", "awaddr", "wdata", "arvalid", "araddr", "bready", "rready",
            ]
            .map(net),
            outputs: [
                "awready", "wready", "bvalid", "arready", "rvalid", "rresp", "bresp", "rdata",
            ]
            .map(net),
            irq: circuit.net("irq"),
        }
    }
}

impl Interface for BusNets {
    fn sample(&self, circuit: &Circuit, Pins { bus: pins, .. }: &mut Pins) {
        let [awready, wready, bvalid, arready, rvalid, rresp, bresp, _] =
            self.outputs.map(|net| circuit.read(net)[0]);
        let rdata = get(circuit.read(self.outputs[7]), 0, 32) as u32;
        (pins.write_ready, pins.written, pins.read_ready) =
            (awready & wready == 1, (bvalid == 1).then_some(bresp), arready == 1);
        pins.answer = (rvalid == 1).then_some((rdata, rresp));
        pins.irq = circuit.read(self.irq)[0] == 1;
    }

    fn drive(&self, circuit: &mut Circuit, Pins { bus: pins, .. }: &Pins) {
        let (writes, (address, data)) =
            (pins.write.is_some().into(), pins.write.unwrap_or_default());
        let values = [
            writes,
            writes,
            address,
            data,
            pins.read.is_some().into(),
            pins.read.unwrap_or(0),
            1,
            1,
        ];
        self.inputs
            .iter()
            .zip(values)
            .for_each(|(&net, value)| put(circuit.write(net), 0, value.into()));
    }
}
