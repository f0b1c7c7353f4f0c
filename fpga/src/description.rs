//! What a board tells its host about itself, so that the host needs no spec.

use flitsmith_base::digest;
use flitsmith_formats::self_test_map::MAGIC;
use flitsmith_gen::Fabric;
use flitsmith_gen::emit::{CableEnd, Share};

/// The words before the routers and the cables, which have two each. The last of these words counts both.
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
    pub cables: Vec<Cable>,
}

/// An end of a link to another board.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cable {
    pub router: usize,
    pub port: usize,
    pub lanes: usize,
    pub symbol_bits: usize,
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
        let cable = |end: &CableEnd| Cable {
            router: end.router.index(),
            port: end.port.index(),
            lanes: end.phy.lanes,
            symbol_bits: end.phy.symbol_bits,
        };
        Self {
            fingerprint: fingerprint(fabric),
            part: share.part.unwrap_or(0),
            parts: fabric.parts().len(),
            clock_khz: (mhz * 1e3).round() as u32,
            has_trees: !fabric.trees().is_empty(),
            router_stride: share.params.management.map_or(0, |sizes| sizes.address(Some(1), 0)),
            routers: share.routers.iter().map(router).collect(),
            cables: share.phy_ends().iter().map(cable).collect(),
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
            pair(self.cables.len(), self.routers.len()),
        ];
        let router = |it: &Router| {
            [
                pair(it.number, it.radix << 8 | it.endpoints),
                (it.first_endpoint << 1) as u32 | u32::from(it.has_retry),
            ]
        };
        let cable = |it: &Cable| [pair(it.router, it.port), pair(it.symbol_bits, it.lanes)];
        head.into_iter()
            .chain(self.routers.iter().flat_map(router))
            .chain(self.cables.iter().flat_map(cable))
            .collect()
    }

    /// The numbers of routers and of cables, or zeros if `words` do not reach that far.
    pub fn counts(words: &[u32]) -> [usize; 2] {
        words
            .get(HEAD_WORDS - 1)
            .map_or([0; 2], |&both| [both as usize & 0xffff, both as usize >> 16])
    }

    /// From the head, and all that it counts.
    pub fn from_words(words: &[u32]) -> Self {
        let router = |pair: &[u32]| Router {
            number: pair[0] as usize >> 16,
            radix: pair[0] as usize >> 8 & 0xff,
            endpoints: pair[0] as usize & 0xff,
            first_endpoint: pair[1] as usize >> 1,
            has_retry: pair[1] & 1 == 1,
        };
        let cable = |pair: &[u32]| Cable {
            router: pair[0] as usize >> 16,
            port: pair[0] as usize & 0xffff,
            symbol_bits: pair[1] as usize >> 16,
            lanes: pair[1] as usize & 0xffff,
        };
        let (routers, cables) = words[HEAD_WORDS..].split_at(2 * Self::counts(words)[0]);
        Self {
            fingerprint: words[1],
            part: words[2] as usize & 0xffff,
            parts: words[2] as usize >> 16,
            clock_khz: words[3],
            has_trees: words[4] == 1,
            router_stride: words[5],
            routers: routers.chunks_exact(2).map(router).collect(),
            cables: cables.chunks_exact(2).map(cable).collect(),
        }
    }

    pub fn endpoints(&self) -> impl Iterator<Item = usize> {
        self.routers.iter().flat_map(|it| it.first_endpoint..it.first_endpoint + it.endpoints)
    }
}
