use flitsmith_formats::{FabricParams, Memory};

/// How a descriptor comes out of the RAM. Each has its cycles as its number.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fetch {
    /// From LUT RAM.
    AtOnce,
    /// From block RAM.
    Late,
    /// From a register behind block RAM, which may lie far from its queue. A linked list cannot wait so long.
    Registered,
}

impl Fetch {
    pub(crate) fn of(fabric: &FabricParams, memory: Memory) -> Self {
        match memory {
            Memory::Lut => Self::AtOnce,
            Memory::Block if fabric.is_pooled() || !fabric.router.pipeline.is_pipelined => {
                Self::Late
            }
            Memory::Block => Self::Registered,
        }
    }
}
