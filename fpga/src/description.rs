//! What a board tells its host about itself, so that the host needs no spec.

use flitsmith_base::digest;
use flitsmith_formats::self_test_map::MAGIC;
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::Share;

/// The words before the routers.
pub(crate) const HEAD_WORDS: usize = 7;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Description {
    pub fingerprint: u32,
    pub part: usize,
    pub parts: usize,
    pub clock_khz: u32,
    pub has_trees: bool,
    /// The bytes from one router's registers to the next one's; 0 without management.
    pub router_stride: u32,
    pub routers: Vec<Router>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Router {
    pub number: usize,
    pub first_endpoint: usize,
    pub endpoints: usize,
    pub radix: usize,
    /// Some of its links have retry.
    pub has_retry: bool,
}

/// A hash of the hardware that a host's tables must fit.
pub(crate) fn fingerprint(fabric: &Fabric) -> u32 {
    let (network, hardware) = (fabric.network(), fabric.hardware());
    let peers: Vec<Vec<_>> = network
        .routers()
        .map(|r| network.links(r).map(|(_, link)| link.peer.0).collect())
        .collect();
    let (routing, management) =
        (&hardware.fabric.routing, hardware.fabric.management.map(|it| it.address_bits()));
    let sizes = (
        &hardware.part_of,
        &hardware.fabric.digits,
        &routing.classes,
        management,
        fabric.trees().len(),
    );
    let tables: Vec<_> = network
        .routers()
        .filter(|_| !routing.levels.is_empty())
        .map(|r| fabric.table(r, 0))
        .collect();
    u32::from_str_radix(&digest(format!("{peers:?} {sizes:?} {tables:?}").as_bytes())[..8], 16)
        .unwrap_or(0)
}

impl Description {
    pub fn new(share: &Share, mhz: f64) -> Self {
        let fabric = share.fabric;
        let router = |&id| {
            let (node, endpoints) = (fabric.hardware().node(id), fabric.network().endpoints(id));
            let has_retry = node.links.iter().any(|link| link.retry.is_some());
            Router {
                number: id.index(),
                first_endpoint: endpoints.start,
                endpoints: endpoints.len(),
                radix: node.radix(),
                has_retry,
            }
        };
        Self {
            fingerprint: fingerprint(fabric),
            part: share.part.unwrap_or(0),
            parts: fabric.parts().len(),
            clock_khz: (mhz * 1e3).round() as u32,
            has_trees: !fabric.trees().is_empty(),
            router_stride: share.params.management.map_or(0, |sizes| sizes.address(Some(1), 0)),
            routers: share.routers.iter().map(router).collect(),
        }
    }

    pub fn words(&self) -> Vec<u32> {
        let pair = |high: usize, low: usize| (high << 16 | low) as u32;
        let head: [_; HEAD_WORDS] = [
            MAGIC,
            self.fingerprint,
            pair(self.parts, self.part),
            self.clock_khz,
            self.has_trees.into(),
            self.router_stride,
            self.routers.len() as u32,
        ];
        let router = |it: &Router| {
            [
                pair(it.number, it.radix << 8 | it.endpoints),
                (it.first_endpoint << 1) as u32 | u32::from(it.has_retry),
            ]
        };
        head.into_iter().chain(self.routers.iter().flat_map(router)).collect()
    }

    /// From the head, and two words for each router.
    pub fn from_words(words: &[u32]) -> Self {
        let router = |pair: &[u32]| Router {
            number: pair[0] as usize >> 16,
            radix: pair[0] as usize >> 8 & 0xff,
            endpoints: pair[0] as usize & 0xff,
            first_endpoint: pair[1] as usize >> 1,
            has_retry: pair[1] & 1 == 1,
        };
        Self {
            fingerprint: words[1],
            part: words[2] as usize & 0xffff,
            parts: words[2] as usize >> 16,
            clock_khz: words[3],
            has_trees: words[4] == 1,
            router_stride: words[5],
            routers: words[HEAD_WORDS..].chunks_exact(2).map(router).collect(),
        }
    }

    pub fn endpoints(&self) -> impl Iterator<Item = usize> {
        self.routers.iter().flat_map(|it| it.first_endpoint..it.first_endpoint + it.endpoints)
    }
}
