//! The margin on every stretch of one length, from those on stretches one coin shorter.
//!
//! Arrays of like length lie side by side, a *lane* each, so coin `i` of lane `k` is at `i * lanes + k`. A
//! round is then one flat loop, which the compiler vectorises however many lanes there are. A short lane's
//! margin is read off in its own round; what it computes past its end may wrap, and is never used.

use super::Integer;
use crate::{Result, context::Context};

/// A group has no more coins than this, unless it is one array.
const GROUP_COINS: usize = 8 << 10;
/// Rounds this long are worth a look at whether to stop.
const LONG_ROUND: usize = 16 << 10;

/// The arrays that wait for up to `LANES` lanes of type `T`, which make a cache line, and the rows to solve them in.
#[derive(Default)]
pub(super) struct Lanes<T, const LANES: usize> {
    waiting: Vec<Waiting>,
    rows: Vec<T>,
}

struct Waiting {
    start: usize,
    len: usize,
    /// Where its margin goes.
    slot: usize,
}

impl<T: Integer, const LANES: usize> Lanes<T, LANES> {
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
            let most_lanes = (GROUP_COINS / longest).clamp(1, LANES);
            let alike = self.waiting.partition_point(|array| 2 * array.len < longest);
            let first = alike.max(self.waiting.len().saturating_sub(most_lanes));
            let group = &self.waiting[first..];
            let (lanes, cells) = (group.len(), group.len() * longest);

            // Each row starts on a cache line, so that full groups load aligned vectors.
            let (line, stride) = (LANES, cells.next_multiple_of(64));
            self.rows.resize(self.rows.len().max(3 * stride + line), T::default());
            let aligned = self.rows.as_ptr().align_offset(64).min(line);
            let (coins, rest) = self.rows[aligned..].split_at_mut(stride);
            let (mut margins, mut next) = rest.split_at_mut(stride);
            match lanes == LANES {
                true => lay_out(group, source, LANES, coins),
                false => lay_out(group, source, lanes, coins),
            }
            margins[..cells].copy_from_slice(&coins[..cells]);

            let (mut len, mut solved) = (1, 0);
            loop {
                while group.get(solved).is_some_and(|array| array.len == len) {
                    put(group[solved].slot, margins[solved].into());
                    solved += 1;
                }
                let Some(shortest) = group.get(solved).map(|array| array.len) else { break };
                let count = cells - len * lanes;
                if lanes == LANES && len + 2 <= shortest {
                    two_rounds::<T, LANES>(
                        margins[..count + lanes].as_chunks_mut().0,
                        coins.as_chunks().0,
                        len,
                    );
                    len += 2;
                } else {
                    round(&mut next[..count], coins, &margins[lanes..], &coins[len * lanes..], margins);
                    std::mem::swap(&mut margins, &mut next);
                    len += 1;
                }
                if count > LONG_ROUND {
                    cx.check()?;
                }
            }
            cx.check()?;
            self.waiting.truncate(first);
        }
        Ok(())
    }
}

/// Puts each array of `group` in its lane. This is inlined, so that a full group's stride is a constant.
#[inline(always)]
fn lay_out<S: Integer, T: Integer>(group: &[Waiting], source: &[S], lanes: usize, coins: &mut [T]) {
    for (lane, array) in group.iter().enumerate() {
        for (row, &coin) in coins.chunks_exact_mut(lanes).zip(&source[array.start..][..array.len]) {
            row[lane] = T::truncated(coin.into());
        }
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

/// Takes full rows of margins from stretches of `len` coins to `len + 2`. A round is limited by its loads and
/// stores, and here the round in between never leaves the registers.
#[inline(always)]
fn two_rounds<T: Integer, const LANES: usize>(margins: &mut [[T; LANES]], coins: &[[T; LANES]], len: usize) {
    let count = margins.len() - 2;
    let (lefts, rights) = (&coins[..count + 1], &coins[len..][..count + 1]);
    let (mut left, mut old) = (lefts[0], margins[1]);
    let mut between = best(left, old, rights[0], margins[0]);
    for first in 0..count {
        let (next_left, right, next_old) = (lefts[first + 1], rights[first + 1], margins[first + 2]);
        let next_between = best(next_left, next_old, right, old);
        margins[first] = best(left, next_between, right, between);
        (left, old, between) = (next_left, next_old, next_between);
    }
}

/// A [`round`] on one full row.
#[inline(always)]
fn best<T: Integer, const LANES: usize>(
    left: [T; LANES],
    without_left: [T; LANES],
    right: [T; LANES],
    without_right: [T; LANES],
) -> [T; LANES] {
    let mut margins = left;
    for lane in 0..LANES {
        margins[lane] = left[lane].minus(without_left[lane]).max(right[lane].minus(without_right[lane]));
    }
    margins
}
