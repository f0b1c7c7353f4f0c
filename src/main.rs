//! The `flitsmith` command.

use std::process::ExitCode;

fn main() -> ExitCode {
    flitsmith::command::main().into()
}
