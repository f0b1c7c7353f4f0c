use crate::parts::Delay;
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, LinkParams, Sideband};

/// Gathers what the parts of a node tell the far end of one link, and hands out what they hear. A new
/// field of the sideband is wired here, and in no part of the link.
///
/// It is only wires, except that tree totals pass a register, which a link with retry has of its own.
#[derive(LogicBlock, Documented)]
pub(crate) struct SidebandPort {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// For the link, which fills in the credits.
    pub(crate) told: Wire<Out, Sideband>,
    /// From the link.
    pub(crate) heard: Wire<In, Sideband>,
    /// The loads of this router's outputs.
    pub(crate) own_hints: Wire<In>,
    /// Those of the far router's.
    pub(crate) far_hints: Wire<Out>,
    /// The running totals of the trees' queues at this port.
    pub(crate) own_freed: Wire<In>,
    /// Those at the far end.
    pub(crate) far_freed: Wire<Out>,
    freed: Delay<Word>,
}

impl SidebandPort {
    pub(crate) fn new(fabric: &FabricParams, link: LinkParams) -> Self {
        let sideband = Sideband::shape(fabric, link.layer(fabric).as_ref());
        Self {
            about: About::of::<Self>("sideband").inline(),
            clock: Wire::default(),
            told: Wire::like(&sideband),
            heard: Wire::like(&sideband),
            own_hints: Wire::like(&sideband.hints),
            far_hints: Wire::like(&sideband.hints),
            own_freed: Wire::like(&sideband.freed),
            far_freed: Wire::like(&sideband.freed),
            freed: Delay::new("freed", &sideband.freed, link.retry.is_none().into()),
        }
    }
}

impl Logic for SidebandPort {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, freed);
        self.told.next.credit = 0.into();
        self.told.next.hints = self.own_hints.val();
        self.told.next.freed = self.own_freed.val();
        self.far_hints.next = self.heard.val().hints;
        self.freed.entering.next = self.heard.val().freed;
        self.far_freed.next = self.freed.leaving.val();
    }
}
