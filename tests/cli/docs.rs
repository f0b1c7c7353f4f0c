//! The manual against the product.

use crate::user::{REPOSITORY, User, files_in};
use serde_json::Value;
use std::path::Path;

fn page(path: &str) -> String {
    std::fs::read_to_string(format!("{REPOSITORY}/{path}")).unwrap()
}

fn pages() -> impl Iterator<Item = String> {
    files_in("docs")
        .into_iter()
        .filter(|path| path.ends_with(".md"))
        .chain(["README.md".into(), "CONTRIBUTING.md".into()])
}

#[test]
fn the_readme_lists_every_page_and_every_link_leads_somewhere() {
    for path in pages() {
        assert!(path == "README.md" || page("README.md").contains(&format!("({path})")), "{path}");
        let folder = path.rsplit_once('/').map_or(".", |(folder, _)| folder);
        for link in page(&path).split("](").skip(1).filter_map(|rest| rest.split(')').next()) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { format!("{folder}/{file}") };
            assert!(Path::new(REPOSITORY).join(&target).is_file(), "{path}: {link}");
            if !anchor.is_empty() {
                let text = page(&target);
                let mut headings = text.lines().filter_map(|line| Some(line.split_once("## ")?.1));
                let found = headings
                    .any(|it| it.to_lowercase().replace(',', "").replace(' ', "-") == anchor);
                assert!(found, "{path}: {link}");
            }
        }
    }
}

/// Commands that need a board, a cluster or minutes.
const LONG: [&str; 6] =
    [" synth ", " board ", " regress ", "--slurm", "--engine rtl", "verify dragonfly"];

#[test]
fn the_manuals_quick_commands_work() {
    run_the_manual(&[&LONG[..], &[" verify ", " sweep ", " explore ", " prove "]].concat());
}

#[test]
#[ignore = "takes two minutes"]
fn the_manuals_commands_work() {
    run_the_manual(&LONG);
}

/// Runs each page's commands in order, in a folder that has the examples and the files that the page
/// says to save. Those with one of the `long` words have only their flags checked.
fn run_the_manual(long: &[&str]) {
    let program = std::path::Path::new(env!("CARGO_BIN_EXE_flitsmith")).parent().unwrap();
    for path in pages().filter(|path| !path.ends_with("measurements.md")) {
        let user = User::new()
            .with("PATH", format!("{}:{}", program.display(), std::env::var("PATH").unwrap()));
        std::os::unix::fs::symlink(format!("{REPOSITORY}/examples"), user.path("examples"))
            .unwrap();
        let text = page(&path);
        for (name, rest) in text
            .split("as `")
            .skip(1)
            .filter_map(|rest| rest.split_once("`:\n\n```"))
            .filter(|(name, _)| !name.contains(' '))
        {
            user.write(name, rest.split_once('\n').unwrap().1.split("```").next().unwrap());
        }
        for line in text
            .lines()
            .filter(|line| line.starts_with("    flitsmith ") && !line.contains("COMMAND"))
        {
            let line = line.split(" #").next().unwrap().trim();
            let is_long = long.iter().any(|word| line.contains(word));
            user.write("line.sh", format!("{line} {}", if is_long { "--help" } else { "" }));
            user.tool(".", "sh line.sh");
        }
    }
}

#[test]
fn every_spec_key_is_in_the_reference() {
    let (user, reference) = (
        User::new(),
        ["spec", "topologies", "integration"].map(|name| page(&format!("docs/{name}.md"))).concat(),
    );
    let mut pending = vec![user.json("check examples/soc.toml")["spec"]["endpoint"][4].take()];
    for kind in flitsmith_gen::topology_kinds() {
        assert!(reference.contains(&format!("`{kind}`")), "{kind}");
        user.write("spec", user.run(&format!("init {kind}")).stdout);
        pending.push(user.json("check spec")["spec"].take());
    }
    while let Some(Value::Object(table)) = pending.pop() {
        for (key, value) in table {
            let is_listed =
                ['`', '.'].iter().any(|mark| reference.contains(&format!("{mark}{key}`")));
            assert!(value.is_object() || is_listed, "{key}");
            pending.extend(value.is_object().then_some(value));
        }
    }
}

#[test]
fn the_completions_and_the_man_page_know_every_flag() {
    let user = User::new();
    user.write("flitsmith.bash", user.run("completions bash").stdout);
    user.tool(".", "bash -n flitsmith.bash");
    let man = String::from_utf8(user.run("man").stdout).unwrap();
    assert!(
        user.read("flitsmith.bash").contains("--class-loads")
            && man.contains(r"\-\-class\-loads")
            && man.contains("FLITSMITH BOARD FLASH")
    );
}
