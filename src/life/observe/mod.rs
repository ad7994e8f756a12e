//! What users take from a run: statistics and pictures.

mod every;
mod frames;
pub(crate) mod picture;
mod plot;
mod render;
mod stats;

pub use every::Every;
pub(crate) use every::Wanted;
pub(crate) use frames::Frames;
pub use plot::{Against, Plot, Scale, plot};
pub use render::{Render, render, sketch};
pub(crate) use stats::{Earlier, Stats};
