//! Pauses the endpoints, and waits until no frame is left in the fabric.
//!
//! A sink may take a request only once it has sent its reply, so the message classes are paused one
//! after the other, those whose sinks wait for others first. That order is not in the spec. The manager
//! starts from the highest class down, and moves a class that it finds held up to the front.

use super::{Bus, Manager};
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::registers::{
    BUSY, FIRST_CLASS_BIT, MID_FRAME, NAMED, PAUSE, STALLED, WAITING,
};

impl Manager<'_> {
    /// Ends with every router paused and quiet, unless one has been reset meanwhile.
    pub(super) async fn drain(&mut self, bus: &mut impl Bus, deadline: u64) -> Result<(), Error> {
        let mut reads = self.settling_reads();
        loop {
            let mut paused = 0;
            for class in &self.pause_order[..self.pause_order.len() - 1] {
                paused |= 1 << (FIRST_CLASS_BIT + class);
                self.pause(bus, paused).await?;
                self.falls_quiet(bus, reads, deadline).await?;
            }
            bus.write(self.address(None, PAUSE), 1).await?;
            if self.falls_quiet(bus, reads, deadline).await? || self.was_reset(bus).await? {
                return Ok(());
            } else if bus.cycles() > deadline {
                return Err(self.not_quiet(bus).await?);
            }
            let waiting = bus.read(self.address(None, WAITING)).await?;
            if waiting != 0 || bus.read(self.address(None, STALLED)).await? != 0 {
                self.pause_order.sort_by_key(|class| waiting >> class & 1 == 0);
                // A sink that was only waiting for a paused source moves now, and is not cut off.
                self.pause(bus, 0).await?;
                self.await_no_stall(bus).await?;
                self.isolate_stalled(bus).await?;
            }
            reads *= 2;
        }
    }

    /// About as many reads as take the longest time for which a working fabric can stand still.
    pub(super) fn settling_reads(&self) -> usize {
        self.fabric.longest_silence().div_ceil(self.sizes.routers + 4).max(2)
    }

    /// Once a load has begun, only routers that were reset may let their endpoints send.
    async fn pause(&self, bus: &mut impl Bus, classes: u32) -> Result<(), Error> {
        if !self.is_loading {
            return bus.write(self.address(None, PAUSE), classes).await;
        }
        for &router in &self.claimed {
            bus.write(self.address(Some(router), PAUSE), classes).await?;
        }
        Ok(())
    }

    /// Each read says whether any router was busy since the read before, so a flit cannot slip past.
    async fn falls_quiet(
        &self,
        bus: &mut impl Bus,
        reads: usize,
        deadline: u64,
    ) -> Result<bool, Error> {
        let busy = self.address(None, BUSY);
        bus.read(busy).await?;
        for _ in 0..reads {
            if bus.read(busy).await? == 0 {
                return Ok(true);
            } else if bus.cycles() > deadline {
                break;
            }
        }
        Ok(false)
    }

    async fn not_quiet(&self, bus: &mut impl Bus) -> Result<Error, Error> {
        let open = bus.read(self.address(None, MID_FRAME)).await?;
        let (cause, fix) = match (self.stall(bus).await?, open) {
            (Some(stall), _) => (stall.to_string(), "mend it, or cut it off with `isolate`"),
            (None, 0) => ("a sink is not taking its frames".into(), "make every sink ready"),
            (None, _) => {
                (format!("endpoint {} is in mid-frame", open & !NAMED), "let it end its frame")
            }
        };
        let problem = format!("the fabric did not fall quiet in time: {cause}");
        Ok(Error::new(ErrorKind::Design, problem, fix))
    }
}
