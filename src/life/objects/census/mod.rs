//! The objects of a board, under their apgcodes.
//!
//! ```text
//! scan ─ slabs of rows ─ regions, on all threads ─ survey ─┬ a shape that stands alone: look it up
//!                                                          └ any other: grow a group, and part it again
//! ```

mod area;
mod counts;
mod effort;
mod evolution;
mod growth;
mod kinds;
mod object;
mod parting;
mod patch;
mod region;
mod scan;
mod shapes;
mod slab;
mod stepper;
mod survey;

#[cfg(test)]
mod tests;
mod trial;

pub use self::kinds::{Census, ObjectKind};
pub(crate) use self::{
    area::moved,
    counts::{Count, KindCounts},
    effort::Effort,
    evolution::World,
    kinds::{FirstBy, create_table},
    object::Object,
    scan::{Finder, Place, least_bytes, scan},
};
pub(crate) use crate::life::engine::pass::common_period;
use crate::{Result, life::model::cells::Board, runtime::compute::Compute};

/// The longest period that a census looks for, unless it is told another.
pub(crate) const USUAL_MAX_PERIOD: u64 = 256;

/// Counts the objects of a board that can be read anywhere.
pub(crate) fn count(board: Board, max_period: u64, cx: &Compute) -> Result<Census> {
    Ok(KindCounts::of(board, max_period, cx)?.finish(max_period, cx))
}
