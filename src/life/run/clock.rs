//! Fits passes to the checkpoint interval and the time limit. Rank 0's clock counts for all.

use std::time::{Duration, Instant};

use super::Job;
use crate::{Result, context::Context, life::Size};

/// Cell updates a second that one thread is taken to make until a pass has been timed. On the low side.
const GUESSED_RATE: f64 = 2e10;

pub(super) struct Clock {
    pub deadline: Option<Instant>,
    checkpoint_every: Option<Duration>,
    /// How long a pass should take at most.
    pass_time: Option<Duration>,
    last_checkpoint: Instant,
    /// The depth and time of the last pass.
    last_pass: Option<(u64, Duration)>,
}

impl Clock {
    pub fn new(job: &Job, began: Instant) -> Self {
        let checkpoint_every = job.checkpoint_every.filter(|_| !job.in_place);
        Self {
            deadline: job.time_limit.and_then(|limit| began.checked_add(limit)),
            checkpoint_every,
            pass_time: checkpoint_every.into_iter().chain(job.time_limit.map(|limit| limit / 4)).min(),
            last_checkpoint: began,
            last_pass: None,
        }
    }

    /// The most generations for the next pass, or `None` if it would not end within the time limit.
    pub fn next_pass(&self, size: Option<Size>, cx: &Context) -> Result<Option<u64>> {
        let Some(pass_time) = self.pass_time else { return Ok(Some(u64::MAX)) };
        cx.team.by_leader(|| {
            let expected = self.last_pass.map_or(Duration::ZERO, |(_, time)| time.min(pass_time));
            if self.deadline.is_some_and(|deadline| Instant::now() + expected >= deadline) {
                return Ok(None);
            }
            // The engine for the infinite plane comes back often enough by itself.
            let Some(size) = size else { return Ok(Some(u64::MAX)) };
            let guessed = GUESSED_RATE * (cx.threads * cx.team.ranks()) as f64 / size.cells() as f64;
            // Where the disk sets the time of a pass, a shallower one would be no shorter: hence the floor.
            let per_second = self
                .last_pass
                .map_or(guessed, |(depth, time)| (depth as f64 / time.as_secs_f64()).max(guessed / 4.0));
            // Powers of two change seldom, so the engine is not planned again for every pass.
            Ok(Some(1 << ((per_second * pass_time.as_secs_f64()) as u64).max(1).ilog2()))
        })
    }

    pub fn passed(&mut self, depth: u64, time: Duration) {
        self.last_pass = Some((depth, time));
    }

    pub fn is_checkpoint_due(&self, cx: &Context) -> Result<bool> {
        let Some(every) = self.checkpoint_every else { return Ok(false) };
        let half_a_pass = self.last_pass.map_or(Duration::ZERO, |(_, time)| time / 2);
        cx.team.by_leader(|| Ok(self.last_checkpoint.elapsed() + half_a_pass >= every))
    }

    pub fn checkpointed(&mut self) {
        self.last_checkpoint = Instant::now();
    }
}
