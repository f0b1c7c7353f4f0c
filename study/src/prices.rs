//! The price list.

use flitsmith_base::{Error, Source};
use flitsmith_spec::{Reader, read_toml};
use std::path::Path;

#[derive(Clone, Debug)]
pub(super) struct Cable {
    pub name: String,
    pub longest: f64,
    price: f64,
    price_per_metre: f64,
    pub watts: f64,
}

impl Cable {
    pub fn price(&self, metres: f64) -> f64 {
        self.price + self.price_per_metre * metres
    }
}

/// What routers and cables cost and draw, and the sizes of the cabinets.
#[derive(Clone, Debug, Default)]
pub struct Prices {
    /// Of a router, and of each of its ports.
    pub(super) price: [f64; 2],
    pub(super) watts: [f64; 2],
    pub(super) routers_per_cabinet: usize,
    /// In metres, as are the next two: from one cabinet to the next, along a row and across.
    pub(super) pitch: [f64; 2],
    pub(super) inside: f64,
    pub(super) overhead: f64,
    pub(super) cables: Vec<Cable>,
}

impl Prices {
    /// The built-in list, with its comments.
    pub const TEXT: &str = include_str!("../templates/prices.toml");

    /// The built-in list, with any changes that the file at `path` makes.
    pub fn load(path: Option<&Path>) -> Result<Self, Error> {
        let own = read_toml(&Source::file("the built-in prices", Self::TEXT), |reader| {
            Self::default().changed(reader)
        })?;
        path.map_or(Ok(own.clone()), |path| {
            read_toml(&Source::read(path)?, |reader| own.changed(reader))
        })
    }

    fn changed(self, reader: &mut Reader) -> Self {
        let cables: Vec<_> = (0..reader.count("cable"))
            .map(|index| {
                let key = |name| format!("cable[{index}].{name}");
                reader.require(&key("price"), "a number");
                let name = reader.text(&key("name")).unwrap_or(format!("cable {index}"));
                let [longest, price, price_per_metre, watts] = [
                    ("longest", f64::INFINITY),
                    ("price", 0.0),
                    ("price_per_metre", 0.0),
                    ("watts", 0.0),
                ]
                .map(|(name, default)| amount(reader, &key(name), default));
                Cable { name, longest, price, price_per_metre, watts }
            })
            .collect();
        let routers_per_cabinet =
            reader.number_or("cabinet.routers", 1..=10_000, self.routers_per_cabinet);
        let mut amount = |key, default| amount(reader, key, default);
        Self {
            price: [
                amount("router.price", self.price[0]),
                amount("router.price_per_port", self.price[1]),
            ],
            watts: [
                amount("router.watts", self.watts[0]),
                amount("router.watts_per_port", self.watts[1]),
            ],
            routers_per_cabinet,
            pitch: [amount("cabinet.width", self.pitch[0]), amount("cabinet.depth", self.pitch[1])],
            inside: amount("cabinet.inside", self.inside),
            overhead: amount("cabinet.overhead", self.overhead),
            cables: if cables.is_empty() { self.cables } else { cables },
        }
    }

    /// The cheapest that is long enough.
    pub(super) fn cable(&self, metres: f64) -> Result<&Cable, Error> {
        let fitting = self.cables.iter().filter(|cable| cable.longest >= metres);
        let none = || {
            Error::input(
                format!("the price list has no cable of {metres:.1} metres"),
                "add a `[[cable]]`, or raise the `longest` of one",
            )
        };
        fitting.min_by(|a, b| a.price(metres).total_cmp(&b.price(metres))).ok_or_else(none)
    }
}

fn amount(reader: &mut Reader, key: &str, default: f64) -> f64 {
    reader
        .optional(key, "a number from 0 to 1e9", |value| {
            value.as_f64().filter(|it| (0.0..=1e9).contains(it))
        })
        .unwrap_or(default)
}
