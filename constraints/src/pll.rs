//! The dividers that make the fabric's clock from a board's oscillator.

use crate::{Board, Family};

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

impl Board {
    /// The slowest clock from `wanted` MHz up that the PLL can make, if that is near.
    pub fn pll(&self, wanted: f64) -> Option<Pll> {
        let gowin = [2, 4, 8, 16, 32, 48, 64, 80, 96, 112, 128];
        // The ranges of the detector and of the VCO, the most of the first two dividers, and the others.
        let (detector, vco, most, rest): (_, _, _, Vec<_>) = match self.fpga.family {
            Family::Ecp5 => (
                10.0..=400.0,
                400.0..=800.0,
                (128, 80),
                (2..=40).flat_map(|inner| (2..=80).map(move |output| (inner, output))).collect(),
            ),
            Family::Ice40 => (
                10.0..=133.0,
                533.0..=1066.0,
                (16, 128),
                (1..=6).map(|shift| (1, 1 << shift)).collect(),
            ),
            Family::Gowin => {
                (3.0..=500.0, 500.0..=1250.0, (64, 64), gowin.map(|output| (output, output)).into())
            }
        };
        let mut best: Option<Pll> = None;
        for input in
            (1..=most.0).filter(|&input| detector.contains(&(self.clock.mhz / f64::from(input))))
        {
            let detector_mhz = self.clock.mhz / f64::from(input);
            for (feedback, &(inner, output)) in
                (1..=most.1).flat_map(|n| rest.iter().map(move |it| (n, it)))
            {
                let vco_mhz = detector_mhz * f64::from(feedback * inner);
                let mhz = vco_mhz / f64::from(output);
                if vco.contains(&vco_mhz)
                    && mhz > wanted - 1e-9
                    && best.is_none_or(|best| mhz < best.mhz - 1e-9)
                {
                    best = Some(Pll { input, feedback, inner, output, detector_mhz, mhz });
                }
            }
        }
        best.filter(|best| best.mhz <= TOLERANCE * wanted)
    }
}

#[cfg(test)]
mod tests {
    use crate::{BUILT_IN, Board};

    #[test]
    fn every_board_can_make_its_clock() {
        for (name, text) in BUILT_IN {
            let board = Board::parse(text).unwrap();
            let (wanted, pll) =
                (board.clock.fabric_mhz, board.pll(board.clock.fabric_mhz).unwrap());
            assert_eq!(board.name.to_string(), name);
            assert!((wanted..wanted * 1.005).contains(&pll.mhz), "{name}: {pll:?}");
        }
    }
}
