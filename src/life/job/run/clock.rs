//! Fits passes to the checkpoint interval and the time limit. Rank 0's clock counts for all.

use std::time::{Duration, Instant};

use super::checked::{CheckedJob, RunMode};
use crate::{Error, ErrorKind, Result, life::model::size::Size, runtime::context::Context};

/// Cell updates a second on one core, with the slowest kernel and rule and with statistics. The first pass is
/// sized by it, and later ones by the clock.
const LEAST_RATE: f64 = 2e9;

pub(super) struct Clock {
    pub deadline: Option<Instant>,
    checkpoint_every: Option<Duration>,
    /// How long a pass should take at most.
    pass_time: Option<Duration>,
    last_checkpoint: Instant,
    /// The depth and time of the last pass.
    last_pass: Option<(u64, Duration)>,
    shortest_pass: Option<Duration>,
}

impl Clock {
    pub fn new(job: &CheckedJob, began: Instant) -> Self {
        let checkpoint_every = match job.mode {
            RunMode::Copy { output, .. } => output.and_then(|output| output.saving?.every),
            RunMode::InPlace { .. } => None,
        };
        Self {
            deadline: job.time_limit.and_then(|limit| began.checked_add(limit)),
            checkpoint_every,
            pass_time: checkpoint_every.into_iter().chain(job.time_limit.map(|limit| limit / 4)).min(),
            last_checkpoint: began,
            last_pass: None,
            shortest_pass: None,
        }
    }

    /// The most generations for the next pass. Fails if it would not end within the time limit.
    pub fn next_pass(&self, size: Option<Size>, cx: &Context) -> Result<u64> {
        let Some(pass_time) = self.pass_time else { return Ok(u64::MAX) };
        cx.team.by_leader(|| {
            // Where the disk sets the time of a pass, a shallower one would be no shorter.
            let wanted = self.shortest_pass.map_or(pass_time, |shortest| pass_time.max(2 * shortest));
            let expected = self.last_pass.map_or(Duration::ZERO, |(_, time)| time.min(wanted));
            if self.deadline.is_some_and(|deadline| Instant::now() + expected >= deadline) {
                return Err(Error::new(ErrorKind::TimeLimit, "the time limit ran out"));
            }
            // The engine for the infinite plane comes back often enough by itself.
            let Some(size) = size else { return Ok(u64::MAX) };
            let per_second = match self.last_pass {
                Some((depth, time)) => depth as f64 / time.as_secs_f64(),
                None => {
                    let cores = cx.threads.min(crate::runtime::platform::cores());
                    LEAST_RATE * (cores * cx.team.ranks()) as f64 / size.cells() as f64
                }
            };
            // Powers of two change seldom, so the engine is not planned again for every pass.
            Ok(1 << ((per_second * wanted.as_secs_f64()).log2().round() as u32).min(63))
        })
    }

    pub fn passed(&mut self, depth: u64, time: Duration) {
        self.last_pass = Some((depth, time));
        self.shortest_pass = Some(self.shortest_pass.map_or(time, |shortest| shortest.min(time)));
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

#[test]
fn passes_fit_the_interval_unless_the_disk_forbids_it() {
    // The depth at which a run settles, if a pass takes `disk_ms` and 10 ms a generation.
    let settled_depth = |disk_ms: u64| {
        let mut job = super::Job::new(crate::life::BoardInput::file("board.pbm"));
        job.checkpoint_every = Some(Duration::from_secs(10));
        job.output = Some("out.pbm".into());
        let cx = Context::for_test(1, 1 << 20);
        let mut clock = Clock::new(&CheckedJob::of(&job, &cx).unwrap(), Instant::now());
        let depths = (0..30).map(|_| {
            let depth = clock.next_pass(Some(Size::new(1 << 17, 1 << 17)), &cx).unwrap();
            clock.passed(depth, Duration::from_millis(disk_ms + 10 * depth));
            depth
        });
        depths.collect::<Vec<_>>()[29]
    };
    assert_eq!([0, 60_000].map(settled_depth), [1024, 4096]);
}
