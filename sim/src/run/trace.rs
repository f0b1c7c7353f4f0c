//! Packets listed in a CSV file.

use crate::run::{MOST_PACKET_FLITS, MOST_TRACE_CYCLES};
use flitsmith_base::{Error, Sheet};
use flitsmith_gen::Fabric;
use serde::{Serialize, Serializer};
use std::path::Path;
use std::sync::Arc;

/// The names that each column goes by; the first is the documented one.
const COLUMNS: [&[&str]; 4] = [
    &["cycle", "time", "timestamp"],
    &["source", "src", "from"],
    &["dest", "destination", "dst", "to"],
    &["flits", "size", "length"],
];

/// A list of packets, with the columns `cycle`, `source`, `dest` and `flits`.
#[derive(Clone, Debug)]
pub struct Trace {
    sheet: Arc<Sheet>,
    rows: Vec<[u64; 4]>,
}

impl Trace {
    /// Reads a CSV file. Without a header row, its columns are in that order.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let sheet = Arc::new(Sheet::read(path, &COLUMNS)?.without_others()?);
        let ranges = [
            0..=MOST_TRACE_CYCLES - 1,
            0..=u32::MAX.into(),
            0..=u32::MAX.into(),
            1..=MOST_PACKET_FLITS.into(),
        ];
        let row = |row| {
            let [a, b, c, d] =
                [0, 1, 2, 3].map(|column| sheet.number(row, column, &ranges[column]));
            Ok([a?, b?, c?, d?])
        };
        let rows = (0..sheet.rows()).map(row).collect::<Result<_, Error>>()?;
        Ok(Self { sheet, rows })
    }

    /// One more than the cycle of its last packet.
    pub fn cycles(&self) -> u64 {
        self.rows.iter().map(|[cycle, ..]| cycle + 1).max().unwrap_or(1)
    }

    /// Its rows, if `fabric` can carry them all.
    pub(crate) fn rows_for(&self, fabric: &Fabric) -> Result<&[[u64; 4]], Error> {
        let endpoints = fabric.network().endpoint_count();
        let params = &fabric.hardware().fabric;
        for (row, &[_, source, dest, flits]) in self.rows.iter().enumerate() {
            for (column, value, end) in
                [(1, source, endpoints), (2, dest, endpoints + params.groups())]
            {
                if value >= end as u64 {
                    self.sheet.number(row, column, &(0..=end as u64 - 1))?;
                }
            }
            fabric.check_length(dest as usize, flits as usize)?;
            if !fabric.sends(source as usize) {
                let problem = format!(
                    "{} has a packet from endpoint {source}, which only receives",
                    self.sheet.name()
                );
                return Err(Error::input(problem, "give it another source"));
            } else if params.receives(dest as usize) || dest >= endpoints as u64 {
                fabric.check_reach(source as usize, dest as usize)?;
            }
        }
        Ok(&self.rows)
    }
}

impl Serialize for Trace {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.sheet.name())
    }
}
