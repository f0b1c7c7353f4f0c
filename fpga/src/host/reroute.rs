//! The manager, over the serial ports of all the boards.

use super::Boards;
use crate::Answer;
use crate::description::fingerprint;
use crate::self_test::spoilable;
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::registers::{DEAD, LINK};
use flitsmith_formats::self_test_map::{OWN, SPOIL};
use flitsmith_gen::emit::Share;
use flitsmith_gen::{Bus, Fabric, Manager};
use serde_json::json;
use std::task::{Context, Poll, Waker};
use std::time::{Duration, Instant};

/// How long a fabric may take to fall quiet, or a link to die or come back.
const PATIENCE: Duration = Duration::from_secs(30);

/// Sends an access to the board that holds its router, and a broadcast to all. Its time is in
/// milliseconds.
struct Chains<'a> {
    boards: &'a mut Boards,
    start: Instant,
}

impl Chains<'_> {
    fn holders(&mut self, address: u32) -> impl Iterator<Item = &mut super::Connection> {
        let has = move |board: &super::Connection| {
            board
                .about
                .routers
                .iter()
                .any(|router| router.number as u32 == address / board.about.router_stride)
        };
        let is_for_all = !self.boards.0.iter().any(has);
        self.boards.0.iter_mut().filter(move |board| is_for_all || has(board))
    }

    fn read_now(&mut self, address: u32) -> Result<u32, Error> {
        self.holders(address).try_fold(0, |first, board| {
            board.port.read(address).map(|value| if first == 0 { value } else { first })
        })
    }
}

impl Bus for Chains<'_> {
    async fn read(&mut self, address: u32) -> Result<u32, Error> {
        self.read_now(address)
    }

    async fn write(&mut self, address: u32, value: u32) -> Result<(), Error> {
        self.holders(address).try_for_each(|board| board.port.write(address, value))
    }

    fn cycles(&self) -> u64 {
        self.start.elapsed().as_millis() as u64
    }
}

impl Boards {
    /// Routes round the links that are dead. The cable `cut` is first made to fail, and any that an
    /// earlier call cut is let back.
    pub fn reroute(&mut self, fabric: &Fabric, cut: Option<&str>) -> Result<Answer, Error> {
        let mut manager = Manager::new(fabric)?;
        manager.check_writable()?;
        self.check_all_there()?;
        if self.0[0].about.fingerprint != fingerprint(fabric) {
            return Err(Error::input(
                "the board holds another fabric than this spec's",
                "give the spec that it was built from",
            ));
        }
        let cut = cut.map(|name| fabric.cable(name)).transpose()?;
        if cut
            .is_some_and(|[(router, port), _]| fabric.hardware().link(router, port).retry.is_none())
        {
            let fix = "name a cable that has retry, or build with `link.retry = true`";
            return Err(Error::input("that cable cannot be cut", fix));
        }
        let mut awaited = Vec::new();
        for (part, board) in self.0.iter_mut().enumerate() {
            let ends = spoilable(&Share::part(fabric, part));
            let new = cut.and_then(|[near, _]| ends.iter().position(|end| *end == near));
            let old = (board.port.read(OWN | SPOIL)? as u16 as usize)
                .checked_sub(1)
                .filter(|old| Some(*old) != new);
            board.port.write(OWN | SPOIL, new.map_or(0, |index| index as u32 + 1))?;
            awaited.extend(
                [(old, false), (new, true)]
                    .into_iter()
                    .filter_map(|(index, dies)| Some((*ends.get(index?)?, dies))),
            );
        }
        let mut bus = Chains { boards: self, start: Instant::now() };
        for (((router, port), dies), sizes) in
            awaited.into_iter().zip(fabric.hardware().fabric.management.iter().cycle())
        {
            let address = sizes.address(Some(router.index()), LINK.at(port.index()));
            // A cable that does not come back is routed round like any other.
            while (bus.read_now(address)? & DEAD != 0) != dies && bus.start.elapsed() < PATIENCE {}
            if dies && bus.read_now(address)? & DEAD == 0 {
                let fix = "`flitsmith board status` shows the links";
                return Err(Error::new(ErrorKind::Design, "the cut cable is still alive", fix));
            }
        }
        manager.timeout = PATIENCE.as_millis() as u64;
        let Poll::Ready(done) = std::pin::pin!(manager.take_over(&mut bus))
            .poll(&mut Context::from_waker(Waker::noop()))
        else {
            unreachable!("the bus never waits")
        };
        let done = done?;
        let links: Vec<_> = done.dead_links.iter().map(|[a, b]| format!("{a}:{b}")).collect();
        let mut text = format!(
            "Loaded proven tables. Dead links: {}.",
            if links.is_empty() { "none".into() } else { links.join(", ") }
        );
        text.extend(
            (!done.cut_off.is_empty()).then(|| format!(" Endpoints cut off: {:?}.", done.cut_off)),
        );
        Ok(Answer {
            text,
            json: json!({ "dead_links": done.dead_links, "cut_off": done.cut_off, "updown": done.updown }),
            failure: None,
        })
    }
}
