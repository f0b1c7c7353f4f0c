//! The keys of single endpoints.

use super::buses::{BusRole, BusSpec, is_rdma};
use super::rdma::{self, RdmaSpec};
use super::reader::Reader;
use flitsmith_formats::RouterParams;
use flitsmith_net::limits;
use serde_json::Value;
use std::collections::HashSet;

pub(crate) const HIGHEST_NUMBER: usize = 65_535;

/// The keys of one `[[endpoint]]`.
#[derive(Clone, Debug)]
pub struct EndpointSpec {
    /// What stands for it in the names of ports.
    pub name: Option<String>,
    /// The router that it is on.
    pub router: Option<usize>,
    /// Its `tdest`, if that is pinned.
    pub number: Option<usize>,
    /// The names or numbers of the only endpoints that it sends to.
    pub reaches: Option<Vec<String>>,
    /// The bus that it has in place of streams.
    pub bus: Option<BusSpec>,
    /// The RDMA interface that it has in place of streams.
    pub rdma: Option<RdmaSpec>,
    /// The width of its data.
    pub data_bits: usize,
    /// `None` for the fabric's own.
    pub clock: Option<String>,
    /// It has a stream into the fabric.
    pub sends: bool,
    /// It has one out of it.
    pub receives: bool,
    /// In bytes, if it stores and forwards.
    pub largest_frame: Option<usize>,
    /// In bytes, if it has one.
    pub receive_buffer: Option<usize>,
}

/// The endpoints that the spec describes.
#[derive(Clone, Debug)]
pub struct Streams {
    /// Each `[[endpoint]]`.
    pub endpoints: Vec<EndpointSpec>,
}

/// What stands for an endpoint and a message class in the names of ports.
pub fn stream_name(endpoint: impl std::fmt::Display, class: usize) -> String {
    if class == 0 { endpoint.to_string() } else { format!("{endpoint}_c{class}") }
}

impl Streams {
    /// The bytes of a flit that need a `tuser` of their own, if beats of some endpoint share a flit.
    pub fn lane_bytes(&self, router: &RouterParams) -> Option<usize> {
        let data_bits = router.data_bits;
        let streams = self.endpoints.iter().filter(|it| it.bus.is_none());
        let lane_bits = streams.map(|it| it.data_bits).fold(data_bits, gcd);
        (router.user_bits > 0 && lane_bits < data_bits).then_some(lane_bits / 8)
    }

    /// The buses of those that have one.
    pub fn buses(&self) -> impl Iterator<Item = BusSpec> {
        self.endpoints.iter().filter_map(|it| it.bus)
    }

    /// How many have a bus or an RDMA interface.
    pub fn interfaces(&self) -> usize {
        self.endpoints.iter().filter(|it| !it.has_streams()).count()
    }

    pub(super) fn read(reader: &mut Reader, router: &RouterParams) -> Self {
        let (data_bits, classes) = (router.data_bits, router.message_classes);

        let count = reader.count("endpoint");
        let endpoints: Vec<_> =
            (0..count).map(|index| EndpointSpec::read(reader, index, data_bits)).collect();
        let mut taken = HashSet::new();
        for (index, name) in
            endpoints.iter().enumerate().filter_map(|(index, it)| Some((index, it.name.as_ref()?)))
        {
            if !(0..classes).all(|class| taken.insert(stream_name(name, class).to_lowercase())) {
                reader.refuse(
                    &format!("endpoint[{index}].name"),
                    format!("the name `{name}` is taken"),
                    "rename one of the two endpoints",
                );
            }
        }
        let mut taken = HashSet::new();
        for (index, number) in endpoints.iter().map(|it| it.number).enumerate() {
            if let Some(number) = number.filter(|&number| !taken.insert(number)) {
                let (key, fix) = (format!("endpoint[{index}].number"), "give it another");
                reader.refuse(&key, format!("the number {number} is taken"), fix);
            }
        }
        Self { endpoints }
    }
}

/// One name or number, or a list of them.
pub(super) fn names(value: &Value) -> Option<Vec<String>> {
    let name = |it: &Value| {
        it.as_str().map(|it| it.trim().into()).or(it.as_u64().map(|it| it.to_string()))
    };
    match value {
        Value::Array(all) if !all.is_empty() => all.iter().map(name).collect(),
        one => Some(vec![name(one)?]),
    }
}

/// The greatest common divisor.
pub fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl EndpointSpec {
    /// One that the spec says nothing of.
    pub fn plain(data_bits: usize) -> Self {
        let (name, router, clock, largest_frame, receive_buffer) = Default::default();
        Self {
            name,
            router,
            number: None,
            reaches: None,
            bus: None,
            rdma: None,
            data_bits,
            clock,
            sends: true,
            receives: true,
            largest_frame,
            receive_buffer,
        }
    }

    /// Whether its ports are streams.
    pub fn has_streams(&self) -> bool {
        self.bus.is_none() && self.rdma.is_none()
    }

    /// Whether its stages can cut or damage a frame: by a reset of their own, or in a RAM with `ecc`.
    pub fn can_spoil(&self, ecc: bool) -> bool {
        self.clock.is_some() || (ecc && self.largest_frame.is_some())
    }

    fn read(reader: &mut Reader, index: usize, data_bits: usize) -> Self {
        let key = |name| format!("endpoint[{index}].{name}");
        let mut identifier =
            |name| reader.text(&key(name)).map(|text| reader.identifier(&key(name), text));
        let (name, clock) = (identifier("name"), identifier("clock"));
        // Its ports are `NAME_clk` and `NAME_rst`, whether or not the user wrote that ending.
        let clock = clock
            .map(|name| name.to_lowercase())
            .filter(|name| name != "clk")
            .map(|name| name.trim_end_matches("_clk").into());
        let directions = [
            ("both", [true; 2]),
            ("send", [true, false]),
            ("receive", [false, true]),
            ("send-only", [true, false]),
            ("receive-only", [false, true]),
        ];
        let [sends, receives] = reader.choice(&key("direction"), &directions);
        let largest_frame = reader.optional_number(&key("largest_frame"), 1..=1 << 20);
        if largest_frame.is_some() && !sends {
            reader.refuse(
                &key("largest_frame"),
                "an endpoint that only receives has no frames to store".into(),
                "remove the key",
            );
        }
        let receive_buffer = reader.optional_number(&key("receive_buffer"), 1..=1 << 20);
        if receive_buffer.is_some() && !receives {
            reader.refuse(
                &key("receive_buffer"),
                "an endpoint that only sends has no frames to buffer".into(),
                "remove the key",
            );
        }
        let router = reader.optional_number(&key("router"), 0..=limits::ROUTERS - 1);
        let (bus, bus_bits) = BusSpec::read(reader, index, data_bits).unzip();
        let rdma = is_rdma(reader, index).then(|| RdmaSpec::read(reader, index));
        let bus_bits = bus_bits.or(rdma.map(|_| rdma::DATA_BITS));
        let of_streams = [
            ("direction", !(sends && receives)),
            ("largest_frame", largest_frame.is_some()),
            ("receive_buffer", receive_buffer.is_some()),
        ];
        for (name, _) in of_streams.into_iter().filter(|it| it.1 && bus_bits.is_some()) {
            reader.needs(&key(name), "protocol = \"stream\"");
        }
        let reaches = reader.optional(&key("reaches"), r#"a list such as ["ram", 3]"#, names);
        if reaches.is_some() && (!sends || bus.is_some_and(|it| it.role != BusRole::Manager)) {
            let problem = "only a manager or the source of a stream has `reaches`".into();
            reader.refuse(&key("reaches"), problem, "move it to the endpoint that sends");
        }
        Self {
            name,
            router,
            number: reader.optional_number(&key("number"), 0..=HIGHEST_NUMBER),
            reaches,
            bus,
            rdma,
            data_bits: bus_bits.unwrap_or_else(|| reader.width(&key("data_bits"), data_bits)),
            clock,
            sends,
            receives,
            largest_frame,
            receive_buffer,
        }
    }
}
