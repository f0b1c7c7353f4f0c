//! The stage that discards frames for a sink that has stopped.

use super::WideBeat;
use super::periods::Periods;
use flitsmith_formats::BeatShape;

pub(super) struct Drain {
    periods: Periods<1>,
    pub discards: bool,
    /// Whether a frame is open at its input, and at its output.
    is_open: [bool; 2],
}

impl Drain {
    pub fn new(timeout: usize) -> Self {
        Self { periods: Periods::new(timeout), discards: false, is_open: [false; 2] }
    }

    pub fn shown(&self, offered: &Option<WideBeat>, shape: BeatShape) -> Option<WideBeat> {
        let (bytes, user) = (vec![(0, false); shape.bytes], vec![0; shape.lanes()]);
        let closing = WideBeat { bytes, user, last: true, error: true, ..WideBeat::default() };
        if self.discards { self.is_open[1].then_some(closing) } else { offered.clone() }
    }

    /// `arriving` is the beat that it takes.
    pub fn tick(&mut self, arriving: Option<WideBeat>, is_ready: bool) {
        self.is_open[0] = arriving.map_or(self.is_open[0], |beat| !beat.last);
        if is_ready {
            self.is_open[1] = self.is_open[0] && !self.discards;
            self.discards &= self.is_open[0];
        }
        self.discards |= self.periods.step([is_ready]) == Some([true]);
    }
}
