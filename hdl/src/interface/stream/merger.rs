use super::egress::Egress;
use crate::bundles::{StreamOut, StreamSink, Upsets};
use crate::rtl::prelude::*;
use flitsmith_formats::{FabricParams, Flit};

/// An egress for the frames that an endpoint gets as a member of multicast groups. They take turns with
/// its other frames on one stream.
///
/// It adds no cycle to the other frames. The cost grows with the width.
#[derive(LogicBlock, Documented)]
pub(super) struct Merger {
    about: About,
    pub(super) clock: Wire<In, Clock>,
    /// The flit that is being copied.
    pub(super) copy: Wire<In, Flit>,
    /// It is for this endpoint.
    pub(super) arrives: Bit<In>,
    /// A credit goes back for one.
    pub(super) freed: Bit<Out>,
    /// From the other egress.
    pub(super) unicast: StreamSink,
    /// An AXI4-Stream out of the fabric.
    pub(super) m_axis: StreamOut,
    /// The frames for this endpoint are discarded.
    pub(super) isolated: Wire<In>,
    /// Pulses for each such copy.
    pub(super) dropped: Bit<Out>,
    /// The ECC errors that were found in this cycle.
    pub(super) upsets: Wire<Out, Upsets>,
    egress: Egress,
    /// The last beat that was offered was a copy; its frame has the stream still.
    was_copy: Reg<bool>,
    is_held: Reg<bool>,
    shows_copy: Bit<Local>,
    first_group: Const,
}

impl Merger {
    pub(super) fn new(fabric: &FabricParams) -> Self {
        Self {
            about: About::of::<Self>("merger"),
            clock: Wire::default(),
            copy: Wire::like(&Flit::on_link(fabric)),
            arrives: Bit::default(),
            freed: Bit::default(),
            unicast: StreamSink::new(fabric),
            m_axis: StreamOut::new(fabric),
            isolated: Wire::new(fabric.management.is_some().into()),
            dropped: Bit::default(),
            upsets: Wire::like(&Upsets::NONE),
            egress: Egress::new(fabric, false),
            was_copy: Reg::default(),
            is_held: Reg::default(),
            shows_copy: Bit::default(),
            first_group: Const::new(bits(fabric.endpoints, fabric.id_bits())),
        }
    }
}

impl Logic for Merger {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, egress);
        dff_setup!(self, clock, was_copy, is_held);
        self.egress.rx.flit.next = bits_as(0, &self.egress.rx.flit);
        self.egress.rx.flit.next.valid = self.arrives.val();
        self.egress.rx.flit.next.last = self.copy.val().last;
        self.egress.rx.flit.next.header.error = self.copy.val().header.error;
        self.egress.rx.flit.next.header.src = self.copy.val().header.src;
        self.egress.rx.flit.next.check = self.copy.val().check;
        self.egress.rx.flit.next.user = self.copy.val().user;
        self.egress.rx.flit.next.keep = self.copy.val().keep;
        self.egress.rx.flit.next.data = self.copy.val().data;
        self.egress.id.next = self.first_group.val() + self.copy.val().group;
        self.egress.isolated.next = self.isolated.val();
        self.freed.next = self.egress.rx.credit.val().valid;
        self.dropped.next = self.egress.dropped.val();
        self.upsets.next = self.egress.upsets.val();

        self.shows_copy.next = self.egress.m_axis.tvalid.val()
            && !(self.unicast.tvalid.val() && self.was_copy.q.val());
        if self.is_held.q.val() {
            self.shows_copy.next = self.was_copy.q.val();
        }
        StreamOut::link(&mut self.m_axis, &mut self.egress.m_axis);
        self.unicast.tready.next = self.m_axis.tready.val() && !self.shows_copy.val();
        if !self.shows_copy.val() {
            self.egress.m_axis.tready.next = false;
            self.m_axis.tvalid.next = self.unicast.tvalid.val();
            self.m_axis.tlast.next = self.unicast.tlast.val();
            self.m_axis.error.next = self.unicast.error.val();
            self.m_axis.tid.next = self.unicast.tid.val();
            self.m_axis.tuser.next = self.unicast.tuser.val();
            self.m_axis.tkeep.next = self.unicast.tkeep.val();
            self.m_axis.tdata.next = self.unicast.tdata.val();
        }
        if self.m_axis.tvalid.val() {
            self.was_copy.d.next = self.shows_copy.val();
            self.is_held.d.next = !(self.m_axis.tready.val() && self.m_axis.tlast.val());
        }
    }
}
