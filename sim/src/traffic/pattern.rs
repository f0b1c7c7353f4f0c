//! The destinations of each source.

use flitsmith_gen::internal::nearest;
use flitsmith_gen::{Error, Fabric};
use rand::Rng;

const NAMES: [&str; 2] = ["uniform", "neighbour"];

pub(crate) enum Pattern {
    Uniform(u32),
    Fixed(Vec<u32>),
}

impl Pattern {
    pub fn new(text: &str, fabric: &Fabric) -> Result<Self, Error> {
        let count = fabric.network().endpoint_count() as u32;
        match text.to_lowercase().as_str() {
            "uniform" => Ok(Self::Uniform(count)),
            "neighbour" => Ok(Self::Fixed((0..count).map(|source| (source + 1) % count).collect())),
            name => {
                let guess = nearest(name, NAMES).map(|name| format!("did you mean `{name}`? "));
                let fix =
                    format!("{}The patterns are: {}", guess.unwrap_or_default(), NAMES.join(", "));
                Err(Error::input(format!("`--traffic` cannot be {text:?}"), fix))
            }
        }
    }

    pub fn destination(&self, source: u32, random: &mut impl Rng) -> u32 {
        match self {
            Self::Uniform(count) => random.random_range(0..*count),
            Self::Fixed(table) => table[source as usize],
        }
    }
}
