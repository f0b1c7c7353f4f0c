//! The `flitsmith` command: arguments and printing only.

mod arguments;
mod commands;
mod console;

use clap::Parser;
use std::process::ExitCode;

fn main() -> ExitCode {
    let arguments = arguments::Arguments::parse();
    let console = console::Console::new(arguments.json);
    console.finish(commands::run(&arguments.command, &console))
}
