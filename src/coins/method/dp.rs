//! The first player's total on every stretch of one length, from those on stretches two coins shorter.
//!
//! The second player's move adds nothing to it, so a round of both moves is four operations, where margins
//! would take six. Arrays of like length lie side by side, a *lane* each, so coin `i` of lane `k` is at
//! `i * lanes + k`. A round is then one flat loop, which the compiler vectorises however many lanes there are. A
//! short lane's total is read off in its own round; what it computes past its end may wrap, and is never used.

use super::{Aim, FirstMove, Integer, MoveSequences, Score, walks::Walks};
use crate::{
    Result,
    coins::coin_buffer::{Array, CoinBuffer, Width},
    runtime::context::Context,
    simd::{Vector, transpose},
};

/// A group has no more coins than this, unless it is one array.
const GROUP_COINS: usize = 8 << 10;
/// Rounds this long are worth a look at whether to stop.
const LONG_ROUND: usize = 16 << 10;

/// The arrays that wait for up to `LANES` lanes of type `T`, which make a cache line, and the rows to solve them in.
#[derive(Default)]
pub(super) struct Lanes<T, const LANES: usize> {
    waiting: Vec<Waiting>,
    rows: Vec<T>,
    walks: Walks<T>,
}

/// Where the coins of waiting arrays lie.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub coin_buffer: &'a CoinBuffer,
    /// The narrow coins in 16 bits, if all fit.
    pub packed: Option<&'a [i16]>,
}

impl<'a> Sources<'a> {
    /// The coins of an array and all that follow, if they are there in 16 bits.
    #[inline(always)]
    fn short_from(self, array: &Waiting) -> Option<&'a [i16]> {
        match array.width {
            Width::Short => self.coin_buffer.short.get(array.start..),
            Width::Narrow => self.packed?.get(array.start..),
            Width::Wide => None,
        }
    }
}

struct Waiting {
    start: usize,
    len: usize,
    width: Width,
    /// Where its score goes.
    slot: usize,
}

impl<T: Integer, const LANES: usize> Lanes<T, LANES> {
    /// The array has some coins, and no sum of half of them, rounded up, may overflow `T`.
    #[inline(always)]
    pub fn add(&mut self, Array { range, width, .. }: &Array, slot: usize) {
        self.waiting.push(Waiting { start: range.start, len: range.len(), width: *width, slot });
    }

    /// Solves all that wait, puts the score of each in its slot, and judges their `sequences`.
    #[inline(always)]
    pub fn solve<V: Vector>(
        &mut self,
        sources: Sources,
        aim: Aim,
        sequences: &mut MoveSequences,
        scores: &mut [Score],
        cx: &Context,
    ) -> Result<()> {
        let coin_buffer = sources.coin_buffer;
        // Odd and even arrays go through different lengths.
        self.waiting.sort_unstable_by_key(|array| array.len.rotate_right(1));
        while let Some(longest) = self.waiting.last().map(|array| array.len) {
            let most_lanes = (GROUP_COINS / longest).clamp(1, LANES);
            let alike =
                self.waiting.partition_point(|array| (array.len % 2, 2 * array.len) < (longest % 2, longest));
            let first = alike.max(self.waiting.len().saturating_sub(most_lanes));
            let group = &self.waiting[first..];
            let (lanes, cells) = (group.len(), group.len() * longest);

            // Each row starts on a cache line, so that full groups load aligned vectors.
            let (line, stride) = (LANES, (cells + 8 * lanes + LANES).next_multiple_of(64));
            self.rows.resize(self.rows.len().max(3 * stride + line), T::default());
            let aligned = self.rows.as_ptr().align_offset(64).min(line);
            let (coins, rest) = self.rows[aligned..].split_at_mut(stride);
            let (mut totals, mut next) = rest.split_at_mut(stride);
            match lanes == LANES {
                true if lay_out_short::<V, T, LANES>(group, sources, coins.as_chunks_mut().0).is_some() => {}
                true => lay_out(group, coin_buffer, LANES, coins),
                false => lay_out(group, coin_buffer, lanes, coins),
            }
            let (mut len, mut solved) = (longest % 2, 0);
            match len {
                0 => totals[..cells + lanes].fill(T::default()),
                _ => totals[..cells].copy_from_slice(&coins[..cells]),
            }
            // A sum may wrap, but what is left of it for the second player fits.
            let mut sums = [T::default(); LANES];
            sums[..lanes].copy_from_slice(&totals[..lanes]);
            let mut first_moves = [aim.finds_first_move.then_some(FirstMove::Both); LANES];
            if !sequences.is_empty() {
                self.walks.start(group.iter().map(|array| array.slot), totals, sequences);
            }
            loop {
                if !self.walks.is_empty() {
                    self.walks.step(coins, totals, lanes, len, sequences);
                }
                while group.get(solved).is_some_and(|array| array.len == len) {
                    let first: i128 = totals[solved].into();
                    let second: i128 = sums[solved].minus(totals[solved]).into();
                    scores[group[solved].slot] = Score {
                        sum: first + second,
                        margin: first - second,
                        first_move: first_moves[solved],
                    };
                    solved += 1;
                }
                if solved == lanes {
                    break;
                }
                if aim.finds_first_move {
                    for lane in (solved..lanes).take_while(|&lane| group[lane].len == len + 2) {
                        let [early, middle, late] = [0, 1, 2].map(|row| totals[row * lanes + lane]);
                        let left = coins[lane].plus(middle.min(late));
                        let right = coins[(len + 1) * lanes + lane].plus(middle.min(early));
                        first_moves[lane] = Some(FirstMove::by_gain(left, right));
                    }
                }
                // Lanes past the last of the group sum whatever follows.
                for row in [len, len + 1] {
                    let row = coins[row * lanes..].first_chunk().expect("a line follows the last row");
                    sums = each(sums, *row, T::plus);
                }
                let count = cells - (len + 1) * lanes;
                let (lefts, rights) = (&coins[..count], &coins[(len + 1) * lanes..]);
                if lanes == LANES {
                    full_round::<T, LANES>(
                        totals.as_chunks_mut().0,
                        lefts.as_chunks().0,
                        rights.as_chunks().0,
                    );
                } else {
                    round(next, totals, lanes, lefts, rights);
                    std::mem::swap(&mut totals, &mut next);
                }
                len += 2;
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
fn lay_out<T: Integer>(group: &[Waiting], coin_buffer: &CoinBuffer, lanes: usize, coins: &mut [T]) {
    #[inline(always)]
    fn fill<S: Integer, T: Integer>(coins: &mut [T], lanes: usize, lane: usize, source: &[S]) {
        for (row, &coin) in coins.chunks_exact_mut(lanes).zip(source) {
            row[lane] = T::truncated(coin.into());
        }
    }
    for (lane, &Waiting { start, len, width, .. }) in group.iter().enumerate() {
        match width {
            Width::Short => fill(coins, lanes, lane, &coin_buffer.short[start..][..len]),
            Width::Narrow => fill(coins, lanes, lane, &coin_buffer.narrow[start..][..len]),
            Width::Wide => fill(coins, lanes, lane, &coin_buffer.wide[start..][..len]),
        }
    }
}

/// [`lay_out`] by blocks of eight coins of sixteen arrays, if all are short. Each lane gets what follows its array
/// too, up to the length of the longest, so its source must go on that far.
#[inline(always)]
fn lay_out_short<V: Vector, T: Integer, const LANES: usize>(
    group: &[Waiting],
    sources: Sources,
    rows: &mut [[T; LANES]],
) -> Option<()> {
    let blocks = group.last().filter(|_| LANES >= 16)?.len.div_ceil(8);
    for (part, arrays) in group.as_chunks::<16>().0.iter().enumerate() {
        let mut lanes: [&[[i16; 8]]; 16] = [&[]; 16];
        for (lane, array) in lanes.iter_mut().zip(arrays) {
            *lane = sources.short_from(array)?.as_chunks().0.get(..blocks)?;
        }
        for (at, rows) in (0..blocks).zip(rows.as_chunks_mut::<8>().0) {
            let mut block = [&[0; 8]; 16];
            for (coins, lane) in block.iter_mut().zip(lanes) {
                *coins = &lane[at];
            }
            for (row, coins) in rows.iter_mut().zip(transpose::<V>(block)) {
                for (cell, coin) in row[16 * part..][..16].iter_mut().zip(coins) {
                    *cell = T::truncated(coin.into());
                }
            }
        }
    }
    Some(())
}

/// The first player takes the left or the right coin, and the second leaves the worse of two stretches.
#[inline(always)]
fn round<T: Integer>(next: &mut [T], totals: &[T], lanes: usize, lefts: &[T], rights: &[T]) {
    let count = lefts.len();
    let (next, rights) = (&mut next[..count], &rights[..count]);
    let (early, middle, late) = (&totals[..count], &totals[lanes..][..count], &totals[2 * lanes..][..count]);
    for at in 0..count {
        let (after_left, after_right) = (middle[at].min(late[at]), middle[at].min(early[at]));
        next[at] = lefts[at].plus(after_left).max(rights[at].plus(after_right));
    }
}

/// A [`round`] on full rows, in place. What neighbours share stays in the registers.
#[inline(always)]
fn full_round<T: Integer, const LANES: usize>(
    totals: &mut [[T; LANES]],
    lefts: &[[T; LANES]],
    rights: &[[T; LANES]],
) {
    let count = lefts.len();
    let (totals, rights) = (&mut totals[..count + 2], &rights[..count]);
    let (mut middle, mut after_right) = (totals[1], each(totals[0], totals[1], T::min));
    for at in 0..count {
        let late = totals[at + 2];
        let after_left = each(middle, late, T::min);
        totals[at] =
            each(each(lefts[at], after_left, T::plus), each(rights[at], after_right, T::plus), T::max);
        (middle, after_right) = (late, after_left);
    }
}

#[inline(always)]
fn each<T: Integer, const LANES: usize>(
    mut a: [T; LANES],
    b: [T; LANES],
    combine: impl Fn(T, T) -> T,
) -> [T; LANES] {
    for lane in 0..LANES {
        a[lane] = combine(a[lane], b[lane]);
    }
    a
}
