use crate::layout::{Form, Layout};
use crate::{NetError, Network, Place, Topology, limits};

const MOST_GROUPS: usize = 256;

/// Flexfly: a dragonfly whose global links are dealt to pairs of groups in proportion to their traffic.
#[derive(Clone, Debug)]
pub struct Flexfly {
    routers_per_group: usize,
    global_links: usize,
    traffic: Vec<Vec<f64>>,
    endpoints_per_router: usize,
}

impl Flexfly {
    /// `traffic` has a row for each group, with what that sends to each.
    pub fn new(
        routers_per_group: usize,
        global_links: usize,
        traffic: Vec<Vec<f64>>,
        endpoints_per_router: usize,
    ) -> Self {
        Self { routers_per_group, global_links, traffic, endpoints_per_router }
    }

    /// The two groups of each global link. A ring keeps them connected. Each further link goes to the pair
    /// with the most traffic for each link that it would then have.
    fn pairs(&self, ports: usize) -> Vec<[usize; 2]> {
        let groups = self.traffic.len();
        let (mut free, mut links) = (vec![ports; groups], vec![vec![0.0; groups]; groups]);
        let mut ring =
            (1..groups).map(|b| [b - 1, b]).chain((groups > 2).then_some([0, groups - 1]));
        let next = || {
            let all = (0..groups).flat_map(|a| (a + 1..groups).map(move |b| [a, b]));
            let claim = |&[a, b]: &[usize; 2]| {
                ((self.traffic[a][b] + self.traffic[b][a]) / (links[a][b] + 1.0), -links[a][b])
            };
            let best =
                |x: &_, y: &_| claim(x).partial_cmp(&claim(y)).unwrap_or(std::cmp::Ordering::Equal);
            let is_free = |pair: &[usize; 2]| pair.iter().all(|&it| free[it] > 0);
            let [a, b] = ring.find(is_free).or_else(|| all.filter(is_free).max_by(best))?;
            (free[a], free[b], links[a][b]) = (free[a] - 1, free[b] - 1, links[a][b] + 1.0);
            Some([a, b])
        };
        std::iter::from_fn(next).collect()
    }

    /// Why `traffic` is no square of amounts, if it is not.
    fn flaw_in_traffic(&self) -> Option<String> {
        let groups = self.traffic.len();
        if !(2..=MOST_GROUPS).contains(&groups) {
            return Some(format!("its count of rows is {groups}"));
        }
        self.traffic.iter().zip(1..).find_map(|(row, number): (_, usize)| {
            if row.len() != groups {
                return Some(format!("row {number} of {groups} has a length of {}", row.len()));
            }
            let wrong = row.iter().find(|it| !(0.0..f64::MAX).contains(*it))?;
            Some(format!("row {number} has {wrong}"))
        })
    }
}

impl Topology for Flexfly {
    fn layout(&self) -> Layout {
        let size = self.routers_per_group;
        Layout::grouped(Form::Circle, (0..size * self.traffic.len()).map(|router| router / size))
    }

    fn network(&self) -> Result<Network, NetError> {
        let (size, groups) = (self.routers_per_group, self.traffic.len());
        if let Some(flaw) = self.flaw_in_traffic() {
            let fix = format!(
                "give a row and a column for each of 2 to {MOST_GROUPS} groups, and no number below 0"
            );
            let message = format!("this is no traffic matrix: {flaw}");
            return Err(NetError::new(message, fix).at(Place::Key("topology.traffic")));
        }
        limits::check_positive(&[size, self.global_links])?;
        let (routers, own) = (
            size.saturating_mul(groups),
            self.global_links.saturating_add(self.endpoints_per_router),
        );
        limits::check_size(
            routers,
            routers.saturating_mul(self.endpoints_per_router),
            own.saturating_add(size - 1),
        )?;
        super::groups::joined(
            [groups, size, self.endpoints_per_router],
            self.pairs(size * self.global_links),
        )
    }
}
