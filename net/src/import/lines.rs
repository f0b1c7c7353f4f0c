//! Cuts a file into lines of words that remember where they were.

use crate::{NetError, Place};
use std::ops::Range;

/// A piece of the file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    start: usize,
}

impl<'a> Token<'a> {
    pub fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is(self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn number(self) -> Option<u64> {
        self.text.parse().ok()
    }

    pub fn error(self, problem: impl Into<String>, fix: impl Into<String>) -> NetError {
        NetError::new(problem, fix).at(Place::Text(self.span()))
    }

    /// `part`, which is a slice of this token's text.
    pub fn part(self, part: &'a str) -> Self {
        Self {
            text: part,
            start: self.start + (part.as_ptr() as usize - self.text.as_ptr() as usize),
        }
    }

    /// The words, between blanks, commas or semicolons. Double quotes keep a word together.
    pub fn words(self) -> Vec<Self> {
        let separates = |c: char| c.is_whitespace() || c == ',' || c == ';';
        let mut words = Vec::new();
        for (index, piece) in self.text.split('"').enumerate() {
            let quoted = index % 2 == 1;
            let pieces = piece.split(|c| !quoted && separates(c)).map(str::trim);
            words.extend(pieces.filter(|word| !word.is_empty()).map(|word| self.part(word)));
        }
        words
    }
}

/// The lines that have a word, without their comments.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Token<'_>> {
    let whole = Token { text, start: 0 };
    let content = text.split(['\n', '\r']).map(move |line| {
        let end = ["#", "%", "//"].iter().filter_map(|mark| line.find(mark)).min();
        let blank = |c: char| c.is_whitespace() || ['\u{feff}', '\u{1a}'].contains(&c);
        whole.part(line[..end.unwrap_or(line.len())].trim_matches(blank))
    });
    content.filter(|line| line.text.contains(|c: char| !c.is_whitespace() && !",;\"".contains(c)))
}
