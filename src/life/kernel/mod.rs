//! The circuits and the lane layout. No I/O, and no threads.

mod circuit;

pub(crate) use circuit::{AnyRule, Circuit, Life, Sum};
