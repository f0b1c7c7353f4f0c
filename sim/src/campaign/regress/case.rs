//! One configuration of a regression.

/// One `verify`.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Case {
    /// The text of a random spec, whose path goes before the arguments.
    pub spec: Option<String>,
    pub arguments: Vec<String>,
    /// Of the files that the arguments name.
    pub inputs: String,
}
