//! The routers' part of a cycle: flits and credits leave them.

use super::cells::Cells;
use super::flit::{Flit, Step};
use super::multicast::Slot;
use super::router::Exits;
use super::wiring::{FarEnd, Place};
use super::{GRANT_TO_CREDIT, Model};
use crate::engine::injector::LinkFault;
use flitsmith_formats::registers::FLITS;
use flitsmith_net::RouterId;

impl Model<'_> {
    pub(super) fn step_routers(&mut self, now: u64) {
        let mut routers = std::mem::take(&mut self.routers);
        let flit_cycle = now + 1 + u64::from(self.params.router.pipeline.has_switch_stage);
        let is_watched = self.wires.is_some() || self.params.management.is_some();
        match !is_watched && self.injector.is_none() && self.multicast.is_empty() {
            true => routers.step(now, &mut Links::<true> { model: self, now, flit_cycle }),
            false => routers.step(now, &mut Links::<false> { model: self, now, flit_cycle }),
        }
        self.routers = routers;
    }

    /// Puts a copy of the flit in `cell` on an output in `flit_cycle`, and frees the cell.
    #[inline(always)]
    pub(super) fn send<const BARE: bool>(
        &mut self,
        flit_cycle: u64,
        output: usize,
        cell: u32,
        vc: u8,
    ) {
        self.cells.release(cell);
        let flit = &self.cells[cell].flit;
        let copy = || Flit { vc, ..flit.clone() };
        match self.far_ends[output] {
            FarEnd::Endpoint(at) => self.adapters[at as usize].store(flit_cycle + 1, flit, vc),
            FarEnd::Layer { cable } => {
                self.cables[cable as usize].shown_by_router(flit_cycle).0 = Some(copy())
            }
            FarEnd::Router { place, latency, shard } => {
                self.monitor.flit(output, flit_cycle, flit.summary());
                let seen = self.seen(flit_cycle, latency);
                if BARE {
                    return self.flits.post_with(shard, seen, || (place.at, copy()));
                }
                let mut flit = copy();
                self.show(flit_cycle, output, &flit);
                let fault = self
                    .injector
                    .as_mut()
                    .map(|it| it.fault_at(self.first_port + output, flit_cycle));
                if let Some(LinkFault::Flips(bits)) = fault {
                    flit.flip(&bits, self.payload);
                }
                self.flits.post(shard, seen, (place.at, flit));
            }
        }
    }

    /// Puts a credit for an input's VC on its link in `credit_cycle`.
    #[inline(always)]
    pub(super) fn return_credit<const BARE: bool>(
        &mut self,
        credit_cycle: u64,
        input: usize,
        vc: u8,
    ) {
        match self.far_ends[input] {
            FarEnd::Endpoint(at) => self.ingress_credits.add(credit_cycle + 1, (at, vc)),
            FarEnd::Layer { cable } => {
                self.cables[cable as usize].shown_by_router(credit_cycle).1 = Some(vc)
            }
            FarEnd::Router { place, latency, shard } => {
                self.credits.post(shard, credit_cycle + u64::from(latency), (place.at, vc));
                if let Some(wires) = self.wires.as_mut().filter(|_| !BARE) {
                    let Place { router, port, .. } = self.places[input];
                    wires.at(credit_cycle, RouterId(router), port).credit = Some(vc);
                }
            }
        }
    }

    /// The cycle in which the router at the far end of a link takes a flit.
    #[inline(always)]
    fn seen(&self, flit_cycle: u64, latency: u16) -> u64 {
        flit_cycle + u64::from(latency) - u64::from(self.params.router.pipeline.has_bypass)
    }

    fn show(&mut self, flit_cycle: u64, output: usize, flit: &Flit) {
        if let (Some(wires), Place { router, port, .. }) = (&mut self.wires, self.places[output]) {
            wires.at(flit_cycle, RouterId(router), port).flit = Some(flit.clone());
        }
    }
}

/// The links in one cycle. With `BARE` nothing watches, counts, shares or damages them.
struct Links<'m, 'a, const BARE: bool> {
    model: &'m mut Model<'a>,
    now: u64,
    /// That in which a flit that leaves its queue now is on its link.
    flit_cycle: u64,
}

impl<const BARE: bool> Exits for Links<'_, '_, BARE> {
    #[inline(always)]
    fn cells(&mut self) -> &mut Cells {
        &mut self.model.cells
    }

    #[inline(always)]
    fn depart(&mut self, cell: u32, step: Step) {
        let (model, flit_cycle, output) = (&mut *self.model, self.flit_cycle, step.output());
        if !BARE {
            let Place { router, port, .. } = model.places[output];
            model.count_upsets(flit_cycle + 1, router, step.upsets);
            // Only a table that management has written discards.
            if step.discards {
                return model.cells.release(cell);
            }
            model.count(flit_cycle + 1, router, FLITS.at(port.index()));
            model.book(output, flit_cycle, Slot::Flit);
        }
        match model.far_ends[output] {
            FarEnd::Router { place, latency, shard }
                if shard == model.shard && (BARE || model.injector.is_none()) =>
            {
                let flit = &mut model.cells[cell].flit;
                flit.vc = step.vc;
                model.monitor.flit(output, flit_cycle, flit.summary());
                if !BARE && model.wires.is_some() {
                    let flit = flit.clone();
                    model.show(flit_cycle, output, &flit);
                }
                model.arriving.add(model.seen(flit_cycle, latency), (place.at, cell));
            }
            _ => model.send::<BARE>(flit_cycle, output, cell, step.vc),
        }
    }

    #[inline(always)]
    fn credit(&mut self, input: usize, vc: u8) {
        if !BARE {
            self.model.book(input, self.now + GRANT_TO_CREDIT, Slot::Credit);
        }
        self.model.return_credit::<BARE>(self.now + GRANT_TO_CREDIT, input, vc);
    }
}
