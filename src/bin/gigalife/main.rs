//! The `gigalife` command: flags, printing and exit statuses. The work is the library's.

mod completions;
mod console;
mod machine;
mod signals;
mod values;

use std::{io, process::ExitCode, sync::Arc};

use clap::Parser;
use gigalife::ErrorKind;

use crate::console::Console;

/// Game of Life boards of any size, and the coins-in-a-line game in bulk
#[derive(Parser)]
#[command(name = "gigalife", version, max_term_width = 110)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Completions(completions::Flags),
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    let console = Arc::new(Console::new());
    let result = signals::listen().map_err(anyhow::Error::from).and_then(|()| match command {
        Command::Completions(flags) => flags.run(),
    });
    console.clear();
    let Err(error) = result else { return ExitCode::SUCCESS };
    let status = exit_status(&error);
    if status != 0 {
        console.say(format_args!("error: {error:#}"));
    }
    status.into()
}

fn exit_status(error: &anyhow::Error) -> u8 {
    let closed_pipe =
        error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe);
    match error.downcast_ref().map(gigalife::Error::kind) {
        _ if closed_pipe => 0,
        Some(ErrorKind::OutputClosed) => 0,
        Some(ErrorKind::Options) => 2,
        Some(ErrorKind::TimeLimit) => 75,
        Some(ErrorKind::Interrupted) => signals::received().unwrap_or(143),
        _ => 1,
    }
}
