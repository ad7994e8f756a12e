//! The `gigalife` command: flags, printing and exit statuses. The work is the library's.

mod bench;
mod board;
mod census;
mod cluster;
mod coins;
mod completions;
mod console;
mod convert;
mod diff;
mod help;
mod identify;
mod info;
mod machine;
mod man;
mod panics;
mod paste;
mod platform;
mod plot;
mod progress;
mod random;
mod render;
mod resident;
mod run;
mod search;
mod signals;
mod summary;
mod sweep;
mod table;
mod values;
mod view;
mod wording;

use std::{io, process::ExitCode, sync::Arc};

use clap::Parser;
use gigalife::ErrorKind;

use crate::console::Console;

const EXAMPLES: &str = "Examples:
  gigalife run --random 20000x20000 -g 1000
  gigalife run board.pbm -g 1000 -o next.pbm
  gigalife run --random 2048 --until-settled --census ash.csv
  gigalife view next.pbm
  gigalife coins solve arrays.csv -o results.parquet

Exit status:
  0 done; 1 bad input, or a failed read or write; 2 bad flags; 75 stopped by --time-limit;
  129, 130 or 143 stopped by SIGHUP, SIGINT or SIGTERM";

/// Game of Life boards of any size, and the coins-in-a-line game in bulk
#[derive(Parser)]
#[command(name = "gigalife", version, max_term_width = 110, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

// To build the flags of all commands would take longer than a small job does. As they are deferred, a doc comment on a
// struct of flags would replace the description here.
#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Advance a board
    Run(Box<run::RunFlags>),
    /// Write the soup that `run --random` starts from
    Random(random::RandomFlags),
    /// Change a board's format, or cut out a part
    Convert(convert::ConvertFlags),
    /// Verify a board, and print its summary
    Info(info::InfoFlags),
    /// Count the still lifes, oscillators and ships of a board
    Census(census::CensusFlags),
    /// Say what a pattern is: its kind, period, speed, apgcode and name
    Identify(identify::IdentifyFlags),
    /// Run many soups, over sizes, rules, densities, chance and seeds
    Sweep(sweep::SweepFlags),
    /// Run soups to their ends on the plane, and count the objects that they leave
    Search(search::SearchFlags),
    /// Compare the live cells of two boards, in any formats
    Diff(diff::DiffFlags),
    /// Put one board on another
    Paste(paste::PasteFlags),
    /// Look round a board in the browser, and play it
    View(view::ViewFlags),
    /// Draw a board, as a PNG or in the terminal, or count its cells in squares
    Render(render::RenderFlags),
    /// Draw the statistics of runs, the means of a sweep, or the rates of a benchmark
    Plot(plot::PlotFlags),
    /// Solve games of coins in a line, or make random ones
    ///
    /// Two players take turns to take the coin at either end of a row, and the larger total wins.
    Coins(Box<coins::CoinsFlags>),
    /// Measure this machine's throughput, for boards and coins
    Bench(bench::BenchFlags),
    /// Print shell completions
    Completions(completions::CompletionsFlags),
    /// Print the manual page, with every command in it
    Man(man::ManFlags),
}

/// A mistake in the flags that only the command itself can see.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct BadFlags(&'static str);

fn main() -> ExitCode {
    platform::with_ample_stack(run_command)
}

fn run_command() -> ExitCode {
    resident::return_freed_memory();
    // The shells of Windows leave it to a program to expand `*.csv`.
    let command = Cli::parse_from(wild::args_os()).command;
    // As with cmp, 1 says that two boards differ, and trouble is 2.
    let failure_status = if matches!(command, Command::Diff(_)) { 2 } else { 1 };
    let console = Arc::new(Console::new());
    let result = signals::listen().map_err(anyhow::Error::from).and_then(|()| match command {
        Command::Run(flags) => flags.run(&console),
        Command::Random(flags) => flags.run(&console),
        Command::Convert(flags) => flags.run(&console),
        Command::Info(flags) => flags.run(&console),
        Command::Census(flags) => flags.run(&console),
        Command::Identify(flags) => flags.run(&console),
        Command::Sweep(flags) => flags.run(&console),
        Command::Search(flags) => flags.run(&console),
        Command::Diff(flags) => flags.run(&console),
        Command::Paste(flags) => flags.run(&console),
        Command::View(flags) => flags.run(&console),
        Command::Render(flags) => flags.run(&console),
        Command::Plot(flags) => flags.run(&console),
        Command::Coins(flags) => panics::hide_caught(|| flags.run(&console)),
        Command::Bench(flags) => flags.run(&console),
        Command::Completions(flags) => flags.run(),
        Command::Man(flags) => flags.run(),
    });
    console.clear();
    let status = result.as_ref().map_or_else(|error| exit_status(error, failure_status), |()| 0);
    if let (Err(error), 1..) = (result, status)
        && !error.is::<diff::BoardsDiffer>()
        && !error.is::<view::Stopped>()
    {
        if let Some(error) = error.downcast_ref::<gigalife::Error>() {
            // The library's messages name their files, and include their causes.
            console.say(format_args!("error: {}", wording::with_flags(&error.message())));
        } else if error.is::<io::Error>() && error.chain().count() == 1 {
            console.say(format_args!("error: cannot write stdout: {error}"));
        } else {
            console.say(format_args!("error: {error:#}"));
        }
    }
    cluster::leave();
    if status != 0 {
        signals::die_of_ctrl_c();
    }
    status.into()
}

fn exit_status(error: &anyhow::Error, failure_status: u8) -> u8 {
    let closed_pipe =
        error.downcast_ref().is_some_and(|error: &io::Error| error.kind() == io::ErrorKind::BrokenPipe);
    match error.downcast_ref().map(gigalife::Error::kind) {
        _ if closed_pipe => 0,
        _ if error.is::<BadFlags>() => 2,
        Some(ErrorKind::OutputClosed) => 0,
        Some(ErrorKind::Options) => 2,
        Some(ErrorKind::TimeLimit) => 75,
        Some(ErrorKind::Interrupted) => signals::received().unwrap_or(143),
        _ if error.is::<signals::Interrupted>() || error.is::<view::Stopped>() => {
            signals::received().unwrap_or(143)
        }
        _ if error.is::<diff::BoardsDiffer>() => 1,
        _ => failure_status,
    }
}
