//! The circuits, the lane layout and the wavefront. No I/O, and no threads.

mod circuit;
mod count;
mod lanes;
mod ring;

pub(crate) use circuit::{AnyRule, Circuit, Life, Sum};
pub(crate) use count::Counter;
pub(crate) use lanes::{LEAST_VECTORS, Mask, VECTORS_STEP};
pub(crate) use ring::{Feed, Ring, RingShape, Traffic, Walls};
