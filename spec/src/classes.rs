//! The `[[class]]` tables, and the keys of `[router]` that are about message classes.

use crate::reader::Reader;
use flitsmith_formats::TrafficClass;
use serde_json::Value;

pub(crate) const MOST_CLASSES: usize = 8;

/// Refuses a `router.vcs` that the message classes cannot share.
pub(crate) fn check_vcs(reader: &mut Reader, vcs: Option<usize>, classes: usize) {
    if let Some(vcs) = vcs.filter(|vcs| vcs % classes != 0) {
        let problem = format!("{vcs} VCs cannot be shared equally by {classes} message classes");
        let fix = format!("give a multiple of {classes}, or leave the key out");
        reader.refuse("router.vcs", problem, fix);
    }
}

/// `router.message_classes`, and the settings of each class if any has a table.
pub(crate) fn read(reader: &mut Reader) -> (usize, Vec<TrafficClass>) {
    let described = reader.count("class");
    let default = described.clamp(1, MOST_CLASSES);
    let count = reader.number_or("router.message_classes", 1..=MOST_CLASSES, default);
    if described > count {
        let problem = format!("there are {described} `[[class]]` for {count} message classes");
        let fix = format!("raise `router.message_classes`, up to {MOST_CLASSES}, or remove one");
        reader.refuse("router.message_classes", problem, fix);
    }
    let (mut classes, mut promised) = (Vec::new(), 0);
    for index in 0..described {
        let key = |name: &str| format!("class[{index}].{name}");
        let default = index.min(MOST_CLASSES - 1);
        let class = TrafficClass {
            priority: reader.number_or(&key("priority"), 0..=MOST_CLASSES - 1, default),
            least_percent: percent(reader, &key("least_share"), 0, 0),
            most_percent: percent(reader, &key("most_share"), 1, 100),
            bias: reader.number_or(&key("bias"), 0..=65_535, 0),
        };
        promised += class.least_percent;
        if class.least_percent > class.most_percent {
            let problem = "this least share is above the class's `most_share`".into();
            reader.refuse(&key("least_share"), problem, "lower it, or raise that");
        } else if promised > 100 {
            let problem = format!("with this one, the least shares add up to {promised}%");
            reader.refuse(&key("least_share"), problem, "keep their sum to 1 at most");
        }
        classes.push(class);
    }
    classes.extend((described..count).filter(|_| described > 0).map(TrafficClass::of_priority));
    (count, classes)
}

/// A share, which is a whole number of hundredths.
fn percent(reader: &mut Reader, key: &str, least: usize, default: usize) -> usize {
    let convert = |value: &Value| {
        let exact = 100.0 * value.as_f64()?;
        (least..=100).find(|&percent| (percent as f64 - exact).abs() < 1e-6)
    };
    let expected = format!("a share from {} to 1 in steps of 0.01", least as f64 / 100.0);
    let percent = reader.optional(key, &expected, convert).unwrap_or(default);
    reader.note(key, percent as f64 / 100.0);
    percent
}

pub(crate) fn weights(reader: &mut Reader, classes: usize) -> Vec<usize> {
    let key = "router.class_weights";
    let weights = reader.optional_numbers(key, 1..=64).unwrap_or_default();
    if !weights.is_empty() && reader.tables("class") > 0 {
        let problem = format!("`{key}` and `[[class]]` both say how classes share a link");
        reader.refuse(key, problem, "remove it, and give each class a `least_share`");
    } else if !weights.is_empty() && weights.len() != classes {
        let count = weights.len();
        let problem =
            format!("there are {count} weights, and `router.message_classes` is {classes}");
        reader.refuse(key, problem, "give one weight for each class");
    }
    if classes > 1 { weights } else { Vec::new() }
}
