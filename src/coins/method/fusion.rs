//! The linear method. Whoever takes a neighbour of a peak loses the peak and gets its other neighbour, so
//! the three act as one coin. Once no peak is left, the row falls and then rises, and greed is best.
//!
//! For the first move, only the coins between the two ends are fused, and that residue is played out with each end in
//! turn.

use std::hint::select_unpredictable;

use super::{Aim, FirstMove, Integer, Score};

/// A long row is first [fused in threes](fuse_in_threes), in blocks of so many coins, until no more than a few are left.
const BLOCK_COINS: usize = if cfg!(test) { 37 } else { 2048 };
const FEW_COINS: usize = if cfg!(test) { 6 } else { 96 };

/// The residue of the coins so far. Fusing the residues of a row's parts gives the row's margin.
#[derive(Default)]
pub(in crate::coins) struct Fusion<T> {
    pub residue: Vec<T>,
    /// How many coins each fused one stands for, if moves are wanted.
    lengths: Option<Vec<usize>>,
}

impl<T: Integer> Fusion<T> {
    pub fn with_moves() -> Self {
        Self { residue: vec![], lengths: Some(vec![]) }
    }

    /// Starts again with `coins`.
    #[inline]
    pub fn of(&mut self, coins: impl Iterator<Item = T>) -> &Self {
        self.residue.clear();
        self.lengths.iter_mut().for_each(Vec::clear);
        self.extend(coins);
        self
    }

    /// Starts again, and scores a whole array.
    #[inline]
    pub fn score<S: Integer>(&mut self, coins: &[S], aim: Aim) -> Score {
        let own = |&coin: &S| T::truncated(coin.into());
        let sum = coins.iter().map(own).fold(T::default(), T::plus).into();
        if !aim.finds_first_move {
            return Score { sum, margin: self.of(coins.iter().map(own)).margin(), first_move: None };
        }
        self.residue.clear();
        self.extend_inside(coins.iter().map(own));
        self.score_by_ends(sum)
    }

    #[inline]
    pub fn extend(&mut self, coins: impl Iterator<Item = T>) {
        let Some(lengths) = &mut self.lengths else {
            return extend_fused(&mut self.residue, 0, coins);
        };
        for coin in coins {
            push_fused(&mut self.residue, 0, coin);
            let fused_length: usize = lengths.drain(self.residue.len() - 1..).sum();
            lengths.push(fused_length + 1);
        }
    }

    /// Adds coins, but leaves the first and the last of all as they are, so that either can still be taken alone.
    #[inline]
    pub fn extend_inside(&mut self, mut coins: impl Iterator<Item = T>) {
        if self.residue.is_empty() {
            self.residue.extend(coins.next());
        }
        let Some(mut last) = (if self.residue.len() > 1 { self.residue.pop() } else { coins.next() }) else {
            return;
        };
        extend_fused(&mut self.residue, 1, coins.map(|coin| std::mem::replace(&mut last, coin)));
        self.residue.push(last);
    }

    /// The score of coins with this `sum` that came by [`Self::extend_inside`].
    pub fn score_by_ends(&self, sum: i128) -> Score {
        let (left, right) = match self.residue[..] {
            [] => return Score::default(),
            [only] => (only.into(), only.into()),
            [first, ref inside @ .., last] => {
                let inside = inside.iter().copied();
                (
                    first.into() - margin_with(inside.clone(), last),
                    last.into() - margin_with(inside.rev(), first),
                )
            }
        };
        Score { sum, margin: left.max(right), first_move: Some(FirstMove::by_gain(left, right)) }
    }

    #[inline]
    pub fn margin(&self) -> i128 {
        greedy_margin(self.residue.iter().copied())
    }

    /// Adds one best line of play, a letter a coin. A fused coin is played out from the end it is taken at.
    pub fn moves(&self, out: &mut Vec<u8>) {
        let Some(lengths) = &self.lengths else { return };
        let (mut left, mut right) = (0, self.residue.len());
        while left < right {
            if self.residue[right - 1] > self.residue[left] {
                right -= 1;
                out.resize(out.len() + lengths[right], b'R');
            } else {
                out.resize(out.len() + lengths[left], b'L');
                left += 1;
            }
        }
    }
}

/// Adds coins to a residue, whose first `kept` coins take no part.
#[inline(always)]
fn extend_fused<T: Integer>(residue: &mut Vec<T>, kept: usize, mut coins: impl Iterator<Item = T>) {
    let mut block = vec![];
    while coins.size_hint().0 > FEW_COINS {
        block.extend(coins.by_ref().take(BLOCK_COINS));
        while block.len() > FEW_COINS && fuse_in_threes(&mut block) {}
        block.drain(..).for_each(|coin| push_fused(residue, kept, coin));
    }
    coins.for_each(|coin| push_fused(residue, kept, coin));
}

/// Cuts the coins into threes, and fuses those that have a peak. Returns whether they were enough for another round.
///
/// Peaks may be fused in any order. This order takes no branch that depends on the coins, and those are what
/// [`push_fused`] spends its time on.
#[inline(always)]
fn fuse_in_threes<T: Integer>(coins: &mut Vec<T>) -> bool {
    let (len, all) = (coins.len(), &mut coins[..]);
    let (mut read, mut written) = (0, 0);
    while let Some(&[before, middle, after]) = all[read..].first_chunk() {
        let is_peak = (middle >= before) & (middle >= after);
        let first = select_unpredictable(is_peak, after.minus(middle.minus(before)), before);
        all[written..written + 3].copy_from_slice(&[first, middle, after]);
        (read, written) = (read + 3, written + 3 - 2 * usize::from(is_peak));
    }
    coins.drain(written..read);
    coins.len() < len - len / 8
}

/// Adds a coin to a residue, whose first `kept` coins take no part.
#[inline(always)]
fn push_fused<T: Integer>(residue: &mut Vec<T>, kept: usize, mut coin: T) {
    while let [.., before, peak] = residue[kept..]
        && (peak >= before) & (peak >= coin)
    {
        coin = coin.minus(peak.minus(before));
        residue.truncate(residue.len() - 2);
    }
    residue.push(coin);
}

/// The margin of a residue with one more coin after it.
fn margin_with<T: Integer>(mut residue: impl DoubleEndedIterator<Item = T> + Clone, mut coin: T) -> i128 {
    loop {
        let mut rest = residue.clone();
        match (rest.next_back(), rest.next_back()) {
            (Some(peak), Some(before)) if peak >= before && peak >= coin => {
                coin = coin.minus(peak.minus(before));
                residue = rest;
            }
            _ => return greedy_margin(residue.chain([coin])),
        }
    }
}

/// The margin if each player always takes the larger end.
#[inline]
fn greedy_margin<T: Integer>(mut coins: impl DoubleEndedIterator<Item = T>) -> i128 {
    let Some(mut left) = coins.next() else { return 0 };
    let Some(mut right) = coins.next_back() else { return left.into() };
    // Each move sees the margin from the other player's side.
    let (mut movers_margin, mut is_first_players) = (0, false);
    loop {
        movers_margin = left.max(right).into() - movers_margin;
        is_first_players = !is_first_players;
        let (taken, other, next) = if right > left {
            (&mut right, left, coins.next_back())
        } else {
            (&mut left, right, coins.next())
        };
        match next {
            Some(next) => *taken = next,
            None if is_first_players => return movers_margin - other.into(),
            None => return other.into() - movers_margin,
        }
    }
}
