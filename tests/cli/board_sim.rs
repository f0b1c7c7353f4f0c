//! The host's commands against simulated boards.

use crate::user::{User, cases, number};
use serde_json::{Value, json};
use serialport::{SerialPort, TTYPort};
use std::io::Write;
use std::process::{Child, Stdio};

const RING: &str = "examples/boards/ring-of-four.toml";

struct Simulation {
    user: User,
    child: Child,
    ports: String,
}

impl Simulation {
    fn start(arguments: &str) -> Self {
        let user = User::new();
        let mut command = user.command(&format!("board sim {arguments} --json"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut printed =
            serde_json::Deserializer::from_reader(child.stdout.as_mut().unwrap()).into_iter();
        let started: Value = printed.next().unwrap().unwrap();
        let boards = started["boards"].as_array().unwrap_or_else(|| panic!("{started}"));
        let ports = boards.iter().map(|board| format!(" --port {}", board["port"])).collect();
        Self { user, child, ports }
    }

    fn board(&self, status: i32, line: &str) -> Value {
        self.user.exits(status, &format!("board {line} {}", self.ports))
    }

    /// Types a line, and waits until so many ends of links are up.
    fn after(&mut self, line: &str, up: usize) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{line}").unwrap();
        let has_settled = |_| {
            let output = self.user.run(&format!("board status --json {}", self.ports));
            let status: Value = serde_json::from_slice(&output.stdout).unwrap();
            status["links"].as_array().unwrap().iter().filter(|end| end["link"] == "up").count()
                == up
        };
        assert!((0..10).any(has_settled), "after `{line}`");
    }

    fn passes(&self) -> Value {
        let result = self.board(0, "test --cycles 20000 --load 0.02");
        assert!(number(&result, "/packets/delivered") > 100.0 && result["packets"]["lost"] == 0);
        result
    }
}

impl Drop for Simulation {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

#[test]
fn one_board_passes_and_is_routed_round_a_cut() {
    let spec = "examples/ring.toml management.writable_tables=true";
    let simulation = Simulation::start(&format!("{spec} --board ulx3s-85f"));
    let result = simulation.board(0, "test --cycles 20000 --load 0.3");
    assert!(
        (number(&result, "/accepted") - 0.3).abs() < 0.02
            && number(&result, "/errors_injected") > 100.0
    );
    assert!((12.0..25.0).contains(&number(&result, "/latency/mean")));
    assert_eq!(simulation.board(0, "status")["boards"][0]["self_test"], "passed");

    assert_eq!(
        simulation.board(0, &format!("reroute {spec} --cut 0:1"))["dead_links"],
        json!([[0, 1]])
    );
    simulation.passes();
    assert_eq!(simulation.board(0, &format!("reroute {spec}"))["dead_links"], json!([]));
    simulation.board(2, &format!("reroute {spec} topology.routers=5"));
}

fn four_boards_lose_nothing(clocks: &str) -> Simulation {
    let mut simulation = Simulation::start(&format!("{RING} {clocks}"));
    simulation.after("", 8);
    let result = simulation.passes();
    assert!(number(&result, "/results_checked") > 20.0 && result["wrong"] == 0);
    simulation
}

#[test]
#[ignore = "takes a minute"]
fn four_boards_with_clocks_200_ppm_apart_then_unrelated_and_unplugged() {
    four_boards_lose_nothing("--clocks 50,50.01,50,49.99");
    let mut simulation =
        four_boards_lose_nothing("--clocks 50,37.3,61.1,44.9 --skew 2 --ber 1e-4 --seed 7");
    simulation.after("unplug 0:1", 6);
    assert_eq!(simulation.board(1, "status")["boards"][0]["self_test"], "failed");
    assert!(number(&simulation.board(1, "test --cycles 5000 --load 0.02"), "/packets/lost") > 0.0);
    assert_eq!(simulation.board(0, &format!("reroute {RING}"))["dead_links"], json!([[0, 1]]));
    simulation.after("plug 0:1", 8);
    simulation.board(0, &format!("reroute {RING}"));
    simulation.after("reset south", 8);
    simulation.board(0, &format!("reroute {RING}"));
    simulation.passes();
}

#[test]
fn a_dead_link_fails_the_status_even_without_management() {
    let simulation = Simulation::start("tests/cases/mismatch.toml management.enabled=false");
    let becomes = |code| {
        let line = format!("board status {}", simulation.ports);
        (0..50)
            .map(|_| simulation.user.run(&line))
            .find(|it| it.status.code() == Some(code))
            .unwrap()
    };
    becomes(0);
    writeln!(simulation.child.stdin.as_ref().unwrap(), "unplug 0:1").unwrap();
    assert!(String::from_utf8_lossy(&becomes(1).stderr).contains("has a dead link"));
}

#[test]
fn the_self_test_measures_a_cables_error_rate_and_shows_a_failed_lane() {
    let mut simulation = Simulation::start("tests/cases/mismatch.toml --skew 2 --ber 2e-4");
    simulation.after("", 2);
    let result = simulation.board(0, "test --cycles 100000 --load 0.02");
    for cable in result["cables"].as_array().unwrap() {
        assert!((number(cable, "/error_rate") / 2e-4 - 1.0).abs() < 0.35, "{cable}");
    }
    writeln!(simulation.child.stdin.as_ref().unwrap(), "fail 0:1 2").unwrap();
    let has_two_lanes = |_| simulation.board(0, "status")["cables"][1]["lanes_up"] == 2;
    assert!((0..20).any(has_two_lanes));
    simulation.passes();
}

/// What the port sends over and over, and the complaint.
fn is_no_board((noise, complaint): (&'static [u8], &str)) {
    let (mut near, far) = TTYPort::pair().unwrap();

    std::thread::spawn(move || {
        loop {
            let _ = near.write(noise);
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
    });
    assert!(
        User::new()
            .complaint(3, &format!("board test --port {}", far.name().unwrap()))
            .contains(complaint)
    );
}

cases! { is_no_board:
    a_silent_port => (b"", "does not answer"),
    a_garbled_port => (b"\xc1login: ", "garbled"),
}
