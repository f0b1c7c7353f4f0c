//! `regress`, and jobs on a cluster. `scripts/check-cluster` does the latter on a real Slurm.

use crate::user::{REPOSITORY, User, number};

#[test]
fn random_configurations_pass_and_a_second_run_resumes() {
    let user = User::new();
    let first = user.json("regress --count 2 --seed 2 -o out");
    assert!(
        first["passed"] == 2
            && ["/coverage", "/bit_coverage"]
                .iter()
                .all(|key| (0.3..1.0).contains(&number(&first, key)))
            && first["campaign"]["model_runs"] == 40
            && number(&first, "/campaign/reroutes") > 20.0
            && number(&first, "/modules/queue/covered") > 20.0
    );
    let without_tools = user.with("VERILATOR", "missing");
    assert_eq!(without_tools.json("regress --count 2 --seed 2 -o out"), first);
    assert!(
        without_tools
            .complaint(3, "regress --count 3 --seed 2 -o out")
            .contains("cannot run Verilator")
    );
    assert_eq!(without_tools.read("out/junit.xml").matches("<testcase ").count(), 2);
}

#[test]
fn a_users_list_names_what_fails() {
    let user = User::new();
    user.json("gen -o in/good topology.kind=crossbar topology.ports=2 name=f");
    user.json("gen -o 'in/<bad>' topology.kind=crossbar topology.ports=2 name=f");
    user.edit("in/<bad>/rtl/f_egress.v", "m_axis_tlast = beat_last", "m_axis_tlast = ~beat_last");
    user.write(
        "in/list",
        "\u{feff}# two\r\n\r\nflitsmith verify --rtl=good\r\n--rtl '<bad>'\t--traffic uniform\r\n",
    );
    user.write("in/uniform", "a file by the name of a flag's value");
    let result = user.exits(1, "regress --list in/list -o out");
    assert!(result["passed"] == 1 && result["failed"] == 1);
    let script = "import xml.etree.ElementTree as x; print(x.parse('out/junit.xml').find('.//failure').text)";
    let repeat = user.tool(".", &format!("python3 -c \"{script}\""));
    assert_eq!(user.exits(1, repeat.trim().strip_prefix("flitsmith ").unwrap())["mismatches"], 1);
}

#[test]
fn a_failure_is_shrunk_to_what_causes_it() {
    let user = User::new();
    // A Verilator that warns of any fabric that has link retry, which the first case of this seed has between two boards.
    user.script("verilator", "case $* in\n*lint-only*) ! grep -q link_sender files.f || { echo %Warning >&2; exit 1; };;\n*) exec verilator \"$@\";;\nesac");
    let path = user.path("verilator").display().to_string();
    let user = user.with("VERILATOR", path);
    let result = user.exits(1, "regress --count 1 --campaign 0 --seed 7 -o out");
    let spec = shlex::split(result["cases"][0]["repeat"].as_str().unwrap()).unwrap().remove(2);
    let spec = std::fs::read_to_string(spec).unwrap();
    assert!(spec.lines().count() <= 5 && spec.contains("link.board.kind"), "{spec}");
}

#[test]
fn a_sweep_through_a_scheduler_that_loses_a_job_gives_the_same_table() {
    let user = User::new();
    // The queue lists a job once, and only to those who ask its cluster.
    user.script(
        "bin/squeue",
        "case $* in *--clusters=cluster*) echo CLUSTER: cluster ;; *) touch \"$0.wrong\" ;; esac",
    );
    user.script(
        "bin/sbatch",
        &std::fs::read_to_string(format!("{REPOSITORY}/tests/cli/sbatch.sh")).unwrap(),
    );
    let path = format!("{}:{}", user.path("bin").display(), std::env::var("PATH").unwrap());
    let (user, sweep) = (
        user.with("PATH", path),
        "sweep examples/ring.toml --algorithms minimal,ugal --seeds 2 --cycles 1000",
    );
    user.json(&format!("{sweep} -o here"));
    user.json(&format!("{sweep} -o 'far away' --slurm --sbatch=--time=5"));
    assert!(
        user.read("here/sweep.csv") == user.read("far away/sweep.csv")
            && user.path("far away/jobs/lost").exists()
    );
    assert!(!user.path("bin/squeue.wrong").exists() && user.path("far away/jobs/limited").exists());
    user.script("bin/sbatch", "echo 1");
    assert!(
        user.complaint(3, &format!("{sweep} -o none --slurm"))
            .contains("left no result in 3 tries")
    );
}
