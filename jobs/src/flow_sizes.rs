//! A distribution of the sizes of flows.

use crate::settings::{MOST_BYTES, Settings};
use flitsmith_base::{Error, Sheet, Source};
use std::path::Path;

const COLUMNS: [&[&str]; 2] =
    [&["bytes", "size", "flow_size"], &["share", "cdf", "percent", "probability"]];
/// A last share that is this near to the whole is taken for it.
const ROUNDING: f64 = 1e-3;

/// Sizes in bytes, each with the share of flows that are no larger.
#[derive(Clone, Debug)]
pub struct FlowSizes {
    /// The first share is 0, and the last 1. Sizes between two points are equally likely.
    points: Vec<(f64, f64)>,
}

impl FlowSizes {
    /// Reads rows of a size and a cumulative share, from 0 to 1 or in percent. Under a line that has
    /// only the mean, as Homa writes them, no size lies between two rows.
    pub(crate) fn read(path: &Path, settings: &Settings) -> Result<Self, Error> {
        let mut source = Source::read(path)?;
        let first =
            source.text.lines().map(str::trim).find(|it| !it.is_empty() && !it.starts_with('#'));
        let mean = first.filter(|it| it.trim_matches([',', ';', '"']).parse::<f64>().is_ok());
        let is_discrete = mean.is_some();
        if let Some(mean) = mean {
            let lines = source.text.lines().map(|line| if line.trim() == mean { "" } else { line });
            source = Source::file(&source.name, &Vec::from_iter(lines).join("\n"));
        }
        let sheet = Sheet::parse(source, &COLUMNS)?.without_others()?;
        let (mut points, mut least) = (Vec::new(), (0, 0.0));
        for row in 0..sheet.rows() {
            let bytes = sheet.number(row, 0, &(least.0..=MOST_BYTES))?;
            let share = sheet.text(row, 1).trim_end_matches('%').replace(',', ".").parse().ok();
            let share =
                share.filter(|share| (least.1..=101.0).contains(share)).ok_or_else(|| {
                    sheet.refuse(row, 1, &format!("a cumulative share of at least {}", least.1))
                })?;
            let size = settings.bytes(bytes)? as f64;
            points.extend((row == 0 || is_discrete).then_some((size, least.1)));
            points.push((size, share));
            least = (bytes, share);
        }
        if [1.0, 100.0].iter().all(|whole| (least.1 / whole - 1.0f64).abs() > ROUNDING) {
            return Err(sheet.refuse(
                sheet.rows() - 1,
                1,
                "a last row with a share of 1, or of 100",
            ));
        }
        points.iter_mut().for_each(|(_, share)| *share /= least.1);
        Ok(Self { points })
    }

    /// The size that this `share` of the flows does not exceed.
    pub fn quantile(&self, share: f64) -> u64 {
        let above =
            self.points.partition_point(|point| point.1 < share).clamp(1, self.points.len() - 1);
        let ((small, low), (large, high)) = (self.points[above - 1], self.points[above]);
        let way = if high > low { (share - low) / (high - low) } else { 1.0 };
        (small + (large - small) * way).round() as u64
    }

    /// The mean number of flits of so many bytes that a flow takes. An empty flow takes one.
    pub fn mean_flits(&self, flit_bytes: u64) -> f64 {
        // The flits of all the sizes up to this one, as if sizes were continuous.
        let flits_up_to = |bytes: f64| {
            let flits = bytes / flit_bytes as f64;
            flits.floor() * (flits.floor() + 1.0) / 2.0 + flits.fract() * (flits.floor() + 1.0)
        };
        let between = |pair: &[(f64, f64)]| {
            let [small, large] = [pair[0].0 - 0.5, pair[1].0 - 0.5].map(|it| it.max(0.0));
            let mean = match large > small {
                true => {
                    (flits_up_to(large) - flits_up_to(small)) * flit_bytes as f64 / (large - small)
                }
                false => (large / flit_bytes as f64).floor() + 1.0,
            };
            mean * (pair[1].1 - pair[0].1)
        };
        self.points.windows(2).map(between).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> FlowSizes {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        FlowSizes::read(file.path(), &Settings::default()).unwrap()
    }

    #[test]
    fn sizes_lie_between_the_rows_unless_a_mean_heads_them() {
        for text in ["0 0\n100 50\n1100 100\n", "size;cdf\r\n0;0\r\n100;0,5\r\n1100;1\r\n"] {
            let sizes = read(text);
            assert_eq!(
                (sizes.mean_flits(1).round(), sizes.quantile(0.25), sizes.quantile(0.75)),
                (325.0, 50, 600)
            );
        }
        let sizes = read("600\n100 0.5\n1100 1\n");
        assert_eq!(
            (sizes.mean_flits(64), sizes.quantile(0.25), sizes.quantile(0.75)),
            (10.0, 100, 1_100)
        );
    }
}
