//! Random configurations. Each is a list of choices, in which 0 is always the simplest, so that
//! shrinking the numbers shrinks the configuration.

use crate::campaign::simulation::Simulation;
use crate::run::Run;
use flitsmith_base::Silent;
use flitsmith_gen::Fabric;
use flitsmith_spec::Spec;

/// A key, and its values. An empty one leaves the key out; repeats make a value likelier.
pub(super) type Choice = (&'static str, &'static [&'static str]);

const KEYS: &[Choice] = &[
    (
        "topology",
        &[
            "{ kind = 'crossbar', ports = 2 }",
            "{ kind = 'mesh', dims = [2] }",
            "{ kind = 'ring', routers = 3 }",
            "{ kind = 'ring', routers = 4 }",
            "{ kind = 'ring', routers = 5 }",
            "{ kind = 'ring', routers = 3, endpoints_per_router = 2 }",
            "{ kind = 'crossbar', ports = 5 }",
            "{ kind = 'crossbar', ports = 11 }",
            "{ kind = 'mesh', dims = [3] }",
            "{ kind = 'hypercube', dimensions = 2 }",
            "{ kind = 'hyperx', dims = [3], trunks = [2], endpoints_per_router = 1 }",
            "{ kind = 'flattened-butterfly', dims = [3, 2], endpoints_per_router = 1 }",
            "{ kind = 'dragonfly', routers_per_group = 2, global_links = 1 }",
            "{ kind = 'leaf-spine', leaves = 2, spines = 2, endpoints_per_router = 1 }",
            "{ kind = 'jellyfish', routers = 6, degree = 3, endpoints_per_router = 1 }",
            "{ kind = 'hyperx', dims = [3, 2], endpoints_per_router = 2 }",
            "{ kind = 'polarfly', q = 2, endpoints_per_router = 1 }",
            "{ kind = 'benes', ports = 4 }",
            "{ kind = 'mesh', dims = [2], planes = 2, rails = 2 }",
        ],
    ),
    (
        "routing.algorithm",
        &[
            "",
            "",
            "",
            "updown",
            "lash",
            "ecmp",
            "spray",
            "minimal-adaptive",
            "valiant",
            "ugal-l",
            "ugal",
            "ugal",
            "par",
            "dal",
            "o1turn",
            "o1turn",
            "",
            "",
            "clos-ad",
            "nue",
            "romm",
            "uniform-random",
            "weighted-random",
            "fatpaths",
            "fatpaths",
            "spain",
            "past",
            "multi-updown",
            "parx",
            "lmc",
            "wcmp",
            "source",
            "looping",
        ],
    ),
    (
        "routing.selection",
        &["", "", "", "destination", "random", "round-robin", "flowlet", "length", "user"],
    ),
    ("routing.migration", &["", "", "true"]),
    ("routing.permutation", &["[2, 0, 3, 1]"]),
    ("router.data_bits", &["8", "8", "16", "24", "32", "32", "64", "72"]),
    ("router.vcs", &["", "", "", "2", "2", "3", "4"]),
    ("router.buffer_flits", &["2", "3", "4", "8", "9"]),
    ("router.queueing", &["", "", "", "banked", "voq"]),
    ("router.memory", &["", "", "block"]),
    ("router.pipeline", &["", "", "", "", "1", "2", "3", "5", "6"]),
    ("router.patience", &["", "1", "3"]),
    ("router.user_bits", &["", "", "3"]),
    ("router.message_classes", &["", "", "", "", "2"]),
    ("router.class_weights", &["", "[2, 1]"]),
    (
        "class",
        &["", "[{ most_share = 0.4, bias = 9 }, { priority = 0 }]", "[{}, { least_share = 0.3 }]"],
    ),
    ("congestion.control", &["", "", "", "", "true"]),
    (
        "multicast",
        &[
            "",
            "",
            "",
            "",
            "[{ members = ['0-1'] }]",
            "[{ members = [1] }, { members = ['0-1'], number = 40 }, { members = [0] }]",
        ],
    ),
    ("router.multicast_flits", &["", "20"]),
    ("router.ecc", &["", "", "", "true"]),
    ("router.end_to_end_crc", &["", "", "", "", "", "true"]),
    ("link.latency", &["", "", "2", "5"]),
    ("link.retry", &["", "", "true"]),
    ("link.fec", &["", "", "", "", "true"]),
    ("management.enabled", &["", "", "", "true"]),
    ("management.writable_tables", &["", "", "", "true"]),
    ("management.counter_bits", &["", "8"]),
    ("management.stall_timeout", &["", "600"]),
    ("collective.trees", &["", "", "", "", "", "", "1", "1", "2"]),
    (
        "collective.ops",
        &[
            "['sum']",
            "['min', 'max', 'and', 'or', 'xor']",
            "['sum', 'minloc', 'maxloc']",
            "['sum', 'min']",
        ],
    ),
    (
        "collective.types",
        &["['i32']", "['u32', 'i32']", "['f32']", "['i64', 'u32']", "['f64', 'i32']"],
    ),
    ("collective.timeout", &["", "200"]),
    (
        "endpoint",
        &[
            "",
            "",
            "",
            "",
            "",
            "",
            "",
            "",
            "[{ name = 'a', data_bits = 48 }]",
            "[{ data_bits = 24, clock = 'b' }, { data_bits = 24, receive_buffer = 100 }]",
            "[{ name = 'a', clock = 'b', data_bits = 8, largest_frame = 21 }]",
            "[{ direction = 'send', largest_frame = 300 }, { direction = 'receive', data_bits = 128, clock = 'b' }]",
            "[{ name = 'a', number = 9, reaches = ['b'] }, { name = 'b', number = 0 }]",
            "[{ protocol = 'axi4', role = 'manager', timeout = 1024 }, \
              { protocol = 'axi4', role = 'subordinate', base = 0x1000, size = 0x300000, timeout = 128 }]",
            "[{ protocol = 'axi4', role = 'manager', data_bits = 128, clock = 'b', timeout = 1024 }, \
              { protocol = 'wishbone', role = 'subordinate', data_bits = 16, base = 0, size = 0x8000, timeout = 128 }]",
            "[{ protocol = 'wishbone', role = 'manager', data_bits = 8, pipelined = true, timeout = 512 }, \
              { protocol = 'axi4-lite', role = 'subordinate', data_bits = 64, base = 0x80, size = 0x80, timeout = 128 }]",
            "[{ protocol = 'rdma' }, { protocol = 'rdma', clock = 'b', timeout = 2048 }]",
        ],
    ),
    (
        "link.board.kind",
        &["", "", "", "", "", "", "", "", "", "", "", "", "sdr", "ddr", "geared", "serdes"],
    ),
    ("link.board.lanes", &["", "1", "2", "5", "8"]),
    ("link.board.buffer_flits", &["", "3", "16"]),
];

const FLAGS: &[Choice] = &[
    ("--load", &["0.2", "0.6", "1"]),
    ("--packet-flits", &["", "1", "1,3,20"]),
    ("--traffic", &["", "", "tornado", "incast:0", "hotspot:1:0.5", "multicast:0"]),
    ("--stall", &["", "0.2", "0.7"]),
    ("--ordered", &["", "0.5"]),
    ("--ber", &["", "3e-4"]),
    ("--drop-rate", &["", "0.01"]),
    ("--fail-link", &["", "0:1@150", "0:1@300", "0:1@100-700"]),
    ("--reset-router", &["", "", "1@500"]),
    ("--stop-source", &["", "", "", "1@200", "0@100-900"]),
    ("--stop-sink", &["", "", "", "0@200", "1@50-950"]),
    ("--upsets", &["", "0.05", "0.2"]),
    ("--double-upsets", &["", "0.02"]),
    ("--seed", &["", "2", "3", "4"]),
];

/// How many values each choice has.
pub(super) fn ranges() -> Vec<std::ops::Range<usize>> {
    KEYS.iter().chain(FLAGS).map(|(_, values)| 0..values.len()).collect()
}

/// The text of a spec with these keys and values.
pub(super) fn spec(keys: &[(&str, &str)]) -> String {
    let line = |(key, value): &(&str, &str)| match value.starts_with(char::is_alphabetic)
        && *value != "true"
    {
        true => format!("{key} = '{value}'\n"),
        false => format!("{key} = {value}\n"),
    };
    keys.iter().map(line).collect()
}

/// The spec and the flags of `verify`, unless Flitsmith refuses that spec.
pub(super) fn configuration(choices: &[usize]) -> Option<(String, Vec<String>)> {
    let mut chosen: Vec<_> = KEYS
        .iter()
        .chain(FLAGS)
        .zip(choices)
        .map(|((key, values), &index)| (*key, values[index]))
        .collect();
    chosen.retain(|(_, value)| !value.is_empty());
    let has = |key: &str| chosen.iter().any(|(known, _)| *known == key);
    let takes = |algorithms: &[&str]| {
        algorithms.iter().any(|&it| chosen.contains(&("routing.algorithm", it)))
    };
    let is_layered =
        takes(&["fatpaths", "spain", "multi-updown", "parx", "lmc", "wcmp", "uniform-random"]);
    let is_writable = has("management.writable_tables") || (is_layered && has("routing.migration"));
    let has_retry = has("link.retry") || has("link.fec") || is_writable;
    let is_managed = has("management.enabled") || is_writable || has("router.ecc");
    // A fault goes only with what is to survive it.
    let applies = |key: &str| match key {
        "router.class_weights" => has("router.message_classes"),
        "class" => has("router.message_classes") && !has("router.class_weights"),
        "router.multicast_flits" => has("multicast"),
        "routing.selection" => {
            is_layered || (takes(&["valiant", "ugal"]) && chosen.contains(&(key, "user")))
        }
        "routing.migration" => is_layered,
        "link.board.lanes" => {
            has("link.board.kind") && !chosen.contains(&("link.board.kind", "serdes"))
        }
        "link.board.buffer_flits" => has("link.board.kind"),
        "routing.permutation" => takes(&["looping"]),
        "collective.ops" | "collective.types" | "collective.timeout" => has("collective.trees"),
        "management.counter_bits" | "management.stall_timeout" => is_managed,
        "--stop-source" | "--stop-sink" => is_managed && has("management.stall_timeout"),
        "--ber" | "--drop-rate" => has_retry,
        "--fail-link" => is_writable,
        "--reset-router" => has_retry,
        "--upsets" | "--double-upsets" => has("router.ecc"),
        _ => true,
    };
    let (flags, keys): (Vec<_>, Vec<_>) = chosen
        .iter()
        .copied()
        .filter(|(key, _)| applies(key))
        .partition(|(key, _)| key.starts_with("--"));
    let build = |spec: &str| Fabric::new(Spec::from_toml(spec, &[]).ok()?, &Silent).ok();
    let mut spec = spec(&keys);
    if has("link.board.kind") {
        let last = build(&spec)?.network().router_count() - 1;
        spec += &format!("part = [{{ routers = [0] }}, {{ routers = ['1-{last}'] }}]\n");
    }
    let fabric = build(&spec)?;
    Simulation::new(&fabric, &Run::default()).ok()?;
    let network = fabric.network();
    let has_cable = "0:1".parse().is_ok_and(|name| network.cable(name).is_ok());
    let is_possible = |(flag, value): &(&str, &str)| match *flag {
        "--traffic" if value.starts_with("multicast") => fabric.groups().is_some(),
        "--fail-link" => has_cable,
        "--ber" | "--drop-rate" | "--reset-router" => network.link_count() > 0,
        _ => true,
    };
    let fixed = [("--warmup", "0"), ("--cycles", "1000"), ("--assembly", "nodes")];
    Some((
        spec,
        flags
            .into_iter()
            .filter(is_possible)
            .chain(fixed)
            .flat_map(|(flag, value)| [flag.into(), value.into()])
            .collect(),
    ))
}
