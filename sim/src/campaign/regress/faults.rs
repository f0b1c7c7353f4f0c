//! The fault campaign: short runs in which cuts, repairs, resets, upsets and stopped endpoints come
//! close together, under requests with replies and collectives.

use super::case::Case;
use super::draw;
use super::draw::Choice;
use crate::campaign::simulation::Simulation;
use crate::run::Run;
use flitsmith_base::Silent;
use flitsmith_gen::Fabric;
use flitsmith_spec::Spec;
use rand::seq::{IndexedRandom, IteratorRandom};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// For each run in lockstep, there are this many in the model alone.
pub const MODEL_RUNS_EACH: usize = 20;
/// The runs in lockstep that share a fabric, and so a build.
const RUNS_A_BUILD: usize = 10;
const CYCLES: u64 = 3_000;

const KEYS: &[Choice] = &[
    (
        "topology",
        &[
            "{ kind = 'ring', routers = 3, endpoints_per_router = 2 }",
            "{ kind = 'ring', routers = 4 }",
            "{ kind = 'ring', routers = 8 }",
            "{ kind = 'mesh', dims = [3] }",
            "{ kind = 'torus', dims = [3, 3] }",
            "{ kind = 'hyperx', dims = [3], trunks = [2], endpoints_per_router = 1 }",
            "{ kind = 'dragonfly', routers_per_group = 2, global_links = 1 }",
            "{ kind = 'leaf-spine', leaves = 3, spines = 2, endpoints_per_router = 1 }",
        ],
    ),
    (
        "routing.algorithm",
        &["", "", "", "updown", "ecmp", "minimal-adaptive", "ugal", "fatpaths", "fatpaths", "lmc"],
    ),
    ("routing.migration", &["", "true"]),
    ("router.data_bits", &["32"]),
    ("router.buffer_flits", &["4", "8"]),
    ("router.queueing", &["", "", "banked", "voq"]),
    ("router.memory", &["", "", "block"]),
    ("router.pipeline", &["", "", "", "3"]),
    ("router.message_classes", &["", "2"]),
    ("congestion.control", &["", "", "", "true"]),
    ("multicast", &["", "", "", "[{ members = ['0-2'] }]"]),
    ("router.ecc", &["", "true"]),
    ("router.end_to_end_crc", &["", "", "true"]),
    ("link.latency", &["", "", "6"]),
    ("link.retry", &["true"]),
    ("link.fec", &["", "", "true"]),
    ("management.enabled", &["true"]),
    ("management.writable_tables", &["true", "true", "true", "true", ""]),
    ("management.counter_bits", &["", "8"]),
    ("management.stall_timeout", &["2500"]),
    ("collective.trees", &["", "1", "1", "2"]),
    ("collective.timeout", &["300"]),
];

/// One run of the campaign.
pub(super) struct Trial {
    pub command: &'static str,
    pub case: Case,
    pub is_lockstep: bool,
}

/// `lockstep` runs on both engines, and [`MODEL_RUNS_EACH`] times as many in the model. A larger number
/// starts with the same ones.
pub(super) fn trials(lockstep: usize, seed: u64) -> Vec<Trial> {
    let random = |stream: usize, purpose: u64| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream((stream as u64) << 2 | purpose);
        random
    };
    let model =
        (0..lockstep * MODEL_RUNS_EACH).map(|index| (random(index, 0), random(index, 1), false));
    let both = (0..lockstep).map(|index| (random(index / RUNS_A_BUILD, 2), random(index, 3), true));
    let trial = |(mut for_fabric, mut for_run, is_lockstep)| {
        let (spec, fabric) = fabric(&mut for_fabric);
        let mut arguments = flags(&fabric, &mut for_run);
        let command = match (fabric.trees().is_empty(), is_lockstep) {
            (true, false) => "sim",
            (true, true) => "verify",
            (false, _) => "collective",
        };
        arguments.extend((is_lockstep && command == "collective").then(|| "--lockstep".into()));
        Trial {
            command,
            case: Case { spec: Some(spec), arguments, inputs: String::new() },
            is_lockstep,
        }
    };
    model.chain(both).map(trial).collect()
}

/// A spec that Flitsmith accepts, and its fabric.
fn fabric(random: &mut impl Rng) -> (String, Fabric) {
    loop {
        let mut keys: Vec<_> =
            KEYS.iter().map(|(key, values)| (*key, pick(values, random))).collect();
        let has_trees = !keys.contains(&("collective.trees", ""));
        let has_layers = keys.contains(&("routing.algorithm", "fatpaths"));
        keys.retain(|(key, value)| {
            !value.is_empty()
                && (has_layers || *key != "routing.migration")
                && (has_trees || !key.starts_with("collective"))
        });
        let spec = draw::spec(&keys);
        let fabric = Spec::from_toml(&spec, &[]).and_then(|spec| Fabric::new(spec, &Silent));
        if let Some(fabric) = fabric.ok().filter(|it| Simulation::new(it, &Run::default()).is_ok())
        {
            return (spec, fabric);
        }
    }
}

fn pick<T: Copy>(values: &[T], random: &mut impl Rng) -> T {
    *values.choose(random).expect("there is a value")
}

/// A dead link is found some 260 cycles after its cut, and the manager then works for a few hundred
/// more. So each fault follows the one before at once, soon, or in that time.
fn next_time(time: &mut u64, random: &mut impl Rng) -> u64 {
    let (least, most) = pick(&[(0, 8), (0, 120), (250, 450), (250, 700)], random);
    *time = (*time + random.random_range(least..most)) % (CYCLES - 200);
    *time
}

fn flags(fabric: &Fabric, random: &mut impl Rng) -> Vec<String> {
    let (network, params) = (fabric.network(), &fabric.hardware().fabric);
    let mut flags = vec![
        ("--warmup", "0".to_string()),
        ("--cycles", CYCLES.to_string()),
        ("--seed", random.random_range(1..1_000_000).to_string()),
        ("--load", pick(&["0.1", "0.3", "0.8"], random).into()),
        ("--packet-flits", pick(&["1", "4", "1,3,32"], random).into()),
        ("--stall", pick(&["0", "0", "0.3"], random).into()),
        ("--ordered", "0.5".into()),
        ("--threads", "1".into()),
    ];
    let rates = [
        ("--ber", "1e-4", true),
        ("--upsets", "0.05", params.router.ecc),
        ("--double-upsets", "0.01", params.router.ecc),
    ];
    for (flag, rate, is_survived) in rates {
        flags.extend((is_survived && random.random_bool(0.4)).then(|| (flag, rate.into())));
    }
    if params.groups() > 0 {
        flags.push(("--traffic", "multicast:0".into()));
    } else if params.congestion.is_some() {
        flags.push(("--traffic", "hotspot:0:0.7".into()));
    }
    if params.trees() > 0 {
        flags.push(("--words", pick(&["1", "1", "6"], random).into()));
        flags.push(("--op", "all".into()));
        flags.push(("--count", "5".into()));
    }
    let mut time = random.random_range(0..600);
    for _ in 0..random.random_range(2..=6) {
        let from = next_time(&mut time, random);
        let mut span = |may_last: bool| {
            let to = next_time(&mut { from }, random).max(from + 1);
            if may_last && random.random() { from.to_string() } else { format!("{from}-{to}") }
        };
        let (cut, stop) = (span(params.has_writable_tables()), span(true));
        flags.push(match random.random_range(0..9) {
            0..4 => {
                let (router, port, link) = network.cables().choose(random).expect("it has a cable");
                let parallel =
                    network.ports_to(router, link.peer).iter().take_while(|it| *it != port);
                ("--fail-link", format!("{router}:{}.{}@{cut}", link.peer, parallel.count()))
            }
            4..8 => (
                "--reset-router",
                format!("{}@{from}", random.random_range(0..network.router_count())),
            ),
            _ => {
                let endpoint = random.random_range(0..network.endpoint_count());
                (pick(&["--stop-source", "--stop-sink"], random), format!("{endpoint}@{stop}"))
            }
        });
    }
    let replies =
        (params.router.message_classes > 1 && random.random_bool(0.7)).then(|| "--replies".into());
    flags.into_iter().flat_map(|(flag, value)| [flag.into(), value]).chain(replies).collect()
}
