//! The engine for the infinite plane.
//!
//! A pattern runs in [tiles](super::tiles) on a map (`tiled`). One that outgrows the memory is `packed` into blocks, which go
//! through such tiles a stretch at a time. While a pattern is crowded and busy, it runs as a bounded board instead (`crowd`),
//! and while it is regular, in [HashLife](super::hashlife).

mod choice;
mod crowd;
mod engine;
mod packed;
#[cfg(test)]
mod tests;
mod tiled;

pub(crate) use self::{crowd::NewBoundedEngine, engine::PlaneEngine};
