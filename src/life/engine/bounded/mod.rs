//! The engine for bounded boards. It chooses, plans and makes passes over rows that a store holds.

mod choice;
mod passes;
mod resident;
mod small;
mod sparse;
mod stitched;

pub(crate) use choice::{Course, Residence, Situation, Tuning};
pub(crate) use passes::{BoundedEngine, PassWork};
pub(crate) use small::SmallBoard;
pub(crate) use sparse::SparseBoard;
