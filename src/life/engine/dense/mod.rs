//! The method that computes every cell of a bounded board, in a wavefront that goes down its rows.
//!
//! ```text
//! rows ─ bands, one for each stream ─ panels, side by side ─ a ring of 2T rows ─ the circuit
//! ```
//!
//! - A *stream* is one thread's way down a *band* of rows. One that finishes takes over half of another's.
//! - A wide board has several *panels*, which threads can share. A narrow one is folded, with strips of its rows side by
//!   side in one panel. A torus in one panel has no side halos: its outer cells are copied across in every generation.
//! - Nothing is computed twice but T rows at the ends of a band and T cells at the sides of a panel. Dead edges are
//!   walls that are cleared in every generation.
//! - The plan is a pure function. It prices depths, panel widths, streams and buffers, and takes the cheapest that fits.
//! - A board with chance has a wavefront of its own, on rows as they lie (`chance`).

mod bands;
pub(crate) mod chance;
mod layout;
mod method;
mod plan;
mod shared;
mod stream;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use chance::{ChanceMethod, ChancePlan};
pub(crate) use method::Dense;
pub(crate) use plan::{DEEPEST, DensePlan};
