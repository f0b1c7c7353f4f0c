//! The header that NetBench puts above an edge list: counts, and the role of each node.

use super::draft::{Draft, Name};
use super::lines::Token;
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
