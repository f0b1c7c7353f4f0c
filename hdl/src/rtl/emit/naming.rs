//! Names for modules that ask for the same one and differ, which say how they differ.

use super::module::ModulePort;

/// What can tell a module from others.
pub(super) struct Features<'a> {
    /// Its own qualifiers.
    pub qualifiers: &'a [String],
    pub ports: &'a [ModulePort],
}

/// Endings for the name of `new`, the best first. `first` has the plain name, and `place` is the path of
/// the first instance of `new`, from the top level down.
pub(super) fn endings(new: &Features, first: &Features, place: &[String]) -> Vec<String> {
    let find = |ports: &[ModulePort], name: &str| {
        ports.iter().find(|it| it.name == name).map(|it| it.width)
    };
    let own = new.qualifiers.iter().filter(|qualifier| !first.qualifiers.contains(qualifier));
    let mut endings: Vec<_> = own.cloned().collect();
    let together = endings.join("_");
    endings.extend((endings.len() > 1).then_some(together));
    let added = new.ports.iter().find(|port| find(first.ports, &port.name).is_none());
    let lost = first.ports.iter().find(|port| find(new.ports, &port.name).is_none());
    let resized = new
        .ports
        .iter()
        .find(|port| find(first.ports, &port.name).is_some_and(|old| old != port.width));
    endings.extend(added.map(|port| format!("with_{}", port.name)));
    endings.extend(lost.map(|port| format!("without_{}", port.name)));
    endings.extend(resized.map(|port| format!("with_{}_bit_{}", port.width, port.name)));
    endings.extend((1..=place.len()).map(|depth| format!("at_{}", place[..depth].join("_"))));
    endings
}
