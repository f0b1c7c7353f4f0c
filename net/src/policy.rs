//! How routers use their tables: the VC classes, the choice among ports, and detours.

use std::ops::Range;

/// The VC classes of a routing.
///
/// A port's VCs are cut into equal *layers*, and a class is a run of layers. With fewer VCs than
/// layers, layers share a VC; the proof decides whether that is safe.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VcClasses {
    /// The layers of each class.
    pub classes: Vec<Range<usize>>,
}

impl VcClasses {
    /// One class for each of `layers`.
    pub fn layered(layers: usize) -> Self {
        Self { classes: (0..layers).map(|layer| layer..layer + 1).collect() }
    }

    /// One more than the highest layer.
    pub fn layers(&self) -> usize {
        self.classes.iter().map(|class| class.end).max().unwrap_or(1)
    }

    /// The same classes, `layers` higher.
    pub(crate) fn raised(&self, layers: usize) -> Self {
        Self { classes: self.classes.iter().map(|c| c.start + layers..c.end + layers).collect() }
    }
}

/// How a router chooses among an entry's ports. A frame that asks for order always goes by its flow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    /// By a hash of source and destination.
    #[default]
    Flow,
    /// By the destination alone, so that neighbouring endpoints take different ports.
    Destination,
    /// At random, for each frame.
    Random,
    /// The less loaded of a random port and the one after it.
    LeastLoaded,
}

/// How a source picks a path layer. Unless it is by the destination, a frame that asks for order goes by its flow.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LayerChoice {
    /// By a hash of source and destination.
    #[default]
    Flow,
    /// By the destination's port at its router.
    Destination,
    /// At random, for each frame.
    Random,
    /// Each in turn.
    RoundRobin,
    /// At random, whenever its flow has paused.
    Flowlet,
    /// By its flow: among the first half of the layers for a frame of one flit, and else among the second.
    Length,
    /// As the frame's `tuser` says.
    User,
}

/// Where a detour leads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    /// To a random place.
    Drawn,
    /// To the guide of its destination's entry.
    Listed,
    /// Over the least loaded link of its level.
    LeastLoaded,
}

/// Where a packet may begin a detour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// At its first router.
    Source,
    /// At any router until it has begun one, or has reached the destination's group.
    SourceGroup,
    /// Once at each level. The detour is one hop, to another value of that level's digit.
    EachLevel,
}

/// What decides for a detour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sensing {
    /// Nothing: every packet that can takes one.
    Blind,
    /// The load of the two outputs, times the hops of the two routes.
    Local,
    /// The same, with the load of the output that each route takes at the next router, and the
    /// better of two vias.
    Far,
}

/// Routes by way of a random place, the *via*.
///
/// A packet starts on the direct leg. A detour puts it on the outbound leg, on which it follows the
/// tables to the via, and then on the onward leg. Each leg gives the entries' classes other layers.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Detours {
    /// A via has a digit for this many levels, counted from the first.
    pub levels: usize,
    /// The classes of the direct, outbound and onward legs.
    pub legs: [VcClasses; 3],
    /// See [`Scope`].
    pub scope: Scope,
    /// See [`Sensing`].
    pub sensing: Sensing,
    /// See [`Via`].
    pub via: Via,
    /// The loads of every link of both routes count, which no hardware can know.
    pub is_global: bool,
}

impl Detours {
    /// Detours that every packet takes, from its first router.
    pub fn new(levels: usize, legs: [VcClasses; 3]) -> Self {
        Self {
            levels,
            legs,
            scope: Scope::Source,
            sensing: Sensing::Blind,
            via: Via::Drawn,
            is_global: false,
        }
    }
}

/// Indices of [`Detours::legs`].
pub(crate) const DIRECT: usize = 0;
pub(crate) const OUTBOUND: usize = 1;
pub(crate) const ONWARD: usize = 2;

/// The VCs of each class of each leg, on a port with `vcs`.
pub(crate) fn vc_ranges(legs: &[VcClasses], vcs: usize) -> Vec<Vec<Range<usize>>> {
    let layers = legs.iter().map(VcClasses::layers).max().unwrap_or(1);
    let edge = |layer| layer * vcs / layers;
    let range =
        |class: &Range<usize>| edge(class.start)..edge(class.end).max(edge(class.start) + 1);
    legs.iter().map(|leg| leg.classes.iter().map(range).collect()).collect()
}
