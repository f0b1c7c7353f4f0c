//! The dividers that make the fabric's clock from a board's oscillator.

use crate::{Board, Family};
use std::ops::RangeInclusive;

/// A clock may be this much faster than was asked for.
const TOLERANCE: f64 = 1.05;

/// The oscillator is divided by `input`, multiplied by `feedback * inner` and divided by `output`.
#[derive(Clone, Copy, Debug)]
pub struct Pll {
    pub input: u32,
    pub feedback: u32,
    /// The divider between the VCO and the feedback path.
    pub inner: u32,
    pub output: u32,
    /// At the phase detector, and at the output.
    pub detector_mhz: f64,
    pub mhz: f64,
}

/// Where the fabric's clock comes from.
#[derive(Clone, Copy, Debug)]
pub struct ClockSource {
    pub mhz: f64,
    /// None if it is the oscillator itself.
    pub pll: Option<Pll>,
    /// That PLL's rate is twice `mhz`, for gearing cells or a SERDES.
    pub has_link_clock: bool,
}

/// What a PLL's data sheet allows. Rates are in MHz.
struct Limits {
    oscillator: RangeInclusive<f64>,
    detector: RangeInclusive<f64>,
    vco: RangeInclusive<f64>,
    output: RangeInclusive<f64>,
    most_input: u32,
    most_feedback: u32,
    /// The pairs of an inner and an output divider.
    dividers: Vec<(u32, u32)>,
}

impl Board {
    fn limits(&self) -> Limits {
        match self.fpga.family {
            Family::Ecp5 => Limits {
                oscillator: 8.0..=400.0,
                detector: 10.0..=400.0,
                vco: 400.0..=800.0,
                output: 3.125..=400.0,
                most_input: 128,
                most_feedback: 80,
                dividers: (2..=40)
                    .flat_map(|inner| (2..=80).map(move |output| (inner, output)))
                    .collect(),
            },
            Family::Ice40 => Limits {
                oscillator: 10.0..=133.0,
                detector: 10.0..=133.0,
                vco: 533.0..=1066.0,
                output: 16.0..=275.0,
                most_input: 16,
                most_feedback: 128,
                dividers: (1..=6).map(|shift| (1, 1 << shift)).collect(),
            },
            Family::Gowin => Limits {
                oscillator: 3.0..=320.0,
                detector: 3.0..=320.0,
                vco: self.gowin_vco(),
                output: 4.7..=320.0,
                most_input: 64,
                most_feedback: 64,
                dividers: [2, 4, 8, 16, 32, 48, 64, 80, 96, 112, 128].map(|n| (n, n)).into(),
            },
        }
    }

    /// The range that holds for every die of the series, at the device's speed grade.
    fn gowin_vco(&self) -> RangeInclusive<f64> {
        let device = self.fpga.device.to_string().to_uppercase();
        let is_slow = ["C5", "C4", "I4"].iter().any(|grade| device.ends_with(grade));
        match (device.get(..5).unwrap_or_default(), is_slow) {
            (series, _) if series.starts_with("GW2") => 500.0..=1000.0,
            ("GW1NS", false) => 600.0..=1200.0,
            ("GW1NS", true) => 600.0..=960.0,
            (_, false) => 400.0..=800.0,
            (_, true) => 400.0..=640.0,
        }
    }

    /// The rates that its PLL may put out.
    pub fn pll_range(&self) -> Option<RangeInclusive<f64>> {
        (!self.is_gw5()).then(|| self.limits().output)
    }

    /// The slowest clock from `wanted` MHz up that the PLL can make, or else the oscillator, if that
    /// is near. With `has_link_clock`, the PLL makes twice that rate too.
    pub fn clock_source(&self, wanted: f64, has_link_clock: bool) -> Option<ClockSource> {
        let factor = if has_link_clock { 2.0 } else { 1.0 };
        let pll = self.pll_range().and_then(|_| self.pll(factor * wanted));
        let made =
            pll.map(|pll| ClockSource { mhz: pll.mhz / factor, pll: Some(pll), has_link_clock });
        let direct = (!has_link_clock).then_some(ClockSource {
            mhz: self.clock.mhz,
            pll: None,
            has_link_clock,
        });
        made.into_iter()
            .chain(direct)
            .find(|it| (wanted - 1e-9..=TOLERANCE * wanted).contains(&it.mhz))
    }

    fn pll(&self, wanted: f64) -> Option<Pll> {
        let (limits, mut best) = (self.limits(), None::<Pll>);
        for input in (1..=limits.most_input).filter(|_| limits.oscillator.contains(&self.clock.mhz))
        {
            let detector_mhz = self.clock.mhz / f64::from(input);
            for feedback in
                (1..=limits.most_feedback).filter(|_| limits.detector.contains(&detector_mhz))
            {
                for &(inner, output) in &limits.dividers {
                    let vco_mhz = detector_mhz * f64::from(feedback * inner);
                    let mhz = vco_mhz / f64::from(output);
                    if limits.vco.contains(&vco_mhz)
                        && limits.output.contains(&mhz)
                        && mhz > wanted - 1e-9
                        && best.is_none_or(|best| mhz < best.mhz - 1e-9)
                    {
                        best = Some(Pll { input, feedback, inner, output, detector_mhz, mhz });
                    }
                }
            }
        }
        best
    }
}

#[cfg(test)]
mod tests {
    use crate::{BUILT_IN, Board};

    #[test]
    fn every_board_can_make_its_clock() {
        for (name, text) in BUILT_IN {
            let board = Board::parse(text).unwrap();
            let (wanted, has_link_clock) = (board.clock.fabric_mhz, !board.gearing.is_empty());
            assert_eq!(board.name.to_string(), name);
            for source in [false, has_link_clock].map(|it| board.clock_source(wanted, it).unwrap())
            {
                assert!((wanted..wanted * 1.005).contains(&source.mhz), "{name}: {source:?}");
            }
        }
    }

    #[test]
    fn an_ice40_below_16_mhz_runs_from_its_oscillator_or_not_at_all() {
        let board = Board::parse(BUILT_IN[3].1).unwrap();
        let source =
            |mhz| board.clock_source(mhz, false).map(|it| (it.mhz.round(), it.pll.is_some()));
        assert_eq!(
            [10.0, 12.0, 14.0, 16.0].map(source),
            [None, Some((12.0, false)), None, Some((16.0, true))]
        );
    }

    #[test]
    fn a_gowin_vco_stays_in_the_range_of_its_device() {
        let devices = [
            ("GW2AR-LV18QN88C8/I7", 500.0..=1250.0),
            ("GW2A-LV18PG256C7/I6", 400.0..=1000.0),
            ("GW1NR-LV9QN88PC6/I5", 400.0..=1200.0),
            ("GW1NZ-LV1QN48C6/I5", 400.0..=800.0),
            ("GW1N-LV1QN48C5/I4", 320.0..=720.0),
        ];
        for (device, vco) in devices {
            let board =
                Board::parse(&BUILT_IN[5].1.replace("GW2AR-LV18QN88C8/I7", device)).unwrap();
            for pll in (5..150).map(|mhz| board.pll(f64::from(mhz)).unwrap()) {
                assert!(vco.contains(&(pll.mhz * f64::from(pll.output))), "{device}: {pll:?}");
            }
        }
    }
}
