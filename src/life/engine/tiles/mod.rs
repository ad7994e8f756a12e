//! The method that computes only what moves on a bounded board.
//!
//! The board is cut into tiles of 48x48 cells, and advanced in steps of 6 generations. Nearly all ash has a
//! period that divides 6. So a tile sleeps through a step unless the step before changed a cell within 6 of it.
//! The tiles are only a view: the cells stay in rows, as the dense method and the files have them.

mod band;
mod compare;
mod crew;
mod field;
mod gather;
mod grid;
mod method;
mod plan;
mod probe;
mod set;
#[cfg(test)]
pub(crate) mod tests;
mod watch;

pub(crate) use field::{Field, FieldShape};
pub(crate) use grid::STEP;
pub(crate) use method::Tiles;
pub(crate) use plan::{TilePlan, depth_within, resident_nanoseconds, whole_steps};
pub(crate) use probe::{probe, probe_generations};
