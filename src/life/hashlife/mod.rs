//! HashLife: the plane as a quadtree whose equal squares are one node, which remembers its own future.
//!
//! A node of level n is a square of 2^n cells a side. It determines its middle, of level n − 1, up to 2^(n − 2)
//! generations on. The root is centred as that of a macrocell file is: its south-east quarter starts at (0, 1).

mod collect;
mod count;
mod export;
mod load;
mod pace;
mod step;
mod store;
mod table;
#[cfg(test)]
mod tests;
mod universe;
mod watch;

pub(super) use universe::Universe;
pub(super) use watch::{Halt, Watch};
