//! Conway's Game of Life and the other Life-like rules, on boards of any size and on the infinite plane.

mod board;
mod bounded;
mod cells;
mod dense;
mod durable;
mod engine;
mod format;
mod goal;
mod input;
mod kernel;
mod observe;
mod outlet;
mod pass;
mod quadtree;
pub mod reference;
mod row_buffer;
mod rule;
mod run;
mod runs;
mod save;
mod simulation;
mod soup;
mod sparse;
mod topology;

pub use board::{Rect, Size};
pub use format::Format;
pub use goal::Goal;
pub use input::BoardInput;
pub use observe::{Every, Plot, Render, Scale, plot, render, sketch};
pub use rule::Rule;
pub use run::{Job, Summary, run};
pub(crate) use save::save;
pub use simulation::Simulation;
pub use soup::Soup;
pub use topology::Edges;
