//! How many games have ended in each way, and how many labels are right.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{Solve, Verdict, Winner};

/// What a finished job did.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The number of arrays, bad ones included.
    pub arrays: u64,
    /// The number of bad arrays, which only [`Solve::keep_going`] lets pass.
    pub invalid: u64,
    /// The number of games that the first player wins.
    pub first: u64,
    /// The number of games that the second player wins.
    pub second: u64,
    /// The number of draws.
    pub draw: u64,
    /// With [checks](Solve::checks), the number of arrays whose labels are all right.
    pub correct: Option<u64>,
    /// The number of labels that cannot be read, in all checks together.
    pub unreadable: u64,
}

/// How the labels of one check have fared. Those of bad arrays do not count.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckCounts {
    /// The number that are right.
    pub correct: u64,
    /// The number that are missing or cannot be read. They are wrong.
    pub unreadable: u64,
}

/// The counts of some arrays.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counts {
    /// How their games have ended.
    pub summary: Summary,
    /// One for each of [`Solve::checks`].
    pub checks: Vec<CheckCounts>,
}

/// What [`solve_and_count`](super::solve_and_count) has counted.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Breakdown {
    /// The counts of all arrays.
    pub all: Counts,
    /// With [`Solve::by`], those for each value. Numbers come first, by size; then texts, in natural order (`b2` before
    /// `b10`); and last the arrays without a value.
    pub groups: Vec<Group>,
}

/// The arrays that have one length, or one value in a column.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Group {
    /// What they have in common.
    pub value: GroupValue,
    /// Their counts.
    pub counts: Counts,
}

/// What the arrays of a [`Group`] have in common.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum GroupValue {
    /// A length; or a number, truth value or list from JSON or Parquet. It is written in JSON.
    Json(String),
    /// A text, as all values from CSV are.
    Text(String),
    /// The value is null or empty. A bad array has no length.
    Missing,
}

/// Counts while they grow.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct GameCounts {
    /// In the order of [`Winner`].
    wins: [u64; 3],
    invalid: u64,
    all_correct: u64,
    /// It is empty until a label has been counted.
    checks: Vec<CheckCounts>,
}

impl GameCounts {
    /// A bad array has no winner.
    #[inline]
    pub fn add_array(&mut self, winner: Option<Winner>) {
        match winner {
            Some(winner) => self.wins[winner as usize] += 1,
            None => self.invalid += 1,
        }
    }

    /// Counts the labels of one sound array.
    #[inline]
    pub fn add_verdicts(&mut self, verdicts: &[Verdict]) {
        let mut are_all_right = true;
        for (counts, &verdict) in self.checks_up_to(verdicts.len()).iter_mut().zip(verdicts) {
            counts.correct += u64::from(verdict == Verdict::Right);
            counts.unreadable += u64::from(verdict == Verdict::Unreadable);
            are_all_right &= verdict == Verdict::Right;
        }
        self.all_correct += u64::from(are_all_right);
    }

    #[inline]
    fn checks_up_to(&mut self, len: usize) -> &mut [CheckCounts] {
        if self.checks.len() < len {
            self.checks.resize(len, CheckCounts::default());
        }
        &mut self.checks
    }

    pub fn arrays(&self) -> u64 {
        self.wins.iter().sum::<u64>() + self.invalid
    }

    pub fn unreadable(&self) -> u64 {
        self.checks.iter().map(|counts| counts.unreadable).sum()
    }

    pub fn finish(mut self, job: &Solve) -> Counts {
        self.checks_up_to(job.checks.len());
        let [first, second, draw] = self.wins;
        let summary = Summary {
            arrays: self.arrays(),
            invalid: self.invalid,
            first,
            second,
            draw,
            correct: (!job.checks.is_empty()).then_some(self.all_correct),
            unreadable: self.unreadable(),
        };
        Counts { summary, checks: self.checks }
    }
}

impl AddAssign<&Self> for GameCounts {
    fn add_assign(&mut self, more: &Self) {
        for (wins, more) in self.wins.iter_mut().zip(more.wins) {
            *wins += more;
        }
        self.invalid += more.invalid;
        self.all_correct += more.all_correct;
        for (counts, more) in self.checks_up_to(more.checks.len()).iter_mut().zip(&more.checks) {
            counts.correct += more.correct;
            counts.unreadable += more.unreadable;
        }
    }
}
