//! The manual against the product.

use crate::user::{REPOSITORY, User, files_in};
use serde_json::Value;

fn page(path: &str) -> String {
    std::fs::read_to_string(format!("{REPOSITORY}/{path}")).unwrap()
}

#[test]
fn the_readme_lists_every_page() {
    let readme = page("README.md");
    for path in files_in("docs").iter().filter(|path| path.ends_with(".md")) {
        assert!(readme.contains(&format!("({path})")), "{path}");
    }
}

#[test]
fn every_spec_key_is_in_the_reference() {
    let (user, reference) = (User::new(), page("docs/spec.md"));
    let mut pending = Vec::new();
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
