use super::{LinkLayer, LinkStatus};
use crate::bundles::{Credit, Flit, Rx, Tx, Upsets};
use crate::parts::Delay;
use crate::rtl::prelude::*;
use crate::{FabricParams, LinkParams};

const ABOUT: &str = "One end of a link: what lies between the router and the wires.";

/// A link's wires, with their records packed: frames if it has retry, and the rest if not.
#[derive(LogicInterface)]
pub(crate) struct Cable {
    flit_in: Wire<In>,
    credit_in: Wire<In>,
    hints_in: Wire<In>,
    freed_in: Wire<In>,
    frame_in: Wire<In>,
    flip: Wire<In>,
    flit_out: Wire<Out>,
    credit_out: Wire<Out>,
    hints_out: Wire<Out>,
    freed_out: Wire<Out>,
    frame_out: Wire<Out>,
    /// For the self-test, as is `flip`.
    up: Wire<Out>,
}

impl Cable {
    pub(crate) fn new(fabric: &FabricParams, link: LinkParams) -> Self {
        let [flit, credit, hints, freed, frame] = match link.layer(fabric) {
            Some(retry) => [0, 0, 0, 0, retry.cable_bits(fabric)],
            None => [
                Flit::shape(fabric).bits(),
                Credit::shape(fabric.vcs).bits(),
                fabric.hint_bits(),
                fabric.freed_bits(),
                0,
            ],
        };
        Self {
            flit_in: Wire::new(flit),
            credit_in: Wire::new(credit),
            hints_in: Wire::new(hints),
            freed_in: Wire::new(freed),
            frame_in: Wire::new(frame),
            flip: Wire::new((fabric.has_flips && frame > 0).into()),
            flit_out: Wire::new(flit),
            credit_out: Wire::new(credit),
            hints_out: Wire::new(if link.reports { hints } else { 0 }),
            freed_out: Wire::new(freed),
            frame_out: Wire::new(frame),
            up: Wire::new((fabric.has_flips && frame > 0).into()),
        }
    }
}

/// See [`ABOUT`].
#[derive(LogicBlock)]
pub(crate) struct LinkEnd {
    about: About,
    pub(crate) clock: Wire<In, Clock>,
    pub(crate) cable: Cable,
    /// From the router's output, and to its input.
    pub(crate) rx: Rx,
    pub(crate) tx: Tx,
    pub(crate) own_hints: Wire<In>,
    pub(crate) far_hints: Wire<Out>,
    pub(crate) own_freed: Wire<In>,
    pub(crate) far_freed: Wire<Out>,
    pub(crate) tables: Wire<In>,
    pub(crate) blocked: Bit<Out>,
    /// It is about to come up, or the far end has other tables.
    pub(crate) is_pending: Bit<Out>,
    pub(crate) dead: Bit<Out>,
    pub(crate) status: Wire<Out, LinkStatus>,
    pub(crate) upsets: Wire<Out, Upsets>,
    flits: Delay<Flit>,
    credits: Delay<Credit>,
    hints: Delay<Word>,
    freed: Delay<Word>,
    frames: Delay<Word>,
    layer: Vec<LinkLayer>,
}

impl LinkEnd {
    pub(crate) fn new(fabric: &FabricParams, link: LinkParams) -> Self {
        let (flit, hints, cable) =
            (Flit::shape(fabric), Word::zero(fabric.hint_bits()), Cable::new(fabric, link));
        let stages = link.latency - 1;
        Self {
            about: About::new("link_end", ABOUT),
            clock: Wire::default(),
            rx: Rx::new(&flit),
            tx: Tx::new(&flit),
            own_hints: Wire::like(&hints),
            far_hints: Wire::like(&hints),
            own_freed: Wire::new(fabric.freed_bits()),
            far_freed: Wire::new(fabric.freed_bits()),
            blocked: Bit::default(),
            tables: Wire::new(fabric.table_state_bits()),
            is_pending: Bit::default(),
            dead: Bit::default(),
            status: Wire::like(&LinkStatus::shape()),
            upsets: Wire::like(&Upsets::NONE),
            flits: Delay::new("flit", &flit, stages),
            credits: Delay::new("credit", &Credit::of(&flit), stages),
            hints: Delay::new("hint", &hints, stages),
            freed: Delay::new("freed", &Word::zero(fabric.freed_bits()), link.latency),
            frames: Delay::new("frame", &cable.frame_in.val(), stages),
            layer: link
                .layer(fabric)
                .iter()
                .map(|retry| LinkLayer::new(fabric, link, retry))
                .collect(),
            cable,
        }
    }
}

impl Logic for LinkEnd {
    #[hdl_gen]
    fn update(&mut self) {
        clock!(self, clock, flits, credits, hints, freed, frames);
        self.flits.far.next = self.cable.flit_in.val();
        self.credits.far.next = self.cable.credit_in.val();
        self.hints.far.next = self.cable.hints_in.val();
        self.freed.far.next = self.cable.freed_in.val();
        self.frames.far.next = self.cable.frame_in.val();
        self.cable.flit_out.next = self.rx.flit.val().into();
        self.cable.credit_out.next = self.tx.credit.val().into();
        self.cable.hints_out.next = self.own_hints.val();
        self.cable.freed_out.next = self.own_freed.val();
        self.cable.frame_out.next = 0.into();

        self.tx.flit.next = self.flits.near.val();
        self.rx.credit.next = self.credits.near.val();
        self.far_hints.next = self.hints.near.val();
        self.far_freed.next = self.freed.near.val();
        self.blocked.next = false;
        self.is_pending.next = false;
        self.cable.up.next = 0.into();
        self.dead.next = self.status.val().dead;
        self.status.next = bits_as(0, &self.status);
        self.upsets.next = bits_as(0, &self.upsets);
        for _l in 0..self.layer.len() {
            clock!(self, clock, layer[0]);
            Rx::link(&mut self.rx, &mut self.layer[0].rx);
            Tx::link(&mut self.tx, &mut self.layer[0].tx);
            self.layer[0].own_hints.next = self.own_hints.val();
            self.layer[0].flip.next = self.cable.flip.val();
            self.layer[0].arriving.next = self.frames.near.val();
            self.cable.frame_out.next = self.layer[0].leaving.val();
            self.far_hints.next = self.layer[0].far_hints.val();
            self.layer[0].own_freed.next = self.own_freed.val();
            self.far_freed.next = self.layer[0].far_freed.val();
            self.blocked.next = self.layer[0].blocked.val();
            self.layer[0].tables.next = self.tables.val();
            self.is_pending.next = self.status.val().other_tables
                || !(self.status.val().state.all() || self.status.val().dead);
            self.cable.up.next = self.status.val().state.all().into();
            self.status.next = self.layer[0].status.val();
            self.upsets.next = self.layer[0].upsets.val();
        }
    }
}
