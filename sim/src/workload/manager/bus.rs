//! The host's end of the AXI4-Lite port, one cycle at a time.

use crate::engine::BusPins;
use crate::workload::endpoints::Pause;
use flitsmith_base::Error;
use flitsmith_formats::registers::response::OKAY;
use flitsmith_gen::Bus;
use std::sync::{Arc, Mutex, PoisonError};
use std::task::{Context, Poll};

/// A value that two futures take turns at.
#[derive(Default)]
pub(super) struct Cell<T>(Mutex<T>);

impl<T: Copy> Cell<T> {
    pub fn get(&self) -> T {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn set(&self, value: T) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = value;
    }
}

/// What the host's program and the loop of the run both see.
#[derive(Default)]
pub(super) struct Shared {
    pub pins: Cell<BusPins>,
    pub now: Cell<u64>,
    pub pause: Cell<Pause>,
    pub must_finish: Cell<bool>,
}

pub(super) struct Port(pub Arc<Shared>);

impl Port {
    /// Offers these for one cycle, and gives what the fabric showed in it.
    pub async fn cycle(&self, write: Option<(u32, u32)>, read: Option<u32>) -> BusPins {
        self.0.pins.set(BusPins { write, read, ..self.0.pins.get() });
        let mut is_over = false;
        let pause = |_: &mut Context| match std::mem::replace(&mut is_over, true) {
            true => Poll::Ready(()),
            false => Poll::Pending,
        };
        std::future::poll_fn(pause).await;
        self.0.pins.get()
    }

    /// `None` if the fabric answers with an error.
    pub async fn try_read(&self, address: u32) -> Option<u32> {
        while !self.cycle(None, Some(address)).await.read_ready {}
        loop {
            if let Some((value, response)) = self.cycle(None, None).await.answer {
                return (response == OKAY).then_some(value);
            }
        }
    }
}

impl Bus for Port {
    /// A read that a router's reset has swallowed is tried again.
    async fn read(&mut self, address: u32) -> Result<u32, Error> {
        loop {
            if let Some(value) = self.try_read(address).await {
                return Ok(value);
            }
        }
    }

    async fn write(&mut self, address: u32, value: u32) -> Result<(), Error> {
        while !self.cycle(Some((address, value)), None).await.write_ready {}
        Ok(())
    }

    fn cycles(&self) -> u64 {
        self.0.now.get()
    }
}
