//! Runs collectives on every tree, beside ordinary traffic, and checks each result.

mod allreduce;
mod baseline;
mod figures;
mod group;
mod program;
mod values;

use figures::Figures;
pub use figures::{CollectiveFault, CollectiveReport};
pub(crate) use program::Collectives;

use crate::run::MOST_CYCLES;
use flitsmith_base::{Error, one_of, within};
use flitsmith_formats::CollectiveParams;
use flitsmith_formats::trees::{OPS, TYPES, is_defined, op};
use flitsmith_gen::Fabric;
use serde::Serialize;

/// The operations that every tree runs. Start from [`Collective::default`].
///
/// They begin after the warm-up of their [`Run`](crate::Run), and go on at least until its cycles are over. Its
/// traffic goes on until they end.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Collective {
    /// An operation's name, or `all` for each that is built in turn.
    pub op: String,
    /// A type's name, or `all`.
    #[serde(rename = "type")]
    pub datatype: String,
    /// The words of each.
    pub words: u64,
    /// How many each tree runs, at least.
    pub count: u64,
    /// How many are sent back to back.
    pub in_flight: u64,
    /// Each member comes up to this many cycles late.
    pub skew: u64,
    /// The source of a broadcast. With any other operation, the only member that wants the result.
    pub root: Option<u32>,
    /// A member that stays away from the first operation.
    pub missing: Option<u32>,
    /// A member that asks for another operation the first time.
    pub disagree: Option<u32>,
    /// Fixes the values, as the run's seed fixes the timing.
    pub data_seed: u64,
    /// Lengths, roots and misuses are drawn at random.
    #[serde(skip)]
    is_stress: bool,
}

impl Default for Collective {
    fn default() -> Self {
        Self {
            op: "sum".into(),
            datatype: "i32".into(),
            words: 1,
            count: 20,
            in_flight: 1,
            skew: 0,
            root: None,
            missing: None,
            disagree: None,
            data_seed: 1,
            is_stress: false,
        }
    }
}

/// The code of `name`, or `None` for all.
fn code(flag: &str, name: &str, names: &[&str]) -> Result<Option<u8>, Error> {
    let name = name.trim().to_lowercase();
    let found = names.iter().position(|known| *known == name);
    let fix = format!("give {}, all", one_of(&name, names.iter().copied()));
    match found {
        None if name != "all" => Err(Error::input(format!("‹{flag}› cannot be {name:?}"), fix)),
        _ => Ok(found.map(|code| code as u8)),
    }
}

impl Collective {
    /// A bit of everything, for the burst of `verify`.
    pub(crate) fn stress(seed: u64) -> Self {
        let (op, datatype) = ("all".into(), "all".into());
        Self {
            op,
            datatype,
            count: 8,
            skew: 30,
            data_seed: seed,
            is_stress: true,
            ..Self::default()
        }
    }

    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        let codes = code("op", &self.op, &OPS)?.zip(code("type", &self.datatype, &TYPES)?);
        if codes.is_some_and(|(op, datatype)| !is_defined(op, datatype)) {
            let problem = format!("there is no `{}` on `{}`", self.op, self.datatype);
            return Err(Error::input(problem, "floats have `sum`, `min` and `max`"));
        }
        within("words", self.words, 1..=MOST_CYCLES)?;
        within("count", self.count, 1..=1_000_000)?;
        within("in_flight", self.in_flight, 1..=1_000_000)?;
        within("skew", self.skew, 0..=1_000_000)
    }

    /// The codes of the operations and types that are asked for and built.
    fn pairs(&self, sizes: &CollectiveParams) -> Vec<(u8, u8)> {
        let codes = |name: &str, names: &[&str]| match code("", name, names) {
            Ok(Some(code)) => code..code + 1,
            _ => 0..names.len() as u8,
        };
        let types = codes(&self.datatype, &TYPES);
        let pairs =
            codes(&self.op, &OPS).flat_map(|op| types.clone().map(move |datatype| (op, datatype)));
        pairs
            .filter(|&(op, datatype)| {
                sizes.has(op, datatype) && (op > op::BROADCAST || datatype == types.start)
            })
            .collect()
    }

    /// Refuses what `fabric` cannot run.
    pub(crate) fn fit(&self, fabric: &Fabric) -> Result<(), Error> {
        self.check()?;
        let Some(sizes) = fabric.hardware().fabric.collective else {
            return Err(Error::input(
                "this fabric has no collective trees",
                "set `collective.trees = 1`",
            ));
        };
        if self.pairs(&sizes).is_empty() {
            let problem =
                format!("this fabric is built without `{}` on `{}`", self.op, self.datatype);
            return Err(Error::input(
                problem,
                "add them to `collective.ops` and `collective.types`",
            ));
        }
        let is_member =
            |id| fabric.trees().iter().any(|tree| tree.members.iter().any(|it| it.0 == id));
        for (flag, id) in
            [("root", self.root), ("missing", self.missing), ("disagree", self.disagree)]
        {
            if let Some(id) = id.filter(|&id| !is_member(id)) {
                return Err(Error::input(
                    format!("‹{flag}› cannot be {id}"),
                    "give an endpoint that is in a tree",
                ));
            }
        }
        Ok(())
    }
}
