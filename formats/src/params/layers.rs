//! The numbers that size path layers.

/// A flow's fraction, by which it picks a layer, is its source times the first of these and its address times
/// the second, modulo 256. Their sum and their difference spread evenly too, so any regular set of flows does.
pub const FLOW_FACTORS: [usize; 2] = [193, 145];
/// A source tells so many flows apart for flowlets, by the highest bits of that fraction; a power of two.
pub const FLOWLETS: usize = 8;

/// How a source picks a layer. Unless it is by the destination, a frame that asks for order goes by its flow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LayerChoice {
    /// By its flow's fraction.
    Flow,
    /// By the destination's port at its router.
    Destination,
    /// By a random fraction.
    Random,
    /// Each in turn.
    RoundRobin,
    /// At random if its flow has begun no frame in this period or the one before; else as the last did.
    Flowlet,
    /// By its flow: in the first half of the layers if it has one flit, and else in the second.
    Length,
    /// By the lowest bits of its `tuser`. Too large a number stands for layer 0.
    User,
}

/// Several sets of table entries, of which a frame's source picks one.
#[derive(Clone, Copy, Debug)]
pub struct LayerParams {
    /// At least 2.
    pub count: usize,
    /// See [`LayerChoice`].
    pub choice: LayerChoice,
    /// The entry of the layer that is picked names the layer that is taken.
    pub has_substitutes: bool,
    /// The cycles of a period, for flowlets; a power of two.
    pub period: usize,
}

/// What the lowest two bits of a frame's `tuser` ask for, where the user steers detours.
pub mod wish {
    /// The minimal route. With 0 the algorithm decides.
    pub const MINIMAL: usize = 1;
    /// A detour by a random via.
    pub const DETOUR: usize = 2;
    /// A detour by the via in the next bits.
    pub const VIA: usize = 3;
}
