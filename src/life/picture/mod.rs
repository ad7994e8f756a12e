//! Pictures of one board, the frames of a run, and plots of statistics.

mod animate;
mod blocks;
pub(crate) mod frames;
mod plot;
mod render;
pub(crate) mod scene;

pub use animate::Animate;
pub use blocks::{Blocks, count_blocks};
pub(crate) use frames::Frames;
pub use plot::{Against, Plot, Scale, plot};
pub use render::{Render, render, sketch};
