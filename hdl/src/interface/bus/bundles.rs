//! The channels of AXI4 and the signals of Wishbone.

use crate::rtl::prelude::*;
use flitsmith_formats::BusShape;
use flitsmith_formats::burst;
use flitsmith_formats::registers::response;

flitsmith_formats::field_names! {
    /// The ports of the stages of a bus.
    BusPort: clock, from, to, sent, sent_ready, received, received_ready
}

flitsmith_formats::field_names! {
    /// The signals of AXI4, and then those of Wishbone.
    BusSignal: awid, awaddr, awlen, awsize, awburst, awlock, awcache, awprot, awvalid, awready,
        wdata, wstrb, wlast, wvalid, wready, bid, bresp, bvalid, bready,
        arid, araddr, arlen, arsize, arburst, arlock, arcache, arprot, arvalid, arready,
        rid, rdata, rresp, rlast, rvalid, rready,
        cyc, stb, we, adr, sel, dat_w, dat_r, ack, err, stall
}

symbols! {
    /// The kinds of burst.
    Bursts {
        fixed = burst::FIXED,
        incr = burst::INCR,
        wrap = burst::WRAP,
    }
}

symbols! {
    /// The responses that say that a transaction has failed.
    Failures {
        slverr = response::SLVERR,
        decerr = response::DECERR,
    }
}

record! {
    /// The address channel of reads or of writes.
    Command {
        /// A transaction is offered. It stays as it is until it is taken.
        valid: bool,
        /// Its ID.
        id: Word,
        /// The address of its first byte.
        addr: Word,
        /// Its beats, less one.
        len: Word,
        /// The bytes of a beat, as a power of two.
        size: Word,
        /// 0 for FIXED, 1 for INCR, 2 for WRAP.
        burst: Word,
        /// It is an exclusive access.
        lock: bool,
        /// Its memory type, which is passed on.
        cache: Word,
        /// Its access rights, which are passed on.
        prot: Word,
    }
}

impl Command {
    pub(in crate::interface) fn shape(bus: BusShape) -> Self {
        let [id, addr, len, size, burst, cache, prot] =
            [bus.id_bits, bus.address_bits, bus.len_bits, 3, 2, 4, 3].map(Word::zero);
        Self { valid: false, id, addr, len, size, burst, lock: false, cache, prot }
    }
}

record! {
    /// The channel of write data.
    WriteBeat {
        /// A beat is offered. It stays as it is until it is taken.
        valid: bool,
        /// It ends its burst.
        last: bool,
        /// A bit for each byte that is written.
        strb: Word,
        /// Its bytes.
        data: Word,
    }
}

impl WriteBeat {
    pub(in crate::interface) fn shape(bytes: usize) -> Self {
        Self { valid: false, last: false, strb: Word::zero(bytes), data: Word::zero(8 * bytes) }
    }
}

record! {
    /// The channel of read data, or of write responses.
    Response {
        /// An answer is offered. It stays as it is until it is taken.
        valid: bool,
        /// It ends its burst.
        last: Word,
        /// 0 for OKAY, 1 for EXOKAY, 2 for SLVERR, 3 for DECERR.
        resp: Word,
        /// The ID of its transaction.
        id: Word,
        /// The bytes that were read.
        data: Word,
    }
}

impl Response {
    pub(in crate::interface) fn of_read(bus: BusShape) -> Self {
        Self { last: Word::zero(1), data: Word::zero(8 * bus.bytes), ..Self::of_write(bus) }
    }

    pub(in crate::interface) fn of_write(bus: BusShape) -> Self {
        let [last, resp, id, data] = [0, 2, bus.id_bits, 0].map(Word::zero);
        Self { valid: false, last, resp, id, data }
    }
}

/// Declares one end of each protocol. Requests go `$along`, and answers `$against`.
macro_rules! ends {
    ($axi:ident, $wishbone:ident, $along:ident, $against:ident) => {
        /// One end of an AXI4 bus.
        #[derive(LogicInterface, Documented)]
        pub(in crate::interface) struct $axi {
            /// The address of a write.
            pub(in crate::interface) aw: Wire<$along, Command>,
            /// A write's address is taken at this edge.
            pub(in crate::interface) awready: Bit<$against>,
            /// Write data.
            pub(in crate::interface) w: Wire<$along, WriteBeat>,
            /// A beat of write data is taken at this edge.
            pub(in crate::interface) wready: Bit<$against>,
            /// The answer to a write.
            pub(in crate::interface) b: Wire<$against, Response>,
            /// The answer to a write is taken at this edge.
            pub(in crate::interface) bready: Bit<$along>,
            /// The address of a read.
            pub(in crate::interface) ar: Wire<$along, Command>,
            /// A read's address is taken at this edge.
            pub(in crate::interface) arready: Bit<$against>,
            /// Read data.
            pub(in crate::interface) r: Wire<$against, Response>,
            /// A beat of read data is taken at this edge.
            pub(in crate::interface) rready: Bit<$along>,
        }

        impl $axi {
            pub(in crate::interface) fn new(bus: BusShape) -> Self {
                Self {
                    aw: Wire::like(&Command::shape(bus)),
                    awready: Bit::default(),
                    w: Wire::like(&WriteBeat::shape(bus.bytes)),
                    wready: Bit::default(),
                    b: Wire::like(&Response::of_write(bus)),
                    bready: Bit::default(),
                    ar: Wire::like(&Command::shape(bus)),
                    arready: Bit::default(),
                    r: Wire::like(&Response::of_read(bus)),
                    rready: Bit::default(),
                }
            }
        }

        /// One end of a Wishbone B4 bus.
        #[derive(LogicInterface, Documented)]
        pub(in crate::interface) struct $wishbone {
            /// A bus cycle is under way.
            pub(in crate::interface) cyc: Bit<$along>,
            /// A transfer is offered.
            pub(in crate::interface) stb: Bit<$along>,
            /// It is a write.
            pub(in crate::interface) we: Bit<$along>,
            /// Its address, in bytes.
            pub(in crate::interface) adr: Wire<$along>,
            /// A bit for each byte that it moves.
            pub(in crate::interface) sel: Wire<$along>,
            /// The bytes that it writes.
            pub(in crate::interface) dat_w: Wire<$along>,
            /// The bytes that it has read.
            pub(in crate::interface) dat_r: Wire<$against>,
            /// A transfer has ended well.
            pub(in crate::interface) ack: Bit<$against>,
            /// A transfer has failed.
            pub(in crate::interface) err: Bit<$against>,
            /// The transfer that is offered is not taken at this edge.
            pub(in crate::interface) stall: Wire<$against>,
        }

        impl $wishbone {
            pub(in crate::interface) fn new(bus: BusShape, is_pipelined: bool) -> Self {
                Self {
                    cyc: Bit::default(),
                    stb: Bit::default(),
                    we: Bit::default(),
                    adr: Wire::new(bus.address_bits),
                    sel: Wire::new(bus.bytes),
                    dat_w: Wire::new(8 * bus.bytes),
                    dat_r: Wire::new(8 * bus.bytes),
                    ack: Bit::default(),
                    err: Bit::default(),
                    stall: Wire::new(is_pipelined.into()),
                }
            }
        }
    };
}
ends!(AxiIn, WishboneIn, In, Out);
ends!(AxiOut, WishboneOut, Out, In);
