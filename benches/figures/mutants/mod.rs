//! What share of random faults in the Verilog `verify` finds.

mod equivalence;
mod fabric;
mod mutation;

use fabric::Fabric;
use mutation::Mutation;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

const COUNT: usize = 200;
/// Caught mutants that the prover is also given, to show that it does not accept them.
const CONTROLS: usize = 3;

pub fn print() {
    let work = tempfile::tempdir().expect("there is room for a folder");
    let fabrics = Fabric::all(work.path());
    let sites: Vec<_> = (fabrics.iter().enumerate())
        .flat_map(|(index, it)| {
            Mutation::all(&it.folder).into_iter().map(move |site| (index, site))
        })
        .collect();
    let [mut caught, mut equivalent, mut survived] = [0; 3];
    for (index, mutation) in sites.choose_multiple(&mut ChaCha8Rng::seed_from_u64(1), COUNT) {
        let own = &fabrics[*index];
        let is_equivalent = || equivalence::holds(&own.keys, mutation, work.path());
        if own.catches(mutation) {
            assert!(caught >= CONTROLS || !is_equivalent(), "a false proof of {mutation}");
            caught += 1;
        } else if is_equivalent() {
            equivalent += 1;
        } else if fabrics.iter().any(|other| other.keys != own.keys && other.catches(mutation)) {
            caught += 1;
        } else {
            survived += 1;
            println!("survivor in fabric {index}, {mutation}");
        }
    }
    let share = 100.0 * caught as f64 / (caught + survived) as f64;
    println!(
        "of {COUNT} mutants, {caught} are caught, {equivalent} proven equivalent and {survived} survive: {share:.1}%"
    );
}
