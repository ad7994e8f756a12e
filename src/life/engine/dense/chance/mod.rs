//! The dense method for a board with chance.

mod method;
mod plan;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use method::ChanceMethod;
pub(crate) use plan::ChancePlan;
