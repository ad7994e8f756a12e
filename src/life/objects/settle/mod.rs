//! When a board repeats or has settled, and from when.

mod escape;
mod period;
mod plane;
mod populations;
pub(crate) mod resident;
mod search;
#[cfg(test)]
mod tests;
mod track;
mod unsettled;

pub use self::period::Repeat;
pub(crate) use self::search::{FoundRepeat, PeriodSearch, Periods, SearchedRun};
pub(crate) use self::unsettled::{growing_objects, why_unsettled};

/// The generations that a pattern on the plane is given to settle, unless the user says.
pub(crate) const PLANE_LIMIT: u64 = 100_000;
