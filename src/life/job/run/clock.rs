//! Fits passes to the checkpoint interval and the time limit. Rank 0's clock counts for all.
//!
//! Under a time limit a pass aims at a quarter of it, or goes as deep as the disk needs. None starts that is not
//! expected to end in time.

use std::time::{Duration, Instant};

use super::{
    checked::{CheckedJob, RunMode},
    pace::Pace,
};
use crate::{Error, ErrorKind, Result, runtime::context::Context};

/// A pass that writes the board takes at least so many times as long as the disk does, whatever the interval.
const LEAST_PASS_IN_WRITES: f64 = 4.0;
/// A pass is planned to take no more than this part of the time that is left, since one that overruns is lost.
const PLANNED_PART: f64 = 0.8;

pub(super) struct Clock {
    pub deadline: Option<Instant>,
    checkpoint_every: Option<Duration>,
    /// How long a pass should take at most.
    pass_time: Option<Duration>,
    last_checkpoint: Instant,
    /// What was known before the first pass. Only rank 0 has it.
    first_pace: Option<Pace>,
    first_pass: Option<PassTime>,
    last_pass: Option<PassTime>,
}

#[derive(Clone, Copy, PartialEq)]
struct PassTime {
    depth: u64,
    seconds: f64,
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
            first_pace: None,
            first_pass: None,
            last_pass: None,
        }
    }

    /// The most generations for the next pass, of those that are `left`. Fails if no pass that is worth making would end
    /// within the time limit. Before the first pass it calls `first_pace`, with the seconds that a pass should take.
    pub fn next_pass(
        &mut self,
        left: u64,
        first_pace: impl FnOnce(f64) -> Result<Pace>,
        cx: &Context,
    ) -> Result<u64> {
        let Some(pass_seconds) = self.pass_time.map(|time| time.as_secs_f64()) else { return Ok(u64::MAX) };
        cx.team.by_leader(|| {
            let pace = self.first_pace.map_or_else(|| first_pace(pass_seconds), Ok)?;
            self.first_pace = Some(pace);
            let time_left = self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()));
            let seconds_left = time_left.map_or(f64::INFINITY, |time| time.as_secs_f64());
            self.fitting_depth(pace, left, pass_seconds, seconds_left)
                .ok_or_else(|| Error::new(ErrorKind::TimeLimit, "the time limit ran out"))
        })
    }

    fn fitting_depth(
        &self,
        first_pace: Pace,
        left: u64,
        pass_seconds: f64,
        seconds_left: f64,
    ) -> Option<u64> {
        // A disk may be quick only for as long as its cache lasts. It is blamed for what the first pass took beyond twice
        // its generations. Later passes say too little, since the machine may have become busy.
        let unexplained =
            |pass: PassTime| pass.seconds - 2.0 * pass.depth as f64 * first_pace.generation_seconds;
        let disk_seconds =
            first_pace.disk_seconds.map_or(0.0, |tried| tried.max(self.first_pass.map_or(0.0, unexplained)));
        let generation_seconds =
            self.last_pass.map_or(first_pace.generation_seconds, |pass| pass.seconds / pass.depth as f64);
        let rest_seconds = left as f64 * generation_seconds;
        let mut free_seconds = PLANNED_PART * seconds_left - disk_seconds;
        match self.last_pass {
            Some(last)
                if free_seconds
                    < disk_seconds.max(last.seconds.min(pass_seconds) / 4.0).min(rest_seconds) =>
            {
                return None;
            }
            Some(_) => {}
            // The first pass is always tried.
            None => free_seconds = free_seconds.max(PLANNED_PART * seconds_left / 2.0),
        }
        let wanted_seconds = pass_seconds.max(LEAST_PASS_IN_WRITES * disk_seconds);
        if rest_seconds <= free_seconds.min(1.5 * wanted_seconds) {
            return Some(left);
        }
        // Powers of two change seldom, so the engine is not planned again for every pass.
        let power = |seconds: f64| (seconds / generation_seconds).log2();
        Some(1 << (power(wanted_seconds).round().min(power(free_seconds)) as u32).min(63))
    }

    /// Forgets the passes so far, if they were made while the board was in memory.
    pub fn board_is_on_disk(&mut self) {
        if self.first_pace.take_if(|pace| pace.disk_seconds.is_none()).is_some() {
            (self.first_pass, self.last_pass) = (None, None);
        }
    }

    pub fn passed(&mut self, depth: u64, time: Duration) {
        if depth > 0 {
            self.last_pass = Some(PassTime { depth, seconds: time.as_secs_f64() });
            self.first_pass = self.first_pass.or(self.last_pass);
        }
    }

    /// The last pass has filled a checkpoint, which has taken this much more `time` to reach the disk.
    pub fn pass_saved(&mut self, time: Duration) {
        let longer =
            self.last_pass.map(|pass| PassTime { seconds: pass.seconds + time.as_secs_f64(), ..pass });
        if self.first_pass == self.last_pass {
            self.first_pass = longer;
        }
        self.last_pass = longer;
        self.checkpointed();
    }

    pub fn is_checkpoint_due(&self, cx: &Context) -> Result<bool> {
        let Some(every) = self.checkpoint_every else { return Ok(false) };
        let half_a_pass = Duration::from_secs_f64(self.last_pass.map_or(0.0, |pass| pass.seconds / 2.0));
        cx.team.by_leader(|| Ok(self.last_checkpoint.elapsed() + half_a_pass >= every))
    }

    pub fn checkpointed(&mut self) {
        self.last_checkpoint = Instant::now();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The depths of a run of so many `generations`, within `limit` seconds. A generation takes 10 ms, and a pass should
    /// take 10 s. The disk takes `disk_seconds` in each, and has seemed to take `tried_seconds`.
    fn depths(generations: u64, limit: f64, tried_seconds: f64, disk_seconds: f64) -> Vec<u64> {
        let job = super::super::Job::new(crate::life::BoardInput::file("board.pbm"));
        let job = CheckedJob::of(&job, &Context::for_test(1, 1 << 20)).unwrap();
        let mut clock = Clock::new(&job, Instant::now());
        let pace = Pace { generation_seconds: 0.01, disk_seconds: Some(tried_seconds) };
        let (mut depths, mut left, mut seconds_left) = (vec![], generations, limit);
        while left > 0
            && let Some(most) = clock.fitting_depth(pace, left, 10.0, seconds_left)
        {
            let depth = most.min(left);
            clock.passed(depth, Duration::from_millis(10 * depth));
            clock.pass_saved(Duration::from_secs_f64(disk_seconds));
            left -= depth;
            seconds_left -= 0.01 * depth as f64 + disk_seconds;
            assert!(seconds_left > 0.0, "a pass of {depth} has overrun, after {depths:?}");
            depths.push(depth);
        }
        depths
    }

    #[test]
    fn passes_fit_the_interval_from_the_first_on_unless_the_disk_forbids_it() {
        assert_eq!(depths(4096, f64::INFINITY, 0.5, 0.5), [1024; 4]);
        assert_eq!(depths(1 << 16, f64::INFINITY, 50.0, 50.0), [16384; 4]);
        assert_eq!(depths(1400, f64::INFINITY, 0.5, 0.5), [1400]);
    }

    #[test]
    fn a_disk_that_is_slower_than_it_seemed_is_found_out() {
        let depths = depths(200_000, f64::INFINITY, 0.5, 60.0);
        assert!(
            depths[0] == 1024 && depths[3..depths.len() - 1].iter().all(|&depth| depth >= 8192),
            "{depths:?}"
        );
    }

    #[test]
    fn passes_end_within_the_time_limit_and_use_most_of_it() {
        for disk_seconds in [0.0, 0.5, 3.0, 8.0] {
            let made: u64 = depths(1 << 20, 100.0, disk_seconds, disk_seconds).iter().sum();
            assert!(made >= 6000, "{made} with {disk_seconds}");
            assert_eq!(depths(5000, 100.0, disk_seconds, disk_seconds).iter().sum::<u64>(), 5000);
        }
    }
}
