//! The keys that put a fabric on boards.

use super::LinkSpec;
use super::reader::Reader;
use flitsmith_net::limits;
use std::ops::RangeInclusive;

const MOST_PARTS: usize = 256;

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
}

impl Boards {
    pub(super) fn read(reader: &mut Reader, fec: bool) -> Self {
        let name = reader.text("board.name");
        let clock_mhz = reader.optional("board.clock_mhz", "a number from 10 to 250", |value| {
            value.as_f64().filter(|mhz| (10.0..=250.0).contains(mhz))
        });
        let link = LinkSpec {
            lanes: reader.number_or("link.board.lanes", 1..=16, 3),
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
        Self { name, clock_mhz, parts, link }
    }
}
