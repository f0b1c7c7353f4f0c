//! The sizes of the RDMA interfaces.

use super::Fabric;
use flitsmith_formats::BeatShape;
use flitsmith_formats::rdma::{FRAME_WORDS, RdmaParams, WORD_BYTES};

const LEAST_TIMEOUT: usize = 4_096;

impl Fabric {
    /// Whether an endpoint has an RDMA interface.
    pub fn is_rdma(&self, endpoint: usize) -> bool {
        self.described(endpoint).is_some_and(|it| it.rdma.is_some())
    }

    /// What those have in common, if there are any.
    pub fn rdma(&self) -> Option<RdmaParams> {
        self.descriptions.keys().find(|&&id| self.is_rdma(id))?;
        let params = &self.hardware().fabric;
        let beat = BeatShape { bytes: WORD_BYTES, peer: params.id_bits(), ..BeatShape::default() };
        Some(RdmaParams {
            peers: (0..params.endpoints).map(|id| self.is_rdma(id)).collect(),
            sent: beat,
            received: BeatShape { error: params.flags_errors().into(), ..beat },
            memory: params.router.memory,
        })
    }

    /// The cycles after which an endpoint's interface first sends a packet again. By default the longest
    /// frame of every endpoint can cross the slowest link in that time.
    pub fn rdma_timeout(&self, endpoint: usize) -> usize {
        let (hardware, params) = (self.hardware(), &self.hardware().fabric);
        let links = hardware.kinds.iter().flat_map(|node| &node.links);
        let period = links.filter_map(|link| link.packets(params)).map(|it| it.flit_cycles()).max();
        let flits = (FRAME_WORDS * WORD_BYTES).div_ceil(params.keep_bits()).max(FRAME_WORDS);
        let usual = flits * period.unwrap_or(1) * params.endpoints + 4 * self.crossing_cycles();
        let own = self.described(endpoint).and_then(|it| it.rdma?.timeout);
        own.unwrap_or(usual.max(LEAST_TIMEOUT)).next_power_of_two()
    }
}
