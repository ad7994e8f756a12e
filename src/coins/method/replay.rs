//! Judges a sequence of moves on an array of any length, in time n log n.
//!
//! The game is played backwards: from an empty row, each move puts its coin back on its end. The moves are all best ones
//! if, after each, the row's best margin is what the moves from there on have scored.
//!
//! The row is kept [fused](super::fusion), so it falls and then rises, and its best margin is the alternating sum of its
//! coins from the largest down. A coin that joins or leaves that sum flips the sign of all smaller ones, so only the
//! alternating sum of the larger ones is needed. Those lie together at the other end, where a binary search finds them.

use std::collections::VecDeque;

use super::sequences::lefts;
use crate::{Result, runtime::context::Context};

/// So many moves are worth a look at whether to stop.
const MOVES_PER_CHECK: usize = 1 << 16;

#[derive(Default)]
pub(super) struct Replay {
    /// Each fused coin is the sum of two neighbours here. So the alternating sum of a run of coins takes only the run's
    /// two outer posts, and to fuse three coins is to drop the two posts between them.
    posts: VecDeque<i128>,
    margin: i128,
}

impl Replay {
    /// `moves` has `L` or `R` for each coin, and `coin_at` gives a coin by its index.
    pub fn is_best(&mut self, coin_at: impl Fn(usize) -> i128, moves: &[u8], cx: &Context) -> Result<bool> {
        self.posts.clear();
        self.posts.push_back(0);
        self.margin = 0;
        let mut start = lefts(moves);
        let mut scored = 0;
        for (len, &letter) in moves.iter().rev().enumerate() {
            let is_left = letter == b'L';
            start -= usize::from(is_left);
            let coin = coin_at(if is_left { start } else { start + len });
            self.put_back(coin, is_left);
            scored = coin - scored;
            if scored != self.margin {
                return Ok(false);
            } else if len.is_multiple_of(MOVES_PER_CHECK) {
                cx.check()?;
            }
        }
        Ok(true)
    }

    fn put_back(&mut self, mut coin: i128, is_left: bool) {
        while self.posts.len() > 2
            && let (peak, before) = (self.coin(0, is_left), self.coin(1, is_left))
            && peak >= before
            && peak >= coin
        {
            coin -= peak - before;
            for leaving in [peak, before] {
                _ = if is_left { self.posts.pop_front() } else { self.posts.pop_back() };
                self.flip_below(leaving, is_left);
            }
        }
        self.flip_below(coin, is_left);
        let post = coin - self.post(0, is_left);
        if is_left { self.posts.push_front(post) } else { self.posts.push_back(post) }
    }

    /// Changes the margin for a `coin` that is about to join at one end, or has just left it.
    fn flip_below(&mut self, coin: i128, is_left: bool) {
        let len = self.posts.len() - 1;
        let (mut first_larger, mut end) = (0, len);
        while first_larger < end {
            let middle = first_larger.midpoint(end);
            if self.coin(middle, is_left) > coin { end = middle } else { first_larger = middle + 1 }
        }
        let sign = if (len - first_larger).is_multiple_of(2) { 1 } else { -1 };
        let of_larger = self.post(len, is_left) - sign * self.post(first_larger, is_left);
        let of_smaller = self.margin - of_larger;
        self.margin = of_larger + (sign * coin - of_smaller);
    }

    /// Counts from the left end, or from the right.
    fn post(&self, index: usize, is_left: bool) -> i128 {
        self.posts[if is_left { index } else { self.posts.len() - 1 - index }]
    }

    fn coin(&self, index: usize, is_left: bool) -> i128 {
        self.post(index, is_left) + self.post(index + 1, is_left)
    }
}
