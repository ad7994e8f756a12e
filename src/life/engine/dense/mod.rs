//! The method that computes every cell of a bounded board, in a wavefront that goes down its rows.

mod bands;
mod layout;
mod method;
mod plan;
mod stream;
mod sweep;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use method::Dense;
pub(crate) use plan::{DEEPEST, Plan};
