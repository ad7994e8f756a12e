//! HashLife: the plane as a quadtree in which equal squares are one node, which remembers its future.
//!
//! A node of level n is a square of 2^n cells a side. It determines its middle, of level n − 1, up to 2^(n − 2)
//! generations on. That later middle is the node's *future*, and is worked out only once.

mod collect;
mod count;
mod export;
mod load;
mod numbered_set;
mod pace;
mod step;
mod stop;
mod tables;
#[cfg(test)]
mod tests;
mod universe;

pub(crate) use stop::{Halt, StopCheck};
pub(crate) use universe::Universe;
