//! A user's own workload, through the library.

#[allow(dead_code, reason = "its `main` is not called")]
#[path = "../../examples/workload/main.rs"]
mod example;

use flitsmith::sim::Status;
use flitsmith::{Assembly, Error, Fabric, Message, Ports, Rtl, Run, Silent, Spec, State, Workload};
use flitsmith::{simulate_workload, simulate_workload_rtl};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

fn fabric(keys: &str) -> Fabric {
    let keys: Vec<_> = keys.split_whitespace().map(String::from).collect();
    Fabric::new(Spec::built_in(&keys).unwrap(), &Silent).unwrap()
}

#[test]
fn the_example_gets_its_answers_in_the_same_cycle_on_both_engines() {
    let [model, verilog] = example::on_both_engines().unwrap();
    assert!(model.starts_with("A FRAME OF WHATEVER LENGTH YOU LIKE ARRIVES after"), "{model}");
    assert_eq!(model, verilog);
}

/// Each endpoint sends a message to the one opposite. Each answers with one that is a byte shorter.
#[derive(Clone)]
struct Countdown<'a> {
    endpoints: usize,
    from: usize,
    /// The empty messages that have arrived at all the endpoints, and that have yet to at its own.
    ended: &'a AtomicUsize,
    awaited: usize,
    forks: bool,
}

fn bytes(length: usize) -> Vec<u8> {
    (0..length).map(|index| (index * 37 + length) as u8).collect()
}

impl Workload for Countdown<'_> {
    fn start(&mut self, ports: &mut Ports) -> Result<(), Error> {
        self.awaited = ports.endpoints().len();
        let message = |id| Message::new(id, self.endpoints - 1 - id, bytes(self.from));
        ports.endpoints().try_for_each(|id| ports.send(message(id)))
    }

    fn receive(&mut self, message: Message, ports: &mut Ports) -> Result<(), Error> {
        assert_eq!(message.bytes, bytes(message.bytes.len()));
        let Some(length) = message.bytes.len().checked_sub(1) else {
            self.awaited -= 1;
            self.ended.fetch_add(1, Relaxed);
            return Ok(());
        };
        ports.send(Message::new(message.dest, message.source, bytes(length)))
    }

    fn state(&self, _: u64) -> State {
        if self.awaited == 0 { State::Done } else { State::Waiting }
    }

    fn fork(&self) -> Option<Box<dyn Workload + '_>> {
        self.forks.then(|| Box::new(self.clone()) as _)
    }
}

#[test]
fn bytes_of_every_length_survive_retries_in_lockstep() {
    let fabric = fabric(
        "topology.kind=mesh topology.dims=[2] router.data_bits=96 router.user_bits=3 link.retry=true router.end_to_end_crc=true",
    );
    let (mut run, ended) = (Run::default(), AtomicUsize::new(0));
    (run.stall, run.faults.ber) = (0.2, 1e-4);
    let mut workload =
        Countdown { endpoints: 2, from: 60, ended: &ended, awaited: 0, forks: false };
    let rtl = Rtl::new(&fabric, Assembly::Auto).unwrap();
    let report = simulate_workload_rtl(&rtl, &run, &mut workload, true, &Silent).unwrap();
    assert!(report.failure().is_none() && report.retries > 0, "{report}");
    assert_eq!((report.packets.delivered, ended.load(Relaxed)), (2 * 61, 2));
}

#[test]
fn forks_and_threads_change_no_figure() {
    let fabric = fabric("topology.kind=torus topology.dims=[24,24]");
    let report = |threads, forks| {
        let (mut run, ended) = (Run::default(), AtomicUsize::new(0));
        run.threads = Some(threads);
        let mut workload = Countdown { endpoints: 576, from: 5, ended: &ended, awaited: 0, forks };
        let report = simulate_workload(&fabric, &run, &mut workload, &Silent).unwrap();
        assert_eq!(ended.load(Relaxed), 576);
        report
    };
    let alone = report(1, false);
    assert!(alone.failure().is_none() && report(2, false) == alone && report(2, true) == alone);
}

/// Sends one message in a cycle, and then waits for so many.
struct Late {
    message: Option<Message>,
    cycle: u64,
    awaited: usize,
}

impl Workload for Late {
    fn step(&mut self, ports: &mut Ports) -> Result<(), Error> {
        self.message.take_if(|_| ports.now() == self.cycle).map_or(Ok(()), |it| ports.send(it))
    }

    fn receive(&mut self, _: Message, _: &mut Ports) -> Result<(), Error> {
        self.awaited -= 1;
        Ok(())
    }

    fn state(&self, _: u64) -> State {
        match self.message {
            Some(_) => State::IdleUntil(self.cycle),
            None if self.awaited > 0 => State::Waiting,
            None => State::Done,
        }
    }
}

#[test]
fn idle_cycles_are_skipped_and_mistakes_are_named() {
    let fabric = fabric("topology.kind=mesh topology.dims=[2,2]");
    let run = |message, cycle, awaited| {
        let mut late = Late { message: Some(message), cycle, awaited };
        simulate_workload(&fabric, &Run::default(), &mut late, &Silent)
    };
    let [soon, late] = [0, 1 << 40].map(|cycle| run(Message::new(0, 3, "x"), cycle, 1).unwrap());
    assert_eq!(late.total_cycles - soon.total_cycles, 1 << 40);

    let starved = run(Message::new(0, 3, "x"), 0, 2).unwrap();
    assert_eq!(starved.status, Status::Deadlock);
    assert!(starved.failure().unwrap().to_string().contains("waits for a message"));

    let too_long = Message::new(0, 3, vec![0; 1 << 20]);
    for (message, words) in [
        (Message::new(0, 4, ""), "cannot be 4"),
        (Message::new(9, 0, ""), "cannot be 9"),
        (too_long, "flits"),
    ] {
        assert!(run(message, 0, 1).unwrap_err().to_string().contains(words));
    }
}

/// Holds the sink of endpoint 3, and sends it a message every 500 cycles until one arrives.
struct Insistent {
    held_until: u64,
    arrived_in: Option<u64>,
}

impl Workload for Insistent {
    fn start(&mut self, ports: &mut Ports) -> Result<(), Error> {
        ports.hold(3, 0, self.held_until)
    }

    fn step(&mut self, ports: &mut Ports) -> Result<(), Error> {
        let is_due = self.arrived_in.is_none() && ports.now().is_multiple_of(500);
        if is_due { ports.send(Message::new(0, 3, [7; 800])) } else { Ok(()) }
    }

    fn receive(&mut self, _: Message, ports: &mut Ports) -> Result<(), Error> {
        self.arrived_in.get_or_insert(ports.now());
        Ok(())
    }

    fn state(&self, _: u64) -> State {
        if self.arrived_in.is_some() { State::Done } else { State::Busy }
    }
}

#[test]
fn a_long_hold_is_no_deadlock_and_one_without_an_end_is_no_hang() {
    let fabric = fabric("topology.kind=mesh topology.dims=[2,2]");
    let run = |held_until| {
        let mut workload = Insistent { held_until, arrived_in: None };
        let report = simulate_workload(&fabric, &Run::default(), &mut workload, &Silent).unwrap();
        (report.failure().map(|it| it.to_string()), workload.arrived_in)
    };
    assert_eq!(run(20_000), (None, Some(20_099)));
    assert!(run(u64::MAX).0.unwrap().contains("holds 1 of the sinks"));
}
