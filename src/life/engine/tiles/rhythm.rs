//! The births and deaths of each tile in a step. Those of a sleeping tile repeat, so it need not be computed to be counted.

use super::tile::STEP;

/// The births and the deaths in each generation of a step.
pub(super) type BirthsAndDeaths<T> = [[T; 2]; STEP as usize];

#[derive(Clone, Copy, Default)]
pub(super) struct Rhythm {
    pub changes: BirthsAndDeaths<u16>,
    pub differs_after_two: bool,
}

/// The sums of some rhythms, or what a step adds to those.
#[derive(Clone, Copy, Default)]
pub(super) struct RhythmSums {
    pub changes: BirthsAndDeaths<i64>,
    /// The tiles that differ after two generations.
    pub differing_after_two: i64,
}

impl RhythmSums {
    /// Adds a rhythm once, or with `times` -1 takes it away.
    #[inline(always)]
    pub fn add(&mut self, rhythm: &Rhythm, times: i64) {
        for (sum, &cells) in self.changes.as_flattened_mut().iter_mut().zip(rhythm.changes.as_flattened()) {
            *sum += times * i64::from(cells);
        }
        self.differing_after_two += times * i64::from(rhythm.differs_after_two);
    }

    pub fn merge(&mut self, other: &Self) {
        for (sum, more) in self.changes.as_flattened_mut().iter_mut().zip(other.changes.as_flattened()) {
            *sum += more;
        }
        self.differing_after_two += other.differing_after_two;
    }
}
