//! How long a job took, and what stands beside it.

use std::time::Instant;

/// A job may take this many times its floor.
const MOST_FLOORS: f64 = 10.0;

#[derive(Clone, Default)]
pub struct Timing {
    pub seconds: f64,
    /// Peak resident memory, of commands alone.
    pub peak_kib: Option<u64>,
    pub floor_seconds: Option<f64>,
    pub peer: Option<PeerTiming>,
}

#[derive(Clone)]
pub struct PeerTiming {
    pub name: String,
    pub seconds: f64,
}

impl Timing {
    pub fn times_floor(&self) -> Option<f64> {
        self.floor_seconds.map(|floor| self.seconds / floor)
    }

    pub fn times_peer(&self) -> Option<f64> {
        self.peer.as_ref().map(|peer| self.seconds / peer.seconds)
    }

    /// The time over what is allowed, so that a job above 1 is too slow.
    pub fn gap(&self) -> f64 {
        let by_floor = self.times_floor().map_or(0.0, |times| times / MOST_FLOORS);
        by_floor.max(self.times_peer().unwrap_or(0.0))
    }
}

/// The least seconds that `work` takes on what `prepare` makes. Quick work gets many rounds, and very slow work one.
pub fn best_seconds_after<T>(mut prepare: impl FnMut() -> T, mut work: impl FnMut(&mut T)) -> f64 {
    let first_start = Instant::now();
    let mut best = f64::MAX;
    for round in 1..=50 {
        let mut prepared = prepare();
        let start = Instant::now();
        work(&mut prepared);
        best = best.min(start.elapsed().as_secs_f64());
        let spent = first_start.elapsed().as_secs_f64();
        if spent > 1.5 || (round >= 3 && spent > 0.1) {
            break;
        }
    }
    best
}

pub fn best_seconds(mut work: impl FnMut()) -> f64 {
    best_seconds_after(|| (), |()| work())
}
