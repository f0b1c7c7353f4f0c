//! What the attributes of a node or an edge mean. Those that mean nothing here are not kept.

use std::rc::Rc;

/// These say where on a node Graphviz draws an edge, and are no ports.
pub(super) const COMPASS: [&str; 10] = ["n", "ne", "e", "se", "s", "sw", "w", "nw", "c", "_"];

const HOSTS: [&str; 12] = [
    "host", "server", "endpoint", "terminal", "hca", "ca", "nic", "compute", "pc", "gpu",
    "end_host", "endhost",
];
const SWITCHES: [&str; 7] = ["switch", "router", "sw", "leaf", "spine", "tor", "core"];
/// An attribute of one of these names says with `true` that a node is a host.
const HOST_FLAGS: [&str; 6] = ["host", "is_host", "ishost", "server", "is_server", "endpoint"];
/// So many attributes of one node are looked at for its role.
const MOST_ROLES: usize = 12;
/// Free text, which may be one of [`HOSTS`] by chance.
const PROSE: [&str; 8] =
    ["id", "source", "target", "hostname", "tooltip", "xlabel", "comment", "description"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Key {
    Label,
    Endpoints,
    Shape,
    Cycles,
    CyclesBack,
    Class,
    SourcePort,
    TargetPort,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    Host,
    Switch,
    /// `node`, which is a host only beside nodes that are called switches.
    Node,
    Other,
}

/// A later value of an attribute replaces an earlier one. A copy shares its text.
#[derive(Clone, Default)]
pub(super) struct Attributes {
    values: Vec<(Key, Rc<str>)>,
    /// By the name of the attribute that gives it.
    roles: Vec<(Rc<str>, Role)>,
}

impl Attributes {
    pub fn set(&mut self, name: &str, value: &str) {
        let (name, value) = (name.trim().to_lowercase(), value.trim());
        let is = |words: &[&str]| words.iter().any(|word| word.eq_ignore_ascii_case(value));
        let port = || {
            let port = value
                .rsplit_once(':')
                .filter(|(_, end)| COMPASS.contains(end))
                .map(|(port, _)| port);
            port.unwrap_or(if COMPASS.contains(&value) { "" } else { value })
        };
        match name.as_str() {
            _ if value.is_empty() => return,
            "label" | "name" => return self.put(Key::Label, value),
            "endpoints" => return self.put(Key::Endpoints, value),
            "cycles" => return self.put(Key::Cycles, value),
            "cycles_back" => return self.put(Key::CyclesBack, value),
            "source_port" | "sourceport" => return self.put(Key::SourcePort, value),
            "target_port" | "targetport" => return self.put(Key::TargetPort, value),
            "tailport" => return self.put(Key::SourcePort, port()),
            "headport" => return self.put(Key::TargetPort, port()),
            "shape" => return self.put(Key::Shape, value),
            "class" => self.put(Key::Class, value),
            name if PROSE.contains(&name) => return,
            _ => {}
        }
        let role = match HOST_FLAGS.contains(&name.as_str()) {
            true if is(&["true", "yes", "1"]) => Role::Host,
            false if is(&HOSTS) => Role::Host,
            false if is(&SWITCHES) => Role::Switch,
            false if is(&["node"]) => Role::Node,
            _ => Role::Other,
        };
        self.give_role(role, name.into());
    }

    fn give_role(&mut self, role: Role, name: Rc<str>) {
        self.roles.retain(|(old, _)| *old != name);
        if self.roles.len() == MOST_ROLES {
            let least_telling = self.roles.iter().position(|(_, role)| *role == Role::Other);
            self.roles.remove(least_telling.unwrap_or(0));
        }
        self.roles.push((name, role));
    }

    fn put(&mut self, key: Key, value: impl Into<Rc<str>>) {
        self.values.retain(|(old, _)| *old != key);
        self.values.push((key, value.into()));
    }

    /// Sets all that `later` has.
    pub fn add(&mut self, later: &Self) {
        later.values.iter().for_each(|(key, value)| self.put(*key, value.clone()));
        later.roles.iter().for_each(|(name, role)| self.give_role(*role, name.clone()));
    }

    pub fn get(&self, key: Key) -> Option<&str> {
        let found = self.values.iter().find(|(own, _)| *own == key);
        found.map(|(_, value)| &**value).filter(|value| !value.is_empty())
    }

    /// Graphviz writes `\N` for a label that is the node's own name.
    pub fn label(&self) -> Option<&str> {
        self.get(Key::Label).filter(|label| *label != "\\N")
    }

    /// The most telling that any attribute gives.
    pub fn role(&self) -> Option<Role> {
        self.roles.iter().map(|(_, role)| *role).min()
    }
}
