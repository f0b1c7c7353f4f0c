//! What a port of a top level is for. The modules above it are wired by this, and not by its name.

use flitsmith_hdl::{BusSignal, CablePort, ClockField, CollectiveSignal, StreamSignal};
use flitsmith_net::{Port, RouterId};
use flitsmith_spec::stream_name;
use std::fmt;

/// A clock with its reset. It displays as the clock's port.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Domain {
    /// `None` for the fabric's own.
    pub name: Option<String>,
}

impl Domain {
    /// The name of its clock's port, or of its reset's.
    pub fn port(&self, signal: ClockField) -> String {
        let signal = flitsmith_formats::FieldName::name(&signal);
        self.name.as_ref().map_or(signal.into(), |name| format!("{name}_{signal}"))
    }
}

impl fmt::Display for Domain {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.port(ClockField::Clk))
    }
}

/// One direction of one message class at one endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct StreamId {
    /// The endpoint's number.
    pub endpoint: usize,
    /// The message class.
    pub class: usize,
    /// It goes into the fabric.
    pub is_inbound: bool,
}

/// AXI's letter for a port: `s` for one that takes beats, and `m` for one that gives them.
pub(super) fn side(is_inbound: bool) -> char {
    if is_inbound { 's' } else { 'm' }
}

impl StreamId {
    /// What the names of its ports start with, if its endpoint is called `endpoint`.
    pub(super) fn prefix(self, endpoint: impl fmt::Display) -> String {
        format!("{}_axis_{}", side(self.is_inbound), stream_name(endpoint, self.class))
    }

    /// The comment above its ports.
    pub(super) fn heading(self) -> String {
        let way = if self.is_inbound { "from" } else { "to" };
        let class = if self.class > 0 {
            format!(", in message class {}", self.class)
        } else {
            String::new()
        };
        format!("The AXI4-Stream {way} endpoint {}{class}.", self.endpoint)
    }
}

/// One direction of one tree at one endpoint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MemberId {
    /// The endpoint's number.
    pub endpoint: usize,
    /// The tree.
    pub tree: usize,
    /// It carries contributions, and not results.
    pub is_inbound: bool,
}

impl MemberId {
    /// What the names of its ports start with, if its endpoint is called `endpoint`.
    pub(super) fn prefix(self, endpoint: impl fmt::Display) -> String {
        format!("{}_coll_{endpoint}_{}", side(self.is_inbound), self.tree)
    }

    /// The comment above its ports.
    pub(super) fn heading(self) -> String {
        let what = if self.is_inbound { "contributions of" } else { "results for" };
        format!("The {what} endpoint {} in tree {}.", self.endpoint, self.tree)
    }
}

/// What a port is for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Role {
    /// A clock or a reset.
    Clock(Domain, ClockField),
    /// A signal of a user's stream.
    Stream(StreamId, StreamSignal),
    /// A signal of such a stream between the stages at an endpoint and the core of the fabric.
    CoreStream(StreamId, StreamSignal),
    /// A signal of the bus of an endpoint.
    Bus(usize, BusSignal),
    /// A signal of a bus of an endpoint's RDMA interface.
    Rdma(usize, RdmaBus, BusSignal),
    /// A signal of a tree's streams.
    Collective(MemberId, CollectiveSignal),
    /// A signal of the AXI4-Lite port, as AXI calls it.
    Management(String),
    /// A wire of the link at a router's port.
    Cable(RouterId, Port, CablePort),
    /// The pins of a link between boards.
    Pins,
    /// The clock of the gearing cells or the SERDES of such links.
    LinkClock,
    /// The lanes on which the link at a router's port receives.
    Lanes(RouterId, Port),
    /// Nothing that another module needs to tell apart.
    #[default]
    Other,
}

impl Role {
    /// Whether it keeps its range at one bit, so that it can always be indexed.
    pub(super) fn is_bus(&self) -> bool {
        use StreamSignal::{Tdest, Tid, Tkeep, Tuser};
        matches!(
            self,
            Self::Stream(_, Tkeep | Tdest | Tid | Tuser)
                | Self::CoreStream(_, Tkeep | Tdest | Tid | Tuser)
                | Self::Collective(_, CollectiveSignal::Index)
                | Self::Rdma(
                    ..,
                    BusSignal::Awid | BusSignal::Bid | BusSignal::Arid | BusSignal::Rid
                )
                | Self::Bus(_, BusSignal::Awid | BusSignal::Bid | BusSignal::Arid | BusSignal::Rid)
        )
    }

    pub(super) fn heading(&self) -> Option<String> {
        match self {
            Self::Stream(stream, _) => Some(stream.heading()),
            Self::CoreStream(stream, _) => {
                Some(format!("{} This side faces the core.", stream.heading()))
            }
            Self::Collective(member, _) => Some(member.heading()),
            Self::Cable(router, port, _) | Self::Lanes(router, port) => {
                Some(format!("The link at port {port} of router {router}."))
            }
            Self::Clock(Domain { name }, _) => Some(
                name.as_ref().map_or(String::new(), |name| format!("The clock domain `{name}`.")),
            ),
            Self::Bus(..)
            | Self::Rdma(..)
            | Self::Management(_)
            | Self::Pins
            | Self::LinkClock
            | Self::Other => None,
        }
    }
}

/// One of the two buses of an RDMA interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RdmaBus {
    /// To its registers.
    Control,
    /// To its memory.
    Memory,
}
