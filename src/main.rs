//! The `flitsmith` command: arguments and printing only.

mod arguments;
mod commands;
mod console;

use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments = match arguments::Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() && std::env::args_os().any(|word| word == "--json") => {
            let text = error.to_string();
            let lines: Vec<_> =
                text.lines().map(str::trim).take_while(|it| !it.is_empty()).collect();
            let problem = lines.join(" ").replace("error: ", "");
            let error = flitsmith_base::Error::input(problem, "`--help` lists the flags");
            return console::Console::new(true).finish(Err(error));
        }
        Err(error) => error.exit(),
    };
    // Without the handler, an interruption still ends the process.
    let _ = ctrlc::set_handler(|| flitsmith_base::exit_when_safe(130));
    let console = console::Console::new(arguments.json);
    console.finish(commands::run(&arguments.command, &console))
}
