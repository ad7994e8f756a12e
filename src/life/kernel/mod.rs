//! The circuits, and the kernels that run them: the wavefront of the dense method, the windows of tiles, flocks,
//! and the squares of HashLife. No I/O, and no threads.

mod any_rule;
mod bit_count;
mod borders;
mod circuit;
mod count;
mod flock;
mod lanes;
mod polynomial;
mod rimmed;
mod ring;
mod signals;
mod square;
mod synthesis;
mod window;

pub(crate) use any_rule::{AnyRule, program_of};
pub(crate) use bit_count::BitCount;
pub(crate) use borders::{Walls, Wrap};
use circuit::{Life, Sum};
pub(crate) use count::Counter;
pub(crate) use flock::Flock;
pub(crate) use lanes::{LEAST_VECTORS, Mask, VECTORS_STEP};
pub(crate) use rimmed::{BAND_ROWS, Rimmed, StepBand};
pub(crate) use ring::{Feed, Ring, RingShape, Traffic};
pub(crate) use square::{LEAF_SIDE, Leaf, StepSquare};
pub(crate) use window::{Area, BATCH, Batch, Row, WINDOW_ROWS, Windows};
