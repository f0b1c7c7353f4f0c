//! Takes typed values from a spec's entries, and notes each, or its default, in the resolved spec.
//!
//! A bad value does not stop the reading, because an unknown key is reported first: a misspelt key
//! is the likelier cause of a missing one.

use super::entries::{Entries, Entry};
use flitsmith_base::{Error, Source, nearest, one_of};
use serde_json::{Map, Value};
use std::collections::BTreeSet;
use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::Arc;

const LONGEST_NAME: usize = 64;
const MOST_TABLES: usize = 1_024;

/// Reads the keys of a TOML file.
pub struct Reader<'a> {
    entries: &'a Entries,
    known: BTreeSet<String>,
    resolved: Value,
    fault: Option<Error>,
    /// A list was too long to be read, so its keys are not known.
    is_over_limit: bool,
}

/// Puts `value` at a dotted key of a tree of objects.
pub(super) fn insert(tree: &mut Value, key: &str, value: Value) {
    *key.split('.').fold(tree, child) = value;
}

/// The value under `name`, which is like `tree[2]` for a table in a list.
fn child<'a>(node: &'a mut Value, name: &str) -> &'a mut Value {
    let Some((list, index)) = place_in_list(name) else { return &mut node[name] };
    let mut tables = node[list].as_array_mut().map(std::mem::take).unwrap_or_default();
    tables.resize(tables.len().max(index + 1), Value::Object(Map::new()));
    node[list] = tables.into();
    &mut node[list][index]
}

fn place_in_list(name: &str) -> Option<(&str, usize)> {
    let (list, rest) = name.split_once('[')?;
    Some((list, rest.split_once(']')?.0.parse().ok()?))
}

impl<'a> Reader<'a> {
    pub(super) fn new(entries: &'a Entries) -> Self {
        Self {
            entries,
            known: BTreeSet::new(),
            resolved: Value::Object(Map::new()),
            fault: None,
            is_over_limit: false,
        }
    }

    /// Reads keys again that have been checked, and notes them in `resolved`.
    pub(super) fn amend<T>(
        entries: &'a Entries,
        resolved: &mut Value,
        read: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut reader = Self { resolved: resolved.take(), ..Self::new(entries) };
        let value = read(&mut reader);
        *resolved = reader.resolved;
        value
    }

    pub(super) fn entry(&mut self, key: &str) -> Option<&'a Entry> {
        self.known.insert(key.into());
        self.entries.get(key)
    }

    /// Puts a value in the resolved spec.
    pub fn note(&mut self, key: &str, value: impl Into<Value>) {
        insert(&mut self.resolved, key, value.into());
    }

    /// A choice that only format 1 has, if the spec makes it. It is left out of the resolved spec.
    pub(super) fn retired<T: Copy>(
        &mut self,
        key: &str,
        options: &[(&str, T)],
        format: Option<usize>,
        fix: &str,
    ) -> Option<T> {
        self.entry(key)?;
        if format > Some(1) {
            self.refuse(key, format!("`{key}` is no longer a key"), fix);
        }
        let chosen = self.choice(key, options);
        let (tables, name) = key.rsplit_once('.').unwrap_or_default();
        if let Some(table) = tables.split('.').fold(&mut self.resolved, child).as_object_mut() {
            table.remove(name);
        }
        Some(chosen)
    }

    /// The value of `key` as it was written, if it was. This does not make the key known.
    pub(super) fn given(&self, key: &str) -> Option<&Value> {
        self.entries.get(key).map(|entry| &entry.value)
    }

    /// Where the value of `key` was written, if it was.
    pub fn place(&self, key: &str) -> Option<(Arc<Source>, Range<usize>)> {
        self.entries.get(key).map(|entry| (entry.source.clone(), entry.value_span.clone()))
    }

    /// What `key` has been resolved to.
    pub fn noted(&self, key: &str) -> &Value {
        key.split('.').fold(&self.resolved, |node, name| &node[name])
    }

    /// Reports a fault in the value of `key`, or at the topology's kind if the spec lacks the key.
    pub fn refuse(&mut self, key: &str, problem: String, fix: impl Into<String>) {
        let error = Error::input(problem, fix);
        self.fault.get_or_insert(
            match self.entries.get(key).or(self.entries.get("topology.kind")) {
                Some(entry) => error.at(&entry.source, entry.value_span.clone()),
                None => error,
            },
        );
    }

    /// The value of `key`, if it is there and `convert` takes it. `expected` says what that takes.
    pub fn optional<T>(
        &mut self,
        key: &str,
        expected: &str,
        convert: impl Fn(&Value) -> Option<T>,
    ) -> Option<T> {
        let value = &self.entry(key)?.value;
        let converted = convert(value);
        match converted {
            Some(_) => self.note(key, value.clone()),
            None => {
                self.refuse(key, format!("`{key}` cannot be {value}"), format!("give {expected}"))
            }
        }
        converted
    }

    /// Refuses `key`, which means nothing without `setting`.
    pub fn needs(&mut self, key: &str, setting: &str) {
        if self.entry(key).is_some() {
            self.refuse(key, format!("`{key}` needs `{setting}`"), "set that, or remove this key");
        }
    }

    /// Refuses a spec that lacks `key`. `expected` says what it takes.
    pub fn require(&mut self, key: &str, expected: &str) {
        if self.entries.get(key).is_none() {
            let (table, name) = key.rsplit_once('.').unwrap_or(("", key));
            let table = place_in_list(table).map_or(table.into(), |(list, _)| format!("[{list}]"));
            self.refuse(
                key,
                format!("`{key}` is missing"),
                format!("add `{name}` under `[{table}]`: {expected}"),
            );
        }
    }

    /// A whole number in `range`, if the key is there.
    pub fn optional_number(&mut self, key: &str, range: RangeInclusive<usize>) -> Option<usize> {
        self.optional(key, &whole_number(&range), |value| within(value, &range))
    }

    /// A whole number in `range`, or `default`.
    pub fn number_or(&mut self, key: &str, range: RangeInclusive<usize>, default: usize) -> usize {
        let number = self.optional_number(key, range).unwrap_or(default);
        self.note(key, number);
        number
    }

    /// A whole number in `range`, which must be there.
    pub fn number(&mut self, key: &str, range: RangeInclusive<usize>) -> usize {
        self.require(key, &whole_number(&range));
        self.number_or(key, range.clone(), *range.start())
    }

    /// A list of such numbers, if the key is there.
    pub fn optional_numbers(
        &mut self,
        key: &str,
        range: RangeInclusive<usize>,
    ) -> Option<Vec<usize>> {
        self.optional(key, &list(&range), |value| {
            let values = value.as_array().filter(|values| !values.is_empty())?;
            values.iter().map(|value| within(value, &range)).collect()
        })
    }

    /// A list of such numbers, which must be there.
    pub fn numbers(&mut self, key: &str, range: RangeInclusive<usize>) -> Vec<usize> {
        self.require(key, &list(&range));
        self.optional_numbers(key, range).unwrap_or_default()
    }

    /// A list that may be empty only if its default is.
    pub fn numbers_or(
        &mut self,
        key: &str,
        range: RangeInclusive<usize>,
        default: Vec<usize>,
    ) -> Vec<usize> {
        let is_default =
            self.entry(key).is_none_or(|entry| entry.value == Value::from(&default[..]));
        let given = if is_default { None } else { self.optional_numbers(key, range) };
        let numbers = given.unwrap_or(default);
        self.note(key, numbers.clone());
        numbers
    }

    /// How many tables the list `key` has, such as `[[part]]`. Their keys are like `part[0].name`.
    pub fn count(&mut self, key: &str) -> usize {
        let is_empty = |value: &Value| value.as_array().is_some_and(Vec::is_empty).then_some(());
        self.optional(key, &format!("tables, each headed `[[{key}]]`"), is_empty);
        let mut count = self.tables(key);
        if count > MOST_TABLES {
            let problem = format!("there are {count} `[[{key}]]`; the limit is {MOST_TABLES}");
            self.refuse(key, problem, "leave out those that need no description");
            (count, self.is_over_limit) = (0, true);
        }
        (0..count).for_each(|index| self.note(&format!("{key}[{index}]"), Map::new()));
        count
    }

    /// The same without checking or noting them.
    pub(super) fn tables(&self, key: &str) -> usize {
        let places = self.entries.iter().filter_map(|entry| place_in_list(&entry.key));
        let indices: BTreeSet<_> =
            places.filter(|(list, _)| *list == key).map(|(_, index)| index).collect();
        (0..).take_while(|index| indices.contains(index)).count()
    }

    /// Numbers below `end`, and ranges of them, such as `[0, 2, "8-15"]`.
    pub fn ranges(&mut self, key: &str, end: usize) -> Option<Vec<RangeInclusive<usize>>> {
        let range = |value: &Value| {
            let text = value.as_str().map_or(value.to_string(), String::from);
            let (first, last) = text.split_once('-').unwrap_or((&text, &text));
            let range = first.trim().parse().ok()?..=last.trim().parse().ok()?;
            (!range.is_empty() && *range.end() < end).then_some(range)
        };
        self.optional(key, r#"a list of numbers and ranges, such as [0, 2, "8-15"]"#, |value| {
            match value {
                Value::Array(values) if !values.is_empty() => values.iter().map(range).collect(),
                one => Some(vec![range(one)?]),
            }
        })
    }

    /// A width in bits, which is a whole number of bytes.
    pub fn width(&mut self, key: &str, default: usize) -> usize {
        let bytes = |value: &Value| within(value, &(8..=1024)).filter(|bits| bits % 8 == 0);
        let bits = self.optional(key, "a multiple of 8 from 8 to 1024", bytes).unwrap_or(default);
        self.note(key, bits);
        bits
    }

    /// True or false.
    pub fn flag(&mut self, key: &str, default: bool) -> bool {
        let spelt = |value: &Value| value.as_str()?.to_lowercase().parse().ok();
        let given = self.optional(key, "true or false", |value| value.as_bool().or(spelt(value)));
        self.note(key, given.unwrap_or(default));
        given.unwrap_or(default)
    }

    /// Text in quotes, if the key is there.
    pub fn text(&mut self, key: &str) -> Option<String> {
        self.optional(key, "text in quotes", |value| value.as_str().map(String::from))
    }

    /// The file that `key` names, relative to `base`, unless it is `loaded` already.
    pub fn file(
        &mut self,
        key: &str,
        base: &Path,
        loaded: Option<Arc<Source>>,
    ) -> Option<Arc<Source>> {
        let path = base.join(self.text(key)?);
        let refuse = |error: Error| {
            self.refuse(
                key,
                error.to_string(),
                format!("{}; the path is relative to the spec", error.fix()),
            )
        };
        loaded.map_or_else(|| Source::read(&path), Ok).map_err(refuse).ok()
    }

    /// A name that can be part of a Verilog identifier and of a file's name.
    pub fn identifier(&mut self, key: &str, default: String) -> String {
        let name = self.text(key).unwrap_or(default);
        self.note(key, name.as_str());
        let is_identifier = name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_identifier || name.len() > LONGEST_NAME {
            let fix = format!(
                "use up to {LONGEST_NAME} letters, digits and underscores, and no digit first"
            );
            self.refuse(key, format!("the name {name:?} is no Verilog identifier"), fix);
        }
        name
    }

    /// One of `options`, by name in any letter case. The first is the default.
    pub fn choice<T: Copy>(&mut self, key: &str, options: &[(&str, T)]) -> T {
        let names = || options.iter().map(|(name, _)| *name);
        let given = self.entries.get(key).and_then(|entry| entry.value.as_str());
        let given = given.map(|name| name.trim().to_lowercase().replace('_', "-"));
        let expected = one_of(given.as_deref().unwrap_or_default(), names());
        let find = |_: &Value| options.iter().find(|(name, _)| Some(*name) == given.as_deref());
        let (name, value) = *self.optional(key, &expected, find).unwrap_or(&options[0]);
        self.note(key, name);
        value
    }

    /// The same, if the key is there.
    pub fn optional_choice<T: Copy>(&mut self, key: &str, options: &[(&str, T)]) -> Option<T> {
        self.entry(key).map(|_| self.choice(key, options))
    }

    /// Stops at a fault so far, for one that makes the other keys meaningless.
    pub fn check(&mut self) -> Result<(), Error> {
        self.fault.take().map_or(Ok(()), Err)
    }

    /// The resolved spec, if every key was known and good.
    pub fn finish(mut self) -> Result<Value, Error> {
        let is_known = |entry: &&Entry| {
            let inside = format!("{}.", entry.key);
            let is_table = || {
                self.known
                    .range(inside.clone()..)
                    .next()
                    .is_some_and(|key| key.starts_with(&inside))
            };
            self.known.contains(&entry.key) || (entry.value.is_object() && is_table())
        };
        match self.entries.iter().find(|entry| !self.is_over_limit && !is_known(entry)) {
            Some(entry) => Err(self.unknown(entry)),
            None => self.check().map(|()| self.resolved),
        }
    }

    fn unknown(&self, entry: &Entry) -> Error {
        // A slip is in the key's name, so the keys of one table of a list stand for those of all.
        let index = place_in_list(&entry.key).map_or(0, |(_, index)| index);
        let is_near =
            |key: &&str| place_in_list(key).is_none_or(|(_, own)| own == index || own == 0);
        let table = |key: &str| key.rsplit_once('.').map_or("", |(table, _)| table).to_string();
        let known = || self.known.iter().map(String::as_str).filter(is_near);
        let list = |mut names: Vec<String>| {
            names.sort();
            names.dedup();
            names.join(", ")
        };
        let beside: Vec<_> =
            known().filter(|key| table(key) == table(&entry.key)).map(String::from).collect();
        let fix = match nearest(&entry.key, known()) {
            Some(key) => format!("did you mean `{key}`?"),
            None if beside.is_empty() || !entry.key.contains('.') => {
                let tops = known().map(|key| key.split('.').next().unwrap_or(key).to_string());
                format!("remove it; the top level has: {}", list(tops.collect()))
            }
            None => format!("remove it; the keys here are: {}", list(beside)),
        };
        Error::input(format!("unknown key `{}`", entry.key), fix)
            .at(&entry.source, entry.key_span.clone())
    }
}

fn within(value: &Value, range: &RangeInclusive<usize>) -> Option<usize> {
    usize::try_from(value.as_u64()?).ok().filter(|number| range.contains(number))
}

fn whole_number(range: &RangeInclusive<usize>) -> String {
    format!("a whole number from {} to {}", range.start(), range.end())
}

fn list(range: &RangeInclusive<usize>) -> String {
    format!("a list such as [4, 4], each {}", whole_number(range))
}
