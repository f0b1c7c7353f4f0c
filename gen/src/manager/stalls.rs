//! Finds the endpoints that hold up others, and cuts them off.

use super::{Bus, Manager};
use flitsmith_base::Error;
use flitsmith_formats::registers::{ISOLATE, NAMED, SINK, STALLED, STALLED_CLASS_BIT};
use flitsmith_net::EndpointId;
use serde::Serialize;
use std::fmt;

/// A stream that has not moved for `management.stall_timeout` cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Stall {
    /// Its endpoint.
    pub endpoint: usize,
    /// Its message class.
    pub class: usize,
    /// It is a sink that is not ready, and not a source that has stopped in mid-frame.
    pub sink: bool,
    /// When it was found, by [`Bus::cycles`].
    pub found_at: u64,
}

impl fmt::Display for Stall {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let what = if self.sink { "takes no frames" } else { "has stopped in mid-frame" };
        write!(out, "endpoint {} {what}", self.endpoint)
    }
}

impl Manager<'_> {
    /// The stalled stream that is likeliest to be the cause of any others: a source before a sink, as
    /// a sink may only be waiting to send, and a lower message class before a higher one.
    pub async fn stall(&self, bus: &mut impl Bus) -> Result<Option<Stall>, Error> {
        if bus.read(self.address(None, STALLED)).await? == 0 {
            return Ok(None);
        }
        let mut stalls = Vec::new();
        for router in self.fabric.network().routers() {
            stalls.push(bus.read(self.address(Some(router), STALLED)).await?);
        }
        Ok(stalls.into_iter().filter(|value| value & NAMED != 0).min().map(|value| Stall {
            endpoint: value as usize % (1 << STALLED_CLASS_BIT),
            class: (value & !(NAMED | SINK)) as usize >> STALLED_CLASS_BIT,
            sink: value & SINK != 0,
            found_at: bus.cycles(),
        }))
    }

    /// Cuts an endpoint off, or lets it back. While it is cut off, the frames from it and to it are
    /// discarded and counted; one that was under way ends with `error`.
    pub async fn isolate(
        &self,
        bus: &mut impl Bus,
        endpoint: EndpointId,
        is_isolated: bool,
    ) -> Result<(), Error> {
        let network = self.fabric.network();
        if endpoint.index() >= network.endpoint_count() {
            let fix = format!("give one below {}", network.endpoint_count());
            return Err(Error::input(format!("there is no endpoint {endpoint}"), fix));
        }
        let router = network.router_of(endpoint);
        let port = endpoint.index() - network.endpoints(router).start;
        let (address, value) =
            (self.sizes.address(Some(router.index()), ISOLATE.at(port)), is_isolated.into());
        self.write_until(bus, address, value, |read| read == value).await
    }

    /// The stalls for which it has cut endpoints off by itself, since the last call.
    pub fn take_isolated(&mut self) -> Vec<Stall> {
        std::mem::take(&mut self.isolated)
    }

    /// One at a time, so that those which only waited for it can move first.
    pub(super) async fn isolate_stalled(&mut self, bus: &mut impl Bus) -> Result<(), Error> {
        for _ in 0..if self.isolates { self.fabric.network().endpoint_count() } else { 0 } {
            let Some(stall) = self.cause(bus).await? else { break };
            self.isolate(bus, EndpointId::at(stall.endpoint), true).await?;
            self.isolated.push(stall);
            self.await_no_stall(bus).await?;
        }
        Ok(())
    }

    /// Routers tick at different times, so a stall can show up to a timeout before its cause does.
    async fn cause(&self, bus: &mut impl Bus) -> Result<Option<Stall>, Error> {
        let routers = self.sizes.routers;
        let may_be_victim = |stall: &Stall| stall.sink && stall.class > 0;
        let mut stall = self.stall(bus).await?;
        for _ in 0..self.sizes.stall_timeout.div_ceil((routers + 1) * (routers + 2)) {
            if !stall.as_ref().is_some_and(may_be_victim) {
                break;
            }
            stall = self.stall(bus).await?;
        }
        Ok(stall)
    }

    /// Waits, for no longer than a working fabric can stand still.
    pub(super) async fn await_no_stall(&self, bus: &mut impl Bus) -> Result<(), Error> {
        for _ in 0..self.settling_reads() {
            if bus.read(self.address(None, STALLED)).await? == 0 {
                break;
            }
        }
        Ok(())
    }
}
