//! Bad input exits 2, with the place and the fix.

use crate::user::{User, cases};

const MESH: &str = "[topology]\nkind = 'mesh'\ndims = [2, 2]\n";

/// The text of a file, the place in it, and the fix.
fn is_refused((text, place, fix): (&str, &str, &str)) {
    let user = User::new();
    user.write("in", text.replace("MESH", MESH));
    let result = user.exits(2, "gen in -o out");
    assert!(result["error"].as_str().unwrap().starts_with(place), "{result}");
    assert!(result["fix"].as_str().unwrap().contains(fix), "{result}");
    assert!(!user.path("out").exists());
}

cases! { is_refused:
    a_misspelt_key => ("MESH[router]\nbufer_flits = 4", "in:5:1: unknown key", "`router.buffer_flits`"),
    a_misspelt_kind => ("[topology]\nkind = 'tours'", "in:2:8", "\"torus\" perhaps"),
    a_missing_key => ("[topology]\nkind = 'ring'", "in:2:8: `topology.routers` is missing", "add `routers`"),
    a_value_out_of_range => ("MESH[router]\nvcs = 17", "in:5:7", "from 1 to 16"),
    a_width_that_is_no_bytes => ("MESH[router]\ndata_bits = 12", "in:5:13", "a multiple of 8"),
    broken_toml => ("[topology\nkind = 1", "in:1:", "a spec is TOML"),
    a_newer_format => ("format = 3\nMESH", "in:1:10", "newer Flitsmith"),
    a_name_with_a_space => ("name = 'a b'\nMESH", "in:1:8", "letters, digits and underscores"),
    a_name_that_is_a_keyword => ("name = 'wire'\nMESH", "in:1:8", "my_wire"),
    a_disconnected_graph => ("0 1\n2 3\n", "in:2:1: router 2 cannot reach", "add a link"),
    too_many_routers => ("[topology]\nkind = 'mesh'\ndims = [999, 999, 999]", "in:3:8", "smaller"),
    too_many_ports => ("MESHendpoints_per_router = 128", "in:3:8", "fewer links or endpoints"),
    no_prime_power => ("[topology]\nkind = 'slimfly'\nq = 6", "in:3:5", "`q = 7`"),
    too_few_trunks => ("[topology]\nkind = 'hyperx'\ndims = [2, 2]\ntrunks = [1]", "in:4:10", "for each of `dims`"),
    par_on_a_mesh => ("MESH[routing]\nalgorithm = 'par'", "in:5:13", "use `ugal`"),
    a_missing_topology_file => ("[topology]\nkind = 'file'\npath = 'no'", "in:3:8", "relative to the spec"),
    a_member_that_does_not_exist => ("MESH[[collective.tree]]\nmembers = [4]", "in:5:11", "from 0 to 3"),
    a_router_in_no_part => ("MESH[[part]]\nrouters = ['0-2']", "in:5:11: router 3 is in no part", "add it"),
    a_router_in_two_parts => ("MESH[[part]]\nrouters = ['0-3']\n[[part]]\nrouters = 3", "in:7:11", "leave it in one"),
    an_empty_file => ("", "in:1:1", "one link a line"),
}

#[test]
fn bad_arguments() {
    let rows = [
        ("check router.vc=2", "did you mean `router.vcs`?"),
        ("check --set router.vcs", "KEY=VALUE"),
        ("check nothing.toml", "cannot read nothing.toml"),
        ("sim --load 1.5", "from 0 to 1"),
        ("sim --load NaN", "from 0 to 1"),
        ("sim --packet-flits 0", "from 1 to"),
        ("sim --traffic uniforn", "\"uniform\" perhaps"),
        ("sim --traffic transpose", "a power of 4 of endpoints"),
        ("sim --traffic incast:72", "from 0 to 71"),
        ("sweep -o out --algorithms ugl", "\"ugal\" perhaps"),
        ("sim --fail-link 0:1@9", "`--fail-link` needs `link.retry`"),
        ("sim link.retry=true --fail-link 0:9@9", "router 0 has cables to"),
        ("sim link.retry=true --fail-link 0:1.1@9", "a cable from 0 to 0"),
        ("sim link.retry=true --fail-link 0:1", "0:1@2000"),
        ("sim link.retry=true --reset-router 3@7000", "only 6000 cycles"),
        ("sim --upsets 0.1", "router.ecc"),
        ("collective --op xor --type f32", "floats have"),
        ("collective --op summ", "\"sum\" perhaps"),
        ("collective collective.ops=min", "add them to `collective.ops`"),
        ("collective --root 72", "an endpoint that is in a tree"),
        ("gen -o out --router-id 36", "from 0 to 35"),
        ("draw -o out.png", "ends in `.svg`"),
        ("check routing.path=routes.csv", "needs `routing.algorithm = \"table\"`"),
        ("verify --rtl .", "a folder that `flitsmith gen` wrote"),
        ("init mseh", "\"mesh\" perhaps"),
    ];
    for (line, fix) in rows {
        let complaint = User::new().complaint(2, line);
        assert!(complaint.contains(fix), "{line}: {complaint}");
    }
}

#[test]
fn a_bad_flag_still_gives_json_and_a_refused_run_leaves_no_folder() {
    let user = User::new();
    assert!(user.exits(2, "sim --load abc")["error"].as_str().unwrap().contains("--load"));
    user.exits(2, "sim -o new/deep --traffic nothing");
    assert!(!user.path("new").exists());
}

#[test]
fn an_override_names_another_file_in_any_letter_case() {
    let user = User::new();
    user.write("two.edges", "0 1\n");
    user.write("three.csv", "sep=,\nsource,target\n0,1\n1,2\n");
    assert_eq!(user.json("check two.edges --set Topology.Path=three.csv")["routers"], 3);
    assert_eq!(user.json("check three.csv")["routers"], 3);
}

#[test]
fn what_may_mislead_draws_a_warning() {
    let user = User::new();
    let warning = user.complaint(0, "check examples/ring.toml board.name=ulx3");
    assert!(warning.contains("there is no board \"ulx3\""), "{warning}");
    let run = |cycles| user.complaint(0, &format!("sim examples/ring.toml --cycles {cycles}"));
    assert!(run(100).contains("raise `--cycles`") && !run(1000).contains("warning"));
}
