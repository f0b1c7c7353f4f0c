//! A closed-loop workload with real bytes, on the model and on the Verilog.
//!
//! Every endpoint but the first is a client. It sends a word to the server at endpoint 0, waits for the
//! word in capitals, and only then sends its next word.

use flitsmith_gen::{Error, Fabric, Silent, Spec};
use flitsmith_sim::{Assembly, Message, Ports, Rtl, Run, State, Workload};
use flitsmith_sim::{simulate_workload, simulate_workload_rtl};

const SERVER: usize = 0;
const WORDS: [&str; 5] = ["a", "frame", "of", "whatever length you like", "arrives"];

#[derive(Default)]
struct Lookups {
    /// By endpoint: the answers that it has had.
    answers: Vec<Vec<String>>,
}

impl Workload for Lookups {
    fn start(&mut self, ports: &mut Ports) -> Result<(), Error> {
        self.answers = vec![Vec::new(); ports.endpoints().len()];
        ports.endpoints().skip(1).try_for_each(|id| ports.send(Message::new(id, SERVER, WORDS[0])))
    }

    fn receive(&mut self, message: Message, ports: &mut Ports) -> Result<(), Error> {
        let Message { source, dest, bytes, .. } = message;
        if dest == SERVER {
            return ports.send(Message::new(SERVER, source, bytes.to_ascii_uppercase()));
        }
        self.answers[dest].push(String::from_utf8_lossy(&bytes).into_owned());
        match WORDS.get(self.answers[dest].len()) {
            Some(&word) => ports.send(Message::new(dest, SERVER, word)),
            None => Ok(()),
        }
    }

    fn state(&self, _now: u64) -> State {
        let is_done = self.answers.iter().skip(1).all(|answers| answers.len() == WORDS.len());
        if is_done { State::Done } else { State::Waiting }
    }
}

/// Runs it on both engines, and says what the last client got and when the run ended.
pub fn on_both_engines() -> Result<[String; 2], Error> {
    let spec = Spec::from_toml("[topology]\nkind = 'mesh'\ndims = [2, 2]", &[])?;
    let (fabric, run) = (Fabric::new(spec, &Silent)?, Run::default());
    let rtl = Rtl::new(&fabric, Assembly::Auto)?;
    let [model, verilog] = [false, true].map(|on_rtl| {
        let mut lookups = Lookups::default();
        let report = match on_rtl {
            false => simulate_workload(&fabric, &run, &mut lookups, &Silent)?,
            true => simulate_workload_rtl(&rtl, &run, &mut lookups, true, &Silent)?,
        };
        let line = format!("{} after {} cycles", lookups.answers[3].join(" "), report.total_cycles);
        report.failure().map_or(Ok(line), Err)
    });
    Ok([model?, verilog?])
}

fn main() -> Result<(), Error> {
    let [model, verilog] = on_both_engines()?;
    println!("model:   {model}\nVerilog: {verilog}");
    Ok(())
}
