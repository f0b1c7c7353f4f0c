//! A pattern as rates between routers, for the bound on its throughput.

use super::Pattern;
use flitsmith_gen::internal::Demand;
use flitsmith_gen::{Error, Fabric};
use flitsmith_net::{Network, RouterId};

struct Rates<'a> {
    network: &'a Network,
    pattern: Pattern,
}

/// The rates of the pattern that `--traffic` names.
pub fn demand<'a>(
    fabric: &'a Fabric,
    traffic: &str,
    seed: u64,
) -> Result<impl Demand + use<'a>, Error> {
    Ok(Rates { network: fabric.network(), pattern: Pattern::new(traffic, fabric, seed)? })
}

impl Demand for Rates<'_> {
    fn towards(&self, dest: RouterId) -> Vec<f64> {
        let sinks = self.network.endpoints(dest);
        let has = |endpoint: u32| f64::from(u8::from(sinks.contains(&(endpoint as usize))));
        let rate = |source: usize| match self.pattern {
            Pattern::Uniform(count) => sinks.len() as f64 / f64::from(count),
            Pattern::Fixed(ref table) => has(table[source]),
            Pattern::Hotspot { count, target, share } => {
                share * has(target) + (1.0 - share) * sinks.len() as f64 / f64::from(count)
            }
            Pattern::Incast(target) => has(target),
            Pattern::GroupShift { count, group } => {
                let first = (source / group as usize + 1) * group as usize % count as usize;
                (sinks.start.max(first)..sinks.end.min(first + group as usize)).len() as f64
                    / f64::from(group)
            }
        };
        self.network
            .routers()
            .map(|router| self.network.endpoints(router).map(rate).sum())
            .collect()
    }

    fn busiest_sink(&self) -> f64 {
        match self.pattern {
            Pattern::Hotspot { count, share, .. } => share * f64::from(count) + 1.0 - share,
            Pattern::Incast(_) => (self.network.endpoint_count() - 1) as f64,
            Pattern::Fixed(ref table) => {
                let mut sources = vec![0.0; table.len()];
                table.iter().for_each(|&sink| sources[sink as usize] += 1.0);
                sources.into_iter().fold(0.0, f64::max)
            }
            Pattern::Uniform(_) | Pattern::GroupShift { .. } => 1.0,
        }
    }
}
