//! The keys of an endpoint that has an RDMA interface.

use crate::reader::Reader;
use flitsmith_formats::rdma::WORD_BYTES;

/// The value of `protocol` that asks for one.
pub(crate) const PROTOCOL: &str = "rdma";
pub(crate) const DATA_BITS: usize = 8 * WORD_BYTES;

/// The RDMA interface of one endpoint.
#[derive(Clone, Copy, Debug)]
pub struct RdmaSpec {
    /// The cycles after which it first sends a packet again, if the spec gives that.
    pub timeout: Option<usize>,
}

impl RdmaSpec {
    /// That of the endpoint at `index`.
    pub(crate) fn read(reader: &mut Reader, index: usize) -> Self {
        let key = |name| format!("endpoint[{index}].{name}");
        if reader.width(&key("data_bits"), DATA_BITS) != DATA_BITS {
            let problem = format!("an RDMA interface has {DATA_BITS} bits of data");
            reader.refuse(&key("data_bits"), problem, "remove the key");
        }
        for name in ["reaches", "number"]
            .into_iter()
            .filter(|&it| reader.place(&key(it)).is_some())
            .collect::<Vec<_>>()
        {
            let problem = format!("an RDMA endpoint has no `{name}`");
            reader.refuse(
                &key(name),
                problem,
                "remove the key; it reaches all others, by their positions",
            );
        }
        Self { timeout: reader.optional_number(&key("timeout"), 64..=1 << 24) }
    }
}
