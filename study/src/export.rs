//! What `flitsmith export` writes.

use flitsmith_base::Error;
use flitsmith_gen::Fabric;
use flitsmith_gen::elaborate::table_file;
use flitsmith_net::export as write;

/// Each format's name, and the extensions and other names that stand for it.
const FORMATS: [(&str, &[&str]); 5] = [
    ("anynet", &["booksim"]),
    ("graphml", &["xml"]),
    ("dot", &["gv"]),
    ("edges", &["edge-list", "edgelist", "txt"]),
    ("table", &["csv", "tables", "routes"]),
];

/// The text, and what opens and closes a comment in that format if anything does.
pub fn export(fabric: &Fabric, format: &str) -> Result<(String, Option<[&'static str; 2]>), Error> {
    let (network, wanted) = (fabric.network(), format.to_lowercase().replace('_', "-"));
    let found =
        FORMATS.iter().find(|(name, others)| *name == wanted || others.contains(&wanted.as_str()));
    let (text, comment) = match found.map(|(name, _)| *name) {
        Some("anynet") => (write::anynet(network), None),
        Some("graphml") => (Ok(write::graphml(network)), Some(["<!--", " -->"])),
        Some("dot") => (Ok(write::dot(network)), Some(["//", ""])),
        Some("edges") => (write::edge_list(network), Some(["#", ""])),
        Some(_) => (Ok(table_file::text(fabric)?), None),
        None => {
            let fix = format!("give ‹format› one of: {}", FORMATS.map(|(name, _)| name).join(", "));
            return Err(Error::input(
                format!("{format:?} is no format that Flitsmith exports"),
                fix,
            ));
        }
    };
    Ok((text.map_err(|fault| Error::input(fault.problem, fault.fix))?, comment))
}
