//! The keys that shape the user's streams at single endpoints.

use super::reader::Reader;
use flitsmith_formats::RouterParams;
use flitsmith_net::limits;
use std::collections::HashSet;

/// The keys of one `[[endpoint]]`.
#[derive(Clone, Debug)]
pub struct EndpointSpec {
    /// What stands for it in the names of ports.
    pub name: Option<String>,
    /// The router that it is on.
    pub router: Option<usize>,
    /// The width of its `tdata`.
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
        let lane_bits = self.endpoints.iter().map(|it| it.data_bits).fold(data_bits, gcd);
        (router.user_bits > 0 && lane_bits < data_bits).then_some(lane_bits / 8)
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
        Self { endpoints }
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
            data_bits,
            clock,
            sends: true,
            receives: true,
            largest_frame,
            receive_buffer,
        }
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
        Self {
            name,
            router,
            data_bits: reader.width(&key("data_bits"), data_bits),
            clock,
            sends,
            receives,
            largest_frame,
            receive_buffer,
        }
    }
}
