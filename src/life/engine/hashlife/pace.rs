//! How long the next leap should be.
//!
//! A longer leap is never less efficient, if the memory holds it. But a run is only saved between leaps, so they stop
//! growing where twice the generations take twice the time.

use std::time::Duration;

const FIRST_EXPONENT: u32 = 6;
/// Leaps that take no longer than this always grow.
const BRIEF: Duration = Duration::from_secs(1);
/// After a leap that was too long, so many stay shorter.
const HELD_LEAPS: u32 = 16;

pub(super) struct LeapPace {
    pub exponent: u32,
    /// The time of the last leap, if it was half as long.
    shorter_time: Option<Duration>,
    held_leaps: u32,
}

impl LeapPace {
    pub fn new() -> Self {
        Self { exponent: FIRST_EXPONENT, shorter_time: None, held_leaps: 0 }
    }

    /// A leap at the full pace has taken this `time`.
    pub fn note(&mut self, time: Duration) {
        if self.held_leaps > 0 {
            self.held_leaps -= 1;
        } else if time > BRIEF && self.shorter_time.is_some_and(|shorter| time > shorter.mul_f64(1.8)) {
            self.hold(self.exponent);
        } else {
            self.exponent += 1;
            self.shorter_time = Some(time);
        }
    }

    /// Stays at this `exponent` for a while.
    pub fn hold(&mut self, exponent: u32) {
        *self = Self { exponent, shorter_time: None, held_leaps: HELD_LEAPS };
    }
}

#[test]
fn leaps_grow_while_that_pays() {
    let exponent_after_30 = |seconds_of: fn(u32) -> f64| {
        let mut pace = LeapPace::new();
        for _ in 0..30 {
            pace.note(Duration::from_secs_f64(seconds_of(pace.exponent)));
        }
        pace.exponent
    };
    assert_eq!(exponent_after_30(|_| 5.0), 36);
    assert_eq!(exponent_after_30(|exponent| f64::from(1 << exponent) / 1000.0), 11);
}
