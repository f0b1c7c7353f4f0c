//! What a board offers to cables beyond single pins, and the bounds on such a cable's timing.

use crate::token::Token;
use askama::Template;
use serde::Deserialize;

/// One wire of a cable.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a pin, or a list of the two pins of a pair")]
pub enum Wire {
    Pin(Token),
    /// The true pin, and its complement.
    Pair([Token; 2]),
}

impl Wire {
    pub fn pins(&self) -> &[Token] {
        match self {
            Self::Pin(pin) => std::slice::from_ref(pin),
            Self::Pair(pins) => pins,
        }
    }
}

/// Wires that links take in order, each its clock first.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Wires {
    pub outputs: Vec<Wire>,
    pub inputs: Vec<Wire>,
}

impl Wires {
    pub(crate) fn pins(&self) -> impl Iterator<Item = &Token> {
        self.outputs.iter().chain(&self.inputs).flat_map(Wire::pins)
    }

    pub fn are_pairs(&self) -> bool {
        self.outputs.iter().chain(&self.inputs).all(|wire| matches!(wire, Wire::Pair(_)))
    }
}

/// One lane of a SERDES.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SerdesLane {
    /// Counted through the duals, which have two each.
    pub channel: usize,
    pub tx: [Token; 2],
    pub rx: [Token; 2],
}

/// The timing of one link with a forwarded clock.
pub struct LinkTiming {
    /// What the names of its ports start with.
    pub name: String,
    pub lanes: usize,
    /// The rate of the clock that arrives.
    pub clock_mhz: f64,
    pub bit_ns: f64,
}

#[derive(Template)]
#[template(path = "links.sdc", escape = "none")]
struct Sdc<'a> {
    links: &'a [LinkTiming],
}

/// The name and the text of a file that bounds the timing of these links in a vendor's tools, if there are any.
pub fn link_constraints(links: &[LinkTiming]) -> Option<(String, String)> {
    (!links.is_empty()).then(|| ("links.sdc".into(), Sdc { links }.to_string()))
}
