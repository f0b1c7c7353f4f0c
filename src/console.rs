//! Results to standard output; progress, notes and errors to standard error.

use flitsmith_base::{Error, ErrorKind, Progress, VERSION, spelt};
use indicatif::{ProgressBar, ProgressStyle};
use miette::MietteHandlerOpts;
use serde::Serialize;
use serde_json::{Map, Value};
use std::fmt::Display;
use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// What a command has to say, in both forms, and whether it failed.
#[derive(Default)]
pub struct Outcome {
    text: String,
    json: Map<String, Value>,
    failure: Option<Error>,
}

impl Outcome {
    /// `fields` must serialise as an object, or as null for none.
    pub fn new(text: impl Display, fields: impl Serialize) -> Self {
        Self { text: text.to_string(), ..Self::default() }.with(fields)
    }

    pub fn with(mut self, fields: impl Serialize) -> Self {
        if let Ok(Value::Object(fields)) = serde_json::to_value(fields) {
            self.json.extend(fields);
        }
        self
    }

    pub fn json(&self) -> Value {
        self.json.clone().into()
    }

    pub fn failing(self, failure: Option<Error>) -> Self {
        Self { failure, ..self }
    }

    /// Its text, its whole JSON, and its failure, in which `spell` names each parameter.
    pub fn into_parts(
        outcome: Result<Self, Error>,
        spell: fn(&str) -> String,
    ) -> (String, Value, Option<Error>) {
        let Self { text, mut json, failure } =
            outcome.unwrap_or_else(|error| Self::default().failing(Some(error)));
        let failure = failure.map(|error| error.with_parameters(spell));
        json.insert("version".into(), VERSION.into());
        if let Some(error) = &failure {
            json.insert("error".into(), error.to_string().into());
            json.insert("fix".into(), error.fix().into());
        }
        (text, json.into(), failure)
    }
}

/// A program that calls a command, in place of a terminal.
#[derive(Default)]
pub struct Caller {
    /// Without a SPEC, the overrides are the whole spec.
    pub has_blank_spec: bool,
    /// What the command would have printed beside its result.
    pub notes: Mutex<Vec<String>>,
    /// Set it to end a run.
    pub is_cancelled: AtomicBool,
}

pub struct Console {
    /// The command line.
    pub words: Vec<String>,
    pub caller: Option<Arc<Caller>>,
    json: bool,
    /// Draws nothing unless standard error is a terminal.
    bar: ProgressBar,
    has_printed: AtomicBool,
}

impl Console {
    pub fn new(words: Vec<String>, json: bool) -> Self {
        let _ = miette::set_hook(Box::new(|_| {
            Box::new(MietteHandlerOpts::new().wrap_lines(false).build())
        }));
        Self { words, caller: None, json, bar: ProgressBar::no_length(), has_printed: false.into() }
    }

    /// It prints nothing.
    pub fn for_caller(words: Vec<String>, caller: Arc<Caller>) -> Self {
        Self {
            words,
            caller: Some(caller),
            json: true,
            bar: ProgressBar::hidden(),
            has_printed: true.into(),
        }
    }

    pub fn note(&self, text: impl Display) {
        let text = text.to_string();
        match &self.caller {
            Some(caller) => {
                caller.notes.lock().expect("no holder panics").push(spelt(&text, &str::to_string))
            }
            None => {
                drop(self.bar.suspend(|| writeln!(std::io::stderr(), "{}", spelt(&text, &flag))))
            }
        }
    }

    /// Prints the result of a command that goes on running.
    pub fn announce(&self, outcome: Outcome) {
        self.finish(Ok(outcome));
    }

    /// Gives the exit status.
    pub fn finish(&self, outcome: Result<Outcome, Error>) -> u8 {
        self.bar.finish_and_clear();
        let (text, json, mut failure) = Outcome::into_parts(outcome, flag);
        let text = if self.json { format!("{json:#}") } else { text };
        let written = match text.trim_end() {
            "" => Ok(()),
            _ if self.has_printed.swap(true, Ordering::Relaxed) => Ok(()),
            text => writeln!(std::io::stdout(), "{text}"),
        };
        if let Some(error) = written.err().filter(|e| e.kind() != std::io::ErrorKind::BrokenPipe) {
            failure.get_or_insert(Error::io("write", "standard output".as_ref(), &error));
        }
        let Some(error) = failure else { return 0 };
        let status = exit_status(&error);
        let _ = write!(std::io::stderr(), "{:?}", miette::Report::new(error));
        status
    }
}

/// That of a command which has failed.
pub fn exit_status(error: &Error) -> u8 {
    match error.kind() {
        ErrorKind::Design => 1,
        ErrorKind::Tool => 3,
        _ => 2,
    }
}

/// The flag that sets a parameter of the library.
fn flag(parameter: &str) -> String {
    match parameter {
        "overrides" => "--set".into(),
        _ => format!("--{}", parameter.replace('_', "-")),
    }
}

impl Progress for Console {
    fn stage(&self, name: &str, steps: u64) {
        let template = match steps {
            0 => "{spinner} {msg} {elapsed}",
            _ => "{spinner} {msg} [{bar:30}] {percent}% {elapsed}, {eta} left",
        };
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        self.bar.reset();
        self.bar.set_style(style.progress_chars("=> "));
        self.bar.set_length(steps);
        self.bar.set_message(name.to_string());
        if !self.bar.is_hidden() {
            self.bar.enable_steady_tick(Duration::from_millis(120));
        }
    }

    fn advance(&self, steps: u64) {
        self.bar.inc(steps);
    }

    fn is_cancelled(&self) -> bool {
        self.caller.as_ref().is_some_and(|caller| caller.is_cancelled.load(Ordering::Relaxed))
    }
}
