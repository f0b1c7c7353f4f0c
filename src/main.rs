//! The `flitsmith` command: arguments and printing only.

mod arguments;
mod commands;
mod console;

use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments = arguments::Arguments::parse();
    // Without the handler, an interruption still ends the process.
    let _ = ctrlc::set_handler(|| flitsmith_gen::internal::exit_when_safe(130));
    let console = console::Console::new(arguments.json);
    console.finish(commands::run(&arguments.command, &console))
}
