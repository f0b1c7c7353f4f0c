//! Imports point one way: between the crates, between the folders of each, and never in a circle.
//!
//! A `Cargo.toml` lists its `layers` in its metadata. Each may import only from those before it.

use crate::user::REPOSITORY;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree};

/// A module or an item, by its path from the root of its crate.
type Name = Vec<String>;

/// What one module imports, as written.
#[derive(Default)]
struct Imports {
    paths: Vec<Name>,
    /// The paths behind the names that its `use` lines bring in.
    aliases: BTreeMap<String, Name>,
    /// Its modules that have files of their own.
    children: Vec<String>,
}

impl Imports {
    fn add(&mut self, mut path: Name, tree: &UseTree) {
        let (name, alias) = match tree {
            UseTree::Path(it) => {
                return self.add([path, vec![it.ident.to_string()]].concat(), &it.tree);
            }
            UseTree::Group(it) => return it.items.iter().for_each(|it| self.add(path.clone(), it)),
            UseTree::Glob(_) => return self.paths.push(path),
            UseTree::Name(it) => (&it.ident, &it.ident),
            UseTree::Rename(it) => (&it.ident, &it.rename),
        };
        path.push(name.to_string());
        self.aliases.insert(alias.to_string(), path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Imports {
    fn visit_item_use(&mut self, item: &ItemUse) {
        self.add(Vec::new(), &item.tree);
    }

    /// Tests may import anything.
    fn visit_item_mod(&mut self, item: &ItemMod) {
        if item.content.is_none() && !item.attrs.iter().any(|it| it.path().is_ident("cfg")) {
            self.children.push(item.ident.to_string());
        }
    }

    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|it| it.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let text = call.tokens.to_string().replace(" :: ", "::");
        let words = text.split(|it: char| !it.is_alphanumeric() && !"_:".contains(it));
        let paths = words.filter(|word| word.contains("::"));
        self.paths.extend(paths.map(|path| path.split("::").map(String::from).collect()));
    }
}

struct Crate(BTreeMap<Name, Imports>);

impl Crate {
    fn read(root: &Path) -> Self {
        let (mut modules, mut unread) = (BTreeMap::new(), vec![(Name::new(), root.to_path_buf())]);
        while let Some((name, file)) = unread.pop() {
            let mut imports = Imports::default();
            imports.visit_file(&syn::parse_file(&std::fs::read_to_string(file).unwrap()).unwrap());
            for child in &imports.children {
                let child = [&name[..], std::slice::from_ref(child)].concat();
                let place = root.with_file_name(child.join("/"));
                let file =
                    if place.is_dir() { place.join("mod.rs") } else { place.with_extension("rs") };
                unread.push((child, file));
            }
            modules.insert(name, imports);
        }
        Self(modules)
    }

    /// The module that defines what `path` names in `module`, whichever modules pass it on.
    fn home(&self, module: &[String], path: &[String]) -> Name {
        let Some((first, rest)) = path.split_first() else { return module.to_vec() };
        let child = [module, std::slice::from_ref(first)].concat();
        match (first.as_str(), self.0[module].aliases.get(first)) {
            ("crate", _) => self.home(&[], rest),
            ("self", _) => self.home(module, rest),
            ("super", _) => self.home(&module[..module.len() - 1], rest),
            _ if self.0.contains_key(&child) => self.home(&child, rest),
            (_, Some(origin)) if origin[0] != *first => self.home(module, &[origin, rest].concat()),
            _ => module.to_vec(),
        }
    }

    /// Each pair of sibling modules of which the first, or a module in it, imports from the second.
    fn edges(&self) -> BTreeSet<(Name, Name)> {
        let all =
            self.0.iter().flat_map(|(from, it)| it.paths.iter().map(move |path| (from, path)));
        let siblings = |(from, path): (&Name, &Name)| {
            let to = self.home(from, path);
            let depth = from.iter().zip(&to).position(|(a, b)| a != b)?;
            Some((from[..=depth].to_vec(), to[..=depth].to_vec()))
        };
        all.filter_map(siblings).collect()
    }
}

/// What is wrong with the imports of the crate that has this root file and these layers.
fn faults(root: &Path, layers: &[&str]) -> Vec<String> {
    let (code, mut faults) = (Crate::read(root), Vec::new());
    let layer = |name: &Name| layers.iter().position(|layer| name[..] == [*layer]);
    for name in code.0.keys().filter(|name| name.len() == 1 && layer(name).is_none()) {
        let is_folder = root.with_file_name(&name[0]).is_dir();
        faults.extend(is_folder.then(|| format!("{} is not among the layers", name[0])));
    }
    let mut edges = code.edges();
    let is_upward =
        |(from, to): &&(Name, Name)| layer(from).is_some_and(|from| layer(to) > Some(from));
    let upward = edges.iter().filter(is_upward);
    faults.extend(upward.map(|(from, to)| format!("{} imports the later {}", from[0], to[0])));
    // What is left, once no import starts or ends a chain, lies on circles.
    for _ in 0..edges.len() {
        let (importing, imported): (BTreeSet<_>, BTreeSet<_>) = edges.iter().cloned().unzip();
        edges.retain(|(from, to)| imported.contains(from) && importing.contains(to));
    }
    let circular = |(from, to): &(Name, Name)| {
        format!("{} imports {} in a circle", from.join("::"), to.join("::"))
    };
    faults.extend(edges.iter().map(circular));
    faults
}

fn layers(metadata: &Value) -> Vec<&str> {
    metadata["layers"].as_array().into_iter().flatten().filter_map(Value::as_str).collect()
}

#[test]
fn imports_follow_the_layers() {
    let mut command = Command::new(env!("CARGO"));
    command.args(["metadata", "--no-deps", "--format-version=1"]).current_dir(REPOSITORY);
    let workspace: Value = serde_json::from_slice(&command.output().unwrap().stdout).unwrap();
    let (crates, mut found) = (layers(&workspace["metadata"]), Vec::new());
    let rank = |package: &Value| crates.iter().position(|name| package["name"] == *name);
    for package in workspace["packages"].as_array().unwrap() {
        let name = &package["name"];
        assert!(rank(package).is_some(), "{name} is not among the workspace's layers");
        let later = package["dependencies"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| rank(it) > rank(package));
        found.extend(later.map(|it| format!("{name} depends on the later {}", it["name"])));
        let targets = package["targets"].as_array().unwrap().iter();
        for target in targets.filter(|it| it["kind"][0] == "lib" || it["kind"][0] == "bin") {
            let root = Path::new(target["src_path"].as_str().unwrap());
            let own = faults(root, &layers(&package["metadata"]));
            found.extend(own.iter().map(|fault| format!("{name}: {fault}")));
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn an_upward_import_and_a_circle_are_found_however_they_are_written() {
    let faults_with = |file: &str, line: &str| {
        let user = crate::user::User::new();
        user.write("lib.rs", "mod low; mod high; pub use high::Roof;");
        user.write("high/mod.rs", "mod a; mod b; pub use a::Roof; use crate::low::Floor;");
        user.write("high/a.rs", "use super::b::Beam; pub struct Roof;");
        user.write("high/b.rs", "pub struct Beam;");
        user.write("low/mod.rs", "pub struct Floor;");
        user.write(file, user.read(file) + line);
        faults(&user.path("lib.rs"), &["low", "high"]).join("\n")
    };
    assert_eq!(faults_with("low/mod.rs", ""), "");
    for line in
        ["use crate::{high::*};", "use super::Roof;", "fn f(_: crate::Roof) {}", "m!(crate::Roof);"]
    {
        assert!(faults_with("low/mod.rs", line).contains("low imports the later high"), "{line}");
    }
    assert!(
        faults_with("high/b.rs", "use crate::Roof;")
            .contains("high::b imports high::a in a circle")
    );
}
