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
    pub fn whole(text: &'a str) -> Self {
        Self { text, start: 0 }
    }

    /// The piece at `span` within this one, or an empty one.
    pub fn place(self, span: Range<usize>) -> Self {
        self.part(self.text.get(span).unwrap_or(&self.text[..0]))
    }

    /// Every line, without its padding.
    pub fn lines(self) -> impl Iterator<Item = Self> + Clone {
        self.text.split(['\n', '\r']).map(move |line| self.part(line.trim_matches(is_blank)))
    }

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

pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || ['\u{feff}', '\u{1a}'].contains(&c)
}

/// The lines that have a word, without their comments.
pub(super) fn lines(text: &str) -> impl Iterator<Item = Token<'_>> {
    let whole = Token::whole(text);
    let content = text.split(['\n', '\r']).map(move |line| {
        let end = ["#", "%", "//"].iter().filter_map(|mark| line.find(mark)).min();

        whole.part(line[..end.unwrap_or(line.len())].trim_matches(is_blank))
    });
    content.filter(|line| line.text.contains(|c: char| !c.is_whitespace() && !",;\"".contains(c)))
}
