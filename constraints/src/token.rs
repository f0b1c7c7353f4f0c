//! The words of a board's file that go into scripts.

use serde::Deserialize;

/// A name or a pin, which is safe in a script or a constraint file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "Spelling")]
pub struct Token(pub(crate) String);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected text or a number")]
enum Spelling {
    Text(String),
    Number(u32),
}

impl TryFrom<Spelling> for Token {
    type Error = String;

    fn try_from(spelling: Spelling) -> Result<Self, String> {
        let text = match spelling {
            Spelling::Text(text) => text.trim().to_string(),
            Spelling::Number(number) => number.to_string(),
        };
        let is_plain = text.starts_with(|c: char| c.is_ascii_alphanumeric())
            && text.chars().all(|c| c.is_ascii_alphanumeric() || "-_/.".contains(c));
        if is_plain {
            Ok(Self(text))
        } else {
            Err(format!("{text:?} is not only letters, digits and `-_/.`"))
        }
    }
}

impl std::fmt::Display for Token {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.0.fmt(out)
    }
}
