//! NetBench's two forms: a header of counts and roles above an edge list, and sections.

use super::draft::{Draft, Name};
use super::lines::{Token, lines};
use crate::NetError;
use std::collections::HashMap;
use std::ops::RangeInclusive;

#[derive(Default)]
pub(super) struct Header<'a> {
    nodes: Option<(u64, Token<'a>)>,
    lines: Option<(u64, Token<'a>)>,
    racks: Option<Numbers>,
    servers: Numbers,
}

#[derive(Default)]
struct Numbers(Vec<RangeInclusive<u64>>);

impl Numbers {
    /// Reads `set(1, 2)` or `incl_range(0, 9)`.
    fn read(value: Token) -> Result<Self, NetError> {
        let call = value.text.strip_suffix(')').and_then(|call| call.split_once('('));
        let numbers = call.and_then(|(name, arguments)| {
            let numbers = value.part(arguments).words().into_iter().map(Token::number);
            match (name.trim().to_lowercase().as_str(), &numbers.collect::<Option<Vec<_>>>()?[..]) {
                ("incl_range", &[first, last]) => Some(vec![first..=last]),
                ("set", numbers) => Some(numbers.iter().map(|&n| n..=n).collect()),
                _ => None,
            }
        });
        let fix = "write `set(1, 2, 3)` or `incl_range(0, 9)`";
        numbers.map(Self).ok_or_else(|| value.error("this is no set of nodes", fix))
    }

    fn has(&self, node: Token) -> bool {
        node.number().is_some_and(|n| self.0.iter().any(|range| range.contains(&n)))
    }
}

pub(super) fn has_sections(text: &str) -> bool {
    lines(text).next().is_some_and(|line| line.words().first().is_some_and(|word| word.is("start")))
        && lines(text)
            .any(|line| matches!(line.words()[..], [a, b] if a.is("start") && b.is("links")))
}

/// Reads `START NODES`, with each node's endpoints, and `START LINKS`, each up to its `END`.
pub(super) fn read_sections(text: &str) -> Result<Draft, NetError> {
    const FORM: &str = "write `N=3` under PARAMS, `0 1` for a node with an endpoint under NODES, and `0 2` under LINKS";
    let (mut draft, mut open, mut stated) = (Draft::default(), None::<Token>, None);
    for line in lines(text) {
        match (open, &line.words()[..]) {
            (None, [start, name]) if start.is("start") => open = Some(*name),
            (Some(section), [end, name]) if end.is("end") && name.is(section.text) => open = None,
            (Some(section), _) if section.is("params") => {
                let count = line
                    .text
                    .split_once('=')
                    .filter(|(key, _)| key.trim().eq_ignore_ascii_case("n"));
                stated = count.map(|(_, count)| line.part(count.trim())).or(stated);
            }
            (Some(section), &[node, count]) if section.is("nodes") => {
                let index = draft.router(node.into(), node)?;
                draft.routers[index].count = Some(super::graph::endpoint_count(count.text, count)?);
            }
            (Some(section), &[a, b]) if section.is("links") => draft.link(a, b, None)?,
            _ => return Err(line.error("this line fits no section", FORM)),
        }
    }
    let found = draft.routers.len();
    match (open, stated.filter(|count| count.number() != Some(found as u64))) {
        (Some(section), _) => {
            Err(section.error("this section never ends", "check that the file is whole"))
        }
        (_, Some(count)) => {
            let problem =
                format!("the header promises {} nodes, and the file has {found}", count.text);
            Err(count.error(problem, "check that the file is whole, or correct the count"))
        }
        _ => Ok(draft),
    }
}

impl<'a> Header<'a> {
    /// Takes `line` if it belongs to a header.
    pub fn read(&mut self, line: Token<'a>) -> Result<bool, NetError> {
        let Some((key, value)) = line.text.split_once('=') else { return Ok(false) };
        let value = line.part(value.trim());
        let count = || match value.number() {
            Some(count) => Ok(Some((count, line))),
            None => Err(line.error("this count is no number", "write a whole number after `=`")),
        };
        match key.trim().to_lowercase().as_str() {
            "|v|" => self.nodes = count()?,
            "|e|" => self.lines = count()?,
            "tors" => self.racks = Some(Numbers::read(value)?),
            "servers" => self.servers = Numbers::read(value)?,
            "switches" => drop(Numbers::read(value)?),
            "autoextended" => {}
            _ => {
                let fix = "an edge list's header has |V|, |E|, ToRs, Servers and Switches; a spec \
                           needs a `[topology]` table";
                return Err(
                    line.error(format!("`{}` means nothing in an edge list", key.trim()), fix)
                );
            }
        }
        Ok(true)
    }

    /// The draft of `links`. A server that is no rack switch becomes an endpoint of its neighbour;
    /// without such servers, the endpoints are on the rack switches.
    pub fn apply(&self, links: &[[Token; 2]]) -> Result<Draft, NetError> {
        let is_rack = |node| self.racks.as_ref().is_none_or(|racks| racks.has(node));
        let is_host = |node| self.servers.has(node) && !is_rack(node);
        let (mut draft, mut hosts) = (Draft::default(), HashMap::new());
        for &[a, b] in links {
            let (host, router) = if is_host(a) { (a, b) } else { (b, a) };
            if !is_host(host) {
                draft.link(a, b, None)?;
                for end in [a, b] {
                    let index = draft.router(end.into(), end)?;
                    draft.routers[index].forwards_only = !is_rack(end);
                }
                continue;
            }
            let index = draft.router(router.into(), router)?;
            match hosts.insert(Name::from(host), index) {
                None if !is_host(router) => {
                    draft.routers[index].endpoints.push(Name::from(host).into())
                }
                Some(known) if known == index => {}
                _ => {
                    let problem = format!("server {} is not on exactly one switch", host.text);
                    return Err(host.error(problem, "link each server to one switch only"));
                }
            }
        }
        let found = [
            (self.lines, links.len(), "link lines"),
            (self.nodes, draft.routers.len() + hosts.len(), "nodes"),
        ];
        for (stated, found, what) in found {
            if let Some((stated, line)) = stated.filter(|(stated, _)| *stated != found as u64) {
                let problem =
                    format!("the header promises {stated} {what}, and the file has {found}");
                return Err(
                    line.error(problem, "check that the file is whole, or correct the count")
                );
            }
        }
        Ok(draft)
    }
}
