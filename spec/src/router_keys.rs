//! The keys whose values are routers. A user names those as the topology file does, and the rest of the
//! spec takes their positions. In format 1 a number was a position, which is how such a spec migrates.

use super::entries::{Entries, Entry};
use flitsmith_base::Error;
use flitsmith_net::{NetError, Network, RouterId, RouterNames, limits};
use serde_json::Value;

#[derive(Clone, Copy)]
enum Kind {
    Router,
    Routers,
    Cables,
}

fn kind(key: &str) -> Option<Kind> {
    let (table, name) = key.rsplit_once('.')?;
    match (table.split('[').next()?, name) {
        ("endpoint", "router") | ("collective.tree", "root") => Some(Kind::Router),
        ("part", "routers") => Some(Kind::Routers),
        ("topology", "failed_links") => Some(Kind::Cables),
        _ => None,
    }
}

pub(super) fn are_any(entries: &Entries) -> bool {
    entries.iter().any(|entry| kind(&entry.key).is_some())
}

/// Reads each router of a value with `find`, and writes it with `spell`.
struct Translation<'a> {
    find: &'a dyn Fn(&str) -> Result<RouterId, NetError>,
    spell: &'a dyn Fn(RouterId) -> String,
}

fn text(value: &Value) -> String {
    value.as_str().map_or(value.to_string(), String::from)
}

impl Translation<'_> {
    fn of(&self, kind: Kind, value: &Value) -> Result<Value, NetError> {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let spelt = |router| {
            let name = (self.spell)(router);
            name.parse::<u64>().map_or(name.into(), Value::from)
        };
        match kind {
            Kind::Router => (self.find)(&text(value)).map(spelt),
            Kind::Routers => {
                let mut routers = Vec::new();
                for item in items.iter().take(limits::ROUTERS) {
                    routers.extend(self.range(&text(item))?);
                    routers.sort_unstable();
                    routers.dedup();
                }
                Ok(routers.into_iter().map(spelt).collect())
            }
            Kind::Cables => items.iter().map(|cable| self.cable(cable)).collect(),
        }
    }

    /// One router, or those from one number to another.
    fn range(&self, text: &str) -> Result<Vec<RouterId>, NetError> {
        let ends = text
            .split_once('-')
            .filter(|(a, b)| [a, b].iter().all(|end| end.trim().parse::<u64>().is_ok()));
        let Some((first, last)) = ends else { return Ok(vec![(self.find)(text)?]) };
        let [first, last] =
            [first, last].map(|end| (self.find)(end).map(|_| end.trim().parse().unwrap_or(0u64)));
        let numbers = (first?..=last?).take(limits::ENDPOINTS);
        Ok(numbers.filter_map(|number| (self.find)(&number.to_string()).ok()).collect())
    }

    fn cable(&self, value: &Value) -> Result<Value, NetError> {
        let name = match value.as_array().map(Vec::as_slice) {
            Some([a, b]) => format!("{}:{}", text(a), text(b)),
            _ => text(value),
        };
        Ok(RouterNames::cable(&name, self.find)?.spelt(self.spell).into())
    }
}

/// Puts positions in place of the routers' names. `format` is the spec's own, if it states one.
pub(super) fn to_positions(
    entries: &mut Entries,
    network: &Network,
    format: Option<usize>,
) -> Result<(), Error> {
    let names = network.router_names();
    let read = |entry: &Entry, by_name: bool| {
        let find = |text: &str| if by_name { names.find(text) } else { names.at(text) };
        let translation = Translation { find: &find, spell: &|router| router.to_string() };
        let value = kind(&entry.key).map(|kind| translation.of(kind, &entry.value)).transpose();
        value.map_err(|fault| {
            Error::input(fault.problem, fault.fix).at(&entry.source, entry.value_span.clone())
        })
    };
    let stored = |by_name| {
        let entries = entries.iter().filter(|entry| entry.source.is_file);
        entries.map(|entry| Ok((entry, read(entry, by_name)?))).collect::<Result<Vec<_>, Error>>()
    };
    let by_name = match (format, stored(true), stored(false)) {
        (Some(format), ..) => format > 1,
        (None, Ok(named), Ok(placed)) => match named.iter().zip(placed).find(|(a, b)| a.1 != b.1) {
            Some(((entry, _), _)) => return Err(ambiguous(entry)),
            None => true,
        },
        (None, named, placed) => named.is_ok() || placed.is_err(),
    };
    for entry in entries.iter_mut() {
        if let Some(value) = read(entry, by_name || !entry.source.is_file)? {
            entry.value = value;
        }
    }
    Ok(())
}

fn ambiguous(entry: &Entry) -> Error {
    let problem = format!(
        "`{}` may name routers by their numbers in the topology file, or by their positions from 0",
        entry.key
    );
    let fix = "add `format = 2` at the top of the spec for the file's numbers, or `format = 1` for positions";
    Error::input(problem, fix).at(&entry.source, entry.value_span.clone())
}

/// Each of those keys, with its value as a user would write it now.
pub(super) fn to_names(entries: &Entries, network: &Network) -> Vec<(String, Value)> {
    let names = network.router_names();
    let translation =
        Translation { find: &|text| names.at(text), spell: &|router| names.spelling(router) };
    let named = |entry: &Entry| {
        Some((entry.key.clone(), translation.of(kind(&entry.key)?, &entry.value).ok()?))
    };
    entries.iter().filter_map(named).collect()
}
