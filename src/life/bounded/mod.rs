//! The engine for bounded boards: it takes a board from place to place, a pass at a time.

mod engine;
mod passes;
mod place;
mod ranks;
mod store;

pub(crate) use engine::Bounded;
pub(crate) use passes::{Passes, Tuning, Work};
pub(crate) use place::OldBoard;
