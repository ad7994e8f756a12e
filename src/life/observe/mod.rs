//! What users take from a run: statistics and pictures.

mod every;
mod stats;

pub use every::Every;
pub(crate) use stats::{Earlier, Stats};
