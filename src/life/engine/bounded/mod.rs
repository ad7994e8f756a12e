//! The engine for bounded boards. It chooses, plans and makes passes over rows that a store holds.
//! A few generations of a small board need none of that, and have the engine in `small`.

mod choice;
mod interior;
mod passes;
mod resident;
mod small;
mod stitched;

pub(crate) use choice::{Course, Residence, Situation, Tuning};
pub(crate) use passes::{BoundedEngine, PassWork};
pub(crate) use small::SmallBoard;
