//! What may cut HashLife's work short: a request to stop, a deadline, or a lack of memory.

use std::time::Instant;

use crate::{Error, runtime::compute::Compute};

/// The clock is read once in so many pieces of work.
const WORK_PER_CHECK: u32 = 2048;

/// Why some work was not finished. The cells are as they were.
#[derive(Debug)]
pub(crate) enum Halt {
    /// The memory does not suffice.
    Full,
    /// The [`StopCheck`]'s deadline has passed.
    Late,
    Failed(Box<Error>),
}

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

/// Checks now and then whether the work should stop.
pub(crate) struct StopCheck<'a> {
    pub cx: &'a Compute,
    deadline: Option<Instant>,
    work: u32,
}

impl<'a> StopCheck<'a> {
    pub fn new(deadline: Option<Instant>, cx: &'a Compute) -> Self {
        Self { cx, deadline, work: 0 }
    }

    /// Counts a piece of work. Returns whether it has read the clock.
    #[inline]
    pub(super) fn tick(&mut self) -> Result<bool, Halt> {
        self.tick_many(1)
    }

    /// The same for so many `pieces`.
    #[inline]
    pub(super) fn tick_many(&mut self, pieces: u32) -> Result<bool, Halt> {
        self.work += pieces;
        if self.work < WORK_PER_CHECK {
            return Ok(false);
        }
        self.work = 0;
        self.cx.check()?;
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Halt::Late),
            _ => Ok(true),
        }
    }
}
