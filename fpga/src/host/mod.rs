//! The host's side of the boards: their status, their test, and their rerouting.

mod counters;
mod port;
mod reroute;
mod trial;

pub use trial::Trial;

use crate::Answer;
use crate::description::{Description, HEAD_WORDS};
use flitsmith_base::{Error, ErrorKind};
use flitsmith_formats::self_test_map::{
    DESCRIPTION, MAGIC, MOST_CABLES, MOST_ENDPOINTS, OWN, STATUS,
};
use port::Port;
use serde_json::json;

struct Connection {
    port: Port,
    about: Description,
}

/// Boards of one fabric, in the order of their parts.
pub struct Boards(Vec<Connection>);

impl Connection {
    fn open(name: &str) -> Result<Self, Error> {
        let mut port = Port::open(name)?;
        let mut words = Vec::new();
        while words.len() < HEAD_WORDS + 2 * Description::counts(&words).iter().sum::<usize>() {
            words.push(port.read(OWN | (DESCRIPTION + words.len() as u32))?);
            let [routers, cables] = Description::counts(&words);
            if words[0] != MAGIC || routers > MOST_ENDPOINTS || cables > MOST_CABLES {
                return Err(port.fault("the board holds no self-test that this version knows"));
            }
        }
        Ok(Self { port, about: Description::from_words(&words) })
    }

    /// Whether it has passed, has failed, is quiet, and has a link that is not up.
    fn verdict(&mut self) -> Result<[bool; 4], Error> {
        self.port.read(OWN | STATUS).map(|status| [0, 1, 2, 3].map(|bit| status >> bit & 1 == 1))
    }
}

impl Boards {
    /// Opens the serial port of each board.
    pub fn open(ports: &[String]) -> Result<Self, Error> {
        let mut boards: Vec<_> =
            ports.iter().map(|name| Connection::open(name)).collect::<Result<_, _>>()?;
        boards.sort_by_key(|board| board.about.part);
        for pair in boards.windows(2) {
            let [a, b] = [&pair[0].about, &pair[1].about];
            if a.fingerprint != b.fingerprint || a.part == b.part {
                let problem = format!(
                    "{} and {} are not two parts of one fabric",
                    pair[0].port.name, pair[1].port.name
                );
                return Err(Error::input(
                    problem,
                    "load each board with its own bitstream from one `flitsmith synth`",
                ));
            }
        }
        Ok(Self(boards))
    }

    fn check_all_there(&self) -> Result<(), Error> {
        let (given, parts) = (self.0.len(), self.0.first().map_or(1, |board| board.about.parts));
        let problem =
            format!("the fabric is on {parts} boards, and {given} of their ports are given");
        (given == parts)
            .then_some(())
            .ok_or_else(|| Error::input(problem, "give ‹port› once for each"))
    }

    /// Reads each board's verdict and counters.
    pub fn status(&mut self) -> Result<Answer, Error> {
        let (mut text, mut rows, mut faults) = (String::new(), Vec::new(), Vec::new());
        for board in &mut self.0 {
            let (verdict, fault) = match board.verdict()? {
                [.., true] => ("failed", Some("a dead link")),
                [_, true, ..] => ("failed", Some("lost or damaged frames")),
                [true, ..] => ("passed", None),
                _ => ("undecided", None),
            };
            faults.extend(fault.map(|fault| format!("{} has {fault}", board.port.name)));
            let why = fault.map_or(String::new(), |fault| format!(": {fault}"));
            let (about, name) = (&board.about, &board.port.name);
            let (part, parts, mhz) = (about.part, about.parts, f64::from(about.clock_khz) / 1e3);
            text += &format!(
                "{name}: part {} of {parts}, at {mhz} MHz; self-test {verdict}{why}\n",
                part + 1
            );
            rows.push(json!({ "port": name, "part": part, "parts": parts, "clock_mhz": mhz, "self_test": verdict }));
        }
        let counters = self.counters()?;
        let json = json!({ "boards": rows, "endpoints": counters.endpoints, "links": counters.links, "cables": counters.cables });
        let fix = "check the cables, and that all boards hold bitstreams from one `flitsmith synth`; \
            `flitsmith board test` judges afresh";
        let failure =
            (!faults.is_empty()).then(|| Error::new(ErrorKind::Design, faults.join("; "), fix));
        Ok(Answer { text: format!("{text}\n{counters}"), json, failure })
    }
}
