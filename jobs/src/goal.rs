//! GOAL schedules, as LogGOPSim and ATLAHS write them.

use crate::program::{Action, Draft, Id, MOST_RANKS, Origin, Program};
use crate::settings::{Settings, TimeUnit};
use flitsmith_base::{Error, Source};
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

const STATEMENTS: &str = "a statement is like `l1: send 8b to 1`, `recv 8b from 0 tag 3`, `calc 100` or `l2 requires l1`";
const PORTALS: [&str; 6] = ["put", "get", "append", "tput", "tget", "tappend"];

/// A word, a number or a mark. It is empty at the end of the file.
#[derive(Clone, Copy)]
struct Token<'a> {
    text: &'a str,
    start: usize,
}

impl Token<'_> {
    fn is(self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    fn is_label(self) -> bool {
        self.text.starts_with(char::is_alphabetic)
    }

    fn span(self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }
}

struct Parser<'a> {
    source: &'a Arc<Source>,
    settings: &'a Settings,
    /// The last token that was taken, and the one after it.
    last: Token<'a>,
    next: Token<'a>,
    draft: Draft,
    /// The `calc`s of this block so far. Their sum is rounded, so that short ones are not lost.
    nanoseconds: f64,
}

/// `notes` gains what a user may not expect.
pub(crate) fn read(
    source: &Arc<Source>,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Program, Error> {
    let start = Token { text: "", start: 0 };
    let mut parser = Parser {
        source,
        settings,
        last: start,
        next: start,
        draft: Draft::default(),
        nanoseconds: 0.0,
    };
    parser.take()?;
    parser.expect("num_ranks")?;
    let count = parser.number("a number of ranks", 1..MOST_RANKS + 1)?;
    parser.draft.have_ranks(count as usize);
    let mut has_block = vec![false; count as usize];
    while !parser.next.text.is_empty() {
        parser.expect("rank")?;
        let rank = parser.rank()?;
        if std::mem::replace(&mut has_block[rank as usize], true) {
            return Err(parser.refuse(
                parser.last,
                format!("rank {rank} has two blocks"),
                "join them",
            ));
        }
        parser.block(rank)?;
    }
    notes.extend(has_block.iter().position(|has| !has).map(|rank| {
        let missing = has_block.iter().filter(|has| !**has).count();
        format!(
            "{}: {missing} ranks have no block and do nothing, from rank {rank} on",
            source.name
        )
    }));
    parser.draft.finish(Origin::Text(source.clone()))
}

impl<'a> Parser<'a> {
    fn refuse(&self, token: Token, problem: String, fix: &str) -> Error {
        Error::input(problem, fix).at(self.source, token.span())
    }

    fn take(&mut self) -> Result<Token<'a>, Error> {
        let text: &'a str = &self.source.text;
        let mut rest = text[self.next.span().end..].trim_start();
        while rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#') {
            rest = match rest.strip_prefix("/*").map(|inside| inside.split_once("*/")) {
                Some(Some((_, after))) => after.trim_start(),
                Some(None) => {
                    let mark = Token { text: "/*", start: text.len() - rest.len() };
                    return Err(self.refuse(mark, "this comment never ends".into(), "add `*/`"));
                }
                None => rest.split_once('\n').map_or("", |(_, after)| after.trim_start()),
            };
        }
        let first = rest.chars().next();
        let is_part = |c: char| match first {
            Some('0'..='9' | '-') => c.is_ascii_digit() || matches!(c, '-' | '.' | ','),
            Some(first) => first.is_alphabetic() && (c.is_alphanumeric() || c == '_'),
            None => false,
        };
        let length = rest.find(|c| !is_part(c)).unwrap_or(rest.len());
        let length = length.max(first.map_or(0, char::len_utf8));
        self.last = self.next;
        self.next = Token { text: &rest[..length], start: text.len() - rest.len() };
        Ok(self.last)
    }

    fn take_if(&mut self, word: &str) -> Result<bool, Error> {
        self.next.is(word).then(|| self.take()).transpose().map(|taken| taken.is_some())
    }

    /// The next token is not what is `wanted`. If a statement ends early, the fault is on its own line.
    fn unexpected(&self, wanted: &str) -> Error {
        let gap = &self.source.text[self.last.span().end..self.next.start];
        let is_between = self.last.text.is_empty() || self.last.is("}") || wanted == "`rank`";
        match self.next.text.is_empty() || (gap.contains('\n') && !is_between) {
            true => self.refuse(self.last, format!("{wanted} must follow this"), STATEMENTS),
            false => {
                let problem = format!("expected {wanted}, and found {:?}", self.next.text);
                self.refuse(self.next, problem, STATEMENTS)
            }
        }
    }

    fn expect(&mut self, word: &str) -> Result<(), Error> {
        self.take_if(word)?.then_some(()).ok_or_else(|| self.unexpected(&format!("`{word}`")))
    }

    fn number(&mut self, what: &str, range: Range<u64>) -> Result<u64, Error> {
        if !self.next.text.starts_with(|c: char| c.is_ascii_digit() || c == '-') {
            return Err(self.unexpected(what));
        }
        let token = self.take()?;
        token.text.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let fix = format!("give a whole number from {} to {}", range.start, range.end - 1);
            self.refuse(token, format!("{what} cannot be {}", token.text), &fix)
        })
    }

    fn rank(&mut self) -> Result<u32, Error> {
        Ok(self.number("a rank", 0..self.draft.ranks.len() as u64)? as u32)
    }

    fn block(&mut self, rank: u32) -> Result<(), Error> {
        self.expect("{")?;
        self.nanoseconds = 0.0;
        // A label that stands twice names nothing.
        let (open, mut labels, mut orders) = (self.last, HashMap::new(), Vec::new());
        while !self.take_if("}")? {
            let first = self.take()?;
            if first.text.is_empty() || (first.is("rank") && !self.next.is(":")) {
                let problem = format!("the block of rank {rank} never ends");
                return Err(self.refuse(open, problem, "add `}`, or get the whole file"));
            } else if first.is_label() && self.take_if(":")? {
                let verb = self.take()?;
                let own = self.operation(rank, verb, first.start)?;
                labels.entry(first.text).and_modify(|it| *it = None).or_insert(Some(own));
            } else if self.take_if("requires")? || self.take_if("irequires")? {
                let is_after_start = self.last.is("irequires");
                if !self.next.is_label() {
                    return Err(self.unexpected("a label"));
                }
                orders.push((self.take()?, first, is_after_start));
            } else {
                self.operation(rank, first, first.start)?;
            }
        }
        for (earlier, later, is_after_start) in orders {
            let find = |label: Token| {
                labels.get(label.text).copied().flatten().ok_or_else(|| {
                    let count =
                        if labels.contains_key(label.text) { "more than one" } else { "no" };
                    let problem = format!("rank {rank} has {count} operation `{}`", label.text);
                    self.refuse(label, problem, "give that label to one operation of the block")
                })
            };
            let (later, earlier) = (find(later)?, find(earlier)?);
            self.draft.order(earlier, later, is_after_start);
        }
        Ok(())
    }

    fn operation(&mut self, rank: u32, verb: Token, place: usize) -> Result<Id, Error> {
        let action = if verb.is("send") {
            let bytes = self.size()?;
            self.expect("to")?;
            let to = self.rank()?;
            Action::Send { to, bytes, tag: self.options()?.0.unwrap_or(u64::MAX) }
        } else if verb.is("recv") {
            self.size()?;
            self.expect("from")?;
            let from = if self.take_if("-1")? { None } else { Some(self.rank()?) };
            Action::Receive { from, tag: self.options()?.0 }
        } else if verb.is("calc") {
            let time = self.number("a time in nanoseconds", 0..1 << 53)?;
            let before = self.settings.cycles(self.nanoseconds, TimeUnit::Ns);
            self.nanoseconds += time as f64;
            let cycles = self.settings.cycles(self.nanoseconds, TimeUnit::Ns) - before;
            Action::Delay { cycles, processor: Some(self.options()?.1) }
        } else if PORTALS.iter().any(|word| verb.is(word)) {
            let problem =
                format!("`{}` is of GOAL's Portals dialect, which is not read", verb.text);
            return Err(self.refuse(verb, problem, "write it with `send` and `recv`"));
        } else {
            return Err(self.refuse(
                verb,
                format!("{:?} starts no statement", verb.text),
                STATEMENTS,
            ));
        };
        Ok(self.draft.add(rank, action, place as u64))
    }

    fn size(&mut self) -> Result<u64, Error> {
        let (bytes, token) = (self.number("a size", 0..u64::MAX)?, self.last);
        self.expect("b")?;
        self.settings.bytes(bytes).map_err(|error| error.at(self.source, token.span()))
    }

    /// The tag, unless it is any, and the processor. An endpoint has one port, so `nic` means nothing.
    fn options(&mut self) -> Result<(Option<u64>, u32), Error> {
        let (mut tag, mut processor) = (Some(0), 0);
        loop {
            if self.take_if("tag")? {
                let is_any = self.take_if("-1")?;
                tag = (!is_any).then(|| self.number("a tag", 0..u64::MAX)).transpose()?;
            } else if self.take_if("cpu")? {
                processor = self.number("a `cpu`", 0..1 << 32)? as u32;
            } else if self.take_if("nic")? {
                self.number("a `nic`", 0..1 << 32)?;
            } else {
                return Ok((tag, processor));
            }
        }
    }
}
