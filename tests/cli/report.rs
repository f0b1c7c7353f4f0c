//! `report.html`, in a real browser.

use crate::user::{REPOSITORY, User};
use serde_json::{Value, json};

const NAME: &str = "</script><img src=x onerror=alert(1)> & <b>co";

fn seen(user: &User) -> Value {
    let line = format!("python3 '{REPOSITORY}/tests/browser/read_report.py' out/report.html");
    let seen: Value = serde_json::from_str(&user.tool(".", &line)).unwrap();
    assert_eq!(seen["faults"], json!([]));
    seen
}

fn has(text: &Value, words: &str) {
    assert!(text.as_str().unwrap().contains(words), "no `{words}` in {text}");
}

#[test]
fn the_report_shows_why_a_job_was_slow_and_names_stay_text() {
    let user = User::new();
    user.write("line.edges", "a b\nb <i>c</i>\n<i>c</i> d\n");
    user.write("two.goal", "num_ranks 2 rank 0 { a: calc 200 b: send 8000b to 1 b requires a } rank 1 { recv 1b from 0 }");
    user.write(
        "jobs.toml",
        format!(
            "[[job]]\nname = '{NAME}'\nendpoints = [0, 2]\nworkload = 'two.goal'\n\
             [[job]]\nendpoints = [1, 3]\nworkload = 'two.goal'"
        ),
    );
    let result = user.json("sim line.edges router.data_bits=32 --workload jobs.toml -o out");
    let seen = seen(&user);
    has(&seen["text"], &format!("The ranks of “{NAME}” computed"));
    has(&seen["link"], "<i>c</i>");
    has(&seen["router"], "flits a cycle to other routers");
    // Both jobs cross the middle link, but only after they have computed.
    let load = 4_000.0 / result["total_cycles"].as_f64().unwrap();
    has(&seen["link"], &format!("load {load:.3}"));
    has(&seen["first_link"], "load 0.000");
    assert!(load > 0.9 && seen["links"] == 3);
    has(&seen["waits"][0], &format!("{load:.3}"));
    has(&seen["ranks"][1], "on endpoint");
}

#[test]
fn the_report_of_a_sweep_has_a_run_of_each_curve() {
    let user = User::new();
    user.json("sweep --algorithms minimal,ugal --loads 0.1,0.3 --seeds 1 --cycles 500 -o out");
    let seen = seen(&user);
    has(&seen["runs"][0], "minimal");
    has(&seen["runs"][1], "ugal");
    assert_eq!(seen["links"], user.json("check")["links"]);
}
