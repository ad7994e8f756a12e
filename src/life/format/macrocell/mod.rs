//! Golly's macrocell format: a quadtree whose equal nodes are written once.
//!
//! A node of level n is a square of 2^n cells a side, and its quarters come in the order north-west,
//! north-east, south-west, south-east. The root's south-east quarter starts at (0, 1).

mod read;
mod tree;
mod write;

pub(super) use read::read;
pub(super) use write::Writer;

/// A leaf is 8x8 cells. Here it is 64 bits, with the cell (x, y) at bit 8y + x.
const LEAF_LEVEL: u32 = 3;
/// This covers the whole plane.
const MOST_LEVEL: u32 = 64;
const NODES: &str = "the tree of a macrocell pattern";
