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

mod attempt;
mod batch;
mod claim;
mod coin_buffer;
mod collect;
mod counts;
mod fault;
mod folder;
mod game;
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
mod solve;
#[cfg(test)]
mod tests;
mod write;

pub use game::{FirstMove, Outcome, Winner, first_player_wins, play};
pub use job::{Check, CheckedResult, InputFormat, Method, OutputFormat, Solve, Summary, Thousands};
pub use many::{Game, Games, Row, play_each};
pub use random::{Random, random};
pub use read::{CellKind, CoinColumns, DataFrame, FrameColumn};
pub use solve::solve;
