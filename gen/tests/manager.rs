//! The manager against registers that are scripted.

use flitsmith_formats::ManagementParams;
use flitsmith_formats::registers::*;
use flitsmith_gen::{Bus, Error, Fabric, Manager, Silent, Spec};
use flitsmith_net::EndpointId;
use std::task::{Context, Poll, Waker};

/// A router, or all; a word; and what it reads.
type Answer = (Option<usize>, usize, u32);

/// A word reads what was last written to it if there is no answer for it. The alarm can be cleared.
struct Script {
    sizes: ManagementParams,
    answers: Vec<Answer>,
    reads: u64,
    writes: Vec<(u32, u32)>,
}

impl Bus for Script {
    async fn read(&mut self, address: u32) -> Result<u32, Error> {
        self.reads += 1;
        let is_at = |router, word| self.sizes.address(router, word) == address;
        let answer = self.answers.iter().find(|it| is_at(it.0, it.1)).map(|it| it.2);
        let written = self.writes.iter().rfind(|it| it.0 == address).map(|it| it.1);
        Ok(answer.or(written).unwrap_or(0))
    }

    async fn write(&mut self, address: u32, value: u32) -> Result<(), Error> {
        self.answers.retain(|it| it.1 != ALARM.index);
        if address == self.sizes.address(Some(2), ISOLATE.at(0)) {
            self.answers.retain(|it| it.1 != STALLED.index);
        }
        self.writes.push((address, value));
        Ok(())
    }

    fn cycles(&self) -> u64 {
        1_000 * self.reads
    }
}

fn ring(keys: &str, answers: &[Answer]) -> (Fabric, Script) {
    let text = format!("topology = {{ kind = 'ring', routers = 4 }}\n{keys}");
    let fabric = Fabric::new(Spec::from_toml(&text, &[]).unwrap(), &Silent).unwrap();
    let sizes = fabric.hardware().fabric.management.unwrap();
    (fabric, Script { sizes, answers: answers.into(), reads: 0, writes: Vec::new() })
}

fn finish<T>(work: impl Future<Output = T>) -> T {
    match std::pin::pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(outcome) => outcome,
        Poll::Pending => panic!("the script never waits"),
    }
}

#[test]
fn a_timeout_names_the_stuck_endpoint_and_leaves_the_tables_alone() {
    let answers = [
        (None, ALARM.index, NAMED),
        (Some(0), LINK.at(1), DEAD),
        (None, BUSY.index, 1),
        (None, MID_FRAME.index, NAMED | 2),
    ];
    let (fabric, mut bus) = ring("management.writable_tables = true", &answers);
    let error = finish(Manager::new(&fabric).unwrap().repair(&mut bus)).unwrap_err();
    assert!(error.to_string().contains("endpoint 2 is in mid-frame"));
    let (pause, words) = (bus.sizes.address(None, PAUSE.index), 1 << bus.sizes.word_bits());
    assert!(bus.writes.contains(&(pause, 1)) && bus.writes.last() == Some(&(pause, 0)));
    assert!(bus.writes.iter().all(|(at, _)| *at as usize / 4 % words < FIRST_PORT));
}

#[test]
fn a_tree_is_written_between_a_flush_and_its_release() {
    let (fabric, mut bus) = ring("management.writable_tables = true\ncollective.trees = 2", &[]);
    finish(Manager::new(&fabric).unwrap().set_tree(&mut bus, 1, &[EndpointId(2)])).unwrap();
    let sizes = bus.sizes;
    let [pause, flush, state] = [PAUSE, FLUSH, TABLES].map(|it| sizes.address(None, it.index));
    // Router 2 has its endpoint as a child, no parent, and a patience of two ticks.
    let tree = (0..4).map(|router| {
        (
            sizes.address(Some(router), sizes.first_tree_word() + 1),
            if router == 2 { 2 << 6 | 1 } else { 0 },
        )
    });
    let before = [(state, 1), (state, 2), (pause, 1), (flush, 2)];
    let expected = before.into_iter().chain(tree).chain([(flush, 0), (state, 2), (pause, 0)]);
    assert_eq!(bus.writes, Vec::from_iter(expected));
}

#[test]
fn a_group_is_rewritten_while_the_fabric_is_paused() {
    let keys =
        "management.writable_tables = true\nmulticast = [{ members = [0] }, { members = [0] }]";
    let (fabric, mut bus) = ring(keys, &[]);
    let mut manager = Manager::new(&fabric).unwrap();
    finish(manager.set_group(&mut bus, 1, &[])).unwrap();
    let (sizes, built) = (bus.sizes, &fabric.groups().unwrap().ports[0]);
    let word = |router: usize| {
        (sizes.address(Some(router), sizes.first_group_word()), built[router].0 as u32)
    };
    let [pause, state] = [PAUSE, TABLES].map(|it| sizes.address(None, it.index));
    let before = [(state, 1), (state, 2), (pause, 1)];
    let expected = before.into_iter().chain((0..4).map(word)).chain([(state, 2), (pause, 0)]);
    assert_eq!(bus.writes, Vec::from_iter(expected));
    assert!(finish(manager.set_group(&mut bus, 0, &[EndpointId(4)])).is_err());
}

#[test]
fn a_stalled_endpoint_is_named_and_cut_off_only_if_that_is_allowed() {
    let stalled = NAMED | SINK | 2;
    let answers = [(None, STALLED.index, stalled), (Some(2), STALLED.index, stalled)];
    let (fabric, mut bus) = ring("management.enabled = true", &answers);
    let mut manager = Manager::new(&fabric).unwrap();
    let stall = finish(manager.stall(&mut bus)).unwrap().unwrap();
    assert_eq!(stall.to_string(), "endpoint 2 takes no frames");
    assert!(finish(manager.repair(&mut bus)).unwrap().is_none() && bus.writes.is_empty());
    manager.isolates = true;
    finish(manager.repair(&mut bus)).unwrap();
    assert_eq!(bus.writes, [(bus.sizes.address(Some(2), ISOLATE.at(0)), 1)]);
    assert_eq!(manager.take_isolated()[0].endpoint, 2);
}
