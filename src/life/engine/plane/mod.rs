//! The engine for the infinite plane.
//!
//! The plane is a sorted sequence of occupied tiles, cut into blocks. A pass makes the sequence of up to
//! 12 generations later. It computes only the tiles near a cell that the pass before it changed. While a
//! pattern is crowded, it runs as a bounded board instead, and while it is regular, in [HashLife](super::hashlife).

mod band;
mod batcher;
mod blocks;
mod choice;
mod crowd;
mod engine;
mod load;
mod pass;
mod placed_rows;
mod read;
#[cfg(test)]
mod tests;
mod tile;
mod tiled;
mod window;
mod workers;

pub(crate) use self::{crowd::NewBoundedEngine, engine::PlaneEngine};
