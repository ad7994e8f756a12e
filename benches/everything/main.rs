//! Times every command, format, rule family and topology, and every call of the library and of Python, each beside a floor
//! or a peer. It prints the jobs with the worst first, and fails if one is slower than its peer, takes more than ten times
//! its floor, or grows faster than its input.
//!
//! `cargo bench --bench everything -- WORD...` runs only the jobs whose names contain one of the words.
//! `GIGALIFE_PROGRAM` may name another build of `gigalife` for the commands.
//! `docs/benchmark.md` says what it needs.

mod board_commands;
mod board_files;
mod coin_commands;
mod command;
mod floor;
mod library_calls;
#[path = "../../src/bin/gigalife/bench/logic.rs"]
mod logic;
mod python;
mod report;
mod scale;
mod timing;

use std::process::ExitCode;

use crate::{command::Shell, floor::Floors, python::Python, report::Report, scale::Scale};

fn main() -> ExitCode {
    // Cargo passes `--bench`.
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));

    let floors = Floors::measure();
    let mut python = Python::start();
    let mut report = Report::default();
    for scale in Scale::ALL {
        let folder = tempfile::tempdir().unwrap();
        let recipes = [board_files::recipes(scale), coin_commands::recipes(scale)].concat();
        let shell = Shell::new(folder.path(), recipes);
        let jobs = [board_commands::jobs(scale), board_files::jobs(scale), coin_commands::jobs(scale)];
        for job in jobs.iter().flatten().filter(|job| is_wanted(&job.name)) {
            report.add(&job.name, scale, job.time(scale, &shell, &floors, &mut python));
        }
        for call in library_calls::calls(scale, &shell).iter().filter(|call| is_wanted(&call.name)) {
            report.add(&call.name, scale, call.time(&shell, &floors, &mut python));
        }
        for name in python.call_names().iter().filter(|name| is_wanted(name)) {
            report.add(name, scale, python.time_call(name, scale, &floors, folder.path()));
        }
    }
    if report.print() == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
