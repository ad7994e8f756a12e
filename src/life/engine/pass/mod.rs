//! The one unit of work on a bounded board: "advance these rows by T generations, given the T rows above and
//! below from any source". Files, pipes, journals and ranks differ in the ends alone.
//!
//! A shift or a twist between top and bottom only changes those rows (`glued`). Any other seam joins far rows, and
//! such a board makes no passes of this kind (`bounded::stitched`).

mod activity;
mod glued;
mod shared_rows;
mod slabs;
mod surroundings;
mod work;

pub(crate) use activity::{Activity, Cycle, Cycles, common_period, greatest_common_divisor};
pub(crate) use glued::Glued;
pub(crate) use shared_rows::SharedRows;
pub(crate) use slabs::{Slab, SlabSink, SlabSource, advance_between};
pub(crate) use surroundings::{Patch, Patched, Surroundings, Wrapped};
pub(crate) use work::{Ends, Pass, PassMethod, PassShape, Request, Tally, WriteRows};
