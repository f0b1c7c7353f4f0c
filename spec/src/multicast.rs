//! The `[[multicast]]` tables.

use crate::reader::Reader;
use crate::streams::HIGHEST_NUMBER;
use flitsmith_formats::MOST_GROUPS;
use std::ops::RangeInclusive;

const FRAME_FLITS: &str = "router.multicast_flits";

/// The keys of one `[[multicast]]`.
#[derive(Clone, Debug)]
pub struct GroupSpec {
    /// The numbers of its members.
    pub members: Vec<RangeInclusive<usize>>,
    /// Its `tdest`, if that is pinned.
    pub number: Option<usize>,
}

/// The multicast groups of a spec.
#[derive(Clone, Debug, Default)]
pub struct Multicast {
    /// Each `[[multicast]]`.
    pub groups: Vec<GroupSpec>,
    /// `router.multicast_flits`.
    pub frame_flits: usize,
}

impl Multicast {
    pub(super) fn read(reader: &mut Reader) -> Self {
        let count = reader.count("multicast");
        if count == 0 {
            reader.needs(FRAME_FLITS, "[[multicast]]");
            return Self::default();
        } else if count > MOST_GROUPS {
            let problem = format!("there are {count} `[[multicast]]`; the limit is {MOST_GROUPS}");
            reader.refuse(&format!("multicast[{MOST_GROUPS}].members"), problem, "use fewer");
        }
        let group = |index| {
            let key = |name| format!("multicast[{index}].{name}");
            reader.require(&key("members"), r#"a list such as [0, 2, "8-15"]"#);
            GroupSpec {
                members: reader.ranges(&key("members"), usize::MAX).unwrap_or_default(),
                number: reader.optional_number(&key("number"), 0..=HIGHEST_NUMBER),
            }
        };
        let groups = (0..count).map(group).collect();
        Self { groups, frame_flits: reader.number_or(FRAME_FLITS, 2..=1_024, 64) }
    }
}
