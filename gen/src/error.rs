//! The one error type: what is wrong, where, and what to do about it.

use crate::source::Source;
use miette::{Diagnostic, LabeledSpan, SourceCode};
use std::fmt::{self, Display};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

/// Whose fault an [`Error`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The design failed a check.
    Design,
    /// The input is bad.
    Input,
    /// An outside tool is missing or failed.
    Tool,
}

/// A failure. As a [`miette::Diagnostic`] it shows the line that caused it.
#[derive(Clone, Debug)]
pub struct Error {
    kind: ErrorKind,
    problem: String,
    fix: String,
    place: Option<(Arc<Source>, Range<usize>)>,
}

impl Error {
    /// A failure of this kind, and its remedy.
    pub fn new(kind: ErrorKind, problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { kind, problem: problem.into(), fix: fix.into(), place: None }
    }

    /// Bad input, and its remedy.
    pub fn input(problem: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::new(ErrorKind::Input, problem, fix)
    }

    /// A file that could not be read or written; `action` is one of those verbs.
    pub fn io(action: &str, path: &Path, error: &std::io::Error) -> Self {
        let fix = match error.kind() {
            std::io::ErrorKind::StorageFull => "free some space on the disk",
            _ => "check the path and its permissions",
        };
        Self::input(format!("cannot {action} {}: {error}", path.display()), fix)
    }

    #[doc(hidden)]
    pub fn at(self, source: &Arc<Source>, span: Range<usize>) -> Self {
        Self { place: Some((source.clone(), span)), ..self }
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What to do about it.
    pub fn fix(&self) -> &str {
        &self.fix
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match &self.place {
            Some((source, span)) => {
                write!(formatter, "{}: {}", source.place(span.start), self.problem)
            }
            None => formatter.write_str(&self.problem),
        }
    }
}

impl std::error::Error for Error {}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(&self.fix))
    }

    fn source_code(&self) -> Option<&dyn SourceCode> {
        let (source, span) = self.place.as_ref()?;
        source.is_fit_to_show(span.start).then_some(&source.text as &dyn SourceCode)
    }

    fn labels(&self) -> Option<Box<dyn Iterator<Item = LabeledSpan> + '_>> {
        let (_, span) = self.place.as_ref()?;
        Some(Box::new(std::iter::once(LabeledSpan::underline(span.clone()))))
    }
}

#[doc(hidden)]
impl From<flitsmith_hdl::ElaborationError> for Error {
    fn from(error: flitsmith_hdl::ElaborationError) -> Self {
        let fix = "this is a fault in Flitsmith; please report it with the spec";
        Self::new(ErrorKind::Design, error.to_string(), fix)
    }
}
