//! Game of Life boards of any size, and the coins-in-a-line game in bulk.
//!
//! - A [`life::Simulation`] holds a board that a program advances, reads and edits.
//! - [`life::run`] takes a board from file to file, as the command does; [`life::reference`] has the plain definitions.
//! - [`coins::first_player_wins`] plays one game, and [`coins::solve`] plays files of them.
//!
//! Each job is a struct of options, and takes [`Resources`]: threads, a bound on memory, and a [`Monitor`]
//! that hears of progress and can stop it. The library never prints, and returns every failure as an [`Error`].
//! Errors and warnings hold a [`Message`], which a program can word with its own names for the options.

pub mod coins;
pub mod life;
mod runtime;
mod simd;

#[cfg(feature = "mpi")]
pub use runtime::cluster::Cluster;
pub use runtime::error::{Error, ErrorKind, Result};
pub use runtime::io::BlockingWriter;
pub use runtime::message::{Message, RustWording, Wording};
pub use runtime::paths::is_stream;
pub use runtime::resources::{IoMode, Kernel, Monitor, Progress, Resources};
pub use runtime::setting::{Mention, Setting, Value};
pub use runtime::units;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
