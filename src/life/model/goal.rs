//! How far a run goes.

use crate::{Error, Result, Setting, runtime::message::message};

/// How far to advance a board.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Goal {
    /// By this many generations, which may be 0.
    Generations(u64),
    /// To this generation. A board that is past it is an error.
    Until(u64),
}

impl Default for Goal {
    /// One generation.
    fn default() -> Self {
        Self::Generations(1)
    }
}

impl Goal {
    /// The last generation, for a board that is at `start`.
    pub(crate) fn generation(self, start: u64) -> Result<u64> {
        match self {
            Self::Generations(more) => start.checked_add(more).ok_or_else(|| {
                Error::limit(format!(
                    "the board is at generation {start}, and {more} more would pass the limit of 2^64 - 1"
                ))
            }),
            Self::Until(goal) if goal >= start => Ok(goal),
            Self::Until(goal) => Err(Error::input(message!(
                "the board is at generation {start}, already past ",
                Setting::Until.with(goal)
            ))),
        }
    }

    pub(crate) fn as_generations(self) -> Option<u64> {
        if let Self::Generations(generations) = self { Some(generations) } else { None }
    }
}
