use super::records::Descriptor;
use crate::rtl::prelude::*;

/// The first descriptors of a queue, in a row of registers. Pipelined allocation asks for the second
/// flit's output while the first is leaving, and has no time to wait for a RAM.
///
/// An arriving descriptor goes to the first free register at once. Its cost grows with the registers.
#[derive(LogicBlock, Documented)]
pub(crate) struct Lookahead {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    /// A flit arrives.
    pub(crate) push: Bit<In>,
    /// Its descriptor.
    pub(crate) arriving: Wire<In, Descriptor>,
    /// No register is free for it.
    pub(crate) overflows: Bit<Out>,
    /// The first flit leaves at this edge.
    pub(crate) pop: Bit<In>,
    /// The queue has a flit behind those in the registers.
    pub(crate) has_next: Bit<In>,
    /// Its descriptor.
    pub(crate) next_in_line: Wire<In, Descriptor>,
    /// The last register's flit moved up before its descriptor was read.
    pub(crate) is_late: Bit<In>,
    /// That descriptor.
    pub(crate) late: Wire<In, Descriptor>,
    /// By place from the front, up to that flit's: there is a flit.
    pub(crate) has: Vec<Bit<Out>>,
    /// The descriptor at one of those places.
    pub(crate) at: Vec<Wire<Out, Descriptor>>,
    /// By register: it has a flit in the next cycle.
    pub(crate) will_have: Vec<Bit<Out>>,
    /// The descriptor that one register has then.
    pub(crate) will_keep: Vec<Wire<Out, Descriptor>>,
    is_full: Vec<Reg<bool>>,
    kept: Vec<Reg<Descriptor>>,
    /// By place: all before it have a flit.
    is_reached: Vec<Bit<Local>>,
    places: Const,
    last_place: Const,
}

impl Lookahead {
    pub(crate) fn new(descriptor: &Descriptor, places: usize) -> Self {
        Self {
            about: About::of::<Self>("lookahead").inline(),
            clock: Wire::default(),
            push: Bit::default(),
            arriving: Wire::like(descriptor),
            overflows: Bit::default(),
            pop: Bit::default(),
            has_next: Bit::default(),
            next_in_line: Wire::like(descriptor),
            is_late: Bit::default(),
            late: Wire::like(descriptor),
            has: many(places + 1, Bit::default),
            at: many(places + 1, || Wire::like(descriptor)),
            will_have: many(places, Bit::default),
            will_keep: many(places, || Wire::like(descriptor)),
            is_full: many(places, Reg::default),
            kept: many(places, || Reg::data(descriptor)),
            is_reached: many(places + 1, Bit::default),
            places: Const::new(places),
            last_place: Const::new(places - 1),
        }
    }
}

impl Logic for Lookahead {
    #[hdl_gen]
    fn update(&mut self) {
        self.has[self.places.val().index()].next = self.has_next.val();
        self.at[self.places.val().index()].next = self.next_in_line.val();
        self.is_reached[0].next = true;
        for k in 0..self.kept.len() {
            clock!(self, clock, is_full[k], kept[k]);
            self.is_full[k].d.next = self.will_have[k].val();
            self.kept[k].d.next = self.will_keep[k].val();
            self.will_have[k].next = self.has[k].val();
            self.will_keep[k].next = self.at[k].val();
            self.has[k].next = self.is_full[k].q.val();
            self.at[k].next = self.kept[k].q.val();
            self.is_reached[k + 1].next = self.has[k].val();
            if self.push.val() && !self.pop.val() {
                self.will_have[k].next = self.is_reached[k].val();
            } else if self.pop.val() && !self.push.val() {
                self.will_have[k].next = self.has[k + 1].val();
            }
            if self.pop.val() || !self.has[k].val() {
                self.will_keep[k].next = self.arriving.val();
                if self.has[k + 1].val() {
                    self.will_keep[k].next = self.at[k + 1].val();
                }
            }
        }
        if self.is_late.val() {
            self.at[self.last_place.val().index()].next = self.late.val();
        }
        self.overflows.next = self.push.val()
            && (self.has_next.val()
                || (self.is_reached[self.places.val().index()].val() && !self.pop.val()));
    }
}
