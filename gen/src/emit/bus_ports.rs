//! The ports that a user's bus has on the top level.

use super::role::side;
use crate::elaborate::BusEndpoint;
use flitsmith_formats::{BusShape, FieldName, burst};
use flitsmith_hdl::{BusSignal, ModulePort};
use flitsmith_spec::Protocol;

/// What the names of an endpoint's ports start with, if it is called `name`.
pub(super) fn prefix(bus: &BusEndpoint, name: &str) -> String {
    let kind = match bus.spec.protocol {
        Protocol::Axi4 => "axi",
        Protocol::Axi4Lite => "axil",
        Protocol::Wishbone => "wb",
    };
    format!("{}_{kind}_{name}", side(bus.window.is_none()))
}

/// The value of a signal that a bus lacks.
pub fn absent_value(signal: BusSignal, shape: BusShape) -> usize {
    use BusSignal::*;
    match signal {
        Awsize | Arsize => shape.size(),
        Awburst | Arburst => burst::INCR.into(),
        Wlast | Rlast => 1,
        _ => 0,
    }
}

/// A signal, its width, whether the manager drives it, and its comment.
type Row = (BusSignal, usize, bool, &'static str);

fn axi(shape: BusShape, is_full: bool) -> Vec<Row> {
    use BusSignal::*;
    let BusShape { bytes, address_bits, id_bits, len_bits } = shape;
    let full = |width| if is_full { width } else { 0 };
    let command = |[id, addr, len, size, burst, lock, cache, prot, valid, ready]: [_; 10]| {
        [
            (id, id_bits, true, "The transaction's ID."),
            (addr, address_bits, true, "The address of its first byte."),
            (len, len_bits, true, "Its beats, less one."),
            (size, full(3), true, "The bytes of a beat, as a power of two."),
            (burst, full(2), true, "0 for FIXED, 1 for INCR, 2 for WRAP."),
            (lock, full(1), true, "It is an exclusive access."),
            (cache, full(4), true, "Its memory type."),
            (prot, 3, true, "Its access rights."),
            (valid, 1, true, "A transaction is offered."),
            (ready, 1, false, "It is taken at this edge."),
        ]
    };
    let response = |[id, resp, valid, ready]: [_; 4]| {
        [
            (id, id_bits, false, "The ID of the transaction that is answered."),
            (resp, 2, false, "0 for OKAY, 1 for EXOKAY, 2 for SLVERR, 3 for DECERR."),
            (valid, 1, false, "An answer is offered."),
            (ready, 1, true, "It is taken at this edge."),
        ]
    };
    let write_data = [
        (Wdata, 8 * bytes, true, "The bytes to write."),
        (Wstrb, bytes, true, "A bit for each byte that is written."),
        (Wlast, full(1), true, "The beat ends its burst."),
        (Wvalid, 1, true, "A beat is offered."),
        (Wready, 1, false, "It is taken at this edge."),
    ];
    let read_data = [
        (Rdata, 8 * bytes, false, "The bytes that were read."),
        (Rlast, full(1), false, "The beat ends its burst."),
    ];
    let aw = [Awid, Awaddr, Awlen, Awsize, Awburst, Awlock, Awcache, Awprot, Awvalid, Awready];
    let ar = [Arid, Araddr, Arlen, Arsize, Arburst, Arlock, Arcache, Arprot, Arvalid, Arready];
    let [b, r] = [[Bid, Bresp, Bvalid, Bready], [Rid, Rresp, Rvalid, Rready]].map(response);
    [&command(aw)[..], &write_data, &b, &command(ar), &read_data, &r].concat()
}

fn wishbone(BusShape { bytes, address_bits, .. }: BusShape, is_pipelined: bool) -> Vec<Row> {
    use BusSignal::*;
    vec![
        (Cyc, 1, true, "A bus cycle is under way."),
        (Stb, 1, true, "A transfer is offered."),
        (We, 1, true, "It is a write."),
        (Adr, address_bits, true, "Its address, in bytes."),
        (Sel, bytes, true, "A bit for each byte that it moves."),
        (DatW, 8 * bytes, true, "The bytes that it writes."),
        (DatR, 8 * bytes, false, "The bytes that it has read."),
        (Ack, 1, false, "A transfer has ended well."),
        (Err, 1, false, "A transfer has failed."),
        (Stall, is_pipelined.into(), false, "The transfer is not taken at this edge."),
    ]
}

/// Each port of an endpoint that is called `name`.
pub(super) fn ports(bus: &BusEndpoint, name: &str) -> Vec<(BusSignal, ModulePort)> {
    let (is_manager, prefix) = (bus.window.is_none(), prefix(bus, name));
    let (rows, protocol) = match bus.spec.protocol {
        Protocol::Axi4 => (axi(bus.shape, true), "AXI4"),
        Protocol::Axi4Lite => (axi(bus.shape, false), "AXI4-Lite"),
        Protocol::Wishbone => (wishbone(bus.shape, bus.spec.is_pipelined), "Wishbone"),
    };
    let whose = if is_manager { "from the manager" } else { "to the subordinate" };
    named(rows, is_manager, &prefix, &format!("The {protocol} bus {whose} `{name}`."))
}

/// Those of an AXI4 bus, or unless it `is_full` of an AXI4-Lite one, on which the user's logic may be the manager.
pub(super) fn axi_ports(
    shape: BusShape,
    is_full: bool,
    is_manager: bool,
    prefix: &str,
    heading: &str,
) -> Vec<(BusSignal, ModulePort)> {
    named(axi(shape, is_full), is_manager, prefix, heading)
}

fn named(
    rows: Vec<Row>,
    is_manager: bool,
    prefix: &str,
    heading: &str,
) -> Vec<(BusSignal, ModulePort)> {
    let port = |(signal, width, is_request, comment): Row| {
        let own = format!("{prefix}_{}", signal.name());
        let mut port = ModulePort::new(&own, width, is_request == is_manager, comment);
        port.heading = heading.into();
        (signal, port)
    };
    rows.into_iter().filter(|row| row.1 > 0).map(port).collect()
}
