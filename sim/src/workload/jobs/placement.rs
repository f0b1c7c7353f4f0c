//! Gives each job its endpoints.

use flitsmith_base::Error;
use flitsmith_jobs::{Endpoints, Job};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// The endpoint of each rank of each job, on a fabric that has `all`. Jobs that give a count share none.
pub(super) fn place(jobs: &[Job], all: usize, seed: u64) -> Result<Vec<Vec<u32>>, Error> {
    let listed = jobs.iter().map(|job| listed(job, all).map_err(|it| job.locate("endpoints", it)));
    let (mut placed, mut is_free) = (listed.collect::<Result<Vec<_>, _>>()?, vec![true; all]);
    placed.iter().flatten().for_each(|&id| is_free[id as usize] = false);
    let mut random = ChaCha8Rng::seed_from_u64(seed.rotate_left(32));
    for (job, own) in jobs.iter().zip(&mut placed) {
        if let Endpoints::Placed { count, is_random } = job.endpoints {
            *own = (0..all as u32).filter(|&id| count.is_none() || is_free[id as usize]).collect();
            if is_random {
                own.shuffle(&mut random);
            }
            if let Some(count) = count {
                if count > own.len() {
                    let (name, free) = (&job.name, own.len());
                    let problem = format!(
                        "{name:?} needs {count} endpoints, and {free} of the fabric's {all} are free"
                    );
                    return Err(
                        job.locate("endpoints", Error::input(problem, "give a larger fabric"))
                    );
                }
                own.truncate(count);
                own.iter().for_each(|&id| is_free[id as usize] = false);
            }
        }
        let ranks = job.work.ranks().unwrap_or(own.len());
        if ranks > own.len() {
            let problem =
                format!("{:?} has {ranks} ranks, and only {} endpoints", job.name, own.len());
            return Err(job.locate("endpoints", Error::input(problem, "give it one for each rank")));
        }
        own.truncate(ranks);
    }
    Ok(placed)
}

fn listed(job: &Job, all: usize) -> Result<Vec<u32>, Error> {
    let (Endpoints::Listed(ranges), mut is_taken) = (&job.endpoints, vec![false; all]) else {
        return Ok(Vec::new());
    };
    let take = |id: usize| match is_taken.get_mut(id).map(|it| std::mem::replace(it, true)) {
        Some(false) => Ok(id as u32),
        Some(true) => Err(Error::input(format!("endpoint {id} is listed twice"), "list it once")),
        None => Err(Error::input(
            format!("there is no endpoint {id}"),
            format!("give numbers from 0 to {}", all - 1),
        )),
    };
    ranges.iter().cloned().flatten().map(take).collect()
}
