//! The method that computes only what moves on a bounded board.
//!
//! The board is cut into tiles of 48x48 cells, and advanced in steps of 6 generations. Nearly all ash has a
//! period that divides 6. So a tile sleeps through a step unless the step before changed a cell within 6 of it.
//! The tiles are only a view: the cells stay in rows, as the dense method and the files have them.
//!
//! - A tile is computed in a *window* with the 6 cells around it, a row in a word, and several windows side by side in
//!   the vectors. Only changed cells are written back. The births and deaths of a sleeping tile repeat, so their sums are kept.
//! - A board in memory keeps its [`TileField`] from pass to pass. Any other is read a slab at a time ([`TileMethod`]).
//! - `cycle` notices when the whole board repeats, and `probe` estimates the awake share while the dense method runs,
//!   for under 1% of the time.

mod band;
mod compare;
mod cycle;
mod field;
mod gather;
mod grid;
mod method;
mod plan;
mod probe;
mod set;
#[cfg(test)]
pub(crate) mod tests;
mod workers;

pub(crate) use field::{TileField, TileFieldShape};
pub(crate) use grid::STEP;
pub(crate) use method::TileMethod;
pub(crate) use plan::{TilePlan, depth_within, resident_nanoseconds, whole_steps};
pub(crate) use probe::{probe, probe_generations};
