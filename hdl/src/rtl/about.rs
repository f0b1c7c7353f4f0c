//! What a module says of itself in the Verilog: its name, its header and the comments on its ports.

use flitsmith_formats::Doc;
use rust_hdl_core::block::Block;
use rust_hdl_core::logic::Logic;
use rust_hdl_core::probe::Probe;
use std::collections::HashMap;

/// The field that holds the ports which a module shares with its variants.
pub(super) const SHARED_PORTS: &str = "io";
/// Starts the name of the empty namespace that an [`About`] reports itself as.
const MARK: char = '#';
/// Starts a paragraph of a doc comment that holds only for some parameters.
const CONDITION: &str = "With ";

/// The type of a module's field.
pub(crate) trait Documented {
    /// The comments on what it has inside, if it is a record or a bundle of ports.
    const MEMBERS: &'static [Doc] = &[];
}

impl<T: Documented> Documented for Vec<T> {
    const MEMBERS: &'static [Doc] = T::MEMBERS;
}

/// A module with `#[derive(Documented)]`.
pub(crate) trait Described {
    /// Its doc comment.
    const TEXT: &'static str;
    /// Those on its ports.
    const FIELDS: &'static [Doc];
}

/// Gives the block that holds it a Verilog module.
pub(crate) struct About {
    name: String,
    text: &'static str,
    fields: &'static [Doc],
    conditions: Vec<&'static str>,
    note: Option<String>,
    qualifiers: Vec<String>,
    kept: &'static [&'static str],
    is_inline: bool,
}

impl About {
    /// The header of the module is the doc comment of `T`, without the paragraphs that start with "With".
    pub(crate) fn of<T: Described>(name: impl Into<String>) -> Self {
        let (conditions, qualifiers) = Default::default();
        Self {
            name: name.into(),
            text: T::TEXT,
            fields: T::FIELDS,
            conditions,
            note: None,
            qualifiers,
            kept: &[],
            is_inline: false,
        }
    }

    /// Adds the paragraph that starts with "With" and `condition`, if that `holds`.
    pub(crate) fn with(mut self, condition: &'static str, holds: bool) -> Self {
        debug_assert!(self.text.contains(&format!("\n\n{CONDITION}{condition}")), "{condition}");
        self.conditions.extend(holds.then_some(condition));
        self
    }

    /// Ends the header with a sentence that has a figure for these parameters.
    pub(crate) fn noted(self, sentence: impl Into<String>) -> Self {
        Self { note: Some(sentence.into()), ..self }
    }

    /// Adds a word that goes into the name if that tells this module from another of the same name.
    pub(crate) fn qualified(mut self, qualifier: impl Into<String>) -> Self {
        self.qualifiers.push(qualifier.into());
        self
    }

    /// Has synthesis keep the wires of these fields. On a long path it would otherwise copy their logic
    /// into each reader.
    pub(crate) fn keeping(self, kept: &'static [&'static str]) -> Self {
        Self { kept, ..self }
    }

    /// Has its logic written into the module that holds it, as it is too little for a file of its own.
    pub(crate) fn inline(self) -> Self {
        self.inline_if(true)
    }

    /// See [`inline`](Self::inline).
    pub(crate) fn inline_if(self, is_inline: bool) -> Self {
        Self { is_inline, ..self }
    }

    fn header(&self) -> String {
        let holds = |paragraph: &&str| {
            let rest = paragraph.strip_prefix(CONDITION);
            rest.is_none_or(|rest| {
                self.conditions.iter().any(|condition| rest.starts_with(condition))
            })
        };
        self.text
            .split("\n\n")
            .filter(holds)
            .map(one_line)
            .chain(self.note.clone())
            .collect::<Vec<_>>()
            .join("\t")
    }
}

/// A doc comment as plain text.
fn one_line(text: &str) -> String {
    text.trim().replace('\n', " ").replace("[`", "`").replace("`]", "`")
}

fn list(prefix: &str, docs: &[Doc], lines: &mut Vec<String>) {
    for &Doc { name, text, inner } in docs {
        lines.extend((!text.is_empty()).then(|| format!("{prefix}{name}\t{}", one_line(text))));
        let is_shared = prefix.is_empty() && name == SHARED_PORTS;
        list(&if is_shared { String::new() } else { format!("{prefix}{name}$") }, inner, lines);
    }
}

impl Logic for About {
    fn update(&mut self) {}
}

impl Block for About {
    fn connect_all(&mut self) {}

    fn update_all(&mut self) {}

    fn has_changed(&self) -> bool {
        false
    }

    /// A probe is shown nothing but names, so this is one: the text that [`Description::read`] takes.
    fn accept(&self, _name: &str, probe: &mut dyn Probe) {
        let (name, qualifiers) = (format!("{MARK}{}", self.name), self.qualifiers.join(" "));
        let mut lines =
            vec![name, self.is_inline.to_string(), qualifiers, self.kept.join(" "), self.header()];
        list("", self.fields, &mut lines);
        let text = lines.join("\n");
        probe.visit_start_namespace(&text, self);
        probe.visit_end_namespace(&text, self);
    }
}

/// An [`About`] as the emitter gets it.
#[derive(Clone, Default)]
pub(super) struct Description {
    pub name: String,
    pub is_inline: bool,
    pub qualifiers: Vec<String>,
    /// The fields whose wires synthesis is to keep.
    pub kept: Vec<String>,
    /// The paragraphs of its header.
    pub header: Vec<String>,
    /// By the path of a field, with `$` between the parts and no indices.
    pub comments: HashMap<String, String>,
}

impl Description {
    /// Whether a namespace stands for an [`About`].
    pub fn is_one(namespace: &str) -> bool {
        namespace.starts_with(MARK)
    }

    pub fn read(namespace: &str) -> Self {
        let mut lines = namespace.trim_start_matches(MARK).split('\n');
        let [name, is_inline, qualifiers, kept, header] =
            [(); 5].map(|()| lines.next().unwrap_or_default());
        let comments = lines.filter_map(|line| line.split_once('\t'));
        Self {
            name: name.into(),
            is_inline: is_inline == "true",
            qualifiers: qualifiers.split_whitespace().map(String::from).collect(),
            kept: kept.split_whitespace().map(String::from).collect(),
            header: header.split('\t').map(String::from).collect(),
            comments: comments.map(|(path, text)| (path.into(), text.into())).collect(),
        }
    }
}
