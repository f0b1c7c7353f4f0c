use crate::interface::edge::ReceiveBuffer;
use crate::rtl::prelude::*;
use flitsmith_formats::{BeatShape, FabricParams, Flit, MulticastParams};

record! {
    /// What a multicast flit has beside its beat.
    Origin {
        /// The number of its source.
        src: Word,
        /// Its group.
        group: Word,
        /// The end-to-end CRC of its frame so far.
        check: Word,
    }
}

/// The multicast flits that have come by one link, in one message class.
///
/// A flit is at its head two cycles after it arrives. The cost is mostly its RAM.
#[derive(LogicBlock, Documented)]
pub(super) struct Queue {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// What arrives by the link.
    pub(super) flit: Wire<In, Flit>,
    /// That is a flit for this queue; its sender holds a credit for it.
    pub(super) stores: Bit<In>,
    /// The oldest flit.
    pub(super) head: Wire<Out, Flit>,
    /// That flit leaves at this edge.
    pub(super) taken: Bit<In>,
    buffer: ReceiveBuffer,
    arriving: Wire<Local, Origin>,
    leaving: Wire<Local, Origin>,
    /// No flit arrives without a credit.
    never_overflows: Assertion,
}

impl Queue {
    pub(super) fn new(fabric: &FabricParams, sizes: &MulticastParams) -> Self {
        let flit = Flit::on_link(fabric);
        let Flit { header, group, check, .. } = flit.clone();
        let (origin, bytes) = (Origin { src: header.src, group, check }, fabric.keep_bits());
        let shape = BeatShape {
            bytes,
            peer: origin.bits(),
            error: 1,
            user: fabric.flit_user_bits(),
            ecc: fabric.router.ecc,
            ..BeatShape::default()
        };
        Self {
            about: About::of::<Self>("multicast_queue").inline(),
            clock: Wire::default(),
            flit: Wire::like(&flit),
            stores: Bit::default(),
            head: Wire::like(&flit),
            taken: Bit::default(),
            buffer: ReceiveBuffer::new(
                shape,
                sizes.slots * bytes,
                sizes.memory(fabric.router.memory),
            ),
            arriving: Wire::like(&origin),
            leaving: Wire::like(&origin),
            never_overflows: Assertion::default(),
        }
    }
}

impl Logic for Queue {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, buffer);
        self.arriving.next.src = self.flit.val().header.src;
        self.arriving.next.group = self.flit.val().group;
        self.arriving.next.check = self.flit.val().check;
        self.buffer.from.next.valid = self.stores.val();
        self.buffer.from.next.last = self.flit.val().last;
        self.buffer.from.next.ordered = 0.into();
        self.buffer.from.next.error = self.flit.val().header.error;
        self.buffer.from.next.peer = self.arriving.val().into();
        self.buffer.from.next.user = self.flit.val().user;
        self.buffer.from.next.keep = self.flit.val().keep;
        self.buffer.from.next.data = self.flit.val().data;
        self.never_overflows.holds.next = !self.stores.val() || self.buffer.from_ready.val();

        self.buffer.to_ready.next = self.taken.val();
        self.leaving.next = bits_as(self.buffer.to.val().peer, &self.leaving);
        self.head.next = bits_as(0, &self.head);
        self.head.next.valid = self.buffer.to.val().valid;
        self.head.next.last = self.buffer.to.val().last;
        self.head.next.header.error = self.buffer.to.val().error;
        self.head.next.header.src = self.leaving.val().src;
        self.head.next.group = self.leaving.val().group;
        self.head.next.check = self.leaving.val().check;
        self.head.next.user = self.buffer.to.val().user;
        self.head.next.keep = self.buffer.to.val().keep;
        self.head.next.data = self.buffer.to.val().data;
    }
}
