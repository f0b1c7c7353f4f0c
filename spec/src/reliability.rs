//! The keys of management, and the links that have failed.

use super::reader::Reader;
use flitsmith_net::CableName;
use serde_json::Value;

/// The keys of `[management]`, and `topology.failed_links`.
#[derive(Clone, Debug)]
pub struct Reliability {
    /// The fabric has management registers.
    pub managed: bool,
    /// Its routing tables and trees are registers.
    pub writable_tables: bool,
    /// The width of a counter of traffic.
    pub counter_bits: usize,
    /// The cycles after which a stream that does not move counts as stalled.
    pub stall_timeout: usize,
    /// The cables that are left out of the network.
    pub failed_links: Vec<CableName>,
}

impl Reliability {
    pub(super) fn read(reader: &mut Reader, ecc: bool, migrates: bool) -> Self {
        let writable_tables = reader.flag("management.writable_tables", false) || migrates;
        reader.note("management.writable_tables", writable_tables);
        // Tables are written, and uncorrectable errors reported, through the registers.
        let managed = reader.flag("management.enabled", false) || writable_tables || ecc;
        reader.note("management.enabled", managed);
        let counter_bits = reader.number_or("management.counter_bits", 8..=32, 32);
        let stall_timeout =
            reader.number_or("management.stall_timeout", 64..=1_000_000_000, 100_000);
        let cable = |value: &Value| match value {
            Value::String(name) => name.parse().ok(),
            Value::Array(ends) if ends.len() == 2 => {
                format!("{}:{}", ends[0], ends[1]).parse().ok()
            }
            _ => None,
        };
        let cables = |value: &Value| match value {
            Value::Array(cables) => cables.iter().map(cable).collect(),
            one => Some(vec![cable(one)?]),
        };
        let expected = r#"a list of cables by their routers, such as ["0:1", "4:5.1"]"#;
        let failed_links =
            reader.optional("topology.failed_links", expected, cables).unwrap_or_default();
        Self { managed, writable_tables, counter_bits, stall_timeout, failed_links }
    }
}
