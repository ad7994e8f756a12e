//! The engine for bounded boards. Its one unit of work is "advance these rows by T generations, given the
//! T rows above and below from any source". Files, pipes, journals and ranks differ in the ends alone.

mod bands;
mod engine;
mod grid;
mod halos;
mod layout;
mod plan;
mod planner;
mod slabs;
mod store;
mod stream;
mod surroundings;
mod survey;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use engine::{Engine, Pass, Tally};
pub(crate) use grid::Grid;
pub(crate) use plan::{Ends, Plan, Request};
pub(crate) use planner::Planner;
pub(crate) use slabs::{Slab, SlabSink, SlabSource};
pub(crate) use store::Store;
pub(crate) use surroundings::{Patch, Patched, Surroundings, Wrapped};
pub(crate) use survey::Survey;
