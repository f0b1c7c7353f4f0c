//! The user logic on every tree, and then the baseline.

use super::baseline::Baseline;
use super::group::{Group, REST};
use super::{Collective, CollectiveReport, Figures};
use crate::check::{Mismatch, Report};
use crate::run::{Experiment, MOST_PACKET_FLITS};
use crate::workload::Ports;
use crate::workload::endpoints::Pause;
use crate::workload::{Message, State, Workload};
use flitsmith_base::Error;
use std::ops::Range;

/// How often the baseline is run, at most.
const BASELINES: u64 = 5;
/// How often members try an operation once no more faults are due.
const MOST_TRIES: u64 = 50;

pub(crate) struct Collectives<'a> {
    experiment: &'a Experiment<'a>,
    plan: &'a Collective,
    groups: Vec<Group<'a>>,
    baseline: Option<Baseline<'a>>,
    /// The longest that working trees can be silent.
    patience: u64,
    figures: Figures,
    /// The baseline's messages that arrived in the cycle before.
    arrived: Vec<Message>,
}

impl<'a> Collectives<'a> {
    /// For a fabric that has trees.
    pub fn new(experiment: &'a Experiment, plan: &'a Collective) -> Self {
        let fabric = experiment.fabric;
        let sizes = fabric.hardware().fabric.collective.expect("the fabric has trees");
        let heights = fabric.trees().iter().map(|tree| tree.branches[tree.root.index()].height);
        let wait = 2 * heights.max().unwrap_or(1) * (sizes.timeout + sizes.depth(sizes.radix));
        let has_baseline = !plan.is_stress
            && !experiment.run.faults.may_lose()
            && plan.words <= u64::from(MOST_PACKET_FLITS)
            && fabric.trees()[0].members.iter().all(|id| {
                fabric.hardware().fabric.receives(id.index()) && fabric.sends(id.index())
            })
            && !fabric.access().is_restricted()
            && fabric.trees()[0].members.len() > 1;
        Self {
            experiment,
            plan,
            groups: (0..sizes.trees)
                .map(|slot| Group::new(experiment, plan, sizes, slot))
                .collect(),
            baseline: has_baseline.then(|| {
                Baseline::new(
                    &fabric.trees()[0].members,
                    plan.words as u32,
                    plan.count.min(BASELINES) as usize,
                )
            }),
            patience: wait as u64 + 2 * experiment.longest_silence() + plan.skew + REST,
            figures: Figures::default(),
            arrived: Vec::new(),
        }
    }

    pub fn report(mut self, background: Report, mismatch: Option<Mismatch>) -> CollectiveReport {
        self.figures.problem =
            mismatch.map(|it| format!("mismatch at {it}")).or(self.figures.problem);
        CollectiveReport::new(self.figures, background)
    }

    fn has_work(&self, group: &Group, now: u64) -> bool {
        !group.has_given_up
            && (!group.is_idle() || group.done < self.plan.count || now < self.experiment.end)
    }

    fn watch(&mut self, now: u64, pause: Pause) {
        let figures = &mut self.figures;
        let is_waiting = self.groups.iter().any(|group| !group.is_idle());
        let members = self.experiment.fabric.trees().iter().map(|tree| tree.members.len() as u64);
        if now == self.experiment.end || now == pause.ended_at + 1 {
            figures.failures = 0;
        }
        if is_waiting && pause.is_silent(now, figures.active_at, self.patience) {
            figures.problem.get_or_insert(format!(
                "no collective has moved since cycle {}",
                figures.active_at
            ));
        } else if self.experiment.run.faults.may_lose()
            && now > self.experiment.end
            && pause.since.is_none()
            && figures.failures > MOST_TRIES * members.sum::<u64>()
        {
            figures.problem.get_or_insert("a tree has not recovered from the faults".into());
        }
    }
}

impl Workload for Collectives<'_> {
    fn step(&mut self, ports: &mut Ports) -> Result<(), Error> {
        let now = ports.now();
        for index in 0..self.groups.len() {
            let is_due =
                now >= self.experiment.measured.start && self.has_work(&self.groups[index], now);
            if is_due && self.groups[index].is_idle() {
                self.groups[index].begin_round(now);
                self.figures.active_at = now;
            }
            self.groups[index].step(now, ports, &mut self.figures);
        }
        if self.groups.iter().any(|group| self.has_work(group, now)) {
            self.watch(now, *ports.pause());
        } else {
            let arrived = std::mem::take(&mut self.arrived);
            self.baseline.take_if(|baseline| baseline.step(&arrived, ports, &mut self.figures));
        }
        Ok(())
    }

    fn receive(&mut self, message: Message, _: &mut Ports) -> Result<(), Error> {
        self.arrived.push(message);
        Ok(())
    }

    /// Members try again what they were doing.
    fn reset(&mut self, endpoints: Range<usize>) {
        self.groups.iter_mut().for_each(|group| group.reset(&endpoints));
    }

    fn state(&self, now: u64) -> State {
        let has_work =
            self.baseline.is_some() || self.groups.iter().any(|it| self.has_work(it, now));
        match self.figures.problem {
            Some(_) => State::Failed,
            None if has_work => State::Busy,
            None => State::Serving,
        }
    }
}
