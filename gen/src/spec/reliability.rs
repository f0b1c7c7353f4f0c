//! The keys of error protection, management and damage.

use super::reader::Reader;
use flitsmith_net::CableName;
use serde_json::Value;

#[derive(Clone, Debug)]
pub(crate) struct Reliability {
    pub ecc: bool,
    pub end_to_end: bool,
    pub managed: bool,
    pub writable_tables: bool,
    pub counter_bits: usize,
    pub stall_timeout: usize,
    pub failed_links: Vec<CableName>,
}

impl Reliability {
    pub(super) fn read(reader: &mut Reader) -> Self {
        let ecc = reader.flag("router.ecc", false);
        let end_to_end = reader.flag("router.end_to_end_crc", false);
        let writable_tables = reader.flag("management.writable_tables", false);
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
        Self {
            ecc,
            end_to_end,
            managed,
            writable_tables,
            counter_bits,
            stall_timeout,
            failed_links,
        }
    }
}
