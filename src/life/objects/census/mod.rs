//! The objects of a board, under their apgcodes.
//!
//! | word | meaning |
//! |---|---|
//! | core | a square of the board, whose objects one thread counts |
//! | region | a core with a margin, wide enough for any cluster that reaches into the core |
//! | narrow survey | one with a small margin, which is enough unless a cluster is large, burns or needs others |
//! | slab | the rows that the next few regions are made of |
//! | cluster | live cells that lie close enough together to affect each other |
//! | calm, restless | a cluster that is the same after two generations, and one that is not |
//! | group | clusters that only come back together, such as a shuttle and the blocks that turn it |
//! | parting | splitting a group into the smallest objects that evolve alone just as they do together |
//! | island | cells that touch, in one generation or the next |
//! | doubt | a place that the survey cannot account for |
//! | burning | a board with many clusters that never come back |
//!
//! ```text
//! scan ─ slabs of rows ─ regions, on all threads ─ survey ─┬ a shape that stands alone: look it up
//!                                                          ├ any other: grow a group, and part it again
//!                                                          └ a doubt ─ second look ─ scan again, without what that has found
//! ```
//!
//! For a board that lies in tiles, `recount` takes the place of `scan`, and surveys only the cores in which cells have moved.

mod area;
mod core_counts;
mod counts;
mod doubt;
mod effort;
mod evolution;
mod group;
mod islands;
mod kinds;
mod movers;
mod object;
mod parting;
mod patch;
mod places;
mod recount;
mod region;
mod scan;
mod second_look;
mod shapes;
mod slab;
mod survey;
mod surveyor;
mod thorough;
mod trial;
mod world;

#[cfg(test)]
mod tests;

pub use self::kinds::{Census, ObjectKind};
pub(crate) use self::{
    area::moved,
    core_counts::CoreCounts,
    counts::{Count, KindCounts},
    effort::Effort,
    kinds::{FirstBy, create_table},
    object::Object,
    places::PlacedMover,
    recount::Recounter,
    scan::{ObjectScanner, least_bytes},
    second_look::Claimed,
    surveyor::{Finder, Location},
    thorough::Searched,
    world::World,
};
pub(crate) use crate::life::engine::pass::common_period;
use crate::{Result, life::model::source::Board, runtime::compute::Compute};

/// The longest period that a census looks for, unless it is told another.
pub(crate) const USUAL_MAX_PERIOD: u64 = 256;

/// Counts the objects of a board that can be read anywhere.
pub(crate) fn count(board: Board, max_period: u64, cx: &Compute) -> Result<Census> {
    Ok(KindCounts::of(board, &mut ObjectScanner::new(max_period), cx)?.finish(max_period, cx))
}
