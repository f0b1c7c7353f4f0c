//! Ctrl-C, a full disk, and runs that share a cache.

use crate::user::User;
use std::os::unix::process::CommandExt;
use std::process::Stdio;
use std::time::Duration;

const SMALL: &str = "topology.kind=crossbar topology.ports=2 router.vcs=1";

/// Runs a command that can write no file of more than 4 KiB, and gives its exit status.
fn on_a_full_disk(user: &User, line: &str) -> String {
    user.script("full", "trap '' XFSZ; ulimit -f 8; \"$@\" >/dev/null 2>&1; echo $?");
    let command = user.command(line);
    let words = [command.get_program()]
        .into_iter()
        .chain(command.get_args())
        .map(|word| word.to_str().unwrap());
    user.tool(".", &format!("sh full {}", shlex::try_join(words).unwrap())).trim().into()
}

#[test]
fn a_full_disk_leaves_the_old_folder_as_it_was() {
    let user = User::new();
    user.json(&format!("gen {SMALL} -o out"));
    let listing = || user.tool("out", "sh -c 'find . -type f | sort | xargs cksum'");
    let before = listing();
    assert_eq!(on_a_full_disk(&user, "gen -o out"), "2");
    assert_eq!(listing(), before);
}

#[test]
fn a_cache_survives_ctrl_c_a_full_disk_and_two_runs_at_once() {
    let user = User::new();
    let cache = user.path("cache");
    let (user, line) = (
        user.with("FLITSMITH_CACHE", cache.display().to_string()),
        format!("verify {SMALL} --cycles 500"),
    );
    let start = || {
        user.command(&line)
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .unwrap()
    };
    let mut interrupted = start();
    while std::fs::read_dir(&cache).map_or(0, Iterator::count) == 0 {
        std::thread::sleep(Duration::from_millis(5));
    }
    user.tool(".", &format!("sh -c 'kill -INT -{}'", interrupted.id()));
    assert!(!interrupted.wait().unwrap().success());
    assert_ne!(on_a_full_disk(&user, &line), "0");
    assert!([start(), start()].map(|mut run| run.wait().unwrap().success()) == [true; 2]);

    let built = || user.tool("cache", "sh -c 'ls -i model-* runtime-*'");
    let before = built();
    assert_eq!(user.json(&line)["mismatches"], 0);
    assert!(built() == before && before.lines().count() == 2);
}
