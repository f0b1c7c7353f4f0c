//! The `key = value;` statements of a configuration, and what has become of each.

use super::keys;
use crate::entries::{Entries, Entry};
use flitsmith_base::{Error, Source, items, nearest};
use serde_json::Value;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::str::FromStr;
use std::sync::Arc;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Use {
    /// It changes no result here or in BookSim.
    Idle,
    Honoured,
    Differs,
}

struct Setting<'a> {
    key: String,
    value: &'a str,
    span: Range<usize>,
    usage: Use,
}

pub(super) struct Settings<'a> {
    source: &'a Arc<Source>,
    given: Vec<Setting<'a>>,
    pub entries: Entries,
    pub differences: Vec<String>,
}

fn code(line: &str) -> &str {
    let end = ["//", "#"].iter().filter_map(|mark| line.find(mark)).min();
    line[..end.unwrap_or(line.len())].trim()
}

/// Whether one of the first lines is `key = value;`.
pub(crate) fn is_booksim(text: &str) -> bool {
    // A spreadsheet may name its delimiter on the first line.
    let mut lines = text.lines().map(code).filter(|line| !["", "sep=;"].contains(line)).take(3);
    lines.any(|line| line.contains('=') && line.ends_with(';') && !line.contains('|'))
}

/// The values of a list in braces, or the one value.
pub(super) fn list(text: &str) -> Vec<&str> {
    text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map_or(vec![text], items)
}

/// The value at `index`; the last one stands for all that follow it.
pub(super) fn nth<T: Copy>(values: &[T], index: usize) -> T {
    values[index.min(values.len() - 1)]
}

impl<'a> Settings<'a> {
    pub fn parse(source: &'a Arc<Source>) -> Result<Self, Error> {
        let start = |part: &str| part.as_ptr() as usize - source.text.as_ptr() as usize;
        let span = |part: &str| start(part)..start(part) + part.len();
        let mut given: Vec<Setting> = Vec::new();
        let statements = source.text.lines().flat_map(|line| code(line).split(';')).map(str::trim);
        for statement in statements.filter(|statement| !statement.is_empty()) {
            source.check_decoded(span(statement))?;
            let parts = statement
                .split_once('=')
                .map(|(key, value)| (key.trim(), value.trim().trim_matches('"')));
            let is_word = |text: &str| !text.is_empty() && !text.contains(['=', ' ', '\t']);
            let Some((word, value)) =
                parts.filter(|(key, value)| is_word(key) && !value.contains('='))
            else {
                let error =
                    Error::input("this is no BookSim setting", "write it as `key = value;`");
                return Err(error.at(source, span(statement)));
            };
            let key = word.to_lowercase();
            if keys::all().all(|known| known != key) {
                let fix = nearest(&key, keys::all()).map(|key| format!("did you mean `{key}`?"));
                let error = Error::input(
                    format!("BookSim has no key `{word}`"),
                    fix.unwrap_or("remove it".into()),
                );
                return Err(error.at(source, span(word)));
            }
            given.retain(|earlier| earlier.key != key);
            given.push(Setting { key, value, span: span(value), usage: Use::Idle });
        }
        Ok(Self { source, given, entries: Entries::default(), differences: Vec::new() })
    }

    pub fn keys(&self, usage: Use) -> Vec<String> {
        self.given.iter().filter(|it| it.usage == usage).map(|it| it.key.clone()).collect()
    }

    fn find(&self, key: &str) -> Option<&Setting<'a>> {
        self.given.iter().find(|setting| setting.key == key)
    }

    pub fn peek(&self, key: &str) -> Option<&'a str> {
        self.find(key).map(|setting| setting.value)
    }

    /// The value of `key`, which then counts as honoured.
    pub fn take(&mut self, key: &str) -> Option<&'a str> {
        self.mark(key, Use::Honoured);
        self.peek(key)
    }

    fn mark(&mut self, key: &str, usage: Use) {
        self.given.iter_mut().filter(|it| it.key == key).for_each(|it| it.usage = usage);
    }

    /// Notes how `keys` make BookSim's result differ from ours.
    pub fn differ(&mut self, keys: &[&str], how: String) {
        keys.iter().for_each(|key| self.mark(key, Use::Differs));
        self.differences.push(how);
    }

    fn span(&self, key: &str) -> Range<usize> {
        self.find(key).map_or(0..0, |setting| setting.span.clone())
    }

    pub fn refuse(&self, key: &str, expected: &str) -> Error {
        let problem = match self.peek(key) {
            Some(value) => format!("`{key}` cannot be {value:?}"),
            None => format!("`{key}` is missing"),
        };
        Error::input(problem, format!("give {expected}")).at(self.source, self.span(key))
    }

    /// A class's value of `key`.
    pub fn of_class(&mut self, key: &str, class: usize) -> Option<&'a str> {
        self.take(key).map(|text| nth(&list(text), class))
    }

    /// `text`, which is part of the value of `key`, as a number.
    pub fn parsed<T>(&self, key: &str, text: &str, range: &RangeInclusive<T>) -> Result<T, Error>
    where
        T: FromStr + PartialOrd + Display,
    {
        let expected = format!("a number from {} to {}", range.start(), range.end());
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| self.refuse(key, &expected))
    }

    pub fn number<T>(&mut self, key: &str, range: RangeInclusive<T>, default: T) -> Result<T, Error>
    where
        T: FromStr + PartialOrd + Display,
    {
        self.take(key).map_or(Ok(default), |text| self.parsed(key, text, &range))
    }

    pub fn class_number<T>(
        &mut self,
        (key, class): (&str, usize),
        range: RangeInclusive<T>,
        default: T,
    ) -> Result<T, Error>
    where
        T: FromStr + PartialOrd + Display,
    {
        self.of_class(key, class).map_or(Ok(default), |text| self.parsed(key, text, &range))
    }

    /// Sets a key of the spec, whose faults will point at BookSim's key `from`.
    pub fn set(&mut self, key: &str, from: &str, value: impl Into<Value>) {
        let (span, source) = (self.span(from), self.source.clone());
        let (key, value) = (key.into(), value.into());
        self.entries.extend([Entry {
            key,
            value,
            source,
            key_span: span.clone(),
            value_span: span,
        }]);
    }
}
