//! The keys of an endpoint that has a memory-mapped bus in place of streams.

use crate::classes::MOST_CLASSES;
use crate::reader::Reader;
use crate::{Spec, rdma};
use flitsmith_base::Error;
use flitsmith_formats::PAGE_BITS;
use flitsmith_net::Network;

const DEFAULT_DATA_BITS: usize = 64;
/// A narrower flit has no room for the marks of a reply.
const LEAST_DATA_BITS: usize = 32;
const HIGHEST_ADDRESS: usize = i64::MAX as usize;
const PROTOCOLS: [(&str, Option<Protocol>); 5] = [
    ("stream", None),
    ("axi4", Some(Protocol::Axi4)),
    ("axi4-lite", Some(Protocol::Axi4Lite)),
    ("wishbone", Some(Protocol::Wishbone)),
    (rdma::PROTOCOL, None),
];
const KEYS: [&str; 8] =
    ["role", "address_bits", "id_bits", "pipelined", "base", "size", "timeout", "management"];

/// A memory-mapped protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    /// AXI4.
    Axi4,
    /// AXI4-Lite.
    Axi4Lite,
    /// Wishbone B4.
    Wishbone,
}

/// What the user's logic is on its bus.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BusRole {
    /// It begins transactions.
    Manager,
    /// It answers those for its addresses.
    Subordinate {
        /// The first of them.
        base: usize,
        /// In bytes; `None` for the management registers, which have a size of their own.
        size: Option<usize>,
    },
}

/// The bus of one endpoint.
#[derive(Clone, Copy, Debug)]
pub struct BusSpec {
    /// Its protocol.
    pub protocol: Protocol,
    /// Its role.
    pub role: BusRole,
    /// The width of its addresses.
    pub address_bits: usize,
    /// The width of its IDs; `None` for a subordinate that leaves that to Flitsmith.
    pub id_bits: Option<usize>,
    /// A Wishbone bus has `stall`.
    pub is_pipelined: bool,
    /// In cycles, if the spec gives it.
    pub timeout: Option<usize>,
}

impl Protocol {
    /// As a spec names it.
    pub fn name(self) -> &'static str {
        PROTOCOLS[1 + self as usize].0
    }

    /// The widths of data that it allows.
    fn widths(self) -> &'static [usize] {
        match self {
            Self::Axi4 => &[8, 16, 32, 64, 128, 256, 512, 1024],
            Self::Axi4Lite => &[32, 64],
            Self::Wishbone => &[8, 16, 32, 64],
        }
    }
}

fn key(index: usize, name: &str) -> String {
    format!("endpoint[{index}].{name}")
}

/// Whether the endpoint at `index` asks for an RDMA interface.
pub(crate) fn is_rdma(reader: &mut Reader, index: usize) -> bool {
    reader
        .choice(&key(index, "protocol"), &PROTOCOLS.map(|(name, _)| (name, name == rdma::PROTOCOL)))
}

/// The default of `router.data_bits`: that of the widest bus, and no less than usual if an endpoint
/// leaves its own width to the router.
pub(crate) fn default_data_bits(reader: &Reader) -> usize {
    let has = |index, name| reader.given(&key(index, name));
    let is_bus = |&index: &usize| has(index, "role").is_some();
    let width = |index| match has(index, "data_bits").and_then(|it| it.as_u64()) {
        Some(bits @ 8..=1024) if bits.is_power_of_two() && is_bus(&index) => bits as usize,
        _ => DEFAULT_DATA_BITS,
    };
    let widest = (0..reader.tables("endpoint")).map(width).max();
    widest.map_or(DEFAULT_DATA_BITS, |bits| bits.max(LEAST_DATA_BITS))
}

impl BusSpec {
    /// Whether it is the port of the management registers, which then has no pins.
    pub fn is_management(&self) -> bool {
        matches!(self.role, BusRole::Subordinate { size: None, .. })
    }

    /// The bus of the endpoint at `index` and the width of its data, if it has one.
    pub(crate) fn read(
        reader: &mut Reader,
        index: usize,
        router_bits: usize,
    ) -> Option<(Self, usize)> {
        let key = |name| key(index, name);
        let Some(protocol) = reader.choice(&key("protocol"), &PROTOCOLS) else {
            let is_rdma = is_rdma(reader, index);
            for name in KEYS.iter().filter(|&&name| !(is_rdma && name == "timeout")) {
                reader.needs(&key(name), if is_rdma { "protocol = \"axi4\"" } else { "protocol" });
            }
            return None;
        };
        if router_bits < LEAST_DATA_BITS || !router_bits.is_power_of_two() {
            let problem = format!("flits of {router_bits} bits cannot carry a bus");
            reader.refuse("router.data_bits", problem, "give 32, 64, 128, 256, 512 or 1024");
        }
        if reader.given(&key("role")).is_none() {
            let fix = "add `role = \"manager\"` for a processor, or \"subordinate\" for a memory";
            reader.refuse(&key("protocol"), "a bus needs a `role`".into(), fix);
        }
        let is_manager = reader.choice(&key("role"), &[("manager", true), ("subordinate", false)]);
        let is_lite_subordinate = protocol == Protocol::Axi4Lite && !is_manager;
        let is_management = is_lite_subordinate && reader.flag(&key("management"), false);
        let widths = if is_management { &[32] } else { protocol.widths() };
        let data_bits = reader.width(&key("data_bits"), router_bits.min(widths[widths.len() - 1]));
        if !widths.contains(&data_bits) {
            let problem = format!("this bus cannot have {data_bits} bits of data");
            reader.refuse(&key("data_bits"), problem, format!("give one of {widths:?}"));
        }
        let misplaced = [
            ("id_bits", protocol != Protocol::Axi4, "protocol = \"axi4\""),
            ("pipelined", protocol != Protocol::Wishbone, "protocol = \"wishbone\""),
            ("base", is_manager, "role = \"subordinate\""),
            ("size", is_manager, "role = \"subordinate\""),
            ("size", is_management, "management = false"),
            ("management", is_manager, "role = \"subordinate\""),
            ("management", protocol != Protocol::Axi4Lite, "protocol = \"axi4-lite\""),
        ];
        for (name, _, setting) in misplaced.into_iter().filter(|it| it.1) {
            reader.needs(&key(name), setting);
        }
        let role = match is_manager {
            true => BusRole::Manager,
            false => BusRole::Subordinate {
                base: address(reader, index, "base", 0),
                size: (!is_management).then(|| address(reader, index, "size", 1)),
            },
        };
        let id_bits = match (protocol, is_manager) {
            (Protocol::Axi4, true) => Some(reader.number_or(&key("id_bits"), 0..=16, 4)),
            (Protocol::Axi4, false) => reader.optional_number(&key("id_bits"), 0..=32),
            _ => Some(0),
        };
        let bus = Self {
            protocol,
            role,
            address_bits: reader.number_or(&key("address_bits"), 1..=64, 32),
            id_bits,
            is_pipelined: protocol == Protocol::Wishbone && reader.flag(&key("pipelined"), false),
            timeout: reader.optional_number(&key("timeout"), 64..=1 << 30),
        };
        if is_manager && bus.address_bits < PAGE_BITS {
            let problem = format!("a manager cannot have {} address bits", bus.address_bits);
            reader.refuse(&key("address_bits"), problem, format!("give {PAGE_BITS} or more"));
        }
        Some((bus, data_bits))
    }
}

/// `base` or `size`, which a subordinate must have.
fn address(reader: &mut Reader, index: usize, name: &str, least: usize) -> usize {
    if reader.given(&key(index, name)).is_none() {
        let fix = format!("add one, such as `{name} = 0x10000`");
        reader.refuse(&key(index, "role"), format!("a subordinate needs a `{name}`"), fix);
    }
    let expected = format!("a number from {least} up without quotes, such as 0x10000");
    let number = |value: &serde_json::Value| {
        usize::try_from(value.as_u64()?).ok().filter(|it| (least..=HIGHEST_ADDRESS).contains(it))
    };
    reader.optional(&key(index, name), &expected, number).unwrap_or(least)
}

/// The message classes of a fabric, by what uses them.
#[derive(Clone, Copy, Debug)]
pub struct Classes {
    /// How many each stream endpoint has, from class 0 on.
    pub streams: usize,
    /// The class of the requests of buses and of RDMA.
    pub requests: usize,
    /// That of their replies.
    pub replies: usize,
}

impl Spec {
    /// Adds the message classes that buses and RDMA need in `network`. On one router no port of a bus has
    /// both requests and replies, so there buses need none.
    pub fn add_bus_classes(&mut self, network: &Network) -> Result<(), Error> {
        let buses = self.streams.interfaces();
        if buses == 0 {
            return Ok(());
        }
        let streams = if network.endpoint_count() > buses { self.classes.streams } else { 0 };
        let (classes, total) = match network.router_count() {
            1 if buses == self.streams.buses().count() => {
                (Classes { streams, requests: 0, replies: 0 }, streams.max(1))
            }
            _ => (Classes { streams, requests: streams + 1, replies: streams }, streams + 2),
        };
        let refuse = |key, problem, fix| Err(self.locate(Error::input(problem, fix), &[key]));
        if total > MOST_CLASSES {
            let problem =
                format!("with the two for requests and replies, there are {total} message classes");
            let fix = format!("give {} at most", MOST_CLASSES - 2);
            return refuse("router.message_classes", problem, fix);
        } else if let Some(vcs) = self.vcs.filter(|vcs| vcs % total != 0) {
            let problem = format!(
                "{vcs} VCs cannot be shared equally by {total} message classes, with requests and replies"
            );
            let fix = format!("give a multiple of {total}, or leave the key out");
            return refuse("router.vcs", problem, fix);
        }
        // Under strict priority, a busy class could keep a processor waiting for ever.
        let (weights, described) =
            (&mut self.router.class_weights, &mut self.router.traffic_classes);
        if !described.is_empty() {
            described.truncate(streams);
            described.resize(total, flitsmith_formats::TrafficClass::of_priority(0));
        } else if streams <= 1 || !weights.is_empty() {
            weights.truncate(streams);
            weights.resize(if total > 1 { total } else { 0 }, 1);
        }
        (self.classes, self.router.message_classes) = (classes, total);
        Ok(())
    }
}
