//! How the times, sizes and collectives of a file become those of a run.

use crate::exchange::Algorithm;
use flitsmith_base::Error;
use serde::Serialize;
use std::ops::RangeInclusive;

/// The largest message, and the largest vector of a collective.
pub(crate) const MOST_BYTES: u64 = 1 << 40;
pub(crate) const SIZE_SCALES: RangeInclusive<f64> = 1e-12..=1e6;
const CLOCKS: RangeInclusive<f64> = 1e-3..=1e6;

/// A unit of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum TimeUnit {
    /// Picoseconds.
    Ps,
    /// Nanoseconds.
    Ns,
    /// Microseconds.
    Us,
}

impl TimeUnit {
    /// Each with its name.
    pub const ALL: [(&str, Self); 3] = [("ps", Self::Ps), ("ns", Self::Ns), ("us", Self::Us)];
}

/// How to read a workload. Start from [`Settings::default`].
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct Settings {
    /// The fabric's clock, which turns times into cycles.
    pub clock_mhz: f64,
    /// Multiplies the size of each message.
    pub size_scale: f64,
    /// The unit of an htsim matrix's `start`; picoseconds if `None`.
    pub start_unit: Option<TimeUnit>,
    /// What collectives are lowered to.
    pub collectives: Algorithm,
}

impl Default for Settings {
    fn default() -> Self {
        Self { clock_mhz: 1e3, size_scale: 1.0, start_unit: None, collectives: Algorithm::Ring }
    }
}

impl Settings {
    pub(crate) fn check(&self) -> Result<(), Error> {
        flitsmith_base::within("clock_mhz", self.clock_mhz, CLOCKS)?;
        flitsmith_base::within("size_scale", self.size_scale, SIZE_SCALES)
    }

    /// The nearest whole number of cycles.
    pub(crate) fn cycles(&self, time: f64, unit: TimeUnit) -> u64 {
        let in_a_microsecond = match unit {
            TimeUnit::Ps => 1e6,
            TimeUnit::Ns => 1e3,
            TimeUnit::Us => 1.0,
        };
        (time * (self.clock_mhz / in_a_microsecond)).round() as u64
    }

    /// The nearest whole size, which is 0 only if `bytes` is.
    pub(crate) fn bytes(&self, bytes: u64) -> Result<u64, Error> {
        let scaled = ((bytes as f64 * self.size_scale).round() as u64).max(bytes.min(1));
        let refuse = || {
            let problem = format!("{scaled} bytes are more than the limit of {MOST_BYTES}");
            Error::input(problem, "give a smaller size, or lower ‹size_scale›")
        };
        (scaled <= MOST_BYTES).then_some(scaled).ok_or_else(refuse)
    }
}
