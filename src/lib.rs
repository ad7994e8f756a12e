//! Game of Life boards of any size, and the coins-in-a-line game in bulk.
//!
//! - A [`life::Simulation`] holds a board that a program advances, reads and edits.
//! - [`life::run`] takes a board from file to file, as the command does; [`life::reference`] has the plain definitions.
//! - [`coins::first_player_wins`] plays one game, and [`coins::solve`] plays files of them.
//!
//! Each job is a struct of options, and takes [`Resources`]: threads, a bound on memory, and a [`Monitor`]
//! that hears of progress and can stop it. The library never prints, and returns every failure as an [`Error`].

#[cfg(feature = "mpi")]
mod cluster;
pub mod coins;
mod compute;
mod context;
mod display;
mod error;
mod guard;
mod io;
mod layout;
mod leb128;
pub mod life;
mod magic;
mod memory;
mod message;
mod paths;
mod pipeline;
mod platform;
mod pool;
mod resources;
mod scratch;
mod setting;
mod simd;
mod splitmix;
mod spool;
mod spreadsheet;
mod storage;
mod team;

#[cfg(feature = "mpi")]
pub use cluster::Cluster;
pub use error::{Error, ErrorKind, Result};
pub use message::{Message, RustWording, Wording};
pub use resources::{IoMode, Kernel, Monitor, Progress, Resources};
pub use setting::{Mention, Setting, Value};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
