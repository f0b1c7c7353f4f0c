//! What share of random faults in the Verilog `verify` finds.

mod equivalence;
mod fabric;
mod mutation;

use fabric::Fabric;
use mutation::Mutation;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use std::ops::Range;

const COUNT: usize = 200;
/// Whoever changes the runs because of a survivor must draw a new sample, or the score is fitted.
const SEED: u64 = 20_261_230;
/// Caught mutants that the prover is also given, to show that it does not accept them.
const CONTROLS: usize = 3;

/// The places in the sample that `MUTANTS=FIRST..END` names, or all of them.
fn wanted() -> Range<usize> {
    let Ok(text) = std::env::var("MUTANTS") else { return 0..COUNT };
    let range = |(first, end): (&str, &str)| Some(first.parse().ok()?..end.parse().ok()?);
    text.split_once("..").and_then(range).expect("MUTANTS is a range, such as 100..200")
}

pub fn print() {
    let wanted = wanted();
    let work = tempfile::tempdir().expect("there is room for a folder");
    let fabrics = Fabric::all(work.path());
    let sites: Vec<_> = (fabrics.iter().enumerate())
        .flat_map(|(index, it)| {
            Mutation::all(&it.folder).into_iter().map(move |site| (index, site))
        })
        .collect();
    let sample = sites.choose_multiple(&mut ChaCha8Rng::seed_from_u64(SEED), COUNT).enumerate();
    let [mut caught, mut equivalent, mut survived] = [0; 3];
    for (place, (index, mutation)) in sample.filter(|(place, _)| wanted.contains(place)) {
        let own = &fabrics[*index];
        let is_equivalent = || equivalence::holds(&own.keys, mutation, work.path());
        if own.catches(mutation) {
            assert!(caught >= CONTROLS || !is_equivalent(), "a false proof of {mutation}");
            caught += 1;
            println!("{place}: caught");
        } else if is_equivalent() {
            equivalent += 1;
            println!("{place}: equivalent");
        } else if fabrics.iter().any(|other| other.keys != own.keys && other.catches(mutation)) {
            caught += 1;
            println!("{place}: caught in another fabric");
        } else if let Some(flags) = own.rare_catch(mutation) {
            caught += 1;
            println!("{place}: caught by {flags}");
        } else {
            survived += 1;
            println!("{place}: survives in fabric {index}, {mutation}");
        }
    }
    let count = caught + equivalent + survived;
    let share = 100.0 * caught as f64 / (caught + survived) as f64;
    println!(
        "of {count} mutants, {caught} are caught, {equivalent} proven equivalent and {survived} survive: {share:.1}%"
    );
}
