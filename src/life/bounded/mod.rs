//! The engine for bounded boards: it takes a board from place to place, a pass at a time.

mod board;
mod choice;
mod course;
mod engine;
mod passes;
mod place;
mod ranks;
mod resident;
mod stitched;
mod store;
mod sweep;

pub(crate) use board::Bounded;
pub(crate) use choice::{Residence, Situation, Tuning};
pub(crate) use passes::{Passes, Work};
pub(crate) use place::OldBoard;
