//! `board test`: a measured run, one with errors on the links, and one with a planted fault.

use super::Boards;
use super::counters::Counters;
use crate::Answer;
use flitsmith_base::{Error, ErrorKind, Progress};
use flitsmith_formats::self_test_map::*;
use serde_json::json;
use std::time::{Duration, Instant};

/// The longest that a fabric may take to drain; a simulated one is slow.
const DRAIN: Duration = Duration::from_secs(120);
const MOST_CYCLES: u32 = 10_000_000;
const PLANT_CYCLES: u32 = 200;

/// A measured run of the self-test.
#[derive(Clone, Copy)]
pub struct Trial {
    /// Flits offered per endpoint per cycle.
    pub load: f64,
    /// How long the endpoints send.
    pub cycles: u32,
}

impl Trial {
    /// Refuses a setting that is out of range.
    pub fn check(&self) -> Result<(), Error> {
        if !(0.01..=1.0).contains(&self.load) {
            return Err(Error::input(
                format!("‹load› cannot be {}", self.load),
                "give a value from 0.01 to 1",
            ));
        }
        let fix = format!("give a value from 1000 to {MOST_CYCLES}");
        (1_000..=MOST_CYCLES)
            .contains(&self.cycles)
            .then_some(())
            .ok_or_else(|| Error::input(format!("‹cycles› cannot be {}", self.cycles), fix))
    }
}

fn failed(problem: String) -> Error {
    Error::new(
        ErrorKind::Design,
        problem,
        "see `flitsmith board status` for a dead link, and check the cables",
    )
}

fn problem(counters: &Counters, when: &str) -> Option<Error> {
    let total = |name| counters.total(name);
    let lost = total("sent").abs_diff(total("received") + total("damaged"));
    let faults = [
        (lost, "frames lost"),
        // Two losses close together look the same to a checker.
        (if lost + total("damaged") == 0 { total("misordered") } else { 0 }, "frames out of order"),
        (total("damaged"), "frames damaged"),
        (total("wrong"), "collective results wrong"),
        (u64::from(total("sent") == 0), "run without a frame"),
        (
            u64::from(
                counters.endpoints.iter().any(|row| row.contains_key("results"))
                    && total("results") == 0,
            ),
            "run without a collective result",
        ),
    ];
    let faults: Vec<_> = faults
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, what)| format!("{count} {what}"))
        .collect();
    (!faults.is_empty())
        .then(|| failed(format!("the self-test failed{when}: {}", faults.join(", "))))
}

impl Boards {
    fn tell_all(&mut self, word: u32, value: u32) -> Result<(), Error> {
        self.0.iter_mut().try_for_each(|board| board.port.write(OWN | word, value))
    }

    /// Waits for the run to end, and for two looks in a row that find every board quiet.
    fn run(&mut self, cycles: u32) -> Result<(), Error> {
        self.tell_all(RUN, cycles)?;
        let (mut deadline, mut least, mut quiet_looks) = (Instant::now() + DRAIN, u32::MAX, 0);
        while quiet_looks < 2 {
            let left = self.0[0].port.read(OWN | RUN)?;
            if left < least {
                (least, deadline) = (left, Instant::now() + DRAIN);
            } else if Instant::now() > deadline {
                return Err(failed(format!(
                    "the fabric has not fallen quiet in {} s",
                    DRAIN.as_secs()
                )));
            }
            quiet_looks += 1;
            for board in &mut self.0 {
                quiet_looks *= usize::from(board.verdict()?[2]);
            }
        }
        Ok(())
    }

    fn measure(&mut self, cycles: u32) -> Result<Counters, Error> {
        self.tell_all(CLEAR, 0)?;
        self.run(cycles)?;
        self.counters()
    }

    fn set_noise(&mut self, noise: u32) -> Result<(), Error> {
        self.0.iter_mut().try_for_each(|board| {
            let cut = board.port.read(OWN | SPOIL)? & !NOISE;
            board.port.write(OWN | SPOIL, cut | noise)
        })
    }

    /// Measures a run, repeats it with errors on the links, and checks that a wrong bit is caught.
    pub fn test(&mut self, trial: Trial, progress: &dyn Progress) -> Result<Answer, Error> {
        self.check_all_there()?;
        progress.stage("testing", 0);
        self.set_noise(0)?;
        self.run(0)?;
        let chance = 1.0 / (MEAN_BEATS / trial.load - MEAN_BEATS + 1.0);
        self.tell_all(RATE, (256.0 * chance).round().max(1.0) as u32)?;
        let clean = self.measure(trial.cycles)?;
        let (mut failure, mut errors) = (problem(&clean, ""), None);

        if failure.is_none()
            && self.0.iter().flat_map(|board| &board.about.routers).any(|router| router.has_retry)
        {
            self.set_noise(NOISE)?;
            let noisy = self.measure(trial.cycles / 4);
            let noisy = self.set_noise(0).and(noisy)?;
            failure = problem(&noisy, " with errors on the links");
            errors = Some(noisy.total("crc_errors").saturating_sub(clean.total("crc_errors")));
        }
        if let Some(board) =
            self.0.iter_mut().find(|board| failure.is_none() && board.about.endpoints().count() > 0)
        {
            board.port.write(OWN | PLANT, 0)?;
            self.tell_all(RATE, 256)?;
            let is_caught = self.measure(PLANT_CYCLES)?.total("damaged") == 1;
            failure = (!is_caught)
                .then(|| failed("the checkers missed a wrong bit that was planted".into()));
            // The LEDs are left with a verdict on the fabric, and not on that bit.
            self.tell_all(CLEAR, 0)?;
            self.run(PLANT_CYCLES)?;
        }

        let [sent, received, damaged, results] =
            ["sent", "received", "damaged", "results"].map(|name| clean.total(name));
        let accepted =
            clean.total("beats") as f64 / f64::from(trial.cycles) / clean.endpoints.len() as f64;
        let latency = (clean.total("timed") > 0)
            .then(|| clean.total("latency") as f64 / clean.total("timed") as f64);
        let lost = sent.saturating_sub(received + damaged);
        let mut text = format!(
            "{clean}throughput  {accepted:.3} flits per endpoint per cycle, of {} offered\n",
            trial.load
        );
        text.extend(
            latency.map(|mean| {
                format!("latency     {mean:.1} cycles, between endpoints of one board\n")
            }),
        );
        text += &format!(
            "frames      {sent} sent, {received} received, {lost} lost, {damaged} damaged\n"
        );
        text.extend(
            (results > 0).then(|| {
                format!("collectives {results} results, {} wrong\n", clean.total("wrong"))
            }),
        );
        text.extend(
            errors
                .filter(|&count| count > 0)
                .map(|count| format!("links       {count} frames spoilt on purpose\n")),
        );
        text += if failure.is_none() { "self-test   passed" } else { "self-test   failed" };
        let json = json!({
            "passed": failure.is_none(),
            "offered": trial.load,
            "accepted": accepted,
            "latency": { "mean": latency },
            "packets": { "injected": sent, "delivered": received, "lost": lost, "corrupted": damaged },
            "results_checked": results,
            "wrong": clean.total("wrong"),
            "errors_injected": errors,
            "endpoints": clean.endpoints,
            "links": clean.links,
        "cables": clean.cables,
        });
        Ok(Answer { text, json, failure })
    }
}
