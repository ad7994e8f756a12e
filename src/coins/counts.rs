//! How many games have ended in each way.

use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

use super::{Solve, Summary, Winner};

#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub(super) struct GameCounts {
    /// In the order of [`Winner`].
    wins: [u64; 3],
    pub invalid: u64,
    correct: u64,
}

impl GameCounts {
    #[inline]
    pub fn add_game(&mut self, winner: Winner, is_correct: Option<bool>) {
        self.wins[winner as usize] += 1;
        self.correct += u64::from(is_correct == Some(true));
    }

    pub fn arrays(&self) -> u64 {
        self.wins.iter().sum::<u64>() + self.invalid
    }

    pub fn summary(self, job: &Solve) -> Summary {
        let [first, second, draw] = self.wins;
        let correct = job.check.is_some().then_some(self.correct);
        Summary { arrays: self.arrays(), invalid: self.invalid, first, second, draw, correct }
    }
}

impl AddAssign for GameCounts {
    fn add_assign(&mut self, more: Self) {
        for (wins, more) in self.wins.iter_mut().zip(more.wins) {
            *wins += more;
        }
        self.invalid += more.invalid;
        self.correct += more.correct;
    }
}
