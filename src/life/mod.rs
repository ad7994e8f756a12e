//! Conway's Game of Life and the other Life-like rules, on boards of any size and on the infinite plane.

mod board;
mod cells;
mod dense;
mod format;
mod kernel;
mod observe;
pub mod reference;
mod rule;
mod soup;
mod sparse;

pub use board::{Edges, Rect, Size};
pub use format::Format;
pub use rule::Rule;
pub use soup::Soup;
