//! Counts the cells of a synthesised netlist, by part of the router.

use flitsmith_constraints::Board;
use serde::Serialize;
use serde_json::Value;
use std::collections::{BTreeMap, HashMap, VecDeque};

pub(crate) const SHRINK: &str = "lower `router.data_bits`, `router.vcs` or the number of routers, or spread them with `[[part]]`";

/// A piece of an instance's path, the part that has it, and what shrinks that. The first match counts.
const PARTS: [(&str, &str, &str); 17] = [
    ("rdma_", "rdma", "the number of RDMA endpoints"),
    (".bus_stage", "buses", "`data_bits`, or the number of AXI4 endpoints"),
    (".edges.", "adapters", "`router.data_bits`"),
    ("self_test.", "self-test", "the number of endpoints"),
    ("_phy.", "links", "the number of links with retry"),
    ("engine", "collectives", "`collective.trees`, `.ops` or `.types`"),
    ("registers.", "management", "`management.counter_bits`"),
    ("bridge.", "management", "`management.counter_bits`"),
    ("link_end_", "links", "the number of links with retry"),
    ("endpoint_", "adapters", "`router.data_bits`"),
    (".route.", "routing", "the tables, by `routing.algorithm = \"minimal\"`"),
    ("load_monitor.", "routing", "the tables, by `routing.algorithm = \"minimal\"`"),
    (".buffer_", "buffers", "`router.buffer_flits`, or set `router.memory = \"block\"`"),
    ("flit", "crossbar", "`router.data_bits` or the radix"),
    ("tx_", "crossbar", "`router.data_bits` or the radix"),
    ("user_design.", "your design", "your own logic"),
    ("", "allocation", "`router.vcs` or the radix"),
];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Usage {
    /// Carry chains and LUT RAM count as the LUTs that they take.
    pub luts: usize,
    pub ffs: usize,
    pub brams: usize,
}

impl Usage {
    fn of(kind: &str) -> Self {
        let luts = match kind {
            "CCU2C" => 2,
            "TRELLIS_DPR16X4" | "RAM16SDP4" | "RAM16SDP2" | "RAM16SDP1" => 6,
            _ => usize::from(kind.starts_with("LUT") || kind == "SB_LUT4" || kind == "ALU"),
        };
        let is_block = ["DP16K", "SB_RAM40", "DPB", "DPX9"].iter().any(|name| kind.contains(name))
            || kind.starts_with("SP");
        Self { luts, ffs: usize::from(kind.contains("FF")), brams: is_block.into() }
    }

    pub(crate) fn plus(self, other: Self, times: usize) -> Self {
        Self {
            luts: self.luts + times * other.luts,
            ffs: self.ffs + times * other.ffs,
            brams: self.brams + times * other.brams,
        }
    }

    /// What there is too much of for a board, if anything.
    pub(crate) fn excess(&self, board: &Board) -> Option<String> {
        let fpga = &board.fpga;
        let rows = [
            (self.luts, fpga.luts, "LUTs"),
            (self.ffs, fpga.ffs, "flip-flops"),
            (self.brams, fpga.brams, "block RAMs"),
        ];
        let (used, most, what) = rows.into_iter().find(|(used, most, _)| used > most)?;
        Some(format!("{used} {what}, and {} has {most}", board.name))
    }
}

pub(crate) struct Cells {
    pub total: Usage,
    /// A LUT counts for the register or RAM that it is nearest before.
    pub by_part: BTreeMap<&'static str, Usage>,
    /// The module that was kept apart, which is not in the others.
    pub apart: Usage,
}

fn bits<'a>(cell: &'a Value, direction: &'a str) -> impl Iterator<Item = u64> + 'a {
    let ports = cell["connections"].as_object().into_iter().flatten();
    let ports = ports.filter(move |(port, _)| cell["port_directions"][port.as_str()] == direction);
    ports.flat_map(|(_, bits)| bits.as_array().into_iter().flatten()).filter_map(Value::as_u64)
}

impl Cells {
    pub fn count(modules: &Value, top: &str, apart: &str) -> Self {
        let cells_of = |module: &str| modules[module]["cells"].as_object().into_iter().flatten();
        let kind = |cell: &Value| cell["type"].as_str().unwrap_or_default().to_string();
        let cells: Vec<_> = cells_of(top).collect();
        let part = |name: &str| {
            let is_users = name.starts_with("user_design.")
                && ![".core.", ".bus_stage", ".edges."].iter().any(|it| name.contains(it));
            let fits = |(piece, ..): &&(&str, _, _)| {
                name.contains(piece) && is_users == (*piece == "user_design.")
            };
            PARTS.iter().find(fits).map(|it| it.1)
        };
        let is_state = |cell: &Value| {
            Usage { luts: 0, ..Usage::of(&kind(cell)) } != Usage::default()
                || Usage::of(&kind(cell)).luts == 6
        };
        let mut parts: Vec<_> =
            cells.iter().map(|(name, cell)| part(name).filter(|_| is_state(cell))).collect();
        let drivers: HashMap<_, _> = cells
            .iter()
            .enumerate()
            .flat_map(|(index, (_, cell))| bits(cell, "output").map(move |bit| (bit, index)))
            .collect();
        let mut pending: VecDeque<_> =
            (0..cells.len()).filter(|&index| parts[index].is_some()).collect();
        while let Some(index) = pending.pop_front() {
            for &driver in bits(cells[index].1, "input").filter_map(|bit| drivers.get(&bit)) {
                if parts[driver].is_none() {
                    parts[driver] = parts[index];
                    pending.push_back(driver);
                }
            }
        }
        let mut by_part = BTreeMap::<_, Usage>::new();
        for ((name, cell), found) in cells.iter().zip(parts) {
            let usage = by_part.entry(found.or(part(name)).unwrap_or_default()).or_default();
            *usage = usage.plus(Usage::of(&kind(cell)), 1);
        }
        by_part.retain(|_, usage| *usage != Usage::default());
        let sum = |module| {
            cells_of(module)
                .fold(Usage::default(), |sum, (_, cell)| sum.plus(Usage::of(&kind(cell)), 1))
        };
        Self { total: sum(top), by_part, apart: sum(apart) }
    }

    /// What to shrink, by the parts that take most.
    pub fn advice(&self, board: &Board) -> String {
        if self.total.brams > board.fpga.brams {
            return "lower `router.data_bits`, `router.buffer_flits` or the number of ports; or give `router.queueing = \"vc\"`, or `router.memory = \"lut\"` if the FPGA has LUT RAM".into();
        }
        let mut parts: Vec<_> = self.by_part.iter().collect();
        parts.sort_by_key(|(_, usage)| std::cmp::Reverse(usage.luts));
        let line = |(part, usage): &(&&str, &Usage)| {
            let remedy = PARTS.iter().find(|it| it.1 == **part).map_or("", |it| it.2);
            format!("{part}: {} LUTs; lower {remedy}\n", usage.luts)
        };
        parts.iter().take(3).map(line).collect::<String>()
            + "or spread the routers over boards with `[[part]]`"
    }
}
