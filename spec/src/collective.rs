//! The keys of the collective engine.

use super::reader::Reader;
use flitsmith_formats::trees::{MOST_TREES, OPS, TYPES, op};
use flitsmith_net::limits;
use serde_json::Value;
use std::ops::RangeInclusive;

/// The keys of one `[[collective.tree]]`.
#[derive(Clone, Debug, Default)]
pub struct TreeSpec {
    /// `None` for every endpoint.
    pub members: Option<Vec<RangeInclusive<usize>>>,
    /// The router at its root; `None` for the one that makes it lowest.
    pub root: Option<usize>,
}

/// The keys of `[collective]`.
#[derive(Clone, Debug)]
pub struct Collective {
    /// One for each slot.
    pub trees: Vec<TreeSpec>,
    /// A bit for each code.
    pub ops: u16,
    /// The same for types.
    pub types: u8,
    /// The depth of each queue.
    pub buffer_flits: usize,
    /// In cycles.
    pub timeout: usize,
}

impl Collective {
    pub(super) fn read(reader: &mut Reader, data_bits: usize) -> Self {
        let described = reader.count("collective.tree");
        let count = reader.number_or("collective.trees", 0..=MOST_TREES, described.min(MOST_TREES));
        if described > count {
            let problem = format!("there are {described} `[[collective.tree]]` for {count} slots");
            let fix = format!("raise `collective.trees`, up to {MOST_TREES}, or remove a tree");
            reader.refuse("collective.trees", problem, fix);
        }
        let ops = names(reader, "collective.ops", &OPS, &["sum", "min", "max"]);
        let fitting: &[_] = if data_bits < 64 { &["i32"] } else { &["i32", "i64"] };
        let types = names(reader, "collective.types", &TYPES, fitting) as u8;
        let needed = if types & 0b10_1010 != 0 { 64 } else { 32 };
        if count > 0 && data_bits < needed {
            let problem =
                format!("collectives on these types need {needed} data bits, not {data_bits}");
            let fix = format!("set `router.data_bits = {needed}`, or change `collective.types`");
            reader.refuse("router.data_bits", problem, fix);
        }
        let adds_floats = ops >> op::SUM & 1 == 1 && types >> 4 != 0;
        let depth = |value: &Value| {
            value.as_u64().filter(|n| n.is_power_of_two() && (2..=1024).contains(n))
        };
        let buffer_flits =
            reader.optional("collective.buffer_flits", "a power of two from 2 to 1024", depth);
        let buffer_flits = buffer_flits.unwrap_or(if adds_floats { 32 } else { 16 }) as usize;
        reader.note("collective.buffer_flits", buffer_flits);
        let timeout = reader.number_or("collective.timeout", 64..=u32::MAX as usize, 100_000);
        let tree = |index| TreeSpec {
            members: reader.ranges(&format!("collective.tree[{index}].members"), limits::ENDPOINTS),
            root: reader.optional_number(
                &format!("collective.tree[{index}].root"),
                0..=limits::ROUTERS - 1,
            ),
        };
        let mut trees: Vec<_> = (0..described).map(tree).collect();
        trees.resize(count, TreeSpec::default());
        Self { trees, ops, types, buffer_flits, timeout }
    }
}

/// A list of names from `known`, or one alone, as a mask of their places there.
fn names(reader: &mut Reader, key: &str, known: &[&str], default: &[&str]) -> u16 {
    let bit =
        |name: &str| Some(1 << known.iter().position(|it| it.eq_ignore_ascii_case(name.trim()))?);
    let mask = |names: &mut dyn Iterator<Item = Option<&str>>| {
        names.map(|name| bit(name?)).try_fold(0u16, |mask, bit| Some(mask | bit?))
    };
    let given = |value: &Value| match value {
        Value::Array(names) => mask(&mut names.iter().map(Value::as_str)),
        // A shell takes the quotes out of `--set collective.ops=["sum","min"]`.
        list => mask(&mut list.as_str()?.trim_matches(['[', ']']).split(',').map(Some)),
    };
    let given = reader.optional(key, &format!("a list from: {}", known.join(", ")), given);
    let mask = given.or(mask(&mut default.iter().copied().map(Some))).unwrap_or(0);
    let chosen = known.iter().enumerate().filter(|(code, _)| mask >> code & 1 == 1);
    reader.note(key, chosen.map(|(_, name)| *name).collect::<Vec<_>>());
    mask
}
