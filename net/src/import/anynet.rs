//! BookSim's anynet format: `router 0 node 0 node 1 router 1 5`.
//!
//! A line starts with a router or a node and lists what that is linked to. A number after an entry
//! is the latency in that direction.

use super::draft::{Draft, Name};
use super::lines::{Token, lines};
use crate::{NetError, limits};
use std::collections::HashMap;

const FORM: &str = "write lines such as `router 0 node 0 node 1 router 1`";

#[derive(Clone, Copy)]
struct Item<'a> {
    is_router: bool,
    id: Token<'a>,
    latency: Option<u16>,
}

pub(super) fn is_one(text: &str) -> bool {
    let words = lines(text).next().map_or(Vec::new(), Token::words);
    let is_kind = |word: &Token| word.is("router") || word.is("node");
    // `Router 1,Router 2` is a row of names.
    let is_row = |line: Token| line.text.contains([',', ';']) && words.len() == 4;
    words.first().is_some_and(is_kind) && !lines(text).take(3).all(is_row)
}

pub(super) fn read(text: &str) -> Result<Draft, NetError> {
    let (mut draft, mut homes) = (Draft::default(), HashMap::new());
    for line in lines(text) {
        let items = items(&line.words())?;
        let Some((&head, rest)) = items.split_first() else { continue };
        if head.is_router {
            draft.router(head.id.into(), head.id)?;
        }
        for &item in rest {
            let (router, node) = match (head.is_router, item.is_router) {
                (true, true) => {
                    draft.link(head.id, item.id, item.latency)?;
                    continue;
                }
                (true, false) => (head.id, item.id),
                (false, true) => (item.id, head.id),
                (false, false) => {
                    return Err(item.id.error("two nodes are linked", "link each to a router"));
                }
            };
            if item.latency.is_some_and(|latency| latency != 1) {
                draft.leave_out("latency of a node's link");
            }
            let index = draft.router(router.into(), router)?;
            match homes.insert(Name::from(node), index) {
                None => draft.routers[index].endpoints.push(Name::from(node).into()),
                Some(home) if home == index => {}
                Some(_) => {
                    let problem = format!("node {} is on two routers", node.text);
                    return Err(node.error(problem, "give it one router, or renumber one node"));
                }
            }
        }
    }
    draft.merge_repeats();
    Ok(draft)
}

fn items<'a>(words: &[Token<'a>]) -> Result<Vec<Item<'a>>, NetError> {
    let (mut words, mut items) = (words.iter().copied().peekable(), Vec::new());
    while let Some(kind) = words.next() {
        if !kind.is("router") && !kind.is("node") {
            return Err(
                kind.error(format!("expected `router` or `node`, found `{}`", kind.text), FORM)
            );
        }
        let id = words.next_if(|id| id.number().is_some());
        let id =
            id.ok_or_else(|| kind.error(format!("`{}` needs a number after it", kind.text), FORM))?;
        let latency = words.next_if(|word| word.number().is_some()).map(latency).transpose()?;
        items.push(Item { is_router: kind.is("router"), id, latency });
    }
    Ok(items)
}

fn latency(word: Token) -> Result<u16, NetError> {
    let cycles =
        word.text.parse().ok().filter(|&n| (1..=limits::LATENCY).contains(&usize::from(n)));
    let fix = format!("give 1 to {} cycles", limits::LATENCY);
    cycles.ok_or_else(|| word.error(format!("a latency of {} is out of range", word.text), fix))
}
