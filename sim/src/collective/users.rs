//! The user logic on every tree, and then the baseline.

use super::baseline::Baseline;
use super::team::{REST, Team};
use super::{Collective, Figures};
use crate::driver::Driver;
use crate::endpoints::Endpoints;
use crate::engine::MemberPins;
use crate::faults::Activity;
use crate::run::MOST_PACKET_FLITS;
use std::ops::Range;

/// How often the baseline is run, at most.
const BASELINES: u64 = 5;
/// How often members try an operation once no more faults are due.
const MOST_TRIES: u64 = 50;

pub(crate) struct Users<'a> {
    driver: &'a Driver<'a>,
    plan: &'a Collective,
    teams: Vec<Team<'a>>,
    baseline: Option<Baseline<'a>>,
    /// The longest that working trees can be silent.
    patience: u64,
    pub figures: Figures,
}

impl<'a> Users<'a> {
    pub fn new(driver: &'a Driver) -> Option<Self> {
        let (fabric, plan) = (driver.fabric, driver.collective?);
        let sizes = fabric.hardware().fabric.collective?;
        let heights = fabric.trees().iter().map(|tree| tree.branches[tree.root.index()].height);
        let wait = 2 * heights.max().unwrap_or(1) * (sizes.timeout + sizes.depth(sizes.radix));
        let has_baseline = !plan.is_stress
            && !driver.run.faults.may_lose()
            && plan.words <= u64::from(MOST_PACKET_FLITS)
            && fabric.trees()[0].members.iter().all(|id| {
                fabric.hardware().fabric.receives(id.index()) && fabric.sends(id.index())
            })
            && fabric.trees()[0].members.len() > 1;
        Some(Self {
            driver,
            plan,
            teams: (0..sizes.trees).map(|slot| Team::new(driver, plan, sizes, slot)).collect(),
            baseline: has_baseline.then(|| {
                Baseline::new(
                    &fabric.trees()[0].members,
                    plan.words as u32,
                    plan.count.min(BASELINES) as usize,
                )
            }),
            patience: wait as u64 + 2 * driver.longest_silence() + plan.skew + REST,
            figures: Figures::default(),
        })
    }

    fn has_work(&self, team: &Team, now: u64) -> bool {
        !team.has_given_up
            && (!team.is_idle() || team.done < self.plan.count || now < self.driver.end)
    }

    pub fn is_done(&self, now: u64) -> bool {
        self.baseline.is_none() && !self.teams.iter().any(|team| self.has_work(team, now))
    }

    /// Takes the outputs of the cycle before `now`, and sets the inputs for it.
    pub fn step(
        &mut self,
        now: u64,
        pins: &mut [MemberPins],
        side: &mut Endpoints,
        manager: Activity,
    ) {
        for index in 0..self.teams.len() {
            let is_due =
                now >= self.driver.measured.start && self.has_work(&self.teams[index], now);
            if is_due && self.teams[index].is_idle() {
                self.teams[index].begin_round(now);
                self.figures.active_at = now;
            }
            self.teams[index].step(now, pins, &mut self.figures);
        }
        if self.teams.iter().any(|team| self.has_work(team, now)) {
            return self.watch(now, manager);
        }
        self.baseline.take_if(|baseline| baseline.step(now, side, &mut self.figures));
    }

    /// The user's logic is reset with its router, and tries again what it was doing.
    pub fn reset(&mut self, ids: Range<usize>, pins: &mut [MemberPins]) {
        self.teams.iter_mut().for_each(|team| team.reset(&ids));
        let trees = self.teams.len();
        pins[ids.start * trees..ids.end * trees].fill(MemberPins::default());
    }

    fn watch(&mut self, now: u64, manager: Activity) {
        let figures = &mut self.figures;
        let is_waiting = self.teams.iter().any(|team| !team.is_idle());
        let members = self.driver.fabric.trees().iter().map(|tree| tree.members.len() as u64);
        if now == self.driver.end || now == manager.acted_at + 1 {
            figures.failures = 0;
        }
        if is_waiting && manager.is_silent(now, figures.active_at, self.patience) {
            figures.problem.get_or_insert(format!(
                "no collective has moved since cycle {}",
                figures.active_at
            ));
        } else if self.driver.run.faults.may_lose()
            && now > self.driver.end
            && manager.busy_since.is_none()
            && figures.failures > MOST_TRIES * members.sum::<u64>()
        {
            figures.problem.get_or_insert("a tree has not recovered from the faults".into());
        }
    }
}
