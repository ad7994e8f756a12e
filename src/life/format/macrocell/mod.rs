//! Golly's macrocell format: a quadtree whose equal nodes are written once.
//!
//! A node of level n is a square of 2^n cells a side, and its quarters come in the order north-west,
//! north-east, south-west, south-east. The root's south-east quarter starts at (0, 1).

mod head;
mod known;
mod read;
mod strip;
mod tree;
mod write;

pub(super) use head::head;
pub(super) use read::read;
pub(super) use tree::DistinctNodes;
pub(super) use write::{MacrocellWriter, least_writer_bytes};
