use super::{load, load_for, on_fabric};
use crate::arguments::{BoardCommand, RigArgs, SynthArgs};
use crate::console::{Console, Outcome};
use flitsmith_base::Error;
use flitsmith_fpga::{
    Answer, Boards, Options, Placement, Rig, Trial, UserDesign, Wiring, build, flash, rdma_cost,
    router_cost,
};
use serde_json::json;
use std::time::Instant;

/// Clock edges between two looks at the keyboard.
const STRIDE: usize = 2_000;

fn outcome(Answer { text, json, failure }: Answer) -> Outcome {
    Outcome::new(text, json).failing(failure)
}

pub fn synth(arguments: &SynthArgs, console: &Console) -> Result<Outcome, Error> {
    let &SynthArgs { force, seeds, synth_only, check_netlist, whole_node, .. } = arguments;
    let design = arguments.top.as_deref().map(|top| UserDesign {
        top,
        sources: &arguments.source,
        constraints: arguments.constraints.as_ref(),
        part: arguments.part.as_deref(),
    });
    let (folder, board) = (&arguments.output, arguments.board.as_deref());
    let options = Options { folder, force, seeds, synth_only, check_netlist, whole_node, design };
    // Parts that are built one by one must agree on their links, so only the spec chooses those.
    let every_board = board.filter(|_| arguments.part.is_none());
    on_fabric(load_for(&arguments.spec, every_board, console)?, console, |fabric| {
        match (arguments.router_id, arguments.rdma_id) {
            (Some(id), _) => router_cost(fabric, id, board, &options, console).map(outcome),
            (_, Some(id)) => rdma_cost(fabric, id, board, &options, console).map(outcome),
            _ => build(&Placement::new(fabric, board)?, &options, console).map(outcome),
        }
    })
}

pub fn board(command: &BoardCommand, console: &Console) -> Result<Outcome, Error> {
    match command {
        BoardCommand::Flash { folder, part, keep, more } => {
            let file = flash(folder, part.as_deref(), *keep, more)?;
            Ok(Outcome::new(format!("Loaded {file}."), json!({ "bitstream": file })))
        }
        BoardCommand::Status(ports) => Boards::open(&ports.port)?.status().map(outcome),
        &BoardCommand::Test { ref ports, load, cycles } => {
            let trial = Trial { load, cycles };
            trial.check()?;
            Boards::open(&ports.port)?.test(trial, console).map(outcome)
        }
        BoardCommand::Reroute { spec, ports, cut } => {
            on_fabric(load(spec, console)?, console, |fabric| {
                Boards::open(&ports.port)?.reroute(fabric, cut.as_deref()).map(outcome)
            })
        }
        &BoardCommand::Soak { ref spec, ref board, flits, seed } => {
            on_fabric(load_for(spec, board.as_deref(), console)?, console, |fabric| {
                let absent = || {
                    Error::input(
                        "the fabric has no link between boards",
                        "spread its routers with `[[part]]`",
                    )
                };
                let found =
                    flitsmith_sim::soak(fabric, flits, seed, console)?.ok_or_else(absent)?;
                Ok(Outcome::new(found.to_string(), &found))
            })
        }
        BoardCommand::Sim(arguments) => simulate(arguments, console),
    }
}

fn simulate(arguments: &RigArgs, console: &Console) -> Result<Outcome, Error> {
    on_fabric(load_for(&arguments.spec, arguments.board.as_deref(), console)?, console, |fabric| {
        let wiring = Wiring {
            clocks: arguments.clocks.clone(),
            ber: arguments.ber,
            skew: arguments.skew,
            seed: arguments.seed,
        };
        let mut rig =
            Rig::new(&Placement::new(fabric, arguments.board.as_deref())?, &wiring, console)?;
        let ports: Vec<_> =
            rig.ports().map(|(part, port)| json!({ "part": part, "port": port })).collect();
        let lines: String = rig.ports().map(|(part, port)| format!("{port}  {part}\n")).collect();
        let flags: String = rig.ports().map(|(_, port)| format!(" --port {port}")).collect();
        let text = format!("{lines}Simulating. Try: flitsmith board test{flags}");
        console.announce(Outcome::new(
            text,
            json!({ "boards": ports, "spec": fabric.spec().resolved() }),
        ));

        let ((typed, heard), start) = (std::sync::mpsc::channel(), Instant::now());
        std::thread::spawn(move || {
            std::io::stdin().lines().map_while(Result::ok).try_for_each(|line| typed.send(line))
        });
        while arguments.seconds.is_none_or(|seconds| start.elapsed().as_secs() < seconds) {
            rig.run(STRIDE)?;
            if let Some(Err(error)) = heard.try_recv().ok().map(|line| rig.obey(&line)) {
                console.note(format_args!("{error}; {}", error.fix()));
            }
        }
        Ok(Outcome::default())
    })
}
