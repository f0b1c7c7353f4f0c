//! The one error type: what is wrong, where, and what to do about it.

use crate::source::Source;
use miette::{Diagnostic, LabeledSpan, SourceCode};
use std::fmt;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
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

/// The marks round the name of a parameter in a message.
const MARKS: [char; 2] = ['‹', '›'];

/// How a message names a parameter of the library, such as the field `load` of a run. It shows as
/// `load` unless the caller has its own name for it; see [`Error::with_parameters`].
pub fn parameter(name: &str) -> String {
    format!("{}{name}{}", MARKS[0], MARKS[1])
}

/// Refuses a `value` of the [`parameter`] `name` that is out of `range`.
pub fn within<T: PartialOrd + Display>(
    name: &str,
    value: T,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    if range.contains(&value) {
        return Ok(());
    }
    let fix = format!("give a value from {} to {}", range.start(), range.end());
    Err(Error::input(format!("‹{name}› cannot be {value}"), fix))
}

/// `text`, with the caller's own name for each [`parameter`].
pub fn spelt(text: &str, spell: &dyn Fn(&str) -> String) -> String {
    let mut pieces = text.split(MARKS[0]);
    let first = pieces.next().unwrap_or_default().to_string();
    pieces.fold(first, |text, piece| match piece.split_once(MARKS[1]) {
        Some((name, rest)) => format!("{text}`{}`{rest}", spell(name)),
        None => format!("{text}{}{piece}", MARKS[0]),
    })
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

    /// The same, at a span of a user's text.
    pub fn at(self, source: &Arc<Source>, span: Range<usize>) -> Self {
        Self { place: Some((source.clone(), span)), ..self }
    }

    /// Whose fault it is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What to do about it.
    pub fn fix(&self) -> String {
        spelt(&self.fix, &str::to_string)
    }

    /// The same, with the caller's own name for each [`parameter`], such as a command's flag.
    pub fn with_parameters(self, spell: impl Fn(&str) -> String) -> Self {
        let place = self.place.map(|(source, span)| match source.is_file {
            true => (source, span),
            false => {
                let (name, text) = (spell(&source.name), source.text.clone());
                (Arc::new(Source { name, text, is_file: false }), span)
            }
        });
        Self { problem: spelt(&self.problem, &spell), fix: spelt(&self.fix, &spell), place, ..self }
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let problem = spelt(&self.problem, &str::to_string);
        match &self.place {
            Some((source, span)) => write!(formatter, "{}: {problem}", source.place(span.start)),
            None => formatter.write_str(&problem),
        }
    }
}

impl std::error::Error for Error {}

impl Diagnostic for Error {
    fn help(&self) -> Option<Box<dyn Display + '_>> {
        Some(Box::new(self.fix()))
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
