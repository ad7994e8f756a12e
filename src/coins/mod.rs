//! Coins in a line: two players take turns to take the coin at either end, and the larger total wins.
//!
//! ```
//! use gigalife::coins::{Winner, first_player_wins, play};
//!
//! assert!(first_player_wins(&[3, 2, 2]));
//!
//! let outcome = play(&[1, 20, 4]);
//! assert_eq!((outcome.winner, outcome.first_total, outcome.second_total), (Winner::Second, 5, 20));
//! assert_eq!(play(&[5, 5]).winner, Winner::Draw);
//! ```
//!
//! [`play_each`] does the same for many games in memory, and [`solve`] for files of any size. [`random`] makes such files.
//!
//! # How a file is solved
//!
//! ```text
//! file ── read ──▶ pieces ── workers ──▶ a batch of arrays ── method ──▶ rows ── collect ──▶ write
//! ```
//!
//! A reader cuts its file into pieces. A worker turns each into a *batch* of integer arrays, solves those in vector lanes
//! and encodes their rows. One step sees the pieces in order and numbers the rows. An array that is longer than a piece
//! comes in *stretches*, which that step joins (`long.rs`). An array's id, kept fields and labels travel beside its coins
//! (`array_fields.rs`).
//!
//! The start of a text shows its layout (`read/text/sniff.rs` lists them). Every reader of a table, Python's too, asks
//! `read/columns.rs` which columns are coins.

// What only Parquet needs of the other modules is left in them.
#![cfg_attr(not(feature = "parquet"), allow(dead_code, unused_imports, clippy::large_enum_variant))]

mod array_fields;
mod attempt;
mod batch;
mod claim;
mod coin_buffer;
mod collect;
mod counts;
mod fault;
mod folder;
mod game;
mod groups;
mod inputs;
mod job;
mod long;
mod many;
mod method;
mod need;
mod number;
mod random;
mod ranks;
mod read;
mod setup;
mod sizes;
mod slots;
mod solve;
#[cfg(test)]
mod tests;
mod write;

pub use claim::Verdict;
pub use counts::{Breakdown, CheckCounts, Counts, Group, GroupValue, Summary};
pub use game::{FirstMove, Outcome, Winner, first_player_wins, play};
pub use job::{Check, CheckedResult, GroupBy, InputFormat, Method, OutputFormat, Solve, Thousands};
pub use many::{Game, Games, Row, play_each};
pub use random::{Random, random};
pub use read::{CellKind, CoinColumns, DataFrame, FrameColumn};
pub use solve::{solve, solve_and_count};

const NO_PARQUET: &str = "this build of gigalife lacks the feature `parquet`";
