//! How many consecutive runs a worker takes at a time.
//!
//! Towards the end of a piece a flock has empty places, so pieces should be large. But rows appear, and are safe from a
//! kill, only when their piece has ended. So the first pieces are small, and show how many runs fit in a short time.

use std::{
    ops::{Range, RangeInclusive},
    sync::atomic::{AtomicU64, Ordering},
    time::Duration,
};

const PIECE_TIME: Duration = Duration::from_millis(500);

pub(super) struct PieceSizes {
    /// The runs that a piece may have.
    bounds: RangeInclusive<u64>,
    runs: AtomicU64,
}

impl PieceSizes {
    pub fn new(bounds: RangeInclusive<u64>) -> Self {
        Self { runs: AtomicU64::new(*bounds.start()), bounds }
    }

    /// Takes the next piece off the `numbers` of the runs that are left.
    pub fn take(&self, numbers: &mut Range<u64>) -> Option<Range<u64>> {
        let first = numbers.start;
        numbers.start = numbers.end.min(first + self.runs.load(Ordering::Relaxed));
        Some(first..numbers.start).filter(|piece| !piece.is_empty())
    }

    /// Notes that a piece of so many `runs` has taken this `time`.
    pub fn note(&self, runs: u64, time: Duration) {
        let runs = (runs as f64 * PIECE_TIME.div_duration_f64(time)) as u64;
        self.runs.store(runs.clamp(*self.bounds.start(), *self.bounds.end()), Ordering::Relaxed);
    }
}
