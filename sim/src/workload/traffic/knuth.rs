//! The permutation that BookSim's `randperm` makes of a seed. Its numbers come from Knuth's lagged
//! Fibonacci generator (The Art of Computer Programming, volume 2, section 3.6).

const LONG_LAG: usize = 100;
const SHORT_LAG: usize = 37;
const MODULUS: u32 = 1 << 30;
/// Of each run of this many numbers, only the first [`LONG_LAG`] are used.
const RUN: usize = 1_009;

fn minus(a: u32, b: u32) -> u32 {
    a.wrapping_sub(b) % MODULUS
}

/// The next [`LONG_LAG`] numbers, `steps` further on.
fn advanced(state: &[u32], steps: usize) -> Vec<u32> {
    let mut numbers = state.to_vec();
    for next in LONG_LAG..LONG_LAG + steps {
        numbers.push(minus(numbers[next - LONG_LAG], numbers[next - SHORT_LAG]));
    }
    numbers.split_off(steps)
}

/// Takes a polynomial modulo z^100 + z^37 + 1.
fn reduced(mut terms: Vec<u32>) -> Vec<u32> {
    for power in (LONG_LAG..terms.len()).rev() {
        for lower in [power - LONG_LAG + SHORT_LAG, power - LONG_LAG] {
            terms[lower] = minus(terms[lower], terms[power]);
        }
    }
    terms.truncate(LONG_LAG);
    terms
}

fn seeded(seed: u32) -> Vec<u32> {
    let doubled =
        |term: &u32| Some(if 2 * term >= MODULUS { 2 * term - MODULUS + 2 } else { 2 * term });
    let mut terms: Vec<_> =
        std::iter::successors(Some((seed + 2) & (MODULUS - 2)), doubled).take(LONG_LAG).collect();
    terms[1] += 1;
    for bit in 0..u32::BITS - seed.leading_zeros() + 69 {
        terms = reduced(terms.iter().flat_map(|&term| [term, 0]).collect());
        if seed.checked_shr(bit).is_some_and(|rest| rest & 1 == 1) {
            terms.rotate_right(1);
            terms[SHORT_LAG] = minus(terms[SHORT_LAG], terms[0]);
        }
    }
    terms.rotate_left(SHORT_LAG);
    advanced(&terms, 10 * (2 * LONG_LAG - 1))
}

/// By source, its destination: each in turn goes to one of the sources that have none yet.
pub(super) fn permutation(count: u32, seed: u32) -> Vec<u32> {
    let runs =
        std::iter::successors(Some(seeded(seed % MODULUS)), |state| Some(advanced(state, RUN)));
    let (mut free, mut table) = (Vec::from_iter(0..count as usize), vec![0; count as usize]);
    for (dest, number) in (0..count).zip(runs.flatten()) {
        table[free.remove(number as usize % free.len())] = dest;
    }
    table
}

#[cfg(test)]
mod tests {
    /// Knuth gives this value as the check of an implementation.
    #[test]
    fn the_generator_gives_its_published_number() {
        assert_eq!(super::advanced(&super::seeded(310_952), 2_009 * super::RUN)[0], 995_235_265);
    }
}
