//! The commands, for the program `flitsmith` and for the Python package.

use crate::arguments::Arguments;
use crate::commands;
use crate::console::{Console, Outcome, exit_status};
use clap::{ArgAction, CommandFactory, Parser};
use flitsmith_base::{Error, invocation, one_of};
use serde_json::{Map, Value};
use std::ffi::OsString;
use std::sync::Arc;

pub use crate::console::Caller;
pub use flitsmith_base::invocation::is_script;

/// Flags that start this program again, which a caller is not.
const FOR_THE_PROGRAM: [&str; 3] = ["slurm", "sbatch", "point"];

fn texts(words: &[OsString]) -> Vec<String> {
    words.iter().map(|word| word.to_string_lossy().into_owned()).collect()
}

fn refusal(error: &clap::Error) -> Error {
    let text = error.to_string();
    let lines: Vec<_> = text.lines().map(str::trim).take_while(|it| !it.is_empty()).collect();
    Error::input(lines.join(" ").replace("error: ", ""), "`--help` lists the flags")
}

/// Does what this process's arguments say, prints the result, and gives the exit status.
pub fn main() -> u8 {
    let words = invocation::words();
    let arguments = match Arguments::try_parse_from(&words) {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && words.iter().any(|word| word == "--json") => {
            return Console::new(texts(&words), true).finish(Err(refusal(&error)));
        }
        Err(error) => error.exit(),
    };
    // Without the handler, an interruption still ends the process.
    let _ = ctrlc::set_handler(|| flitsmith_base::exit_when_safe(130));
    let console = Console::new(texts(&words), arguments.json);
    console.finish(commands::run(&arguments.command, &console))
}

/// Runs a command on a spec, with its flags as keywords. Gives its exit status, its text and its JSON.
pub fn call(
    name: &str,
    spec: Option<OsString>,
    keywords: &Map<String, Value>,
    caller: Arc<Caller>,
) -> (u8, String, Value) {
    let outcome = flags(name, keywords).and_then(|flags| {
        let start = ["flitsmith", name, "--json"].map(String::from).into_iter().chain(flags);
        let spec = spec.into_iter().flat_map(|path| ["--".into(), path]);
        let words: Vec<_> = start.map(OsString::from).chain(spec).collect();
        let arguments = Arguments::try_parse_from(&words).map_err(|error| refusal(&error))?;
        commands::run(&arguments.command, &Console::for_caller(texts(&words), caller))
    });
    let spell = |parameter: &str| if parameter == "overrides" { "spec" } else { parameter }.into();
    let (text, json, failure) = Outcome::into_parts(outcome, spell);
    (failure.as_ref().map_or(0, exit_status), text, json)
}

fn flags(name: &str, keywords: &Map<String, Value>) -> Result<Vec<String>, Error> {
    let (mut program, mut words) = (Arguments::command(), Vec::new());
    program.build();
    let all = program.find_subcommand(name).into_iter().flat_map(clap::Command::get_arguments);
    let known = all.filter_map(|it| Some((it.get_long()?.replace('-', "_"), it)));
    let known: Vec<_> = known
        .filter(|(long, _)| long != "help" && !FOR_THE_PROGRAM.contains(&long.as_str()))
        .collect();
    for (keyword, value) in keywords {
        let Some((_, argument)) = known.iter().find(|(long, _)| long == keyword) else {
            let fix =
                format!("give {}", one_of(keyword, known.iter().map(|(long, _)| long.as_str())));
            return Err(Error::input(format!("`{name}` has no keyword `{keyword}`"), fix));
        };
        let flag = format!("--{}", keyword.replace('_', "-"));
        let values = match (value, argument.get_action()) {
            (Value::Null, _) | (Value::Bool(false), ArgAction::SetTrue) => continue,
            (Value::Bool(true), ArgAction::SetTrue) => {
                words.push(flag);
                continue;
            }
            (Value::Object(pairs), _) => {
                pairs.iter().map(|(key, it)| format!("{key}={}", word(it))).collect()
            }
            (Value::Array(all), ArgAction::Append) => all.iter().map(word).collect(),
            (one, _) => vec![word(one)],
        };
        words.extend(values.iter().map(|value| format!("{flag}={value}")));
    }
    Ok(words)
}

/// A value as it would be typed. A whole float such as 1e6 serves where an integer is wanted.
fn word(value: &Value) -> String {
    let item = |value: &Value| if value.is_array() { value.to_string() } else { word(value) };
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(item)).join(","),
        _ => {
            value.as_f64().filter(|_| value.is_f64()).map_or(value.to_string(), |it| it.to_string())
        }
    }
}
