//! Game of Life boards of any size, and the coins-in-a-line game in bulk.

#[cfg(feature = "mpi")]
mod cluster;
pub mod coins;
mod context;
mod error;
mod io;
pub mod life;
mod mix;
mod resources;
mod simd;
mod team;
mod words;

#[cfg(feature = "mpi")]
pub use cluster::Cluster;
pub use error::{Error, ErrorKind, Result};
pub use resources::{IoMode, Monitor, Progress, Resources};
pub use simd::Kernel;
