//! When a board repeats or has settled, and from when.

mod escape;
mod period;
mod search;

pub use self::period::Repeat;
pub(crate) use self::search::{FoundRepeat, PeriodSearch, Periods, SearchedRun};

/// The generations that a pattern on the plane is given to settle, unless the user says.
pub(crate) const PLANE_LIMIT: u64 = 100_000;
