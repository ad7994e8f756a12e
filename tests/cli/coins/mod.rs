//! `gigalife coins`, as a user runs it.

mod answers;
mod columns;
mod commands;
mod folders;
mod kept_lists;
mod memory_advice;
pub mod parquet_files;
mod parquet_types;
mod reading;
mod writing;

use crate::shell::{self, Ended};

const CASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cli/coins/cases");

/// Runs `gigalife coins` with `args`, in the folder of the cases.
fn coins(args: &[&str], stdin: impl Into<Vec<u8>>) -> Ended {
    shell::call_in(CASES, &[&["coins"], args].concat(), stdin)
}

/// Runs `gigalife coins solve` with `flags`, which are split at spaces.
fn solve(flags: &str, stdin: impl Into<Vec<u8>>) -> Ended {
    coins(&["solve"].into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>(), stdin)
}

impl Ended {
    /// The results without header and indexes, with a space between them.
    fn rows(&self) -> String {
        self.text().lines().skip(1).map(|row| row.split_once(',').unwrap().1).collect::<Vec<_>>().join(" ")
    }
}
