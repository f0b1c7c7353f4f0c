//! Keeps each message class to its most share of each output.

use super::output::Output;
use flitsmith_formats::{MOST_LEAD, RouterParams};

#[derive(Default)]
pub(super) struct Caps {
    /// By class, in percent. Empty if no class has one.
    shares: Vec<usize>,
    /// By output, then class: how far that is ahead of its share, in hundredths of a flit.
    leads: Vec<usize>,
}

impl Caps {
    pub fn reset(&mut self, router: &RouterParams, output: usize) {
        let shares = router.classes().map(|class| class.most_percent);
        self.shares = shares.filter(|_| router.has_caps()).collect();
        let own = output * self.shares.len()..(output + 1) * self.shares.len();
        self.leads.resize(self.leads.len().max(own.end), 0);
        self.leads[own].fill(0);
    }

    /// Counts the flits of a cycle, and bars the VCs that may get no grant in the next.
    pub fn step(&mut self, outputs: &mut [Output]) {
        if self.shares.is_empty() {
            return;
        }
        for (output, leads) in outputs.iter_mut().zip(self.leads.chunks_mut(self.shares.len())) {
            let (each, mut barred) = (output.vc_count() / leads.len(), 0);
            let sender = output.charged.take().map(|vc| usize::from(vc) / each);
            for (class, (lead, share)) in leads.iter_mut().zip(&self.shares).enumerate() {
                *lead = (*lead + 100 * usize::from(sender == Some(class))).saturating_sub(*share);
                barred |= (u32::from(*lead >= MOST_LEAD) * ((1 << each) - 1)) << (class * each);
            }
            output.bar(barred as u16);
        }
    }
}
