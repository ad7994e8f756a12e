//! Judges sequences of moves while the [DP](super::dp) solves their arrays.
//!
//! The DP goes from short stretches to long ones, two coins a round. A *walk* goes along, through the stretches that its
//! sequence leaves, from the last moves to the first. The first player's moves are best ones if on each of those
//! stretches they gain the DP's total. The second player's are if the other end would have left no less.

use super::{Integer, MoveSequences, sequences::lefts};

struct Walk<T> {
    sequence: usize,
    /// The letters that are yet to be judged.
    first_letter: usize,
    end_letter: usize,
    /// The cell at which the stretch starts that those leave, and what the first player's moves gain on it.
    at: usize,
    gained: T,
}

/// The walks of one group of lanes.
#[derive(Default)]
pub(super) struct Walks<T>(Vec<Walk<T>>);

impl<T: Integer> Walks<T> {
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Starts on the sequences of the `arrays` of all lanes, before the first round.
    #[inline(always)]
    pub fn start(
        &mut self,
        arrays: impl ExactSizeIterator<Item = usize>,
        totals: &[T],
        sequences: &MoveSequences,
    ) {
        let lanes = arrays.len();
        self.0.clear();
        for (lane, array) in arrays.enumerate() {
            for (sequence, letters) in sequences.unjudged(array) {
                // The last coin of an odd array is at both ends.
                let end_letter = letters.end - letters.len() % 2;
                let at = lefts(&sequences.letters()[letters.start..end_letter]) * lanes + lane;
                self.0.push(Walk {
                    sequence,
                    first_letter: letters.start,
                    end_letter,
                    at,
                    gained: totals[at],
                });
            }
        }
    }

    /// Goes back by two moves from the stretches of `len` coins, on which the first player can have the `totals`.
    #[inline(always)]
    pub fn step(
        &mut self,
        coins: &[T],
        totals: &[T],
        lanes: usize,
        len: usize,
        sequences: &mut MoveSequences,
    ) {
        let mut index = 0;
        while let Some(walk) = self.0.get_mut(index) {
            let total = totals[walk.at];
            let mut is_best = total == walk.gained;
            if let [.., first, second] = sequences.letters()[walk.first_letter..walk.end_letter] {
                // Nobody can predict the moves, so there is no branch on them.
                let [first_step, second_step] =
                    [first, second].map(|letter| usize::from(letter == b'L') * lanes);
                is_best &= total <= totals[walk.at + lanes - 2 * second_step];
                walk.at -= first_step + second_step;
                walk.gained = total.plus(coins[walk.at + (len + 1) * (lanes - first_step)]);
                walk.end_letter -= 2;
                if is_best {
                    index += 1;
                    continue;
                }
            }
            sequences.judge(walk.sequence, is_best);
            self.0.swap_remove(index);
        }
    }
}
