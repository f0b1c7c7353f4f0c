//! The manager against registers that are scripted.

use flitsmith_gen::{Bus, Error, Fabric, Manager, Silent, Spec};
use flitsmith_hdl::ManagementParams;
use flitsmith_hdl::registers::{ALARM, BUSY, FLUSH, LINK, MID_FRAME, NAMED, PAUSE};
use flitsmith_net::EndpointId;
use std::task::{Context, Poll, Waker};

/// Router 0 has a dead link, and endpoint 2 has stopped in mid-frame.
struct Stuck {
    sizes: ManagementParams,
    reads: u64,
    writes: Vec<(u32, u32)>,
}

impl Bus for Stuck {
    async fn read(&mut self, address: u32) -> Result<u32, Error> {
        self.reads += 1;
        let answers = [
            (None, ALARM.index, if self.writes.is_empty() { NAMED } else { 0 }),
            (Some(0), LINK.at(1), 4),
            (None, BUSY.index, 1),
            (None, MID_FRAME.index, NAMED | 2),
        ];
        let answer =
            answers.iter().find(|(router, word, _)| self.sizes.address(*router, *word) == address);
        Ok(answer.map_or(0, |answer| answer.2))
    }

    async fn write(&mut self, address: u32, value: u32) -> Result<(), Error> {
        self.writes.push((address, value));
        Ok(())
    }

    fn cycles(&self) -> u64 {
        1_000 * self.reads
    }
}

#[test]
fn a_timeout_names_the_stuck_endpoint_and_leaves_the_tables_alone() {
    let text = "topology = { kind = 'ring', routers = 4 }\nmanagement.writable_tables = true";
    let fabric = Fabric::new(Spec::from_toml(text, &[]).unwrap(), &Silent).unwrap();
    let sizes = fabric.hardware().fabric.management.unwrap();
    let (mut bus, mut manager) =
        (Stuck { sizes, reads: 0, writes: Vec::new() }, Manager::new(&fabric).unwrap());
    let outcome =
        std::pin::pin!(manager.repair(&mut bus)).poll(&mut Context::from_waker(Waker::noop()));
    let Poll::Ready(Err(error)) = outcome else { panic!("it did not time out") };
    assert!(error.to_string().contains("endpoint 2 is in mid-frame"));
    let pause = sizes.address(None, PAUSE.index);
    assert_eq!(bus.writes[1..], [(pause, 1), (pause, 0)]);
}

#[test]
fn a_tree_is_written_between_a_flush_and_its_release() {
    let text = "topology = { kind = 'ring', routers = 4 }\nmanagement.writable_tables = true";
    let spec = Spec::from_toml(text, &["collective.trees=2".into()]).unwrap();
    let fabric = Fabric::new(spec, &Silent).unwrap();
    let sizes = fabric.hardware().fabric.management.unwrap();
    let (mut bus, mut manager) =
        (Stuck { sizes, reads: 0, writes: Vec::new() }, Manager::new(&fabric).unwrap());
    let outcome = std::pin::pin!(manager.set_tree(&mut bus, 1, &[EndpointId(2)]))
        .poll(&mut Context::from_waker(Waker::noop()));
    assert!(matches!(outcome, Poll::Ready(Ok(()))));

    let [pause, flush] = [PAUSE, FLUSH].map(|register| sizes.address(None, register.index));
    // Router 2 has its endpoint as a child, no parent, and a patience of two ticks.
    let tree = (0..4).map(|router| {
        (
            sizes.address(Some(router), sizes.first_tree_word() + 1),
            if router == 2 { 2 << 6 | 1 } else { 0 },
        )
    });
    let expected = [(pause, 1), (flush, 2)].into_iter().chain(tree).chain([(flush, 0), (pause, 0)]);
    assert_eq!(bus.writes, Vec::from_iter(expected));
}
