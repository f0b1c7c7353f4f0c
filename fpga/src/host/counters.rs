//! The counters of the endpoints' testers and of the links.

use super::Boards;
use super::port::Port;
use crate::description::Cable;
use flitsmith_base::Error;
use flitsmith_formats::registers::{
    CORRECTIONS_BIT, CRC_ERRORS, DEAD, DROPS, FLITS, LINK, MISMATCHED, OTHER_TABLES, RETRIES,
};
use flitsmith_formats::self_test_map::{CABLES, COUNTER_NAMES, COUNTERS, FRAME_COUNTERS, OWN};
use serde_json::{Map, Value};

type Row = Map<String, Value>;

pub(super) struct Counters {
    pub endpoints: Vec<Row>,
    /// One row for each end; none without management registers.
    pub links: Vec<Row>,
    /// One row for each end that receives from another board.
    pub cables: Vec<Row>,
}

fn link_state(word: u32) -> &'static str {
    let flags = [(MISMATCHED, "mismatched"), (OTHER_TABLES, "other tables"), (DEAD, "dead")];
    let flag = flags.into_iter().find(|(bit, _)| word & bit != 0);
    flag.map_or(["down", "hello", "ready", "up"][word as usize % 4], |(_, name)| name)
}

/// `first` is the first of its words. A packet with several wrong bits counts as one error.
fn cable_row(port: &mut Port, first: u32, cable: &Cable) -> Result<Row, Error> {
    let [symbols, errors, lanes] = [0, 1, 2].map(|word| port.read(OWN | (first + word)));
    let (bits, errors, lanes) = (u64::from(symbols?) * cable.symbol_bits as u64, errors?, lanes?);
    let columns = [
        ("router", cable.router.into()),
        ("port", cable.port.into()),
        ("lanes", cable.lanes.into()),
        ("lanes_up", lanes.count_ones().into()),
        ("bits", bits.into()),
        ("bit_errors", errors.into()),
        ("error_rate", (bits > 0).then(|| f64::from(errors) / bits as f64).into()),
    ];
    Ok(columns.into_iter().map(|(name, value)| (name.into(), value)).collect())
}

fn shown(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Null => "-".into(),
        _ => value
            .as_f64()
            .filter(|_| value.is_f64())
            .map_or(value.to_string(), |rate| format!("{rate:.1e}")),
    }
}

impl Boards {
    pub(super) fn counters(&mut self) -> Result<Counters, Error> {
        let (mut endpoints, mut links, mut cables) = (Vec::new(), Vec::new(), Vec::new());
        for super::Connection { port, about } in &mut self.0 {
            for (index, cable) in about.cables.iter().enumerate() {
                cables.push(cable_row(port, CABLES + 4 * index as u32, cable)?);
            }
            for (index, id) in about.endpoints().enumerate() {
                let mut row = Row::from_iter([("endpoint".into(), id.into())]);
                let count = if about.has_trees { COUNTER_NAMES.len() } else { FRAME_COUNTERS };
                for (word, name) in COUNTER_NAMES[..count].iter().enumerate() {
                    row.insert(
                        name.to_string(),
                        port.read(OWN | (COUNTERS + (16 * index + word) as u32))?.into(),
                    );
                }
                endpoints.push(row);
            }
            for router in about.routers.iter().filter(|_| about.router_stride > 0) {
                for own in router.endpoints..router.radix {
                    let mut row = Row::from_iter([
                        ("router".into(), router.number.into()),
                        ("port".into(), own.into()),
                    ]);
                    for register in [FLITS, LINK, CRC_ERRORS, RETRIES, DROPS]
                        .iter()
                        .take(if router.has_retry { 5 } else { 1 })
                    {
                        let value = port.read(
                            router.number as u32 * about.router_stride
                                + 4 * register.at(own) as u32,
                        )?;
                        if *register == LINK {
                            row.insert("corrections".into(), (value >> CORRECTIONS_BIT).into());
                        }
                        row.insert(
                            register.name.to_lowercase(),
                            if *register == LINK { link_state(value).into() } else { value.into() },
                        );
                    }
                    links.push(row);
                }
            }
        }
        Ok(Counters { endpoints, links, cables })
    }
}

impl Counters {
    /// A counter's sum over the endpoints and the links.
    pub fn total(&self, name: &str) -> u64 {
        self.endpoints.iter().chain(&self.links).filter_map(|row| row.get(name)?.as_u64()).sum()
    }
}

impl std::fmt::Display for Counters {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        for rows in [&self.endpoints, &self.links, &self.cables] {
            let Some(widest) = rows.iter().max_by_key(|row| row.len()) else { continue };
            writeln!(
                out,
                "{}",
                widest.keys().map(|name| format!("{name:>13}")).collect::<String>()
            )?;
            for row in rows {
                let cell = |value: &Value| format!("{:>13}", shown(value));
                writeln!(out, "{}", row.values().map(cell).collect::<String>())?;
            }
            writeln!(out)?;
        }
        Ok(())
    }
}
