//! htsim's connection matrices. Each flow becomes a send and its receive.

use crate::program::{Action, Draft, Id, MOST_RANKS, Origin, Program};
use crate::settings::{Settings, TimeUnit};
use flitsmith_base::{Error, Source, one_of};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

const ROW: &str = "a row is like `0->5 id 1 start 0 size 2000000`";
const FLOW_KEYS: [&str; 7] =
    ["id", "start", "size", "trigger", "send_done_trigger", "recv_done_trigger", "prio"];
const ANY: RangeInclusive<u64> = 0..=u64::MAX;

#[derive(Default)]
struct Trigger<'a> {
    /// The first word that names it.
    mention: &'a str,
    /// What it is, and how many flows must end before it fires.
    kind: Option<(Action, u32)>,
    causes: Vec<Id>,
    targets: Vec<Id>,
}

/// Each word is a slice of the text, by which it is located.
struct Matrix<'a> {
    source: &'a Arc<Source>,
    settings: &'a Settings,
    draft: Draft,
    nodes: u64,
    flows: u64,
    has_late_start: bool,
    triggers: BTreeMap<u64, Trigger<'a>>,
}

/// `notes` gains what a user may not expect.
pub(crate) fn read(
    source: &Arc<Source>,
    settings: &Settings,
    notes: &mut Vec<String>,
) -> Result<Program, Error> {
    let (draft, triggers) = Default::default();
    let mut matrix = Matrix {
        source,
        settings,
        draft,
        nodes: MOST_RANKS,
        flows: 0,
        has_late_start: false,
        triggers,
    };
    let mut promised = [None, None];
    for line in source.text.lines() {
        let line = line.split('#').next().unwrap_or_default();
        let (line, dest) =
            line.split_once("->").map_or((line, None), |(from, to)| (from, Some(to)));
        if let Some(rest) = dest {
            matrix.flow(line.trim(), rest)?;
            continue;
        }
        let words: Vec<_> = line.split_whitespace().collect();
        let Some(first) = words.first() else { continue };
        match (first.to_lowercase().as_str(), &words[1..]) {
            ("nodes", [count]) => matrix.nodes = matrix.number(count, 1..=MOST_RANKS)?,
            ("connections", [count]) => promised[0] = Some(*count),
            ("triggers", [count]) => promised[1] = Some(*count),
            ("failures", ["0"]) => {}
            ("failure" | "failures", _) => {
                let problem = "failures name the switches of htsim's own fat tree".into();
                return Err(matrix.refuse(
                    first,
                    problem,
                    "use `topology.failed_links` or ‹fail_link›",
                ));
            }
            ("trigger", rest) => matrix.trigger(first, rest)?,
            _ => return Err(matrix.refuse(line.trim(), "this is no row of a matrix".into(), ROW)),
        }
    }
    let triggers = matrix.triggers.values().filter(|it| it.kind.is_some()).count() as u64;
    for (word, found) in promised.into_iter().zip([matrix.flows, triggers]) {
        if let Some(word) = word
            && matrix.number(word, ANY)? != found
        {
            let problem = format!("this says {word}, and the file has {found}");
            return Err(matrix.refuse(word, problem, "correct it, or get the whole file"));
        }
    }
    if matrix.has_late_start && settings.start_unit.is_none() {
        notes.push(format!(
            "{}: `start` is taken as picoseconds; ‹start_unit› changes that",
            source.name
        ));
    }
    matrix.finish()
}

impl<'a> Matrix<'a> {
    fn offset(&self, word: &str) -> usize {
        word.as_ptr() as usize - self.source.text.as_ptr() as usize
    }

    fn locate(&self, word: &str, error: Error) -> Error {
        error.at(self.source, self.offset(word)..self.offset(word) + word.len())
    }

    fn refuse(&self, word: &str, problem: String, fix: &str) -> Error {
        self.locate(word, Error::input(problem, fix))
    }

    fn number(&self, word: &str, range: RangeInclusive<u64>) -> Result<u64, Error> {
        word.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
            let fix = format!("give a whole number from {} to {}", range.start(), range.end());
            self.refuse(word, format!("this cannot be {word:?}"), &fix)
        })
    }

    fn named(&mut self, word: &'a str) -> Result<&mut Trigger<'a>, Error> {
        let id = self.number(word, ANY)?;
        Ok(self.triggers.entry(id).or_insert(Trigger { mention: word, ..Trigger::default() }))
    }

    /// The values of a flow's keys.
    fn values(
        &self,
        mut words: impl Iterator<Item = &'a str>,
    ) -> Result<[Option<&'a str>; 7], Error> {
        let mut values = [None; FLOW_KEYS.len()];
        while let Some(key) = words.next() {
            let Some(index) = FLOW_KEYS.iter().position(|it| it.eq_ignore_ascii_case(key)) else {
                let fix = format!("give {}", one_of(key, FLOW_KEYS));
                return Err(self.refuse(key, format!("a flow has no {key:?}"), &fix));
            };
            let value = words.next().filter(|_| values[index].is_none());
            let fault = || self.refuse(key, format!("`{key}` must have one value"), ROW);
            values[index] = Some(value.ok_or_else(fault)?);
        }
        Ok(values)
    }

    /// `rest` follows the arrow.
    fn flow(&mut self, first: &'a str, rest: &'a str) -> Result<(), Error> {
        let (mut words, place) = (rest.split_whitespace(), self.offset(first) as u64);
        let [from, to] =
            [first, words.next().unwrap_or(rest)].map(|it| self.number(it, 0..=self.nodes - 1));
        let (from, to, tag) = (from? as u32, to? as u32, self.flows);
        let [_, start, size, trigger, sent, received, _] = self.values(words)?;
        let lacks = |what| self.refuse(first, format!("this flow must have {what}"), ROW);
        let size = size.ok_or_else(|| lacks("a `size`"))?;
        if start.is_some() == trigger.is_some() {
            return Err(lacks("either a `start` or a `trigger`"));
        }
        let given = self.number(size, ANY)?;
        if given == 0 {
            let problem = "in htsim a flow of size 0 never ends, so it has no completion time";
            return Err(self.refuse(size, problem.into(), "give its bytes, or use `traffic`"));
        }
        let bytes = self.settings.bytes(given).map_err(|it| self.locate(size, it))?;
        let send = self.draft.add(from, Action::Send { to, bytes, tag }, place);
        let receive =
            self.draft.add(to, Action::Receive { from: Some(from), tag: Some(tag) }, place);
        if let Some(cycles) = start.map(|word| self.start(word)).transpose()? {
            let delay = self.draft.add(from, Action::Delay { cycles, processor: None }, place);
            self.draft.order(delay, send, false);
        }
        if let Some(word) = trigger {
            self.named(word)?.targets.push(send);
        }
        for word in [sent, received].into_iter().flatten() {
            self.named(word)?.causes.push(receive);
        }
        self.flows += 1;
        Ok(())
    }

    fn start(&mut self, word: &str) -> Result<u64, Error> {
        let time = word.parse().ok().filter(|time| (0.0..=1e18).contains(time));
        let fault = || {
            self.refuse(
                word,
                format!("`start` cannot be {word:?}"),
                "give a time, such as 0 or 1.5",
            )
        };
        let time = time.ok_or_else(fault)?;
        self.has_late_start |= time > 0.0;
        Ok(self.settings.cycles(time, self.settings.start_unit.unwrap_or(TimeUnit::Ps)))
    }

    fn trigger(&mut self, first: &str, words: &[&'a str]) -> Result<(), Error> {
        const FORM: &str = "write `trigger id 1 oneshot`, `multishot`, or `barrier count 4`";
        let (mut id, mut count, mut kind, mut words) = (None, None, None, words.iter().copied());
        while let Some(word) = words.next() {
            match word.to_lowercase().as_str() {
                "id" => id = words.next(),
                "count" => count = words.next(),
                name @ ("oneshot" | "multishot" | "barrier") if kind.is_none() => {
                    kind = Some(name.to_string())
                }
                _ => return Err(self.refuse(word, format!("a trigger has no {word:?}"), FORM)),
            }
        }
        let at_once = Action::Delay { cycles: 0, processor: None };
        let (id, kind) = match (id, kind.as_deref(), count) {
            (Some(id), Some("oneshot"), _) => (id, (at_once, 1)),
            (Some(id), Some("multishot"), _) => (id, (Action::Multishot, 0)),
            (Some(id), Some(_), Some(count)) => {
                (id, (at_once, self.number(count, 1..=u32::MAX.into())? as u32))
            }
            _ => return Err(self.refuse(first, "this trigger is not complete".into(), FORM)),
        };
        match self.named(id)?.kind.replace(kind) {
            Some(_) => Err(self.refuse(id, format!("trigger {id} is defined twice"), "remove one")),
            None => Ok(()),
        }
    }

    fn finish(mut self) -> Result<Program, Error> {
        for Trigger { mention, kind, causes, targets } in
            std::mem::take(&mut self.triggers).into_values()
        {
            let Some((action, needs)) = kind else {
                let fix = format!("add a row such as `trigger id {mention} oneshot`");
                return Err(self.refuse(mention, format!("there is no trigger {mention}"), &fix));
            };
            let Some(&(rank, _)) = targets.first() else { continue };
            let own = self.draft.add(rank, action, self.offset(mention) as u64);
            causes.into_iter().for_each(|cause| self.draft.order(cause, own, false));
            targets.into_iter().for_each(|target| self.draft.order(own, target, false));
            self.draft.operation(own).needs = needs;
        }
        if self.flows == 0 {
            return Err(Error::input("the matrix has no flows", ROW).at(self.source, 0..0));
        }
        let mut program = self.draft.finish(Origin::Text(self.source.clone()))?;
        program.is_matrix = true;
        Ok(program)
    }
}
