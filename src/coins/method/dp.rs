//! The margin on every stretch of one length, from those on stretches one coin shorter.
//!
//! Arrays of like length lie side by side, a *lane* each, so coin `i` of lane `k` is at `i * lanes + k`. A
//! round is then one flat loop, which the compiler vectorises however many lanes there are. A short lane's
//! margin is read off in its own round; what it computes past its end may wrap, and is never used.

use super::Integer;
use crate::{Result, context::Context};

/// A row of lanes is at most this long, so that a few dozen coins stay in the first-level cache.
const ROW_BYTES: usize = 128;
/// A group has no more coins than this, unless it is one array.
const GROUP_COINS: usize = 8 << 10;
/// Rounds this long are worth a look at whether to stop.
const LONG_ROUND: usize = 16 << 10;

/// The arrays that wait for lanes of type `T`, and the rows to solve them in.
#[derive(Default)]
pub(super) struct Lanes<T> {
    waiting: Vec<Waiting>,
    rows: Vec<T>,
}

struct Waiting {
    start: usize,
    len: usize,
    /// Where its margin goes.
    slot: usize,
}

impl<T: Integer> Lanes<T> {
    /// No margin on any stretch of the coins in `range`, of which there are some, may overflow `T`.
    pub fn add(&mut self, range: std::ops::Range<usize>, slot: usize) {
        self.waiting.push(Waiting { start: range.start, len: range.len(), slot });
    }

    /// Solves all that wait, and hands over each slot's margin.
    #[inline(always)]
    pub fn solve<S: Integer>(
        &mut self,
        source: &[S],
        cx: &Context,
        mut put: impl FnMut(usize, i128),
    ) -> Result<()> {
        self.waiting.sort_unstable_by_key(|array| array.len);
        while let Some(longest) = self.waiting.last().map(|array| array.len) {
            let most_lanes = (GROUP_COINS / longest).clamp(1, ROW_BYTES / size_of::<T>());
            let alike = self.waiting.partition_point(|array| 2 * array.len < longest);
            let first = alike.max(self.waiting.len().saturating_sub(most_lanes));
            let group = &self.waiting[first..];
            let (lanes, cells) = (group.len(), group.len() * longest);

            // Each row starts on a cache line, so that full groups load aligned vectors.
            let (line, stride) = (64 / size_of::<T>(), cells.next_multiple_of(64));
            self.rows.resize(self.rows.len().max(3 * stride + line), T::default());
            let aligned = self.rows.as_ptr().align_offset(64).min(line);
            let (coins, rest) = self.rows[aligned..].split_at_mut(stride);
            let (mut margins, mut next) = rest.split_at_mut(stride);
            for (lane, array) in group.iter().enumerate() {
                for (row, &coin) in coins.chunks_exact_mut(lanes).zip(&source[array.start..][..array.len]) {
                    row[lane] = T::truncated(coin.into());
                }
            }
            margins[..cells].copy_from_slice(&coins[..cells]);

            let mut solved = 0;
            for len in 1..=longest {
                while group.get(solved).is_some_and(|array| array.len == len) {
                    put(group[solved].slot, margins[solved].into());
                    solved += 1;
                }
                let count = cells - len * lanes;
                round(&mut next[..count], coins, &margins[lanes..], &coins[len * lanes..], margins);
                std::mem::swap(&mut margins, &mut next);
                if count > LONG_ROUND || len == 1 {
                    cx.check()?;
                }
            }
            self.waiting.truncate(first);
        }
        Ok(())
    }
}

/// The mover takes the left or the right coin, and the other player gets the margin on the rest.
#[inline(always)]
fn round<T: Integer>(next: &mut [T], left: &[T], without_left: &[T], right: &[T], without_right: &[T]) {
    let (lefts, rights) = (left.iter().zip(without_left), right.iter().zip(without_right));
    for (margin, ((left, without_left), (right, without_right))) in next.iter_mut().zip(lefts.zip(rights)) {
        *margin = left.minus(*without_left).max(right.minus(*without_right));
    }
}
