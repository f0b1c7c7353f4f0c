//! A board's file.

use crate::links::{SerdesLane, Wires};
use crate::token::Token;
use serde::Deserialize;
use std::collections::BTreeMap;
use std::ops::Range;

macro_rules! built_in {
    ($($name:literal),+) => { [$(($name, include_str!(concat!("../boards/", $name, ".toml")))),+] };
}

/// Each board's name and file.
pub const BUILT_IN: [(&str, &str); 9] = built_in!(
    "ulx3s-85f",
    "orangecrab-85f",
    "colorlight-i5",
    "icebreaker",
    "ice40-hx8k",
    "tang-nano-20k",
    "tang-mega-138k",
    "ecp5-evn",
    "ecpix-5"
);

#[derive(Debug)]
pub struct BoardError {
    pub problem: String,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Ecp5,
    Ice40,
    Gowin,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Active {
    High,
    Low,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pull {
    #[default]
    None,
    Up,
    Down,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Board {
    pub name: Token,
    /// What openFPGALoader calls it.
    pub loader: Option<Token>,
    #[serde(default)]
    pub link_pins: Vec<Token>,
    /// Differential pairs that links may take in place of those.
    #[serde(default)]
    pub pairs: Wires,
    /// For each link that can have gearing cells, its wires.
    #[serde(default)]
    pub gearing: Vec<Wires>,
    #[serde(default)]
    pub serdes: Vec<SerdesLane>,
    /// The I/O standard of pairs.
    pub pair_standard: Option<Token>,
    /// The I/O standard of each pin that has no other.
    pub standard: Option<Token>,
    /// By pin: its I/O standard.
    #[serde(default)]
    pub standards: BTreeMap<Token, Token>,
    /// By name: the outputs that stay at one level.
    #[serde(default)]
    pub held: BTreeMap<Token, Held>,
    pub fpga: Fpga,
    pub clock: Clock,
    pub button: Option<Button>,
    pub leds: Leds,
    pub uart: Uart,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Fpga {
    pub family: Family,
    pub device: Token,
    /// For Gowin, the die.
    pub package: Token,
    pub speed: Option<u8>,
    pub luts: usize,
    pub ffs: usize,
    pub brams: usize,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Clock {
    pub pin: Token,
    pub mhz: f64,
    /// The fabric's rate unless the spec gives one.
    pub fabric_mhz: f64,
    /// On iCE40: the pin is the PLL's own.
    #[serde(default)]
    pub pll_pad: bool,
    pub standard: Option<Token>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Button {
    pub pin: Token,
    pub active: Active,
    #[serde(default)]
    pub pull: Pull,
    pub standard: Option<Token>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Leds {
    pub pins: Vec<Token>,
    pub active: Active,
    pub standard: Option<Token>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Uart {
    pub tx: Token,
    pub rx: Token,
    pub standard: Option<Token>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Held {
    pub pin: Token,
    pub level: Active,
    pub standard: Option<Token>,
}

impl Family {
    /// Whether a pin constraint is enough to give a pin this standard.
    fn drives(self, standard: &str) -> bool {
        self == Self::Ecp5 || !is_differential(standard)
    }
}

fn is_differential(standard: &str) -> bool {
    standard.contains("LVDS") || standard.trim_end_matches(['_', 'I']).ends_with('D')
}

impl Fpga {
    /// The channels of its SERDES.
    fn serdes_channels(&self) -> usize {
        match self.device.0.to_lowercase().strip_prefix("um") {
            Some(size) if size.ends_with("25k") => 2,
            Some(_) => 4,
            None => 0,
        }
    }
}

impl Board {
    /// Its FPGA is of Gowin's GW5 series, for which the open tools have no PLL and one clock buffer.
    pub fn is_gw5(&self) -> bool {
        self.fpga.package.0.starts_with("GW5")
    }

    /// Each pin, and the I/O standard that its table gives.
    fn uses(&self) -> impl Iterator<Item = (&Token, Option<&Token>)> {
        let uart = [&self.uart.tx, &self.uart.rx].map(|pin| (pin, self.uart.standard.as_ref()));
        [(&self.clock.pin, self.clock.standard.as_ref())]
            .into_iter()
            .chain(uart)
            .chain(self.button.iter().map(|button| (&button.pin, button.standard.as_ref())))
            .chain(self.leds.pins.iter().map(|pin| (pin, self.leds.standard.as_ref())))
            .chain(self.held.values().map(|held| (&held.pin, held.standard.as_ref())))
            .chain(self.link_pins.iter().map(|pin| (pin, None)))
    }

    /// The pins of each way to build its links but `link_pins`. A pin may be in several.
    fn other_link_pins(&self) -> [Vec<&Token>; 3] {
        let serdes = self.serdes.iter().flat_map(|lane| lane.tx.iter().chain(&lane.rx));
        [
            self.pairs.pins().collect(),
            self.gearing.iter().flat_map(Wires::pins).collect(),
            serdes.collect(),
        ]
    }

    /// The I/O standard of a pin: its own, its table's, the board's, or LVCMOS33.
    pub(crate) fn standard_of(&self, site: &str) -> String {
        let own = self.standards.iter().map(|(pin, standard)| (pin, Some(standard)));
        let mut given = own.chain(self.uses()).filter(|(pin, _)| pin.0.eq_ignore_ascii_case(site));
        let standard = given.find_map(|(_, standard)| standard).or(self.standard.as_ref());
        standard.map_or("LVCMOS33".into(), |it| it.0.to_uppercase())
    }

    /// The port, the pin and the level of each output that stays at one level.
    pub fn held_pins(&self) -> impl Iterator<Item = (String, &Token, Active)> {
        self.held.iter().map(|(name, held)| (format!("held_{name}"), &held.pin, held.level))
    }
    /// Keys and named values may be in any letter case.
    pub fn parse(text: &str) -> Result<Self, BoardError> {
        let lowered = |line: &str| {
            let (key, value) = line.split_at(line.find('=').unwrap_or(line.len()));
            let key = key.to_ascii_lowercase();
            let is_named = ["family", "active", "pull", "level"].contains(&key.trim());
            key + &if is_named { value.to_ascii_lowercase() } else { value.into() }
        };
        let text: String = text.split_inclusive('\n').map(lowered).collect();
        let board: Self = toml_edit::de::from_str(&text).map_err(|error| BoardError {
            problem: error.message().trim().into(),
            span: error.span().unwrap_or(0..0),
        })?;
        let fault = |problem: String, near: &str| {
            let start = text.to_ascii_lowercase().rfind(&near.to_ascii_lowercase());
            Err(BoardError { problem, span: start.map_or(0..0, |start| start..start + near.len()) })
        };
        let pins: Vec<_> = board.uses().map(|(pin, _)| pin.0.to_uppercase()).collect();
        let others = board
            .other_link_pins()
            .map(|all| Vec::from_iter(all.iter().map(|pin| pin.0.to_uppercase())));
        let fixed = &pins[..pins.len() - board.link_pins.len()];
        let ways = others.iter().map(|own| [fixed, own].concat()).chain([pins.clone()]);
        let doubled = |all: Vec<String>| {
            (0..all.len()).find(|&k| all[..k].contains(&all[k])).map(|k| all[k].clone())
        };
        let is_unused = |pin: &&Token| {
            !others.iter().chain([&pins]).any(|all| all.contains(&pin.0.to_uppercase()))
        };
        let channels = Vec::from_iter(board.serdes.iter().map(|lane| lane.channel.to_string()));
        let most_channels = board.fpga.serdes_channels();
        let is_no_name = |name: &&Token| name.0.contains(['-', '/', '.']);
        let is_foreign = |standard: &String| !board.fpga.family.drives(standard);
        if let Some(pin) = ways.filter_map(doubled).next() {
            return fault(format!("pin {pin} has two uses"), &pin);
        } else if board.fpga.family != Family::Ecp5 && others.iter().any(|all| !all.is_empty()) {
            return fault(
                "`pairs`, `gearing` and `serdes` are built only for the ECP5".into(),
                "family",
            );
        } else if !board.pairs.are_pairs() {
            return fault("each wire under `pairs` is a list of two pins".into(), "[pairs]");
        } else if let Some(standard) =
            board.pair_standard.as_ref().filter(|it| !is_differential(&it.0.to_uppercase()))
        {
            return fault(
                format!("{standard} is no differential standard, such as LVDS"),
                &standard.0,
            );
        } else if !channels.is_empty() && most_channels == 0 {
            return fault(format!("the device {} has no SERDES", board.fpga.device), "[[serdes]]");
        } else if board.serdes.iter().any(|lane| lane.channel >= most_channels)
            || doubled(channels).is_some()
        {
            return fault(
                format!("each `channel` is another number from 0 to {}", most_channels - 1),
                "channel",
            );
        } else if let Some(pin) = board.standards.keys().find(is_unused) {
            return fault(format!("`standards` names pin {pin}, which has no use"), &pin.0);
        } else if let Some(name) = board.held.keys().find(is_no_name) {
            return fault(
                format!("the name `{name}` is not only letters, digits and `_`"),
                &name.0,
            );
        } else if let Some(standard) =
            pins.iter().map(|pin| board.standard_of(pin)).find(is_foreign)
        {
            let problem = format!("{standard} needs an I/O cell that is built only for the ECP5");
            return fault(problem, &standard);
        } else if board.leds.pins.is_empty() {
            return fault("a board needs one LED or more".into(), "pins");
        } else if ![board.clock.mhz, board.clock.fabric_mhz]
            .iter()
            .all(|mhz| (1.0..=500.0).contains(mhz))
        {
            return fault("a clock must be from 1 to 500 MHz".into(), "mhz");
        }
        Ok(board)
    }
}
