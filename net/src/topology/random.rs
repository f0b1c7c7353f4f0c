use crate::layout::{Form, Layout};
use crate::{NetError, Network, NetworkBuilder, Place, Topology, limits};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use std::collections::BTreeSet;

/// How often a random graph is drawn, to find a connected one or the best.
const DRAWS: u64 = 100;

/// Each swap moves two links, so few links are left where they began.
const SWAPS_PER_LINK: usize = 4;

/// Links as pairs of routers, the lower first.
pub(super) type Pairs = BTreeSet<(usize, usize)>;

/// How a [`RandomGraph`] is drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Recipe {
    /// Any regular graph.
    Jellyfish,
    /// A random lift of the complete graph on `degree + 1` routers.
    Xpander,
    /// A ring with random shortcuts: of 100 draws, the one of least diameter and mean distance.
    Shortcuts,
}

/// A regular graph that a seed fixes. If routers times degree is odd, one port stays free.
#[derive(Clone, Debug)]
pub struct RandomGraph {
    recipe: Recipe,
    routers: usize,
    degree: usize,
    seed: u64,
    endpoints_per_router: usize,
}

impl RandomGraph {
    /// Each router has `degree` links.
    pub fn new(
        recipe: Recipe,
        routers: usize,
        degree: usize,
        seed: u64,
        endpoints_per_router: usize,
    ) -> Self {
        Self { recipe, routers, degree, seed, endpoints_per_router }
    }

    fn draw(&self, draw: u64) -> Result<Network, NetError> {
        let (routers, degree, random) = (self.routers, self.degree, &mut stream(self.seed, draw));
        let pairs = match self.recipe {
            Recipe::Xpander => lift(degree + 1, routers / (degree + 1), random),
            Recipe::Shortcuts => regular(routers, degree, ring(routers), random),
            // A ring is the only connected graph of that degree.
            Recipe::Jellyfish if degree == 2 => ring(routers),
            Recipe::Jellyfish => regular(routers, degree, Pairs::new(), random),
        };
        let mut builder = NetworkBuilder::new(vec![self.endpoints_per_router; routers]);
        pairs.into_iter().for_each(|(a, b)| builder.join(a, b));
        builder.build()
    }
}

impl Topology for RandomGraph {
    fn layout(&self) -> Layout {
        let lifted = if self.recipe == Recipe::Xpander { self.routers } else { 0 };
        Layout::grouped(
            Form::Circle,
            (0..lifted).map(|router| router * (self.degree + 1) / self.routers),
        )
    }

    fn network(&self) -> Result<Network, NetError> {
        let (routers, degree, each) = (self.routers, self.degree, self.endpoints_per_router);
        limits::check_size(routers, routers.saturating_mul(each), degree.saturating_add(each))?;
        if !(2..routers).contains(&degree) {
            let error = NetError::new(
                format!("{routers} routers cannot have degree {degree}"),
                "give a `degree` from 2 to one less than `routers`",
            );
            return Err(error.at(Place::Key("topology.degree")));
        } else if self.recipe == Recipe::Xpander && routers % (degree + 1) != 0 {
            let problem =
                format!("an Xpander of degree {degree} has a multiple of {} routers", degree + 1);
            let fix = format!("the next is `routers = {}`", routers.next_multiple_of(degree + 1));
            return Err(NetError::new(problem, fix).at(Place::Key("topology.routers")));
        } else if self.recipe != Recipe::Shortcuts || degree == 2 {
            return first_connected(|draw| self.draw(draw));
        }
        let measured =
            (0..DRAWS).filter_map(|draw| Some((self.draw(draw).ok()?.distances(), draw)));
        let best =
            measured.min_by_key(|(distances, _)| (distances.diameter, distances.mean.to_bits()));
        self.draw(best.map_or(0, |(_, draw)| draw))
    }
}

pub(super) fn stream(seed: u64, draw: u64) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(draw);
    random
}

/// The first draw that is a network, or else the fault of one.
pub(super) fn first_connected(
    draw: impl Fn(u64) -> Result<Network, NetError>,
) -> Result<Network, NetError> {
    (0..DRAWS).find_map(|index| draw(index).ok()).map_or_else(|| draw(0), Ok)
}

fn pair(a: usize, b: usize) -> (usize, usize) {
    (a.min(b), a.max(b))
}

fn ring(routers: usize) -> Pairs {
    (0..routers).map(|router| pair(router, (router + 1) % routers)).collect()
}

fn lift(classes: usize, size: usize, random: &mut ChaCha8Rng) -> Pairs {
    let (mut pairs, mut partners) = (Pairs::new(), Vec::from_iter(0..size));
    for (a, b) in (0..classes).flat_map(|a| (a + 1..classes).map(move |b| (a, b))) {
        partners.shuffle(random);
        pairs.extend(
            partners.iter().enumerate().map(|(own, other)| (a * size + own, b * size + other)),
        );
    }
    pairs
}

/// Adds random links to `fixed` until each router has `degree`. It starts from a circulant graph, and
/// swaps the ends of two links at a time, which keeps every degree.
pub(super) fn regular(
    routers: usize,
    degree: usize,
    fixed: Pairs,
    random: &mut ChaCha8Rng,
) -> Pairs {
    let ahead = |step, count| (0..count).map(move |router| pair(router, (router + step) % routers));
    let opposite = ahead(routers / 2, degree % 2 * (routers / 2));
    let mut pairs: Pairs =
        (1..=degree / 2).flat_map(|step| ahead(step, routers)).chain(opposite).collect();
    let mut loose: Vec<_> = pairs.difference(&fixed).copied().collect();
    for index in (0..loose.len()).cycle().take(SWAPS_PER_LINK * loose.len()) {
        let other = random.random_range(0..loose.len() as u32) as usize;
        let ((a, b), (c, d)) = (loose[index], loose[other]);
        let new = if random.random() { [pair(a, c), pair(b, d)] } else { [pair(a, d), pair(b, c)] };
        if new.iter().all(|link| link.0 != link.1 && !pairs.contains(link)) {
            pairs.remove(&std::mem::replace(&mut loose[index], new[0]));
            pairs.remove(&std::mem::replace(&mut loose[other], new[1]));
            pairs.extend(new);
        }
    }
    pairs
}
