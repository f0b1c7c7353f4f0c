//! The keys that put a fabric on boards.

use super::reader::{self, Reader};
use super::{LinkSpec, Spec};
use flitsmith_formats::{BoardParams, PhyKind};
use flitsmith_net::limits;
use std::ops::RangeInclusive;

const MOST_PARTS: usize = 256;
const KIND: &str = "link.board.kind";
const LANES: &str = "link.board.lanes";
const PAIRS: &str = "link.board.pairs";

/// The keys of one `[[part]]`.
#[derive(Clone, Debug)]
pub struct PartSpec {
    /// What its files and its module are called.
    pub name: String,
    /// The routers on this board.
    pub routers: Vec<RangeInclusive<usize>>,
    /// The board's name or file, if it differs from `board.name`.
    pub board: Option<String>,
}

/// The keys that put a fabric on boards.
#[derive(Clone, Debug)]
pub struct Boards {
    /// `board.name`.
    pub name: Option<String>,
    /// `board.clock_mhz`.
    pub clock_mhz: Option<f64>,
    /// Each `[[part]]`.
    pub parts: Vec<PartSpec>,
    /// The links between parts.
    pub link: LinkSpec,
    /// Their kind and their lanes.
    pub phy: BoardParams,
    /// Their kind is left to [`Spec::choose_phy`]. Until then it is the one that every FPGA can have.
    pub is_kind_open: bool,
    /// They use differential pairs where all the boards have enough.
    pub takes_pairs: bool,
}

fn usual_lanes(kind: PhyKind) -> usize {
    if kind == PhyKind::Serdes { 1 } else { 3 }
}

impl Boards {
    pub(super) fn read(reader: &mut Reader, fec: bool) -> Self {
        let name = reader.text("board.name");
        let clock_mhz = reader.optional("board.clock_mhz", "a number from 10 to 250", |value| {
            value.as_f64().filter(|mhz| (10.0..=250.0).contains(mhz))
        });
        let kinds = PhyKind::ALL.map(|(name, kind)| (name, Some(kind)));
        let kind =
            reader.optional_choice(KIND, &[&[("auto", None)], &kinds[..]].concat()).flatten();
        let lanes = reader.number_or(LANES, 1..=16, usual_lanes(kind.unwrap_or(PhyKind::Sdr)));
        if kind == Some(PhyKind::Serdes) && lanes > 1 {
            reader.refuse(
                LANES,
                "a link over a SERDES has one lane".into(),
                "give 1, or remove this key",
            );
        }
        let phy = BoardParams { kind: kind.unwrap_or(PhyKind::Sdr), lanes, has_phy: false };
        let takes_pairs = reader.flag(PAIRS, true);
        let link = LinkSpec {
            latency: reader.number_or("link.board.latency", 1..=limits::LATENCY, 1),

            fec: reader.flag("link.board.fec", fec),
            retry: reader.flag("link.board.retry", true),
        };
        if !link.retry {
            reader.refuse(
                "link.board.retry",
                "links between boards always have retry".into(),
                "remove the key",
            );
        }
        let count = reader.count("part");
        if count > MOST_PARTS {
            let problem = format!("there are {count} parts; the limit is {MOST_PARTS}");
            reader.refuse("part[0].routers", problem, "put more routers on each board");
        }
        let mut parts: Vec<PartSpec> = Vec::new();
        for index in 0..count {
            let key = |name| format!("part[{index}].{name}");
            let name = reader.identifier(&key("name"), format!("part{index}"));
            if parts.iter().any(|other| other.name.eq_ignore_ascii_case(&name)) {
                reader.refuse(&key("name"), format!("two parts are called `{name}`"), "rename one");
            }
            reader.require(&key("routers"), "the routers on this board, such as [0, \"4-7\"]");
            let routers = reader.ranges(&key("routers"), limits::ROUTERS).unwrap_or_default();
            parts.push(PartSpec { name, routers, board: reader.text(&key("board")) });
        }
        if parts.len() > 1 {
            reader.note(KIND, phy.kind.name());
        }
        Self { name, clock_mhz, parts, link, phy, is_kind_open: kind.is_none(), takes_pairs }
    }
}

impl Spec {
    /// Keeps the links between boards off differential pairs, if the spec leaves that open.
    pub fn choose_single_wires(&mut self) {
        if !self.has_key(PAIRS) {
            self.boards.takes_pairs = false;
            reader::insert(&mut self.resolved, PAIRS, false.into());
        }
    }

    /// Sets the kind of the links between boards, if the spec leaves that open.
    pub fn choose_phy(&mut self, kind: PhyKind) {
        let has_lanes = self.has_key(LANES);
        let Boards { phy, is_kind_open: true, .. } = &mut self.boards else { return };
        (phy.kind, phy.lanes) = (kind, if has_lanes { phy.lanes } else { usual_lanes(kind) });
        reader::insert(&mut self.resolved, KIND, kind.name().into());
        reader::insert(&mut self.resolved, LANES, phy.lanes.into());
    }
}
