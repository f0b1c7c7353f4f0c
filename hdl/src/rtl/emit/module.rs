//! A Verilog module as its users see it.

use flitsmith_formats::FieldName;

/// One Verilog module, which is one file.
#[derive(Clone, Debug)]
pub struct Module {
    /// The module's name.
    pub name: String,
    /// Its ports, in order.
    pub ports: Vec<ModulePort>,
    /// The whole file.
    pub text: String,
}

/// A port of a [`Module`].
#[derive(Clone, Debug, Default)]
pub struct ModulePort {
    /// The port's name.
    pub name: String,
    /// Its width in bits.
    pub width: usize,
    /// Whether the module reads it.
    pub is_input: bool,
    /// What it and its neighbours are, if it is part of a bundle or of a record.
    pub heading: String,
    /// What it is.
    pub comment: String,
    /// The fields that lead to it in the module's declaration, each with its index if it is an array.
    pub(super) path: Vec<(String, usize)>,
}

impl ModulePort {
    /// A port of a module that is not written in Rust-HDL.
    pub fn new(name: &str, width: usize, is_input: bool, comment: &str) -> Self {
        Self { name: name.into(), width, is_input, comment: comment.into(), ..Self::default() }
    }

    /// The module's field that it belongs to, if that is one of `F`.
    pub fn field<F: FieldName>(&self) -> Option<F> {
        F::of(&self.path.first()?.0)
    }

    /// Which element of that field it belongs to; 0 unless the field is an array.
    pub fn index(&self) -> usize {
        self.path.first().map_or(0, |(_, index)| *index)
    }

    /// What it is within that field, if that is a bundle or a record of the fields `F`.
    pub fn member<F: FieldName>(&self) -> Option<F> {
        F::of(&self.path.get(1)?.0)
    }

    /// The same, for a bundle of records, in which the field `addr` of `aw` is `awaddr`.
    pub fn joined_member<F: FieldName>(&self) -> Option<F> {
        F::of(&String::from_iter(self.path.iter().skip(1).map(|(name, _)| name.as_str())))
    }

    /// What the innermost field is called, to make the name of a net from.
    pub fn signal(&self) -> &str {
        self.path.last().map_or(&self.name, |(name, _)| name)
    }
}
