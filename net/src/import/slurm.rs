//! Slurm's `topology.conf` for a tree: each switch with the switches or the nodes below it.
//!
//! ```text
//! SwitchName=top Switches=rack[1-2]
//! SwitchName=rack1 Nodes=owl[01-03],finch
//! ```

use super::draft::{Draft, Mention, Name};
use super::lines::{Token, lines};
use crate::{NetError, limits};
use std::collections::HashSet;

const FORM: &str =
    "write lines such as `SwitchName=s0 Nodes=n[0-3]` or `SwitchName=top Switches=s[0-1]`";

pub(super) fn is_one(text: &str) -> bool {
    let key = |line: Token| line.text.split('=').next().unwrap_or_default().trim().to_lowercase();
    lines(text).next().is_some_and(|line| ["switchname", "blockname"].contains(&key(line).as_str()))
}

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let (mut draft, mut switch) = (Draft::default(), None);
    let (mut defined, mut mentioned) = (HashSet::new(), Vec::new());
    let words =
        lines(text).flat_map(|line| line.text.split_whitespace().map(move |word| line.part(word)));
    // A backslash continues a line.
    for word in words.filter(|word| !word.is("\\")) {
        let (key, value) = word.text.split_once('=').unwrap_or((word.text, ""));
        let value = word.part(value.trim_end_matches('\\').trim_matches('"'));
        match (key.to_lowercase().as_str(), switch) {
            ("switchname", _) if !value.text.is_empty() => {
                switch = Some(draft.router(Name::Text(value.text.into()), value)?);
                if !defined.insert(switch) {
                    return Err(value
                        .error(format!("{:?} has two lines", value.text), "remove or rename one"));
                }
            }
            ("switches", Some(parent)) => {
                for name in host_list(value)? {
                    let child = draft.router(Name::Text(name.clone()), value)?;
                    draft.mention([parent, child], Mention::default(), value)?;
                    mentioned.push((child, name, value));
                }
            }
            ("nodes", Some(parent)) => {
                draft.routers[parent]
                    .endpoints
                    .extend(host_list(value)?.into_iter().map(|name| Name::Text(name).into()));
            }
            ("linkspeed", Some(_)) => {}
            ("blockname", _) => {
                return Err(
                    word.error("blocks say nothing of cables", "give a file for `topology/tree`")
                );
            }
            _ => {
                return Err(word
                    .error(format!("`{}` means nothing in a tree of switches", word.text), FORM));
            }
        }
    }
    match mentioned.into_iter().find(|(child, ..)| !defined.contains(&Some(*child))) {
        Some((_, name, place)) => {
            Err(place
                .error(format!("the switch {name:?} has no line"), "check that the file is whole"))
        }
        None => Ok(draft),
    }
}

/// The names that `a[01-03,7]x,b` stands for. One switch has no more than its ports.
fn host_list(list: Token) -> Result<Vec<String>, NetError> {
    let (mut is_inside, mut names) = (false, Vec::new());
    let ends_name = |c| {
        is_inside = (is_inside || c == '[') && c != ']';
        c == ',' && !is_inside
    };
    for pattern in list.text.split(ends_name) {
        let expanded =
            expand(pattern).filter(|_| !pattern.is_empty() && names.len() <= limits::RADIX);
        names.extend(expanded.ok_or_else(|| {
            let problem = format!("this is no list of up to {} names", limits::RADIX);
            list.error(problem, "write it like `n[01-04,7],login`")
        })?);
    }
    Ok(names)
}

fn expand(pattern: &str) -> Option<Vec<String>> {
    let mut pieces = pattern.split('[');
    let mut names = vec![pieces.next().filter(|stem| !stem.contains(']'))?.to_string()];
    for piece in pieces {
        let ((ranges, suffix), mut longer) = (piece.split_once(']')?, Vec::new());
        for (stem, range) in
            names.iter().flat_map(|stem| ranges.split(',').map(move |range| (stem, range)))
        {
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let (numbers, width) =
                (first.parse::<u64>().ok()?..=last.parse().ok()?, first.len().min(20));
            if numbers.is_empty() || longer.len() > limits::RADIX {
                return None;
            }
            longer.extend(
                numbers
                    .take(limits::RADIX + 1)
                    .map(|number| format!("{stem}{number:0width$}{suffix}")),
            );
        }
        names = longer;
    }
    (names.len() <= limits::RADIX).then_some(names)
}
