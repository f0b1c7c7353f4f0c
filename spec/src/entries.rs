//! A spec as a flat list of dotted keys, each of which remembers where it was written.

use flitsmith_base::{Error, Source};
use indexmap::IndexMap;
use serde_json::Value;
use std::ops::Range;
use std::sync::Arc;
use toml_edit::{Document, TableLike};

#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// In lower case.
    pub key: String,
    /// An empty object stands for a table with no keys.
    pub value: Value,
    pub source: Arc<Source>,
    pub key_span: Range<usize>,
    pub value_span: Range<usize>,
}

impl Entry {
    /// One entry for each key inside a table, or inside a list of tables; else this one.
    fn leaves(self) -> Vec<Self> {
        let inner: Vec<_> = match &self.value {
            Value::Object(table) => {
                table.iter().map(|(name, v)| (dotted(&self.key, name), v)).collect()
            }
            Value::Array(tables) if tables.iter().all(Value::is_object) => tables
                .iter()
                .enumerate()
                .map(|(index, v)| (format!("{}[{index}]", self.key), v))
                .collect(),
            _ => Vec::new(),
        };
        let leaves = |(key, value): (_, &Value)| {
            let (key_span, value_span) = (self.key_span.clone(), self.value_span.clone());
            Self { key, value: value.clone(), source: self.source.clone(), key_span, value_span }
                .leaves()
        };
        if inner.is_empty() { vec![self] } else { inner.into_iter().flat_map(leaves).collect() }
    }
}

/// By key, in the order in which they were written.
#[derive(Clone, Debug, Default)]
pub(super) struct Entries(IndexMap<String, Entry>);

impl Extend<Entry> for Entries {
    fn extend<T: IntoIterator<Item = Entry>>(&mut self, entries: T) {
        self.0.extend(entries.into_iter().map(|entry| (entry.key.clone(), entry)));
    }
}

impl Entries {
    pub fn from_toml(source: &Arc<Source>) -> Result<Self, Error> {
        let document = Document::parse(source.text.as_str()).map_err(|error| {
            let fix = "a spec is TOML: `key = value` under `[table]` headings, with text in quotes";
            Error::input(error.message().trim(), fix).at(source, error.span().unwrap_or(0..0))
        })?;
        let mut entries = Self::default();
        entries.add_table(source, "", document.as_table())?;
        Ok(entries)
    }

    /// From a resolved spec, which `source` holds somewhere.
    pub fn from_json(source: &Arc<Source>, spec: &Value) -> Self {
        let (key, value, source) = (String::new(), spec.clone(), source.clone());
        let mut entries = Self::default();
        entries.extend(Entry { key, value, source, key_span: 0..0, value_span: 0..0 }.leaves());
        entries
    }

    /// Sets a key that has no place of its own in `source`.
    pub fn put(&mut self, source: &Arc<Source>, key: &str, value: Value) {
        let (key, source) = (key.into(), source.clone());
        self.extend([Entry { key, value, source, key_span: 0..0, value_span: 0..0 }]);
    }

    pub fn get(&self, key: &str) -> Option<&Entry> {
        self.0.get(key)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Entry> + Clone {
        self.0.values()
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.0.values_mut()
    }

    fn add_table(
        &mut self,
        source: &Arc<Source>,
        prefix: &str,
        table: &dyn TableLike,
    ) -> Result<(), Error> {
        for (name, item) in table.iter() {
            let key = dotted(prefix, name);
            let key_span = table.key(name).and_then(|key| key.span()).unwrap_or(0..0);
            if let Some(table) = item.as_table_like().filter(|table| !table.is_empty()) {
                self.add_table(source, &key, table)?;
                continue;
            } else if let Some(tables) = item.as_array_of_tables() {
                for (index, table) in tables.iter().enumerate() {
                    let key = format!("{key}[{index}]");
                    self.add_table(source, &key, table)?;
                    if table.is_empty() {
                        self.put(source, &key, Value::Object(Default::default()));
                    }
                }
                continue;
            } else if self.get(&key).is_some() {
                let error = Error::input(format!("`{key}` is set twice"), "remove one of them");
                return Err(error.at(source, key_span));
            }
            let value = item.as_value().map_or(Value::Object(Default::default()), json);
            let value_span = item.as_value().and_then(|v| v.span()).unwrap_or(key_span.clone());
            // A list may span lines, with comments among them.
            if value.to_string().contains(char::REPLACEMENT_CHARACTER) {
                source.check_decoded(value_span.clone())?;
            }
            self.extend(
                Entry { key, value, source: source.clone(), key_span, value_span }.leaves(),
            );
        }
        Ok(())
    }

    /// Applies `KEY=VALUE` overrides. One that changes the topology's kind drops the keys that the
    /// file gave the old kind.
    pub fn apply(&mut self, overrides: &[String]) -> Result<(), Error> {
        let overrides: Vec<_> =
            overrides.iter().map(|text| parse_override(text)).collect::<Result<_, _>>()?;
        let kind = |entry: &Entry| entry.value.as_str().map(str::to_lowercase);
        let new_kind = overrides.iter().rfind(|entry| entry.key == "topology.kind");
        if new_kind
            .is_some_and(|new| self.get("topology.kind").is_some_and(|old| kind(old) != kind(new)))
        {
            self.0.retain(|key, _| !key.starts_with("topology."));
        }
        for entry in overrides {
            let (list, leaves) = (format!("{}[", entry.key), entry.leaves());
            self.0.retain(|old, _| !old.starts_with(&list));
            self.extend(leaves);
        }
        Ok(())
    }
}

fn parse_override(text: &str) -> Result<Entry, Error> {
    let source = Source::argument("overrides", text);
    let Some((key, value)) = text.split_once('=').filter(|(key, _)| !key.trim().is_empty()) else {
        let error = Error::input("an override is KEY=VALUE", "write it like `router.vcs=4`");
        return Err(error.at(&source, 0..text.len()));
    };
    let (key_span, value_span) = (0..key.len(), key.len() + 1..text.len());
    let value = value.trim();
    let value = value.parse().map_or_else(|_| value.into(), |value| json(&value));
    Ok(Entry { key: key.trim().to_lowercase(), value, source, key_span, value_span })
}

fn dotted(prefix: &str, name: &str) -> String {
    let name = name.to_lowercase();
    if prefix.is_empty() { name } else { format!("{prefix}.{name}") }
}

fn json(value: &toml_edit::Value) -> Value {
    use toml_edit::Value as Toml;
    match value {
        Toml::String(text) => text.value().as_str().into(),
        Toml::Integer(number) => (*number.value()).into(),
        Toml::Float(number) => (*number.value()).into(),
        Toml::Boolean(flag) => (*flag.value()).into(),
        Toml::Datetime(time) => time.value().to_string().into(),
        Toml::Array(values) => values.iter().map(json).collect(),
        Toml::InlineTable(table) => table.iter().map(|(name, value)| (name, json(value))).collect(),
    }
}
