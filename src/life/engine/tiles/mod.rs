//! The one engine that computes only what moves, on a bounded board and on the plane.
//!
//! Cells lie in tiles of 24x24, and advance in *steps* of 4 generations. Nearly all ash has a period that divides 4. So a
//! tile *sleeps* through a step unless the step before changed a cell within 4 of it. A [`TileField`] holds the tiles, and
//! knows which are awake.
//!
//! | files | job |
//! |---|---|
//! | `tile`, `set`, `buffer` | a tile, a set of tiles, and their memory |
//! | `index`, `grid`, `map`, `axis` | where each tile lies: all of a rectangle, or only those near a live cell |
//! | `batch`, `worker`, `stepper` | one step of some tiles, in the kernel's windows and on all threads |
//! | `field` | the board from step to step, with its rows, edits, counts and settling |
//! | `soups` | many small patterns on one map, for searches and sweeps |
//! | `saved`, `cycle` | earlier states of the board, and noticing that it has come back to one |
//! | `method`, `plan`, `probe` | a board on disk, a slab at a time; what tiles cost; how much of a board is awake |

mod axis;
mod batch;
mod buffer;
mod cycle;
mod field;
mod grid;
mod index;
mod map;
mod method;
mod plan;
mod probe;
mod rhythm;
mod saved;
mod set;
mod soups;
mod stepper;
#[cfg(test)]
pub(crate) mod tests;
mod tile;
mod worker;

pub(crate) use axis::TileAxis;
pub(crate) use field::{RewindableField, SearchStop, Settling, TileField};
pub(crate) use grid::GridShape;
pub(crate) use index::Place;
pub(crate) use map::TileMap;
pub(crate) use method::TileMethod;
pub(crate) use plan::{TilePlan, depth_within, resident_nanoseconds, whole_steps};
pub(crate) use probe::{probe, probe_generations};
pub(crate) use soups::{EndedSoup, Ending, Point, Shape, SoupField, cells_of};
pub(crate) use tile::{SIDE, STEP, Tile};
